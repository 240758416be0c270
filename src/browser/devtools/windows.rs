//! The windows that hold a session's tabs.

use async_trait::async_trait;
use serde_json::{Value, json};

use super::{DevTools, new_context};
use crate::{
    base::{
        error::Result,
        tabs::{BLANK, TabId, WindowId},
    },
    browser::{Browser, Caveat, Geometry, NewWindow, WindowInfo, Windows, unknown_window},
    cdp::protocol::*,
};

impl DevTools {
    pub(super) async fn tabs_in(&self, window: WindowId) -> Result<Vec<TabId>> {
        let tabs = self.tabs().await?.into_iter().filter(|tab| tab.window_id == window);
        let ids: Vec<_> = tabs.map(|tab| tab.id).collect();
        if ids.is_empty() { Err(unknown_window(window)) } else { Ok(ids) }
    }

    /// Those of incognito windows that have closed.
    pub(super) async fn dispose_of_empty_contexts(&self) -> Result<()> {
        let open = self.session.call(GetTargets {}).await?.target_infos;
        let is_empty = |context: &mut String| {
            Some(&*context) != self.context.as_ref()
                && !open.iter().any(|it| it.r#type == "page" && it.browser_context_id == *context)
        };
        self.targets.send_modify(|targets| {
            for browser_context_id in targets.contexts.extract_if(.., is_empty) {
                self.session.send_unchecked(DisposeContext { browser_context_id });
            }
        });
        Ok(())
    }

    async fn set_bounds(&self, window_id: WindowId, bounds: Value) -> Result<()> {
        self.session.call(SetWindowBounds { window_id, bounds }).await.map(drop)
    }
}

#[async_trait]
impl Windows for DevTools {
    async fn windows(&self) -> Result<Vec<WindowInfo>> {
        let mut windows: Vec<WindowInfo> = Vec::new();
        for tab in self.tabs().await? {
            if let Some(window) = windows.iter_mut().find(|window| window.id == tab.window_id) {
                window.tabs += 1;
                window.focused |= tab.active;
                continue;
            }
            // One whose own tabs have all closed is there only for those that were moved to it.
            let bounds = self.session.call(GetWindowBounds { window_id: tab.window_id }).await;
            let state = bounds.map_or("normal".into(), |window| window.bounds.window_state);
            windows.push(WindowInfo {
                id: tab.window_id,
                focused: tab.active,
                tabs: 1,
                r#type: "normal".into(),
                state,
            });
        }
        Ok(windows)
    }

    async fn open_window(&self, _url: &str, incognito: bool, size: Geometry) -> Result<NewWindow> {
        let mut browser_context_id = self.context.clone();
        if incognito {
            self.chromium.check_new_context().await?;
            self.dispose_of_empty_contexts().await?;
            let context = new_context(&self.chromium, self.proxy.clone()).await?;
            self.targets.send_modify(|targets| targets.contexts.push(context.clone()));
            browser_context_id = Some(context);
            self.allow_downloads(browser_context_id.clone());
        }
        let tab = self
            .create(CreateTarget {
                url: BLANK,
                background: true,
                new_window: Some(true),
                browser_context_id,
            })
            .await?;
        let window_id = self.window_of(&self.target(tab)?).await?;
        self.resize_window(window_id, size).await?;
        Ok(NewWindow { window_id, tab_id: Some(tab) })
    }

    async fn close_window(&self, id: WindowId) -> Result<()> {
        for tab in self.tabs_in(id).await? {
            self.close_tab(tab).await?;
        }
        Ok(())
    }

    async fn resize_window(&self, id: WindowId, geometry: Geometry) -> Result<Caveat> {
        let tabs = self.tabs_in(id).await?;
        let mut bounds =
            json!(Geometry { state: None, ..geometry }).as_object().cloned().unwrap_or_default();
        bounds.retain(|_, value| !value.is_null());
        // The browser takes a size, or another state, only for a window in its normal state.
        if !bounds.is_empty() || geometry.state.is_some() {
            self.set_bounds(id, json!({ "windowState": "normal" })).await?;
            self.set_bounds(id, bounds.into()).await?;
        }
        if let Some(state) = geometry.state {
            self.set_bounds(id, json!({ "windowState": state })).await?;
        }
        if !self.chromium.is_headless {
            return Ok(None);
        }
        if geometry.width.or(geometry.height).is_some() {
            {
                let mut viewports = self.viewports.lock();
                let (width, height) = viewports.entry(id).or_insert(self.usual_size());
                (*width, *height) =
                    (geometry.width.unwrap_or(*width), geometry.height.unwrap_or(*height));
            }
            for tab in tabs {
                self.fit_viewport(&self.target(tab)?).await?;
            }
        }
        Ok(Some(
            "a headless window is on no screen: its size is that of its viewport, and its place and state do nothing",
        ))
    }
}

//! Windows, through wire commands.

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::json;

use super::Extension;
use crate::{
    base::{
        error::{Code, Error, Result},
        tabs::WindowId,
    },
    browser::{Caveat, Geometry, NewWindow, WindowInfo, Windows},
};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Listed {
    windows: Vec<WindowInfo>,
}

#[async_trait]
impl Windows for Extension {
    async fn windows(&self) -> Result<Vec<WindowInfo>> {
        Ok(self.call::<Listed>("browser_windows_list", json!({})).await?.windows)
    }

    async fn open_window(&self, url: &str, incognito: bool, size: Geometry) -> Result<NewWindow> {
        let params = json!({ "url": url, "incognito": incognito, "width": size.width, "height": size.height });
        let window: NewWindow = self.call("browser_window_open", params).await?;
        Ok(NewWindow { tab_id: window.tab_id.map(|id| self.take_up(id)), ..window })
    }

    async fn close_window(&self, id: WindowId) -> Result<()> {
        if self.all_tabs().await?.iter().any(|tab| tab.window_id == id && self.is_anothers(tab)) {
            return Err(Error::new(
                Code::UnknownWindow,
                format!("window {id} holds another session's tabs"),
            )
            .next_step("Close your own tabs in it, with browser_tab_close."));
        }
        self.run("browser_window_close", json!({ "windowId": id })).await
    }

    async fn resize_window(&self, id: WindowId, geometry: Geometry) -> Result<Caveat> {
        let mut tabs = self.all_tabs().await?;
        tabs.retain(|tab| tab.window_id == id);
        if !tabs.is_empty() && tabs.iter().all(|tab| self.is_anothers(tab)) {
            return Err(Error::new(
                Code::UnknownWindow,
                format!("window {id} is another session's"),
            ));
        }
        let mut params = json!(geometry);
        params["windowId"] = id.into();
        self.run("browser_window_resize", params).await.map(|()| None)
    }
}

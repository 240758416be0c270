//! A Chromium that we start, driven over its DevTools pipe.

mod downloads;
mod hosts;
mod scratch;
mod services;
mod targets;
mod windows;

use std::collections::HashMap;

use async_trait::async_trait;
use tokio::sync::{Mutex, watch};

use self::{
    downloads::Downloads,
    hosts::Hosts,
    targets::{Target, Targets},
};
use super::{Attachment, BLANK, Browser, Caveat, Parting, Surroundings, TabId, TabInfo, WindowId};
use crate::{
    cdp::{self, launch::Process, protocol::*},
    config::BrowserConfig,
    error::Result,
    policy::HostRules,
};

/// A headless window's size says little about its viewport, so that is set for each tab.
const HEADLESS_VIEWPORT: (u32, u32) = (1280, 720);

pub struct Managed {
    session: cdp::Session,
    process: Mutex<Process>,
    targets: watch::Sender<Targets>,
    /// Held while we create a target, so that it is known for ours.
    creating: Mutex<()>,
    hosts: Mutex<Hosts>,
    headless: bool,
    /// Those of headless windows that were given a size.
    viewports: parking_lot::Mutex<HashMap<WindowId, (u32, u32)>>,
}

impl Managed {
    pub async fn launch(config: &BrowserConfig, surroundings: Surroundings<'_>) -> Result<Self> {
        let Surroundings { folder, last_tab_id, events } = surroundings;
        let process = Process::start(config, &folder.join("browser-profile")).await?;
        let downloads = Downloads::new(folder.join("downloads"));
        let browser = Self {
            session: process.session.clone(),
            process: Mutex::new(process),
            targets: watch::Sender::new(Targets {
                tabs: Vec::new(),
                front: None,
                scratch: None,
                last_tab_id,
                downloads,
                events,
            }),
            creating: Mutex::default(),
            hosts: Mutex::new(Hosts::new(folder.join("host-rules"))),
            headless: config.headless,
            viewports: Default::default(),
        };
        let recorded = browser.targets.clone();
        browser.session.listen(move |event| recorded.send_modify(|targets| targets.record(event)));
        browser.allow_downloads(None);
        browser.session.tell(SetAutoAttach::paused(&["page"]));
        Ok(browser)
    }

    fn allow_downloads(&self, browser_context_id: Option<String>) {
        let download_path = self.targets.borrow().downloads.folder.to_string_lossy().into_owned();
        self.session.tell(SetDownloadBehavior {
            behavior: "allowAndName",
            download_path,
            events_enabled: true,
            browser_context_id,
        });
    }

    fn target(&self, id: TabId) -> Result<Target> {
        self.targets.borrow().get(id)
    }

    async fn create(&self, request: CreateTarget) -> Result<TabId> {
        let _creating = self.creating.lock().await;
        let created = self.session.call(request).await?;
        self.until(|targets| targets.tab_of(&created.target_id).is_some()).await;
        self.targets.borrow().tab_of(&created.target_id).ok_or_else(cdp::browser_gone)
    }

    async fn window_of(&self, target: &Target) -> Result<WindowId> {
        match target.moved_to {
            Some(window) => Ok(window),
            None => {
                Ok(self.session.call(GetWindow { target_id: target.id.clone() }).await?.window_id)
            }
        }
    }

    async fn fit_viewport(&self, target: &Target) -> Result<()> {
        if self.headless {
            let has_sizes = !self.viewports.lock().is_empty();
            let window = if has_sizes { Some(self.window_of(target).await?) } else { None };
            let size = window.and_then(|window| self.viewports.lock().get(&window).copied());
            let (width, height) = size.unwrap_or(HEADLESS_VIEWPORT);
            self.session.child(&target.session_id).tell(SetDeviceMetrics {
                width,
                height,
                device_scale_factor: 1.0,
                mobile: false,
            });
        }
        Ok(())
    }

    /// Waits until the browser's events have caught up with its answer.
    async fn until(&self, condition: impl Fn(&Targets) -> bool) {
        let mut targets = self.targets.subscribe();
        let _ = targets.wait_for(|targets| condition(targets) || !self.is_alive()).await;
    }
}

#[async_trait]
impl Browser for Managed {
    fn is_alive(&self) -> bool {
        self.session.ending().is_none()
    }

    fn front_tab(&self) -> Option<TabId> {
        self.targets.borrow().front
    }

    async fn tabs(&self) -> Result<Vec<TabInfo>> {
        let infos = self.session.call(GetTargets {}).await?.target_infos;
        let targets = self.targets.borrow().tabs.clone();
        let mut tabs = Vec::new();
        for target in targets {
            let Some(info) = infos.iter().find(|info| info.target_id == target.id) else {
                continue;
            };
            // A tab that has closed meanwhile has no window.
            let Ok(window_id) = self.window_of(&target).await else { continue };
            // The protocol does not tell of pins and groups, which only a person can make.
            tabs.push(TabInfo {
                id: target.tab,
                url: info.url.clone(),
                title: info.title.clone(),
                active: self.front_tab() == Some(target.tab),
                window_id,
                is_own: true,
                ..TabInfo::default()
            });
        }
        Ok(tabs)
    }

    async fn open_tab(&self, _url: &str, active: bool) -> Result<TabId> {
        let background = !active && !self.targets.borrow().tabs.is_empty();
        let id =
            self.create(CreateTarget { url: BLANK, background, ..CreateTarget::default() }).await?;
        if active {
            self.targets.send_modify(|targets| targets.front = Some(id));
        }
        Ok(id)
    }

    async fn activate_tab(&self, id: TabId) -> Result<()> {
        self.session.call(ActivateTarget { target_id: self.target(id)?.id }).await?;
        self.targets.send_modify(|targets| targets.front = Some(id));
        Ok(())
    }

    async fn close_tab(&self, id: TabId) -> Result<()> {
        self.session.call(CloseTarget { target_id: self.target(id)?.id }).await?;
        self.until(|targets| targets.get(id).is_err()).await;
        Ok(())
    }

    async fn duplicate_tab(&self, _id: TabId) -> Result<Option<TabId>> {
        Ok(None)
    }

    async fn move_tab(&self, id: TabId, index: i32, window: Option<WindowId>) -> Result<Caveat> {
        let target = self.target(id)?;
        let destination = window.unwrap_or(self.window_of(&target).await?);
        let mut neighbours = self.tabs_in(destination).await?;
        neighbours.retain(|tab| *tab != id);
        let follower = usize::try_from(index).ok().and_then(|index| neighbours.get(index));
        self.targets.send_modify(|Targets { tabs, .. }| {
            tabs.retain(|other| other.tab != id);
            let at =
                tabs.iter().position(|other| Some(&other.tab) == follower).unwrap_or(tabs.len());
            tabs.insert(at, Target { moved_to: window.or(target.moved_to), ..target });
        });
        Ok(Some(
            "a managed browser has no tab strip to move it in, so only browser_tabs_list shows its new place",
        ))
    }

    async fn hold_hosts(&self, rules: &HostRules) -> Result<()> {
        self.keep_to(rules).await
    }

    async fn attach(&self, id: TabId) -> Result<Attachment> {
        let target = self.target(id)?;
        self.fit_viewport(&target).await?;
        Ok(Attachment {
            session: self.session.child(&target.session_id),
            takes_early_input: true,
            was_reloaded: false,
        })
    }

    async fn restore_viewport(&self, id: TabId) {
        if let Ok(target) = self.target(id) {
            // It fails only for a tab that has closed.
            let _ = self.fit_viewport(&target).await;
        }
    }

    async fn leave(&self, _: Parting) {
        self.process.lock().await.close().await;
    }
}

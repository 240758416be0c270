//! A Chromium that we start, driven over its DevTools pipe.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
};

use async_trait::async_trait;
use tokio::sync::{Mutex, mpsc, watch};

use super::{
    Browser, BrowserEvent, Surroundings, TabId, TabInfo, downloads::Downloads, unknown_tab,
};
use crate::{
    cdp::{self, launch::Process, protocol::*},
    config::BrowserConfig,
    error::Result,
};

/// A headless window's size says little about its viewport, so that is set for each tab.
const HEADLESS_VIEWPORT: SetDeviceMetrics =
    SetDeviceMetrics { width: 1280, height: 720, device_scale_factor: 1.0, mobile: false };

pub struct Managed {
    session: cdp::Session,
    process: Mutex<Process>,
    targets: watch::Sender<Targets>,
    headless: bool,
}

struct Target {
    id: String,
    session_id: String,
}

struct Targets {
    tabs: BTreeMap<TabId, Target>,
    front: Option<TabId>,
    last_tab_id: Arc<AtomicU32>,
    downloads: Downloads,
    events: mpsc::UnboundedSender<BrowserEvent>,
}

impl Managed {
    pub async fn launch(config: &BrowserConfig, surroundings: Surroundings<'_>) -> Result<Self> {
        let Surroundings { folder, last_tab_id, events } = surroundings;
        let process = Process::start(config, &folder.join("browser-profile")).await?;
        let session = process.session.clone();
        let download_folder = folder.join("downloads");
        let download_path = download_folder.to_string_lossy().into_owned();
        let downloads = Downloads::new(download_folder);
        let tabs = BTreeMap::new();
        let targets =
            watch::Sender::new(Targets { tabs, front: None, last_tab_id, downloads, events });

        let recorded = targets.clone();
        session.listen(move |event| recorded.send_modify(|targets| targets.record(event)));
        session.tell(SetDownloadBehavior {
            behavior: "allowAndName",
            download_path,
            events_enabled: true,
        });
        session.tell(SetAutoAttach::paused(&["page"]));
        Ok(Self { session, process: Mutex::new(process), targets, headless: config.headless })
    }

    fn target_id(&self, id: TabId) -> Result<String> {
        self.targets.borrow().tabs.get(&id).map(|tab| tab.id.clone()).ok_or_else(|| unknown_tab(id))
    }

    /// Waits until the browser's events have caught up with its answer.
    async fn until(&self, condition: impl Fn(&Targets) -> bool) {
        let mut targets = self.targets.subscribe();
        let _ = targets.wait_for(|targets| condition(targets) || !self.is_alive()).await;
    }
}

impl Targets {
    fn tab_of(&self, target_id: &str) -> Option<TabId> {
        self.tabs.iter().find(|(_, target)| target.id == target_id).map(|(id, _)| *id)
    }

    fn record(&mut self, event: Event) {
        let news = match event {
            Event::AttachedToTarget(AttachedToTarget { session_id, target_info }) => {
                let id = self.last_tab_id.fetch_add(1, Ordering::Relaxed) + 1;
                let opener = target_info.opener_id.and_then(|opener| self.tab_of(&opener));
                if opener.is_some() || self.tabs.is_empty() {
                    self.front = Some(id);
                }
                self.tabs.insert(id, Target { id: target_info.target_id, session_id });
                Some(BrowserEvent::TabOpened { id, opener })
            }
            Event::DetachedFromTarget(detached) => {
                let closed =
                    self.tabs.extract_if(.., |_, tab| tab.session_id == detached.session_id);
                let closed = closed.last().map(|(id, _)| id);
                if self.front == closed {
                    self.front = self.tabs.keys().next().copied().filter(|_| self.tabs.len() == 1);
                }
                closed.map(BrowserEvent::TabClosed)
            }
            Event::DownloadWillBegin(download) => {
                self.downloads.begin(download);
                Some(BrowserEvent::DownloadBegan)
            }
            Event::DownloadProgress(download) => {
                self.downloads.progress(&download).map(BrowserEvent::DownloadEnded)
            }
            _ => None,
        };
        if let Some(news) = news {
            // Nobody listens once the session has let go of the browser.
            let _ = self.events.send(news);
        }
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
        let mut tabs = Vec::new();
        for TargetInfo { target_id, url, title, .. } in infos {
            let Some(id) = self.targets.borrow().tab_of(&target_id) else { continue };
            // A tab that has closed meanwhile has no window.
            if let Ok(window) = self.session.call(GetWindow { target_id }).await {
                // The protocol does not tell of pinning, which only a person can do.
                tabs.push(TabInfo { id, url, title, pinned: false, window_id: window.window_id });
            }
        }
        tabs.sort_by_key(|tab| tab.id);
        Ok(tabs)
    }

    async fn open_tab(&self, active: bool) -> Result<TabId> {
        let background = !active && !self.targets.borrow().tabs.is_empty();
        let created = self.session.call(CreateTarget { url: "about:blank", background }).await?;
        self.until(|targets| targets.tab_of(&created.target_id).is_some()).await;
        let id = self.targets.borrow().tab_of(&created.target_id).ok_or_else(cdp::browser_gone)?;
        if active {
            self.targets.send_modify(|targets| targets.front = Some(id));
        }
        Ok(id)
    }

    async fn activate_tab(&self, id: TabId) -> Result<()> {
        self.session.call(ActivateTarget { target_id: self.target_id(id)? }).await?;
        self.targets.send_modify(|targets| targets.front = Some(id));
        Ok(())
    }

    async fn close_tab(&self, id: TabId) -> Result<()> {
        self.session.call(CloseTarget { target_id: self.target_id(id)? }).await?;
        self.until(|targets| !targets.tabs.contains_key(&id)).await;
        Ok(())
    }

    async fn attach(&self, id: TabId) -> Result<cdp::Session> {
        let targets = self.targets.borrow();
        let target = targets.tabs.get(&id).ok_or_else(|| unknown_tab(id))?;
        let session = self.session.child(&target.session_id);
        if self.headless {
            session.tell(HEADLESS_VIEWPORT);
        }
        Ok(session)
    }

    async fn close(&self) {
        self.process.lock().await.close().await;
    }
}

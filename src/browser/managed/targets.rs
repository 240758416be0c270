//! What a managed browser's events have told us of its tabs.

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering},
};

use tokio::sync::mpsc;

use super::downloads::Downloads;
use crate::{
    browser::{BrowserEvent, TabId, WindowId, unknown_tab},
    cdp::protocol::{AttachedToTarget, Event},
    error::Result,
};

#[derive(Clone)]
pub struct Target {
    pub tab: TabId,
    pub id: String,
    pub session_id: String,
    /// The window that it is listed in, if it was moved there.
    pub moved_to: Option<WindowId>,
}

pub struct Targets {
    /// In the order in which they are listed.
    pub tabs: Vec<Target>,
    pub front: Option<TabId>,
    /// While set, the next tab that no page opened is one for our own use. Then its session.
    pub scratch: Option<Option<String>>,
    pub last_tab_id: Arc<AtomicU32>,
    pub downloads: Downloads,
    pub events: mpsc::UnboundedSender<BrowserEvent>,
}

impl Targets {
    pub fn tab_of(&self, target_id: &str) -> Option<TabId> {
        self.tabs.iter().find(|target| target.id == target_id).map(|target| target.tab)
    }

    pub fn get(&self, tab: TabId) -> Result<Target> {
        self.tabs.iter().find(|target| target.tab == tab).cloned().ok_or_else(|| unknown_tab(tab))
    }

    pub fn record(&mut self, event: Event) {
        let news = match event {
            Event::AttachedToTarget(attached)
                if self.scratch == Some(None) && attached.target_info.opener_id.is_none() =>
            {
                self.scratch = Some(Some(attached.session_id));
                None
            }
            Event::AttachedToTarget(AttachedToTarget { session_id, target_info }) => {
                let id = self.last_tab_id.fetch_add(1, Ordering::Relaxed) + 1;
                let opener = target_info.opener_id.and_then(|opener| self.tab_of(&opener));
                if opener.is_some() || self.tabs.is_empty() {
                    self.front = Some(id);
                }
                self.tabs.push(Target {
                    tab: id,
                    id: target_info.target_id,
                    session_id,
                    moved_to: None,
                });
                Some(BrowserEvent::TabOpened { id, opener })
            }
            Event::DetachedFromTarget(detached) => {
                let closed =
                    self.tabs.extract_if(.., |target| target.session_id == detached.session_id);
                let closed = closed.last().map(|target| target.tab);
                if self.front == closed {
                    self.front =
                        self.tabs.first().map(|target| target.tab).filter(|_| self.tabs.len() == 1);
                }
                closed.map(BrowserEvent::TabClosed)
            }
            Event::DownloadWillBegin(download) => {
                self.downloads.begin(download).then_some(BrowserEvent::DownloadBegan)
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

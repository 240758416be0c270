//! What the browser's events have told us of one session's tabs.

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering},
};

use tokio::sync::mpsc;

use super::downloads::Downloads;
use crate::{
    base::{
        error::Result,
        tabs::{BrowserEvent, DownloadSource, TabId, WindowId, unknown_tab},
    },
    browser::leftovers::{Leftover, Note},
    cdp::protocol::{DownloadWillBegin, TargetInfo},
};

#[derive(Clone)]
pub struct Target {
    pub tab: TabId,
    pub id: String,
    pub session_id: String,
    pub opener: Option<TabId>,
    /// The window that it is listed in, if it was moved there.
    pub moved_to: Option<WindowId>,
}

pub struct Targets {
    /// In the order in which they are listed.
    pub tabs: Vec<Target>,
    pub front: Option<TabId>,
    /// Whether the whole browser is the session's.
    pub owns_all: bool,
    /// Those that were made for the session.
    pub contexts: Vec<String>,
    /// For tabs that would outlast a broken link, with their browser's origin.
    pub note: Option<(Note, String)>,
    pub last_tab_id: Arc<AtomicU32>,
    pub downloads: Downloads,
    pub events: mpsc::UnboundedSender<BrowserEvent>,
}

impl Targets {
    fn tab_of(&self, target_id: &str) -> Option<TabId> {
        self.tabs.iter().find(|target| target.id == target_id).map(|target| target.tab)
    }

    pub fn get(&self, tab: TabId) -> Result<Target> {
        self.tabs.iter().find(|target| target.tab == tab).cloned().ok_or_else(|| unknown_tab(tab))
    }

    pub fn ids(&self) -> Vec<String> {
        self.tabs.iter().map(|target| target.id.clone()).collect()
    }

    pub fn owns(&self, new: &TargetInfo) -> bool {
        self.owns_all
            || self.contexts.contains(&new.browser_context_id)
            || new.opener_id.as_ref().is_some_and(|opener| self.tab_of(opener).is_some())
    }

    /// As far as can be told without asking. A tab's main frame has the id of its target.
    pub fn has_frame(&self, frame_id: &str) -> bool {
        self.owns_all || self.tab_of(frame_id).is_some() || self.downloads.expects(frame_id)
    }

    pub fn begin_download(&mut self, download: DownloadWillBegin) {
        let source = match self.tabs.iter().find(|target| target.id == download.frame_id) {
            Some(target) => DownloadSource::Tab { id: target.tab, opener: target.opener },
            None => DownloadSource::Frame(download.frame_id.clone()),
        };
        self.downloads.begin(download, source);
    }

    pub fn add(&mut self, id: String, session_id: String, opener: Option<String>) -> TabId {
        let tab = self.last_tab_id.fetch_add(1, Ordering::Relaxed) + 1;
        let opener = opener.and_then(|opener| self.tab_of(&opener));
        if opener.is_some() || self.tabs.is_empty() {
            self.front = Some(tab);
        }
        self.tabs.push(Target { tab, id, session_id, opener, moved_to: None });
        self.announce(BrowserEvent::TabOpened { id: tab, opener });
        tab
    }

    pub fn note_detached(&mut self, session_id: &str) {
        let closed = self.tabs.extract_if(.., |target| target.session_id == session_id).last();
        let Some(Target { tab, .. }) = closed else { return };
        if self.front == Some(tab) {
            self.front = self.tabs.first().map(|only| only.tab).filter(|_| self.tabs.len() == 1);
        }
        self.announce(BrowserEvent::TabClosed(tab));
    }

    fn announce(&mut self, change: BrowserEvent) {
        let ids = self.ids();
        if let Some((note, browser)) = &mut self.note {
            note.update(&Leftover::Tabs { browser: browser.clone(), ids });
        }
        // Nobody listens once the session has let go of the browser.
        let _ = self.events.send(change);
    }
}

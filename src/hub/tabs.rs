//! The tabs of a session's browser: which is current, which opened which, and what is new.

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::{Arc, Weak},
    time::Duration,
};

use tokio::{
    sync::{Mutex, OnceCell, mpsc, watch},
    time::timeout,
};

use crate::{
    browser::{Browser, BrowserEvent, TabId, TabInfo, unknown_tab},
    engine::Tab,
    error::Result,
    report::text::{clip, one_line},
};

/// The browser tells of a new tab or download just after the page has asked for it.
const TIME_TO_APPEAR: Duration = Duration::from_secs(2);

pub struct Tabs {
    browser: Arc<dyn Browser>,
    state: watch::Sender<State>,
    /// Held while we open a tab, so that two first commands share one.
    opening: Mutex<()>,
}

#[derive(Default)]
struct State {
    tabs: BTreeMap<TabId, Slot>,
    current: Option<TabId>,
    /// The current tab, if it closed without the agent having been told.
    lost: Option<TabId>,
    running_downloads: usize,
    ended_downloads: Vec<Result<PathBuf, String>>,
}

#[derive(Default)]
struct Slot {
    tab: Arc<OnceCell<Arc<Tab>>>,
    opener: Option<TabId>,
    announced: bool,
}

impl State {
    fn has_downloads(&self) -> bool {
        self.running_downloads > 0 || !self.ended_downloads.is_empty()
    }

    fn remove(&mut self, id: TabId) {
        let opener = self.tabs.remove(&id).and_then(|slot| slot.opener);
        if self.current == Some(id) {
            let opener = opener.filter(|opener| self.tabs.contains_key(opener));
            self.current = opener.or(self.tabs.keys().last().copied());
            self.lost = Some(id);
        }
    }
}

impl Tabs {
    pub fn new(
        browser: Arc<dyn Browser>,
        events: mpsc::UnboundedReceiver<BrowserEvent>,
    ) -> Arc<Self> {
        let tabs =
            Arc::new(Self { browser, state: watch::Sender::default(), opening: Mutex::default() });
        tokio::spawn(Self::follow(Arc::downgrade(&tabs), events));
        tabs
    }

    async fn follow(tabs: Weak<Self>, mut events: mpsc::UnboundedReceiver<BrowserEvent>) {
        while let (Some(event), Some(tabs)) = (events.recv().await, tabs.upgrade()) {
            let mut opened = None;
            tabs.state.send_modify(|state| match event {
                BrowserEvent::TabOpened { id, opener } => {
                    state.tabs.entry(id).or_default().opener = opener;
                    opened = Some(id);
                }
                BrowserEvent::TabClosed(id) => state.remove(id),
                BrowserEvent::DownloadBegan => state.running_downloads += 1,
                BrowserEvent::DownloadEnded(ending) => {
                    state.running_downloads = state.running_downloads.saturating_sub(1);
                    state.ended_downloads.push(ending);
                }
            });
            // The tab, and the page that opened it, are held until the engine has attached.
            if let Some(id) = opened {
                tokio::spawn(async move { tabs.get(id).await });
            }
        }
    }

    pub fn is_alive(&self) -> bool {
        self.browser.is_alive()
    }

    pub fn is_in_front(&self, id: TabId) -> bool {
        self.browser.front_tab() == Some(id)
    }

    pub fn current(&self) -> Option<TabId> {
        self.state.borrow().current
    }

    pub fn make_current(&self, id: TabId) {
        self.state.send_modify(|state| (state.current, state.lost) = (Some(id), None));
    }

    pub async fn get(&self, id: TabId) -> Result<Arc<Tab>> {
        let slot = self.state.borrow().tabs.get(&id).map(|slot| Arc::clone(&slot.tab));
        let slot = slot.ok_or_else(|| unknown_tab(id))?;
        let attach = async || Tab::attach(id, self.browser.attach(id).await?).await;
        slot.get_or_try_init(attach).await.cloned()
    }

    /// The tab that was asked for, else the current one, else a new one.
    pub async fn choose(&self, asked: Option<TabId>) -> Result<Arc<Tab>> {
        if let Some(id) = asked.or(self.current()) {
            return self.get(id).await;
        }
        let id = {
            let _opening = self.opening.lock().await;
            match self.current() {
                Some(id) => id,
                None => self.open_blank(false).await?,
            }
        };
        self.get(id).await
    }

    /// Opens a blank tab, and makes it the current one.
    pub async fn open(&self, active: bool) -> Result<Arc<Tab>> {
        let id = {
            let _opening = self.opening.lock().await;
            self.open_blank(active).await?
        };
        self.get(id).await
    }

    async fn open_blank(&self, active: bool) -> Result<TabId> {
        let id = self.browser.open_tab(active).await?;
        self.state.send_modify(|state| {
            state.tabs.entry(id).or_default().announced = true;
            state.current = Some(id);
        });
        Ok(id)
    }

    pub async fn list(&self) -> Result<Vec<TabInfo>> {
        self.browser.tabs().await
    }

    pub async fn switch_to(&self, id: TabId) -> Result<Arc<Tab>> {
        self.browser.activate_tab(id).await?;
        self.make_current(id);
        self.get(id).await
    }

    pub async fn close(&self, id: TabId) -> Result<()> {
        self.browser.close_tab(id).await?;
        self.note_closed(id);
        Ok(())
    }

    /// For a closing that the caller is about to tell the agent of.
    pub fn note_closed(&self, id: TabId) {
        self.state.send_modify(|state| {
            state.remove(id);
            state.lost.take_if(|lost| *lost == id);
        });
    }

    pub fn whereabouts(&self) -> String {
        let state = self.state.borrow();
        let Some(id) = state.current else { return "no tabs are open".into() };
        let url = state.tabs.get(&id).and_then(|slot| slot.tab.get()).map(|tab| tab.url());
        format!("tab {id} is current: {}", one_line(&clip(&url.unwrap_or_default(), 200)))
    }

    /// A line for a current tab that closed between commands.
    pub fn take_loss(&self) -> Option<String> {
        let mut lost = None;
        self.state.send_modify(|state| lost = state.lost.take());
        Some(format!("tab: {} closed; {}", lost?, self.whereabouts()))
    }

    /// The tabs that pages have opened and the agent has not heard of, each with its opener.
    /// If the page in `tab` is known to have asked for one, it is waited for.
    pub async fn take_new_tabs(&self, tab: TabId, expected: bool) -> Vec<(TabId, Option<TabId>)> {
        let is_new =
            |slot: &Slot| !slot.announced && slot.opener.is_none_or(|opener| opener == tab);
        if expected {
            self.wait(TIME_TO_APPEAR, |state| {
                // A tab that was opened for a download closes at once.
                state.tabs.values().any(is_new) || state.has_downloads()
            })
            .await;
        }
        // One that we are opening ourselves has no opener either.
        let _opening = self.opening.lock().await;
        let mut new = Vec::new();
        self.state.send_modify(|state| {
            for (id, slot) in state.tabs.iter_mut().filter(|(_, slot)| is_new(slot)) {
                slot.announced = true;
                new.push((*id, slot.opener));
            }
        });
        new
    }

    pub async fn expect_download(&self) {
        self.wait(TIME_TO_APPEAR, State::has_downloads).await;
    }

    /// Waits up to `time` for running downloads. Returns those that have ended since the last
    /// call, and how many still run.
    pub async fn take_downloads(&self, time: Duration) -> (Vec<Result<PathBuf, String>>, usize) {
        self.wait(time, |state| state.running_downloads == 0).await;
        let mut ended = Vec::new();
        self.state.send_modify(|state| ended = std::mem::take(&mut state.ended_downloads));
        (ended, self.state.borrow().running_downloads)
    }

    pub async fn close_browser(&self) {
        self.browser.close().await;
    }

    async fn wait(&self, time: Duration, condition: impl Fn(&State) -> bool) {
        let _ = timeout(time, self.state.subscribe().wait_for(condition)).await;
    }
}

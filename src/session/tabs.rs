//! The tabs of a session's browser: which is current, which opened which, and what is new.

use std::{
    collections::BTreeMap,
    sync::{Arc, Weak},
    time::Duration,
};

use tokio::{
    sync::{Mutex, OwnedMutexGuard, mpsc, watch},
    time::{sleep, timeout},
};

use super::{DownloadEnding, Origin, Queue, attachment::TabAttachment, downloads::Downloads};
use crate::{
    base::{
        config::ExtensionConfig,
        error::{Code, Error, Result},
        tabs::{BLANK, BrowserEvent, DownloadSource, TabId, WindowId, unknown_tab},
    },
    browser::{Browser, TabInfo},
    engine::{RequestRules, Tab},
    report::text::{clip, one_line},
};

/// The browser tells of a new tab or download just after the page has asked for it.
const TIME_TO_APPEAR: Duration = Duration::from_secs(2);
const IDLE_CHECK: Duration = Duration::from_millis(500);

pub struct Tabs {
    pub browser: Arc<dyn Browser>,
    queue: Arc<Queue>,
    rules: Arc<RequestRules>,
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
    has_been_reached: bool,
    /// Whether the link to the browser was lost and made anew, without the agent having been told.
    has_reconnected: bool,
    /// The tab of `debugger_attach`, which stays attached while idle.
    debugged: Option<TabId>,
    downloads: Downloads,
}

#[derive(Default)]
struct Slot {
    attachment: Arc<TabAttachment>,
    opener: Option<TabId>,
    announced: bool,
    /// The id that it had before the browser discarded it.
    earlier: Option<TabId>,
}

/// Where a tab is.
pub struct TabLocation {
    pub id: TabId,
    pub url: String,
    pub is_users: bool,
}

impl From<TabInfo> for TabLocation {
    fn from(tab: TabInfo) -> Self {
        Self { id: tab.id, url: tab.url, is_users: !tab.is_own }
    }
}

impl State {
    /// A tab that no reply has told of counts as part of the one that opened it.
    fn tab_of(&self, source: DownloadSource) -> Option<TabId> {
        match source {
            DownloadSource::Tab { id, .. }
                if self.tabs.get(&id).is_some_and(|slot| slot.announced) =>
            {
                Some(id)
            }
            DownloadSource::Tab { opener, .. } => opener,
            DownloadSource::Frame(frame) => {
                let has_it = |slot: &Slot| {
                    slot.attachment.attached().is_some_and(|tab| tab.has_frame(&frame))
                };
                self.tabs.iter().find(|(_, slot)| has_it(slot)).map(|(id, _)| *id)
            }
            DownloadSource::Unknown => None,
        }
    }

    fn own(&self) -> impl Iterator<Item = TabId> {
        self.tabs.iter().filter(|(_, slot)| !slot.attachment.is_borrowed).map(|(id, _)| *id)
    }

    fn replace(&mut self, earlier: TabId, id: TabId) {
        let (was_current, opener) =
            (self.current == Some(earlier), self.tabs.get(&earlier).and_then(|slot| slot.opener));
        self.remove(earlier);
        self.tabs.insert(
            id,
            Slot { opener, announced: was_current, earlier: Some(earlier), ..Slot::default() },
        );
        if was_current {
            self.current = Some(id);
        }
    }

    fn remove(&mut self, id: TabId) {
        let opener = self.tabs.remove(&id).and_then(|slot| slot.opener);
        self.debugged.take_if(|debugged| *debugged == id);
        if self.current == Some(id) {
            let newest = self.own().last();
            self.current = opener.filter(|opener| self.own().any(|own| own == *opener)).or(newest);
            self.lost = Some(id);
        }
    }
}

impl Tabs {
    /// `current` is the tab that the session had when it last used this browser.
    pub fn new(
        browser: Arc<dyn Browser>,
        (queue, rules): (Arc<Queue>, Arc<RequestRules>),
        current: Option<TabId>,
        events: mpsc::UnboundedReceiver<BrowserEvent>,
        on_cancel: impl Fn() + Send + 'static,
    ) -> Arc<Self> {
        let state = watch::Sender::new(State { current, ..State::default() });
        let tabs = Arc::new(Self { browser, queue, rules, state, opening: Mutex::default() });
        tokio::spawn(Self::follow(Arc::downgrade(&tabs), events, on_cancel));
        tokio::spawn(Self::rest_idle_tabs(Arc::downgrade(&tabs)));
        tabs
    }

    async fn follow(
        tabs: Weak<Self>,
        mut events: mpsc::UnboundedReceiver<BrowserEvent>,
        on_cancel: impl Fn(),
    ) {
        while let (Some(event), Some(tabs)) = (events.recv().await, tabs.upgrade()) {
            if matches!(event, BrowserEvent::Cancelled) {
                on_cancel();
            }
            let mut opened = None;
            tabs.state.send_modify(|state| match event {
                BrowserEvent::TabOpened { id, opener } => {
                    state.tabs.entry(id).or_default().opener = opener;
                    opened = Some(id);
                }
                BrowserEvent::TabReplaced { id, earlier } => state.replace(earlier, id),
                BrowserEvent::TabClosed(id) => state.remove(id),
                BrowserEvent::DownloadBegan { id, source } => {
                    let tab = state.tab_of(source);
                    state.downloads.begin(id, tab);
                }
                BrowserEvent::DownloadEnded { id, ending } => state.downloads.end(id, ending),
                BrowserEvent::Cancelled => state.debugged = None,
            });
            // A managed browser holds the tab, and the page that opened it, until then.
            if let Some(id) =
                opened.filter(|_| tabs.browser.channel().is_none() || tabs.rules.need_attachment())
            {
                tokio::spawn(async move { tabs.get(id).await });
            }
        }
    }

    async fn rest_idle_tabs(tabs: Weak<Self>) {
        loop {
            sleep(IDLE_CHECK).await;
            let Some(tabs) = tabs.upgrade() else { return };
            let Some(idle_time) = tabs.browser.idle_time() else { return };
            tabs.rest(idle_time.max(IDLE_CHECK)).await;
        }
    }

    /// Detaches from the tabs that have gone unused for so long, and returns the user's.
    pub async fn rest(&self, idle_time: Duration) {
        let seats: Vec<_> = {
            let state = self.state.borrow();
            let resting = state.tabs.iter().filter(|(id, _)| state.debugged != Some(**id));
            resting
                .map(|(id, slot)| (*id, Arc::clone(&slot.attachment), slot.attachment.is_borrowed))
                .collect()
        };
        for (id, attachment, is_borrowed) in seats {
            let is_needed =
                || self.queue.is_busy(id) || (!is_borrowed && self.rules.need_attachment());
            if attachment.rest(&*self.browser, id, idle_time, is_needed).await
                && is_borrowed
                && attachment.is_unused_for(idle_time)
            {
                self.state.send_modify(|state| state.remove(id));
                self.browser.return_tab(id).await;
            }
        }
    }

    /// Call it before each command. It catches up with what happened while the link was down.
    pub async fn reach(&self, config: ExtensionConfig) -> Result<()> {
        let Some(open) = self.browser.reach(config).await? else { return Ok(()) };
        self.state.send_modify(|state| {
            state.has_reconnected = std::mem::replace(&mut state.has_been_reached, true);
            state.downloads.forget_running();
            for tab in open.iter().filter(|tab| tab.is_own) {
                state.tabs.entry(tab.id).or_default().announced = true;
            }
            let known: Vec<_> = state.tabs.keys().copied().chain(state.current).collect();
            let is_held =
                |id: &TabId| open.iter().any(|tab| tab.id == *id && tab.session.is_some());
            // The current one goes last, so that an open tab takes its place.
            let (current, others): (Vec<_>, Vec<_>) = known
                .into_iter()
                .filter(|id| !is_held(id))
                .partition(|id| state.current == Some(*id));
            others.into_iter().chain(current).for_each(|id| state.remove(id));
            state.current = state.current.or(state.own().last());
        });
        Ok(())
    }

    /// Call it when the rules for requests have changed.
    pub async fn follow_rules(&self) -> Result<()> {
        for id in self.own() {
            match self.attached(id) {
                Some(tab) => tab.follow_rules().await?,
                None if self.rules.need_attachment() => _ = self.get(id).await?,
                None => {}
            }
        }
        Ok(())
    }

    pub fn is_alive(&self) -> bool {
        self.browser.is_alive()
    }

    pub fn has(&self, id: TabId) -> bool {
        self.state.borrow().tabs.contains_key(&id)
    }

    /// The tab that has taken the place of one that was discarded.
    pub fn successor_of(&self, id: TabId) -> Option<TabId> {
        self.state
            .borrow()
            .tabs
            .iter()
            .find(|(_, slot)| slot.earlier == Some(id))
            .map(|(id, _)| *id)
    }

    pub fn opener_of(&self, id: TabId) -> Option<TabId> {
        self.state.borrow().tabs.get(&id)?.opener
    }

    pub fn has_dialog(&self, id: TabId) -> bool {
        self.attached(id).is_some_and(|tab| tab.dialog().is_some())
    }

    /// The session's own, the oldest first.
    pub fn own(&self) -> Vec<TabId> {
        self.state.borrow().own().collect()
    }

    /// The tab, if the engine has it now. This does not count as using it.
    pub fn attached(&self, id: TabId) -> Option<Arc<Tab>> {
        self.state.borrow().tabs.get(&id)?.attachment.attached()
    }

    pub fn is_empty(&self) -> bool {
        self.state.borrow().own().next().is_none()
    }

    pub fn current(&self) -> Option<TabId> {
        self.state.borrow().current
    }

    /// Returns false for one of the user's tabs, which cannot be the current one.
    pub fn make_current(&self, id: TabId) -> bool {
        let is_own = self.state.borrow().own().any(|own| own == id);
        if is_own {
            self.state.send_modify(|state| (state.current, state.lost) = (Some(id), None));
        }
        is_own
    }

    pub fn debugged(&self) -> Option<TabId> {
        self.state.borrow().debugged
    }

    pub fn set_debugged(&self, id: Option<TabId>) {
        self.state.send_modify(|state| state.debugged = id);
    }

    /// Fails unless the session may use the tab.
    pub async fn attachment(&self, id: TabId) -> Result<Arc<TabAttachment>> {
        let known = || self.state.borrow().tabs.get(&id).map(|slot| Arc::clone(&slot.attachment));
        if known().is_none() {
            self.browser.borrow_tab(id).await?;
            let borrowed = || Slot {
                attachment: Arc::new(TabAttachment::borrowed()),
                announced: true,
                ..Slot::default()
            };
            self.state.send_modify(|state| _ = state.tabs.entry(id).or_insert_with(borrowed));
        }
        known().inspect(|attachment| attachment.touch()).ok_or_else(|| unknown_tab(id))
    }

    /// Without attaching to the tab, or borrowing it.
    pub async fn location_of(&self, id: TabId) -> Result<Option<TabLocation>> {
        let attached = self.state.borrow().tabs.get(&id).and_then(|slot| {
            Some(TabLocation {
                id,
                url: slot.attachment.attached()?.url(),
                is_users: slot.attachment.is_borrowed,
            })
        });
        match attached {
            Some(attached) => Ok(Some(attached)),
            None => {
                Ok(self.browser.tabs().await?.into_iter().find(|tab| tab.id == id).map(Into::into))
            }
        }
    }

    pub async fn locations_in(&self, window: WindowId) -> Result<Vec<TabLocation>> {
        let tabs = self.browser.tabs().await?.into_iter();
        Ok(tabs.filter(|tab| tab.window_id == window).map(Into::into).collect())
    }

    pub async fn get(&self, id: TabId) -> Result<Arc<Tab>> {
        Ok(self.attachment(id).await?.attach(&*self.browser, id, &self.rules).await?.0)
    }

    /// The tab that was asked for, else the current one, else a new one.
    pub async fn choose(&self, asked: Option<TabId>) -> Result<TabId> {
        if let Some(id) = asked.or(self.current()) {
            return Ok(id);
        }
        let _opening = self.opening.lock().await;
        match self.current() {
            Some(id) => Ok(id),
            None => Ok(self.take_in(self.browser.open_tab(BLANK, false).await?, true)),
        }
    }

    /// Opens a tab, and makes it the current one.
    pub async fn open(&self, url: &str, active: bool, most: usize) -> Result<TabId> {
        let opening = async { Ok(self.take_in(self.browser.open_tab(url, active).await?, true)) };
        self.making(most, opening).await
    }

    /// Runs something that makes a tab, unless the session has `most` already. No reply then takes
    /// that tab for a page's doing.
    pub async fn making<T>(&self, most: usize, work: impl Future<Output = Result<T>>) -> Result<T> {
        let _opening = self.opening.lock().await;
        if self.state.borrow().own().count() < most {
            return work.await;
        }
        Err(Error::new(Code::OverLimit, format!("this session has its limit of {most} tabs"))
            .progress("not opened")
            .next_step("Close one, or have the user raise max_tabs in config.yaml."))
    }

    /// For a new tab of the session's that the caller is about to tell the agent of.
    pub fn take_in(&self, id: TabId, as_current: bool) -> TabId {
        self.state.send_modify(|state| {
            state.tabs.entry(id).or_default().announced = true;
            state.current = Some(id).filter(|_| as_current).or(state.current);
        });
        id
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

    pub fn describe_current(&self) -> String {
        let state = self.state.borrow();
        let Some(id) = state.current else { return "no tabs are open".into() };
        let url = state.tabs.get(&id).and_then(|slot| slot.attachment.url());
        format!(
            "tab {id} is current{}",
            url.map(|url| format!(": {}", one_line(&clip(&url, 200)))).unwrap_or_default()
        )
    }

    /// Lines for a link that broke, and a current tab that closed, between commands.
    pub fn take_news(&self) -> Vec<String> {
        let (mut has_reconnected, mut lost) = (false, None);
        self.state.send_modify(|state| {
            (has_reconnected, lost) =
                (std::mem::take(&mut state.has_reconnected), state.lost.take())
        });
        let link = has_reconnected.then(|| "extension: it had disconnected and is back".into());
        let tab = lost.map(|lost| format!("tab: {lost} closed; {}", self.describe_current()));
        link.into_iter().chain(tab).collect()
    }

    /// The tabs that pages have opened and the agent has not heard of, each with its opener.
    /// If the command's page is known to have asked for one, it is waited for.
    pub async fn take_new_tabs(
        &self,
        origin: &Origin,
        expected: bool,
    ) -> Vec<(TabId, Option<TabId>)> {
        // One with no known opener may be the doing of a command in another tab.
        let takes_strays = expected || !self.queue.is_busy_beside(&origin.tabs);
        let is_new = |slot: &Slot| {
            !slot.announced
                && slot.opener.map_or(takes_strays, |opener| origin.tabs.contains(&opener))
        };
        if expected {
            self.wait(TIME_TO_APPEAR, |state| {
                // A tab that was opened for a download closes at once.
                state.tabs.values().any(is_new) || state.downloads.has_any_from(origin)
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

    pub async fn expect_download(&self, origin: &Origin) {
        self.wait(TIME_TO_APPEAR, |state| state.downloads.has_any_from(origin)).await;
    }

    /// Waits up to `time` for a command's own downloads. Returns those that have ended, and whether
    /// any still runs.
    pub async fn take_downloads(
        &self,
        origin: &Origin,
        time: Duration,
    ) -> (Vec<DownloadEnding>, bool) {
        self.wait(time, |state| !state.downloads.is_running_from(origin)).await;
        let mut taken = (Vec::new(), false);
        self.state.send_modify(|state| {
            let is_running = state.downloads.is_running_from(origin);
            taken = (state.downloads.take_own(origin), is_running);
        });
        taken
    }

    /// Those that have ended after their own command's reply.
    pub fn take_earlier_downloads(&self, origin: &Origin) -> Vec<DownloadEnding> {
        let mut ended = Vec::new();
        self.state.send_modify(|State { downloads, tabs, .. }| {
            ended = downloads.take_earlier(origin, |tab| tabs.contains_key(&tab));
        });
        ended
    }

    /// Keeps screenshots off all of the tabs, while something changes their size.
    pub async fn hold_screens(&self) -> Vec<OwnedMutexGuard<()>> {
        let attached: Vec<_> = self
            .state
            .borrow()
            .tabs
            .values()
            .filter_map(|slot| slot.attachment.attached())
            .collect();
        let mut held = Vec::new();
        for tab in attached {
            held.push(tab.hold_screen().await);
        }
        held
    }

    async fn wait(&self, time: Duration, condition: impl Fn(&State) -> bool) {
        let _ = timeout(time, self.state.subscribe().wait_for(condition)).await;
    }
}

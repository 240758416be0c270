//! Who works in a session's browser: the agent, or a person through the live view.
//!
//! A person takes no place in the queue, since the command at its head may be waiting for that very
//! person. Instead no command begins while they have control, and their input is held back until
//! the actions that had begun have ended.

use std::sync::Arc;

use futures_util::future::join_all;
use tokio::sync::watch;

use super::{InUse, LoginSource, Session};
use crate::{
    base::{
        MASK,
        error::{Code, Error, Result},
        tabs::TabId,
    },
    engine,
    report::text::{clip, one_line},
};

#[derive(Default)]
pub struct Control(watch::Sender<State>);

#[derive(Default)]
struct State {
    /// The number of the one who has control.
    holder: Option<u64>,
    last_holder: u64,
    actions: usize,
    /// The tab that the person was given.
    given_tab: Option<TabId>,
    /// A tab after this one has opened while they had control.
    newest_tab: Option<TabId>,
    /// What they did, until the agent is told.
    work: Option<Work>,
    /// How often a person has left the tab at another address.
    moves: u64,
}

struct Work {
    tab: TabId,
    first_url: String,
    has_typed: bool,
}

/// One person's control. Dropping it hands back.
pub struct Holding {
    session: Arc<Session>,
    number: u64,
    _in_use: InUse,
}

/// While it is held, a person's input is held back.
pub struct Acting(watch::Sender<State>);

impl Control {
    pub fn is_taken(&self) -> bool {
        self.0.borrow().holder.is_some()
    }

    pub async fn until_free(&self) {
        self.until(|state| state.holder.is_none()).await;
    }

    /// `None` while a person has control.
    pub fn try_to_act(&self) -> Option<Acting> {
        let is_free = self.0.send_if_modified(|state| {
            state.actions += usize::from(state.holder.is_none());
            state.holder.is_none()
        });
        is_free.then(|| Acting(self.0.clone()))
    }

    pub fn moves(&self) -> u64 {
        self.0.borrow().moves
    }

    /// The tab that a person works in: the newest of those that opened for them, or the first.
    pub(super) fn followed_tab(&self, open: &[TabId]) -> Option<(TabId, bool)> {
        let state = self.0.borrow();
        state.holder?;
        let popup = open.last().copied().filter(|newest| Some(*newest) > state.newest_tab);
        let given = state.given_tab.filter(|tab| open.contains(tab));
        Some((popup.or(given)?, popup.is_some()))
    }

    async fn until(&self, condition: impl Fn(&State) -> bool) {
        // The sender is in `self`, so the channel cannot close.
        let _ = self.0.subscribe().wait_for(condition).await;
    }
}

impl Session {
    /// Takes it from the agent, or from another person. `tab` is that of a hand-over.
    pub fn take_control(self: &Arc<Self>, tab: Option<TabId>) -> Result<Holding> {
        let placement = self.browser_with_tabs().filter(|it| !it.browser.is_extension());
        let placement = placement.ok_or_else(|| {
            Error::new(Code::UnknownTab, "this session has no tab that can be controlled from here")
        })?;
        self.note_login(&placement, LoginSource::Handover)?;
        let (newest_tab, mut number) = (self.tabs()?.own().last().copied(), 0);
        self.control.0.send_modify(|state| {
            if state.holder.is_none() {
                (state.given_tab, state.newest_tab) = (tab, newest_tab);
            }
            state.last_holder += 1;
            (state.holder, number) = (Some(state.last_holder), state.last_holder);
        });
        self.journal.note_change();
        Ok(Holding { session: Arc::clone(self), number, _in_use: self.in_use() })
    }

    /// Gives control back to the agent, whoever has it.
    pub fn hand_back(&self) {
        let start = self.control.0.borrow().work.as_ref().map(|it| (it.tab, it.first_url.clone()));
        let has_moved = start.is_some_and(|(tab, url)| self.url_of(tab) != Some(url));
        self.control.0.send_if_modified(|state| {
            state.moves += u64::from(has_moved && state.holder.is_some());
            state.holder.take().is_some()
        });
        self.journal.note_change();
    }

    /// Once a person has handed back: hides what they typed, and gives a line for the agent.
    pub async fn take_persons_work(&self) -> Option<String> {
        let mut work = None;
        self.control.0.send_if_modified(|state| {
            work = state.work.take_if(|_| state.holder.is_none());
            false
        });
        let Work { tab, first_url, has_typed } = work?;
        let mut line = String::from("user: took control, and has handed it back");
        if let Some(url) = self.url_of(tab).filter(|url| *url != first_url) {
            line += &format!("; tab {tab} is now at {}", one_line(&clip(&url, 300)));
        }
        if has_typed {
            self.conceal_typing().await;
            line += &format!("; what they typed is shown as {MASK}");
        }
        Some(line)
    }

    async fn conceal_typing(&self) {
        let Ok(tabs) = self.tabs() else { return };
        let attached: Vec<_> = tabs.own().into_iter().filter_map(|id| tabs.attached(id)).collect();
        for value in join_all(attached.iter().map(engine::conceal_typing)).await.concat() {
            self.masks.lock().note_typed(&value, false);
        }
    }

    fn url_of(&self, tab: TabId) -> Option<String> {
        Some(self.tabs().ok()?.attached(tab)?.url())
    }
}

impl Holding {
    /// False once control has been handed back, or another person has taken it.
    pub fn is_current(&self) -> bool {
        self.session.control.0.borrow().holder == Some(self.number)
    }

    /// Whether the agent's last action has ended.
    pub fn takes_input(&self) -> bool {
        self.is_current() && self.session.control.0.borrow().actions == 0
    }

    /// Call it before the input is sent.
    pub fn note_input(&self, tab: TabId, is_typing: bool) {
        let first_url = self.session.url_of(tab).unwrap_or_default();
        self.session.control.0.send_if_modified(|state| {
            let work = state.work.get_or_insert(Work { tab, first_url, has_typed: false });
            work.has_typed |= is_typing;
            false
        });
    }
}

impl Drop for Holding {
    fn drop(&mut self) {
        if self.is_current() {
            self.session.hand_back();
        }
    }
}

impl Drop for Acting {
    fn drop(&mut self) {
        self.0.send_modify(|state| state.actions -= 1);
    }
}

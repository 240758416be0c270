//! The order of a session's commands.
//!
//! A command takes its place as it arrives, and keeps it until its reply is composed. It waits for
//! each earlier one that is for the same tab, or may turn out to be. So each tab has one queue, and
//! different tabs work at the same time.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{
    sync::watch,
    time::{Instant, timeout},
};

use crate::base::{deadline::UserTime, tabs::TabId};

/// How long a command that may pass those ahead of it waits for them to move.
const TIME_TO_PASS: Duration = Duration::from_secs(3);
/// Behind a dialog they end at once, or wait for its answer.
const TIME_TO_PASS_AT_A_DIALOG: Duration = Duration::from_millis(250);

/// What a command needs for itself.
#[derive(Clone, Default)]
pub struct Claim {
    pub tabs: Vec<TabId>,
    /// It is for the current tab. Which that is, is known once no earlier command may choose another.
    pub needs_current: bool,
    /// It may make another tab the current one.
    pub chooses: bool,
    pub every_tab: bool,
    /// It does nothing but wait.
    pub only_waits: bool,
    /// It reads what is known of the tab without asking its page, so it holds no other up for long.
    pub only_looks: bool,
    /// It is a way to look into a tab that is held up, or to get out of it. So it passes a command
    /// that only waits, and one that has not moved for a while.
    pub is_urgent: bool,
}

#[derive(Default)]
pub struct Queue {
    /// The oldest first.
    entries: watch::Sender<Vec<Waiter>>,
    last_number: AtomicU64,
}

struct Waiter {
    number: u64,
    claim: Claim,
    /// The tab in which it is at work now. A batch may come to one that a later command has begun in.
    working_in: Option<TabId>,
    user_time: UserTime,
}

/// Dropping it leaves the queue.
pub struct QueuePlace {
    queue: Arc<Queue>,
    number: u64,
    sessions_current: Box<dyn Fn() -> Option<TabId> + Send + Sync>,
    current: Mutex<Option<CurrentTab>>,
}

/// What "the current tab" means for one command, whatever later ones choose.
#[derive(Clone, Copy)]
pub struct CurrentTab {
    pub id: TabId,
    /// Whether the command has had to wait since the tab was settled on.
    pub has_waited: bool,
}

impl Claim {
    pub fn choosing() -> Self {
        Self { chooses: true, ..Self::default() }
    }

    /// For what closes tabs that it cannot name beforehand.
    pub fn closing() -> Self {
        Self { chooses: true, every_tab: true, is_urgent: true, ..Self::default() }
    }

    /// For what a page's commands depend on or lead to, such as cookies.
    pub fn beside_current_tab(self) -> Self {
        Self { needs_current: true, ..self }
    }

    /// For doing both, one after the other.
    pub fn and(mut self, other: Self) -> Self {
        self.tabs.extend(other.tabs);
        Self {
            tabs: self.tabs,
            needs_current: self.needs_current || other.needs_current,
            chooses: self.chooses || other.chooses,
            every_tab: self.every_tab || other.every_tab,
            only_looks: self.only_looks && other.only_looks,
            ..Self::default()
        }
    }

    fn is_empty(&self) -> bool {
        self.tabs.is_empty() && !(self.needs_current || self.chooses || self.every_tab)
    }

    fn may_use(&self, tab: TabId) -> bool {
        self.needs_current || self.every_tab || self.tabs.contains(&tab)
    }

    fn leaves_current_open(&self) -> bool {
        self.needs_current || self.chooses
    }

    fn waits_for(&self, earlier: &Self) -> bool {
        if self.is_empty() || earlier.is_empty() || (self.is_urgent && earlier.only_waits) {
            return false;
        }
        self.every_tab
            || (self.leaves_current_open() && earlier.leaves_current_open())
            || self.tabs.iter().any(|tab| earlier.may_use(*tab))
    }
}

impl Queue {
    pub(super) fn join(
        self: &Arc<Self>,
        claim: Claim,
        user_time: UserTime,
        sessions_current: Box<dyn Fn() -> Option<TabId> + Send + Sync>,
    ) -> QueuePlace {
        let mut number = 0;
        self.entries.send_modify(|entries| {
            number = self.last_number.fetch_add(1, Ordering::Relaxed);
            entries.push(Waiter { number, claim, working_in: None, user_time });
        });
        let place = QueuePlace {
            queue: Arc::clone(self),
            number,
            sessions_current,
            current: Mutex::default(),
        };
        place.settle_current();
        place
    }

    /// Whether a command for the tab is running or waiting.
    pub fn is_busy(&self, tab: TabId) -> bool {
        self.entries.borrow().iter().any(|entry| entry.claim.tabs.contains(&tab))
    }

    /// Whether a command acts in any other tab than these.
    pub fn is_busy_beside(&self, tabs: &[TabId]) -> bool {
        let is_elsewhere =
            |entry: &Waiter| entry.working_in.is_some_and(|tab| !tabs.contains(&tab));
        self.entries.borrow().iter().any(|entry| is_elsewhere(entry) && !entry.claim.only_waits)
    }
}

impl QueuePlace {
    /// Waits until no earlier command is in its way, and then begins work in `tab`, if there is one.
    ///
    /// Returns false if those ahead have not moved for `patience`, unless one of them waits for the
    /// user. `stop_clock` keeps the time from counting toward the call's deadline.
    pub async fn until_turn<Waiting>(
        &self,
        tab: impl Fn() -> Option<TabId>,
        has_dialog: impl Fn(TabId) -> bool,
        patience: Duration,
        stop_clock: impl Fn(Duration) -> Waiting,
    ) -> bool {
        let mut changes = self.queue.entries.subscribe();
        let mut ahead = self.try_turn(&tab);
        while !ahead.is_empty() {
            self.note_waiting();
            let (began, may_pass) = (Instant::now(), self.may_pass(&ahead));
            let patience = match may_pass {
                true if tab().is_some_and(&has_dialog) => TIME_TO_PASS_AT_A_DIALOG,
                true => TIME_TO_PASS,
                false => patience,
            };
            let _waiting = stop_clock(patience);
            let moved = async {
                while changes.changed().await.is_ok() {
                    let now = self.try_turn(&tab);
                    if now != ahead {
                        return now;
                    }
                }
                Vec::new()
            };
            match timeout(patience, moved).await {
                Ok(now) => ahead = now,
                Err(_) if may_pass => return true,
                Err(_) if self.is_user_ahead(&ahead, began) => {}
                Err(_) => return false,
            }
        }
        true
    }

    /// Returns the numbers of those that it has yet to wait for.
    fn try_turn(&self, tab: impl Fn() -> Option<TabId>) -> Vec<u64> {
        self.settle_current();
        let (tab, mut ahead) = (tab(), Vec::new());
        self.queue.entries.send_if_modified(|entries| {
            let Some(at) = entries.iter().position(|entry| entry.number == self.number) else {
                return false;
            };
            let new_tab = tab.filter(|tab| !entries[at].claim.tabs.contains(tab));
            entries[at].claim.tabs.extend(new_tab);
            let own = &entries[at].claim;
            let entered = tab.filter(|_| !own.is_urgent);
            let is_in_the_way = |other: &&Waiter| {
                (other.number < self.number && own.waits_for(&other.claim))
                    || (other.number > self.number
                        && entered.is_some()
                        && other.working_in == entered)
            };
            ahead = entries.iter().filter(is_in_the_way).map(|other| other.number).collect();
            if ahead.is_empty() {
                entries[at].working_in = entered;
            }
            new_tab.is_some()
        });
        ahead
    }

    /// A session without a tab has none yet. The command that opens one then holds up the others.
    fn settle_current(&self) {
        let is_due = {
            let entries = self.queue.entries.borrow();
            let mut earlier = entries.iter().take_while(|entry| entry.number != self.number);
            let is_open = earlier.any(|entry| entry.claim.leaves_current_open());
            !is_open
                && entries.iter().any(|own| own.number == self.number && own.claim.needs_current)
        };
        if let Some(id) = is_due.then(&self.sessions_current).flatten() {
            self.follow(Some(id));
        }
    }

    fn may_pass(&self, ahead: &[u64]) -> bool {
        let entries = self.queue.entries.borrow();
        let mut others = entries.iter().filter(|entry| ahead.contains(&entry.number));
        entries.iter().any(|own| own.number == self.number && own.claim.is_urgent)
            || others.all(|other| other.claim.only_looks)
    }

    fn is_user_ahead(&self, ahead: &[u64], since: Instant) -> bool {
        let entries = self.queue.entries.borrow();
        entries
            .iter()
            .any(|entry| ahead.contains(&entry.number) && entry.user_time.has_waited_since(since))
    }

    pub fn current(&self) -> Option<CurrentTab> {
        *self.current.lock()
    }

    /// Says what its current tab is from now on. With `None` it is whichever the session's is.
    pub fn follow(&self, tab: Option<TabId>) {
        *self.current.lock() = tab.map(|id| CurrentTab { id, has_waited: false });
        if let Some(tab) = tab {
            self.change(|own| {
                own.claim.needs_current = false;
                own.claim.tabs.push(tab);
            });
        }
    }

    pub fn note_waiting(&self) {
        self.current.lock().iter_mut().for_each(|current| current.has_waited = true);
    }

    /// Takes one more tab, unless a command is at work there or has been waiting for it for longer.
    pub fn try_take(&self, tab: TabId) -> bool {
        self.queue.entries.send_if_modified(|entries| {
            let has_it = |other: &Waiter| match other.number.cmp(&self.number) {
                std::cmp::Ordering::Less => other.claim.tabs.contains(&tab),
                std::cmp::Ordering::Equal => false,
                std::cmp::Ordering::Greater => other.working_in == Some(tab),
            };
            let is_free = !entries.iter().any(has_it);
            let own = entries.iter_mut().find(|entry| entry.number == self.number);
            own.filter(|_| is_free).map(|own| own.claim.tabs.push(tab)).is_some()
        })
    }

    /// Lets later commands find out which tab is current, while this one goes on in its own.
    pub fn has_chosen(&self) {
        self.change(|own| own.claim.chooses = false);
    }

    /// Between the steps of a batch.
    pub fn end_step(&self) {
        self.note_waiting();
        self.change(|own| own.working_in = None);
    }

    /// Resolves when a later command is for this tab.
    pub fn next_command_in(&self, tab: TabId) -> impl Future<Output = ()> + use<> {
        let (mut entries, number) = (self.queue.entries.subscribe(), self.number);
        let is_next = move |entry: &Waiter| entry.number > number && entry.claim.may_use(tab);
        async move { _ = entries.wait_for(|entries| entries.iter().any(is_next)).await }
    }

    fn change(&self, change: impl FnOnce(&mut Waiter)) {
        self.queue.entries.send_modify(|entries| {
            entries.iter_mut().find(|entry| entry.number == self.number).map(change);
        });
    }
}

impl Drop for QueuePlace {
    fn drop(&mut self) {
        self.queue
            .entries
            .send_modify(|entries| entries.retain(|entry| entry.number != self.number));
    }
}

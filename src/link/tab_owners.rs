//! The sessions that share one of the user's browsers, and which tab each holds.

use std::collections::{BTreeSet, HashMap};

use parking_lot::Mutex;
use tokio::sync::mpsc;

use crate::base::tabs::{BrowserEvent, TabId};

#[derive(Clone)]
pub struct Holder {
    pub session: String,
    /// False for one of the user's tabs, which the session has only while it uses it.
    pub owns: bool,
}

#[derive(Default)]
pub struct TabOwners {
    holders: Mutex<HashMap<TabId, Holder>>,
    listeners: Mutex<HashMap<String, mpsc::UnboundedSender<BrowserEvent>>>,
}

impl TabOwners {
    pub fn register(&self, session: &str, events: mpsc::UnboundedSender<BrowserEvent>) {
        self.listeners.lock().insert(session.into(), events);
    }

    /// Returns the tabs that the session held. It goes on owning its own if `keeps_own`.
    pub fn unregister(&self, session: &str, keeps_own: bool) -> Vec<(TabId, Holder)> {
        self.listeners.lock().remove(session);
        let mut holders = self.holders.lock();
        let held = holders.iter().filter(|(_, holder)| holder.session == session);
        let held = held.map(|(id, holder)| (*id, holder.clone())).collect();
        holders.retain(|_, holder| holder.session != session || (holder.owns && keeps_own));
        held
    }

    pub fn holder(&self, tab: TabId) -> Option<Holder> {
        self.holders.lock().get(&tab).cloned()
    }

    pub fn holds_any(&self, session: &str) -> bool {
        self.holders.lock().values().any(|holder| holder.session == session)
    }

    pub fn borrowed_by(&self, session: &str) -> BTreeSet<TabId> {
        let holders = self.holders.lock();
        let borrowed =
            holders.iter().filter(|(_, holder)| holder.session == session && !holder.owns);
        borrowed.map(|(id, _)| *id).collect()
    }

    pub fn own(&self, tab: TabId, session: &str) {
        self.holders.lock().insert(tab, Holder { session: session.into(), owns: true });
    }

    /// Returns false if another session has it.
    pub fn borrow(&self, tab: TabId, session: &str) -> bool {
        self.holders
            .lock()
            .entry(tab)
            .or_insert(Holder { session: session.into(), owns: false })
            .session
            == session
    }

    pub fn forget(&self, tab: TabId) {
        self.holders.lock().remove(&tab);
    }

    pub fn tell(&self, session: &str, event: BrowserEvent) {
        if let Some(listener) = self.listeners.lock().get(session) {
            let _ = listener.send(event);
        }
    }

    pub fn tell_holder(&self, tab: TabId, event: BrowserEvent) {
        if let Some(holder) = self.holder(tab) {
            self.tell(&holder.session, event);
        }
    }
}

//! All the journals of a home, for those who read them.

use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::{Mutex, RwLock};
use tokio::sync::watch;

use super::{Assets, FILE, Index, unix_milliseconds};
use crate::base::home::{Home, SessionName};

/// A viewer reads the indexes that it shows several times in this while.
const LONGEST_UNREAD: Duration = Duration::from_secs(10);

struct Cached {
    index: Arc<Mutex<Index>>,
    last_read: Instant,
}

pub struct Library {
    pub(super) home: Home,
    /// Held for writing while a journal is replaced, so that no line goes to the old file.
    pub(super) replacing: RwLock<()>,
    /// Held while old lines are removed.
    pub(super) pruning: Mutex<()>,
    indexes: Mutex<BTreeMap<SessionName, Cached>>,
    changes: watch::Sender<()>,
    opened_at: u64,
}

impl Library {
    pub fn new(home: Home) -> Arc<Self> {
        Arc::new(Self {
            home,
            replacing: RwLock::default(),
            pruning: Mutex::default(),
            indexes: Mutex::default(),
            changes: watch::Sender::default(),
            opened_at: unix_milliseconds(),
        })
    }

    /// Changes with each line that is written to any journal.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    /// Has the readers look again.
    pub fn note_change(&self) {
        self.changes.send_replace(());
    }

    /// Gives a session's index, up to date. The first call reads the whole file, and so blocks.
    pub fn read<T>(&self, name: &SessionName, look: impl FnOnce(&Index) -> T) -> T {
        let new = || Index::new(self.home.session(name).join(FILE), self.opened_at);
        let index = {
            let (mut indexes, last_read) = (self.indexes.lock(), Instant::now());
            let cached = (indexes.entry(name.clone()))
                .or_insert_with(|| Cached { index: Arc::new(new().into()), last_read });
            cached.last_read = last_read;
            Arc::clone(&cached.index)
        };
        let mut index = index.lock();
        index.catch_up();
        look(&index)
    }

    pub fn assets(&self, name: &SessionName) -> Assets {
        Assets::in_folder(&self.home.session(name))
    }

    /// Frees the indexes of ended sessions that nobody is reading.
    pub fn drop_unread(&self, has_ended: impl Fn(&SessionName) -> bool) {
        let is_read = |cached: &Cached| cached.last_read.elapsed() < LONGEST_UNREAD;
        self.indexes.lock().retain(|name, cached| is_read(cached) || !has_ended(name));
    }

    /// For a session that has been removed.
    pub fn forget(&self, name: &SessionName) {
        self.indexes.lock().remove(name);
        self.note_change();
    }
}

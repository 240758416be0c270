//! Deadlines that stand still while a call waits for the user.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::{
    sync::watch,
    time::{Instant, timeout_at},
};

/// The time that one call has spent, or may yet spend, waiting for the user.
#[derive(Clone, Default)]
pub struct UserTime {
    total: watch::Sender<Duration>,
    /// When its last wait ended, or may end.
    until: Arc<Mutex<Option<Instant>>>,
}

#[derive(Clone)]
pub struct Deadline {
    /// Where it would be if the call had never waited.
    base: Instant,
    waited: UserTime,
}

/// Dropping it gives back the time that was not needed.
pub struct Waiting {
    time: UserTime,
    until: Instant,
}

impl UserTime {
    pub fn deadline(&self, time: Duration) -> Deadline {
        Deadline { base: Instant::now() + time - *self.total.borrow(), waited: self.clone() }
    }

    pub fn wait(&self, longest: Duration) -> Waiting {
        self.total.send_modify(|waited| *waited += longest);
        let until = Instant::now() + longest;
        *self.until.lock() = Some(until);
        Waiting { time: self.clone(), until }
    }

    pub fn has_waited_since(&self, moment: Instant) -> bool {
        *self.until.lock() > Some(moment)
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        let unused = self.until.saturating_duration_since(Instant::now());
        self.time.total.send_modify(|waited| *waited -= unused);
        *self.time.until.lock() = Some(Instant::now());
    }
}

impl Deadline {
    pub fn at(&self) -> Instant {
        self.base + *self.waited.total.borrow()
    }

    /// Returns `None` if the deadline passes first.
    pub async fn run<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let mut moves = self.waited.total.subscribe();
        let passed = async { while timeout_at(self.at(), moves.changed()).await.is_ok() {} };
        tokio::select! {
            biased;
            done = work => Some(done),
            () = passed => None,
        }
    }
}

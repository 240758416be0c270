//! Deadlines that stand still while a call waits for the user.

use std::time::Duration;

use tokio::{
    sync::watch,
    time::{Instant, timeout_at},
};

/// The time that one call has spent, or may yet spend, waiting for the user.
#[derive(Clone, Default)]
pub struct UserTime(watch::Sender<Duration>);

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
        Deadline { base: Instant::now() + time - *self.0.borrow(), waited: self.clone() }
    }

    pub fn wait(&self, longest: Duration) -> Waiting {
        self.0.send_modify(|waited| *waited += longest);
        Waiting { time: self.clone(), until: Instant::now() + longest }
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        let unused = self.until.saturating_duration_since(Instant::now());
        self.time.0.send_modify(|waited| *waited -= unused);
    }
}

impl Deadline {
    pub fn at(&self) -> Instant {
        self.base + *self.waited.0.borrow()
    }

    /// Returns `None` if the deadline passes first.
    pub async fn run<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let mut moves = self.waited.0.subscribe();
        let passed = async { while timeout_at(self.at(), moves.changed()).await.is_ok() {} };
        tokio::select! {
            biased;
            done = work => Some(done),
            () = passed => None,
        }
    }
}

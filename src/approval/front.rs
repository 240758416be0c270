//! What the hub knows of the front that a call came through, and what it tells it meanwhile.

use std::{path::PathBuf, sync::Arc, time::Duration};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::{
    sync::{OwnedMutexGuard, mpsc},
    time::Instant,
};

use super::question::Question;
use crate::base::deadline::{UserTime, Waiting};

/// A question must have time to reach a screen, however late in its call it comes.
const LEAST_WAIT: Duration = Duration::from_secs(5);

#[derive(Clone, Default)]
pub struct Front {
    /// Uploads may be read from here, and a relative path starts here.
    pub working_folder: Option<PathBuf>,
    /// Uploads may be read from these too.
    pub other_folders: Vec<PathBuf>,
    /// Whether it can put a question to the user.
    pub can_ask: bool,
    /// Whether it ends its client's request with a question, so that the client's clock stands
    /// still while the user has the form.
    pub asks_between_requests: bool,
    /// When a wait that can be taken up again should end, since the client gives up soon after.
    pub ends_by: Option<Instant>,
    pub user_time: UserTime,
    updates: Option<mpsc::UnboundedSender<Update>>,
    /// Keeps the front's next call back, which would go by another connection and could overtake this.
    holds_next: Arc<Mutex<Option<OwnedMutexGuard<()>>>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Update {
    /// The call may wait this long for the user.
    Waits(Duration),
    Asks(Box<Question>),
    /// The question with this id needs no answer any more.
    Settled(String),
    Step(FlowStep),
}

/// A flow's step that is about to begin.
#[derive(Serialize, Deserialize)]
pub struct FlowStep {
    pub number: usize,
    pub of: usize,
    pub words: String,
    /// Whether doing it twice might do the job twice.
    pub commits: bool,
}

impl Front {
    pub fn listening(
        working_folder: Option<PathBuf>,
        can_ask: bool,
    ) -> (Self, mpsc::UnboundedReceiver<Update>) {
        let (updates, received) = mpsc::unbounded_channel();
        (Self { working_folder, can_ask, updates: Some(updates), ..Self::default() }, received)
    }

    /// Waits until the calls that came through here before it have their places in the hub.
    pub async fn follow(&self, earlier: &Arc<tokio::sync::Mutex<()>>) {
        let turn = Arc::clone(earlier).lock_owned().await;
        *self.holds_next.lock() = Some(turn);
    }

    pub fn note_placed(&self) {
        *self.holds_next.lock() = None;
    }

    pub fn notify(&self, update: Update) {
        if let Some(updates) = &self.updates {
            // A front that has gone cancels the call.
            let _ = updates.send(update);
        }
    }

    /// As much of a wait for the user as fits in before the client gives up on the call.
    pub fn time_for(&self, wait: Duration) -> Duration {
        let time_left = self.ends_by.map(|end| end.saturating_duration_since(Instant::now()));
        time_left.map_or(wait, |time_left| wait.min(time_left.max(LEAST_WAIT)))
    }

    /// Stops the call's deadlines until the result is dropped.
    pub fn wait_for_user(&self, longest: Duration) -> Waiting {
        self.notify(Update::Waits(longest));
        self.user_time.wait(longest)
    }
}

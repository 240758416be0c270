//! Keeps a Chromium there for its sessions: our process, or our link to one elsewhere.

use std::{sync::Arc, time::Duration};

use tokio::{sync::Notify, task::JoinHandle, time::sleep};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{OnLeave, devtools::Chromium, leftovers::TemporaryFolder};

#[cfg(feature = "launcher")]
use crate::cdp::launch::Process;

/// Each session on it has one reference. Dropping the last ends it too, without waiting.
pub struct ChromiumHandle {
    pub chromium: Chromium,
    hold: Hold,
    joined: Notify,
}

pub enum Hold {
    /// With its folder, if that is not to outlast it.
    #[cfg(feature = "launcher")]
    Process(Box<Process>, Option<TemporaryFolder>),
    /// It may stay open without a session for `spare_time`, or until the hub is `closing`.
    Link { _hangup: DropGuard, spare_time: Duration, closing: CancellationToken },
    /// The task ends when the browser has been given back.
    Lease(DropGuard, JoinHandle<()>),
}

impl ChromiumHandle {
    pub fn new(chromium: Chromium, hold: Hold) -> Arc<Self> {
        Arc::new(Self { chromium, hold, joined: Notify::new() })
    }

    pub fn note_joined(&self) {
        self.joined.notify_waiters();
    }

    /// The last session to leave ends it.
    pub async fn leave(self: Arc<Self>, on_leave: OnLeave) {
        // A client that went may be restarting, and some browsers ask their user about each link.
        if let (Hold::Link { spare_time, closing, .. }, OnLeave::GiveTabsAway) =
            (&self.hold, on_leave)
        {
            let (spare_time, closing) = (*spare_time, closing.clone());
            tokio::spawn(async move {
                tokio::select! {
                    () = sleep(spare_time) => {}
                    () = closing.cancelled() => {}
                    () = self.joined.notified() => {}
                }
            });
            return;
        }
        match Arc::into_inner(self).map(|last| last.hold) {
            #[cfg(feature = "launcher")]
            Some(Hold::Process(mut process, _folder)) => process.close().await,
            Some(Hold::Lease(hangup, released)) => {
                drop(hangup);
                let _ = released.await;
            }
            Some(Hold::Link { .. }) | None => {}
        }
    }
}

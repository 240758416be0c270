//! Noticing that another process has frozen. It holds its connections open, so only its silence tells.

use std::{pin::pin, time::Duration};

use tokio::time::{sleep, timeout};

pub const USUAL_PAUSE: Duration = Duration::from_secs(2);
const TICK: Duration = Duration::from_secs(1);
/// A short `timeout_seconds` is meant for pages, and must not condemn a machine that is only busy.
const LEAST_PATIENCE: Duration = Duration::from_secs(10);

/// How long a silence may last, so that the verdict comes before a call's usual deadline.
pub fn patience(usual: Duration) -> Duration {
    (usual * 2 / 3).max(LEAST_PATIENCE)
}

/// Asks after each pause, and returns when an answer has not come within `patience`.
pub async fn until_silent<F: Future>(pause: Duration, patience: Duration, ask: impl Fn() -> F) {
    'asking: loop {
        sleep(pause).await;
        let mut answer = pin!(ask());
        // Counted in ticks, so that time for which this process stood still too is not held against it.
        for _ in 0..patience.as_secs() {
            if timeout(TICK, &mut answer).await.is_ok() {
                continue 'asking;
            }
        }
        return;
    }
}

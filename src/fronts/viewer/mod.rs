//! Serves a side panel or a transcript page (docs/protocol.md). Both speak the same protocol, and
//! whoever calls this has made sure that the user is at the other end.

mod frames;
pub mod live;
mod news;
mod requests;
pub mod saved;

use std::sync::Arc;

use futures_util::{Stream, StreamExt};
use serde::Serialize;
use serde_json::Value;
use tokio::task::spawn_blocking;

use crate::{
    base::home::SessionName,
    hub::Hub,
    journal::{Audience, Record},
};

struct Viewer {
    hub: Arc<Hub>,
    audience: Audience,
    outgoing: Box<dyn Fn(String) + Send + Sync>,
}

/// Returns when the requests end. Meanwhile the user counts as there to be asked.
pub async fn serve(
    hub: Arc<Hub>,
    audience: Audience,
    requests: impl Stream<Item = Value>,
    send: impl Fn(String) + Send + Sync + 'static,
) {
    let _screen = hub.questions.add_screen(match &audience {
        Audience::Owner => None,
        Audience::Browser(browser) => Some(browser.clone()),
    });
    let viewer = Arc::new(Viewer { hub, audience, outgoing: Box::new(send) });
    tokio::select! {
        () = viewer.keep_informed() => {}
        () = requests.for_each_concurrent(None, |request| viewer.answer(request)) => {}
    }
}

impl Viewer {
    /// The journal learns a command's browser only when it ends. Until then, its session's counts.
    fn leave_out_others(&self, session: &SessionName, events: &mut Vec<Record>) {
        if let Audience::Browser(own) = &self.audience
            && self.hub.browser_of(session).is_some_and(|browser| browser != *own)
        {
            events.retain(|event| !event.is_running());
        }
    }

    fn send(&self, message: &impl Serialize) {
        if let Ok(text) = serde_json::to_string(message) {
            (self.outgoing)(text);
        }
    }
}

/// Runs something that reads files on a thread where it holds up no command.
pub async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    match spawn_blocking(work).await {
        Ok(done) => done,
        Err(failure) if failure.is_panic() => std::panic::resume_unwind(failure.into_panic()),
        // The runtime is ending, and takes the caller with it.
        Err(_) => std::future::pending().await,
    }
}

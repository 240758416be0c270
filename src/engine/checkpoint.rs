//! Holds back a page's load, before its request is sent, until the hub has decided on it.

use std::sync::Arc;

use serde_json::json;
use tokio::sync::{mpsc, oneshot};

use super::Tab;
use crate::cdp::protocol::{ContinueRequest, EnableFetch, FailRequest, RequestPaused};

#[derive(Clone)]
pub struct Checkpoint {
    pub is_held: Arc<dyn Fn(&str) -> bool + Send + Sync>,
    pub loads: mpsc::UnboundedSender<HeldLoad>,
}

/// Dropping it calls the load off, and the tab stays where it was.
pub struct HeldLoad {
    pub url: String,
    release: oneshot::Sender<()>,
}

impl HeldLoad {
    pub fn release(self) {
        // The command may have ended meanwhile.
        let _ = self.release.send(());
    }
}

impl Tab {
    /// Replaces the tab's checkpoint.
    pub fn hold_loads(&self, checkpoint: Checkpoint) {
        if self.checkpoint.lock().replace(checkpoint).is_none() {
            self.session.tell(EnableFetch { patterns: json!([{ "resourceType": "Document" }]) });
        }
    }

    /// Returns `None` for an address that is not held, and else whether it is released.
    pub(super) fn hold(&self, url: &str) -> Option<impl Future<Output = bool> + use<>> {
        let checkpoint = self.checkpoint.lock().clone().filter(|point| (point.is_held)(url))?;
        let (release, released) = oneshot::channel();
        let _ = checkpoint.loads.send(HeldLoad { url: url.into(), release });
        Some(async { released.await.is_ok() })
    }

    pub(super) fn on_paused(
        &self,
        RequestPaused { request_id, frame_id, request, .. }: RequestPaused,
    ) {
        let (is_page, session) =
            (frame_id == self.state.borrow().frames.main_id, self.session.clone());
        let Some(is_released) = is_page.then(|| self.hold(&request.url)).flatten() else {
            return session.tell(ContinueRequest { request_id });
        };
        tokio::spawn(async move {
            match is_released.await {
                true => session.tell(ContinueRequest { request_id }),
                false => session.tell(FailRequest { request_id, error_reason: "Aborted" }),
            }
        });
    }
}

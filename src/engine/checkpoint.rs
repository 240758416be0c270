//! Holds back a page's load, before its request is sent, until the hub has decided on it.

use std::sync::Arc;

use serde_json::json;
use tokio::sync::mpsc;

use super::Tab;
use crate::cdp::{
    self,
    protocol::{ContinueRequest, EnableFetch, FailRequest, RequestPaused},
};

#[derive(Clone)]
pub struct Checkpoint {
    pub is_held: Arc<dyn Fn(&str) -> bool + Send + Sync>,
    pub loads: mpsc::UnboundedSender<HeldLoad>,
}

/// Dropping it calls the load off, and the tab stays where it was.
pub struct HeldLoad {
    pub url: String,
    session: cdp::Session,
    request_id: Option<String>,
}

impl HeldLoad {
    pub fn release(mut self) {
        if let Some(request_id) = self.request_id.take() {
            self.session.tell(ContinueRequest { request_id });
        }
    }
}

impl Drop for HeldLoad {
    fn drop(&mut self) {
        if let Some(request_id) = self.request_id.take() {
            self.session.tell(FailRequest { request_id, error_reason: "Aborted" });
        }
    }
}

impl Tab {
    /// Replaces the tab's checkpoint.
    pub fn hold_loads(&self, checkpoint: Checkpoint) {
        if self.checkpoint.lock().replace(checkpoint).is_none() {
            self.session.tell(EnableFetch { patterns: json!([{ "resourceType": "Document" }]) });
        }
    }

    pub(super) fn on_paused(&self, paused: RequestPaused) {
        let is_page = paused.frame_id == self.state.borrow().frames.main_id;
        let (url, request_id) = (paused.request.url, Some(paused.request_id));
        let load = HeldLoad { url, session: self.session.clone(), request_id };
        let checkpoint = self.checkpoint.lock().clone();
        match checkpoint.filter(|checkpoint| is_page && (checkpoint.is_held)(&load.url)) {
            Some(checkpoint) => _ = checkpoint.loads.send(load),
            None => load.release(),
        }
    }
}

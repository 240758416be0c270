//! The folders that a client says it works in, which MCP calls its roots.
//!
//! Up to revision 2025-11-25 the server asks for them once, and again after the client has said
//! that they changed. From 2026-07-28 it can ask only in its answer to a call, and hears of no
//! change, so it asks with each call that may read a file.

#![expect(deprecated, reason = "MCP means to drop roots, but clients have no other way yet")]

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use futures_util::{
    FutureExt,
    future::{BoxFuture, Shared},
};
use parking_lot::Mutex;
use rmcp::{
    Peer, RoleServer,
    model::{CallToolRequestParams, InputRequest, ListRootsResult},
};
use serde_json::Value;
use tokio::{
    sync::oneshot,
    time::{Instant, timeout_at},
};
use url::Url;

use crate::policy::bare_name;

/// After this, calls go on without the roots until they come.
const TIME_TO_LIST: Duration = Duration::from_secs(5);

pub type Listed = Shared<BoxFuture<'static, Vec<PathBuf>>>;

/// The client's latest answer, and until when it is waited for.
#[derive(Clone, Default)]
pub struct Roots(Arc<Mutex<Option<(Listed, Instant)>>>);

/// Takes the answer that a client gives by repeating its call.
pub struct RootsRequest(Roots, oneshot::Sender<Vec<PathBuf>>);

impl Roots {
    pub fn forget(&self) {
        *self.0.lock() = None;
    }

    /// Asks `client`, if there is one and it has not been asked.
    pub fn current(&self, client: Option<Peer<RoleServer>>) -> Listed {
        let mut latest = self.0.lock();
        if let Some(client) = client.filter(|_| latest.is_none()) {
            let listed = async move { client.list_roots().await.map(folders).unwrap_or_default() };
            *latest = Some((listed.boxed().shared(), Instant::now() + TIME_TO_LIST));
        }
        let latest = latest.clone();
        let in_time = async move {
            let Some((listed, limit)) = latest else { return Vec::new() };
            timeout_at(limit, listed).await.unwrap_or_default()
        };
        in_time.boxed().shared()
    }

    pub fn request(&self) -> (RootsRequest, Listed) {
        let (sender, answer) = oneshot::channel();
        // Without an answer the call is dropped, and must not run meanwhile.
        let listed = async move {
            match answer.await {
                Ok(folders) => folders,
                Err(_) => std::future::pending().await,
            }
        };
        (RootsRequest(self.clone(), sender), listed.boxed().shared())
    }
}

impl RootsRequest {
    pub fn input() -> InputRequest {
        InputRequest::ListRoots(Default::default())
    }

    pub fn answer(self, result: Option<Value>) {
        let result = result.and_then(|result| serde_json::from_value(result).ok());
        let listed = result.map(folders).unwrap_or_default();
        let kept = std::future::ready(listed.clone()).boxed().shared();
        *self.0.0.lock() = Some((kept, Instant::now()));
        // The call may have been cancelled.
        let _ = self.1.send(listed);
    }
}

/// Some clients give a plain path. Any other address is no folder of this machine.
fn folders(listed: ListRootsResult) -> Vec<PathBuf> {
    let folder = |uri: &str| match Path::new(uri).is_absolute() {
        true => Some(uri.into()),
        false => Url::parse(uri).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok(),
    };
    listed.roots.iter().filter_map(|root| folder(&root.uri)).collect()
}

/// A batch may hold its steps as JSON text, so this looks for words. A wrong yes costs one message.
pub fn may_read_files(call: &CallToolRequestParams) -> bool {
    fn hints(value: &Value) -> bool {
        match value {
            Value::String(text) => {
                ["paths", "file:", "flow_run", "flow-run"].iter().any(|word| text.contains(word))
            }
            Value::Array(items) => items.iter().any(hints),
            Value::Object(fields) => fields.iter().any(field_hints),
            _ => false,
        }
    }
    fn field_hints((name, value): (&String, &Value)) -> bool {
        name == "paths" || hints(value)
    }
    bare_name(&call.name) == "flow_run" || call.arguments.iter().flatten().any(field_hints)
}

//! Calls into the page runtime (`extension/page/`), of which each frame has its own.

use std::{
    sync::{
        Arc, LazyLock,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use futures_util::future::try_join_all;
use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{
    errors::page_changed,
    scripts::RUNTIME_SOURCE,
    tab::{IsolatedWorld, RUNTIME_WORLD, Tab, TabState},
};
use crate::{
    base::{
        error::{Code, Error, Result},
        json::parse_json,
    },
    cdp::protocol::*,
    driver::Rect,
    journal::unix_milliseconds,
    report::text::{clip, one_line},
};

const TIME_TO_TELL: Duration = Duration::from_millis(500);

/// The key is a symbol, since an element's id can take over any global name. Values travel as
/// JSON text, since `chrome.debugger` drops each null from an object.
const CALL: &str =
    "(values, ...nodes) => globalThis[Symbol.for('pilotfish')](...JSON.parse(values), ...nodes)";

/// A runtime may outlive the hub, so a new hub must not count from where an old one did.
static LAST_CALL: LazyLock<AtomicU64> = LazyLock::new(|| (unix_milliseconds() * 1000).into());

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Answer<T> {
    Value(T),
    Refusal { code: Code, message: String },
}

#[derive(Clone)]
pub struct Runtime {
    pub tab: Arc<Tab>,
    pub world: IsolatedWorld,
}

impl Runtime {
    /// The runtime of a frame's present document, started if this is its first use.
    pub async fn of_frame(tab: &Arc<Tab>, frame_id: &str) -> Result<Self> {
        let world = isolated_world(tab, frame_id, RUNTIME_WORLD).await?;
        let runtime = Self { tab: Arc::clone(tab), world };
        runtime.world.installed.get_or_try_init(|| Box::pin(runtime.install())).await?;
        Ok(runtime)
    }

    pub async fn of_main_frame(tab: &Arc<Tab>) -> Result<Self> {
        let main_id = tab.state.borrow().frames.main_id.clone();
        Self::of_frame(tab, &main_id).await
    }

    /// The runtime that gave out a handle, if its document is still there.
    pub fn of_document(tab: &Arc<Tab>, document: u64) -> Option<Self> {
        let world = tab.state.borrow().frames.world_of_document(document)?.clone();
        Some(Self { tab: Arc::clone(tab), world })
    }

    pub async fn parent(&self) -> Result<Option<Self>> {
        let parent_id = self.tab.state.borrow().frames.parent_of(&self.world.frame_id);
        match parent_id {
            Some(parent_id) => Self::of_frame(&self.tab, &parent_id).await.map(Some),
            None => Ok(None),
        }
    }

    /// The runtime of a frame in this one.
    pub async fn child(&self, frame_id: &str) -> Result<Self> {
        Self::of_frame(&self.tab, frame_id).await
    }

    /// Boxes of this frame, as they lie in the tab's viewport.
    pub async fn in_tab(&self, mut rects: Vec<Rect>) -> Result<Vec<Rect>> {
        let mut frame = self.clone();
        while let Some(parent) = frame.parent().await? {
            rects = parent.call("boxesThroughFrame", json!([frame.world.frame_id, rects])).await?;
            frame = parent;
        }
        Ok(rects)
    }

    pub fn is_main(&self) -> bool {
        self.tab.state.borrow().frames.main_id == self.world.frame_id
    }

    /// Calls a function of `api.js` with the items of `arguments`.
    pub async fn call<T: DeserializeOwned>(&self, function: &str, arguments: Value) -> Result<T> {
        self.ask(self.request(function, arguments, &[])).await
    }

    /// Calls a function for its effect.
    pub async fn run(&self, function: &str, arguments: Value) -> Result<()> {
        self.call::<IgnoredAny>(function, arguments).await.map(drop)
    }

    async fn install(&self) -> Result<()> {
        let start = || self.run("startRuntime", json!([[self.tab.id, self.world.document]]));
        // A document that is older than our attachment lacks it, and so does a frame in another process.
        if self.world.session != self.tab.session || start().await.is_err() {
            let unique_context_id = Some(self.world.unique_id.clone());
            let source = Evaluate {
                expression: RUNTIME_SOURCE.clone(),
                unique_context_id,
                ..Evaluate::default()
            };
            // Calls run in the order sent, and a fault in the first shows in the second.
            self.world.session.send_unchecked(source);
            start().await?;
        }
        // A closed root may hold more of them.
        while self.tab.unless_blocked(self.open_closed_roots()).await? {}
        Ok(())
    }

    /// Hands the runtime the closed shadow roots that it has not seen. Returns whether there were any.
    async fn open_closed_roots(&self) -> Result<bool> {
        let hosts = self.world.session.call(CallFunction {
            // One call then tells of every element's root.
            serialization_options: Some(json!({
                "serialization": "deep",
                "maxDepth": 2,
                "additionalParameters": { "maxNodeDepth": 0, "includeShadowTree": "all" },
            })),
            return_by_value: false,
            ..self.request("possibleHosts", json!([]), &[])
        });
        let Called { result, exception_details } = self.answer_to(hosts).await?;
        if let Some(exception) = exception_details {
            return Err(runtime_fault(exception.message()));
        }
        let hosts = result.deep_serialized_value;
        let roots = hosts["value"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|host| &host["value"]["shadowRoot"]["value"]);
        let closed: Vec<_> = roots
            .filter(|root| root["mode"] == "closed")
            .filter_map(|root| root["backendNodeId"].as_u64())
            .collect();
        if !closed.is_empty() {
            self.run_with_nodes("adoptRoots", json!([]), &closed).await?;
        }
        Ok(!closed.is_empty())
    }

    /// Calls a function with the items of `arguments`, and then with these nodes.
    pub async fn run_with_nodes(
        &self,
        function: &str,
        arguments: Value,
        nodes: &[u64],
    ) -> Result<()> {
        let IsolatedWorld { session, context_id, .. } = &self.world;
        let resolve = |node: &u64| {
            session.call(ResolveNode { backend_node_id: *node, execution_context_id: *context_id })
        };
        let resolved = self.answer_to(try_join_all(nodes.iter().map(resolve))).await?;
        let objects: Vec<_> =
            resolved.into_iter().filter_map(|node| node.object.object_id).collect();
        let called = self.ask::<IgnoredAny>(self.request(function, arguments, &objects)).await;
        objects
            .into_iter()
            .for_each(|object_id| session.send_unchecked(ReleaseObject { object_id }));
        called.map(drop)
    }

    fn request(&self, function: &str, arguments: Value, objects: &[String]) -> CallFunction {
        tracing::trace!(%function, "page runtime");
        let mut values = vec![LAST_CALL.fetch_add(1, Ordering::Relaxed).into(), function.into()];
        if let Value::Array(arguments) = arguments {
            values.extend(arguments);
        }
        let objects = objects.iter().map(|object| json!({ "objectId": object }));
        let arguments = std::iter::once(json!({ "value": Value::Array(values).to_string() }))
            .chain(objects)
            .collect();
        CallFunction {
            function_declaration: CALL,
            arguments,
            unique_context_id: Some(self.world.unique_id.clone()),
            await_promise: true,
            return_by_value: true,
            ..CallFunction::default()
        }
    }

    /// Waits for the answer to a call into this document, for as long as the document is there.
    pub async fn answer_to<T>(&self, call: impl Future<Output = Result<T>>) -> Result<T> {
        let IsolatedWorld { frame_id, document, .. } = &self.world;
        let has_gone = |state: &TabState| state.frames.world_of_document(*document).is_none();
        let answer = async {
            tokio::select! {
                biased;
                answer = call => unless_refused(&self.tab, frame_id, answer, has_gone).await,
                () = self.tab.when(has_gone) => Err(page_changed()),
            }
        };
        self.tab.unless_blocked(answer).await
    }

    async fn ask<T: DeserializeOwned>(&self, request: CallFunction) -> Result<T> {
        self.tab.check_unblocked()?;
        let called = self.answer_to(self.world.session.call(request)).await?;
        if let Some(exception) = called.exception_details {
            return Err(runtime_fault(exception.message()));
        }
        let text = called.result.value.as_str().unwrap_or_default();
        match parse_json(text).map_err(|cause| runtime_fault(cause.to_string()))? {
            Answer::Value(value) => Ok(value),
            Answer::Refusal { code, message } => {
                Err(Error::new(code, one_line(&clip(&message, 300))))
            }
        }
    }
}

pub async fn isolated_world(
    tab: &Tab,
    frame_id: &str,
    name: &'static str,
) -> Result<IsolatedWorld> {
    let known = || tab.state.borrow().frames.world(frame_id, name).cloned();
    let documents = tab.state.borrow().frames.documents;
    if let Some(world) = known() {
        return Ok(world);
    }
    tab.check_unblocked()?;
    let session = tab.state.borrow().frames.session_of(frame_id).ok_or_else(page_changed)?;
    tab.state.borrow().frames.check_prepared(&session)?;
    let created = session.call(CreateIsolatedWorld { frame_id: frame_id.into(), world_name: name });
    // The event that announces the world comes before the answer.
    let has_moved = |state: &TabState| {
        state.frames.documents != documents
            || state.frames.session_of(frame_id).as_ref() != Some(&session)
    };
    tab.unless_blocked(async { unless_refused(tab, frame_id, created.await, has_moved).await })
        .await?;
    known().ok_or_else(page_changed)
}

/// The browser refuses a call into a document that has gone, sometimes before it tells of that. Any
/// other refusal is a fault.
pub async fn unless_refused<T>(
    tab: &Tab,
    frame_id: &str,
    answer: Result<T>,
    has_gone: impl Fn(&TabState) -> bool,
) -> Result<T> {
    let Err(refusal @ Error { code: Code::BrowserError, .. }) = answer else { return answer };
    let has_left = |state: &TabState| {
        has_gone(state) || state.frames.is_leaving(frame_id) || state.frames.is_navigating()
    };
    match tab.until(Instant::now() + TIME_TO_TELL, has_left).await {
        true => Err(page_changed()),
        false => Err(Error {
            cause: format!("the browser refused a call into the page: {}", refusal.cause),
            ..refusal
        }),
    }
}

fn runtime_fault(cause: String) -> Error {
    Error::new(
        Code::BrowserError,
        format!("the page runtime failed: {}", one_line(&clip(&cause, 300))),
    )
}

//! Calls into the page runtime (`extension/page/`), of which each frame has its own.

use std::{
    sync::{
        Arc, LazyLock,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use futures_util::future::{join_all, try_join_all};
use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{
    Tab,
    frames::{IsolatedWorld, RUNTIME_WORLD},
    tab::page_changed,
};
use crate::{
    cdp::{self, protocol::*},
    embedded::extension_text,
    error::{Code, Error, Result},
    journal::unix_milliseconds,
    json::parse_json,
    limits::MOST_FRAMES,
    report::text::{clip, one_line},
};

/// A hung advertisement must not hold up the page around it.
pub const FRAME_PATIENCE: Duration = Duration::from_secs(2);

/// The key is a symbol, since an element's id can take over any global name. Values travel as
/// JSON text, since `chrome.debugger` drops each null from an object.
const CALL: &str =
    "(values, ...nodes) => globalThis[Symbol.for('pilotfish')](...JSON.parse(values), ...nodes)";

pub fn page_script(name: &str) -> String {
    extension_text(&format!("page/{name}"))
}

/// The scripts that a folder's `files.json` lists, in its order.
fn joined_scripts(folder: &str) -> String {
    let read = |name: &str| page_script(&format!("{folder}{name}"));
    let files: Vec<String> = serde_json::from_str(&read("files.json")).unwrap_or_default();
    files.iter().map(|name| read(name)).collect()
}

/// What runs in the page's own world. The function keeps its names from the page.
pub static HOOK: LazyLock<String> =
    LazyLock::new(|| format!("(() => {{\n{}}})();", joined_scripts("hook/")));

/// A runtime may outlive the hub, so a new hub must not count from where an old one did.
static LAST_CALL: LazyLock<AtomicU64> = LazyLock::new(|| (unix_milliseconds() * 1000).into());

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Answer<T> {
    Value(T),
    Refusal { code: Code, message: String },
}

static SOURCE: LazyLock<String> = LazyLock::new(|| {
    let source = joined_scripts("");
    format!(
        "void (globalThis[Symbol.for('pilotfish')] ??= (() => {{\
         'use strict';\n{source}\nreturn callRuntime; }})())"
    )
});

/// Has each new document declare the runtime while it waits for its content. It does nothing there
/// until it is started.
pub fn preload(session: &cdp::Session) {
    let world_name = Some(RUNTIME_WORLD);
    session.tell(AddScript { source: SOURCE.clone(), world_name, run_immediately: false });
}

#[derive(Clone)]
pub struct Runtime {
    pub(super) tab: Arc<Tab>,
    pub world: IsolatedWorld,
}

impl Runtime {
    /// The runtime of a frame's present document, started if this is its first use.
    pub async fn of_frame(tab: &Arc<Tab>, frame_id: &str) -> Result<Self> {
        let world = isolated_world(tab, frame_id, RUNTIME_WORLD).await?;
        let runtime = Self { tab: Arc::clone(tab), world };
        runtime.world.installed.get_or_try_init(|| runtime.install()).await?;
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

    /// The main frame's runtime, then those of the visible frames, outer ones first.
    pub async fn of_shown_frames(tab: &Arc<Tab>) -> Result<Vec<Self>> {
        let mut runtimes = vec![Self::of_main_frame(tab).await?];
        let mut next = 0;
        while next < runtimes.len() && runtimes.len() < MOST_FRAMES {
            let children = runtimes[next].shown_children().await;
            runtimes.extend(children);
            next += 1;
        }
        Ok(runtimes)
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

    /// Calls a function in each frame at once. Frames that do not answer are left out.
    pub async fn call_each<T: DeserializeOwned>(
        runtimes: &[Self],
        function: &str,
        arguments: Value,
    ) -> Vec<(Self, T)> {
        let answers = join_all(runtimes.iter().map(async |runtime| {
            let answer = runtime.call(function, arguments.clone());
            let answer = match runtime.is_main() {
                true => answer.await,
                false => timeout(FRAME_PATIENCE, answer).await.ok()?,
            };
            let is_fault = |error: &Error| error.code == Code::BrowserError;
            if let Some(error) = answer.as_ref().err().filter(|error| is_fault(error)) {
                tracing::warn!(%error, function, "a frame was left out");
            }
            Some((runtime.clone(), answer.ok()?))
        }));
        answers.await.into_iter().flatten().collect()
    }

    async fn install(&self) -> Result<()> {
        let start = || self.run("startRuntime", json!([[self.tab.id, self.world.document]]));
        // See `preload`. An older document lacks it, and so does a frame in another process.
        if self.world.session != self.tab.session || start().await.is_err() {
            let unique_context_id = Some(self.world.unique_id.clone());
            let source =
                Evaluate { expression: SOURCE.clone(), unique_context_id, ..Evaluate::default() };
            // Calls run in the order sent, and a fault in the first shows in the second.
            self.world.session.tell(source);
            start().await?;
        }
        // A closed root may hold more of them.
        while self.tab.unless_blocked(self.open_closed_roots()).await.unwrap_or(false) {}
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
        let hosts = hosts.await?.result.deep_serialized_value;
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
        let resolved = try_join_all(nodes.iter().map(resolve)).await?;
        let objects: Vec<_> =
            resolved.into_iter().filter_map(|node| node.object.object_id).collect();
        let called = self.ask::<IgnoredAny>(self.request(function, arguments, &objects)).await;
        objects.into_iter().for_each(|object_id| session.tell(ReleaseObject { object_id }));
        called.map(drop)
    }

    fn request(&self, function: &str, arguments: Value, objects: &[String]) -> CallFunction {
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

    async fn ask<T: DeserializeOwned>(&self, request: CallFunction) -> Result<T> {
        self.tab.check_unblocked()?;
        let call = self.world.session.call(request);
        let answer = async {
            tokio::select! {
                biased;
                // The browser refuses a call only when its context has gone.
                answer = call => answer.map_err(|_| page_changed()),
                () = self.tab.when(|state| state.frames.world_of_document(self.world.document).is_none()) => {
                    Err(page_changed())
                }
            }
        };
        let called = self.tab.unless_blocked(answer).await?;
        let fault =
            |cause| Error::new(Code::BrowserError, format!("the page runtime failed: {cause}"));
        if let Some(exception) = called.exception_details {
            return Err(fault(exception.message()));
        }
        let text = called.result.value.as_str().unwrap_or_default();
        match parse_json(text).map_err(|cause| fault(cause.to_string()))? {
            Answer::Value(value) => Ok(value),
            Answer::Refusal { code, message } => {
                Err(Error::new(code, one_line(&clip(&message, 300))))
            }
        }
    }

    /// Also tells this runtime which of its elements holds which frame.
    pub async fn shown_children(&self) -> Vec<Self> {
        let children = self.tab.state.borrow().frames.children_of(&self.world.frame_id);
        if children.is_empty() {
            return Vec::new();
        }
        let shown = async {
            let unlinked: Vec<String> = self.call("unlinkedFrames", json!([children])).await?;
            join_all(unlinked.into_iter().map(|frame_id| self.link(frame_id))).await;
            self.call::<Vec<String>>("shownFrames", json!([])).await
        };
        let shown =
            timeout(FRAME_PATIENCE, shown).await.ok().and_then(Result::ok).unwrap_or_default();
        let runtimes = shown.iter().take(MOST_FRAMES).map(async |frame_id| {
            timeout(FRAME_PATIENCE, Self::of_frame(&self.tab, frame_id)).await.ok()?.ok()
        });
        join_all(runtimes).await.into_iter().flatten().collect()
    }

    async fn link(&self, frame_id: String) -> Result<()> {
        let owner = self.world.session.call(GetFrameOwner { frame_id: frame_id.clone() }).await?;
        self.run_with_nodes("linkFrame", json!([frame_id]), &[owner.backend_node_id]).await
    }
}

pub async fn isolated_world(
    tab: &Tab,
    frame_id: &str,
    name: &'static str,
) -> Result<IsolatedWorld> {
    let known = || tab.state.borrow().frames.world(frame_id, name).cloned();
    if let Some(world) = known() {
        return Ok(world);
    }
    tab.check_unblocked()?;
    let session = tab.state.borrow().frames.session_of(frame_id).ok_or_else(page_changed)?;
    let created = session.call(CreateIsolatedWorld { frame_id: frame_id.into(), world_name: name });
    // The event that announces the world comes before the answer.
    tab.unless_blocked(async { created.await.map_err(|_| page_changed()) }).await?;
    known().ok_or_else(page_changed)
}

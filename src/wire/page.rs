//! One command's use of a tab that the extension drives by itself, without the engine.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::{Map, Value, json};

use super::Channel;
use crate::{
    browser::{TabId, UNNAMED_TAB},
    engine::{Found, Identity, Reading, Scrolled},
    error::{Code, Error, Result},
    report::{
        Node, Refs, Refusal,
        text::{clip, one_line},
    },
};

/// What outlasts a command.
#[derive(Default)]
pub struct WireTab {
    /// Commands are serial within a tab.
    pub queue: Arc<tokio::sync::Mutex<()>>,
    /// Pixels of the last screenshot for one of the page.
    pub(super) scale: Mutex<Option<f64>>,
}

/// What our extension says beside a command's data. The stock one says nothing.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Notes {
    pub url: Option<String>,
    pub target: Option<Node>,
    pub trusted: bool,
    /// The page did not come back from the input, as when it opens a dialog.
    pub blocked: bool,
    /// There was no page to go back or forward to, or the address was a download.
    pub stayed: bool,
    pub scrolled: Option<Scrolled>,
    pub frames: Vec<Node>,
    pub refusals: Vec<Refusal>,
    pub opened: Option<TabId>,
    /// Set by the hub: the reply is to show the page.
    #[serde(skip)]
    pub has_arrived: bool,
}

pub struct WirePage {
    pub tab_id: TabId,
    pub notes: Mutex<Notes>,
    pub(super) channel: Channel,
    pub(super) tab: Arc<WireTab>,
    refs: Arc<Refs>,
    /// The command that is being run.
    command: String,
    arguments: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Snapshot {
    #[serde(flatten)]
    identity: Identity,
    lines: Vec<Node>,
    #[serde(default)]
    outline: Vec<Node>,
    #[serde(default)]
    behind_modal: bool,
}

impl WirePage {
    pub fn new(
        channel: Channel,
        (tab_id, tab): (TabId, Arc<WireTab>),
        refs: Arc<Refs>,
        (command, arguments): (String, Map<String, Value>),
    ) -> Self {
        Self { tab_id, notes: Mutex::default(), channel, tab, refs, command, arguments }
    }

    pub fn is_stock(&self) -> bool {
        self.channel.link.is_stock()
    }

    pub fn is_on_mac(&self) -> bool {
        self.channel.link.info.os.as_deref() == Some("macOS")
    }

    /// Sends the command that is being run, as it was given.
    pub async fn forward<T: DeserializeOwned>(&self) -> Result<T> {
        self.forward_as(&self.command, json!({})).await
    }

    /// Sends its arguments under another name, or with some replaced. A null removes one.
    pub async fn forward_as<T: DeserializeOwned>(
        &self,
        command: &str,
        changes: Value,
    ) -> Result<T> {
        let mut params = self.arguments.clone();
        params.extend(changes.as_object().cloned().unwrap_or_default());
        self.send(command, params.into()).await
    }

    /// Forwards an action. Returns its target.
    pub async fn act(&self) -> Result<Node> {
        self.act_as(&self.command, json!({})).await
    }

    pub async fn act_as(&self, command: &str, changes: Value) -> Result<Node> {
        let named = changes.get("selector").or(self.arguments.get("selector")).cloned();
        self.forward_as::<IgnoredAny>(command, changes).await?;
        Ok(self.target(named.as_ref().and_then(Value::as_str).unwrap_or("it")))
    }

    /// The element that the last command used. The stock extension's is known only by its selector.
    pub fn target(&self, selector: &str) -> Node {
        let by_selector = || Node { role: one_line(&clip(selector, 200)), ..Node::default() };
        Node { place: None, ..self.notes.lock().target.take().unwrap_or_else(by_selector) }
    }

    pub async fn send<T: DeserializeOwned>(&self, command: &str, mut params: Value) -> Result<T> {
        params["tabId"] = json!(Some(self.tab_id).filter(|id| *id != UNNAMED_TAB));
        for name in ["selector", "sourceSelector", "targetSelector"] {
            if let Some(number) = params[name].as_str().and_then(Refs::parse) {
                let handle = self.refs.resolve(number, self.tab_id)?;
                params[name] = format!("ref={}.{}", handle.document, handle.id).into();
            }
        }
        let (data, notes) = self.channel.exchange(command, params, None).await?;
        *self.notes.lock() = notes;
        Ok(data)
    }

    /// Has the reply show the page that the tab is now at.
    pub fn report_arrival(&self, url: Option<String>) {
        let mut notes = self.notes.lock();
        notes.has_arrived = true;
        notes.url = url.or(notes.url.take());
    }

    pub async fn snapshot(
        &self,
        selector: Option<&str>,
        length: usize,
    ) -> Result<(Identity, Reading)> {
        let page: Snapshot = self
            .ask_ours("pilotfish_snapshot", json!({ "selector": selector, "length": length }))
            .await?;
        Ok((page.identity, Reading::whole(page.lines, page.outline, page.behind_modal)))
    }

    pub async fn search(&self, text: &str, limit: usize) -> Result<Found> {
        #[derive(Deserialize)]
        struct Searched {
            frames: Vec<Found>,
        }
        let searched: Searched =
            self.ask_ours("pilotfish_find", json!({ "text": text, "limit": limit })).await?;
        Ok(Found::joined(searched.frames, limit))
    }

    pub(super) async fn ask_ours<T: DeserializeOwned>(
        &self,
        command: &str,
        params: Value,
    ) -> Result<T> {
        if self.is_stock() {
            return Err(Error::new(Code::UnknownCommand, format!("the Wolffish extension cannot do {}", self.command))
                .next_step("Use browser_read_page or browser_get_interactive_elements, or install the Pilotfish extension."));
        }
        self.send(command, params).await
    }
}

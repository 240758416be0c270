//! One connected extension: commands and their answers, and the relay for each attached tab.

use std::{collections::HashMap, sync::Arc};

use futures_util::{StreamExt, stream};
use parking_lot::Mutex;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json, value::RawValue};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;
use uuid::Uuid;

use super::{Peers, Stock, history::Feed, stock::StockState};
use crate::{
    base::{
        error::{Code, Error, Result},
        home::SessionName,
        json::parse_json,
        tabs::TabId,
    },
    cdp::Transport,
    journal::unix_milliseconds,
    report::text::{clip, one_line},
};

/// `extension_info`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Info {
    pub version: String,
    pub instance_id: Option<String>,
    #[serde(default = "unknown_slug")]
    pub browser: String,
    #[serde(default = "unknown_name")]
    pub browser_name: String,
    pub browser_version: Option<String>,
    pub os: Option<String>,
    pub profile_email: Option<String>,
    /// The stock extension has none.
    pub pilotfish: Option<Build>,
}

fn unknown_slug() -> String {
    "browser".into()
}

fn unknown_name() -> String {
    "Browser".into()
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Build {
    pub build: String,
    /// Whether it was loaded from the folder that the hub keeps up to date.
    pub refreshed: bool,
}

#[derive(Deserialize)]
pub(super) struct Answer {
    success: bool,
    data: Option<Box<RawValue>>,
    notes: Option<Box<RawValue>>,
    error: Option<String>,
    #[serde(default)]
    code: Value,
}

pub struct Link {
    /// The same each time that one browser profile connects.
    pub id: String,
    pub info: Info,
    pub is_paired: bool,
    pub connected_at: u64,
    /// What the extension had to do to a tab that is being attached, for the tab's next reply.
    pub notices: Mutex<HashMap<TabId, Vec<&'static str>>>,
    pub(super) closed: CancellationToken,
    /// Set once it has asked for history as the stock extension does.
    pub(super) feed: Mutex<Option<Feed>>,
    pub(super) stock: StockState,
    outgoing: mpsc::UnboundedSender<String>,
    calls: Mutex<HashMap<String, oneshot::Sender<Answer>>>,
    relays: Mutex<HashMap<TabId, mpsc::UnboundedSender<Result<Vec<u8>>>>>,
}

/// A link, as one session uses it.
#[derive(Clone)]
pub struct Channel {
    pub link: Arc<Link>,
    pub session: SessionName,
}

impl Link {
    pub(super) fn new(
        info: Info,
        is_paired: bool,
        outgoing: mpsc::UnboundedSender<String>,
        peers: &Peers,
    ) -> Self {
        let instance = info.instance_id.clone().unwrap_or_else(|| Uuid::new_v4().to_string());
        // One that has proved nothing must not take the place of one that has.
        let id = format!("{}:{instance}", if is_paired { "paired" } else { "unpaired" });
        Self {
            stock: StockState::new(peers.owners(&id)),
            id,
            info,
            is_paired,
            connected_at: unix_milliseconds(),
            notices: Mutex::default(),
            closed: CancellationToken::new(),
            feed: Mutex::default(),
            outgoing,
            calls: Mutex::default(),
            relays: Mutex::default(),
        }
    }

    /// Whether it is the Wolffish extension, which has none of our additions.
    pub fn is_stock(&self) -> bool {
        self.info.pilotfish.is_none()
    }

    pub fn is_closed(&self) -> bool {
        self.closed.is_cancelled()
    }

    pub fn announce(&self, event: &str, data: Value) {
        self.send(&json!({ "type": "event", "event": event, "data": data }));
    }

    /// Sends one message of the viewers' protocol, which is JSON text, to its side panel.
    pub fn tell_panel(&self, message: &str) {
        let _ = self.outgoing.send(format!(r#"{{"type":"watch","message":{message}}}"#));
    }

    fn send(&self, message: &Value) {
        // A socket that has gone closes the link, which fails whatever waits on it.
        let _ = self.outgoing.send(message.to_string());
    }

    pub(super) fn deliver(&self, id: &str, answer: Answer) {
        if let Some(caller) = self.calls.lock().remove(id) {
            let _ = caller.send(answer);
        }
    }

    /// The DevTools protocol of one tab. It carries messages while the extension is attached.
    pub fn relay(&self, tab: TabId) -> Transport {
        let (inbound, mut received) = mpsc::unbounded_channel();
        self.relays.lock().insert(tab, inbound);
        let (outgoing, mut queue) = mpsc::unbounded_channel::<Vec<u8>>();
        let socket = self.outgoing.clone();
        tokio::spawn(async move {
            while let Some(message) = queue.recv().await {
                let message = String::from_utf8_lossy(&message);
                let _ =
                    socket.send(format!(r#"{{"type":"cdp","tabId":{tab},"message":{message}}}"#));
            }
        });
        let incoming = stream::poll_fn(move |task| received.poll_recv(task))
            .take_until(self.closed.clone().cancelled_owned())
            .chain(stream::once(async { Err(link_lost()) }));
        Transport { outgoing, incoming: incoming.boxed() }
    }

    pub(super) fn pass_on(&self, tab: TabId, message: &RawValue) {
        if let Some(relay) = self.relays.lock().get(&tab) {
            let _ = relay.send(Ok(message.get().into()));
        }
    }

    pub fn end_relay(&self, tab: TabId, reason: Error) {
        if let Some(relay) = self.relays.lock().remove(&tab) {
            let _ = relay.send(Err(reason));
        }
    }
}

impl Channel {
    pub async fn call<T: DeserializeOwned>(&self, command: &str, params: Value) -> Result<T> {
        match self.stock() {
            Some(stock) => from_answer(command, stock.send(command, params).await?),
            None => Ok(self.exchange::<T, Value>(command, params, None).await?.0),
        }
    }

    /// The way to its pages, if it is the stock extension.
    pub fn stock(&self) -> Option<Stock<'_>> {
        self.link.is_stock().then_some(Stock(self))
    }

    /// For a command whose data does not matter.
    pub async fn run(&self, command: &str, params: Value) -> Result<()> {
        self.call::<serde::de::IgnoredAny>(command, params).await.map(drop)
    }

    /// Returns the data and the notes. The stock extension's pages are reached by [`Self::stock`].
    pub async fn exchange<T: DeserializeOwned, Notes: DeserializeOwned>(
        &self,
        command: &str,
        params: Value,
        current_tab: Option<TabId>,
    ) -> Result<(T, Notes)> {
        self.start(command, params, current_tab).await
    }

    /// Sends without waiting to be polled. A command is sent once, whatever becomes of the link.
    pub(super) fn start<T: DeserializeOwned, Notes: DeserializeOwned>(
        &self,
        command: &str,
        mut params: Value,
        current_tab: Option<TabId>,
    ) -> impl Future<Output = Result<(T, Notes)>> + use<T, Notes> {
        let Self { link, session } = self;
        if let Some(params) = params.as_object_mut() {
            params.retain(|_, value| !value.is_null());
        }
        let (id, (caller, answer)) = (Uuid::new_v4().to_string(), oneshot::channel());
        let mut message = json!({ "id": id, "type": command, "params": params });
        if !link.is_stock() {
            message["session"] = json!(session);
            message["currentTab"] = json!(current_tab);
        }
        let is_sent = !link.is_closed();
        if is_sent {
            let mut calls = link.calls.lock();
            calls.retain(|_, caller| !caller.is_closed());
            calls.insert(id, caller);
            link.send(&message);
        }
        let (closed, command) = (link.closed.clone(), command.to_owned());
        async move {
            let progress = if is_sent { "it may have happened" } else { "not sent" };
            let answer = tokio::select! {
                biased;
                Ok(answer) = answer => answer,
                () = closed.cancelled() => return Err(link_lost().progress(progress)),
            };
            if !answer.success {
                return Err(answer.failure());
            }
            let text = |part: &Option<Box<RawValue>>| {
                part.as_deref().map_or("{}", RawValue::get).to_owned()
            };
            Ok((
                parse_json(&text(&answer.data)).map_err(odd_answer(&command))?,
                parse_json(&text(&answer.notes)).map_err(odd_answer(&command))?,
            ))
        }
    }
}

/// Reads a command's data as the type that its caller expects.
pub fn from_answer<T: DeserializeOwned>(command: &str, data: Value) -> Result<T> {
    serde_json::from_value(data).map_err(odd_answer(command))
}

fn odd_answer(command: &str) -> impl FnOnce(serde_json::Error) -> Error {
    move |cause| Error::new(Code::BrowserError, format!("odd answer to {command}: {cause}"))
}

impl Answer {
    fn failure(self) -> Error {
        let cause = self.error.unwrap_or_else(|| "Extension command failed".into());
        // The stock extension has no codes, only wordings that the protocol fixes.
        let wordings = [
            ("Element not found", Code::NotFound),
            ("No form", Code::NotFound),
            ("Element is not", Code::NotAField),
            ("selector syntax is incorrect", Code::BadSelector),
            ("Unknown command", Code::UnknownCommand),
            ("No tab with id", Code::UnknownTab),
            ("No window with id", Code::UnknownWindow),
        ];
        let by_wording =
            wordings.iter().find(|(start, _)| cause.starts_with(start)).map(|(_, code)| *code);
        let code = Code::deserialize(&self.code).ok().or(by_wording).unwrap_or(Code::BrowserError);
        Error::new(code, one_line(&clip(&cause, 1000)))
    }
}

fn link_lost() -> Error {
    Error::new(Code::LinkLost, "the extension disconnected during the command")
        .next_step("Look at the page before you repeat it; the extension reconnects by itself.")
}

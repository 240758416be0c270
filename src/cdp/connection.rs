//! One connection: message ids, sessions, and the routing of replies and events.

use std::{collections::HashMap, sync::Arc};

use futures_util::{StreamExt, future::BoxFuture, stream::BoxStream};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::sync::{mpsc, oneshot};

use super::protocol::{Event, Method};
use crate::base::{
    error::{Code, Error, Result},
    json::parse_json,
    logging::{self, Direction},
};

/// Moves whole JSON messages and knows nothing else. The stream ends when the link does, with
/// an error if it knows why.
pub struct Transport {
    pub outgoing: mpsc::UnboundedSender<Vec<u8>>,
    pub incoming: BoxStream<'static, Result<Vec<u8>>>,
}

/// The browser, or one of its targets. `None` is the browser's own session.
type SessionId = Option<Arc<str>>;
type Listener = Arc<dyn Fn(Event) + Send + Sync>;
pub type Acknowledgement = BoxFuture<'static, Result<()>>;
type Answer = Result<Box<RawValue>>;

struct Connection {
    outgoing: mpsc::UnboundedSender<Vec<u8>>,
    routes: Mutex<Routes>,
}

#[derive(Default)]
struct Routes {
    last_id: u64,
    calls: HashMap<u64, (SessionId, oneshot::Sender<Answer>)>,
    listeners: HashMap<SessionId, Listener>,
    /// Why the connection is over.
    ending: Option<Error>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Outgoing<'a, M> {
    id: u64,
    method: &'static str,
    params: &'a M,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: &'a SessionId,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Incoming<'a> {
    id: Option<u64>,
    result: Option<Box<RawValue>>,
    error: Option<Refusal>,
    method: Option<&'a str>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    session_id: SessionId,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Refusal {
    message: String,
    /// Set by the extension's relay, for an answer that its link cannot carry.
    is_too_large: bool,
}

/// A channel to the browser or to one of its targets.
#[derive(Clone)]
pub struct CdpSession {
    connection: Arc<Connection>,
    id: SessionId,
}

impl CdpSession {
    /// Starts to read from the transport, and returns its root session: that of the browser, or of
    /// the one tab that the transport reaches.
    pub fn connect(Transport { outgoing, mut incoming }: Transport) -> Self {
        let connection = Arc::new(Connection { outgoing, routes: Mutex::default() });
        let reader = Arc::clone(&connection);
        tokio::spawn(async move {
            while let Some(message) = incoming.next().await {
                match message {
                    Ok(message) => reader.receive(&String::from_utf8_lossy(&message)),
                    Err(reason) => return reader.end(reason),
                }
            }
            reader.end(browser_gone());
        });
        Self { connection, id: None }
    }

    /// The session of a target that was attached through this one.
    pub fn child(&self, id: &str) -> Self {
        Self { connection: Arc::clone(&self.connection), id: Some(id.into()) }
    }

    pub fn ending(&self) -> Option<Error> {
        self.connection.routes.lock().ending.clone()
    }

    /// Fails every call, running or later, with this reason. The first reason stands.
    pub fn end(&self, reason: Error) {
        self.connection.end(reason);
    }

    /// The listener runs before any later reply is delivered, so what it records is never
    /// behind what a caller has been told. It must not block.
    pub fn listen(&self, listener: impl Fn(Event) + Send + Sync + 'static) {
        self.connection.routes.lock().listeners.insert(self.id.clone(), Arc::new(listener));
    }

    /// Sends at once, without waiting to be polled: calls made in a row are pipelined in order.
    pub fn call<M: Method>(&self, method: M) -> impl Future<Output = Result<M::Reply>> + use<M> {
        let answer = self.send(&method);
        async move {
            let raw = answer.await.unwrap_or_else(|_| Err(browser_gone()))?;
            parse_json(raw.get()).map_err(|cause| {
                Error::new(Code::BrowserError, format!("odd answer to {}: {cause}", M::NAME))
            })
        }
    }

    /// As [`Self::call`], for a method whose reply says nothing but that it was obeyed.
    pub fn acknowledged<M: Method>(&self, method: M) -> Acknowledgement {
        let answer = self.send(&method);
        Box::pin(async move {
            answer.await.unwrap_or_else(|_| Err(browser_gone())).map(drop).map_err(naming(M::NAME))
        })
    }

    /// For a method whose failure could make no reply untrue. A refusal is only logged.
    pub fn send_unchecked<M: Method>(&self, method: M) {
        drop(self.send(&method));
    }

    fn send<M: Method>(&self, params: &M) -> oneshot::Receiver<Answer> {
        let (sender, answer) = oneshot::channel();
        let mut routes = self.connection.routes.lock();
        routes.last_id += 1;
        let id = routes.last_id;
        // A page that is stuck never answers, and its callers have long given up.
        if routes.calls.len() == routes.calls.capacity() {
            routes.calls.retain(|_, (_, caller)| !caller.is_closed());
        }
        let message = Outgoing { id, method: M::NAME, params, session_id: &self.id };
        let sent = routes.ending.is_none()
            && serde_json::to_vec(&message)
                .inspect(|message| logging::devtools_message(Direction::Sent, message))
                .is_ok_and(|message| self.connection.outgoing.send(message).is_ok());
        match &routes.ending {
            Some(reason) => _ = sender.send(Err(reason.clone())),
            None if sent => _ = routes.calls.insert(id, (self.id.clone(), sender)),
            None => {}
        }
        answer
    }
}

impl PartialEq for CdpSession {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.connection, &other.connection) && self.id == other.id
    }
}

impl Connection {
    fn receive(&self, text: &str) {
        logging::devtools_message(Direction::Received, text.as_bytes());
        let message: Incoming = match serde_json::from_str(text) {
            Ok(message) => message,
            Err(cause) => {
                return tracing::warn!(at = cause.column(), "unreadable message from the browser");
            }
        };
        if let Some(id) = message.id {
            let answer = message.result.ok_or_else(|| {
                let Refusal { message, is_too_large } = message.error.unwrap_or_default();
                Error::new(if is_too_large { Code::OverLimit } else { Code::BrowserError }, message)
            });
            let caller = self.routes.lock().calls.remove(&id);
            if let Some(Err(Err(error))) = caller.map(|(_, caller)| caller.send(answer)) {
                tracing::debug!(id, %error.code, "a refusal came that nobody waited for");
            }
            return;
        }
        let params = message.params.map_or("{}", RawValue::get);
        let Some(event) = message.method.and_then(|method| Event::parse(method, params)) else {
            return;
        };
        if let Event::DetachedFromTarget(detached) = &event {
            let gone = Error::new(Code::PageChanged, "the page went away during the command");
            self.end_sessions(|id| id.as_deref() == Some(&detached.session_id), &gone);
        }
        let listener = self.routes.lock().listeners.get(&message.session_id).cloned();
        if let Some(listener) = listener {
            listener(event);
        }
    }

    fn end(&self, reason: Error) {
        let reason = self.routes.lock().ending.get_or_insert(reason).clone();
        self.end_sessions(|_| true, &reason);
    }

    fn end_sessions(&self, is_ended: impl Fn(&SessionId) -> bool, error: &Error) {
        let mut routes = self.routes.lock();
        let listeners: Vec<_> = routes.listeners.extract_if(|id, _| is_ended(id)).collect();
        let calls: Vec<_> = routes.calls.extract_if(|_, (id, _)| is_ended(id)).collect();
        drop(routes);
        for (_, listener) in listeners {
            listener(Event::SessionEnded);
        }
        for (_, (_, caller)) in calls {
            let _ = caller.send(Err(error.clone()));
        }
    }
}

pub fn browser_gone() -> Error {
    Error::new(Code::BrowserGone, "the browser ended during the command")
        .next_step("The next command starts it again, without its tabs.")
}

fn naming(method: &'static str) -> impl FnOnce(Error) -> Error {
    move |error| match error.code {
        Code::BrowserError => {
            Error { cause: format!("the browser refused {method}: {}", error.cause), ..error }
        }
        _ => error,
    }
}

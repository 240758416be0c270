//! One WebSocket, from its handshake to its end.

use std::{sync::Arc, time::Duration};

use axum::extract::ws::{Message, WebSocket};
use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};
use tokio::{
    sync::mpsc,
    time::{Instant, timeout, timeout_at},
};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use super::{
    Link, Peers,
    connection::Info,
    history::Feed,
    pairing::{self, Handshake},
    pairing_code,
    peers::Refusal,
};
use crate::{
    base::{
        config::Config,
        error::{Code, Error},
        home::new_secret,
        json::parse_json,
        logging::{self, Direction},
        tabs::{BrowserEvent, DownloadSource, TabId, stopped_by_user, tab_closed},
    },
    journal::Library,
    report::text::{clip, one_line},
};

const TIME_TO_IDENTIFY: Duration = Duration::from_secs(10);
const LONGEST_SILENCE: Duration = Duration::from_secs(45);
const TIME_TO_CLOSE: Duration = Duration::from_secs(1);

/// Enough of a message to route it. The bulk of the traffic needs no more parsing than this.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope<'a> {
    r#type: Option<String>,
    id: Option<String>,
    tab_id: Option<TabId>,
    #[serde(borrow)]
    message: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
enum Notice {
    PairHello {
        nonce: String,
        #[serde(default)]
        by_code: bool,
    },
    PairProof {
        proof: String,
    },
    ExtensionInfo(Info),
    Ping,
    WatchBegin,
    Watch {
        message: Value,
    },
    GetConversations,
    GetConversationEvents {
        conversation_id: String,
    },
    CdpEnded {
        tab_id: TabId,
        reason: String,
        cause: Option<String>,
    },
    TabOpened {
        tab_id: TabId,
        opener: Option<TabId>,
        session: String,
    },
    TabReplaced {
        tab_id: TabId,
        earlier: TabId,
        session: String,
    },
    TabClosed {
        tab_id: TabId,
    },
    DownloadBegan {
        session: String,
        download: Option<String>,
        tab_id: Option<TabId>,
        opener: Option<TabId>,
    },
    DownloadEnded {
        session: String,
        download: Option<String>,
        name: String,
        path: Option<String>,
    },
}

enum Stage {
    Unproven,
    Challenged(Handshake),
    ChallengedForCode(Handshake),
    Proven,
    Linked(Arc<Link>),
    Ended,
}

/// Serves a paired extension's side panel, until its requests end.
pub type OpenPanel = Box<dyn Fn(Arc<Link>, mpsc::UnboundedReceiver<Value>) + Send + Sync>;

struct Conversation {
    peers: Arc<Peers>,
    library: Arc<Library>,
    open_panel: OpenPanel,
    panel: Option<mpsc::UnboundedSender<Value>>,
    outgoing: mpsc::UnboundedSender<String>,
    stage: Stage,
    opened_at: Instant,
    pinged_at: Instant,
}

pub async fn serve(
    peers: Arc<Peers>,
    library: Arc<Library>,
    open_panel: OpenPanel,
    socket: WebSocket,
) {
    let _open = peers.sockets.token();
    let (mut sink, mut source) = socket.split();
    let (outgoing, mut queue) = mpsc::unbounded_channel::<String>();
    let is_over = CancellationToken::new();
    let ending = is_over.clone();
    let writer = AbortOnDropHandle::new(tokio::spawn(async move {
        // What is queued goes out first: it may be the reason for the end.
        while let Some(text) =
            tokio::select! { biased; text = queue.recv() => text, () = ending.cancelled() => None }
        {
            logging::link_message(Direction::Sent, &text);
            sink.send(Message::text(text)).await?;
        }
        sink.close().await
    }));

    let now = Instant::now();
    let mut conversation = Conversation {
        peers,
        library,
        open_panel,
        panel: None,
        outgoing,
        stage: Stage::Unproven,
        opened_at: now,
        pinged_at: now,
    };
    loop {
        let (deadline, closed) = match &conversation.stage {
            Stage::Ended => break,
            Stage::Linked(link) => (conversation.pinged_at + LONGEST_SILENCE, link.closed.clone()),
            _ => (conversation.opened_at + TIME_TO_IDENTIFY, CancellationToken::new()),
        };
        match closed.run_until_cancelled(timeout_at(deadline, source.next())).await {
            Some(Ok(Some(Ok(Message::Text(text))))) => conversation.receive(&text),
            Some(Ok(Some(Ok(Message::Binary(_) | Message::Ping(_) | Message::Pong(_))))) => {}
            _ => break,
        }
    }
    match &conversation.stage {
        Stage::Linked(link) => {
            tracing::debug!("extension disconnected");
            conversation.peers.remove(link)
        }
        // An extension hangs up on a proof that does not hold.
        Stage::Challenged(_) => conversation.peers.note_refusal(Refusal::OtherSecret),
        _ => {}
    }
    drop(conversation);
    is_over.cancel();
    let _ = timeout(TIME_TO_CLOSE, writer).await;
}

impl Conversation {
    /// What cannot be read is ignored, as the protocol says.
    fn receive(&mut self, text: &str) {
        logging::link_message(Direction::Received, text);
        let Ok(envelope) = serde_json::from_str::<Envelope>(text) else { return };
        match (&self.stage, envelope) {
            (Stage::Linked(link), Envelope { r#type: None, id: Some(id), .. }) => {
                if let Ok(answer) = parse_json(text) {
                    link.deliver(&id, answer);
                }
            }
            (Stage::Linked(link), Envelope { tab_id: Some(tab), message: Some(message), .. }) => {
                link.pass_on(tab, message)
            }
            _ => {
                if let Ok(notice) = parse_json(text) {
                    self.take(notice);
                }
            }
        }
    }

    fn send(&self, message: Value) {
        let _ = self.outgoing.send(message.to_string());
    }

    fn allows_unpaired(&self) -> bool {
        Config::load(&self.peers.home).is_ok_and(|config| config.extension.allow_unpaired)
    }

    fn take(&mut self, notice: Notice) {
        match (&self.stage, notice) {
            (_, Notice::Ping) => {
                self.pinged_at = Instant::now();
                self.send(json!({ "type": "pong" }));
            }
            (Stage::Unproven, Notice::PairHello { nonce, by_code: false }) => {
                let handshake = self.secret().and_then(|secret| self.challenge(secret, nonce));
                self.stage = handshake.map_or(Stage::Ended, Stage::Challenged);
            }
            (Stage::Unproven, Notice::PairHello { nonce, by_code: true }) => {
                let code = pairing_code::current(&self.peers.home);
                let handshake = code.and_then(|code| self.challenge(code, nonce));
                self.stage = handshake.map_or(Stage::Ended, Stage::ChallengedForCode);
            }
            // A code buys the secret and no link: the extension dials again with that.
            (Stage::ChallengedForCode(handshake), notice) => {
                if let Notice::PairProof { proof } = notice
                    && handshake.is_extension_proof(&proof)
                    && let Some(masked) = self.secret().and_then(|secret| handshake.mask(&secret))
                    && pairing_code::redeem(&self.peers.home, &handshake.secret)
                {
                    self.send(json!({ "type": "pair_secret", "masked": masked }));
                }
                self.stage = Stage::Ended;
            }
            (Stage::Challenged(handshake), Notice::PairProof { proof })
                if handshake.is_extension_proof(&proof) =>
            {
                self.stage = Stage::Proven;
            }
            (Stage::Challenged(_), _) => self.refuse(Refusal::OtherSecret),
            (Stage::Unproven, _) if !self.allows_unpaired() => self.refuse(Refusal::Unpaired),
            (Stage::Unproven | Stage::Proven, Notice::ExtensionInfo(info)) => {
                let link = Arc::new(Link::new(
                    info,
                    matches!(self.stage, Stage::Proven),
                    self.outgoing.clone(),
                    &self.peers,
                ));
                tracing::debug!(
                    paired = link.is_paired,
                    stock = link.is_stock(),
                    "extension connected"
                );
                self.peers.add(&link);
                self.stage = Stage::Linked(link);
            }
            // The panel has controls, so it takes a link that has proved the secret.
            (Stage::Linked(link), Notice::WatchBegin) if link.is_paired => {
                let (requests, received) = mpsc::unbounded_channel();
                self.panel = Some(requests);
                (self.open_panel)(Arc::clone(link), received);
            }
            (_, Notice::Watch { message }) => {
                let _ = self.panel.as_ref().map(|requests| requests.send(message));
            }
            (Stage::Linked(link), Notice::GetConversations) => {
                let mut feed = link.feed.lock();
                feed.get_or_insert_with(|| Feed::new(&self.library)).list(link, &self.peers.home);
            }
            (Stage::Linked(link), Notice::GetConversationEvents { conversation_id }) => {
                let events = Feed::new(&self.library).events(link, &conversation_id);
                link.announce(
                    "conversation_events",
                    json!({ "conversationId": conversation_id, "events": events }),
                );
            }
            // A browser is shown only its own events, and this one has not said which it is.
            (_, Notice::GetConversations) => {
                self.send(json!({ "type": "event", "event": "conversations_list", "data": [] }))
            }
            (_, Notice::GetConversationEvents { conversation_id }) => {
                let data = json!({ "conversationId": conversation_id, "events": [] });
                self.send(json!({ "type": "event", "event": "conversation_events", "data": data }));
            }
            (Stage::Linked(link), news) => self.spread(link, news),
            _ => {}
        }
    }

    fn secret(&self) -> Option<String> {
        pairing::secret(&self.peers.home)
            .inspect_err(|error| tracing::warn!(%error, "cannot pair"))
            .ok()
    }

    fn challenge(&self, secret: String, extension_nonce: String) -> Option<Handshake> {
        let handshake = Handshake {
            secret,
            port: self.peers.port(),
            extension_nonce,
            hub_nonce: new_secret().ok()?,
        };
        self.send(json!({ "type": "pair_challenge", "nonce": handshake.hub_nonce, "proof": handshake.hub_proof() }));
        Some(handshake)
    }

    fn refuse(&mut self, refusal: Refusal) {
        self.peers.note_refusal(refusal);
        self.stage = Stage::Ended;
    }

    /// Tells the sessions what has happened in the browser.
    fn spread(&self, link: &Link, news: Notice) {
        let owners = self.peers.owners(&link.id);
        match news {
            Notice::CdpEnded { tab_id, reason, cause } => {
                let reason = match reason.as_str() {
                    "closed" => tab_closed(tab_id),
                    "cancelled" => {
                        owners.tell_holder(tab_id, BrowserEvent::Cancelled);
                        stopped_by_user()
                    }
                    _ => {
                        let cause = one_line(&clip(&cause.unwrap_or_default(), 300));
                        Error::new(
                            Code::LinkLost,
                            format!("the debugger was detached from the tab: {cause}"),
                        )
                        .next_step("Look at the page before you repeat the command.")
                    }
                };
                link.end_relay(tab_id, reason);
            }
            Notice::TabOpened { tab_id, opener, session } => {
                owners.own(tab_id, &session);
                owners.tell(&session, BrowserEvent::TabOpened { id: tab_id, opener });
            }
            Notice::TabReplaced { tab_id, earlier, session } => {
                owners.own(tab_id, &session);
                owners.tell(&session, BrowserEvent::TabReplaced { id: tab_id, earlier });
            }
            Notice::TabClosed { tab_id } => {
                owners.tell_holder(tab_id, BrowserEvent::TabClosed(tab_id));
                owners.forget(tab_id);
            }
            Notice::DownloadBegan { session, download: id, tab_id, opener } => {
                let source =
                    tab_id.map_or(DownloadSource::Unknown, |id| DownloadSource::Tab { id, opener });
                owners.tell(&session, BrowserEvent::DownloadBegan { id, source });
            }
            Notice::DownloadEnded { session, download: id, name, path } => {
                let ending = path.map(Into::into).ok_or(name);
                owners.tell(&session, BrowserEvent::DownloadEnded { id, ending });
            }
            _ => {}
        }
    }
}

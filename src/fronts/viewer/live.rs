//! Serves one live view of one session (docs/taking-over.md): its state and pictures go out, and a
//! person's input comes in. Whoever calls this has made sure that the user is at the other end.

use std::{sync::Arc, time::Duration};

use futures_util::{Stream, StreamExt};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{
    sync::{Notify, mpsc, watch},
    time::{sleep, timeout},
};

use super::frames::{self, Demand};
use crate::{
    base::{
        error::{Error, Result},
        tabs::TabId,
    },
    engine::{Frame, InputRelay, OpenSelect, PersonsInput, Tab},
    hub::Hub,
    journal::{Answer, Answerer},
    session::{Holding, Session, Typing, View},
};

/// Nothing announces all that a view depends on, and looking is cheap.
const LOOK_PAUSE: Duration = Duration::from_millis(100);

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "camelCase")]
enum Message {
    /// Asks for the next picture, or for none.
    Watch {
        visible: bool,
    },
    Take,
    /// Ends a hand-over too.
    HandBack,
    /// Gives control back, and answers nothing.
    Release,
    /// `tab` is the one whose picture the person was looking at.
    Input {
        tab: TabId,
        input: PersonsInput,
    },
    CloseTab {
        tab: TabId,
    },
}

struct LiveView<Out> {
    hub: Arc<Hub>,
    session: Arc<Session>,
    send: Out,
    demand: watch::Sender<Demand>,
    shown: watch::Sender<Option<Arc<Tab>>>,
    holding: Mutex<Option<Holding>>,
    open_select: Mutex<Option<OpenSelect>>,
    look_now: Notify,
    /// The state that the viewer has.
    told: Mutex<Value>,
}

/// What lasts from one input to the next.
struct Hands {
    relay: InputRelay,
    typing: Typing,
}

/// Returns when the messages end. Control then goes back to the agent.
pub async fn serve(
    hub: Arc<Hub>,
    session: Arc<Session>,
    messages: impl Stream<Item = Value>,
    send: impl Fn(String),
) {
    let (demand, shown, holding, open_select, look_now, told) = Default::default();
    let view = LiveView { hub, session, send, demand, shown, holding, open_select, look_now, told };
    // Pictures go on while input waits for the page.
    let (in_order, queue) = mpsc::unbounded_channel();
    let read = messages.for_each(|message| {
        match serde_json::from_value(message) {
            Ok(Message::Watch { visible }) => {
                view.demand.send_modify(|it| it.wants_frame = visible)
            }
            Ok(message) => _ = in_order.send(message),
            // Its words might quote what was typed.
            Err(_) => {
                view.tell(json!({ "news": "fault", "cause": "the hub cannot read that message" }))
            }
        }
        std::future::ready(())
    });
    tokio::select! {
        () = read => {}
        () = view.carry_out(queue) => {}
        () = view.keep_informed() => {}
        () = view.send_frames() => {}
    }
}

impl<Out: Fn(String)> LiveView<Out> {
    fn tell(&self, news: Value) {
        (self.send)(news.to_string());
    }

    async fn keep_informed(&self) {
        let mut address = (String::new(), String::new());
        loop {
            let handed_over = self.hub.questions.handover_in(&self.session).and_then(|it| it.tab());
            let view = self.session.live_view(handed_over);
            let url = view.tab.as_ref().map(|tab| tab.url()).unwrap_or_default();
            if url != address.0 {
                address = (url.clone(), self.session.address_to_show(&self.hub.home, &url));
            }
            let state = self.state(&view, &address.1);
            if std::mem::replace(&mut *self.told.lock(), state.clone()) != state {
                self.tell(state);
            }
            let is_in_control = self.takes_input();
            self.demand.send_if_modified(|it| {
                std::mem::replace(&mut it.is_in_control, is_in_control) != is_in_control
            });
            self.shown.send_if_modified(|shown| {
                let is_other =
                    shown.as_ref().map(Arc::as_ptr) != view.tab.as_ref().map(Arc::as_ptr);
                *shown = view.tab;
                is_other
            });
            let _ = timeout(LOOK_PAUSE, self.look_now.notified()).await;
        }
    }

    fn state(&self, View { sight, tab, is_popup }: &View, url: &str) -> Value {
        let mut holding = self.holding.lock();
        holding.take_if(|holding| !holding.is_current());
        let is_own_browser = self.session.tabs().is_ok_and(|tabs| tabs.browser.channel().is_some());
        let control = match &*holding {
            Some(holding) if holding.takes_input() => "yours",
            Some(_) => "waiting",
            None if is_own_browser || tab.is_none() => "unavailable",
            None if self.session.control.is_taken() => "others",
            None => "agents",
        };
        let (is_yours, dialog) = (control == "yours", tab.as_ref().and_then(|tab| tab.dialog()));
        json!({
            "news": "state",
            "state": sight,
            "tab": tab.as_ref().map(|tab| tab.id),
            "url": url,
            "isPopup": is_popup,
            "control": control,
            "dialog": dialog.map(|it| json!({ "kind": it.kind, "message": it.message, "text": it.default_text })),
            "select": self.open_select.lock().as_ref().filter(|_| is_yours),
            "asksForFile": is_yours && tab.as_ref().is_some_and(|tab| tab.asks_for_file()),
        })
    }

    fn takes_input(&self) -> bool {
        self.holding.lock().as_ref().is_some_and(Holding::takes_input)
    }

    async fn send_frames(&self) {
        let mut shown = self.shown.subscribe();
        loop {
            let tab = shown.borrow_and_update().clone();
            let streamed = async {
                let Some(tab) = tab else { return std::future::pending().await };
                let send = |frame: &Frame| {
                    let (image, Frame { width, height, .. }) = (frames::data_url(frame), frame);
                    self.tell(json!({
                        "news": "frame", "tab": tab.id, "image": image, "width": width, "height": height,
                    }));
                };
                // A tab that is between two pages refuses a screencast.
                let _ = frames::stream(&tab, &self.demand, send).await;
                sleep(LOOK_PAUSE).await;
            };
            tokio::select! {
                () = streamed => {}
                _ = shown.changed() => {}
            }
        }
    }

    async fn carry_out(&self, mut queue: mpsc::UnboundedReceiver<Message>) {
        let mut hands = None;
        loop {
            let message = tokio::select! {
                message = queue.recv() => message,
                () = self.session.control.until_free(), if hands.is_some() => {
                    hands = None;
                    continue;
                }
            };
            let Some(message) = message else { return };
            if let Err(Error { cause, .. }) = self.act_on(message, &mut hands).await {
                self.tell(json!({ "news": "fault", "cause": cause }));
            }
            self.look_now.notify_one();
        }
    }

    async fn act_on(&self, message: Message, hands: &mut Option<Hands>) -> Result<()> {
        let handover = || self.hub.questions.handover_in(&self.session);
        match message {
            Message::Take => {
                let holding = self.session.take_control(handover().and_then(|it| it.tab()))?;
                *self.holding.lock() = Some(holding);
            }
            Message::Release => *self.holding.lock() = None,
            Message::HandBack => {
                let holding = self.holding.lock().take().filter(Holding::is_current);
                *hands = None;
                if let Some(question) = holding.and(handover()) {
                    self.hub.questions.answer(
                        &question.id,
                        Some(Answer::Done),
                        Answerer::Transcript,
                    );
                }
            }
            Message::Input { tab, input } if self.takes_input() => {
                self.relay(tab, input, hands).await?
            }
            Message::CloseTab { tab } if self.takes_input() && self.own_tab(tab).is_some() => {
                self.session.tabs()?.browser.close_tab(tab).await?;
            }
            _ => {}
        }
        Ok(())
    }

    async fn relay(&self, id: TabId, input: PersonsInput, hands: &mut Option<Hands>) -> Result<()> {
        // It may have closed since its last picture.
        let Some(tab) = self.own_tab(id) else { return Ok(()) };
        hands.take_if(|hands| !Arc::ptr_eq(&hands.relay.tab, &tab));
        let Hands { relay, typing } = hands.get_or_insert_with(|| Hands {
            relay: InputRelay::new(tab),
            typing: Typing::new(&self.session),
        });
        let is_typing = typing.note(&input, relay).await;
        let may_open_select = match &input {
            PersonsInput::Key { key, .. } => !is_typing || key == " ",
            other => matches!(other, PersonsInput::Up { .. } | PersonsInput::Choose { .. }),
        };
        match &*self.holding.lock() {
            Some(holding) if holding.is_current() => {
                if !matches!(input, PersonsInput::Move { .. }) {
                    holding.note_input(id, is_typing);
                }
            }
            _ => return Ok(()),
        }
        let closes_prompt =
            matches!(input, PersonsInput::Dialog { .. } | PersonsInput::Choose { .. });
        let sent = relay.send(input).await;
        if may_open_select {
            let open_select = relay.open_select().await;
            *self.open_select.lock() = open_select;
        }
        if closes_prompt {
            *self.told.lock() = Value::Null;
        }
        sent.or_else(|error| if relay.tab.is_closed() { Ok(()) } else { Err(error) })
    }

    fn own_tab(&self, id: TabId) -> Option<Arc<Tab>> {
        self.session.tabs().ok()?.attached(id)
    }
}

//! A call's questions, put to the user through their MCP client.
//!
//! Up to revision 2025-11-25 the server sends a request while the call runs. From 2026-07-28 it
//! ends the call with a question, and the client repeats the call with the answer. The command is
//! suspended in between, so it never runs twice. The client's roots are asked for in the same way.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use rmcp::{
    RoleServer,
    model::{
        CallToolRequestParams, ClientResult, ElicitRequest, ElicitRequestParams, ElicitResult,
        ElicitationAction, InputRequest, InputRequiredResult, ProtocolVersion, ServerRequest,
    },
    service::{PeerRequestOptions, RequestContext},
};
use serde::Deserialize;
use serde_json::json;
use tokio::{
    sync::mpsc,
    time::{Instant, sleep},
};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use super::{
    Backend, ListedRoots, McpServer,
    roots::{RootsRequest, may_read_files},
};
use crate::{
    approval::{Front, Kind, Question, Update},
    base::error::{Code, Error, Result},
    dispatch::Reply,
    fronts::questions::{always_label, in_words, once_label},
    journal::{Answer, unix_milliseconds},
};

/// How long after its question's end a suspended call keeps its reply.
const TIME_TO_RETURN: Duration = Duration::from_secs(600);
/// Clients give up on a call after 60 s. This leaves time for the reply.
const LONGEST_WAIT: Duration = Duration::from_secs(45);
/// A client needs no person for this, and its later calls wait meanwhile.
const TIME_TO_LIST_ROOTS: Duration = Duration::from_secs(15);
/// A client that declines sooner than this has not shown the form to anyone.
const TIME_TO_READ: Duration = Duration::from_secs(1);
const QUESTION: &str = "question";
const ROOTS: &str = "roots";

pub enum Progress {
    Done(Reply),
    NeedsInput(InputRequiredResult),
    /// Its `requestState` is not one of ours, or not any more.
    Rejected(Error),
}

/// Dropping it cancels the command.
struct PendingCall {
    reply: AbortOnDropHandle<Reply>,
    updates: mpsc::UnboundedReceiver<Update>,
}

/// By a key that only the client was given.
#[derive(Clone, Default)]
pub struct SuspendedCalls(Arc<Mutex<HashMap<String, SuspendedCall>>>);

struct SuspendedCall {
    running: PendingCall,
    awaited: Awaited,
}

enum Awaited {
    Answer { question: Box<Question>, asked_at: Instant },
    Roots(RootsRequest),
}

impl<B: Backend> McpServer<B> {
    /// Starts or takes up a call, and runs it until its reply or a question that ends this request.
    pub(super) async fn advance(
        &self,
        call: CallToolRequestParams,
        request: &RequestContext<RoleServer>,
    ) -> Progress {
        let is_repeated = repeats_calls(request);
        let has_roots =
            B::TAKES_ROOTS && request.client_capabilities().is_some_and(|it| it.roots.is_some());
        let mut running = match call.request_state.clone() {
            Some(key) => match self.take_up(&key, call, request).await {
                Ok(running) => running,
                Err(error) => return Progress::Rejected(error),
            },
            None if has_roots && is_repeated && may_read_files(&call) => {
                // It starts now, so that no later call overtakes it.
                let (asking, roots) = self.roots.request();
                let running = self.start(call, request, roots);
                return Progress::NeedsInput(self.suspended.for_roots(running, asking));
            }
            None => {
                let client = (has_roots && !is_repeated).then(|| request.peer.clone());
                self.start(call, request, self.roots.current(client))
            }
        };
        let mut _shown = None;
        loop {
            let update = tokio::select! {
                biased;
                reply = &mut running.reply => {
                    let broken = |cause| Error::new(Code::HubUnavailable, format!("{cause}")).into();
                    return Progress::Done(reply.unwrap_or_else(broken));
                }
                Some(update) = running.updates.recv() => update,
            };
            match update {
                Update::Asks(question) if is_repeated => {
                    return Progress::NeedsInput(self.suspended.for_answer(running, question));
                }
                Update::Asks(question) => {
                    let settled = CancellationToken::new();
                    _shown = Some(settled.clone().drop_guard());
                    tokio::spawn(self.clone().elicit(*question, request.clone(), settled));
                }
                Update::Settled(_) => _shown = None,
                Update::Waits(_) | Update::Step(_) => {}
            }
        }
    }

    fn start(
        &self,
        call: CallToolRequestParams,
        request: &RequestContext<RoleServer>,
        roots: ListedRoots,
    ) -> PendingCall {
        let elicitation = request.client_capabilities().and_then(|client| client.elicitation);
        let has_forms = elicitation.is_some_and(|elicitation| elicitation.supports_form());
        let (mut front, updates) =
            Front::listening(None, has_forms && self.backend.speaks_for_user(request));
        front.asks_between_requests = front.can_ask && repeats_calls(request);
        front.ends_by = Some(Instant::now() + LONGEST_WAIT);
        let (backend, request) = (Arc::clone(&self.backend), request.clone());
        let (command, arguments) = (call.name.into(), call.arguments.unwrap_or_default().into());
        let reply = async move { backend.call(&request, command, arguments, front, roots).await };
        PendingCall { reply: AbortOnDropHandle::new(tokio::spawn(reply)), updates }
    }

    async fn take_up(
        &self,
        key: &str,
        call: CallToolRequestParams,
        request: &RequestContext<RoleServer>,
    ) -> Result<PendingCall, Error> {
        let speaks_for_user = self.backend.speaks_for_user(request);
        let suspended = speaks_for_user.then(|| self.suspended.0.lock().remove(key)).flatten();
        let SuspendedCall { running, awaited } = suspended.ok_or_else(|| {
            Error::new(Code::Unanswered, "no call waits for that answer")
                .progress("not started")
                .next_step("Call it again without requestState.")
        })?;
        let response = |name| call.input_responses.and_then(|mut responses| responses.remove(name));
        match awaited {
            Awaited::Roots(asking) => asking.answer(response(ROOTS)),
            Awaited::Answer { question, asked_at } => {
                let result = response(QUESTION).and_then(|it| serde_json::from_value(it).ok());
                let answer = result.and_then(|result| answer_in(&result, &question, asked_at));
                self.backend.answer(&question.id, answer).await;
            }
        }
        Ok(running)
    }

    /// Takes the form down again if the question is settled somewhere else.
    async fn elicit(
        self,
        question: Question,
        request: RequestContext<RoleServer>,
        settled: CancellationToken,
    ) {
        let form = ServerRequest::ElicitRequest(form_for(&question));
        let sent = request.peer.send_cancellable_request(form, PeerRequestOptions::no_options());
        let (asked_at, Ok(mut handle)) = (Instant::now(), sent.await) else {
            return self.backend.answer(&question.id, None).await;
        };
        match settled.run_until_cancelled(&mut handle.rx).await {
            Some(Ok(Ok(ClientResult::ElicitResult(result)))) => {
                self.backend.answer(&question.id, answer_in(&result, &question, asked_at)).await
            }
            Some(_) => self.backend.answer(&question.id, None).await,
            None => _ = handle.cancel(Some("it needs no answer any more".into())).await,
        }
    }
}

impl SuspendedCalls {
    fn for_answer(&self, running: PendingCall, question: Box<Question>) -> InputRequiredResult {
        let form = InputRequest::Elicitation(form_for(&question));
        let time_left =
            Duration::from_millis(question.expires_at.saturating_sub(unix_milliseconds()));
        let awaited = Awaited::Answer { question, asked_at: Instant::now() };
        let key = self.keep(SuspendedCall { running, awaited }, time_left + TIME_TO_RETURN);
        InputRequiredResult::new(Some([(QUESTION.into(), form)].into()), Some(key))
    }

    fn for_roots(&self, running: PendingCall, asking: RootsRequest) -> InputRequiredResult {
        let call = SuspendedCall { running, awaited: Awaited::Roots(asking) };
        let key = self.keep(call, TIME_TO_LIST_ROOTS);
        InputRequiredResult::new(Some([(ROOTS.into(), RootsRequest::input())].into()), Some(key))
    }

    /// Returns its key.
    fn keep(&self, call: SuspendedCall, time: Duration) -> String {
        let key = uuid::Uuid::new_v4().to_string();
        self.0.lock().insert(key.clone(), call);
        let (suspended, abandoned) = (self.clone(), key.clone());
        tokio::spawn(async move {
            sleep(time).await;
            suspended.0.lock().remove(&abandoned);
        });
        key
    }
}

fn repeats_calls(request: &RequestContext<RoleServer>) -> bool {
    request.protocol_version() >= Some(ProtocolVersion::V_2026_07_28)
}

/// Its one field is required and has no default, so a client cannot accept it unseen.
fn form_for(question: &Question) -> ElicitRequest {
    let field = match question.kind {
        Kind::Handover => json!({
            "type": "string",
            "title": "Are you done?",
            "enum": [Answer::Done, Answer::No],
            "enumNames": ["I'm done", "Decline"],
        }),
        Kind::Approval => json!({
            "type": "string",
            "title": "Allow it?",
            "enum": [Answer::Once, Answer::Always, Answer::No],
            "enumNames": [once_label(question), always_label(question), "No"],
        }),
    };
    let schema =
        json!({ "type": "object", "properties": { "answer": field }, "required": ["answer"] });
    let schema = serde_json::from_value(schema);
    ElicitRequest::new(ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: in_words(question),
        requested_schema: schema.expect("the schema is fixed"),
    })
}

/// `None` unless a person has answered.
fn answer_in(result: &ElicitResult, question: &Question, asked_at: Instant) -> Option<Answer> {
    match result.action {
        ElicitationAction::Accept => {
            let answer = Answer::deserialize(result.content.as_ref()?.get("answer")?).ok()?;
            question.takes(answer).then_some(answer)
        }
        ElicitationAction::Decline => (asked_at.elapsed() >= TIME_TO_READ).then_some(Answer::No),
        _ => None,
    }
}

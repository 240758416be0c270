//! The one owner of a tab's request interception. The browser keeps only the last set of patterns
//! that it was given, and takes only one answer for a request.
//!
//! Subscribers see the requests of the tab's own process. The session's rules hold in every frame.

use std::{collections::VecDeque, sync::Arc};

use futures_util::future::{BoxFuture, join_all};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::{mocking, prompts::is_for_app, rules::RequestRules, state::TabState};
use crate::{
    base::{browser_options::Login, error::Result},
    cdp::{Acknowledgement, CdpSession, protocol::*},
};

const MOST_REMEMBERED_LOGINS: usize = 200;

pub enum Verdict {
    /// As far as this subscriber is concerned. The next one is then asked.
    Continue,
    Abort,
}

pub trait Interceptor: Send + Sync {
    /// A `Fetch.RequestPattern` for what it wants to see. It is also shown what others want.
    fn pattern(&self) -> Value;

    /// The request waits until this resolves.
    fn decide(&self, request: &RequestPaused, is_main_frame: bool) -> BoxFuture<'static, Verdict>;
}

pub struct Interception {
    session: CdpSession,
    tab: watch::Sender<TabState>,
    pub rules: Arc<RequestRules>,
    demand: Mutex<Demand>,
}

/// Ending the interception lets each paused request go, so it lasts until both of these are empty.
#[derive(Default)]
struct Demand {
    subscribers: Vec<Subscribed>,
    unanswered: usize,
    /// The requests that were given a login, and by whom it was asked for.
    logins_given: VecDeque<(String, String)>,
}

struct Subscribed {
    interceptor: Arc<dyn Interceptor>,
    ended: CancellationToken,
}

/// Dropping it ends the subscription, and aborts the requests that it has yet to decide on.
pub struct Intercepting(Arc<Interception>, CancellationToken);

impl Interception {
    pub fn new(
        session: CdpSession,
        tab: watch::Sender<TabState>,
        rules: Arc<RequestRules>,
    ) -> Arc<Self> {
        Arc::new(Self { session, tab, rules, demand: Mutex::default() })
    }

    /// Once it has returned, no request passes the subscriber unseen.
    pub async fn subscribe(
        self: &Arc<Self>,
        interceptor: Arc<dyn Interceptor>,
    ) -> Result<Intercepting> {
        let ended = CancellationToken::new();
        let subscription = Intercepting(Arc::clone(self), ended.clone());
        let enabled = {
            let mut demand = self.demand.lock();
            demand.subscribers.push(Subscribed { interceptor, ended });
            self.enable(&demand)
        };
        enabled.await.map(|()| subscription)
    }

    /// For a process that is new to the tab.
    pub fn set_up(&self, session: &CdpSession) -> Vec<Acknowledgement> {
        let (patterns, mut sent) = (self.rules.patterns(), Vec::new());
        sent.extend((!patterns.is_empty()).then(|| enable(session, patterns)));
        if self.rules.has_insecure_hosts() {
            sent.push(session.acknowledged(EnableSecurity {}));
            sent.push(session.acknowledged(SetOverrideCertificateErrors { r#override: true }));
        }
        sent
    }

    /// Call it when the rules have changed. A frame that has gone meanwhile is no fault.
    pub async fn follow_rules(&self) -> Result<()> {
        let sessions = self.tab.borrow().frames.sessions();
        let frames = sessions.iter().filter(|session| **session != self.session);
        let frames: Vec<_> = frames.flat_map(|session| self.set_up(session)).collect();
        let own = {
            let demand = self.demand.lock();
            let mut own = self.set_up(&self.session);
            own.extend((!demand.subscribers.is_empty()).then(|| self.enable(&demand)));
            self.disable_if_unwanted(&demand);
            own
        };
        let (own, _) = tokio::join!(join_all(own), join_all(frames));
        own.into_iter().collect()
    }

    fn enable(&self, demand: &Demand) -> Acknowledgement {
        let patterns = demand.subscribers.iter().map(|each| each.interceptor.pattern());
        // Subscribers last for a command, so a redirect that is stopped is the agent's.
        let redirects = json!({ "resourceType": "Document", "requestStage": "Response" });
        let patterns = patterns.chain((!demand.subscribers.is_empty()).then_some(redirects));
        enable(&self.session, patterns.chain(self.rules.patterns()).collect())
    }

    /// If the browser does not obey, requests go on being paused, and are continued at once.
    fn disable_if_unwanted(&self, demand: &Demand) {
        if demand.subscribers.is_empty()
            && demand.unanswered == 0
            && self.rules.patterns().is_empty()
        {
            self.session.send_unchecked(DisableFetch {});
        }
    }

    /// Gives the login that the session has, once. Otherwise the page gets the refusal, and the
    /// agent is told, so that the browser's own prompt never opens.
    pub fn log_in(
        &self,
        AuthRequired { request_id, auth_challenge }: AuthRequired,
        source: &CdpSession,
    ) {
        let (given, attempt) = (
            &mut self.demand.lock().logins_given,
            (request_id.clone(), auth_challenge.source.clone()),
        );
        let login = self.rules.login_for(&auth_challenge).filter(|_| !given.contains(&attempt));
        let auth_challenge_response = match login {
            Some(Login { username, password }) => {
                given.push_front(attempt);
                given.truncate(MOST_REMEMBERED_LOGINS);
                json!({ "response": "ProvideCredentials", "username": username, "password": password })
            }
            None => {
                self.tab.send_modify(|state| state.prompts.note_challenge(auth_challenge));
                json!({ "response": "CancelAuth" })
            }
        };
        source.send_unchecked(ContinueWithAuth { request_id, auth_challenge_response });
    }

    pub fn judge_certificate(&self, error: CertificateError, source: &CdpSession) {
        let is_accepted = self.rules.accepts_certificate_of(&error.request_url);
        if !is_accepted {
            self.tab
                .send_modify(|state| state.prompts.refused_certificate = Some(error.error_type));
        }
        let action = if is_accepted { "continue" } else { "cancel" };
        source.send_unchecked(HandleCertificateError { event_id: error.event_id, action });
    }

    /// Asks the subscribers in the order in which they came.
    pub fn decide(self: &Arc<Self>, request: RequestPaused, source: &CdpSession) {
        if request.response_status_code.is_some() || request.response_error_reason.is_some() {
            return self.stop_redirect_to_app(request, source);
        }
        let source = source.clone();
        let is_main_frame = request.frame_id == self.tab.borrow().frames.main_id;
        let mut demand = self.demand.lock();
        demand.unanswered += 1;
        let ask = |each: &Subscribed| {
            (each.interceptor.decide(&request, is_main_frame), each.ended.clone())
        };
        let (verdicts, owner): (Vec<_>, _) =
            (demand.subscribers.iter().map(ask).collect(), Arc::clone(self));
        tokio::spawn(async move {
            owner.answer(request, &source, combined(verdicts).await).await;
            let mut demand = owner.demand.lock();
            demand.unanswered -= 1;
            owner.disable_if_unwanted(&demand);
        });
    }

    /// The browser would ask about it in a prompt, which takes the tab's input.
    fn stop_redirect_to_app(&self, response: RequestPaused, source: &CdpSession) {
        let RequestPaused { request_id, response_status_code, response_headers, .. } = response;
        let mut headers = response_headers.into_iter().flatten();
        let location = headers.find(|header| header.name.eq_ignore_ascii_case("location"));
        match location.filter(|to| is_for_app(&to.value)).zip(response_status_code) {
            Some((to, 300..400)) => {
                self.tab.send_modify(|state| state.prompts.stopped_app_link = Some(to.value));
                source.send_unchecked(FailRequest { request_id, error_reason: "Aborted" });
            }
            _ => source.send_unchecked(ContinueRequest { request_id, headers: None }),
        }
    }

    /// The browser refuses an answer to a request that the page has called off. One that it will
    /// not continue stays held, which its command tells as a load that has not come.
    async fn answer(&self, paused: RequestPaused, source: &CdpSession, verdict: Verdict) {
        if let Verdict::Continue = verdict {
            return mocking::answer(&self.rules, &self.tab, source, paused).await;
        }
        let RequestPaused { request_id, network_id, .. } = paused;
        let aborted = source.call(FailRequest { request_id, error_reason: "Aborted" }).await;
        let is_loading = |state: &TabState| {
            !state.closed && network_id.as_ref().is_some_and(|id| state.frames.is_fetching(id))
        };
        if aborted.is_err() && is_loading(&self.tab.borrow()) {
            self.session.send_unchecked(StopLoading {});
            // It must stay held until then. The wait also ends with the tab.
            let _ = self.tab.subscribe().wait_for(|state| !is_loading(state)).await;
        }
    }
}

fn enable(session: &CdpSession, patterns: Vec<Value>) -> Acknowledgement {
    session.acknowledged(EnableFetch { patterns: patterns.into(), handle_auth_requests: true })
}

async fn combined(verdicts: Vec<(BoxFuture<'static, Verdict>, CancellationToken)>) -> Verdict {
    for (verdict, ended) in verdicts {
        let verdict = tokio::select! {
            biased;
            verdict = verdict => verdict,
            () = ended.cancelled() => Verdict::Abort,
        };
        if let Verdict::Abort = verdict {
            return verdict;
        }
    }
    Verdict::Continue
}

impl Drop for Intercepting {
    fn drop(&mut self) {
        let Self(owner, ended) = self;
        ended.cancel();
        let mut demand = owner.demand.lock();
        demand.subscribers.retain(|each| !each.ended.is_cancelled());
        match demand.subscribers.is_empty() && owner.rules.patterns().is_empty() {
            true => owner.disable_if_unwanted(&demand),
            // Failing to narrow the patterns does no harm.
            false => drop(owner.enable(&demand)),
        }
    }
}

//! The one owner of a tab's request interception. The browser keeps only the last set of patterns
//! that it was given, and takes only one answer for a request.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::state::TabState;
use crate::{
    base::error::Result,
    cdp::{
        Acknowledgement, CdpSession,
        protocol::{
            ContinueRequest, DisableFetch, EnableFetch, FailRequest, RequestPaused, StopLoading,
        },
    },
};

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
    tab: watch::Receiver<TabState>,
    demand: Mutex<Demand>,
}

/// Ending the interception lets each paused request go, so it lasts until both of these are empty.
#[derive(Default)]
struct Demand {
    subscribers: Vec<Subscribed>,
    unanswered: usize,
}

struct Subscribed {
    interceptor: Arc<dyn Interceptor>,
    ended: CancellationToken,
}

/// Dropping it ends the subscription, and aborts the requests that it has yet to decide on.
pub struct Intercepting(Arc<Interception>, CancellationToken);

impl Interception {
    pub fn new(session: CdpSession, tab: watch::Receiver<TabState>) -> Arc<Self> {
        Arc::new(Self { session, tab, demand: Mutex::default() })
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

    fn enable(&self, demand: &Demand) -> Acknowledgement {
        let patterns = demand.subscribers.iter().map(|each| each.interceptor.pattern()).collect();
        self.session.acknowledged(EnableFetch { patterns })
    }

    /// If the browser does not obey, requests go on being paused, and are continued at once.
    fn disable_if_unwanted(&self, demand: &Demand) {
        if demand.subscribers.is_empty() && demand.unanswered == 0 {
            self.session.send_unchecked(DisableFetch {});
        }
    }

    /// Asks the subscribers in the order in which they came.
    pub fn decide(self: &Arc<Self>, request: RequestPaused) {
        let is_main_frame = request.frame_id == self.tab.borrow().frames.main_id;
        let mut demand = self.demand.lock();
        demand.unanswered += 1;
        let ask = |each: &Subscribed| {
            (each.interceptor.decide(&request, is_main_frame), each.ended.clone())
        };
        let (verdicts, owner): (Vec<_>, _) =
            (demand.subscribers.iter().map(ask).collect(), Arc::clone(self));
        tokio::spawn(async move {
            owner.answer(request, combined(verdicts).await).await;
            let mut demand = owner.demand.lock();
            demand.unanswered -= 1;
            owner.disable_if_unwanted(&demand);
        });
    }

    /// The browser refuses an answer to a request that the page has called off. One that it will
    /// not continue stays held, which its command tells as a load that has not come.
    async fn answer(
        &self,
        RequestPaused { request_id, network_id, .. }: RequestPaused,
        verdict: Verdict,
    ) {
        if let Verdict::Continue = verdict {
            return self.session.send_unchecked(ContinueRequest { request_id });
        }
        let aborted = self.session.call(FailRequest { request_id, error_reason: "Aborted" }).await;
        let is_loading = |state: &TabState| {
            !state.closed && network_id.as_ref().is_some_and(|id| state.frames.is_fetching(id))
        };
        if aborted.is_err() && is_loading(&self.tab.borrow()) {
            self.session.send_unchecked(StopLoading {});
            // It must stay held until then. The wait also ends with the tab.
            let _ = self.tab.clone().wait_for(|state| !is_loading(state)).await;
        }
    }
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
        match demand.subscribers.is_empty() {
            true => owner.disable_if_unwanted(&demand),
            // Failing to narrow the patterns does no harm.
            false => drop(owner.enable(&demand)),
        }
    }
}

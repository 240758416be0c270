//! The one owner of a tab's request interception. The browser keeps only the last set of patterns
//! that it was given, and takes only one answer for a request.

use std::{collections::HashSet, sync::Arc};

use futures_util::{FutureExt, future::BoxFuture};
use parking_lot::Mutex;
use serde_json::Value;

use crate::{
    base::error::Result,
    cdp::{
        Acknowledgement, CdpSession,
        protocol::{ContinueRequest, DisableFetch, EnableFetch, FailRequest, RequestPaused},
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
    subscribers: Mutex<Vec<Arc<dyn Interceptor>>>,
    /// The requests that have no verdict yet.
    undecided: Mutex<HashSet<String>>,
}

/// Dropping it ends the subscription, and with the last one the interception.
pub struct Intercepting(Arc<Interception>, Arc<dyn Interceptor>);

impl Interception {
    pub fn new(session: CdpSession) -> Arc<Self> {
        Arc::new(Self { session, subscribers: Mutex::default(), undecided: Mutex::default() })
    }

    /// Once it has returned, no request passes the subscriber unseen.
    pub async fn subscribe(
        self: &Arc<Self>,
        subscriber: Arc<dyn Interceptor>,
    ) -> Result<Intercepting> {
        let subscription = Intercepting(Arc::clone(self), Arc::clone(&subscriber));
        self.change(|subscribers| subscribers.push(subscriber)).await?;
        Ok(subscription)
    }

    fn change(&self, change: impl FnOnce(&mut Vec<Arc<dyn Interceptor>>)) -> Acknowledgement {
        let mut subscribers = self.subscribers.lock();
        change(&mut subscribers);
        if subscribers.is_empty() {
            // Ending the interception would let them go.
            let undecided: Vec<_> = self.undecided.lock().iter().cloned().collect();
            undecided.into_iter().for_each(|request_id| self.answer(request_id, Verdict::Abort));
            return self.session.acknowledged(DisableFetch {});
        }
        let patterns = subscribers.iter().map(|subscriber| subscriber.pattern()).collect();
        self.session.acknowledged(EnableFetch { patterns })
    }

    /// Asks the subscribers in the order in which they came.
    pub fn decide(self: &Arc<Self>, request: RequestPaused, is_main_frame: bool) {
        let subscribers = self.subscribers.lock();
        let verdicts: Vec<_> =
            subscribers.iter().map(|each| each.decide(&request, is_main_frame)).collect();
        let (owner, request_id) = (Arc::clone(self), request.request_id);
        self.undecided.lock().insert(request_id.clone());
        let mut decided = Box::pin(async move {
            for verdict in verdicts {
                if let Verdict::Abort = verdict.await {
                    return owner.answer(request_id, Verdict::Abort);
                }
            }
            owner.answer(request_id, Verdict::Continue);
        });
        // Most need no thought, and must not count as undecided if the last subscriber goes just now.
        if (&mut decided).now_or_never().is_none() {
            tokio::spawn(decided);
        }
    }

    /// It fails for a request that the page has called off. Any other then stays held, which its
    /// command tells as a load that did not come.
    fn answer(&self, request_id: String, verdict: Verdict) {
        let mut undecided = self.undecided.lock();
        match verdict {
            _ if !undecided.remove(&request_id) => {}
            Verdict::Continue => self.session.send_unchecked(ContinueRequest { request_id }),
            Verdict::Abort => {
                self.session.send_unchecked(FailRequest { request_id, error_reason: "Aborted" })
            }
        }
    }
}

impl Drop for Intercepting {
    fn drop(&mut self) {
        // If the browser does not obey, requests go on being paused, and are continued at once.
        drop(self.0.change(|subscribers| subscribers.retain(|other| !Arc::ptr_eq(other, &self.1))));
    }
}

//! Keeps a command to its permission while it runs, wherever the page leads it.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};

use super::Permission;
use crate::{
    base::error::{Error, Result},
    engine::{LoadDecision, Page},
};

pub struct LoadGuard {
    pub permission: Arc<Permission>,
    loads: mpsc::UnboundedSender<HeldLoad>,
    held: tokio::sync::Mutex<mpsc::UnboundedReceiver<HeldLoad>>,
    refusal: Mutex<Option<Error>>,
}

/// An address, and what lets it load. Dropping that calls the load off, and the tab stays where it was.
type HeldLoad = (String, oneshot::Sender<()>);

impl LoadGuard {
    pub fn new(permission: Permission) -> Self {
        let (loads, held) = mpsc::unbounded_channel();
        Self {
            permission: Arc::new(permission),
            loads,
            held: held.into(),
            refusal: Mutex::default(),
        }
    }

    /// Until the command ends, the tab loads no page that the permission does not cover.
    pub async fn watch(&self, page: &Page) -> Result<()> {
        let (permission, loads, tab) =
            (Arc::clone(&self.permission), self.loads.clone(), page.tab.id);
        let decision: LoadDecision = Arc::new(move |url| {
            let is_held = permission.check_reachable(url).is_err()
                || permission.is_new_payment_page(tab, url);
            is_held.then(|| {
                let (release, released) = oneshot::channel();
                let is_asked = loads.send((url.into(), release)).is_ok();
                Box::pin(async move { is_asked && released.await.is_ok() }) as BoxFuture<_>
            })
        });
        page.guard_loads(decision).await.map_err(|error| error.progress("not started"))
    }

    /// Runs the command, and beside it asks about the loads that are held.
    pub async fn accompany<T>(&self, work: impl Future<Output = T>) -> T {
        let ask = async {
            let mut held = self.held.lock().await;
            while let Some((url, release)) = held.recv().await {
                match self.permission.approve_load(&url).await {
                    // The page may have called it off meanwhile.
                    Ok(()) => _ = release.send(()),
                    Err(refusal) => *self.refusal.lock() = Some(refusal),
                }
            }
            std::future::pending().await
        };
        tokio::select! {
            done = work => done,
            never = ask => never,
        }
    }

    /// Why a load was called off, if one was.
    pub fn take_refusal(&self) -> Option<Error> {
        self.refusal.lock().take()
    }
}

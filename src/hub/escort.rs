//! Keeps a command to its pass while it runs, wherever the page leads it.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::mpsc;

use super::gate::{Pass, WAY_OUT};
use crate::{
    commands::{Effect, Gathered, Outcome, Spec},
    engine::{Checkpoint, HeldLoad, Tab},
    error::{Code, Error},
    report::Report,
};

pub struct Escort {
    pub pass: Arc<Pass>,
    loads: mpsc::UnboundedSender<HeldLoad>,
    held: tokio::sync::Mutex<mpsc::UnboundedReceiver<HeldLoad>>,
    refusal: Mutex<Option<Error>>,
}

impl Escort {
    pub fn new(pass: Pass) -> Self {
        let (loads, held) = mpsc::unbounded_channel();
        Self { pass: Arc::new(pass), loads, held: held.into(), refusal: Mutex::default() }
    }

    /// Until the command ends, the tab loads no page that the pass does not cover.
    pub fn watch(&self, tab: &Tab) {
        let (pass, id) = (Arc::downgrade(&self.pass), tab.id);
        let is_held = move |url: &str| {
            pass.upgrade().is_some_and(|pass| {
                pass.check_reachable(url).is_err() || pass.is_new_payment_page(id, url)
            })
        };
        tab.hold_loads(Checkpoint { is_held: Arc::new(is_held), loads: self.loads.clone() });
    }

    /// Runs the command, and beside it asks about the loads that are held.
    pub async fn accompany<T>(&self, work: impl Future<Output = T>) -> T {
        let ask = async {
            let mut held = self.held.lock().await;
            while let Some(load) = held.recv().await {
                match self.pass.approve_load(&load.url).await {
                    Ok(()) => load.release(),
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

    /// Tells of a load that was refused, and keeps a page that the pass does not cover out of the
    /// reply. A popup, the history and standalone mode can lead to one without a load to hold.
    pub fn conclude(&self, spec: Spec, outcome: &mut Outcome<Value>, gathered: &mut Gathered) {
        let mut refusal = self.refusal.lock().take();
        if let Some((tab, url)) = gathered.tab_id().zip(gathered.url()) {
            self.pass.note_arrival(tab, &url);
            let forbidden = self.pass.check_reachable(&url).err();
            if forbidden.is_some() || self.pass.is_new_payment_page(tab, &url) {
                withhold(gathered, forbidden.is_none());
                if spec.effect == Effect::Reads {
                    refusal = self.pass.check_tab(tab, &url).err();
                }
            }
            refusal = refusal.or(forbidden.map(|forbidden| forbidden.next_step(WAY_OUT)));
        }
        if let Some(mut refusal) = refusal {
            let done = match outcome.error.take() {
                // A load that failed has moved the command's own words into its error.
                Some(Error { code: Code::NavigationFailed, progress, .. }) => progress,
                Some(Error { progress, .. }) => {
                    refusal.progress = progress;
                    None
                }
                None => outcome.text.lines().next().map(String::from),
            };
            if let Some(done) = done.filter(|_| spec.effect != Effect::Reads && !spec.leaves_page) {
                refusal.progress = Some(format!("{done}, and the page that it led to is refused"));
            }
            gathered.report.view = None;
            *outcome = refusal.into();
        }
    }
}

fn withhold(gathered: &mut Gathered, is_payment_page: bool) {
    let Report { notices, moved_to, mut browser_news, .. } = std::mem::take(&mut gathered.report);
    browser_news.extend(
        is_payment_page.then(|| "not shown: a payment page; a command there asks the user".into()),
    );
    gathered.report =
        Report { notices, moved_to, browser_news, stated_change: true, ..Report::default() };
    gathered.shots.clear();
    gathered.is_withheld = true;
}

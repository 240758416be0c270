//! Waiting on request. Running out of time is an answer here, not an error.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use super::{Page, page::Settling, state::TabState};
use crate::{
    error::{Code, Result},
    report::{Node, changes::Changes},
};

const POLL_PAUSE: Duration = Duration::from_millis(40);

impl Page {
    /// Waits, across navigations, until a selector matches.
    pub async fn wait_for_element(
        &self,
        selector: &str,
        visible: bool,
        time: Duration,
    ) -> Result<Option<Node>> {
        // Hidden text is never what a wait for text means.
        let visible = visible || selector.starts_with("text=");
        let limit = Instant::now() + time;
        let found = loop {
            if self.tab.state.borrow().frames.fetching_url().is_none() {
                match self.matches(selector).await {
                    Ok((_, found))
                        if !found.candidates.is_empty() && (found.visible || !visible) =>
                    {
                        break found.candidates.into_iter().next();
                    }
                    Err(error) if error.code != Code::PageChanged => return Err(error),
                    _ => {}
                }
            }
            if Instant::now() >= limit {
                break None;
            }
            sleep_until(limit.min(Instant::now() + POLL_PAUSE)).await;
        };
        self.report_changes();
        Ok(found.map(|node| Node { place: None, ..node }))
    }

    /// Waits until the tab is somewhere that the agent has not been told of.
    pub async fn wait_for_navigation(&self, time: Duration) -> Result<bool> {
        self.start_watching(Settling::Started, Changes::default());
        let documents = self.tab.state.borrow().seen.documents;
        self.amend(|action| action.documents = documents);
        let has_moved = |state: &TabState| state.current() != state.seen;
        self.tab.until(Instant::now() + time, |state| has_moved(state) || state.is_blocked()).await;

        let moved = has_moved(&self.tab.state.borrow());
        if moved {
            self.settle().await;
        } else {
            self.tab.check_unblocked()?;
            self.report_changes();
        }
        Ok(moved)
    }

    /// Waits until no request has been in flight for `quiet`. Returns whether that happened.
    pub async fn wait_for_network_idle(&self, quiet: Duration, time: Duration) -> bool {
        let limit = Instant::now() + time;
        let is_idle = loop {
            if !self.tab.until(limit, |state| state.network.is_idle() || state.closed).await {
                break false;
            }
            let events = self.tab.state.borrow().network.events;
            let quiet_until = Instant::now() + quiet;
            let stirred = self
                .tab
                .until(quiet_until.min(limit), |state| state.network.events != events)
                .await;
            if !stirred || Instant::now() >= limit {
                break !stirred && quiet_until <= limit;
            }
        };
        self.report_changes();
        let pending = self.requests_in_flight();
        self.amend(|action| action.pending = pending);
        is_idle
    }

    /// A dialog ends the sleep, since nothing else can happen on the page.
    /// Returns how long it was.
    pub async fn sleep(&self, time: Duration) -> Duration {
        let began = Instant::now();
        self.tab.until(began + time, TabState::is_blocked).await;
        self.report_changes();
        began.elapsed().min(time)
    }
}

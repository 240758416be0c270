//! Waiting on request. Running out of time is an answer here, not an error.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use super::{
    locate::matches,
    page::{Page, Settling},
    settle::settle,
    tab::TabState,
};
use crate::{
    base::error::{Code, Result},
    report::{Node, changes::Changes},
};

const POLL_PAUSE: Duration = Duration::from_millis(40);

/// Waits, across navigations, until a selector matches.
pub async fn wait_for_element(
    page: &Page,
    selector: &str,
    visible: bool,
    time: Duration,
) -> Result<Option<Node>> {
    // Hidden text is never what a wait for text means.
    let visible = visible || selector.starts_with("text=");
    let limit = Instant::now() + time;
    let found = loop {
        if page.tab.state.borrow().frames.fetching_url().is_none() {
            match matches(page, selector).await {
                Ok((_, found)) if !found.candidates.is_empty() && (found.visible || !visible) => {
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
    page.report_changes();
    Ok(found.map(|node| Node { place: None, ..node }))
}

/// Waits until the tab is somewhere that the agent has not been told of.
pub async fn wait_for_navigation(page: &Page, time: Duration) -> Result<bool> {
    page.start_watching(Settling::Started, Changes::default());
    let documents = page.tab.state.borrow().seen.documents;
    page.amend(|action| action.documents = documents);
    let has_moved = |state: &TabState| state.current() != state.seen;
    page.tab.until(Instant::now() + time, |state| has_moved(state) || state.is_blocked()).await;

    let moved = has_moved(&page.tab.state.borrow());
    if moved {
        settle(page).await?;
    } else {
        page.tab.check_unblocked()?;
        page.report_changes();
    }
    Ok(moved)
}

/// Waits until no request has been in flight for `quiet`. Returns whether that happened.
pub async fn wait_for_network_idle(page: &Page, quiet: Duration, time: Duration) -> bool {
    let limit = Instant::now() + time;
    let is_idle = loop {
        if !page.tab.until(limit, |state| state.network.is_idle() || state.closed).await {
            break false;
        }
        let events = page.tab.state.borrow().network.events;
        let quiet_until = Instant::now() + quiet;
        let stirred =
            page.tab.until(quiet_until.min(limit), |state| state.network.events != events).await;
        if !stirred || Instant::now() >= limit {
            break !stirred && quiet_until <= limit;
        }
    };
    page.report_changes();
    let pending = page.requests_in_flight();
    page.amend(|action| action.pending = pending);
    is_idle
}

/// A dialog ends the sleep, since nothing else can happen on the page.
/// Returns how long it was.
pub async fn sleep(page: &Page, time: Duration) -> Duration {
    let began = Instant::now();
    page.tab.until(began + time, TabState::is_blocked).await;
    page.report_changes();
    began.elapsed().min(time)
}

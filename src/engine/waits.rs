//! Waiting on request. Running out of time is an answer here, not an error.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use super::{
    address_pattern::AddressPattern,
    locate::matches,
    page::{Page, Settling},
    settle::settle,
    tab::{Stage, TabState},
};
use crate::{
    base::error::{Code, Result},
    report::{Node, Refs, changes::Changes},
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

/// What `wait_for` waits for. `gone` is about the selector, or without one about the address.
pub struct Condition<'a> {
    pub selector: Option<&'a str>,
    pub visible: bool,
    pub gone: bool,
    pub url: Option<&'a str>,
}

pub enum Met {
    Found(Box<Node>),
    Gone,
    /// It was not there when the wait began.
    Absent,
    /// The address fits, and no selector was given.
    Arrived,
    /// Time ran out, with the address not as it should be.
    Elsewhere,
    /// Time ran out, with the element not as it should be.
    No,
}

pub async fn wait_until(page: &Page, condition: &Condition<'_>, time: Duration) -> Result<Met> {
    let pattern = condition.url.map(AddressPattern::new).transpose()?;
    let leaves = condition.gone && condition.selector.is_none();
    let (limit, mut was_unmet) = (Instant::now() + time, false);
    let met = loop {
        page.tab.check_unblocked()?;
        let fits = pattern.as_ref().is_none_or(|pattern| pattern.fits(&page.tab.url()) != leaves);
        let met = match condition.selector {
            _ if !fits => Met::Elsewhere,
            Some(selector) => look_for(page, selector, condition).await?,
            None => Met::Arrived,
        };
        match met {
            Met::No | Met::Elsewhere if Instant::now() < limit => was_unmet = true,
            Met::Absent if was_unmet => break Met::Gone,
            met => break met,
        }
        sleep_until(limit.min(Instant::now() + POLL_PAUSE)).await;
    };
    if matches!(met, Met::No | Met::Elsewhere) {
        page.report_changes();
    } else {
        // What comes in its place may still be on its way.
        watch_from_last_reply(page);
        settle(page).await?;
    }
    Ok(met)
}

async fn look_for(page: &Page, selector: &str, condition: &Condition<'_>) -> Result<Met> {
    let left_out = {
        let state = page.tab.state.borrow();
        // A document that is still coming lacks everything.
        let is_whole = state.frames.stage() >= Stage::Parsed;
        if state.frames.fetching_url().is_some() || (condition.gone && !is_whole) {
            return Ok(Met::No);
        }
        state.frames_left_out
    };
    if let Some(number) = Refs::parse(selector) {
        page.refs.resolve(number, page.tab.id)?;
    }
    let found = match matches(page, selector).await {
        Ok((_, found)) => found,
        Err(error) if error.code == Code::PageChanged => return Ok(Met::No),
        Err(error) if error.code == Code::StaleRef && condition.gone => return Ok(Met::Absent),
        Err(error) => return Err(error),
    };
    let must_show = condition.gone || condition.visible || selector.starts_with("text=");
    let node = found.candidates.into_iter().next().filter(|_| found.visible || !must_show);
    // It may be in a frame that did not answer.
    let has_seen_all = page.tab.state.borrow().frames_left_out == left_out;
    Ok(match node {
        Some(node) if !condition.gone => Met::Found(Node { place: None, ..node }.into()),
        None if condition.gone && has_seen_all => Met::Absent,
        _ => Met::No,
    })
}

fn watch_from_last_reply(page: &Page) {
    page.start_watching(Settling::Started, Changes::default());
    let documents = page.tab.state.borrow().seen.documents;
    page.amend(|action| action.documents = documents);
}

/// Waits until the tab is somewhere that the agent has not been told of.
pub async fn wait_for_navigation(page: &Page, time: Duration) -> Result<bool> {
    watch_from_last_reply(page);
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

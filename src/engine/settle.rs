//! Waits for what an action started.

use std::time::Duration;

use futures_util::future::try_join_all;
use serde_json::json;
use tokio::time::{Instant, timeout_at};

use super::{
    errors::is_departure,
    frames::{FRAME_PATIENCE, note_left_out, shown_frames},
    health::{SILENT_BROWSER, browser_answers_within, halt, while_leaving},
    page::{Action, Page, Settling},
    runtime::Runtime,
    tab::{Stage, TabState},
};
use crate::{
    base::error::{Code, Error, Result},
    report::text::{clip, one_line},
};

/// How long an action's work is waited for; for a new page, counted from when it is parsed.
const CAP: Duration = Duration::from_secs(5);
/// A document that streams, or that a script blocks, is shown as it is after this.
const LONGEST_PARSE: Duration = Duration::from_secs(10);
/// As many as a browser follows when a server gives them.
const MOST_REDIRECTS: u64 = 20;
/// It fits between giving up and the deadline.
const TIME_TO_ANSWER: Duration = Duration::from_secs(1);
/// A page may call off a navigation that it asked for, and no event says so.
const LONGEST_START: Duration = Duration::from_secs(1);

/// Waits until the action's navigation, requests, timers and animations are over.
pub async fn settle(page: &Page) -> Result<()> {
    let plan = page.action.lock().as_ref().map(|action| action.settling);
    let Some(settling) = plan.filter(|settling| *settling != Settling::Done) else { return Ok(()) };
    let pending = wait_out(page, settling).await;
    page.amend(|action| action.settling = Settling::Done);
    pending.map(|pending| page.amend(|action| action.pending = pending))
}

/// Returns what is still pending when it gives up.
pub async fn wait_out(page: &Page, settling: Settling) -> Result<Vec<String>> {
    let before = |action: &Action| (action.began_at, action.documents, action.frame.clone());
    let Some((began_at, mut documents, mut frame)) = page.action.lock().as_ref().map(before) else {
        return Ok(Vec::new());
    };
    let mut cap = page.within(CAP);
    let mut grace = settling == Settling::AfterInput;
    let (mut unloaded, first_document) = (None, documents);
    loop {
        if let Some(url) = wait_for_document(page).await? {
            if !browser_answers_within(&page.tab, TIME_TO_ANSWER).await {
                return Err(Error::new(Code::Timeout, SILENT_BROWSER)
                    .next_step("Look at the page before you repeat it."));
            }
            return Ok(vec![format!("navigation to {url}")]);
        }
        if page.tab.state.borrow().is_blocked() {
            return Ok(Vec::new());
        }
        let now_at = page.tab.state.borrow().frames.documents;
        if now_at > first_document + MOST_REDIRECTS {
            let is_stopped = halt(&page.tab).await;
            return Err(keeps_redirecting(&page.tab.url(), is_stopped));
        }
        let moved_on = |state: &TabState| {
            state.is_blocked() || state.frames.is_navigating() || state.frames.documents != now_at
        };
        if now_at != documents {
            (documents, frame, grace) = (now_at, None, false);
            let reached =
                |stage| move |state: &TabState| state.frames.stage() >= stage || moved_on(state);
            if !page.tab.until(page.within(LONGEST_PARSE), reached(Stage::Parsed)).await {
                return Ok(vec!["the rest of the document".into()]);
            }
            cap = page.within(CAP);
            if settling == Settling::UntilParsed && !moved_on(&page.tab.state.borrow()) {
                return Ok(Vec::new());
            }
            let loaded = page.tab.until(cap, reached(Stage::Loaded)).await;
            unloaded = (!loaded).then(|| page.requests_in_flight());
        }

        let pending = tokio::select! {
            biased;
            () = page.tab.when(moved_on) => None,
            pending = page.unless_left(settle_frames(page, frame.as_ref(), cap, grace)) => pending?,
        };
        grace = false;
        let is_late = Instant::now() >= page.limits.give_up.at();
        if moved_on(&page.tab.state.borrow()) && !is_late {
            continue;
        }
        let is_loading = |state: &TabState| {
            state.network.is_loading_code_since(began_at)
                || state.frames.has_frame_loading_since(began_at)
        };
        if !is_loading(&page.tab.state.borrow()) {
            return Ok(unloaded.or(pending).unwrap_or_default());
        }
        let has_loaded = |state: &TabState| !is_loading(state) || moved_on(state);
        if Instant::now() >= cap || !page.tab.until(cap, has_loaded).await {
            return Ok(page.requests_in_flight());
        }
    }
}

/// Waits while the main frame is between documents. Returns the address that is overdue.
pub async fn wait_for_document(page: &Page) -> Result<Option<String>> {
    let is_taken_up = |state: &TabState| {
        state.is_blocked() || !state.frames.main().is_some_and(|frame| frame.requested)
    };
    if !page.tab.until(page.within(LONGEST_START), is_taken_up).await {
        page.tab.state.send_modify(|state| state.frames.main_mut().requested = false);
    }
    let has_arrived =
        |state: &TabState| state.is_blocked() || state.frames.fetching_url().is_none();
    let arrived =
        while_leaving(&page.tab, page.limits.give_up.run(page.tab.when(has_arrived))).await?;
    Ok(page.tab.state.borrow().frames.fetching_url().filter(|_| arrived.is_none()))
}

/// The frame that got the input goes first, since the others react to it.
async fn settle_frames(
    page: &Page,
    acted_in: Option<&Runtime>,
    cap: Instant,
    grace: bool,
) -> Result<Vec<String>> {
    let settle = async |runtime: &Runtime, leads: bool| {
        let limit = cap.saturating_duration_since(Instant::now()).as_millis();
        let options = json!([{ "limit": limit, "grace": grace && leads, "drawn": leads }]);
        let settled = runtime.call::<Vec<String>>("settle", options);
        match timeout_at(cap.max(Instant::now()) + FRAME_PATIENCE, settled).await {
            // A frame may go, and the page stay.
            Ok(Err(error)) if is_departure(&error) && !runtime.is_main() => Ok(Vec::new()),
            Ok(Err(_)) if !leads && !runtime.is_main() => {
                note_left_out(&page.tab);
                Ok(Vec::new())
            }
            Ok(settled) => settled,
            Err(_) if runtime.is_main() => Ok(vec!["the page, which is busy".to_owned()]),
            Err(_) => {
                note_left_out(&page.tab);
                Ok(Vec::new())
            }
        }
    };
    let lead = match acted_in {
        Some(frame) => frame.clone(),
        None => page.main().await?,
    };
    let mut pending = settle(&lead, true).await?;
    let mut others = shown_frames(&page.tab).await?;
    others.retain(|other| other.world.document != lead.world.document);
    pending.extend(try_join_all(others.iter().map(|other| settle(other, false))).await?.concat());
    pending.dedup();
    Ok(pending)
}

fn keeps_redirecting(url: &str, is_stopped: bool) -> Error {
    let ending = if is_stopped { "and was stopped" } else { "so far" };
    let cause = format!(
        "the page keeps redirecting, over {MOST_REDIRECTS} times {ending}: {}",
        one_line(&clip(url, 200))
    );
    Error::new(Code::NavigationFailed, cause).next_step("Navigate elsewhere, or close the tab.")
}

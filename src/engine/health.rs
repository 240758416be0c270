//! Finding out what holds a tab up, and ending it.

use std::{pin::pin, time::Duration};

use tokio::time::{Instant, timeout};

use super::tab::{LONGEST_SILENCE, Stage, Tab, TabState};
use crate::{
    base::error::{Code, Error, Result},
    cdp::protocol::{CrashPage, Evaluate, GetHistory, StopLoading, TerminateExecution},
};

/// A page that takes longer than this to answer a trifle is running a script that does not end.
pub const SIGN_OF_LIFE: Duration = Duration::from_millis(500);

/// For what the browser answers whatever the page does.
const TIME_TO_OBEY: Duration = Duration::from_secs(2);

/// Long enough for a busy machine to start the next page's process.
const LONGEST_LEAVING: Duration = Duration::from_secs(5);
pub const SILENT_BROWSER: &str = "the browser does not answer";
const MOST_STOPS: usize = 3;
const MOST_HALTS: usize = 20;

/// After a deadline: ends what holds the tab up, so that the next command can work. Returns what
/// that was.
pub async fn unstick(tab: &Tab) -> Option<String> {
    if tab.state.borrow().is_blocked() {
        return None;
    }
    let is_leaving = tab.state.borrow().frames.fetching_url().is_some();
    if !is_leaving && answers_within(tab, SIGN_OF_LIFE).await {
        return None;
    }
    if !browser_answers_within(tab, TIME_TO_OBEY).await {
        return Some(SILENT_BROWSER.into());
    }
    let is_up_to_server = |state: &TabState| state.frames.awaits_page_since().is_none();
    if is_leaving && tab.until(Instant::now() + SIGN_OF_LIFE, is_up_to_server).await {
        let url = tab.state.borrow().frames.fetching_url()?;
        return Some(match timeout(TIME_TO_OBEY, tab.session.call(StopLoading {})).await {
            Ok(Ok(_)) => format!("{url:.200} did not answer, and loading it was stopped"),
            _ => format!("{url:.200} did not answer"),
        });
    }
    if stop_script(tab).await {
        return Some("a script kept the page busy, and was stopped".into());
    }
    tab.state.send_modify(|state| state.is_hung = true);
    Some("the page is busy, and cannot be stopped".into())
}

/// Runs a wait for a navigation, and stops the old page's script if that holds the navigation up.
/// Where it cannot be stopped this fails, and the tab counts as hung.
pub async fn while_leaving<T>(tab: &Tab, wait: impl Future<Output = T>) -> Result<T> {
    let watch = async {
        for patience in std::iter::once(LONGEST_LEAVING).chain([TIME_TO_OBEY; MOST_STOPS]) {
            until_held_up_for(tab, patience).await;
            if !browser_answers_within(tab, TIME_TO_OBEY).await {
                return std::future::pending().await;
            }
            // Noted first, since the navigation may be over before the browser has answered.
            tab.state.send_modify(|state| state.has_ended_page = true);
            if !stop_script(tab).await {
                break;
            }
        }
        tab.state.send_modify(|state| (state.is_hung, state.has_ended_page) = (true, false));
    };
    tokio::select! {
        biased;
        done = wait => Ok(done),
        () = watch => Err(Error::new(Code::Timeout, "the page hangs as it is being left, and cannot be stopped")
            .next_step("Navigating or reloading ends it.")),
    }
}

async fn until_held_up_for(tab: &Tab, time: Duration) {
    let held_since =
        |state: &TabState| state.frames.awaits_page_since().filter(|_| !state.is_blocked());
    loop {
        tab.when(|state| held_since(state).is_some()).await;
        let since = held_since(&tab.state.borrow());
        if !tab.until(Instant::now() + time, |state| held_since(state) != since).await
            && since.is_some()
        {
            return;
        }
    }
}

/// Stops a page that keeps moving on, and returns whether it came to rest. Between two documents
/// the browser refuses, and a page that was just arriving survives a stop.
pub async fn halt(tab: &Tab) -> bool {
    for _ in 0..MOST_HALTS {
        let documents = tab.state.borrow().frames.documents;
        let is_taken = tab.session.call(StopLoading {}).await.is_ok();
        let has_answered = answers_within(tab, SIGN_OF_LIFE).await;
        let frames = &tab.state.borrow().frames;
        let is_at_rest = !frames.is_navigating() && frames.stage() == Stage::Loaded;
        if is_taken && has_answered && is_at_rest && frames.documents == documents {
            return true;
        }
    }
    false
}

/// It may refuse, which is an answer too.
pub async fn browser_answers_within(tab: &Tab, time: Duration) -> bool {
    timeout(time, tab.session.call(GetHistory {})).await.is_ok()
}

/// Ends the process of a page that holds up its successor, since no other page could follow that.
pub async fn end_process(tab: &Tab) {
    // The browser ends no page from which a navigation has yet to start.
    tab.session.send_unchecked(StopLoading {});
    let refused = tab.session.call(CrashPage {});
    // A page that obeys gives no answer, and the tab tells of its crash.
    let _ = timeout(LONGEST_SILENCE, tab.unless_blocked(refused)).await;
}

pub async fn answers_within(tab: &Tab, time: Duration) -> bool {
    let trifle = tab.session.call(Evaluate { expression: "0".into(), ..Evaluate::default() });
    timeout(time, tab.unless_blocked(trifle)).await.is_ok()
}

/// An extension's debugger is not allowed to.
async fn stop_script(tab: &Tab) -> bool {
    matches!(timeout(TIME_TO_OBEY, tab.session.call(TerminateExecution {})).await, Ok(Ok(_)))
}

pub async fn stop_for_good(tab: &Tab) {
    // Queued now, it runs as soon as the script has stopped, before a timer starts it again.
    let expression = "for (let id = setTimeout(() => {}); id > 0; id--) clearTimeout(id)".into();
    let mut cleared = pin!(tab.session.call(Evaluate { expression, ..Evaluate::default() }));
    for _ in 0..MOST_STOPS {
        if !stop_script(tab).await || timeout(SIGN_OF_LIFE, &mut cleared).await.is_ok() {
            return;
        }
    }
}

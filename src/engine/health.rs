//! Finding out what holds a tab up, and ending it.

use std::{pin::pin, time::Duration};

use tokio::time::timeout;

use super::tab::Tab;
use crate::cdp::protocol::{Evaluate, GetHistory, StopLoading, TerminateExecution};

/// A page that takes longer than this to answer a trifle is running a script that does not end.
pub const SIGN_OF_LIFE: Duration = Duration::from_millis(500);

/// For what the browser answers whatever the page does.
const TIME_TO_OBEY: Duration = Duration::from_secs(2);

const MOST_STOPS: usize = 3;

/// After a deadline: ends what holds the tab up, so that the next command can work.
/// Returns what that was.
pub async fn unstick(tab: &Tab) -> Option<String> {
    if tab.state.borrow().is_blocked() {
        return None;
    }
    let fetching = tab.state.borrow().frames.fetching_url();
    if let Some(url) = fetching {
        let stopped = timeout(TIME_TO_OBEY, tab.session.call(StopLoading {})).await;
        return Some(match stopped {
            Ok(Ok(_)) => format!("{url:.200} did not answer, and loading it was stopped"),
            Ok(Err(_)) => format!("{url:.200} did not answer"),
            Err(_) => "the browser does not answer".into(),
        });
    }
    if answers_within(tab, SIGN_OF_LIFE).await {
        return None;
    }
    if timeout(TIME_TO_OBEY, tab.session.call(GetHistory {})).await.is_err() {
        return Some("the browser does not answer".into());
    }
    if stop_script(tab).await {
        return Some("a script kept the page busy, and was stopped".into());
    }
    tab.state.send_modify(|state| state.is_hung = true);
    Some("the page is busy, and cannot be stopped".into())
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

//! Getting a tab back from a page that has crashed or does not answer.

use std::time::Duration;

use serde_json::json;
use tokio::time::{Instant, sleep, timeout};

use super::{
    errors::mute_page,
    health::{answers_within, end_process, stop_for_good, unstick, while_leaving},
    input::release_leftovers,
    page::{Page, Settling},
    receipts::loses_input_by,
    settle::{settle, wait_for_document},
    tab::{LONGEST_SILENCE, TabState},
};
use crate::{
    base::{
        error::{Code, Error, Result},
        tabs::BLANK,
    },
    cdp::protocol::*,
    report::changes::Changes,
};

const TIME_TO_BEGIN: Duration = Duration::from_secs(1);
/// The browser first asks the system which app a link is for.
const TIME_TO_ASK: Duration = Duration::from_secs(5);
const POLL_PAUSE: Duration = Duration::from_millis(10);

/// Reloads a page that has crashed, or that still hangs as it did at an earlier deadline.
pub async fn recover(page: &Page) -> Result<()> {
    let tab = &page.tab;
    if tab.has_crashed() {
        return revive(page, Code::TabCrashed, "had crashed").await;
    }
    if !tab.state.borrow().is_hung {
        return Ok(());
    }
    if !is_stuck(page).await {
        tab.state.send_modify(|state| state.is_hung = false);
        return Ok(());
    }
    // What the user has in a tab of their own is not thrown away unasked.
    let is_users = tab.state.borrow().is_users;
    if is_users {
        Err(mute_page(tab.id))
    } else {
        revive(page, Code::Timeout, "did not answer").await
    }
}

async fn is_stuck(page: &Page) -> bool {
    let answers = async { Ok(answers_within(&page.tab, LONGEST_SILENCE).await) };
    let is_known = {
        let state = page.tab.state.borrow();
        state.is_mute || state.is_stuck_leaving()
    };
    is_known
        || (page.tab.url() != BLANK && matches!(page.unless_left(answers).await, Ok(Some(false))))
}

/// Before a navigation. The next page of its site would wait for ever in a stuck page's
/// process, but a blank page gets another. Returns whether the tab had to go there.
pub async fn escape_if_stuck(page: &Page) -> Result<bool> {
    let tab = &page.tab;
    if !is_stuck(page).await {
        return escape_prompt(page).await;
    }
    if tab.is_responsive() {
        // The browser would wait for the page's leave warning.
        stop_for_good(tab).await;
    }
    let had_crashed = tab.has_crashed();
    go_blank(page).await?;
    tab.state.send_modify(|state| state.has_ended_page |= !had_crashed);
    Ok(true)
}

/// The browser closes a prompt when the tab leaves the site, but only once it has opened it.
async fn escape_prompt(page: &Page) -> Result<bool> {
    let mut suspected_until = None;
    page.tab.state.send_if_modified(|state| {
        let has_lost_input = std::mem::take(&mut state.prompts.has_lost_input);
        let asked = state.prompts.app_link.take().map(|(_, asked)| asked + TIME_TO_ASK);
        suspected_until = asked.or(has_lost_input.then(Instant::now));
        false
    });
    let Some(deadline) = suspected_until else { return Ok(false) };
    // A page that cannot say is left in the usual way.
    let is_open = loses_input_by(page, deadline).await.unwrap_or(false);
    if is_open {
        go_blank(page).await?;
        page.tab.state.send_modify(|state| state.prompts.has_lost_input = false);
    }
    Ok(is_open)
}

async fn go_blank(page: &Page) -> Result<()> {
    let tab = &page.tab;
    if tab.state.borrow().is_stuck_leaving() {
        end_process(tab).await;
    }
    tab.state.send_modify(|state| (state.crashed, state.is_hung) = (false, false));
    let left = tab.session.call(Navigate { url: BLANK.into() });
    let is_over = |state: &TabState| match state.is_mute {
        true => state.closed || state.dialog.is_some(),
        false => state.is_blocked() || state.frames.place().url == BLANK,
    };
    let arrived = async {
        tab.when(is_over).await;
        // The page tells of it before the browser knows, which would drop our next navigation.
        while tab.check_unblocked().is_ok() && !matches!(tab.present_url().await, Ok(None)) {
            sleep(POLL_PAUSE).await;
        }
    };
    // Its answer may never come, but a refusal does.
    let left = async {
        match left.await {
            Err(refusal) if refusal.code == Code::BrowserError => refusal,
            _ => std::future::pending().await,
        }
    };
    let arrived = async {
        tokio::select! {
            () = arrived => tab.check_unblocked(),
            refusal = left => Err(refusal),
        }
    };
    match page.limits.give_up.run(arrived).await {
        Some(arrived) => arrived,
        None => Err(Error::new(Code::Timeout, format!("tab {} cannot leave its page", tab.id))
            .next_step("Close the tab, and open another.")),
    }
}

/// Loads the page again, without sending a form a second time.
async fn revive(page: &Page, code: Code, fault: &str) -> Result<()> {
    let (tab, url) = (&page.tab, page.tab.url());
    let is_posted = tab.state.borrow().frames.main().and_then(|main| main.is_posted);
    match is_posted {
        Some(true) => {
            let cause = format!("the page {fault}, and was the answer to a form");
            let next_step = "Navigate to another; reloading sends that form again.";
            return Err(Error::new(code, cause).next_step(next_step));
        }
        Some(false) if tab.has_crashed() => {
            start(page, Reload { ignore_cache: false }, Settling::Started).await?;
        }
        _ => {
            go_blank(page).await?;
            load_afresh(page, url).await?;
        }
    }
    settle(page).await?;
    // The command has yet to act.
    *page.action.lock() = None;
    tab.check_unblocked()?;
    tab.note(format!("tab: its page {fault}, so it was reloaded"));
    let failure = tab.state.borrow().frames.place().failure;
    failure.map_or(Ok(()), |failure| {
        Err(Error::new(Code::NavigationFailed, format!("it did not load: {failure}"))
            .next_step("Check that its server is running."))
    })
}

/// After an escape. An entry of the history would lead back into the stuck process.
pub async fn load_afresh(page: &Page, url: String) -> Result<()> {
    start(page, Navigate { url }, Settling::Started).await.map(drop)
}

/// Recovers the page, waits for a navigation that is under way, and fails if the page
/// cannot answer.
pub async fn ensure_responsive(page: &Page) -> Result<()> {
    until_responsive(page).await.map_err(|error| match error.code {
        Code::DialogOpen => error,
        _ => error.progress("not started"),
    })
}

async fn until_responsive(page: &Page) -> Result<()> {
    recover(page).await?;
    let has_woken = |state: &TabState| !state.is_mute || state.closed || state.crashed;
    page.tab.until(page.within(page.limits.patience()), has_woken).await;
    if wait_for_document(page).await?.is_some()
        && let Some(cause) = unstick(&page.tab).await
    {
        return Err(
            Error::new(Code::Timeout, cause).next_step("The tab is where it was; try again.")
        );
    }
    page.tab.check_unblocked()?;
    release_leftovers(page).await
}

/// Returns `None` if a dialog holds the browser's answer up.
pub async fn start<M: Method>(
    page: &Page,
    method: M,
    settling: Settling,
) -> Result<Option<M::Reply>> {
    // Leaving is the way out of a hung or crashed page, so the old one need not answer.
    let begun = async { page.main().await?.run("beginNavigation", json!([])).await };
    // A blank page has no work to tell apart, and starting a runtime there takes time.
    if page.tab.url() != BLANK {
        // Without it, a move within the document only has its effects waited for less exactly.
        let _ = timeout(TIME_TO_BEGIN, page.unless_left(begun)).await;
    }
    page.tab.state.send_modify(|state| state.crashed = false);
    page.tab.check_unblocked()?;
    page.start_watching(settling, Changes::default());
    page.tab.state.send_modify(|state| state.frames.main_mut().requested = true);
    match while_leaving(&page.tab, page.tab.unless_blocked(page.tab.session.call(method))).await? {
        Err(error) if error.code == Code::DialogOpen => Ok(None),
        answer => answer.map(Some),
    }
}

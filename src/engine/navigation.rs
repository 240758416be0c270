//! Loading pages, and moving through the tab's history.

use std::{iter::successors, time::Duration};

use super::{
    health::{browser_answers_within, halt, unstick},
    page::{Page, Settling},
    prompts::hear_challenges,
    recovery::{escape_if_stuck, load_afresh, start},
    settle::settle,
    tab::{LONGEST_SILENCE, NO_LOGIN, TabState},
};
use crate::{
    base::{
        error::{Code, Error, Result},
        tabs::BLANK,
    },
    cdp::protocol::{GetHistory, Method, Navigate, NavigateToEntry, Navigated, Reload},
    report::changes::Changes,
};

/// A tab that a script opens blank, to write into, never gets a document.
const LONGEST_BLANK: Duration = Duration::from_millis(300);
/// One that is opened for an address does, though a busy browser may be slow to begin.
const LONGEST_START: Duration = Duration::from_secs(5);
const MOST_ATTEMPTS: usize = 4;

/// Loads a URL. Returns whether it turned out to be a download.
pub async fn navigate(page: &Page, url: &str, until_parsed: bool) -> Result<bool> {
    let is_download = despite_hang(page, || load(page, url, until_parsed)).await?;
    if page.tab.state.borrow().frames.place().failure.as_deref() != Some(NO_LOGIN) {
        return Ok(is_download);
    }
    // The error does not say whether it is the server or a proxy that asks.
    let _hearing = hear_challenges(&page.tab).await?;
    load(page, url, until_parsed).await
}

/// A page may hang only once it is being left. A second attempt then ends it first.
async fn despite_hang<T, F: Future<Output = Result<T>>>(
    page: &Page,
    attempt: impl Fn() -> F,
) -> Result<T> {
    match Box::pin(attempt()).await {
        Err(_) if page.tab.state.borrow().is_stuck_leaving() => Box::pin(attempt()).await,
        done => done,
    }
}

async fn load(page: &Page, url: &str, until_parsed: bool) -> Result<bool> {
    let settling = if until_parsed { Settling::UntilParsed } else { Settling::Started };
    escape_if_stuck(page).await?;
    for _ in 0..MOST_ATTEMPTS {
        let navigated = start(page, Navigate { url: url.into() }, settling).await?;
        // Any other error brings an error page, which the report tells of.
        let is_aborted = |it: &Navigated| it.error_text.as_deref() == Some("net::ERR_ABORTED");
        let Some(aborted) = navigated.filter(is_aborted) else {
            return arrive(page).await.map(|()| false);
        };
        page.tab.state.send_modify(|state| state.frames.main_mut().requested = false);
        if aborted.is_download == Some(true) {
            return Ok(true);
        }
        if let Some(fault) = page.tab.state.borrow().prompts.refused_certificate.clone() {
            let cause = format!("{url:.200} has a certificate that is not trusted (net::{fault})");
            return Err(Error::new(Code::NavigationFailed, cause)
                .next_step("For a server that they know, the user can pass --insecure-host."));
        }
        if !was_overtaken(page, &aborted).await {
            let cause = format!("{url:.200} gave no page to show (net::ERR_ABORTED)");
            return Err(
                Error::new(Code::NavigationFailed, cause).next_step("The tab is where it was.")
            );
        }
        halt(&page.tab).await;
    }
    let cause = format!("{url:.200} was not loaded: each time, the tab was sent elsewhere first");
    Err(Error::new(Code::NavigationFailed, cause).next_step("Open it in a new tab."))
}

/// In the user's browser, a page's own navigation cancels ours.
async fn was_overtaken(page: &Page, ours: &Navigated) -> bool {
    // By its answer the browser has told of the other one.
    browser_answers_within(&page.tab, LONGEST_SILENCE).await;
    let state = page.tab.state.borrow();
    let last = state.frames.main().and_then(|main| main.last_started.as_ref());
    last.zip(ours.loader_id.as_ref()).is_some_and(|(last, ours)| last != ours)
}

/// Goes back (-1) or forward (1). Returns whether there was a page to go to.
pub async fn traverse(page: &Page, step: isize) -> Result<bool> {
    let history = page.tab.session.call(GetHistory {}).await?;
    let indices = successors(Some(history.current_index), |at| at.checked_add_signed(step));
    let mut entries = indices.skip(1).map_while(|index| history.entries.get(index));
    // The blank page that a tab starts with, or that it escaped to, is nothing to go to.
    let Some(entry) = entries.find(|entry| entry.url != BLANK) else { return Ok(false) };
    let method = NavigateToEntry { entry_id: entry.id };
    despite_hang(page, || revisit(page, &entry.url, method.clone())).await.map(|()| true)
}

/// As a browser does, it asks before it sends a form again.
pub async fn reload(page: &Page, ignore_cache: bool) -> Result<()> {
    page.tab
        .check_unblocked()
        .or_else(|error| if error.code == Code::DialogOpen { Err(error) } else { Ok(()) })?;
    if !may_send_form_again(page).await? {
        return reload_unasked(page, ignore_cache).await;
    }
    page.tab.state.send_modify(|state| state.prompts.resend = Some(ignore_cache));
    let cause =
        "dialog: resend (this page is the answer to a form, and reloading sends that form again)";
    Err(Error::new(Code::DialogOpen, cause)
        .progress("not reloaded")
        .next_step("Accept it with browser_dialog to send it, or dismiss it and navigate."))
}

pub async fn may_send_form_again(page: &Page) -> Result<bool> {
    let is_posted = page.tab.state.borrow().frames.main().and_then(|main| main.is_posted);
    if let Some(is_posted) = is_posted {
        return Ok(is_posted);
    }
    // It came before the engine did. The history does not tell by which method.
    let history = page.tab.session.call(GetHistory {}).await?;
    Ok(history
        .entries
        .get(history.current_index)
        .is_some_and(|it| it.transition_type == "form_submit"))
}

pub async fn reload_unasked(page: &Page, ignore_cache: bool) -> Result<()> {
    let url = page.tab.url();
    despite_hang(page, || revisit(page, &url, Reload { ignore_cache })).await
}

/// Goes to a page of the history, or where the present one is stuck, to its address.
async fn revisit(page: &Page, url: &str, method: impl Method) -> Result<()> {
    match escape_if_stuck(page).await? {
        true => load_afresh(page, url.into()).await?,
        false => _ = start(page, method, Settling::Started).await?,
    }
    arrive(page).await
}

/// For a tab that a page has just opened: has the reply wait for its first page and show it.
pub async fn report_first_page(page: &Page, opener: &Page) {
    page.start_watching(Settling::Started, Changes::default());
    page.amend(|action| action.documents = 0);
    let has_begun = |state: &TabState| {
        state.is_blocked() || state.frames.is_navigating() || state.frames.place().url != BLANK
    };
    let has_address = opener.tab.state.borrow().window_has_address;
    let patience = if has_address { LONGEST_START } else { LONGEST_BLANK };
    page.tab.until(page.within(patience), has_begun).await;
    page.report_view();
}

async fn arrive(page: &Page) -> Result<()> {
    settle(page).await?;
    if page.tab.dialog().is_some_and(|dialog| dialog.kind == "beforeunload") {
        return Err(Error::new(
            Code::DialogOpen,
            "not left yet: the page warns of unsaved changes",
        )
        .next_step("Accept its dialog to leave, or dismiss it to stay."));
    }
    if page.tab.state.borrow().frames.fetching_url().is_some()
        && let Some(cause) = unstick(&page.tab).await
    {
        let is_servers = page.tab.state.borrow().frames.awaits_page_since().is_none();
        let next_step = if is_servers { "Check the address, or try again." } else { "Try again." };
        return Err(Error::new(Code::Timeout, cause).next_step(next_step));
    }
    page.report_view();
    Ok(())
}

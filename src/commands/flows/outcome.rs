//! Waits for the outcome that a step expects.

use std::{path::PathBuf, sync::Arc};

use tokio::time::{Instant, sleep};

use super::super::prelude::*;
use crate::{
    command::ReplyParts,
    driver::Driver,
    engine::{self, Page},
    flow::{BoundStep, Evidence, Expected},
    session::{OpenPage, Origin},
};

const POLL_PAUSE: Duration = Duration::from_millis(40);
/// While a request or a download is under way, the wait goes on for up to this long.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

/// Returns the file that the step downloaded, if it expects one. What changes meanwhile is added to
/// the report in `parts`.
pub async fn await_outcome(
    cx: &Context,
    step: &BoundStep<'_>,
    parts: &mut ReplyParts,
    began: Instant,
) -> Result<Option<PathBuf>> {
    let (expected, since) = (&step.expected, Instant::now());
    let mut seen = Evidence::of(step.step, &parts.report);
    seen.target = parts.acted_in.as_ref().and_then(OpenPage::engine).and_then(Page::first_found);
    // A page that the user has not allowed is not looked into.
    let tab = parts.tab().filter(|_| !parts.is_withheld).cloned();
    let page = tab.map(|tab| Page::new(tab, Arc::clone(&cx.session().refs), cx.tab.limits.clone()));
    let has_download = parts.report.pending.iter().any(|pending| pending == "download");
    let (mut is_busy, mut has_moved) = (false, false);
    let unmet = loop {
        seen.url = parts.url().unwrap_or_default();
        if let Some(why) = expected.contradiction(&seen) {
            return Err(other_outcome(step, &expected.unmet(&seen), &why));
        }
        if let Some(page) = page.as_ref().filter(|_| seen.counts_whole_page) {
            in_time(look_at_page(page, expected, &mut seen)).await?;
        }
        let unmet = expected.unmet(&seen);
        let patience = if is_busy { LONGEST_WAIT.max(step.patience) } else { step.patience };
        let page = page.as_ref().filter(|_| !unmet.is_empty() && since.elapsed() < patience);
        let Some(page) = page else { break unmet };
        sleep(POLL_PAUSE).await;
        if let Some(place) = engine::unreported_place(page) {
            cx.tab.load_guard.permission.check_reachable(&place.url)?;
            (has_moved, seen.counts_whole_page, seen.status) = (true, true, place.status);
            parts.report.moved_to = Some(place);
        }
        let late = in_time(page.late_changes()).await?;
        seen.add(&late);
        parts.report.changes.append(late);
        (seen.requests, is_busy) = engine::requests_since(page, began);
        seen.dialog = page.tab.dialog();
        parts.report.dialog = seen.dialog.clone();
        if expected.awaits_download() {
            let (tabs, tab) = (cx.tabs()?, vec![page.tab.id]);
            let (own, is_running) = tabs
                .take_downloads(&Origin { tabs: tab.clone(), since: began }, step.patience)
                .await;
            let earlier = tabs.take_earlier_downloads(&Origin { tabs: tab, since: Instant::now() });
            seen.downloads.extend(own.into_iter().chain(earlier).flatten());
            is_busy |= is_running || has_download;
        }
    };
    if !unmet.is_empty() {
        let found = match parts.report.nothing_changed() && step.command.is_some() {
            _ if parts.is_withheld => "the page may not be looked at".into(),
            true => "nothing changed".into(),
            false => format!("the tab at {} shows what follows", one_line(&clip(&seen.url, 200))),
        };
        return Err(other_outcome(step, &unmet, &found));
    }
    if let Some(page) = page.filter(|_| has_moved) {
        in_time(page.mark_seen()).await?;
    }
    Ok(seen.downloads.pop().filter(|_| expected.awaits_download()))
}

async fn look_at_page(page: &Page, expected: &Expected, seen: &mut Evidence) -> Result<()> {
    for (at, text, is_heading) in expected.missing_texts(seen) {
        if engine::shows_text(page, text.wording(), is_heading).await? == Some(true) {
            seen.shown.push(at);
        }
    }
    for (at, text) in expected.remaining_texts(seen) {
        if engine::shows_text(page, text.wording(), false).await? == Some(false) {
            seen.lacking.push(at);
        }
    }
    Ok(())
}

async fn in_time<T>(look: impl Future<Output = Result<T>>) -> Result<T> {
    let hung = |_| {
        Error::new(Code::Timeout, "the page does not answer")
            .progress("done, and its outcome is unknown")
    };
    tokio::time::timeout(LONGEST_WAIT, look).await.map_err(hung)?
}

fn other_outcome(step: &BoundStep, unmet: &[String], found: &str) -> Error {
    let cause = match unmet.is_empty() {
        true => format!("It was expected to work, but {found}"),
        false => format!("Expected {}, but {found}", unmet.join(" and ")),
    };
    let error = Error::new(Code::OtherOutcome, cause);
    if step.command.is_some() { error.progress("it was done, with another outcome") } else { error }
}

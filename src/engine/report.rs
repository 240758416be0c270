//! Gathers what an action led to.

use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;
use url::Url;

use super::{
    frames::{call_each, shown_frames},
    page::Page,
    page_tools::announcement,
    pdfs::PDF_LINE,
    prompts::{self, Asked},
    settle::settle,
    stacks::map_stacks,
};
use crate::{
    base::error::Result,
    report::{Refusal, Report, View, changes::Difference, looks::Looks},
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Ended {
    asked_for_download: bool,
    changes: Option<Difference>,
    looks: Option<Looks>,
    refusals: Vec<Refusal>,
    polled: Vec<String>,
    prompts: Vec<Asked>,
    is_pdf: bool,
}

/// Settles the action, and gives its outcome. The page as it is then becomes what the agent has seen.
pub async fn report(page: &Page) -> Result<Report> {
    settle(page).await?;
    prompts::close_login_prompt(page).await?;
    let mut report = Report::default();
    let (mut began_at, mut stated) = (Instant::now(), Vec::new());
    page.amend(|action| {
        report.late = std::mem::take(&mut action.late);
        report.pending = std::mem::take(&mut action.pending);
        report.view = action.view;
        report.stated_change = action.is_stated;

        (began_at, stated) = (action.began_at, std::mem::take(&mut action.stated));
    });

    let (is_new, has_moved, place) = {
        let state = page.tab.state.borrow();
        let (now, seen) = (state.current(), &state.seen);
        (now.documents != seen.documents, now != *seen, state.frames.place())
    };
    report.is_same_page = report.view.is_some() && page.tab.state.borrow().seen.url == place.url;
    let was_asked_for = report.view == Some(View::NewPage);
    let shows_page = is_new || was_asked_for;
    let has_left_site = !is_same_site(&page.tab.state.borrow().seen.url, &place.url);
    let ended = end_action(page, !shows_page).await?;
    let is_responsive = ended.is_some();
    let (mut polled, mut asked, mut has_pdf) = (Vec::new(), Vec::new(), false);
    for mut frame in ended.into_iter().flatten() {
        report.changes.add(frame.changes.unwrap_or_default());
        report.changes.looks.append(frame.looks.unwrap_or_default());
        report.refusals.append(&mut frame.refusals);
        report.expects_download |= frame.asked_for_download;
        polled.append(&mut frame.polled);
        has_pdf |= frame.is_pdf;
        asked.append(&mut frame.prompts);
    }

    if !is_responsive || place.failure.is_some() {
        report.view = None;
    } else if shows_page || (has_moved && report.changes.replace_the_page()) {
        (report.view, report.changes) = (Some(View::NewPage), Default::default());
    } else if report.changes.has_lines() {
        report.view = None;
    } else if has_moved && place.url.trim_end_matches('#').contains('#') {
        report.view = Some(View::OnScreen);
    }
    if report.view.is_some() {
        report.changes.looks = Looks::default();
    } else if report.changes.has_lines() || !stated.is_empty() || report.stated_change {
        report.changes.looks.drop_last_resorts();
    }
    // A page that could not be looked at is not known to be unchanged.
    report.stated_change |= !stated.is_empty() || !is_responsive;
    stated.iter().for_each(|node| report.changes.forget(node));

    page.tab.state.send_modify(|state| {
        report.dialog = state.dialog.clone();
        if is_new && (was_asked_for || has_left_site) {
            state.console.skip_earlier_pages();
        }
        report.console = state.console.take_unreported();
        report.requests = state.network.answered_since(began_at, &polled, &place.url);
    });
    report.browser_news.extend(prompts::lines(page, asked));
    report.browser_news.extend((has_pdf && shows_page).then(|| PDF_LINE.into()));
    report.browser_news.extend(announcement(&page.tab));
    map_stacks(&page.tab, &mut report.console).await;
    report.moved_to = (has_moved || shows_page).then_some(place);
    Ok(report)
}

fn is_same_site(one: &str, other: &str) -> bool {
    let origin = |url: &str| Url::parse(url).ok().map(|url| url.origin().ascii_serialization());
    origin(one) == origin(other)
}

/// Notes that the agent has just been shown the whole page.
pub async fn mark_seen(page: &Page) -> Result<()> {
    end_action(page, false).await.map(drop)
}

/// Returns `None` if the page has left, or waits on a dialog.
async fn end_action(page: &Page, wants_changes: bool) -> Result<Option<Vec<Ended>>> {
    let current = page.tab.state.borrow().current();
    let ended = async {
        call_each(&shown_frames(&page.tab).await?, "endActionWithPrompts", json!([wants_changes]))
            .await
    };
    let Some(ended) = page.unless_left(ended).await? else { return Ok(None) };
    page.tab.state.send_modify(|state| state.seen = current);
    Ok(Some(ended.into_iter().map(|(_, ended)| ended).collect()))
}

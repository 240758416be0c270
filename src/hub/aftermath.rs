//! What a command led to: in its own page, and in the tabs and downloads around it.

use std::{path::Path, sync::Arc, time::Duration};

use serde_json::Value;
use tokio::time::Instant;

use super::tabs::Tabs;
use crate::{
    commands::{Context, Effect, Outcome, Spec, noted},
    engine::{Page, Tab},
    error::{Code, Error},
    journal::EventType,
    report::{
        Place, Report, View,
        text::{clip, one_line, quote},
    },
    wire::WirePage,
};

const DOWNLOAD_PATIENCE: Duration = Duration::from_secs(5);

/// Settles the page, and puts the report into the context.
pub async fn gather(cx: &Context, spec: Spec, outcome: &mut Outcome<Value>) {
    if let Some(page) = cx.wire_page_in_use() {
        return gather_without_engine(cx, spec, page, outcome.error.is_none()).await;
    }
    let Some(page) = cx.page_in_use() else { return };
    if !page.has_acted() {
        // A read does without what the page does not answer, but not without its browser.
        let is_read = spec.effect == Effect::Reads && outcome.error.is_none();
        if let Some(gone) = page.tab.lost_because().filter(|_| is_read) {
            *outcome = gone.into();
        }
        return;
    }
    page.settle().await;
    let mut report = page.report().await;
    let mut shown = Arc::clone(&page.tab);
    match page.tab.lost_because().map_or_else(|| cx.session().tabs(), Err) {
        Ok(tabs) => {
            let other = match page.tab.is_closed() {
                true => return_to_opener(cx, &tabs, page, &mut report).await,
                false => follow_new_tabs(cx, &tabs, page, &mut report).await,
            };
            shown = other.unwrap_or(shown);
            add_downloads(cx, &tabs, &mut report).await;
        }
        Err(gone) => outcome.error = Some(gone),
    }

    if let Some(failure) =
        report.moved_to.as_ref().and_then(load_failure).filter(|_| outcome.error.is_none())
    {
        let done = std::mem::take(&mut outcome.text);
        let is_only_navigation = spec.event == EventType::Navigate;
        outcome.error = Some(if is_only_navigation { failure } else { failure.progress(done) });
    }
    if page.tab.has_crashed() {
        outcome.error = page.tab.check_unblocked().err();
    }
    let mut gathered = cx.gathered.lock();
    report.notices = std::mem::take(&mut gathered.report.notices);
    gathered.report = report;
    gathered.has_acted = spec.effect == Effect::Acts;
    gathered.tab = Some(shown);
}

/// The extension does not watch a page, so the reply says what it cannot tell.
async fn gather_without_engine(cx: &Context, spec: Spec, page: &WirePage, has_succeeded: bool) {
    let mut report = Report::default();
    let has_acted = spec.effect == Effect::Acts && has_succeeded;
    let (trusted, opened) = {
        let mut notes = page.notes.lock();
        report.refusals = std::mem::take(&mut notes.refusals);
        if notes.has_arrived {
            report.moved_to = notes.url.clone().map(|url| Place { url, ..Place::default() });
            report.view = (!page.is_stock()).then_some(View::NewPage);
        }
        report.pending.extend(notes.blocked.then(|| {
            "the page does not answer; it may show a dialog, which only the user can answer".into()
        }));
        (notes.trusted, notes.opened)
    };
    if let Ok(tabs) = cx.session().tabs() {
        let followed =
            opened.map(|id| format!("tab: {} opened and is now current", tabs.take_in(id, true)));
        let others = tabs
            .take_new_tabs(page.tab_id, false)
            .await
            .into_iter()
            .map(|(id, _)| format!("tab: {id} opened"));
        report.browser_news.extend(followed.into_iter().chain(others));
        add_downloads(cx, &tabs, &mut report).await;
    }
    if has_acted && spec.event != EventType::Navigate {
        let input = if trusted { "trusted" } else { "synthetic" };
        report.browser_news.push(format!("note: the input was {input}, and there is no change report; read the page to see the outcome"));
    }
    let mut gathered = cx.gathered.lock();
    report.notices = std::mem::take(&mut gathered.report.notices);
    report.stated_change = true;
    (gathered.report, gathered.has_acted) = (report, has_acted);
}

fn load_failure(place: &Place) -> Option<Error> {
    let reason = match (place.failure.as_ref()?, place.status) {
        (_, Some(status @ 400..)) => format!("HTTP {status}"),
        (failure, _) => failure.clone(),
    };
    let cause = format!("{} did not load: {reason}", one_line(&clip(&place.url, 300)));
    Some(Error::new(Code::NavigationFailed, cause).next_step(match &*reason {
        "net::ERR_CACHE_MISS" => "It was the answer to a form; reloading sends that form again.",
        _ => "Check the address, and that its server is running.",
    }))
}

/// Names the new tabs. The last that this action opened becomes the one that the reply shows.
async fn follow_new_tabs(
    cx: &Context,
    tabs: &Tabs,
    page: &Page,
    report: &mut Report,
) -> Option<Arc<Tab>> {
    let is_expected = page.opened_a_window();
    let new_tabs = tabs.take_new_tabs(page.tab.id, is_expected).await;
    let followed =
        new_tabs.last().filter(|(_, opener)| is_expected && opener.is_some()).map(|(id, _)| *id);
    let mut shown = None;
    for (id, _) in new_tabs {
        let Ok(tab) = tabs.get(id).await else { continue };
        let mut note = String::new();
        if followed == Some(id) {
            let popup =
                Page::in_turn(Arc::clone(&tab), Arc::clone(&page.refs), cx.limits.clone()).await;
            popup.report_first_page().await;
            popup.settle().await;
            let first = popup.report().await;
            if tab.is_closed() {
                // It was only there to start a download, or to send a message.
                tabs.note_closed(id);
                continue;
            }
            if tabs.current() == Some(page.tab.id) && tabs.make_current(id) {
                note += " and is now current";
            }
            match &first.moved_to {
                Some(Place { status: Some(status @ 400..), .. }) => {
                    note += &format!(" (HTTP {status})")
                }
                Some(Place { failure: Some(failure), .. }) => note += &format!(" ({failure})"),
                _ => {}
            }
            report.show_other_tab(first);
            shown = Some(Arc::clone(&tab));
        }
        report
            .browser_news
            .push(format!("tab: {id} opened{note}: {}", one_line(&clip(&tab.url(), 200))));
    }
    shown
}

/// A popup that closes has usually told its opener something.
async fn return_to_opener(
    cx: &Context,
    tabs: &Tabs,
    page: &Page,
    report: &mut Report,
) -> Option<Arc<Tab>> {
    tabs.note_closed(page.tab.id);
    let news = format!("tab: {} closed; {}", page.tab.id, tabs.whereabouts());
    report.browser_news.push(news);
    report.moved_to = None;
    let tab = tabs.get(tabs.current()?).await.ok().filter(|tab| tab.is_idle())?;
    let opener = Page::in_turn(Arc::clone(&tab), Arc::clone(&page.refs), cx.limits.clone()).await;
    opener.report_reaction();
    opener.settle().await;
    report.append(opener.report().await);
    Some(tab)
}

async fn add_downloads(cx: &Context, tabs: &Tabs, report: &mut Report) {
    if report.expects_download {
        tabs.expect_download().await;
    }
    let time_left = cx.limits.give_up.at().saturating_duration_since(Instant::now());
    let (ended, running) = tabs.take_downloads(DOWNLOAD_PATIENCE.min(time_left)).await;
    report.browser_news.extend(ended.into_iter().map(|ending| match ending {
        Ok(path) => download_lines(&path),
        Err(name) => format!("download: {} failed", quote(&clip(&name, 100))),
    }));
    report.pending.extend((running > 0).then(|| "download".into()));
}

/// The user's browser may be at the far end of a forwarded port.
pub fn download_lines(path: &Path) -> String {
    let caveat = (!path.exists()).then_some("that path is on the browser's machine, not this one");
    noted(format!("download: {}", one_line(&path.to_string_lossy())), caveat)
}

//! What a command led to: in its own page, and in the tabs and downloads around it.

use std::{path::Path, sync::Arc, time::Duration};

use serde_json::Value;
use tokio::time::Instant;

use super::MAY_HAVE_HAPPENED;
use crate::{
    base::{
        error::{Code, Error},
        event_type::EventType,
    },
    command::{Context, Outcome, noted},
    driver::Limits,
    engine::{self, Page, Tab},
    policy::Effect,
    report::{
        Place, Report, View,
        text::{clip, one_line, quote},
    },
    session::{DownloadEnding, OpenPage, Origin, Tabs},
    standalone::StandalonePage,
};

const DOWNLOAD_PATIENCE: Duration = Duration::from_secs(5);
const FRAMES_LEFT_OUT: &str = "not seen: a frame of the page did not answer";

/// Settles the page, and puts the report into the reply's parts.
pub async fn gather(cx: &Context, began: Instant, outcome: &mut Outcome<Value>) {
    let Some(opened) = cx.tab.opened() else { return };
    let mut origin = Origin { tabs: vec![opened.driver().tab_id()], since: began };
    let mut report = match opened {
        OpenPage::Standalone(page) => {
            without_engine(cx, page, &mut origin, outcome.error.is_none()).await
        }
        OpenPage::Engine(page) if page.has_acted() => {
            with_engine(cx, page, &mut origin, outcome).await
        }
        OpenPage::Engine(page) => return after_a_look(cx, page, outcome),
    };
    report.expects_download |= cx.reply.parts().report.expects_download;
    if let Ok(tabs) = cx.tabs() {
        add_downloads(cx, &tabs, &origin, &mut report).await;
    }
    let mut parts = cx.reply.parts();
    report.notices.splice(..0, std::mem::take(&mut parts.report.notices));
    parts.report = report;
}

fn after_a_look(cx: &Context, page: &Page, outcome: &mut Outcome<Value>) {
    // A read does without what the page does not answer, but not without its browser.
    let is_read = cx.tab.spec.effect == Effect::Reads && outcome.error.is_none();
    if let Some(gone) = page.tab.lost_because().filter(|_| is_read) {
        *outcome = gone.into();
    } else if page.has_left_out_frames() {
        cx.reply.parts().report.notices.push(FRAMES_LEFT_OUT.into());
    }
}

async fn with_engine(
    cx: &Context,
    page: &Page,
    origin: &mut Origin,
    outcome: &mut Outcome<Value>,
) -> Report {
    let (spec, unseen) = (cx.tab.spec, || Report { stated_change: true, ..Report::default() });
    let (mut report, mut failure) = match engine::report(page).await {
        Ok(report) => (report, None),
        Err(error) => (unseen(), Some(error)),
    };
    report.browser_news.extend(page.has_left_out_frames().then(|| FRAMES_LEFT_OUT.into()));
    match page.tab.lost_because().map_or_else(|| cx.tabs(), Err) {
        Ok(tabs) if page.tab.is_closed() => return_to_opener(cx, &tabs, page, &mut report).await,
        Ok(tabs) => follow_new_tabs(cx, &tabs, page, origin, &mut report).await,
        Err(gone) => outcome.error = Some(gone),
    }

    failure = failure
        .or_else(|| report.moved_to.as_ref().and_then(load_failure))
        .or_else(|| cut_off(&report));
    if let Some(failure) = failure.filter(|_| outcome.error.is_none()) {
        let done = std::mem::take(&mut outcome.text);
        outcome.error = Some(match failure.code {
            Code::NavigationFailed if spec.event == EventType::Navigate => failure,
            Code::NavigationFailed => failure.progress(done),
            _ => {
                failure.progress(format!("{done}, and its outcome is unknown: {MAY_HAVE_HAPPENED}"))
            }
        });
    }
    if page.tab.has_crashed() {
        outcome.error = page.tab.check_unblocked().err();
    }
    cx.reply.parts().has_acted = spec.effect == Effect::Acts;
    report
}

/// The extension does not watch a page, so the reply says what it cannot tell.
async fn without_engine(
    cx: &Context,
    page: &StandalonePage,
    origin: &mut Origin,
    has_succeeded: bool,
) -> Report {
    let (spec, mut report) = (cx.tab.spec, Report { stated_change: true, ..Report::default() });
    let has_acted = spec.effect == Effect::Acts && has_succeeded;
    let (trusted, opened) = {
        let mut notes = page.notes.lock();
        report.refusals = std::mem::take(&mut notes.refusals);
        report.browser_news.extend(notes.caveats.iter().map(|caveat| format!("note: {caveat}")));
        if notes.has_arrived {
            report.moved_to = notes.url.clone().map(|url| Place { url, ..Place::default() });
            report.view = (!page.is_stock()).then_some(View::NewPage);
        }
        let dialogs = std::mem::take(&mut notes.dialogs);
        report.browser_news.extend(dialogs.iter().map(|dialog| dialog.line()));
        report.browser_news.extend((notes.silent_frames > 0).then(|| FRAMES_LEFT_OUT.into()));
        let is_unexplained = notes.blocked && !dialogs.iter().any(|dialog| dialog.is_open());
        report.pending.extend(is_unexplained.then(|| {
            "the page does not answer; it may show a dialog, which only the user can answer".into()
        }));
        (notes.trusted, notes.opened)
    };
    if let Ok(tabs) = cx.tabs() {
        if let Some(id) = opened {
            cx.tab.turn.place.follow(Some(tabs.take_in(id, true)));
            report.browser_news.push(format!("tab: {id} opened and is now current"));
        }
        let others: Vec<_> =
            tabs.take_new_tabs(origin, false).await.into_iter().map(|(id, _)| id).collect();
        report.browser_news.extend(others.iter().map(|id| format!("tab: {id} opened")));
        origin.tabs.extend(opened.into_iter().chain(others));
    }
    if has_acted && spec.event != EventType::Navigate {
        let input = if trusted { "trusted" } else { "synthetic" };
        report.browser_news.push(format!("note: the input was {input}, and there is no change report; read the page to see the outcome"));
    }
    cx.reply.parts().has_acted = has_acted;
    report
}

fn load_failure(place: &Place) -> Option<Error> {
    let reason = match (place.failure.as_ref()?, place.status) {
        (_, Some(status @ 400..)) => format!("HTTP {status}"),
        (failure, _) => failure.clone(),
    };
    let cause = format!("{} did not load: {reason}", one_line(&clip(&place.url, 300)));
    Some(Error::new(Code::NavigationFailed, cause).next_step(match &*reason {
        "net::ERR_CACHE_MISS" => "It was the answer to a form; reloading sends that form again.",
        "net::ERR_INVALID_AUTH_CREDENTIALS" | "HTTP 401" | "HTTP 407" => "It asks for a login: give username and password to browser_dialog.",
        "net::ERR_ACCESS_DENIED" => "A file is opened only under --allow-files, and inside the upload folders.",
        reason if reason.contains("_CERT_") => "Its certificate is not trusted. For a server that they know, the user can pass --insecure-host.",
        reason if reason.contains("PROXY") || reason.contains("TUNNEL") || reason.contains("SOCKS") => "The proxy did not let it through. Check --proxy, or the http_proxy variables.",
        _ if place.may_have_arrived => "The server may have got the form, so it may have happened: look before you send it again.",
        _ => "Check the address, and that its server is running.",
    }))
}

/// A page that shows nothing of a request that was cut off leaves open whether it had an effect.
fn cut_off(report: &Report) -> Option<Error> {
    let request =
        report.requests.iter().find(|request| request.is_cut_off && report.nothing_changed())?;
    let cause = format!(
        "{} {} got no answer",
        clip(&request.method, 10),
        one_line(&clip(&request.address, 100))
    );
    Some(
        Error::new(Code::BrowserError, cause)
            .next_step("Look whether the server has taken it before you repeat it."),
    )
}

/// Another tab's page, for the reply to show.
fn page_beside(cx: &Context, tab: &Arc<Tab>) -> Arc<Page> {
    let limits = Limits { approved_page: None, ..cx.tab.limits.clone() };
    Arc::new(Page::new(Arc::clone(tab), Arc::clone(&cx.session().refs), limits))
}

/// Names the new tabs. The last that this action opened becomes the one that the reply shows.
async fn follow_new_tabs(
    cx: &Context,
    tabs: &Tabs,
    page: &Page,
    origin: &mut Origin,
    report: &mut Report,
) {
    let (is_expected, place) = (page.opened_a_window(), &cx.tab.turn.place);
    let new_tabs = tabs.take_new_tabs(origin, is_expected).await;
    let followed =
        new_tabs.last().filter(|(_, opener)| is_expected && opener.is_some()).map(|(id, _)| *id);
    for (id, _) in new_tabs {
        origin.tabs.push(id);
        let tab = match tabs.get(id).await {
            Ok(tab) => tab,
            Err(_) if !tabs.has(id) => continue,
            Err(error) => {
                let why = one_line(&clip(&error.cause, 200));
                report.browser_news.push(format!("tab: {id} opened, and cannot be shown: {why}"));
                continue;
            }
        };
        let mut note = String::new();
        if followed == Some(id) && place.try_take(id) {
            let popup = page_beside(cx, &tab);
            engine::report_first_page(&popup, page).await;
            let first = engine::report(&popup).await;
            if tab.is_closed() {
                // It was only there to start a download, or to send a message.
                tabs.note_closed(id);
                continue;
            }
            if place.current().is_some_and(|current| current.id == page.tab.id) {
                place.follow(Some(id));
            }
            if tabs.current() == Some(page.tab.id) && tabs.make_current(id) {
                note += " and is now current";
            }
            match first.as_ref().map(|first| &first.moved_to) {
                Ok(Some(Place { status: Some(status @ 400..), .. })) => {
                    note += &format!(" (HTTP {status})")
                }
                Ok(Some(Place { failure: Some(failure), .. })) => note += &format!(" ({failure})"),
                Err(error) => note += &format!(" ({})", one_line(&clip(&error.cause, 200))),
                _ => {}
            }
            report.show_other_tab(first.unwrap_or_default());
            cx.reply.parts().page = Some(OpenPage::Engine(popup));
        }
        report
            .browser_news
            .push(format!("tab: {id} opened{note}: {}", one_line(&clip(&tab.url(), 200))));
    }
}

/// A popup that closes has usually told its opener something.
async fn return_to_opener(cx: &Context, tabs: &Tabs, page: &Page, report: &mut Report) {
    let place = &cx.tab.turn.place;
    tabs.note_closed(page.tab.id);
    report.browser_news.push(format!("tab: {} closed; {}", page.tab.id, tabs.describe_current()));
    report.moved_to = None;
    let current = tabs.current();
    let is_free = current.is_some_and(|id| place.try_take(id));
    if place.current().is_some_and(|current| current.id == page.tab.id) {
        place.follow(current);
    }
    let Some(id) = current.filter(|_| is_free) else { return };
    let reacted = async {
        let opener = page_beside(cx, &tabs.get(id).await?);
        opener.report_reaction();
        Ok::<_, Error>((engine::report(&opener).await?, opener))
    };
    match reacted.await {
        Ok((reaction, opener)) => {
            report.append(reaction);
            cx.reply.parts().page = Some(OpenPage::Engine(opener));
        }
        Err(_) => report
            .browser_news
            .push(format!("not shown: what that did in tab {id}; take a snapshot")),
    }
}

async fn add_downloads(cx: &Context, tabs: &Tabs, origin: &Origin, report: &mut Report) {
    if report.expects_download {
        tabs.expect_download(origin).await;
    }
    let told = |ending: DownloadEnding| match ending {
        Ok(path) => download_lines(&path),
        Err(name) => format!("download: {} failed", quote(&clip(&name, 100))),
    };
    let time_left = cx.tab.limits.give_up.at().saturating_duration_since(Instant::now());
    let (ended, is_running) = tabs.take_downloads(origin, DOWNLOAD_PATIENCE.min(time_left)).await;
    report.downloads.extend(ended.iter().flatten().cloned());
    report.browser_news.extend(ended.into_iter().map(told));
    report.pending.extend(is_running.then(|| "download".into()));
    let earlier = tabs.take_earlier_downloads(origin).into_iter().map(told);
    report
        .notices
        .extend(earlier.map(|line| noted(line, Some("that download began before this command"))));
}

/// The user's browser may be at the far end of a forwarded port.
pub fn download_lines(path: &Path) -> String {
    let caveat = (!path.exists()).then_some("that path is on the browser's machine, not this one");
    noted(format!("download: {}", one_line(&path.to_string_lossy())), caveat)
}

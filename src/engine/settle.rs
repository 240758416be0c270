//! Waits for what an action started, then gathers what it led to.

use std::time::Duration;

use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, timeout_at};

use super::{
    Page,
    frames::Stage,
    page::{Action, Settling},
    runtime::{FRAME_PATIENCE, Runtime},
    state::TabState,
};
use crate::{
    cdp::protocol::SetInterceptFileChooser,
    error::Result,
    report::{Refusal, Report, View, changes::Difference},
};

/// How long an action's work is waited for; for a new page, counted from when it is parsed.
const CAP: Duration = Duration::from_secs(5);
/// A document that streams, or that a script blocks, is shown as it is after this.
const LONGEST_PARSE: Duration = Duration::from_secs(10);
/// A page may call off a navigation that it asked for, and no event says so.
const LONGEST_START: Duration = Duration::from_secs(1);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Ended {
    asked_for_download: bool,
    changes: Option<Difference>,
    refusals: Vec<Refusal>,
    polled: Vec<String>,
}

impl Page {
    /// Waits until the action's navigation, requests, timers and animations are over.
    pub async fn settle(&self) {
        let plan = self.action.lock().as_ref().map(|action| action.settling);
        if let Some(settling) = plan.filter(|settling| *settling != Settling::Done) {
            let pending = self.wait_out(settling).await;
            self.amend(|action| (action.settling, action.pending) = (Settling::Done, pending));
        }
    }

    /// Returns what is still pending when it gives up.
    pub(super) async fn wait_out(&self, settling: Settling) -> Vec<String> {
        let before = |action: &Action| (action.began_at, action.documents, action.frame.clone());
        let Some((began_at, mut documents, mut frame)) = self.action.lock().as_ref().map(before)
        else {
            return Vec::new();
        };
        let mut cap = self.within(CAP);
        let mut grace = settling == Settling::AfterInput;
        let mut unloaded = None;
        loop {
            if let Some(url) = self.wait_for_document().await {
                return vec![format!("navigation to {url}")];
            }
            if self.tab.state.borrow().is_blocked() {
                return Vec::new();
            }
            let now_at = self.tab.state.borrow().frames.documents;
            let moved_on = |state: &TabState| {
                state.is_blocked()
                    || state.frames.is_navigating()
                    || state.frames.documents != now_at
            };
            if now_at != documents {
                (documents, frame, grace) = (now_at, None, false);
                let reached = |stage| {
                    move |state: &TabState| state.frames.stage() >= stage || moved_on(state)
                };
                if !self.tab.until(self.within(LONGEST_PARSE), reached(Stage::Parsed)).await {
                    return vec!["the rest of the document".into()];
                }
                cap = self.within(CAP);
                if settling == Settling::UntilParsed && !moved_on(&self.tab.state.borrow()) {
                    return Vec::new();
                }
                let loaded = self.tab.until(cap, reached(Stage::Loaded)).await;
                unloaded = (!loaded).then(|| self.requests_in_flight());
            }

            let pending = tokio::select! {
                biased;
                () = self.tab.when(moved_on) => None,
                pending = self.settle_frames(frame.as_ref(), cap, grace) => pending.ok(),
            };
            grace = false;
            let is_late = Instant::now() >= self.limits.give_up.at();
            if moved_on(&self.tab.state.borrow()) && !is_late {
                continue;
            }
            let is_loading = |state: &TabState| {
                state.network.is_loading_code_since(began_at)
                    || state.frames.has_frame_loading_since(began_at)
            };
            if !is_loading(&self.tab.state.borrow()) {
                return unloaded.or(pending).unwrap_or_default();
            }
            let has_loaded = |state: &TabState| !is_loading(state) || moved_on(state);
            if Instant::now() >= cap || !self.tab.until(cap, has_loaded).await {
                return self.requests_in_flight();
            }
        }
    }

    /// Waits while the main frame is between documents. Returns the address that is overdue.
    pub(super) async fn wait_for_document(&self) -> Option<String> {
        let is_taken_up = |state: &TabState| {
            state.is_blocked() || !state.frames.main().is_some_and(|frame| frame.requested)
        };
        if !self.tab.until(self.within(LONGEST_START), is_taken_up).await {
            self.tab.state.send_modify(|state| state.frames.main_mut().requested = false);
        }
        let has_arrived =
            |state: &TabState| state.is_blocked() || state.frames.fetching_url().is_none();
        match self.limits.give_up.run(self.tab.when(has_arrived)).await {
            Some(()) => None,
            None => self.tab.state.borrow().frames.fetching_url(),
        }
    }

    /// The frame that got the input goes first, since the others react to it.
    async fn settle_frames(
        &self,
        acted_in: Option<&Runtime>,
        cap: Instant,
        grace: bool,
    ) -> Result<Vec<String>> {
        let settle = async |runtime: &Runtime, leads: bool| {
            let limit = cap.saturating_duration_since(Instant::now()).as_millis();
            let options = json!([{ "limit": limit, "grace": grace && leads, "drawn": leads }]);
            let settled = runtime.call::<Vec<String>>("settle", options);
            let overdue = cap.max(Instant::now()) + FRAME_PATIENCE;
            timeout_at(overdue, settled).await.ok().and_then(Result::ok).unwrap_or_default()
        };
        let lead = match acted_in {
            Some(frame) => frame.clone(),
            None => self.main().await?,
        };
        let mut pending = settle(&lead, true).await;
        let mut others = Runtime::of_shown_frames(&self.tab).await?;
        others.retain(|other| other.world.document != lead.world.document);
        pending.extend(join_all(others.iter().map(|other| settle(other, false))).await.concat());
        pending.dedup();
        Ok(pending)
    }

    pub(super) fn within(&self, time: Duration) -> Instant {
        (Instant::now() + time).min(self.limits.give_up.at())
    }

    pub(super) fn requests_in_flight(&self) -> Vec<String> {
        let state = self.tab.state.borrow();
        state.network.in_flight(&state.frames.place().url)
    }

    /// Whether the page has asked for a new tab or window since the action began.
    pub fn opened_a_window(&self) -> bool {
        let opened = self.tab.state.borrow().windows_opened;
        self.action.lock().as_ref().is_some_and(|action| action.windows_opened < opened)
    }

    /// The outcome of a settled action. The page as it is now becomes what the agent has seen.
    pub async fn report(&self) -> Report {
        let mut report = Report::default();
        let (mut began_at, mut stated) = (Instant::now(), Vec::new());
        self.amend(|action| {
            report.late = std::mem::take(&mut action.late);
            report.pending = std::mem::take(&mut action.pending);
            report.view = action.view;
            report.stated_change = action.is_stated;
            for session in action.choosers_held.drain(..) {
                session.tell(SetInterceptFileChooser { enabled: false });
            }
            (began_at, stated) = (action.began_at, std::mem::take(&mut action.stated));
        });

        let (is_new, has_moved, place) = {
            let state = self.tab.state.borrow();
            let (now, seen) = (state.current(), &state.seen);
            (now.documents != seen.documents, now != *seen, state.frames.place())
        };
        report.is_same_page =
            report.view.is_some() && self.tab.state.borrow().seen.url == place.url;
        let shows_page = is_new || report.view == Some(View::NewPage);
        let ended = self.end_action(!shows_page).await;
        let is_responsive = ended.is_some();
        let mut polled = Vec::new();
        for mut frame in ended.into_iter().flatten() {
            report.changes.add(frame.changes.unwrap_or_default());
            report.refusals.append(&mut frame.refusals);
            report.expects_download |= frame.asked_for_download;
            polled.append(&mut frame.polled);
        }

        if !is_responsive || place.failure.is_some() {
            report.view = None;
        } else if shows_page || (has_moved && report.changes.replace_the_page()) {
            (report.view, report.changes) = (Some(View::NewPage), Default::default());
        } else if !report.changes.is_empty() {
            report.view = None;
        } else if has_moved && place.url.trim_end_matches('#').contains('#') {
            report.view = Some(View::OnScreen);
        }
        report.stated_change |= !stated.is_empty();
        stated.iter().for_each(|node| report.changes.forget(node));

        self.tab.state.send_modify(|state| {
            report.dialog = state.dialog.clone();
            report.console = state.console.take_unreported();
            report.requests = state.network.answered_since(began_at, &polled, &place.url);
        });
        report.moved_to = (has_moved || shows_page).then_some(place);
        report
    }

    /// Notes that the agent has just been shown the whole page.
    pub async fn mark_seen(&self) {
        self.end_action(false).await;
    }

    async fn end_action(&self, wants_changes: bool) -> Option<Vec<Ended>> {
        let current = self.tab.state.borrow().current();
        let ended = self.if_responsive(async {
            let frames = Runtime::of_shown_frames(&self.tab).await?;
            Ok(Runtime::call_each(&frames, "endAction", json!([wants_changes])).await)
        });
        let ended = ended.await?;
        self.tab.state.send_modify(|state| state.seen = current);
        Some(ended.into_iter().map(|(_, ended)| ended).collect())
    }
}

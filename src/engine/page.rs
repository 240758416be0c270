//! One command's use of a tab.

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
    time::Duration,
};

use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{
    errors::{is_departure, page_changed},
    runtime::Runtime,
    tab::{Intercepting, Interceptor, Tab, Verdict},
    target::Target,
};
use crate::{
    base::error::Result,
    cdp::{
        CdpSession,
        protocol::{RequestPaused, SetInterceptFileChooser},
    },
    driver::Limits,
    report::{Node, Refs, View, changes::Changes},
};

pub struct Page {
    pub tab: Arc<Tab>,
    pub refs: Arc<Refs>,
    pub(super) limits: Limits,
    pub(super) action: Mutex<Option<Action>>,
    pub(super) first_found: OnceLock<Node>,
    /// Set for a command that is recorded for flows, to whether it reads its element.
    pub records_targets: OnceLock<bool>,
    /// What each selector found.
    pub(super) sightings: Mutex<BTreeMap<String, Value>>,
    /// The fields that the command has set.
    pub(super) filled: Mutex<Vec<Target>>,
    /// What the command has switched on. Dropping each switches it off.
    pub(super) choosers_held: Mutex<Vec<ChooserHeld>>,
    pub(super) load_guard: Mutex<Option<(LoadDecision, Intercepting)>>,
    frames_left_out_before: u64,
}

/// What the report of an action needs to know from before it.
pub struct Action {
    pub began_at: Instant,
    pub documents: u64,
    pub windows_opened: u64,
    pub late: Changes,
    /// The frame that input went to, if not the main one.
    pub frame: Option<Runtime>,
    pub settling: Settling,
    /// What was still going on when settling gave up.
    pub pending: Vec<String>,
    /// Nodes whose new state the reply's first line shows.
    pub stated: Vec<Node>,
    /// Whether that line tells of a change that is no node's.
    pub is_stated: bool,
    pub view: Option<View>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Settling {
    /// Wait for what was started, and a little for something to start.
    AfterInput,
    /// Wait for what was started.
    Started,
    /// Wait only until a new document is parsed.
    UntilParsed,
    Done,
}

/// Returns `None` for an address that may be loaded unasked, and else whether it is allowed.
pub type LoadDecision = Arc<dyn Fn(&str) -> Option<BoxFuture<'static, bool>> + Send + Sync>;

/// Keeps the system's file chooser, which no agent can answer, from opening in one process.
pub struct ChooserHeld(pub CdpSession);

struct PageLoads(LoadDecision);

impl Page {
    pub fn new(tab: Arc<Tab>, refs: Arc<Refs>, limits: Limits) -> Self {
        let frames_left_out_before = tab.state.borrow().frames_left_out;
        let (action, filled, choosers_held, load_guard) = Default::default();
        Self {
            tab,
            refs,
            limits,
            action,
            first_found: OnceLock::new(),
            records_targets: OnceLock::new(),
            sightings: Mutex::default(),
            filled,
            choosers_held,
            load_guard,
            frames_left_out_before,
        }
    }

    /// Until the command ends, each page that the tab would load waits for this decision.
    pub async fn guard_loads(&self, decision: LoadDecision) -> Result<()> {
        let subscription =
            self.tab.interception.subscribe(Arc::new(PageLoads(Arc::clone(&decision))));
        *self.load_guard.lock() = Some((decision, subscription.await?));
        Ok(())
    }

    /// Whether anything may have been done to the page.
    pub fn has_acted(&self) -> bool {
        self.action.lock().is_some()
    }

    /// The element of the command's first selector.
    pub fn first_found(&self) -> Option<Node> {
        self.first_found.get().cloned()
    }

    pub fn sightings(&self) -> BTreeMap<String, Value> {
        self.sightings.lock().clone()
    }

    /// Whether the command has passed over a frame that did not answer.
    pub fn has_left_out_frames(&self) -> bool {
        self.tab.state.borrow().frames_left_out > self.frames_left_out_before
    }

    pub(super) async fn main(&self) -> Result<Runtime> {
        Runtime::of_main_frame(&self.tab).await
    }

    /// Has the reply report on the page as of now, without touching it.
    pub(super) fn start_watching(&self, settling: Settling, late: Changes) {
        let state = self.tab.state.borrow();
        *self.action.lock() = Some(Action {
            began_at: Instant::now(),
            documents: state.frames.documents,
            windows_opened: state.windows_opened,
            late,
            frame: None,
            settling,
            pending: Vec::new(),
            stated: Vec::new(),
            is_stated: false,
            view: None,
        });
    }

    pub(super) fn amend(&self, change: impl FnOnce(&mut Action)) {
        if let Some(action) = self.action.lock().as_mut() {
            change(action);
        }
    }

    /// Has the reply report what changed since the last one.
    pub(super) fn report_changes(&self) {
        self.start_watching(Settling::Done, Changes::default());
    }

    /// Has the reply show the page, as if it were new.
    pub(super) fn report_view(&self) {
        if !self.has_acted() {
            self.report_changes();
        }
        self.amend(|action| action.view = Some(View::NewPage));
    }

    /// For a tab whose popup has just closed: has the reply wait for the page to react.
    pub fn report_reaction(&self) {
        self.start_watching(Settling::AfterInput, Changes::default());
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

    /// Runs something that only confirms or observes. It gives `None` if the page opens a dialog,
    /// navigates or closes first. Any other failure is an error.
    pub(super) async fn unless_left<T>(
        &self,
        work: impl Future<Output = Result<T>>,
    ) -> Result<Option<T>> {
        let held_up =
            self.tab.when(|state| state.is_blocked() || state.frames.fetching_url().is_some());
        let done = tokio::select! {
            biased;
            () = held_up => self.tab.check_unblocked().map(|()| None),
            done = work => done.map(Some),
        };
        done.or_else(|error| if is_departure(&error) { Ok(None) } else { Err(error) })
    }

    /// The same, for something that acts. A page that has left already was not acted on.
    pub(super) async fn act_unless_left<T>(
        &self,
        work: impl Future<Output = Result<T>>,
    ) -> Result<Option<T>> {
        self.tab.check_unblocked()?;
        if !self.tab.is_responsive() {
            return Err(page_changed());
        }
        self.unless_left(work).await
    }
}

impl Drop for ChooserHeld {
    fn drop(&mut self) {
        self.0.send_unchecked(SetInterceptFileChooser { enabled: false });
    }
}

impl Interceptor for PageLoads {
    fn pattern(&self) -> Value {
        json!({ "resourceType": "Document" })
    }

    fn decide(&self, paused: &RequestPaused, is_main_frame: bool) -> BoxFuture<'static, Verdict> {
        let decision = is_main_frame.then(|| self.0(&paused.request.url)).flatten();
        Box::pin(async move {
            let Some(is_allowed) = decision else { return Verdict::Continue };
            if is_allowed.await { Verdict::Continue } else { Verdict::Abort }
        })
    }
}

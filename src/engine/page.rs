//! One command's use of a tab.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::{sync::OwnedMutexGuard, time::Instant};

use super::{Tab, recovery::mute_page, runtime::Runtime, state::TabState};
use crate::{
    cdp::{
        self,
        protocol::{HandleDialog, SetInterceptFileChooser},
    },
    deadline::Deadline,
    error::{Code, Error, Result},
    report::{
        Dialog, Node, Refs, View,
        changes::{Changes, Difference},
    },
};

#[derive(Clone)]
pub struct Limits {
    /// Waiting ends here, early enough to say why before the command's deadline.
    pub give_up: Deadline,
    /// How long a target is waited for.
    pub patience: Duration,
}

pub struct Page {
    pub tab: Arc<Tab>,
    pub refs: Arc<Refs>,
    pub(super) limits: Limits,
    pub(super) action: Mutex<Option<Action>>,
    _turn: Option<OwnedMutexGuard<()>>,
}

/// What the report of an action needs to know from before it.
pub(super) struct Action {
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
    /// Where the system's file chooser, which no agent can answer, is kept from opening.
    pub choosers_held: Vec<cdp::Session>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Settling {
    /// Wait for what was started, and a little for something to start.
    AfterInput,
    /// Wait for what was started.
    Started,
    /// Wait only until a new document is parsed.
    UntilParsed,
    Done,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Identity {
    pub url: String,
    pub title: String,
}

impl Page {
    /// Waits for the tab's earlier commands.
    pub async fn in_turn(tab: Arc<Tab>, refs: Arc<Refs>, limits: Limits) -> Self {
        let turn = Arc::clone(&tab.queue).lock_owned().await;
        tab.state.send_modify(|state| state.turns += 1);
        Self { _turn: Some(turn), ..Self::out_of_turn(tab, refs, limits) }
    }

    pub fn out_of_turn(tab: Arc<Tab>, refs: Arc<Refs>, limits: Limits) -> Self {
        Self { tab, refs, limits, action: Mutex::default(), _turn: None }
    }

    /// Recovers the page, waits for a navigation that is under way, and fails if the page
    /// cannot answer.
    pub async fn ensure_responsive(&self) -> Result<()> {
        self.until_responsive().await.map_err(|error| match error.code {
            Code::DialogOpen => error,
            _ => error.progress("not started"),
        })
    }

    async fn until_responsive(&self) -> Result<()> {
        self.recover().await?;
        let has_woken = |state: &TabState| !state.is_mute || state.closed || state.crashed;
        self.tab.until(self.within(self.limits.patience), has_woken).await;
        if self.wait_for_document().await.is_some()
            && let Some(cause) = self.tab.unstick().await
        {
            return Err(
                Error::new(Code::Timeout, cause).next_step("The tab is where it was; try again.")
            );
        }
        self.tab.check_unblocked()
    }

    /// Whether anything may have been done to the page.
    pub fn has_acted(&self) -> bool {
        self.action.lock().is_some()
    }

    pub async fn identity(&self) -> Identity {
        Identity {
            title: self.if_responsive(self.tab.title()).await.unwrap_or_default(),
            url: self.tab.url(),
        }
    }

    pub(super) async fn main(&self) -> Result<Runtime> {
        Runtime::of_main_frame(&self.tab).await
    }

    /// Takes the "before" of an action. Call it just before input is sent; only the first call
    /// of a command counts.
    pub(super) async fn begin(&self, settling: Settling) -> Result<()> {
        if self.has_acted() {
            return Ok(());
        }
        if settling == Settling::AfterInput {
            self.await_paint().await?;
        }
        let frames = Runtime::of_shown_frames(&self.tab).await?;
        let hold_chooser = |enabled| self.tab.session.tell(SetInterceptFileChooser { enabled });
        // Ahead of a call that is awaited: input takes another way to the page, and could overtake it.
        hold_chooser(true);
        let late = changes_in(&frames, "beginAction").await;
        self.tab.check_unblocked().inspect_err(|_| hold_chooser(false))?;
        self.start_watching(settling, late);
        self.amend(|action| action.choosers_held.push(self.tab.session.clone()));
        Ok(())
    }

    /// Until the report: between actions, the tab may be the user's to work in.
    pub(super) fn hold_file_chooser(&self, session: &cdp::Session) {
        self.amend(|action| {
            if !action.choosers_held.contains(session) {
                session.tell(SetInterceptFileChooser { enabled: true });
                action.choosers_held.push(session.clone());
            }
        });
    }

    /// Waits until a new page would not drop input.
    async fn await_paint(&self) -> Result<()> {
        let document = Some(self.tab.state.borrow().frames.documents);
        if !self.tab.takes_early_input && self.tab.state.borrow().painted != document {
            self.main().await?.run("untilPainted", json!([])).await?;
            self.tab.state.send_modify(|state| state.painted = document);
        }
        Ok(())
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
            choosers_held: Vec::new(),
        });
    }

    pub(super) fn amend(&self, change: impl FnOnce(&mut Action)) {
        if let Some(action) = self.action.lock().as_mut() {
            change(action);
        }
    }

    /// Has the reply report what changed since the last one.
    pub fn report_changes(&self) {
        self.start_watching(Settling::Done, Changes::default());
    }

    /// The same, once what the user has started is over. `late` is from before they began.
    pub fn report_users_work(&self, late: Changes) {
        self.start_watching(Settling::Started, late);
    }

    /// Has the reply show the page, as if it were new.
    pub fn report_whole(&self) {
        if !self.has_acted() {
            self.report_changes();
        }
        self.amend(|action| action.view = Some(View::NewPage));
    }

    /// What the page did on its own since the last reply.
    pub async fn late_changes(&self) -> Changes {
        let late = self.if_responsive(async {
            Ok(changes_in(&Runtime::of_shown_frames(&self.tab).await?, "lateChanges").await)
        });
        late.await.unwrap_or_default()
    }

    /// Runs something optional. A dialog, a navigation or a closed tab ends it with `None`.
    pub(super) async fn if_responsive<T>(
        &self,
        work: impl Future<Output = Result<T>>,
    ) -> Option<T> {
        let held_up =
            self.tab.when(|state| state.is_blocked() || state.frames.fetching_url().is_some());
        tokio::select! {
            biased;
            () = held_up => None,
            done = work => done.ok(),
        }
    }

    pub async fn answer_dialog(&self, accept: bool, text: Option<String>) -> Result<Dialog> {
        let dialog = self.tab.dialog().ok_or_else(|| {
            if self.tab.state.borrow().is_mute && !self.tab.has_crashed() {
                return mute_page(&self.tab).progress("not answered");
            }
            Error::new(Code::NoDialog, "no alert, confirm or prompt is open")
                .next_step("For a dialog that is part of the page, click its buttons.")
        })?;
        // The action that opened the dialog is still being watched in the page.
        self.start_watching(Settling::AfterInput, Changes::default());
        let is_leaving = accept && dialog.kind == "beforeunload";
        // Forgotten first: the page may open its next dialog before our answer is acknowledged.
        self.tab.state.send_modify(|state| {
            state.dialog = None;
            state.frames.main_mut().requested = is_leaving;
        });
        let prompt_text = text.or(dialog.default_text.clone());
        self.tab.session.call(HandleDialog { accept, prompt_text }).await?;
        Ok(dialog)
    }
}

async fn changes_in(frames: &[Runtime], function: &str) -> Changes {
    let differences = Runtime::call_each::<Option<Difference>>(frames, function, json!([])).await;
    let mut changes = Changes::default();
    differences
        .into_iter()
        .filter_map(|(_, difference)| difference)
        .for_each(|each| changes.add(each));
    changes
}

//! A tab that the engine is attached to.

use std::sync::{Arc, Weak};

use tokio::{
    sync::{Mutex, watch},
    time::{Instant, timeout_at},
};

use super::{
    Checkpoint,
    frames::{Frames, RESTORED},
    recovery::{LONGEST_SILENCE, mute_page},
    runtime::{HOOK, Runtime, preload},
    state::TabState,
};
use crate::{
    browser::{Attachment, TabId},
    cdp::{self, protocol::*},
    error::{Code, Error, Result},
    report::{ConsoleEntry, Dialog},
};

pub struct Tab {
    pub id: TabId,
    pub(super) session: cdp::Session,
    pub(super) takes_early_input: bool,
    pub(super) state: watch::Sender<TabState>,
    /// Commands are serial within a tab.
    pub(super) queue: Arc<Mutex<()>>,
    pub(super) capturing: Mutex<()>,
    pub(super) checkpoint: parking_lot::Mutex<Option<Checkpoint>>,
}

impl Tab {
    /// `earlier` is the same tab before it was detached. What the agent knew of it carries over.
    pub async fn attach(
        id: TabId,
        attachment: Attachment,
        earlier: Option<&Self>,
    ) -> Result<Arc<Self>> {
        let Attachment { session, takes_early_input, .. } = attachment;
        let state = earlier.map(|tab| tab.state.borrow().carried_over()).unwrap_or_default();
        let tab = Arc::new(Self {
            id,
            session: session.clone(),
            takes_early_input,
            state: watch::Sender::new(state),
            queue: Arc::default(),
            capturing: Mutex::default(),
            checkpoint: Default::default(),
        });
        // Without this, a tab in the background drops input and draws no frames.
        session.tell(SetFocusEmulation { enabled: true });
        session.tell(EnableInspector {});
        let (prepared, weak) = (tab.set_up(session), Arc::downgrade(&tab));
        let seen_url = earlier.map(|tab| tab.state.borrow().seen.url.clone());
        let mut ready = tokio::spawn(async move {
            prepared.await?;
            weak.upgrade().inspect(|tab| tab.state.send_modify(|state| state.wake(seen_url)));
            Ok(())
        });
        let failure = tokio::select! {
            ready = &mut ready => ready.ok().and_then(Result::err),
            url = tab.until_given_up() => {
                tab.state.send_modify(|state| state.presume_mute(url));
                None
            }
        };
        failure.map_or(Ok(tab), Err)
    }

    /// Resolves, with its address, for a page that was stuck or had crashed before we came.
    async fn until_given_up(&self) -> String {
        self.until(Instant::now() + LONGEST_SILENCE, |state| state.crashed).await;
        match self.present_url().await {
            Ok(Some(url)) => url,
            // A new tab answers when its first page comes.
            _ => std::future::pending().await,
        }
    }

    /// Prepares the tab's own target, or that of a frame in another process.
    fn set_up(self: &Arc<Self>, session: cdp::Session) -> impl Future<Output = Result<()>> + use<> {
        let (tab, source) = (Arc::downgrade(self), session.clone());
        session.listen(move |event| Self::on_event(&tab, &source, event));

        // A held target answers nothing until it is resumed, so all of this is sent in one go.
        session.tell(EnablePage {});
        let frames = session.call(GetFrameTree {});
        session.tell(SetLifecycleEvents { enabled: true });
        if session == self.session {
            preload(&session);
        }
        session.tell(AddScript { source: HOOK.clone(), run_immediately: true, world_name: None });
        session.tell(EnableRuntime {});
        session.tell(EnableNetwork {});
        let emulation = self.state.borrow().emulation.clone();
        if emulation != Default::default() {
            emulation.apply(&session, session == self.session);
        }
        let last_setting = session.call(EnableLog {});
        // Workers are held even if they are not asked for, and only attaching lets us resume them.
        session.tell(SetAutoAttach::paused(&["iframe", "worker", "worklet", "service_worker"]));
        session.tell(Resume {});

        let state = self.state.clone();
        async move {
            let tree = frames.await?.frame_tree;
            state.send_modify(|state| state.frames.adopt(tree, &session));
            // A setting that is not acknowledged before a navigation reaches the new page late.
            last_setting.await.map(drop)
        }
    }

    fn on_event(tab: &Weak<Self>, source: &cdp::Session, event: Event) {
        let Some(tab) = tab.upgrade() else { return };
        match event {
            Event::AttachedToTarget(attached) if attached.target_info.r#type != "iframe" => {
                let resumed = source.child(&attached.session_id).call(Resume {});
                let source = source.clone();
                // A service worker that is being debugged never goes to sleep.
                tokio::spawn(async move {
                    let _ = resumed.await;
                    source.tell(Detach { session_id: attached.session_id });
                });
            }
            Event::AttachedToTarget(attached) => {
                let session = source.child(&attached.session_id);
                tab.state
                    .send_modify(|state| state.frames.move_out(attached.target_info, &session));
                tokio::spawn(tab.set_up(session));
            }
            Event::RequestPaused(paused) => tab.on_paused(paused),
            Event::Reattached => {
                tab.state.send_modify(|state| state.record(Event::Reattached, source));
                tab.read_frames(source, Frames::catch_up);
            }
            Event::FrameNavigated(ref navigated) if navigated.r#type == RESTORED => {
                tab.state.send_modify(|state| state.record(event, source));
                tab.read_frames(source, Frames::adopt);
            }
            Event::SessionEnded if *source == tab.session => {
                tab.state.send_modify(|state| state.closed = true);
            }
            event => tab.state.send_modify(|state| state.record(event, source)),
        }
    }

    fn read_frames(
        &self,
        session: &cdp::Session,
        take_in: fn(&mut Frames, FrameTree, &cdp::Session),
    ) {
        let (frames, session, state) =
            (session.call(GetFrameTree {}), session.clone(), self.state.clone());
        tokio::spawn(async move {
            if let Ok(frames) = frames.await {
                state.send_modify(|state| take_in(&mut state.frames, frames.frame_tree, &session));
            }
        });
    }

    pub fn url(&self) -> String {
        self.state.borrow().frames.place().url
    }

    pub fn is_closed(&self) -> bool {
        self.state.borrow().closed
    }

    /// Why the engine has lost a tab that may still be open.
    pub fn lost_because(&self) -> Option<Error> {
        self.session.ending().filter(|reason| reason.code != Code::TabClosed)
    }

    pub fn has_crashed(&self) -> bool {
        self.state.borrow().crashed
    }

    /// Resolves when a command after this moment has its turn.
    pub fn next_turn(self: &Arc<Self>) -> impl Future<Output = ()> + use<> {
        let (tab, turns) = (Arc::clone(self), self.state.borrow().turns);
        async move { tab.when(|state| state.turns != turns).await }
    }

    /// The console entries that no reply has shown.
    pub fn take_console(&self) -> Vec<ConsoleEntry> {
        let mut entries = Vec::new();
        self.state.send_modify(|state| entries = state.console.take_unreported());
        entries
    }

    /// Adds a line to the start of the tab's next reply.
    pub fn note(&self, notice: String) {
        self.state.send_modify(|state| state.notices.push(notice));
    }

    pub fn take_notices(&self) -> Vec<String> {
        let mut notices = Vec::new();
        self.state.send_modify(|state| notices = std::mem::take(&mut state.notices));
        notices
    }

    pub async fn title(self: &Arc<Self>) -> Result<String> {
        Runtime::of_main_frame(self).await?.call("pageTitle", serde_json::json!([])).await
    }

    pub fn dialog(&self) -> Option<Dialog> {
        self.state.borrow().dialog.clone()
    }

    /// Whether no command is running or waiting.
    pub fn is_idle(&self) -> bool {
        self.queue.try_lock().is_ok()
    }

    /// The entries that are kept, and how many older ones were dropped.
    pub fn console(&self) -> (Vec<ConsoleEntry>, usize) {
        self.state.borrow().console.all()
    }

    /// Whether a call into the page would be answered.
    pub fn is_responsive(&self) -> bool {
        let state = self.state.borrow();
        !state.is_blocked() && state.frames.fetching_url().is_none()
    }

    /// For an agent that has no tool to answer dialogs: confirms and prompts are dismissed and
    /// the others accepted, with a console entry for each.
    pub fn set_dismisses_dialogs(&self, dismisses: bool) {
        self.state.send_modify(|state| state.dismisses_dialogs = dismisses);
    }

    pub fn set_is_users(&self, is_users: bool) {
        self.state.send_modify(|state| state.is_users = is_users);
    }

    /// A tab that nobody sees draws once a second as soon as its picture changes, which stalls its
    /// animations, input and screenshots. A tiny screencast counts as being seen.
    pub fn set_in_background(&self, is_in_background: bool) {
        self.state.send_if_modified(|state| {
            match (std::mem::replace(&mut state.is_cast, is_in_background), is_in_background) {
                (false, true) => self.session.tell(StartScreencast {
                    format: "jpeg",
                    quality: 1,
                    max_width: 16,
                    max_height: 16,
                }),
                (true, false) => self.session.tell(StopScreencast {}),
                _ => {}
            }
            false
        });
    }

    /// Waits for a state, and says whether it came in time.
    pub(super) async fn until(
        &self,
        limit: Instant,
        condition: impl Fn(&TabState) -> bool,
    ) -> bool {
        timeout_at(limit, self.when(condition)).await.is_ok()
    }

    pub(super) async fn when(&self, condition: impl Fn(&TabState) -> bool) {
        // The sender is in `self`, so the channel cannot close.
        let _ = self.state.subscribe().wait_for(condition).await;
    }

    /// Runs something that needs the page to answer, which a blocked page never would.
    pub(super) async fn unless_blocked<T>(
        &self,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let done = tokio::select! {
            biased;
            done = work => Some(done),
            () = self.when(TabState::is_blocked) => None,
        };
        match done {
            Some(Ok(done)) => Ok(done),
            Some(Err(error)) => Err(self.check_unblocked().err().unwrap_or(error)),
            None => Err(self.check_unblocked().err().unwrap_or_else(page_changed)),
        }
    }

    pub fn check_unblocked(&self) -> Result<()> {
        let state = self.state.borrow();
        if let Some(reason) = self.session.ending() {
            Err(reason)
        } else if state.closed {
            Err(tab_closed(self.id))
        } else if state.crashed {
            Err(Error::new(Code::TabCrashed, format!("the page in tab {} has crashed", self.id))
                .next_step("The next read or action reloads it."))
        } else if let Some(dialog) = &state.dialog {
            Err(Error::new(Code::DialogOpen, format!("the page waits on {}", dialog.label()))
                .next_step("Answer it with browser_dialog."))
        } else if state.is_mute {
            Err(mute_page(self))
        } else {
            Ok(())
        }
    }
}

pub(super) fn page_changed() -> Error {
    Error::new(Code::PageChanged, "the page was replaced during the command")
        .next_step("Take a snapshot to see the new one.")
}

pub fn tab_closed(id: TabId) -> Error {
    Error::new(Code::TabClosed, format!("tab {id} has closed"))
        .next_step("browser_tabs_list shows the open tabs.")
}

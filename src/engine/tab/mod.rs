//! A tab that the engine is attached to, and what its events have told us.

mod console;
mod devices;
mod emulation;
mod frames;
mod held_input;
mod interception;
mod mocking;
mod network;
mod page_tools;
mod prompts;
mod rules;
mod screencast;
mod state;

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use futures_util::future::{try_join, try_join_all};
use parking_lot::Mutex;
use tokio::{
    sync::{OwnedMutexGuard, watch},
    time::{Instant, timeout_at},
};

use self::{
    frames::{Frames, RESTORED},
    interception::Interception,
    screencast::Screencast,
};
use super::{
    errors::{mute_page, page_changed},
    scripts::{HOOK, RUNTIME_SOURCE},
};
use crate::{
    base::{
        error::{Code, Error, Result},
        tabs::{BLANK, TabId, tab_closed},
    },
    browser::TabConnection,
    cdp::{self, Acknowledgement, CdpSession, protocol::*},
    report::{
        ConsoleEntry, Dialog,
        text::{clip, one_line},
    },
};

pub use devices::Device;
pub use emulation::Emulation;
pub use frames::{IsolatedWorld, RUNTIME_WORLD, SCRIPT_WORLD, Stage};
pub use held_input::{HeldButton, Release};
pub use interception::{Intercepting, Interceptor, Verdict};
pub use network::{Contents, Request};
pub use prompts::NO_LOGIN;
pub use rules::{Mock, MockAnswer, RequestRules, RequestSettings};
pub use screencast::{Frame, Viewing};
pub use state::TabState;

/// How long a page may be silent before we do without it.
pub const LONGEST_SILENCE: Duration = Duration::from_secs(3);
const LONGEST_FIRST_PAGE: Duration = Duration::from_secs(12);

pub struct Tab {
    pub id: TabId,
    pub(in crate::engine) session: CdpSession,
    pub(in crate::engine) takes_early_input: bool,
    pub(in crate::engine) reaches_pdf_viewer: bool,
    pub(in crate::engine) state: watch::Sender<TabState>,
    pub(in crate::engine) interception: Arc<Interception>,
    pub(super) screencast: Arc<Screencast>,
    /// Its place among the screencast's subscribers, while it is in the background.
    drawing: Mutex<Option<Viewing>>,
    /// A screenshot puts the page's size and emulation back as it found them, so nothing may change
    /// those, or take another, until the browser has answered.
    screen: Arc<tokio::sync::Mutex<()>>,
}

impl Tab {
    /// `earlier` is the same tab before it was detached. What the agent knew of it carries over.
    pub async fn attach(
        id: TabId,
        attachment: TabConnection,
        earlier: Option<&Self>,
        rules: Arc<RequestRules>,
    ) -> Result<Arc<Self>> {
        let TabConnection { session, viewport, takes_early_input, reaches_pdf_viewer, .. } =
            attachment;
        let state = earlier.map(|tab| tab.state.borrow().carried_over()).unwrap_or_default();
        let state = watch::Sender::new(state);
        let tab = Arc::new(Self {
            id,
            session: session.clone(),
            takes_early_input,
            reaches_pdf_viewer,
            interception: Interception::new(session.clone(), state.clone(), rules),
            state,
            screencast: Screencast::new(session.clone()),
            drawing: Mutex::default(),
            screen: Arc::default(),
        });
        let sized = viewport.map(|viewport| session.acknowledged(viewport));
        // Without this, a tab in the background drops input and draws no frames.
        let focused = session.acknowledged(SetFocusEmulation { enabled: true });
        let inspected = session.acknowledged(EnableInspector {});
        let settings = sized.into_iter().chain([focused, inspected]).collect();
        let (prepared, weak) = (tab.set_up(session, settings), Arc::downgrade(&tab));
        let seen_url = earlier.map(|tab| tab.state.borrow().seen.url.clone());
        let mut ready = tokio::spawn(async move {
            prepared.await?;
            weak.upgrade().inspect(|tab| tab.state.send_modify(|state| state.wake(seen_url)));
            Ok(())
        });
        let failure = tokio::select! {
            ready = &mut ready => ready.unwrap_or_else(|_| Err(cdp::browser_gone())).err(),
            url = tab.until_given_up() => {
                tab.state.send_modify(|state| state.presume_mute(url));
                None
            }
        };
        failure.map_or(Ok(tab), Err)
    }

    /// For a connection on which an attempt to attach was cut short. The browser announces worlds and
    /// frames only when it is first asked to. If this fails, calls into the page do too.
    pub fn undo_set_up(TabConnection { session, .. }: &TabConnection) {
        session.send_unchecked(DisableRuntime {});
        session.send_unchecked(SetAutoAttach {
            flatten: true,
            filter: serde_json::json!([]),
            ..SetAutoAttach::default()
        });
    }

    /// Resolves, with its address, for a page that was stuck or had crashed before we came.
    async fn until_given_up(&self) -> String {
        self.until(Instant::now() + LONGEST_SILENCE, |state| state.crashed).await;
        if let Ok(Some(url)) = self.present_url().await {
            return url;
        }
        // A new tab answers when its first page comes. So does one that is between two pages.
        tokio::time::sleep(LONGEST_FIRST_PAGE).await;
        self.present_url().await.ok().flatten().unwrap_or_else(|| BLANK.into())
    }

    /// Prepares the tab's own target, or that of a frame in another process.
    fn set_up(
        self: &Arc<Self>,
        session: CdpSession,
        mut settings: Vec<Acknowledgement>,
    ) -> impl Future<Output = Result<()>> + use<> {
        let (tab, source) = (Arc::downgrade(self), session.clone());
        session.listen(move |event| Self::on_event(&tab, &source, event));

        // A held target answers nothing until it is resumed, so all of this is sent in one go.
        let is_tab = session == self.session;
        settings.push(session.acknowledged(EnablePage {}));
        let frames = session.call(GetFrameTree {});
        settings.push(session.acknowledged(SetLifecycleEvents { enabled: true }));
        if is_tab {
            // Each new document then declares the runtime while it waits for its content. One that
            // lacks it is given it on first use.
            let (source, world_name) = (RUNTIME_SOURCE.clone(), Some(RUNTIME_WORLD));
            session.send_unchecked(AddScript { source, world_name, run_immediately: false });
        }
        let source = HOOK.clone();
        settings.extend([
            session.acknowledged(AddScript { source, run_immediately: true, world_name: None }),
            session.acknowledged(EnableRuntime {}),
            session.acknowledged(EnableNetwork {}),
        ]);
        // An older browser lacks it, and its pages then have no tools.
        session.send_unchecked(EnablePageTools {});
        settings.extend(self.interception.set_up(&session));
        let emulation = self.state.borrow().emulation.clone();
        let emulated = emulation.apply(&Emulation::default(), &session, is_tab);
        settings.extend([
            session.acknowledged(EnableLog {}),
            // Workers are held even if they are not asked for, and only attaching lets us resume them.
            session.acknowledged(SetAutoAttach::paused(&[
                "iframe",
                "worker",
                "worklet",
                "service_worker",
            ])),
            session.acknowledged(Resume {}),
        ]);

        let state = self.state.clone();
        async move {
            let adopted = async {
                let tree = frames.await?.frame_tree;
                state.send_modify(|state| state.frames.adopt(tree, &session));
                Ok(())
            };
            // A setting that is not acknowledged before a navigation reaches the new page late.
            try_join(adopted, try_join_all(settings)).await?;
            // It is no reason to lose the tab, in which it can be set anew.
            if let Err(error) = emulated.await
                && error.code == Code::BrowserError
            {
                let notice = format!(
                    "emulate: the browser has not taken all of it up again: {}",
                    error.cause
                );
                state.send_modify(|state| state.notices.push(one_line(&clip(&notice, 200))));
            }
            Ok(())
        }
    }

    fn on_event(tab: &Weak<Self>, source: &CdpSession, event: Event) {
        let Some(tab) = tab.upgrade() else { return };
        match event {
            Event::AttachedToTarget(attached) if attached.target_info.r#type != "iframe" => {
                let resumed = source.child(&attached.session_id).call(Resume {});
                let source = source.clone();
                // A service worker that is being debugged never goes to sleep.
                tokio::spawn(async move {
                    // It fails for a worker that has ended already.
                    let _ = resumed.await;
                    source.send_unchecked(Detach { session_id: attached.session_id });
                });
            }
            Event::AttachedToTarget(attached) => {
                let session = source.child(&attached.session_id);
                tab.state
                    .send_modify(|state| state.frames.move_out(attached.target_info, &session));
                let (prepared, state) =
                    (tab.set_up(session.clone(), Vec::new()), tab.state.clone());
                tokio::spawn(async move {
                    if let Err(error) = prepared.await
                        && error.code == Code::BrowserError
                    {
                        state.send_modify(|state| state.frames.note_fault(&session, error));
                    }
                });
            }
            Event::RequestPaused(paused) => tab.interception.decide(paused, source),
            Event::AuthRequired(asked) => tab.interception.log_in(asked, source),
            Event::CertificateError(error) => tab.interception.judge_certificate(error, source),
            Event::ScreencastFrame(frame) => tab.screencast.deliver(frame),
            Event::Reattached => {
                tab.state.send_modify(|state| state.record(Event::Reattached, source));
                tab.read_frames(source, Frames::catch_up);
            }
            Event::FrameNavigated(ref navigated) if navigated.r#type == RESTORED => {
                tab.state.send_modify(|state| state.record(event, source));
                tab.read_frames(source, Frames::adopt);
            }
            // A new tab's first page may arrive while we attach, and then only this tells of it.
            Event::ContextsCleared(_)
                if *source == tab.session && tab.state.borrow().frames.is_unstarted() =>
            {
                tab.state.send_modify(|state| state.record(event, source));
                tab.read_frames(source, Frames::catch_first_page);
            }
            Event::SessionEnded if *source == tab.session => {
                tab.state.send_modify(|state| state.closed = true);
            }
            event => tab.state.send_modify(|state| state.record(event, source)),
        }
    }

    fn read_frames(&self, session: &CdpSession, take_in: fn(&mut Frames, FrameTree, &CdpSession)) {
        let (frames, session, state) =
            (session.call(GetFrameTree {}), session.clone(), self.state.clone());
        tokio::spawn(async move {
            match frames.await {
                Ok(frames) => state
                    .send_modify(|state| take_in(&mut state.frames, frames.frame_tree, &session)),
                // Its frames are unknown, so no reply may take itself to have seen them all.
                Err(_) => state.send_modify(|state| state.frames_left_out += 1),
            }
        });
    }

    pub fn url(&self) -> String {
        self.state.borrow().frames.place().url
    }

    /// Call it when the session's rules for requests have changed.
    pub async fn follow_rules(&self) -> Result<()> {
        // The browser has them at once. It answers only when the page does, which may be held up.
        let followed = tokio::time::timeout(LONGEST_SILENCE, self.interception.follow_rules());
        followed
            .await
            .unwrap_or(Ok(()))
            .or_else(|error| if self.is_closed() { Ok(()) } else { Err(error) })
    }

    pub fn is_closed(&self) -> bool {
        self.state.borrow().closed
    }

    /// Why the engine has lost a tab that may still be open.
    pub fn lost_because(&self) -> Option<Error> {
        self.session.ending().filter(|reason| reason.code != Code::TabClosed)
    }

    /// Whether letting go of it would lose a trace or a video.
    pub fn is_recording(&self) -> bool {
        let state = self.state.borrow();
        state.is_tracing || self.screencast.is_recording()
    }

    pub fn has_crashed(&self) -> bool {
        self.state.borrow().crashed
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
        self.state.send_modify(|state| {
            let ended = std::mem::take(&mut state.has_ended_page);
            notices = std::mem::take(&mut state.notices);
            notices.extend(ended.then(|| "tab: its page did not answer, and was ended".into()));
        });
        notices
    }

    /// The browser keeps bodies only for the page that is open, and only while we are attached.
    pub async fn contents_of(&self, request: &Request) -> Result<Contents> {
        self.unless_blocked(request.contents()).await.or_else(|error| match error.code {
            Code::DialogOpen | Code::TabCrashed | Code::Timeout => Ok(request.kept_contents()),
            _ => Err(error),
        })
    }

    pub fn dialog(&self) -> Option<Dialog> {
        self.state.borrow().dialog.clone()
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
        let mut drawing = self.drawing.lock();
        if drawing.is_some() != is_in_background {
            *drawing = is_in_background.then(|| self.screencast.keep_drawing());
        }
    }

    /// What the tab shows, from now on. Unlike a screenshot, it changes nothing in the page.
    pub async fn watch_screen(&self, quality: u8, longest_side: u32) -> Result<Viewing> {
        self.screencast.watch(quality, longest_side).await
    }

    /// Waits for a screenshot that is under way, and keeps off the next.
    pub async fn hold_screen(&self) -> OwnedMutexGuard<()> {
        Arc::clone(&self.screen).lock_owned().await
    }

    pub fn has_frame(&self, frame_id: &str) -> bool {
        self.state.borrow().frames.session_of(frame_id).is_some()
    }

    /// Where the browser has the tab, unless that is a blank page.
    pub(in crate::engine) async fn present_url(&self) -> Result<Option<String>> {
        let history = self.session.call(GetHistory {}).await?;
        let url = history.entries.into_iter().nth(history.current_index).map(|entry| entry.url);
        Ok(url.filter(|url| !["", BLANK].contains(&url.as_str())))
    }

    /// The requests that are kept, and how many older ones were dropped.
    pub fn requests(&self) -> (Vec<Request>, usize) {
        self.state.borrow().network.kept()
    }

    /// Waits for a state, and says whether it came in time.
    pub(in crate::engine) async fn until(
        &self,
        limit: Instant,
        condition: impl Fn(&TabState) -> bool,
    ) -> bool {
        timeout_at(limit, self.when(condition)).await.is_ok()
    }

    pub(in crate::engine) async fn when(&self, condition: impl Fn(&TabState) -> bool) {
        // The sender is in `self`, so the channel cannot close.
        let _ = self.state.subscribe().wait_for(condition).await;
    }

    /// Runs something that needs the page to answer, which a blocked page never would.
    pub(in crate::engine) fn unless_blocked<T>(
        &self,
        work: impl Future<Output = Result<T>>,
    ) -> impl Future<Output = Result<T>> {
        // Every call into a page comes through here, and would make each future above it as large.
        let work = Box::pin(work);
        async move {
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
            Err(mute_page(self.id))
        } else {
            Ok(())
        }
    }
}

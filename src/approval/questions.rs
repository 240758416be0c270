//! The questions that wait for the user. Any place that shows one can answer it, and the first
//! answer wins. A question whose call has had to end can be kept for the next call.

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{
    sync::watch,
    time::{Instant, sleep, timeout_at},
};
use tokio_util::task::AbortOnDropHandle;

use super::{
    front::{Front, Update},
    question::{Kind, Question},
};
use crate::{
    base::home::Home,
    journal::{Answer, Answerer, unix_milliseconds},
    policy::grants,
    session::{RunState, Session},
};

/// How long a page that we have opened may take to connect.
const TIME_TO_OPEN: Duration = Duration::from_secs(15);
/// No other is opened within this time, so that an agent cannot fill the desktop with pages.
const OPENING_PAUSE: Duration = Duration::from_secs(30);
/// How long a person has at least, once the agent has been told to send for them.
const TIME_TO_COME: Duration = Duration::from_secs(300);
/// How long an answer waits for the agent to call again.
const TIME_TO_RETURN: Duration = Duration::from_secs(600);
/// Nothing announces that a browser has ended.
const LOOK_PAUSE: Duration = Duration::from_millis(200);

/// Opens the transcript page at a session. Says whether there is a desktop to open it on.
pub type PageOpener = Box<dyn Fn(&str) -> bool + Send + Sync>;

/// Where the response to a question goes, and whose question it is.
type Asking = (watch::Sender<Response>, Arc<Session>);

#[derive(Default)]
pub struct Questions {
    open: watch::Sender<Vec<Question>>,
    askers: Mutex<HashMap<String, Asking>>,
    /// The browser of each side panel, and `None` for each page that shows every question.
    screens: watch::Sender<Vec<Option<String>>>,
    /// A session has at most one of each kind.
    kept: Mutex<HashMap<(String, Kind), Kept>>,
    /// A hub that runs within another program has no page.
    opener: OnceLock<PageOpener>,
    last_opened: Mutex<Option<Instant>>,
}

type Kept = (Arc<Posted>, AbortOnDropHandle<()>);

#[derive(Clone, Copy, Default)]
struct Response {
    answer: Option<(Answer, Answerer)>,
    /// The call's own front has had no answer from a person.
    has_front_passed: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Silence {
    NobodyThere,
    OutOfTime,
    /// The question has time left, but the client would soon give up on the call.
    CallEnds(Duration),
    TabClosed,
}

/// While it is held, a person can be asked there.
pub struct Screen(Arc<Questions>, Option<String>);

/// Dropping it takes the question down.
pub struct Posted {
    all: Arc<Questions>,
    session: Arc<Session>,
    question: Mutex<Question>,
    response: watch::Sender<Response>,
}

/// Tells a front that it need not ask any more.
struct AskedThrough<'a>(&'a Front, String);

impl Questions {
    pub fn watch(&self) -> watch::Receiver<Vec<Question>> {
        self.open.subscribe()
    }

    pub fn handover_in(&self, session: &Session) -> Option<Question> {
        let is_it = |each: &&Question| {
            each.kind == Kind::Handover && each.session == session.name.to_string()
        };
        self.open.borrow().iter().find(is_it).cloned()
    }

    pub fn set_opener(&self, opener: PageOpener) {
        self.opener.get_or_init(|| opener);
    }

    pub fn has_page(&self) -> bool {
        self.opener.get().is_some()
    }

    pub fn add_screen(self: &Arc<Self>, browser: Option<String>) -> Screen {
        self.screens.send_modify(|screens| screens.push(browser.clone()));
        Screen(Arc::clone(self), browser)
    }

    /// `None` says that no person has answered there. Returns whether it counted.
    pub fn answer(&self, id: &str, answer: Option<Answer>, by: Answerer) -> bool {
        let question = self.open.borrow().iter().find(|each| each.id == id).cloned();
        let Some((question, (response, session))) =
            question.zip(self.askers.lock().get(id).cloned())
        else {
            return false;
        };
        let Some(answer) = answer else {
            response.send_modify(|response| response.has_front_passed = true);
            return false;
        };
        if !question.takes(answer) || !self.take_down(id) {
            return false;
        }
        if question.kind == Kind::Handover {
            session.hand_back();
        }
        response.send_modify(|response| response.answer = Some((answer, by)));
        true
    }

    /// Takes up the question that an earlier call has left, if it is the same, and says whether so.
    pub(super) fn post(
        self: &Arc<Self>,
        session: &Arc<Session>,
        question: Question,
    ) -> (Arc<Posted>, bool) {
        let kept = self.kept.lock().remove(&(question.session.clone(), question.kind));
        if let Some((posted, _)) = kept.filter(|(kept, _)| kept.is_taken_up_by(&question)) {
            posted.renew(question);
            return (posted, true);
        }
        let (response, session) = (watch::Sender::default(), Arc::clone(session));
        self.askers.lock().insert(question.id.clone(), (response.clone(), Arc::clone(&session)));
        self.open.send_modify(|open| open.push(question.clone()));
        let question = Mutex::new(question);
        (Arc::new(Posted { all: Arc::clone(self), session, question, response }), false)
    }

    /// The agent has gone on without the answer, which a later hand-over must not take for its own.
    pub fn forget_answered_handover(&self, session: &Session) {
        let (mut kept, key) = (self.kept.lock(), (session.name.to_string(), Kind::Handover));
        if kept.get(&key).is_some_and(|(posted, _)| posted.answer().is_some()) {
            kept.remove(&key);
        }
    }

    fn take_down(&self, id: &str) -> bool {
        self.askers.lock().remove(id);
        self.open.send_if_modified(|open| open.extract_if(.., |each| each.id == id).count() > 0)
    }

    /// Returns by when a page should have connected, if one is on its way.
    fn open_page(&self, session: &str) -> Option<Instant> {
        let mut last = self.last_opened.lock();
        if last.is_none_or(|at| at.elapsed() >= OPENING_PAUSE) && self.opener.get()?(session) {
            *last = Some(Instant::now());
        }
        last.map(|at| at + TIME_TO_OPEN)
    }
}

impl Posted {
    pub fn question(&self) -> Question {
        self.question.lock().clone()
    }

    pub fn answer(&self) -> Option<(Answer, Answerer)> {
        self.response.borrow().answer
    }

    /// After a sign-in window has closed, the agent's tab is the one that opened it.
    fn is_taken_up_by(&self, later: &Question) -> bool {
        let own = self.question();
        let is_open = |tab| self.session.tabs().is_ok_and(|tabs| tabs.has(tab));
        own.is_same_as(later) || (own.kind == Kind::Handover && !own.tab().is_some_and(is_open))
    }

    /// A question that has been answered keeps the words that it was answered for.
    fn renew(&self, later: Question) {
        if self.answer().is_some() {
            return;
        }
        let renewed = Question { id: self.question().id, ..later };
        self.all.open.send_modify(|open| {
            let own = open.iter_mut().filter(|each| each.id == renewed.id);
            own.for_each(|own| *own = renewed.clone());
        });
        *self.question.lock() = renewed;
    }

    /// Puts it to the user, and waits. `is_expected` says that they have been told where to answer,
    /// so that it waits even with no screen open.
    pub async fn wait(
        &self,
        front: &Front,
        patience: Duration,
        is_expected: bool,
    ) -> Result<(Answer, Answerer), Silence> {
        if let Some(answer) = self.answer() {
            return Ok(answer);
        }
        let _waiting = front.wait_for_user(patience);
        let _asked = AskedThrough(front, self.question().id);
        self.response.send_modify(|response| response.has_front_passed = !front.can_ask);
        if front.can_ask {
            front.notify(Update::Asks(Box::new(self.question())));
        }
        let nobody = async { !self.reach_somebody().await && !is_expected };
        let began = Instant::now();
        let call_ends = async {
            if front.asks_between_requests {
                self.until_front_passed().await;
            }
            sleep(front.time_for(patience)).await;
        };
        tokio::select! {
            biased;
            answer = self.until_answered() => Ok(answer),
            () = self.until_tab_closed() => Err(Silence::TabClosed),
            true = nobody => Err(Silence::NobodyThere),
            () = sleep(patience) => Err(Silence::OutOfTime),
            () = call_ends => Err(Silence::CallEnds(began.elapsed())),
        }
    }

    async fn until_front_passed(&self) {
        // The sender is in `self`, so the channel cannot close.
        let _ = self.response.subscribe().wait_for(|response| response.has_front_passed).await;
    }

    /// Opens the transcript page if no screen would do. Returns whether a person can answer.
    async fn reach_somebody(&self) -> bool {
        let question = self.question();
        let shows_it = |at: &Option<String>| at.as_ref().is_none_or(|at| question.is_for(at));
        let will_do =
            |at: &Option<String>| at.is_none() || (shows_it(at) && !question.needs_live_view);
        let mut screens = self.all.screens.subscribe();
        let mut open_page = async || {
            let is_needed = !screens.borrow().iter().any(will_do);
            if let Some(limit) = is_needed.then(|| self.all.open_page(&question.session)).flatten()
            {
                let _ = timeout_at(limit, screens.wait_for(|now| now.iter().any(will_do))).await;
            }
        };
        if question.needs_live_view {
            open_page().await;
        }
        self.until_front_passed().await;
        open_page().await;
        self.all.screens.borrow().iter().any(shows_it)
    }

    async fn until_answered(&self) -> (Answer, Answerer) {
        let mut response = self.response.subscribe();
        loop {
            if let Some(answer) = response.borrow_and_update().answer {
                return answer;
            }
            // The sender is in `self`, so the channel cannot close.
            let _ = response.changed().await;
        }
    }

    /// Resolves only for a hand-over. A sign-in window that has sent its person back to the page
    /// that opened it closes too, and they may go on there.
    async fn until_tab_closed(&self) {
        let question = self.question();
        let Some(tab) = question.tab().filter(|_| question.kind == Kind::Handover) else {
            return std::future::pending().await;
        };
        let opener = self.session.tabs().ok().and_then(|tabs| tabs.opener_of(tab));
        let is_open = |tab| self.session.tabs().is_ok_and(|tabs| tabs.has(tab));
        while is_open(tab) || opener.is_some_and(is_open) {
            sleep(LOOK_PAUSE).await;
        }
    }

    /// Leaves it open after its call, and holds its answer for the next.
    pub fn keep(self: Arc<Self>, home: Home) {
        let (question, posted) = (self.question(), Arc::clone(&self));
        if question.kind == Kind::Approval {
            let expires_at = unix_milliseconds() + TIME_TO_COME.as_millis() as u64;
            let expires_at = expires_at.max(question.expires_at);
            self.renew(Question { expires_at, ..question.clone() });
        }
        let key = (question.session.clone(), question.kind);
        let all = Arc::clone(&self.all);
        let mut kept = all.kept.lock();
        let watcher = tokio::spawn({
            let key = key.clone();
            async move {
                let mut run_state = posted.session.watch_run_state();
                tokio::select! {
                    () = posted.outlast_call(&home) => {}
                    () = posted.until_tab_closed() => {}
                    _ = run_state.wait_for(|now| *now == RunState::Stopped) => {}
                }
                let mut kept = posted.all.kept.lock();
                if kept.get(&key).is_some_and(|(own, _)| Arc::ptr_eq(own, &posted)) {
                    kept.remove(&key);
                }
            }
        });
        kept.insert(key, (self, AbortOnDropHandle::new(watcher)));
    }

    async fn outlast_call(&self, home: &Home) {
        let Question { site, reasons, expires_at, .. } = self.question();
        // The browser must still be there when the person comes.
        let in_use = self.session.in_use();
        let expired = async {
            sleep(Duration::from_millis(expires_at.saturating_sub(unix_milliseconds()))).await;
            self.session.control.until_free().await;
        };
        let answer = tokio::select! {
            biased;
            (answer, _) = self.until_answered() => answer,
            () = expired => return,
        };
        drop(in_use);
        if answer == Answer::Always
            && let Err(error) = grants::add(home, site.as_deref(), &reasons)
        {
            tracing::warn!(%error, "an approval was not stored");
        }
        sleep(TIME_TO_RETURN).await;
    }
}

impl Drop for Posted {
    fn drop(&mut self) {
        self.all.take_down(&self.question.get_mut().id);
    }
}

impl Drop for AskedThrough<'_> {
    fn drop(&mut self) {
        self.0.notify(Update::Settled(self.1.clone()));
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.0.screens.send_modify(|screens| {
            if let Some(at) = screens.iter().position(|browser| *browser == self.1) {
                screens.swap_remove(at);
            }
        });
    }
}

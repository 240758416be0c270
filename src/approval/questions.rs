//! The questions that wait for the user. Any place that shows one can answer it, and the first
//! answer wins.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::{
    sync::{oneshot, watch},
    time::timeout,
};

use super::front::{Front, Update};
use crate::{base::error::Result, policy::Concern};

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Approval,
    Handover,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Question {
    pub id: String,
    pub session: String,
    pub kind: Kind,
    pub command: String,
    /// As JSON, on one line.
    pub arguments: String,
    pub site: Option<String>,
    pub reasons: Vec<Concern>,
    /// What the agent asks the user to do, in a hand-over.
    pub message: Option<String>,
    pub expires_at: u64,
    /// The user's browser in which the session works.
    #[serde(skip)]
    pub browser: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    Once,
    Always,
    Done,
    No,
}

pub enum Silence {
    NobodyThere,
    OutOfTime,
}

#[derive(Default)]
pub struct Questions {
    questions: watch::Sender<Vec<Question>>,
    askers: Mutex<HashMap<String, oneshot::Sender<Answer>>>,
    /// The browser of each side panel, and `None` for each page that shows every question.
    screens: Mutex<Vec<Option<String>>>,
}

/// While it is held, a person can be asked there.
pub struct Screen(Arc<Questions>, Option<String>);

/// Takes a question down, however its wait ends.
struct Posted<'a>(&'a Questions, &'a Front, String);

impl Question {
    /// A profile's side panel is not shown what happens in another profile.
    pub fn is_for(&self, browser: &str) -> bool {
        self.browser.as_ref().is_none_or(|own| own == browser)
    }

    fn takes(&self, answer: Answer) -> bool {
        answer == Answer::No || (answer == Answer::Done) == (self.kind == Kind::Handover)
    }
}

impl Questions {
    pub fn watch(&self) -> watch::Receiver<Vec<Question>> {
        self.questions.subscribe()
    }

    pub fn add_screen(self: &Arc<Self>, browser: Option<String>) -> Screen {
        self.screens.lock().push(browser.clone());
        Screen(Arc::clone(self), browser)
    }

    /// Returns false if the question has gone, or does not take this answer.
    pub fn answer(&self, id: &str, answer: Answer) -> bool {
        let fits = self.questions.borrow().iter().any(|each| each.id == id && each.takes(answer));
        fits && self.askers.lock().remove(id).is_some_and(|asker| asker.send(answer).is_ok())
    }

    pub fn has_somebody_for(&self, question: &Question, front: &Front) -> bool {
        let shows_it = |at: &Option<String>| at.as_ref().is_none_or(|at| question.is_for(at));
        front.can_ask || self.screens.lock().iter().any(shows_it)
    }

    pub async fn ask(
        &self,
        question: Question,
        front: &Front,
        patience: Duration,
    ) -> Result<Answer, Silence> {
        if !self.has_somebody_for(&question, front) {
            return Err(Silence::NobodyThere);
        }
        let (asker, answer) = oneshot::channel();
        let _waiting = front.wait_for_user(patience);
        let _posted = Posted(self, front, question.id.clone());
        self.askers.lock().insert(question.id.clone(), asker);
        self.questions.send_modify(|questions| questions.push(question.clone()));
        if front.can_ask {
            front.notify(Update::Asks(Box::new(question)));
        }
        timeout(patience, answer).await.ok().and_then(Result::ok).ok_or(Silence::OutOfTime)
    }
}

impl Drop for Posted<'_> {
    fn drop(&mut self) {
        let Self(all, front, id) = self;
        all.askers.lock().remove(id);
        all.questions.send_modify(|questions| questions.retain(|question| question.id != *id));
        front.notify(Update::Settled(id.clone()));
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let mut screens = self.0.screens.lock();
        if let Some(at) = screens.iter().position(|browser| *browser == self.1) {
            screens.swap_remove(at);
        }
    }
}

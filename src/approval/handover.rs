//! Waiting for the user to do a step in the tab.

use std::time::Duration;

use super::{
    asking::{Asker, Request, no_answer},
    question::{Kind, Question, plainly},
    questions::Silence,
};
use crate::{
    base::{
        error::{Code, Error, Result},
        tabs::TabId,
    },
    journal::{Answer, WaitsFor},
    policy::site_of,
    session::TabLocation,
};

const USUAL_PATIENCE: Duration = Duration::from_secs(300);

pub struct Handover {
    pub tab: TabId,
    pub message: String,
    /// The question ends after this time, even if the user has control.
    pub timeout: Option<Duration>,
}

impl Request<'_> {
    /// Returns once the user says that they are done. If they said so of an earlier call's message,
    /// and that was another, it is returned.
    pub async fn hand_over(
        &self,
        Handover { tab, message, timeout }: Handover,
    ) -> Result<Option<String>> {
        let Asker { session, home, questions, front, .. } = self.asker;
        let (tabs, lifetime) = (session.tabs()?, timeout.unwrap_or(USUAL_PATIENCE));
        let url =
            tabs.location_of(tab).await?.map(|TabLocation { url, .. }| url).unwrap_or_default();
        let message = Some(message.lines().map(plainly).collect::<Vec<_>>().join("\n"));
        let question = Question {
            kind: Kind::Handover,
            message: message.clone(),
            tabs: self.named_tabs(&[tab]).await,
            needs_live_view: !tabs.browser.has_window() && questions.has_page(),
            page: Some((tab, url.clone())),
            ..self.question(site_of(&url).as_deref(), lifetime)
        };
        let (posted, is_resumed) = questions.post(session, question);
        if !is_resumed {
            tabs.browser.activate_tab(tab).await?;
        }

        let waiting = self.story.wait(WaitsFor::Person);
        let answered = posted.wait(front, lifetime, is_resumed).await;
        drop(waiting);
        let silence = match answered {
            Ok((answer, by)) => {
                self.note_decision(by, Some(answer), &[]);
                return match answer {
                    Answer::Done => {
                        Ok(posted.question().message.filter(|it| Some(it) != message.as_ref()))
                    }
                    _ => Err(Error::new(Code::Denied, "the user declined to take over")),
                };
            }
            Err(silence) => silence,
        };
        let is_kept = questions.has_page()
            && match silence {
                Silence::NobodyThere | Silence::CallEnds(_) => true,
                Silence::OutOfTime => timeout.is_none() && session.control.is_taken(),
                Silence::TabClosed => false,
            };
        if is_kept {
            posted.keep(home.clone());
        }
        Err(self.not_handed_back(silence, lifetime, is_kept))
    }

    fn not_handed_back(&self, silence: Silence, patience: Duration, is_kept: bool) -> Error {
        let why = match silence {
            Silence::TabClosed => {
                return Error::new(Code::TabClosed, "the tab was closed before the user was done")
                    .progress("not done");
            }
            Silence::NobodyThere => "there is nobody to ask".into(),
            Silence::OutOfTime => no_answer(patience),
            Silence::CallEnds(waited) => no_answer(waited),
        };
        let (screen, is_at_work) =
            (self.asker.way_to_a_screen(), self.asker.session.control.is_taken());
        let next_step = match (is_kept, silence) {
            (true, _) if is_at_work => {
                "They are at work in it, and the question is still open: call this again to wait on.".into()
            }
            (true, Silence::NobodyThere) => format!(
                "The question is still open: tell the user to {screen}, then call this again to wait for them."
            ),
            (true, _) => format!(
                "The question is still open: call this again to wait on. The user can {screen} to see it."
            ),
            (false, _) => "Tell the user yourself.".into(),
        };
        Error::new(Code::Unanswered, format!("the tab is for the user to take over, and {why}"))
            .next_step(next_step)
    }
}

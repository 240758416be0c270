//! Putting a call's questions to the user, and what follows from their answers.

use std::{sync::Arc, time::Duration};

use serde_json::{Map, Value};
use tokio::time::timeout;
use uuid::Uuid;

use super::{
    Front, Questions,
    questions::{Answer, Kind, Question, Silence},
};
use crate::{
    base::{
        error::{Code, Error, Result},
        home::Home,
        options::Approve,
    },
    journal::unix_milliseconds,
    policy::{Concern, grants},
    report::text::{count, head, one_line},
    session::{RunState, Session},
};

/// Of one text among the arguments.
const LONGEST_SHOWN: usize = 10_000;
const LONGEST_SHOWN_FILE: usize = 60;
const WHERE_TO_ANSWER: &str = "in the side panel, on the page that `pilotfish transcript` opens, \
    at a terminal, or in an MCP client that supports elicitation";

/// How one call reaches the user.
pub struct Asker {
    pub session: Arc<Session>,
    pub home: Home,
    pub questions: Arc<Questions>,
    pub front: Front,
    pub approve: Approve,
    /// How long an approval, or the end of a pause, is waited for.
    pub patience: Duration,
}

impl Asker {
    /// Returns whether it had to wait.
    pub async fn until_resumed(&self) -> Result<bool> {
        if self.session.run_state() != RunState::Paused {
            return Ok(false);
        }
        let mut run_state = self.session.watch_run_state();
        let _waiting = self.front.wait_for_user(self.patience);
        match timeout(self.patience, run_state.wait_for(|now| *now == RunState::Running)).await {
            Ok(_) => Ok(true),
            Err(_) => Err(Error::new(Code::Paused, "the user has paused this session")
                .progress("not started")
                .next_step("Call it again, and it waits for them to resume.")),
        }
    }
}

/// A command, as the user is shown it.
pub struct Request<'a> {
    pub asker: &'a Asker,
    pub command: String,
    pub arguments: &'a Map<String, Value>,
}

impl Request<'_> {
    /// Returns once all of these are allowed on this site, and says whether the user was asked.
    pub async fn approve(&self, site: Option<&str>, concerns: &[Concern]) -> Result<bool> {
        let Asker { home, questions, front, approve, patience, .. } = self.asker;
        let open = grants::still_open(home, site, concerns)?;
        if open.is_empty() || *approve == Approve::All {
            return Ok(false);
        }
        let reasons = open.iter().map(|concern| &*concern.text).collect::<Vec<_>>().join("; ");
        let place = site.map(|site| format!(" on {site}")).unwrap_or_default();
        let needs = format!("it needs the user's approval{place} ({reasons})");
        if *approve == Approve::None {
            return Err(Error::new(Code::Denied, format!("{needs}, and --approve is none"))
                .next_step("Only the user changes that."));
        }

        let patience = *patience;
        let question = Question { reasons: open.clone(), ..self.question(site, patience) };
        match questions.ask(question, front, patience).await {
            Ok(Answer::Once) => Ok(true),
            Ok(Answer::Always) => grants::add(home, site, &open).map(|()| true),
            Ok(_) => Err(Error::new(Code::Denied, format!("Denied by user: {reasons}"))
                .next_step("Do not try another way to the same end.")),
            Err(silence) => Err(unanswered(&needs, silence, patience).next_step(format!(
                "Tell the user: they can answer {WHERE_TO_ANSWER}, or set --approve all."
            ))),
        }
    }

    /// Returns once the user says that they are done. `show` runs if there is somebody to ask.
    pub async fn hand_over(
        &self,
        message: String,
        site: Option<&str>,
        patience: Duration,
        show: impl Future<Output = Result<()>>,
    ) -> Result<()> {
        let Asker { questions, front, .. } = self.asker;
        let message = Some(plainly(&message));
        let question = Question { kind: Kind::Handover, message, ..self.question(site, patience) };
        if questions.has_somebody_for(&question, front) {
            show.await?;
        }
        match questions.ask(question, front, patience).await {
            Ok(Answer::Done) => Ok(()),
            Ok(_) => Err(Error::new(Code::Denied, "the user declined to take over")),
            Err(silence) => {
                Err(unanswered("the tab is for the user to take over", silence, patience)
                    .next_step(format!(
                        "Tell the user yourself. They can answer {WHERE_TO_ANSWER}."
                    )))
            }
        }
    }

    fn question(&self, site: Option<&str>, patience: Duration) -> Question {
        let session = &self.asker.session;
        let channel = session.tabs().ok().and_then(|tabs| tabs.browser.channel());
        let mut arguments = Value::from(self.arguments.clone());
        shorten(&mut arguments, LONGEST_SHOWN);
        Question {
            id: Uuid::new_v4().to_string(),
            session: session.name.to_string(),
            kind: Kind::Approval,
            command: self.command.clone(),
            arguments: plainly(&arguments.to_string()),
            site: site.map(String::from),
            reasons: Vec::new(),
            message: None,
            expires_at: unix_milliseconds() + patience.as_millis() as u64,
            browser: channel.map(|channel| channel.link.id.clone()),
        }
    }
}

fn unanswered(need: &str, silence: Silence, patience: Duration) -> Error {
    let why = match silence {
        Silence::NobodyThere => "there is nobody to ask".into(),
        Silence::OutOfTime => format!("no answer came within {} s", patience.as_secs_f32()),
    };
    Error::new(Code::Unanswered, format!("{need}, and {why}"))
}

/// Says how much it cuts, since that may be what a script hides.
fn shorten(value: &mut Value, longest: usize) {
    match value {
        Value::String(text) if head(text, longest).len() < text.len() => {
            let (shown, rest) = text.split_at(head(text, longest).len());
            *text = format!("{shown}… ({} NOT SHOWN)", count(rest.chars().count(), "character"));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| shorten(item, longest)),
        Value::Object(fields) => {
            for (name, field) in fields {
                shorten(field, if name == "files" { LONGEST_SHOWN_FILE } else { longest });
            }
        }
        _ => {}
    }
}

/// One line, without the marks that would show its characters in another order than they run.
fn plainly(text: &str) -> String {
    let is_reordering = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let shown = |c: char| match is_reordering(c) {
        true => format!("\\u{:04x}", u32::from(c)),
        false => c.to_string(),
    };
    one_line(text).chars().map(shown).collect()
}

//! Runs a call, and asks its questions at the terminal if there is one.

use std::io::{self, IsTerminal};

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, BufReader};

use super::progress::Progress;
use crate::{
    approval::{FlowStep, Front, Kind, Question, Update},
    base::{home::SessionName, logging::write_to_stderr, options::Options},
    dispatch::Reply,
    fronts::questions::{always_label, in_words, once_label},
    hub::{Call, client::Client},
    journal::{Answer, Answerer},
    policy,
    report::text::clip,
};

pub async fn call(
    client: &Client,
    session: SessionName,
    command: &str,
    arguments: Value,
    options: Options,
) -> Reply {
    follow(client, (session, command, arguments, options), true, &|_| Shown::Line).await
}

/// How a flow's step is shown, where there is a terminal.
pub enum Shown {
    Line,
    /// After this label, until the next step takes its place.
    Passing(String),
}

/// The same, and tells `on_step` of each step of a flow.
pub async fn follow(
    client: &Client,
    (session, command, arguments, options): (SessionName, &str, Value, Options),
    may_ask: bool,
    on_step: &dyn Fn(&FlowStep) -> Shown,
) -> Reply {
    let has_terminal = may_ask && io::stdin().is_terminal() && io::stderr().is_terminal();
    let (front, mut updates) = Front::listening(policy::working_folder(), has_terminal);
    let call = Call { session, command: command.into(), arguments, options, front };
    let mut reply = std::pin::pin!(client.call(call, false));
    let mut typed = BufReader::new(tokio::io::stdin()).lines();
    let mut asked: Option<Box<Question>> = None;
    // A late answer to a question that was settled elsewhere must not answer the next.
    let mut is_reading = false;
    let mut progress = Progress::of(command);
    loop {
        tokio::select! {
            biased;
            Some(update) = updates.recv() => match update {
                Update::Asks(question) => {
                    progress.clear();
                    write_to_stderr(&format!("{}\n{} ", in_words(&question), choices(&question)));
                    (asked, is_reading) = (Some(question), true);
                }
                Update::Settled(_) if asked.take().is_some() => write_to_stderr("(no longer needed)\n"),
                Update::Step(step) => {
                    let words = format!("{}/{} {}", step.number, step.of, clip(&step.words, 100));
                    match on_step(&step) {
                        Shown::Line if io::stderr().is_terminal() => {
                            progress = Progress::of(&format!("step {}", step.number));
                            write_to_stderr(&format!("{words}\n"));
                        }
                        Shown::Line => {}
                        Shown::Passing(label) => progress.rename(format!("{label}, at step {} of {},", step.number, step.of)),
                    }
                }
                _ => {}
            },
            reply = &mut reply => return reply,
            () = progress.advance(), if asked.is_none() && may_ask => {}
            line = typed.next_line(), if is_reading => {
                is_reading = false;
                let Some(question) = asked.take() else { continue };
                let answer = line.ok().flatten().map(|line| answer_in(&line, &question));
                client.answer(&question.id, answer, Answerer::Terminal).await;
            }
        }
    }
}

fn choices(question: &Question) -> String {
    match question.kind {
        Kind::Handover => "Press Enter when you are done, or n to decline:".into(),
        Kind::Approval => format!(
            "Allow it? o: {}, a: {}, n: No [n]",
            once_label(question),
            always_label(question)
        ),
    }
}

fn answer_in(line: &str, question: &Question) -> Answer {
    match (question.kind, &*line.trim().to_lowercase()) {
        (Kind::Handover, "" | "d" | "done" | "y" | "yes") => Answer::Done,
        (Kind::Approval, "o" | "once" | "y" | "yes") => Answer::Once,
        (Kind::Approval, "a" | "always") => Answer::Always,
        _ => Answer::No,
    }
}

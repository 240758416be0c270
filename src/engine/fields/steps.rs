//! Sends the input that the page runtime asks for, until the field has its value or cannot get it.

use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::Instant;

use super::super::{
    action::begin_on,
    errors::page_changed,
    input::{button_event, movement, send_input},
    keyboard::{insert_text, type_keys},
    page::{Page, Settling},
    pointer::{press, press_with},
    settle::wait_out,
    target::Target,
};
use crate::{
    base::error::{Code, Error, Result},
    cdp::protocol::DispatchMouse,
    driver::{Button, Chord, OptionKey, Point},
    report::{
        Node,
        text::{clip, quote},
    },
};

const DRAG_STEPS: u8 = 4;

/// The command that sets a field.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Way {
    Fill,
    Select,
    Type,
    Secret,
}

#[derive(Serialize)]
pub struct Request<'a> {
    pub way: Way,
    pub value: &'a str,
    pub first: OptionKey,
    pub replaces: bool,
    #[serde(rename = "isWhole")]
    pub is_whole: bool,
    pub humanize: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Step {
    /// Whether a page that leaves or opens a dialog from here on has had its value.
    is_given: bool,
    #[serde(flatten)]
    task: Task,
}

/// See `extension/page/forms/setting.js`.
#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Task {
    Press {
        line: Node,
    },
    Drag {
        line: Node,
        by: Point,
    },
    PointAway,
    Key {
        key: String,
        times: usize,
    },
    Insert {
        text: String,
    },
    Type {
        text: String,
    },
    Settle,
    Go,
    Done {
        line: Node,
        note: Option<Words>,
    },
    Failed {
        code: Code,
        line: Node,
        cause: Words,
        next_step: Words,
    },
    /// The last press's obstacle is the reason.
    Stuck,
}

/// The runtime's own words, with the page's texts between them.
#[derive(Deserialize)]
struct Words {
    own: Vec<String>,
    inserts: Vec<Insert>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Insert {
    Number(serde_json::Number),
    Text(String),
    Texts(Vec<String>),
    Words(Words),
    Node(Box<Node>),
}

impl<'a> Request<'a> {
    pub fn new(way: Way, value: &'a str) -> Self {
        Self {
            way,
            value,
            first: OptionKey::Label,
            replaces: true,
            is_whole: false,
            humanize: false,
        }
    }
}

impl Words {
    fn text(&self, page: &Page) -> String {
        let quoted = |text: &String| quote(&clip(text, 100));
        let inserts = self.inserts.iter().map(|insert| match insert {
            Insert::Number(number) => number.to_string(),
            Insert::Text(text) => quoted(text),
            Insert::Texts(texts) => texts.iter().map(quoted).collect::<Vec<_>>().join(", "),
            Insert::Words(words) => words.text(page),
            Insert::Node(node) => node.state(&page.refs),
        });
        let parts = self.own.iter().zip(inserts.chain([String::new()]));
        parts.map(|(own, insert)| own.clone() + &insert).collect()
    }
}

/// Returns the field as it then is.
pub async fn run(page: &Page, mut field: Target, request: Request<'_>) -> Result<Target> {
    begin_on(page, &field).await?;
    let time_left = || page.limits.give_up.at().saturating_duration_since(Instant::now());
    let times =
        json!({ "left": time_left().as_millis(), "patience": page.limits.patience().as_millis() });
    let mut next =
        page.act_unless_left(field.call("beginSetting", json!([request, times]))).await?;
    let (mut was_given, mut obstacle) = (false, None);

    while let Some(Step { is_given, task }) = next {
        was_given = is_given;
        let input = match task {
            Task::Done { line, note } => return Ok(conclude(page, field, line, note)),
            Task::Failed { code, line, cause, next_step } => {
                let line = Node { handle: field.node.handle, ..line };
                let cause = cause.text(page);
                let cause = match code {
                    Code::ValueDiffers => cause,
                    _ => format!("{} {cause}", line.label(&page.refs)),
                };
                state(page, line);
                return Err(Error::new(code, cause).next_step(next_step.text(page)));
            }
            Task::Stuck => return Err(obstacle.unwrap_or_else(page_changed)),
            task => Box::pin(give(page, &field, task, request.humanize)).await,
        };
        let has_landed = input.is_ok();
        match input {
            Err(error) if may_pass(&error) => obstacle = Some(error),
            input => input?,
        }
        was_given &= has_landed;
        let answer = json!([has_landed, time_left().as_millis()]);
        next = page.unless_left(field.runtime.call("continueSetting", answer)).await?;
    }

    if !was_given {
        let error = page.tab.check_unblocked().err().unwrap_or_else(page_changed);
        return Err(error.progress("begun, but the field has not got its whole value"));
    }
    field.node = Node { value: None, states: Vec::new(), ..field.node };
    Ok(field)
}

fn may_pass(error: &Error) -> bool {
    use Code::*;
    matches!(error.code, NotFound | Hidden | Disabled | Moving | Covered | Unreachable)
}

async fn give(page: &Page, field: &Target, task: Task, humanize: bool) -> Result<()> {
    match task {
        Task::Press { line } => press(page, &field.beside(line)?).await,
        Task::Drag { line, by } => {
            press_with(page, &field.beside(line)?, |from| drag(from, by)).await.map(drop)
        }
        Task::PointAway => send_input(page, [movement(Point { x: 0.0, y: 0.0 })]).await,
        Task::Key { key, times } => {
            let chord = Chord::parse(&key, &[])?;
            send_input(page, (0..times).flat_map(|_| chord.events())).await
        }
        Task::Insert { text } => insert_text(page, &text).await,
        Task::Type { text } => type_keys(page, &text, humanize).await,
        Task::Settle => wait_out(page, Settling::AfterInput).await.map(drop),
        // The runtime is about to give the value itself, which a page that has left cannot take.
        _ => page.act_unless_left(async { Ok(()) }).await.map(drop),
    }
}

fn drag(from: Point, by: Point) -> Vec<DispatchMouse> {
    let to = Point { x: from.x + by.x, y: from.y + by.y };
    let held = |kind, point, clicks| button_event(Button::Left, kind, point, clicks);
    let moves = (1..=DRAG_STEPS).map(|step| {
        held("mouseMoved", from.towards(to, f64::from(step) / f64::from(DRAG_STEPS)), 0)
    });
    let press = [movement(from), held("mousePressed", from, 1)];
    press.into_iter().chain(moves).chain([held("mouseReleased", to, 1)]).collect()
}

fn conclude(page: &Page, mut field: Target, line: Node, note: Option<Words>) -> Target {
    field.node = Node { handle: field.node.handle, ..line };
    state(page, field.node.clone());
    field.node.states.extend(note.map(|note| format!("({})", note.text(page))));
    field
}

/// The reply's first line shows the field, so the report need not, and has no silence to wait out.
fn state(page: &Page, field: Node) {
    page.amend(|action| {
        action.stated.push(field);
        action.settling = Settling::Started;
    });
}

//! The pointer, the keyboard, scrolling and dialogs.

use super::prelude::*;
use crate::engine::{Chord, Modifier};

const USUAL_SCROLL: u32 = 300;

pub fn commands() -> Vec<Entry> {
    vec![
        entry::<Click>(),
        entry::<Hover>(),
        entry::<Keypress>(),
        entry::<Scroll>(),
        entry::<AnswerDialog>(),
    ]
}

/// Click an element. Like every action it waits for its target, and replies with what changed.
///
/// Scrolls to the element, checks that nothing covers it, sends real mouse input and confirms
/// that it arrived. A tab that the click opens becomes the current one.
#[derive(Deserialize, JsonSchema)]
struct Click {
    /// As everywhere: a ref (@e12), text=Save, label=Email, role=button[name="Save"] or CSS
    #[schemars(length(min = 1))]
    selector: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Clicked {
    success: bool,
    element_found: bool,
}

impl Command for Click {
    const SPEC: Spec = Spec::acts("click", EventType::Click, "Clicked").waits_for_target().listed();
    type Data = Clicked;

    async fn run(self, cx: &Context) -> Result<Outcome<Clicked>> {
        let target = cx.page().await?.click(&self.selector).await.map_err(Error::not("clicked"))?;
        // A native list or file chooser opens outside the page, where no click can follow it.
        let hint = match &target.node {
            node if !node.options.is_empty() => "; browser_select chooses in it",
            node if node.states.iter().any(|state| state == "file") => "; no file was chosen",
            _ => "",
        };
        Outcome::new(
            format!("clicked {}{hint}", target.node.label(cx.refs())),
            Clicked { success: true, element_found: true },
        )
    }
}

/// Move the pointer onto an element.
#[derive(Deserialize, JsonSchema)]
struct Hover {
    #[schemars(length(min = 1))]
    selector: String,
}

impl Command for Hover {
    const SPEC: Spec =
        Spec::acts("hover", EventType::Click, "Hovered over").waits_for_target().listed();
    type Data = Done;

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let target = cx.page().await?.hover(&self.selector).await.map_err(Error::not("hovered"))?;
        Outcome::done(format!("hovered {}", target.node.label(cx.refs())))
    }
}

/// Press a key in the focused element.
#[derive(Deserialize, JsonSchema)]
struct Keypress {
    /// Such as Enter, Escape, ArrowDown or Control+a
    key: String,
    #[serde(default)]
    modifiers: Vec<Modifier>,
}

impl Command for Keypress {
    const SPEC: Spec = Spec::acts("keypress", EventType::Type, "Pressed").listed();
    type Data = Done;

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let chord = Chord::parse(&self.key, &self.modifiers)?;
        let focus = cx.page().await?.press_key(&chord).await?;
        let focus = focus.map(|node| format!("focus: {}", node.state(cx.refs())));
        Outcome::done(lines([
            format!("pressed {}", one_line(&chord.to_string())),
            focus.unwrap_or_default(),
        ]))
    }
}

/// Scroll the page, or inside the selector's element. A selector alone is brought into view.
///
/// Where the page itself does not scroll, its main pane does. The reply shows what the scrolling
/// loaded, or else what is now on the screen.
#[derive(Deserialize, JsonSchema)]
struct Scroll {
    direction: Option<Direction>,
    /// Pixels, default 300
    amount: Option<u32>,
    #[schemars(length(min = 1))]
    selector: Option<String>,
    /// Offset in pixels, in place of a direction
    x: Option<i32>,
    y: Option<i32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Direction {
    Up,
    Down,
    Left,
    Right,
}

#[derive(Serialize, JsonSchema)]
struct Scrolled {
    success: bool,
    x: i64,
    y: i64,
}

impl Scroll {
    /// `None` where the selector's element is to be brought into view.
    fn offset(&self) -> Option<(i64, i64)> {
        let amount = i64::from(self.amount.unwrap_or(USUAL_SCROLL));
        match self.direction {
            Some(Direction::Up) => Some((0, -amount)),
            Some(Direction::Down) => Some((0, amount)),
            Some(Direction::Left) => Some((-amount, 0)),
            Some(Direction::Right) => Some((amount, 0)),
            None if self.amount.is_some() => Some((0, amount)),
            None if self.selector.is_some() => None,
            None => Some((self.x.unwrap_or(0).into(), self.y.unwrap_or(0).into())),
        }
    }
}

impl Command for Scroll {
    const SPEC: Spec =
        Spec::acts("scroll", EventType::Scroll, "Scrolled").waits_for_target().listed();
    type Data = Scrolled;

    async fn run(self, cx: &Context) -> Result<Outcome<Scrolled>> {
        let page = cx.page().await?;
        let target = match &self.selector {
            Some(selector) => Some(page.locate(selector).await.map_err(Error::not("scrolled"))?),
            None => None,
        };
        let (text, at) = match (self.offset(), target) {
            (None, Some(target)) => (
                format!("scrolled to {}", target.node.label(cx.refs())),
                page.scroll_to(&target).await?,
            ),
            (offset, inside) => {
                let (x, y) = offset.unwrap_or_default();
                let at = page.scroll_by(inside, x, y).await?;
                let what =
                    at.inside.as_ref().map_or("the page".into(), |node| node.label(cx.refs()));
                let position = match x.abs() > y.abs() {
                    true => format!("x {} of {}", at.x, at.max_x),
                    false => format!("y {} of {}", at.y, at.max_y),
                };
                match at.moved {
                    true => (format!("scrolled {what} to {position}"), at),
                    false => (format!("not scrolled: {what} stays at {position}"), at),
                }
            }
        };
        Outcome::new(text, Scrolled { success: true, x: at.x, y: at.y })
    }
}

/// Answer the browser's open alert, confirm, prompt or leave-page warning.
///
/// No dialog is answered for the agent, and one that is open stops other commands in its tab.
#[derive(Deserialize, JsonSchema)]
struct AnswerDialog {
    accept: bool,
    /// For a prompt
    text: Option<String>,
}

impl Command for AnswerDialog {
    const SPEC: Spec = Spec::acts("dialog", EventType::Click, "Answered a dialog")
        .access(Access::Tab)
        .private(&["text"])
        .listed();
    type Data = Done;

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let dialog = cx.page().await?.answer_dialog(self.accept, self.text).await?;
        Outcome::done(format!(
            "{} {}",
            if self.accept { "accepted" } else { "dismissed" },
            dialog.label()
        ))
    }
}

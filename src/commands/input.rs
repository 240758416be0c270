//! The pointer, the keyboard, scrolling and dialogs.

use super::prelude::*;
use crate::{
    driver::{Chord, Modifier, Scrolling},
    engine::{self, Selected},
    session::OpenPage,
};

const USUAL_SCROLL: u32 = 300;
const LONGEST_ECHO: usize = 120;

pub fn commands() -> Vec<Entry> {
    vec![
        entry::<Click>(),
        entry::<Hover>(),
        entry::<Focus>(),
        entry::<Keypress>(),
        entry::<SelectText>(),
        entry::<Scroll>(),
    ]
}

/// Click an element. Like every action it waits for its target, and replies with what changed.
///
/// Scrolls to the element, checks that nothing covers it, sends real mouse input and confirms
/// that it arrived. A tab that the click opens becomes the current one. For a right or double
/// click there is `browser_mouse_click`.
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
        let clicked = cx.page().await?.click(&self.selector).await;
        let node = clicked.map_err(Error::not("clicked"))?;
        // A native list or file chooser opens outside the page, where no click can follow it.
        let hint = match &node {
            node if !node.options.is_empty() => "; browser_select chooses in it",
            node if node.states.iter().any(|state| state == "file") => {
                "; browser_file_upload gives it a file"
            }
            _ => "",
        };
        Outcome::new(
            format!("clicked {}{hint}", node.label(cx.refs())),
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
        let hovered = cx.page().await?.hover(&self.selector).await;
        Outcome::done(format!(
            "hovered {}",
            hovered.map_err(Error::not("hovered"))?.label(cx.refs())
        ))
    }
}

/// Give an element the keyboard's focus.
///
/// If the page then moves the focus on, or takes it away, the reply says so.
#[derive(Deserialize, JsonSchema)]
struct Focus {
    #[schemars(length(min = 1))]
    selector: String,
}

impl Command for Focus {
    const SPEC: Spec = Spec::acts("focus", EventType::Click, "Focused").waits_for_target();
    type Data = Done;

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let focused = cx.page().await?.focus(&self.selector).await;
        let (node, left) = focused.map_err(Error::not("focused"))?;
        let sequel = match left.map(|left| left.to) {
            None => String::new(),
            Some(None) => ", and the page took the focus away again; nothing has it".into(),
            Some(Some(to)) => {
                format!(", and the page moved the focus on to {}", to.label(cx.refs()))
            }
        };
        Outcome::done(format!("focused {}{sequel}", node.label(cx.refs())))
    }
}

/// Press a key in the focused element.
///
/// `Mod+` is Command where the browser runs on macOS, and Control elsewhere. Select all, copy,
/// paste, cut and undo follow the platform whichever of the two is written. A key that the page
/// does not receive is an error, unless an open list or picker of the browser's takes it.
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

    fn add_facts(&self, facts: &mut Facts) {
        if Chord::parse(&self.key, &self.modifiers).is_ok_and(|chord| chord.uses_clipboard()) {
            facts.risk = Some(Risk::Clipboard);
        }
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let chord = Chord::parse(&self.key, &self.modifiers)?;
        let page = cx.page().await?;
        let works_control = ["enter", "space", " "].contains(&&*self.key.to_lowercase());
        if let Some(page) = cx.tab.opened().and_then(OpenPage::engine).filter(|_| works_control) {
            engine::note_focus(page).await;
        }
        let (chord, focus) = page.press_key(chord).await?;
        let focus = focus.map(|node| format!("focus: {}", node.state(cx.refs())));
        Outcome::done(lines([
            format!("pressed {}", one_line(&chord.to_string())),
            focus.unwrap_or_default(),
        ]))
    }
}

/// Select these words in an element or editor, or all of its text.
///
/// Spacing does not count. Of several occurrences it takes the first, and prefers whole words in
/// the same case. A field or editor gets the focus, so the next key acts on the selection.
#[derive(Deserialize, JsonSchema)]
struct SelectText {
    #[schemars(length(min = 1))]
    selector: String,
    #[schemars(length(min = 1))]
    text: Option<String>,
}

impl Command for SelectText {
    const SPEC: Spec =
        Spec::acts("select_text", EventType::Click, "Selected text in").waits_for_target().listed();
    type Data = Done;

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let (page, words) = (cx.engine().await?, self.text.as_deref());
        let selected = engine::select_text(page, &self.selector, words).await;
        let Selected { node, text, length, matches } = selected.map_err(Error::not("selected"))?;
        let what = match text {
            None => "the password".into(),
            Some(text) if length <= LONGEST_ECHO => quote(&text),
            Some(text) => {
                let start = clip(&cx.caller.masks().mask(&text), LONGEST_ECHO);
                format!("{} ({length} characters)", quote(&start))
            }
        };
        let extent = match (words, matches) {
            (None, _) => ", all of".into(),
            (_, 0 | 1) => " in".into(),
            (_, matches) => format!(", the first of {matches} in"),
        };
        Outcome::done(format!("selected {what}{extent} {}", node.label(cx.refs())))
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
    #[serde(skip_serializing_if = "Option::is_none")]
    x: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    y: Option<i64>,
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
        let scrolled = cx.page().await?.scroll(self.selector.as_deref(), self.offset()).await;
        let Scrolling { revealed, at } = scrolled.map_err(Error::not("scrolled"))?;
        let text = match (revealed, &at) {
            (Some(node), _) => format!("scrolled to {}", node.label(cx.refs())),
            (None, None) => "scrolled".into(),
            (None, Some(at)) => {
                let what =
                    at.inside.as_ref().map_or("the page".into(), |node| node.label(cx.refs()));
                let position = match self.offset().is_some_and(|(x, y)| x.abs() > y.abs()) {
                    true => format!("x {} of {}", at.x, at.max_x),
                    false => format!("y {} of {}", at.y, at.max_y),
                };
                match at.moved {
                    true => format!("scrolled {what} to {position}"),
                    false => format!("not scrolled: {what} stays at {position}"),
                }
            }
        };
        Outcome::new(
            text,
            Scrolled { success: true, x: at.as_ref().map(|at| at.x), y: at.map(|at| at.y) },
        )
    }
}

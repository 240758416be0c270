//! What input is given, and what came of it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Point;
use crate::report::Node;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Button {
    #[default]
    Left,
    Right,
    Middle,
}

pub enum Spot {
    Element(String),
    Point(Point),
    /// Where the pointer is.
    Pointer,
}

#[derive(Clone, Copy)]
pub enum Gesture {
    Move,
    Click { button: Button, count: u8 },
    Down(Button),
    Up(Button),
}

/// Where the pointer went.
pub struct Reached {
    pub point: Point,
    pub node: Option<Node>,
    /// Whether the page takes the input for a person's.
    pub is_trusted: bool,
}

/// The element got the focus, and the page took it away again.
#[derive(Deserialize)]
pub struct FocusLeft {
    pub to: Option<Node>,
}

pub struct Dragged {
    pub start: Reached,
    pub end: Reached,
    /// `None` where it cannot be seen.
    pub ending: Option<Ending>,
}

/// What a drag did to the thing that was picked up. Lengths are in CSS pixels.
#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Ending {
    /// It has another place among its like, counted from 1. `list` is given if that is another too.
    Placed {
        position: usize,
        count: usize,
        after: Option<String>,
        list: Option<Box<Node>>,
    },
    /// It is the handle of this element.
    Resized {
        node: Box<Node>,
        size: [i64; 2],
        was: [i64; 2],
    },
    Moved {
        by: [i64; 2],
        is_on_target: Option<bool>,
    },
    Gone,
    Stayed,
    /// It stayed, and the page accepted what it stands for.
    Taken,
}

/// The wire has a command for each. The engine tells by itself what a page needs.
#[derive(Clone, Copy)]
pub enum DragKind {
    Mouse,
    Drop,
}

/// Where a scroller is after scrolling, in CSS pixels.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Scrolled {
    pub x: i64,
    pub y: i64,
    pub max_x: i64,
    pub max_y: i64,
    pub moved: bool,
    /// The element that scrolled, if it was not the page.
    pub inside: Option<Node>,
}

pub struct Scrolling {
    /// The element that was brought into view.
    pub revealed: Option<Node>,
    /// Where the scroller is, as far as that is known.
    pub at: Option<Scrolled>,
}

/// How a form was sent.
pub enum Submission {
    Clicked(Node),
    PressedEnter,
    /// Without its button. The browser sends it only if it finds it valid.
    Requested {
        form: Node,
        is_valid: bool,
    },
}

/// What a word is taken for when it is one option's label and another's value.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum OptionKey {
    Label,
    Value,
}

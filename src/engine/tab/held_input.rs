//! The buttons and keys that we hold down in a tab.

use serde_json::Value;

use crate::{
    cdp::protocol::{DispatchKey, DispatchMouse},
    driver::{Button, Point},
};

#[derive(Clone)]
pub struct HeldButton {
    pub button: Button,
    /// Where the pointer last was with it.
    pub at: Point,
    /// Where it goes back to if its command does not finish. `None` if it is meant to stay down.
    pub origin: Option<Point>,
    /// The data of a native drag that has begun.
    pub drag: Option<Value>,
    /// Which of the main frame's documents it was pressed in.
    pub document: u64,
}

#[derive(Clone)]
pub enum Release {
    Button(DispatchMouse),
    Key(DispatchKey),
}

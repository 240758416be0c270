//! One tab: its frames, targets, input, settling, dialogs and capture.
//!
//! The engine is given a [`crate::cdp::Session`] and cannot tell what carries it. A [`Tab`]
//! lives while the tab is attached, and records its events. A [`Page`] is one command's use of it.

mod capture;
mod checkpoint;
mod console;
mod emulation;
mod facts;
mod fields;
mod forms;
mod frames;
mod geometry;
mod keyboard;
mod keys;
mod mouse;
mod navigation;
mod network;
mod page;
mod pointer;
mod reading;
mod recovery;
mod runtime;
mod script;
mod scroll;
mod search;
mod settle;
mod state;
mod tab;
mod target;
mod waits;

pub use capture::{Area, Control, Measures};
pub use checkpoint::{Checkpoint, HeldLoad};
pub use emulation::Emulation;
pub use facts::Element;
pub use forms::Upload;
pub use geometry::{Point, Rect};
pub use keys::{Chord, Modifier};
pub use mouse::{Button, Gesture, Reached, Spot};
pub use network::{Contents, Request};
pub use page::{Identity, Limits, Page};
pub use reading::{PageText, Purpose, Reading};
pub use script::World;
pub use scroll::Scrolled;
pub use search::Found;
pub use tab::{Tab, tab_closed};
pub use target::Target;

//! One tab: its frames, targets, input, settling, dialogs and capture.
//!
//! The engine is given a [`crate::cdp::Session`] and cannot tell what carries it. A [`Tab`]
//! lives as long as the tab and records its events. A [`Page`] is one command's use of it.

mod capture;
mod console;
mod fields;
mod frames;
mod keyboard;
mod keys;
mod navigation;
mod network;
mod page;
mod pointer;
mod reading;
mod runtime;
mod script;
mod scroll;
mod search;
mod settle;
mod state;
mod tab;
mod target;
mod waits;

pub use capture::{Area, Capture, Encoding, Image};
pub use keys::{Chord, Modifier};
pub use page::{Limits, Page};
pub use reading::Reading;
pub use script::World;
pub use tab::Tab;
pub use target::Target;

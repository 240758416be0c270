//! Drives a page by the wire protocol's own commands, where the debugger cannot be had. It is
//! frozen: a new command needs the engine.

mod capture;
mod dialogs;
mod driver;
mod page;

pub use page::{StandalonePage, StandaloneTab};

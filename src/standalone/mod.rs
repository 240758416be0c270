//! Drives a page by the wire protocol's own commands, where the debugger cannot be had. It is
//! frozen: a new command needs the engine.

mod capture;
mod dialogs;
mod driver;
mod page;
mod stock;

pub use page::{StandalonePage, StandaloneTab};
pub use stock::check_first_load;

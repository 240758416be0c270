//! Flows: a session's actions as a file that runs again without a model. Nothing here drives a page.

mod binding;
mod expectation;
pub mod facts;
mod format;
mod kinds;
pub mod log;
mod messages;
pub mod playwright;
mod reading;
pub mod rows;
pub mod saving;
pub mod schema;
pub mod store;
mod template;
mod writing;

pub use binding::{BoundStep, Values};
pub use expectation::{Evidence, Expected};
pub use format::Flow;
pub use kinds::Kind;

/// The most steps in a flow.
pub const MOST_STEPS: usize = 1000;
/// In bytes.
pub const LARGEST_FILE: usize = 1 << 20;

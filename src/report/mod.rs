//! Text for the agent: nodes, snapshots, changes and budgets. Nothing here does I/O.

mod brevity;
pub mod changes;
pub mod looks;
mod node;
mod outcome;
pub mod paging;
mod refs;
pub mod text;

pub use node::Node;
pub use outcome::{ConsoleEntry, Dialog, Place, Refusal, Report, RequestLine, View};
pub use refs::{Handle, Refs, ref_of_closed_page, stale_ref};

/// The most characters in an action's reply.
pub const ACTION_BUDGET: usize = 2000;
/// The most in an action's reply that shows a new page.
pub const NEW_PAGE_BUDGET: usize = 4000;
/// The most in a read, unless it asks for another size.
pub const READ_BUDGET: usize = 8000;

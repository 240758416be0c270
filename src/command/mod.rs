//! What a command is: its declaration, what its handler is given, and the catalog's types.

mod arguments;
mod caller;
mod catalog;
mod context;
pub mod foxxycode;
mod outcome;
mod reply_builder;
mod reply_parts;
pub mod schema;
mod stated_defaults;
mod tab_use;
pub mod toolsets;

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    base::error::Result,
    policy::{Facts, Spec},
    session::Claim,
};

pub use caller::{Caller, ReplyStyle};
pub use catalog::{Catalog, Entry, Prepared, Topic, check_for, entry};
pub use context::Context;
pub use outcome::{Done, Outcome, noted};
pub use reply_builder::ReplyBuilder;
pub use reply_parts::{Entered, ReplyParts, Shot};
pub use tab_use::{TabUse, Turn, tab_is_busy};

pub trait Command: DeserializeOwned + JsonSchema + Send + Sync + 'static {
    const SPEC: Spec;
    /// The reply's `data`.
    type Data: Serialize + JsonSchema;

    /// The deadline, for a command that may need more than the usual.
    fn time_limit(&self, usual: Duration) -> Duration {
        usual
    }

    /// Adds what policy must know that only the arguments tell.
    fn add_facts(&self, _facts: &mut Facts) {}

    /// Its place in the session's queue, for a command that needs more than its [`Spec`] tells.
    fn claim(&self, usual: Claim) -> Claim {
        usual
    }

    fn run(self, cx: &Context) -> impl Future<Output = Result<Outcome<Self::Data>>> + Send;
}

/// A deadline that leaves room to wait this long and then report.
pub fn time_to_wait(milliseconds: u32, usual: Duration) -> Duration {
    usual.max(Duration::from_millis(milliseconds.into()) + Duration::from_secs(8))
}

//! What every layer may use: errors, the home, settings, limits, deadlines and the platform.

pub mod browser_options;
pub mod build;
pub mod config;
pub mod deadline;
pub mod embedded;
pub mod endpoint;
pub mod error;
pub mod event_type;
pub mod home;
pub mod host_pattern;
pub mod json;
pub mod kept_copy;
pub mod limits;
pub mod logging;
pub mod options;
mod placement;
pub mod platform;
pub mod tabs;
pub mod watchdog;

/// Stands for a value that is not shown.
pub const MASK: &str = "********";

//! The hub's log, and `PILOTFISH_LOG` (docs/faults.md).
//!
//! `debug!` and `trace!` events may hold only what cannot be a secret: names of our own, numbers,
//! error codes and origins. Never arguments, replies or the words of an error.

mod output;
mod protocol;

use std::{
    env,
    path::PathBuf,
    str::FromStr,
    sync::atomic::{AtomicU8, Ordering},
};

pub use output::write_to_stderr;
pub use protocol::{Direction, devtools_message, link_message};
use tracing::{Level, Metadata};
use tracing_subscriber::{
    filter::dynamic_filter_fn, layer::SubscriberExt, util::SubscriberInitExt,
};

use super::error::{Code, Error, Result};

pub const FILE: &str = "hub.log";
/// How a front passes its level on to a hub that is running already.
pub const HEADER: &str = "pilotfish-log";
const VARIABLE: &str = "PILOTFISH_LOG";

static DETAIL: AtomicU8 = AtomicU8::new(Detail::Warn as u8);

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Warn,
    Debug,
    Protocol,
}

impl Detail {
    pub fn from_environment() -> Result<Self> {
        env::var_os(VARIABLE).unwrap_or_default().to_string_lossy().parse()
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Warn => "warn",
            Self::Debug => "debug",
            Self::Protocol => "protocol",
        }
    }

    /// It is never lowered, since other fronts go on calling without the variable.
    pub fn turn_on(self) {
        if DETAIL.fetch_max(self as u8, Ordering::Relaxed) < self as u8 {
            tracing::debug!(
                detail = %self.name(),
                version = %env!("CARGO_PKG_VERSION"),
                build = %env!("PILOTFISH_BUILD"),
                system = %env::consts::OS,
                "logging until the hub ends"
            );
        }
    }
}

impl FromStr for Detail {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        match &*given.trim().to_lowercase() {
            "" | "warn" => Ok(Self::Warn),
            "debug" => Ok(Self::Debug),
            "protocol" => Ok(Self::Protocol),
            _ => Err(Error::new(Code::BadConfig, format!("{VARIABLE} cannot be {given:.60?}"))
                .next_step("Use one of warn, debug, protocol.")),
        }
    }
}

/// Sends this process's log to standard error. `file` is where that leads, if it must be bounded.
pub fn start(file: Option<PathBuf>) {
    let subscriber = tracing_subscriber::fmt()
        .with_writer(std::sync::Mutex::new(output::Output { file }))
        .with_max_level(Level::TRACE)
        .with_target(false)
        // It would report them with `eprintln!`, which panics.
        .log_internal_errors(false)
        .finish();
    // A program that embeds the command line may have set a subscriber of its own.
    let _ = subscriber.with(dynamic_filter_fn(|event, _| is_wanted(event))).try_init();
}

fn is_wanted(event: &Metadata) -> bool {
    let needed = match *event.level() {
        Level::TRACE => Detail::Protocol,
        Level::DEBUG | Level::INFO => Detail::Debug,
        _ => Detail::Warn,
    };
    // Libraries log whole requests.
    event.target().starts_with(env!("CARGO_CRATE_NAME"))
        && DETAIL.load(Ordering::Relaxed) >= needed as u8
}

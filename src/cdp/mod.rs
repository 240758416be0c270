//! The DevTools protocol: a connection over any transport, typed messages, and launching.

mod connection;
#[cfg(feature = "launcher")]
pub mod launch;
#[cfg(feature = "launcher")]
mod pipe;
pub mod protocol;

pub use connection::{Session, Transport, browser_gone};

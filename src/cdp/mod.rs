//! The DevTools protocol: a connection over any transport, typed messages, launching and dialling.

mod connection;
pub mod dial;

#[cfg(feature = "launcher")]
pub mod launch;
#[cfg(feature = "launcher")]
mod pipe;
#[cfg(feature = "launcher")]
mod profile;
pub mod protocol;
pub mod socket;
pub mod stream;
#[cfg(feature = "launcher")]
mod switches;

pub use connection::{Acknowledgement, CdpSession, Transport, browser_gone};

//! The DevTools protocol: a connection over any transport, typed messages, launching and dialling.

mod connection;
pub mod dial;
mod endpoint;
#[cfg(feature = "launcher")]
pub mod launch;
#[cfg(feature = "launcher")]
mod pipe;
#[cfg(feature = "launcher")]
mod profile;
pub mod protocol;
pub mod socket;

pub use connection::{Session, Transport, browser_gone};
pub use endpoint::{Endpoint, HeaderLine, RemoteUrl};

//! The hub's side of the wire protocol (docs/protocol.md): pairing, the connected extensions,
//! commands to them, and the relay of the DevTools protocol.

mod history;
pub mod install;
mod link;
mod names;
mod page;
mod pairing;
mod peers;
mod picture;
mod socket;

pub use link::{Channel, Link};
pub use page::{WirePage, WireTab};
pub use peers::{Peers, Wanted};
pub use socket::serve;

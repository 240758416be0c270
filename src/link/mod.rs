//! The hub's side of the wire protocol (docs/protocol.md): pairing, the connected extensions,
//! commands to them, and the relay of the DevTools protocol.

mod connection;
mod history;
pub mod install;
mod names;
pub mod pairing;
pub mod pairing_code;
mod peers;
mod socket;
mod stock;
mod tab_owners;

pub use connection::{Channel, Link, from_answer};
pub use peers::{Peers, Wanted};
pub use socket::serve;
pub use stock::{ListedTab, Screen, Stock};
pub use tab_owners::TabOwners;

//! The user's say: questions, the gate that every command passes, the load guard, and the pause.

mod asking;
mod front;
mod gate;
mod handover;
mod load_guard;
mod permission;
mod question;
mod questions;

pub use asking::Asker;
pub use front::{FlowStep, Front, Update};
pub use gate::{Gate, WAY_OUT};
pub use handover::Handover;
pub use load_guard::LoadGuard;
pub use permission::Permission;
pub use question::{Kind, Question, Reach};
pub use questions::Questions;

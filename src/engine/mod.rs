//! Drives a page over the DevTools protocol, and cannot tell what carries that.
//!
//! A [`Tab`] lives while the tab is attached, and records its events. A [`Page`] is one command's
//! use of it. Each other file has the functions for one job, and `driver.rs` offers them to handlers.

mod action;
mod address_pattern;
mod aim;
mod capture;
mod dialog;
mod dragging;
mod driver;
mod elements;
mod emulate;
mod errors;
mod fields;
mod forms;
mod frames;
mod health;
mod input;
mod keyboard;
mod locate;
mod mouse;
mod navigation;
mod page;
mod persons_input;
mod pointer;
mod reading;
mod receipts;
mod recovery;
mod report;
mod runtime;
mod script;
mod scripts;
mod scroll;
mod search;
mod settle;
mod tab;
mod tables;
mod target;
mod text_selection;
mod waits;

pub use action::finish;
pub use capture::{Area, capture};
pub use dialog::answer_dialog;
pub use dragging::drag;
pub use emulate::emulate;
pub use health::unstick;
pub use locate::describe;
pub use navigation::report_first_page;
pub use page::{LoadDecision, Page};
pub use persons_input::{InputRelay, OpenSelect, PersonsInput, conceal_typing, typed_values};
pub use reading::view;
pub use recovery::ensure_responsive;
pub use report::report;
pub use tab::{Contents, Emulation, Frame, Request, Tab, Viewing};
pub use tables::read_table;
pub use text_selection::{Selected, select_text};
pub use waits::{Condition, Met, wait_until};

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
mod flow_outcomes;
mod flow_targets;
mod forms;
mod frames;
mod har;
mod health;
mod input;
mod keyboard;
mod locate;
mod mouse;
mod navigation;
mod page;
mod page_tools;
mod pdfs;
mod persons_input;
mod pointer;
mod prompts;
mod reading;
mod receipts;
mod recording;
mod recovery;
mod report;
mod runtime;
mod script;
mod scripts;
mod scroll;
mod search;
mod settle;
mod stacks;
mod tab;
mod tables;
mod target;
mod text_selection;
mod waits;

pub use action::finish;
pub use address_pattern::Glob;
pub use capture::{Area, capture};
pub use dialog::{answer_dialog, asked_login, log_in};
pub use dragging::drag;
pub use emulate::{emulate, overflows};
pub use flow_outcomes::{gist, note_focus, requests_since, shows_text, unreported_place};
pub use flow_targets::target_in_words;
pub use har::{Har, har};
pub use health::unstick;
pub use locate::describe;
pub use navigation::report_first_page;
pub use page::{LoadDecision, Page};
pub use page_tools::{call_page_tool, page_tools};
pub use pdfs::{PDF_LINE, Pdf, pdf_at, pdfs};
pub use persons_input::{InputRelay, OpenSelect, PersonsInput, conceal_typing, typed_values};
pub use reading::view;
pub use recording::{Trace, start_trace, start_video, stop_trace, stop_video};
pub use recovery::ensure_responsive;
pub use report::report;
pub use stacks::map_stacks;
pub use tab::{
    Contents, Emulation, Frame, Mock, MockAnswer, Request, RequestRules, RequestSettings, Tab,
    Viewing,
};
pub use tables::read_table;
pub use text_selection::{Selected, select_text};
pub use waits::{Condition, Met, wait_until};

pub use crate::cdp::protocol::Header;

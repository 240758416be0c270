//! The catalog: each command is declared once, and every front is derived from it.
//!
//! A command is a struct of parameters, its [`Command`] impl, and its place in its topic's list.
//! The struct's first comment paragraph is what an agent reads; the rest goes into the manual.

mod added;
mod arguments;
mod browsers;
mod budget;
mod capture;
mod catalog;
mod context;
mod cookies;
mod debugger;
mod elements;
mod files;
mod forms;
pub mod foxxycode;
mod handover;
mod input;
mod inspection;
pub mod manual;
mod mouse;
mod navigation;
mod outside;
mod reading;
pub mod schema;
mod scripts;
mod session;
mod spec;
mod tabs;
pub mod toolsets;
mod waits;
mod windows;

pub use catalog::{Entry, PREFIXES, Prepared, bare_name, check_for, entries, lookup, resolve};
pub use context::{Caller, Context, Gathered};
pub use spec::{Access, Effect, Facts, Outcome, Spec, noted};

/// What the file of a topic needs.
mod prelude {
    pub use std::time::Duration;

    pub use schemars::JsonSchema;
    pub use serde::{Deserialize, Serialize};
    pub use serde_json::{Map, Value, json};

    pub use super::{
        catalog::{Entry, entry},
        context::{Context, Driver},
        spec::{Access, Command, Done, Facts, Outcome, Spec, noted, time_to_wait},
    };
    pub use crate::{
        error::{Code, Error, Result},
        journal::EventType,
        policy::Risk,
        report::text::{clip, count, lines, one_line, quote},
    };
}

/// A topic's title, and its commands.
type Topic = (&'static str, fn() -> Vec<Entry>);

const TOPICS: &[Topic] = &[
    ("Navigation", navigation::commands),
    ("Reading", reading::commands),
    ("Elements and page facts", elements::commands),
    ("Pointer and keys", input::commands),
    ("The mouse by itself", mouse::commands),
    ("Forms", forms::commands),
    ("Files", files::commands),
    ("Waiting", waits::commands),
    ("Capture", capture::commands),
    ("Scripts and console", scripts::commands),
    ("Requests and emulation", inspection::commands),
    ("Cookies and storage", cookies::commands),
    ("Tabs", tabs::commands),
    ("Windows", windows::commands),
    ("Clipboard and notices", outside::commands),
    ("Debugger mode", debugger::commands),
    ("The user's browsers", browsers::commands),
    ("Handing over", handover::commands),
    ("Tools that the user adds", added::commands),
    ("Session", session::commands),
];

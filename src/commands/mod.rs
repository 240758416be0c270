//! The handlers, one file a topic. Each command is declared once, and every front is derived from it.
//!
//! A command is a struct of parameters, its [`Command`] impl, and its place in its topic's list.
//! The struct's first comment paragraph is what an agent reads; the rest goes into the manual.

mod added;
mod browsers;
mod capture;
mod cookies;
mod debugger;
mod dialogs;
mod elements;
mod emulation;
mod files;
pub mod flows;
mod forms;
mod handover;
mod input;
mod inspection;
mod mocks;
mod mouse;
mod navigation;
mod outside;
mod page_tools;
mod pdfs;
mod reading;
mod recordings;
mod scripts;
mod session;
mod tables;
mod tabs;
mod waits;
mod windows;

use std::sync::LazyLock;

use crate::command::{Catalog, Topic};

/// What the file of a topic needs.
mod prelude {
    pub use std::time::Duration;

    pub use schemars::JsonSchema;
    pub use serde::{Deserialize, Serialize};
    pub use serde_json::{Map, Value, json};

    pub use crate::{
        base::{
            error::{Code, Error, Result},
            event_type::EventType,
        },
        command::{Command, Context, Done, Entry, Outcome, entry, noted, time_to_wait},
        policy::{Access, Facts, Risk, Spec},
        report::text::{clip, count, lines, one_line, quote},
        session::Claim,
    };
}

pub fn catalog() -> &'static Catalog {
    static CATALOG: LazyLock<Catalog> = LazyLock::new(|| Catalog::of(TOPICS));
    &CATALOG
}

pub const TOPICS: &[Topic] = &[
    ("Navigation", navigation::commands),
    ("Reading", reading::commands),
    ("Tables", tables::commands),
    ("Elements and page facts", elements::commands),
    ("Pointer and keys", input::commands),
    ("Dialogs", dialogs::commands),
    ("The mouse by itself", mouse::commands),
    ("Forms", forms::commands),
    ("Files", files::commands),
    ("Waiting", waits::commands),
    ("Capture", capture::commands),
    ("Scripts and console", scripts::commands),
    ("Requests", inspection::commands),
    ("Mocks", mocks::commands),
    ("Emulation", emulation::commands),
    ("Traces and videos", recordings::commands),
    ("A page's own tools", page_tools::commands),
    ("Cookies and storage", cookies::commands),
    ("Tabs", tabs::commands),
    ("Windows", windows::commands),
    ("Clipboard and notices", outside::commands),
    ("Debugger mode", debugger::commands),
    ("The user's browsers", browsers::commands),
    ("Handing over", handover::commands),
    ("Flows", flows::commands),
    ("Tools that the user adds", added::commands),
    ("Session", session::commands),
];

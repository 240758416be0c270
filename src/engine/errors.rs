//! The errors that several of the engine's jobs give.

use crate::base::{
    error::{Code, Error},
    tabs::TabId,
};

pub fn page_changed() -> Error {
    Error::new(Code::PageChanged, "the page was replaced during the command")
        .next_step("Take a snapshot to see the new one.")
}

/// The browser lets only a debugger that was there beforehand stop a script or answer a dialog.
pub fn mute_page(tab: TabId) -> Error {
    let cause = format!(
        "the page in tab {tab} does not answer: it is busy, or shows a dialog that only the user can answer"
    );
    Error::new(Code::Timeout, cause).next_step("Try again, or reload, leave or close it.")
}

/// Whether it says only that the page went on to something else: a dialog, another page, its end.
pub fn is_departure(error: &Error) -> bool {
    matches!(error.code, Code::DialogOpen | Code::PageChanged | Code::TabClosed)
}

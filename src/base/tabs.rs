//! The ids of tabs and windows, and what a browser tells of them.

use std::path::PathBuf;

use super::error::{Code, Error, Result};

pub type TabId = u32;

pub type WindowId = u64;

/// The tab that an extension uses by default, if it does not say which that is.
pub const UNNAMED_TAB: TabId = 0;

pub const BLANK: &str = "about:blank";

pub enum BrowserEvent {
    /// The tab may wait, with its page held, until the engine has attached to it.
    TabOpened {
        id: TabId,
        opener: Option<TabId>,
    },
    /// The browser has discarded a tab, and given it another id.
    TabReplaced {
        id: TabId,
        earlier: TabId,
    },
    TabClosed(TabId),
    /// `id` pairs it with its end. An older extension gives none.
    DownloadBegan {
        id: Option<String>,
        source: DownloadSource,
    },
    /// With the file's path, or the name of a download that failed.
    DownloadEnded {
        id: Option<String>,
        ending: Result<PathBuf, String>,
    },
    /// The user pressed Cancel on the debugger's banner.
    Cancelled,
}

pub fn stopped_by_user() -> Error {
    Error::new(Code::Stopped, "the user stopped this session").next_step(
        "Do not go on. Only they may allow it again, with `pilotfish resume` for this session.",
    )
}

pub fn unknown_tab(id: TabId) -> Error {
    Error::new(Code::UnknownTab, format!("no tab with id {id}"))
        .next_step("browser_tabs_list shows the open tabs.")
}

pub fn tab_closed(id: TabId) -> Error {
    Error::new(Code::TabClosed, format!("tab {id} has closed"))
        .next_step("browser_tabs_list shows the open tabs.")
}

/// Where a download was asked for, as far as the browser tells.
pub enum DownloadSource {
    Tab {
        id: TabId,
        opener: Option<TabId>,
    },
    /// An inner frame, by its id in the DevTools protocol.
    Frame(String),
    Unknown,
}

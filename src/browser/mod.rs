//! A browser as a set of tabs and windows. Nothing here looks at what a page holds.

mod devtools;
mod extension;
mod handle;
mod leftovers;
mod pool;
mod services;
#[cfg(feature = "launcher")]
mod user_browser;
mod webdriver;
mod windows;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, atomic::AtomicU32},
    time::Duration,
};

use async_trait::async_trait;
use serde::Deserialize;
use tokio::sync::mpsc;

use crate::{
    base::{
        browser_options::Viewport,
        config::{BrowserConfig, ExtensionConfig},
        error::{Code, Error, Result},
        tabs::{BrowserEvent, TabId, WindowId, unknown_tab},
    },
    cdp::{CdpSession, protocol::SetDeviceMetrics},
    link::Channel,
    policy::HostRules,
};

pub use devtools::is_unfinished_download;
pub use extension::Extension;
pub use pool::Pool;
pub use services::*;

pub use windows::*;

pub use crate::base::platform::snap::PROFILE_FOLDER;

const USUAL_VIEWPORT: Viewport = Viewport(1280, 720);
/// Chromium would go past the proxy for this machine's own addresses.
const NO_BYPASS: &str = "<-loopback>";
const HOSTS_ELSEWHERE: &str = "only a browser that Pilotfish starts can load what enforces them";

/// How what was done differs from what a person's browser does.
pub type Caveat = Option<&'static str>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TabInfo {
    pub id: TabId,
    pub url: String,
    pub title: String,
    pub active: bool,
    pub pinned: bool,
    pub window_id: WindowId,
    pub group_id: Option<i64>,
    /// The session that it was opened for. Tabs without one are the user's.
    pub session: Option<String>,
    #[serde(skip)]
    pub is_own: bool,
}

/// The engine's way into a tab.
pub struct TabConnection {
    pub session: CdpSession,
    /// To be set first, where the window does not give the tab its size.
    pub viewport: Option<SetDeviceMetrics>,
    /// Whether input that is sent before a page's first paint arrives.
    pub takes_early_input: bool,
    /// Whether the frame of the browser's own PDF viewer can be attached to.
    pub reaches_pdf_viewer: bool,
    /// The browser had discarded the tab's page.
    pub was_reloaded: bool,
}

/// What becomes of a session's tabs in the user's browser. In any other they close.
#[derive(Clone, Copy, PartialEq)]
pub enum OnLeave {
    CloseTabs,
    /// The session is over, and they are the user's now.
    GiveTabsAway,
    /// The session may come back to them.
    KeepTabs,
}

#[async_trait]
pub trait Browser: Windows + Services + Send + Sync {
    fn is_alive(&self) -> bool;

    /// Call it before each command. Returns the tabs, if events about them may have been missed.
    async fn reach(&self, _config: ExtensionConfig) -> Result<Option<Vec<TabInfo>>> {
        Ok(None)
    }

    /// The way to send wire commands, for a browser that takes them.
    fn channel(&self) -> Option<Channel> {
        None
    }

    /// Whether the user can work in it without the live view.
    fn has_window(&self) -> bool {
        true
    }

    /// The tab that is known to be on the screen.
    fn front_tab(&self) -> Option<TabId>;

    /// The session's tabs and the user's. Their pages, which may be hung, are not touched.
    async fn tabs(&self) -> Result<Vec<TabInfo>>;

    /// Opens a tab. Only the stock extension is given an address other than [`BLANK`].
    async fn open_tab(&self, url: &str, active: bool) -> Result<TabId>;

    async fn activate_tab(&self, id: TabId) -> Result<()>;

    async fn close_tab(&self, id: TabId) -> Result<()>;

    /// Returns `None` if the browser cannot copy a tab.
    async fn duplicate_tab(&self, id: TabId) -> Result<Option<TabId>>;

    /// The index -1 is the end.
    async fn move_tab(&self, id: TabId, index: i32, window: Option<WindowId>) -> Result<Caveat>;

    /// Reserves one of the user's tabs for the session.
    async fn borrow_tab(&self, id: TabId) -> Result<()> {
        Err(unknown_tab(id))
    }

    /// Ends a loan.
    async fn return_tab(&self, _id: TabId) {}

    /// Keeps the session's tabs to these hosts from now on. Fails if it cannot.
    async fn hold_hosts(&self, rules: &HostRules) -> Result<()>;

    /// Fails with `DebuggerRefused` if the engine cannot drive any tab.
    fn check_debugger(&self) -> Result<()> {
        Ok(())
    }

    /// Fails with `DebuggerRefused` if the engine cannot drive this one.
    async fn attach(&self, id: TabId) -> Result<TabConnection>;

    /// Grants these to an origin, under their names in the Permissions API. With `resets`, it first
    /// takes back all that were granted so.
    async fn grant(&self, _origin: &str, permissions: &[String], _resets: bool) -> Result<()> {
        if permissions.is_empty() {
            return Ok(());
        }
        Err(Error::new(
            Code::DebuggerRefused,
            "in the user's browser only they can grant a permission",
        )
        .next_step("Ask them with browser_ask_user to allow it for the site."))
    }

    /// Gives a tab the viewport that it would have without any emulation.
    async fn restore_viewport(&self, _id: TabId) -> Result<()> {
        Ok(())
    }

    /// How long an unused tab stays attached, where the user sees that it is.
    fn idle_time(&self) -> Option<Duration> {
        None
    }

    async fn detach(&self, _id: TabId) {}

    /// Lets go of the browser, and ends it if we started it and no other session is in it.
    async fn leave(&self, on_leave: OnLeave);
}

/// What a session lends to its browser.
pub struct SessionResources<'a> {
    pub folder: &'a Path,
    /// The last tab id given out. It outlives the browser, so an old id never names a new tab.
    pub last_tab_id: Arc<AtomicU32>,
    pub events: mpsc::UnboundedSender<BrowserEvent>,
}

/// Starts a browser as the user would, with their own profile. Returns its program.
pub fn launch_user_browser(config: &BrowserConfig, name: Option<&str>) -> Result<PathBuf> {
    check_launching(config)?;
    #[cfg(feature = "launcher")]
    return user_browser::start(config, name);
    #[cfg(not(feature = "launcher"))]
    unreachable!("{name:?} was checked")
}

fn check_launching(config: &BrowserConfig) -> Result<()> {
    let (cause, next_step) = if !config.enabled {
        (
            "browser.enabled is false in config.yaml",
            "Set it to true to let Pilotfish start a browser.",
        )
    } else if !cfg!(feature = "launcher") {
        (
            "this build of Pilotfish cannot start a browser",
            "Build it with the `launcher` feature, or choose another --browser.",
        )
    } else {
        return Ok(());
    };
    Err(Error::new(Code::LaunchForbidden, cause).next_step(next_step))
}

/// Whether the browser that we would start may have the user's logins though nobody entered them.
pub fn signs_in_by_itself(config: &BrowserConfig) -> bool {
    #[cfg(feature = "launcher")]
    {
        use crate::{base::platform, cdp::launch::find_browser};
        // Elsewhere no browser does, and each call would search for one.
        cfg!(windows)
            && find_browser(config.executable())
                .is_ok_and(|it| platform::signs_in_by_itself(platform::System::CURRENT, &it))
    }
    #[cfg(not(feature = "launcher"))]
    {
        let _ = config;
        false
    }
}

fn cannot_hold_hosts(why: &str) -> Error {
    Error::new(Code::HostRulesUnsupported, format!("this browser cannot hold host rules: {why}"))
        .next_step("The session does not run without them; the user can choose another browser.")
}

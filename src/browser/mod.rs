//! A browser as a set of tabs. Nothing here looks at what a page holds.

#[cfg(feature = "launcher")]
mod downloads;
#[cfg(feature = "launcher")]
mod managed;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, atomic::AtomicU32},
};

use async_trait::async_trait;
use tokio::sync::mpsc;

use crate::{
    cdp,
    config::BrowserConfig,
    error::{Code, Error, Result},
};

pub type TabId = u32;

pub struct TabInfo {
    pub id: TabId,
    pub url: String,
    pub title: String,
    pub pinned: bool,
    pub window_id: u64,
}

pub enum BrowserEvent {
    /// A tab waits, with its page held, until the engine has attached to it.
    TabOpened {
        id: TabId,
        opener: Option<TabId>,
    },
    TabClosed(TabId),
    DownloadBegan,
    /// The file's path, or the name of a download that failed.
    DownloadEnded(Result<PathBuf, String>),
}

#[async_trait]
pub trait Browser: Send + Sync {
    fn is_alive(&self) -> bool;

    /// The tab that a person would see.
    fn front_tab(&self) -> Option<TabId>;

    /// Lists tabs without touching their pages, which may be hung.
    async fn tabs(&self) -> Result<Vec<TabInfo>>;

    /// Opens a blank tab.
    async fn open_tab(&self, active: bool) -> Result<TabId>;

    async fn activate_tab(&self, id: TabId) -> Result<()>;

    async fn close_tab(&self, id: TabId) -> Result<()>;

    /// The DevTools session through which the engine drives a tab.
    async fn attach(&self, id: TabId) -> Result<cdp::Session>;

    /// Lets go of the browser, and ends it if we started it.
    async fn close(&self);
}

/// What a session lends to its browser.
pub struct Surroundings<'a> {
    pub folder: &'a Path,
    /// The last tab id given out. It outlives the browser, so an old id never names a new tab.
    pub last_tab_id: Arc<AtomicU32>,
    pub events: mpsc::UnboundedSender<BrowserEvent>,
}

pub async fn launch(
    config: &BrowserConfig,
    surroundings: Surroundings<'_>,
) -> Result<Arc<dyn Browser>> {
    if !config.enabled {
        return Err(Error::new(Code::LaunchForbidden, "browser.enabled is false in config.yaml")
            .next_step("Set it to true to let Pilotfish start a browser."));
    }
    #[cfg(feature = "launcher")]
    return Ok(Arc::new(managed::Managed::launch(config, surroundings).await?));
    #[cfg(not(feature = "launcher"))]
    {
        drop(surroundings);
        Err(Error::new(Code::LaunchForbidden, "this build of Pilotfish cannot start a browser")
            .next_step("Build it with the `launcher` feature."))
    }
}

pub fn unknown_tab(id: TabId) -> Error {
    Error::new(Code::UnknownTab, format!("no tab with id {id}"))
        .next_step("browser_tabs_list shows the open tabs.")
}

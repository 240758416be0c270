//! A session: its browser, refs, journal and stored options.

use std::{
    fs, io,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;

use super::{cursors::Cursors, tabs::Tabs};
use crate::{
    browser::{self, Surroundings},
    cdp,
    config::BrowserConfig,
    error::{Code, Error, Result},
    home::write_json,
    journal::{Assets, Journal},
    options::Options,
    platform,
    report::Refs,
};

const FORMAT_VERSION: u32 = 1;
const STORED_FILE: &str = "session.json";

/// The counters are stored so that a ref or tab id from before a restart never names something new.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Stored {
    version: u32,
    options: Options,
    last_ref: u64,
    last_tab_id: u32,
}

pub struct Session {
    pub journal: Journal,
    pub assets: Assets,
    pub refs: Arc<Refs>,
    pub cursors: Cursors,
    folder: PathBuf,
    stored: Mutex<Stored>,
    last_tab_id: Arc<AtomicU32>,
    tabs: Mutex<Option<Arc<Tabs>>>,
    /// Held while the browser starts or closes, since a profile takes one browser at a time.
    changing_browser: tokio::sync::Mutex<()>,
    /// Why the last browser went, if the agent did not close it.
    loss: Mutex<Option<&'static str>>,
    usage: Mutex<(usize, Instant)>,
}

/// Keeps a session from counting as idle.
pub struct InUse<'a>(&'a Session);

impl Session {
    pub fn open(folder: PathBuf) -> Result<Self> {
        platform::create_private_dir(&folder).map_err(Error::storage("create", &folder))?;
        let stored = read_stored(folder.join(STORED_FILE))?;
        let refs = Arc::new(Refs::starting_after(stored.last_ref));
        Ok(Self {
            journal: Journal::in_folder(&folder),
            assets: Assets::in_folder(&folder),
            cursors: Cursors::new(Arc::clone(&refs)),
            refs,
            folder,
            last_tab_id: Arc::new(stored.last_tab_id.into()),
            stored: Mutex::new(stored),
            tabs: Mutex::default(),
            changing_browser: Default::default(),
            loss: Mutex::default(),
            usage: Mutex::new((0, Instant::now())),
        })
    }

    pub fn options(&self) -> Options {
        self.stored.lock().options
    }

    /// Stores these options over the earlier ones, with the counters as they are now.
    pub fn store(&self, options: Options) -> Result<Options> {
        let mut stored = self.stored.lock();
        let now = Stored {
            version: FORMAT_VERSION,
            options: options.lasting().or(stored.options),
            last_ref: self.refs.last(),
            last_tab_id: self.last_tab_id.load(Ordering::Relaxed),
        };
        if now != *stored {
            write_json(&self.folder.join(STORED_FILE), &now)?;
            *stored = now;
        }
        Ok(stored.options)
    }

    /// The tabs of the running browser.
    pub fn tabs(&self) -> Result<Arc<Tabs>> {
        self.tabs.lock().clone().filter(|tabs| tabs.is_alive()).ok_or_else(cdp::browser_gone)
    }

    /// Starts the browser unless it runs. Returns a notice if an earlier one was lost.
    pub async fn ensure_browser(&self, config: &BrowserConfig) -> Result<Option<String>> {
        let _changing = self.changing_browser.lock().await;
        if self.tabs().is_ok() {
            return Ok(None);
        }
        if self.release_browser().await {
            *self.loss.lock() = Some("had ended");
        }
        let (events, news) = mpsc::unbounded_channel();
        let surroundings = Surroundings {
            folder: &self.folder,
            last_tab_id: Arc::clone(&self.last_tab_id),
            events,
        };
        *self.tabs.lock() = Some(Tabs::new(browser::launch(config, surroundings).await?, news));
        Ok(self
            .loss
            .lock()
            .take()
            .map(|loss| format!("browser: it {loss} and was started again, without its tabs")))
    }

    /// Returns whether there was one. It goes on if the caller stops waiting, so that a cancelled
    /// call loses no cookies.
    pub async fn close_browser(self: &Arc<Self>) -> bool {
        let session = Arc::clone(self);
        let closing = tokio::spawn(async move {
            let _changing = session.changing_browser.lock().await;
            *session.loss.lock() = None;
            session.release_browser().await
        });
        closing.await.unwrap_or(false)
    }

    /// Closes a browser that is not being used, and has the next reply say so.
    pub(super) async fn retire_browser(&self) {
        let _changing = self.changing_browser.lock().await;
        if self.usage.lock().0 == 0 && self.release_browser().await {
            *self.loss.lock() = Some("was closed while idle");
        }
    }

    async fn release_browser(&self) -> bool {
        let Some(tabs) = self.tabs.lock().take() else { return false };
        tabs.close_browser().await;
        self.refs.forget_all();
        self.cursors.forget_all();
        true
    }

    pub fn in_use(&self) -> InUse<'_> {
        self.usage.lock().0 += 1;
        InUse(self)
    }

    pub(super) fn is_idle_for(&self, time: Duration) -> bool {
        let (calls, last_used) = *self.usage.lock();
        calls == 0 && last_used.elapsed() >= time
    }
}

impl Drop for InUse<'_> {
    fn drop(&mut self) {
        let mut usage = self.0.usage.lock();
        *usage = (usage.0 - 1, Instant::now());
    }
}

fn read_stored(path: PathBuf) -> Result<Stored> {
    let text = match fs::read(&path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Stored::default()),
        read => read.map_err(Error::storage("read", &path))?,
    };
    let refuse = |cause: String| {
        Error::new(Code::Storage, format!("{}: {cause}", path.display()))
            .next_step("Upgrade Pilotfish, or delete the file; it holds only the session's options and counters.")
    };
    let stored: Stored =
        serde_json::from_slice(&text).map_err(|cause| refuse(cause.to_string()))?;
    match stored.version {
        FORMAT_VERSION => Ok(stored),
        other => Err(refuse(format!("it has version {other}, not {FORMAT_VERSION}"))),
    }
}

//! A session: its refs, journal and what it stores. `browsing.rs` has its browser.

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::{
    browsing::{Binding, Browsing},
    cursors::Cursors,
};
use crate::{
    error::{Code, Error, Result},
    home::{Home, SessionName, read_json, write_json},
    journal::{Assets, Journal},
    options::Options,
    platform,
    policy::Passwords,
    report::Refs,
};

const FORMAT_VERSION: u32 = 1;
const STORED_FILE: &str = "session.json";

/// The counters are stored so that a ref or tab id from before a restart never names something new.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Stored {
    version: u32,
    options: Options,
    last_ref: u64,
    last_tab_id: u32,
    pub binding: Option<Binding>,
    /// By the user, until they resume it.
    pub is_stopped: bool,
}

pub struct Session {
    pub name: SessionName,
    pub journal: Journal,
    pub assets: Assets,
    pub refs: Arc<Refs>,
    pub cursors: Cursors,
    pub passwords: Passwords,
    pub folder: PathBuf,
    pub(super) stored: Mutex<Stored>,
    pub(super) last_tab_id: Arc<AtomicU32>,
    pub(super) browsing: Browsing,
    usage: Mutex<(usize, Instant)>,
}

/// Keeps a session from counting as idle.
pub struct InUse<'a>(&'a Session);

impl Session {
    pub fn open(home: &Home, name: &SessionName) -> Result<Self> {
        let folder = home.session(name);
        platform::create_private_dir(&folder).map_err(Error::storage("create", &folder))?;
        let loss = "it holds only the session's options and counters";
        let stored: Stored =
            read_json(&folder.join(STORED_FILE), FORMAT_VERSION, loss)?.unwrap_or_default();
        let refs = Arc::new(Refs::starting_after(stored.last_ref));
        Ok(Self {
            name: name.clone(),
            journal: Journal::in_folder(&folder),
            assets: Assets::in_folder(&folder),
            cursors: Cursors::new(Arc::clone(&refs)),
            refs,
            passwords: Passwords::default(),
            folder,
            last_tab_id: Arc::new(stored.last_tab_id.into()),
            stored: Mutex::new(stored),
            browsing: Browsing::default(),
            usage: Mutex::new((0, Instant::now())),
        })
    }

    pub fn options(&self) -> Options {
        self.stored.lock().options.clone()
    }

    /// Stores these options over the earlier ones.
    pub fn set_options(&self, options: &Options) -> Result<Options> {
        if let (Some(wanted), Some(in_use)) = (&options.browser, self.browser_with_tabs())
            && *wanted != in_use
        {
            let cause = format!(
                "session {} has tabs open in its browser, {}",
                self.name,
                String::from(in_use)
            );
            return Err(Error::new(Code::BadArgument, cause)
                .next_step("Run `close` first, or use another --session."));
        }
        self.store(|stored| stored.options = options.lasting().or(&stored.options))?;
        Ok(self.options())
    }

    /// Returns whether it was stopped before.
    pub fn set_stopped(&self, is_stopped: bool) -> Result<bool> {
        let was_stopped = self.stored.lock().is_stopped;
        self.store(|stored| stored.is_stopped = is_stopped).map(|()| was_stopped)
    }

    /// Stores a change, with the counters and the current tab as they are now.
    pub(super) fn store(&self, change: impl FnOnce(&mut Stored)) -> Result<()> {
        let current = self
            .tabs()
            .ok()
            .and_then(|tabs| Some((tabs.browser.channel()?.link.id.clone(), tabs.current())));
        let mut stored = self.stored.lock();
        let (last_ref, last_tab_id) = (self.refs.last(), self.last_tab_id.load(Ordering::Relaxed));
        let mut now = Stored { version: FORMAT_VERSION, last_ref, last_tab_id, ..stored.clone() };
        change(&mut now);
        if let (Some(binding), Some((browser, tab))) = (&mut now.binding, current)
            && binding.browser == browser
        {
            binding.current_tab = tab;
        }
        if now == *stored {
            return Ok(());
        }
        // It holds for this hub even if it cannot be written.
        *stored = now;
        write_json(&self.folder.join(STORED_FILE), &*stored)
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

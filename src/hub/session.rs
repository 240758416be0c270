//! A session: its refs, journal and what it stores. `browsing.rs` has its browser.

use std::{
    collections::{HashMap, HashSet},
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use super::{
    browsing::{Binding, Browsing},
    cursors::Cursors,
};
use crate::{
    browser::TabId,
    error::{Code, Error, Result},
    home::{Home, SessionName, read_json, write_json},
    journal::{Assets, Journal},
    options::Options,
    platform,
    policy::{Masks, secrets},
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
    is_stopped: bool,
    is_paused: bool,
    /// A secret or a hand-over has put the user's login into the managed profile.
    has_login: bool,
    pub tenure: Option<super::restarts::Tenure>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Running,
    /// Commands wait.
    Paused,
    /// Commands are cancelled and refused.
    Stopped,
}

/// What the user has allowed "once" that outlasts one command.
#[derive(Default)]
pub(super) struct Allowances {
    pub users_tabs: HashSet<TabId>,
    /// The payment site that each tab is at.
    pub visits: HashMap<TabId, String>,
}

pub struct Session {
    pub name: SessionName,
    pub journal: Journal,
    pub assets: Assets,
    pub refs: Arc<Refs>,
    pub cursors: Cursors,
    /// What was entered in this session. It is kept only in memory.
    pub masks: Mutex<Masks>,
    pub folder: PathBuf,
    pub(super) stored: Mutex<Stored>,
    pub(super) last_tab_id: Arc<AtomicU32>,
    pub(super) browsing: Browsing,
    pub(super) allowances: Mutex<Allowances>,
    standing: watch::Sender<Standing>,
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
            masks: Mutex::default(),
            allowances: Mutex::default(),
            standing: watch::Sender::new(match (stored.is_stopped, stored.is_paused) {
                (true, _) => Standing::Stopped,
                (_, true) => Standing::Paused,
                _ => Standing::Running,
            }),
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
        let wanted = options.lasting().or(&self.options());
        wanted.placement().check()?;
        if wanted.has_stray_headers() {
            return Err(Error::new(
                Code::BadArgument,
                "--browser-header is stored with an address",
            )
            .next_step("Give --browser too, or set PILOTFISH_BROWSER_HEADER."));
        }
        if let Some(in_use) = self.browser_with_tabs()
            && (options.browser.as_ref().is_some_and(|wanted| *wanted != in_use.browser)
                || options.ephemeral.is_some_and(|wanted| wanted != in_use.is_ephemeral))
        {
            let kind = if in_use.is_ephemeral { "ephemeral browser" } else { "browser" };
            let cause =
                format!("session {} has tabs open in its {kind}, {}", self.name, in_use.browser);
            return Err(Error::new(Code::BadArgument, cause)
                .next_step("Run `close` first, or use another --session."));
        }
        self.store(|stored| stored.options = options.lasting().or(&stored.options))?;
        Ok(self.options())
    }

    pub fn standing(&self) -> Standing {
        *self.standing.borrow()
    }

    pub fn watch_standing(&self) -> watch::Receiver<Standing> {
        self.standing.subscribe()
    }

    /// Returns the earlier one.
    pub fn set_standing(&self, standing: Standing) -> Result<Standing> {
        let earlier = self.standing.send_replace(standing);
        self.store(|stored| {
            stored.is_stopped = standing == Standing::Stopped;
            stored.is_paused = standing == Standing::Paused;
        })?;
        Ok(earlier)
    }

    pub fn masks_with_secrets(&self, home: &Home) -> Masks {
        // A file that cannot be read is told of when a secret is used.
        let stored = secrets::list(home).unwrap_or_default();
        self.masks.lock().clone().with_stored(stored.iter().map(|secret| &*secret.value))
    }

    pub fn has_login(&self) -> bool {
        self.stored.lock().has_login
    }

    pub fn note_login(&self) -> Result<()> {
        self.store(|stored| stored.has_login = true)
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

    /// Whether it has a browser, or a call is running.
    pub(super) fn is_in_use(&self) -> bool {
        self.tabs().is_ok() || !self.is_idle_for(Duration::ZERO)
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

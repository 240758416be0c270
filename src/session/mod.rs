//! A session: its refs, journal and what it stores, its browser's tabs, and its queue of commands.

mod attachment;
mod browser_request;
mod browsing;
mod capacity;
mod control;
mod cursors;
mod downloads;
mod live_view;
mod logins;
mod open_page;
mod queue;
mod restarts;
mod tabs;
mod typing;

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

use self::{
    browsing::{Binding, Browsing},
    cursors::Cursors,
    restarts::OpenTabs,
};
use crate::{
    base::{
        deadline::UserTime,
        error::{Code, Error, Result},
        home::{Home, SessionName, read_json, write_file, write_json},
        options::{BrowserChoice, Options, Placement},
        platform,
        tabs::TabId,
    },
    engine::RequestRules,
    flow::log::StepLog,
    journal::{Assets, Journal, unix_milliseconds},
    policy::{Masks, secrets},
    report::Refs,
};

pub use browser_request::{BrowserRequest, BrowserSources};
pub use control::{Acting, Control, Holding};
pub use cursors::Part;
pub use downloads::{DownloadEnding, Origin};
pub use live_view::{Sight, View};
pub use logins::StorageState;
pub use open_page::OpenPage;
pub use queue::{Claim, Queue, QueuePlace};
pub use tabs::{TabLocation, Tabs};
pub use typing::Typing;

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
    pub binding: Option<Binding>,
    /// By the user, until they resume it.
    is_stopped: bool,
    is_paused: bool,
    /// A secret or a hand-over has put the user's login into the managed profile.
    has_login: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    login_source: Option<LoginSource>,
    #[serde(rename = "tenure")]
    pub open_tabs: Option<OpenTabs>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RunState {
    Running,
    /// Commands wait.
    Paused,
    /// Commands are cancelled and refused.
    Stopped,
}

/// How the user's login first got into a managed browser.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LoginSource {
    Secret,
    Handover,
}

/// What the user has allowed "once" that outlasts one command.
#[derive(Default)]
pub struct Allowances {
    pub users_tabs: HashSet<TabId>,
    /// The payment site that each tab is at.
    pub visits: HashMap<TabId, String>,
}

pub struct Session {
    pub name: SessionName,
    pub journal: Arc<Journal>,
    pub queue: Arc<Queue>,
    pub control: Control,
    pub request_rules: Arc<RequestRules>,
    pub assets: Assets,
    pub refs: Arc<Refs>,
    pub cursors: Cursors,
    pub steps: StepLog,
    /// What was entered in this session. It is kept only in memory.
    pub masks: Mutex<Masks>,
    pub folder: PathBuf,
    stored: Mutex<Stored>,
    last_tab_id: Arc<AtomicU32>,
    browsing: Browsing,
    pub allowances: Mutex<Allowances>,
    run_state: watch::Sender<RunState>,
    usage: Mutex<(usize, Instant)>,
}

/// Keeps a session from counting as idle.
pub struct InUse(Arc<Session>);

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
            journal: Arc::new(Journal::in_folder(&folder)),
            queue: Arc::default(),
            control: Control::default(),
            request_rules: Arc::default(),
            assets: Assets::in_folder(&folder),
            cursors: Cursors::new(Arc::clone(&refs)),
            refs,
            steps: StepLog::in_folder(&folder),
            masks: Mutex::default(),
            allowances: Mutex::default(),
            run_state: watch::Sender::new(match (stored.is_stopped, stored.is_paused) {
                (true, _) => RunState::Stopped,
                (_, true) => RunState::Paused,
                _ => RunState::Running,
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
        if let Some(in_use) = self.browser_with_tabs()
            && let wanted = wanted.placement()
            && ((options.proxy.is_some() && wanted.proxy != in_use.proxy)
                || (options.headed.is_some() && wanted.is_headed != in_use.is_headed)
                || (options.viewport.is_some() && wanted.viewport != in_use.viewport))
        {
            let cause =
                format!("the browser of session {} has started with other options", self.name);
            return Err(Error::new(Code::BadArgument, cause)
                .next_step("Run `close` first, or use another --session."));
        }
        self.store(|stored| stored.options = options.lasting().or(&stored.options))?;
        Ok(self.options())
    }

    pub fn run_state(&self) -> RunState {
        *self.run_state.borrow()
    }

    pub fn watch_run_state(&self) -> watch::Receiver<RunState> {
        self.run_state.subscribe()
    }

    /// Returns the earlier one.
    pub fn set_run_state(&self, run_state: RunState) -> Result<RunState> {
        let earlier = self.run_state.send_replace(run_state);
        self.store(|stored| {
            stored.is_stopped = run_state == RunState::Stopped;
            stored.is_paused = run_state == RunState::Paused;
        })?;
        Ok(earlier)
    }

    pub fn masks_with_secrets(&self, home: &Home) -> Masks {
        // A file that cannot be read is told of when a secret is used.
        let stored = secrets::list(home).unwrap_or_default();
        self.masks.lock().clone().with_stored(stored.iter().map(|secret| &*secret.value))
    }

    /// Whether that browser may hold the user's logins, so that the default rules apply.
    pub fn has_logins(&self, placement: &Placement) -> bool {
        placement.browser != BrowserChoice::Managed || self.stored.lock().has_login
    }

    /// Call it before the user's login can reach the browser.
    pub fn note_login(&self, placement: &Placement, source: LoginSource) -> Result<()> {
        if self.has_logins(placement) {
            return Ok(());
        }
        self.store(|stored| (stored.has_login, stored.login_source) = (true, Some(source)))
    }

    /// What turned the default rules on, where they do not hold from the start.
    pub fn login_source(&self, placement: &Placement) -> Option<LoginSource> {
        self.stored.lock().login_source.filter(|_| placement.browser == BrowserChoice::Managed)
    }

    /// Writes a new file among the session's downloads, and returns its path.
    pub fn save_file(&self, stem: &str, extension: &str, content: &[u8]) -> Result<String> {
        let folder = self.folder.join("downloads");
        std::fs::create_dir_all(&folder).map_err(Error::storage("create", &folder))?;
        let mut names =
            (unix_milliseconds()..).map(|stamp| folder.join(format!("{stem}-{stamp}.{extension}")));
        let path = names.find(|path| !path.exists()).unwrap_or_default();
        write_file(&path, content)?;
        Ok(path.display().to_string())
    }

    /// Call it after each command, which may have given out refs or tab ids.
    pub fn store_counters(&self) -> Result<()> {
        self.store(|_| {})
    }

    /// Takes a place at the end of the queue.
    pub fn join_queue(self: &Arc<Self>, claim: Claim, user_time: UserTime) -> QueuePlace {
        let session = Arc::clone(self);
        self.queue.join(claim, user_time, Box::new(move || session.tabs().ok()?.current()))
    }

    /// Stores a change, with the counters and the current tab as they are now.
    fn store(&self, change: impl FnOnce(&mut Stored)) -> Result<()> {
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

    pub fn in_use(self: &Arc<Self>) -> InUse {
        self.usage.lock().0 += 1;
        InUse(Arc::clone(self))
    }

    /// Whether it has a browser, or a call is running.
    pub fn is_in_use(&self) -> bool {
        self.tabs().is_ok() || !self.is_idle_for(Duration::ZERO)
    }

    pub fn is_idle_for(&self, time: Duration) -> bool {
        let (calls, last_used) = *self.usage.lock();
        calls == 0 && last_used.elapsed() >= time
    }
}

impl Drop for InUse {
    fn drop(&mut self) {
        let mut usage = self.0.usage.lock();
        *usage = (usage.0 - 1, Instant::now());
    }
}

//! Sessions, the dispatch of commands, and the daemon's life. Nothing here knows how a command
//! works.

mod aftermath;
mod asking;
mod browsing;
mod capacity;
pub mod client;
mod cursors;
pub mod daemon;
pub mod desk;
pub mod dispatch;
mod escort;
mod exchange;
mod front;
mod gate;
mod glimpse;
mod housekeeping;
mod leftovers;
mod overview;
mod page_keys;
mod progress;
mod reply;
mod restarts;
mod seat;
mod session;
mod tabs;
pub mod unnamed;
mod vision;

use std::{collections::BTreeMap, sync::Arc, time::Duration};

pub use aftermath::download_lines;
pub use capacity::Capacity;
pub use cursors::Part;
pub use escort::Escort;
pub use exchange::FOLDER_HEADER;
pub use front::{Front, Update};
use futures_util::future::join_all;
pub use overview::{Overview, no_such_session};
use parking_lot::Mutex;
pub use reply::Reply;
use serde_json::Value;
pub use session::{Session, Standing};
pub use tabs::Tabs;

use crate::{
    browser::{Parting, Supplier},
    commands::Caller,
    config::Config,
    error::Result,
    home::{Home, SessionName},
    journal::Library,
    options::{Ask, Options, Placement, Toolset, Vision},
    policy::{HostRules, Skill},
    report::READ_BUDGET,
    wire::Peers,
};

pub struct Hub {
    pub home: Home,
    pub peers: Arc<Peers>,
    pub desk: Arc<desk::Desk>,
    pub library: Arc<Library>,
    supplier: Arc<Supplier>,
    capacity: Arc<Capacity>,
    /// Those of `pilotfish serve`. They apply where a caller has none.
    options: Options,
    sessions: Mutex<BTreeMap<SessionName, Arc<Session>>>,
}

pub struct Call {
    pub session: SessionName,
    pub command: String,
    pub arguments: Value,
    /// The calling process's options. They apply where the session has stored none.
    pub options: Options,
    pub front: Front,
}

impl Hub {
    pub fn new(home: Home, options: Options) -> Result<Arc<Self>> {
        let peers = Peers::new(home.clone())?;
        Ok(Arc::new(Self {
            library: Library::new(home.clone()),
            supplier: Arc::new(Supplier::new(home.clone())),
            capacity: Arc::default(),
            home,
            peers,
            desk: Arc::default(),
            options,
            sessions: Mutex::default(),
        }))
    }

    /// Dropping the future cancels the command.
    pub async fn call(&self, call: Call) -> Reply {
        match self.caller(&call) {
            Ok(caller) => dispatch::call(&caller, &call.command, call.arguments).await,
            Err(error) => error.into(),
        }
    }

    fn caller(&self, call: &Call) -> Result<Caller> {
        let config = Arc::new(Config::load(&self.home)?);
        let session = self.session(&call.session)?;
        let options = session.options().or(&call.options).or(&self.options).or(&config.defaults);
        let Placement { browser, headers, is_ephemeral } =
            session.browser_with_tabs().unwrap_or_else(|| options.placement());
        let tools = options.tools.unwrap_or_default();
        let vision = match (tools, options.vision.unwrap_or_default()) {
            (Toolset::Foxxycode, Vision::Auto) => Vision::Always,
            (_, vision) => vision,
        };
        Ok(Caller {
            session,
            config,
            browser,
            browser_headers: headers,
            is_ephemeral,
            tools,
            vision,
            ask: options.ask.unwrap_or_default(),
            approve: options.approve.unwrap_or_default(),
            hosts: Arc::new(HostRules::new(options.allow_hosts, options.block_hosts)),
            skill: Skill::load(&self.home)?,
            front: call.front.clone(),
            desk: Arc::clone(&self.desk),
            peers: Arc::clone(&self.peers),
            supplier: Arc::clone(&self.supplier),
            capacity: Arc::clone(&self.capacity),
            read_budget: READ_BUDGET,
        })
    }

    /// Whether it does for a caller that has no options of its own.
    pub fn always_asks(&self, session: &Session) -> Result<bool> {
        let options = session.options().or(&self.options).or(&Config::load(&self.home)?.defaults);
        Ok(options.ask == Some(Ask::Always))
    }

    /// Opens a session, or creates it.
    pub fn session(&self, name: &SessionName) -> Result<Arc<Session>> {
        let mut sessions = self.sessions.lock();
        let folder = self.home.session(name);
        // Someone may have deleted its folder to start afresh.
        if let Some(open) = sessions.get(name).filter(|open| open.tabs().is_ok() || folder.exists())
        {
            return Ok(Arc::clone(open));
        }
        let session = Arc::new(Session::open(&self.home, name)?);
        self.show_to_viewers(&session);
        sessions.insert(name.clone(), Arc::clone(&session));
        Ok(session)
    }

    /// Every session in the home, and whether its browser is running.
    pub fn list_sessions(&self) -> BTreeMap<SessionName, bool> {
        let names = self.home.session_names();
        let sessions = self.sessions.lock();
        let is_running =
            |name: &SessionName| sessions.get(name).is_some_and(|session| session.tabs().is_ok());
        names.map(|name| (is_running(&name), name)).map(|(running, name)| (name, running)).collect()
    }

    /// Closes the browsers that have gone unused for so long. Returns whether all sessions have.
    async fn close_idle_browsers(&self, idle_time: Duration) -> bool {
        let sessions = self.open_sessions();
        let idle: Vec<_> =
            sessions.iter().filter(|session| session.is_idle_for(idle_time)).collect();
        join_all(idle.iter().map(|session| session.retire_browser())).await;
        self.open_sessions().iter().all(|session| session.is_idle_for(idle_time))
    }

    /// Lets go of every browser, for good. The user's keep their tabs.
    pub async fn close_browsers(&self) {
        let sessions = self.open_sessions();
        let leaving = sessions.iter().map(|session| session.leave_browser(Parting::KeepTabs));
        self.supplier.close(join_all(leaving)).await;
    }

    fn open_sessions(&self) -> Vec<Arc<Session>> {
        self.sessions.lock().values().cloned().collect()
    }
}

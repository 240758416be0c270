//! The daemon, its client, and the wiring of a call to its session. Nothing here knows how a command
//! works.

pub mod client;
pub mod daemon;
mod exchange;
mod housekeeping;
mod leftovers;
mod overview;
mod page_keys;
pub mod replacement;
pub mod sandbox;
pub mod unnamed;

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use futures_util::future::join_all;
use parking_lot::Mutex;
use serde_json::Value;

use crate::{
    approval::{Asker, Front, Gate, Questions},
    base::{
        config::Config,
        error::Result,
        home::{Home, SessionName},
        options::{Ask, Options},
    },
    browser::OnLeave,
    command::{Caller, ReplyStyle},
    commands::catalog,
    dispatch::{self, Reply},
    journal::{Index, Library},
    link::Peers,
    policy::HostRules,
    session::{BrowserRequest, BrowserSources, Session, StorageState},
};

pub use exchange::{
    BETWEEN_REQUESTS_HEADER, FOLDER_HEADER, OTHER_FOLDERS_HEADER, TIME_LEFT_HEADER,
};
pub use overview::{Overview, no_such_session};

pub struct Hub {
    pub home: Home,
    pub peers: Arc<Peers>,
    pub questions: Arc<Questions>,
    pub library: Arc<Library>,
    sources: Arc<BrowserSources>,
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
            sources: BrowserSources::new(Arc::clone(&peers)),
            home,
            peers,
            questions: Arc::default(),
            options,
            sessions: Mutex::default(),
        }))
    }

    /// The call has its place in its session's queue when this returns, so calls run in the order in
    /// which they come here. Dropping the future cancels the command.
    pub fn call(&self, call: Call) -> impl Future<Output = Reply> + use<> {
        let accepted = self
            .caller(&call)
            .and_then(|caller| dispatch::accept(caller, &call.command, call.arguments));
        async {
            match accepted {
                Ok(reply) => reply.await,
                Err(error) => error.into(),
            }
        }
    }

    fn caller(&self, call: &Call) -> Result<Caller> {
        let config = Arc::new(Config::load(&self.home)?);
        let session = self.session(&call.session)?;
        let options = session.options().or(&call.options).or(&self.options).or(&config.defaults);
        let asker = Asker {
            session: Arc::clone(&session),
            home: self.home.clone(),
            questions: Arc::clone(&self.questions),
            front: call.front.clone(),
            approve: options.approve.unwrap_or_default(),
            patience: config.approvals.timeout(),
        };
        let (style, ask) = (ReplyStyle::new(&options, &config), options.ask.unwrap_or_default());
        let browser = Arc::new(BrowserRequest {
            placement: session.browser_with_tabs().unwrap_or_else(|| options.placement()),
            hosts: HostRules::new(options.allow_hosts, options.block_hosts),
            headers: options
                .origin_headers
                .into_iter()
                .flatten()
                .filter(|it| !it.origin.is_empty())
                .collect(),
            insecure_hosts: options
                .insecure_hosts
                .into_iter()
                .flatten()
                .filter(|it| !it.host.is_empty())
                .collect(),
            allows_files: options.allow_files.unwrap_or_default(),
            config,
            sources: Arc::clone(&self.sources),
        });
        let skill = catalog().load_skill(&self.home)?;
        let gate = Arc::new(Gate { asker, browser: Arc::clone(&browser), skill, ask });
        Ok(Caller { session, browser, gate, style, catalog: catalog(), is_replaying: false })
    }

    /// Loads a state into the call's session, or without one gives the session's own. It is no
    /// command, so no agent can ask for it.
    pub async fn move_state(
        &self,
        call: Call,
        given: Option<StorageState>,
    ) -> Result<StorageState> {
        let Caller { session, browser, gate, .. } = self.caller(&call)?;
        let _in_use = session.in_use();
        session.request_rules.configure(gate.request_settings()?);
        session.ensure_browser(&browser).await?;
        session.tabs()?.browser.hold_hosts(&browser.hosts).await?;
        match given {
            Some(state) => session.load_state(&state).await.map(|()| state),
            None => {
                session
                    .save_state(&browser, self.library.read(&session.name, Index::addresses))
                    .await
            }
        }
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
        let leaving = sessions.iter().map(|session| session.leave_browser(OnLeave::KeepTabs));
        self.sources.pool.close(join_all(leaving)).await;
    }

    fn open_sessions(&self) -> Vec<Arc<Session>> {
        self.sessions.lock().values().cloned().collect()
    }
}

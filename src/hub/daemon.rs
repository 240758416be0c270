//! The hub as a process: one for each home, found through `hub.json`, gone when idle.
//!
//! It holds two locks. `hub.claim` makes it the only hub, and is taken first. `hub.lock` says
//! that `hub.json` is its own, and is taken last. Clients test only the second, so their tests
//! never make a starting hub think that it has a rival.

use std::{
    fs::{self, File, TryLockError},
    net::Ipv4Addr,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use serde::{Deserialize, Serialize};
use tokio::{net::TcpListener, time::sleep};
use tokio_util::{
    sync::CancellationToken,
    task::{AbortOnDropHandle, TaskTracker},
};

use super::{Call, Hub, leftovers, page_keys::PageKeys};
use crate::{
    base::{
        build::Build,
        config::Config,
        error::{Code, Error, Result},
        home::{Home, new_secret, read_json, write_json},
        options::Options,
        platform,
    },
    dispatch::{MAY_HAVE_HAPPENED, Reply},
};

const FORMAT_VERSION: u32 = 1;
const ADDRESS_FILE: &str = "hub.json";
/// Apart from the token, which people hand to programs.
const USER_KEY_FILE: &str = "user-key.json";
pub const USER_KEY_HEADER: &str = "pilotfish-user-key";
const LONGEST_IDLE_CHECK: Duration = Duration::from_secs(5);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Address {
    #[serde(default)]
    version: u32,
    pub pid: u32,
    /// Where `pid` holds.
    #[serde(default, rename = "pidSpace")]
    pub pid_space: Option<String>,
    pub port: u16,
    pub token: String,
    /// The first release has neither of these.
    pub build: Option<Build>,
    /// Whether a client started it, and not `pilotfish serve`.
    #[serde(rename = "onDemand")]
    pub on_demand: Option<bool>,
}

#[derive(Serialize, Deserialize)]
struct UserKey {
    version: u32,
    key: String,
}

/// That of the running hub. An older one has none.
pub fn user_key(home: &Home) -> Result<String> {
    let stored = read_json(&home.file(USER_KEY_FILE), FORMAT_VERSION, "then run `pilotfish stop`")?;
    Ok(stored.map(|UserKey { key, .. }| key).unwrap_or_default())
}

pub struct Daemon {
    pub hub: Arc<Hub>,
    pub token: String,
    /// Shows that a request comes from the user, or from a front that asks them.
    pub user_key: String,
    pub page_keys: Arc<PageKeys>,
    /// The open transcript pages. The hub is not idle while someone watches.
    pub pages: TaskTracker,
    /// Cancelled to end the hub.
    pub stop: CancellationToken,
    on_demand: bool,
    /// It ends for a newer hub, not because the user wants its browsers closed.
    is_replaced: AtomicBool,
    /// Commands run here. Requests are read on one thread, which keeps them in their order.
    workers: tokio::runtime::Handle,
    _locks: [File; 2],
}

impl Address {
    /// The running hub's, if one runs.
    pub fn find(home: &Home) -> Result<Option<Self>> {
        let read = || fs::read(home.file(ADDRESS_FILE)).ok();
        // Read on both sides of the test, since a new hub may take over in between.
        let before = read();
        match lock_file(home, "hub.lock")?.try_lock_shared() {
            Err(TryLockError::WouldBlock) if before == read() => {
                Ok(before.and_then(|text| serde_json::from_slice(&text).ok()))
            }
            Ok(()) | Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => {
                Err(Error::storage("lock", &home.file("hub.lock"))(cause))
            }
        }
    }
}

impl Daemon {
    /// Becomes the home's hub. Returns `None` if it has one.
    pub async fn start(
        home: Home,
        options: Options,
        on_demand: bool,
        workers: tokio::runtime::Handle,
    ) -> Result<Option<(Self, TcpListener)>> {
        let claim = lock_file(&home, "hub.claim")?;
        match claim.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => return Ok(None),
            Err(TryLockError::Error(cause)) => {
                return Err(Error::storage("lock", &home.file("hub.claim"))(cause));
            }
        }
        let configured = Config::load(&home)?.port()?;
        let (hub, token, user_key) =
            (Hub::new(home.clone(), options)?, new_secret()?, new_secret()?);
        let stored = UserKey { version: FORMAT_VERSION, key: user_key.clone() };
        write_json(&home.file(USER_KEY_FILE), &stored)?;
        let (listener, port) = listen(configured).await?;
        publish(&hub, &token, on_demand, port, configured)?;
        let ready = lock_file(&home, "hub.lock")?;
        ready.lock().map_err(Error::storage("lock", &home.file("hub.lock")))?;

        let page_keys = Arc::new(PageKeys::new()?);
        let (keys, peers) = (Arc::clone(&page_keys), Arc::clone(&hub.peers));
        hub.questions.set_opener(Box::new(move |session| {
            let link = keys.link_for_once(peers.port());
            link.is_ok_and(|link| platform::open_in_browser(&format!("{link}&session={session}")))
        }));
        let daemon = Self {
            hub,
            token,
            user_key,
            page_keys,
            pages: TaskTracker::new(),
            stop: CancellationToken::new(),
            on_demand,
            is_replaced: AtomicBool::new(false),
            workers,
            _locks: [ready, claim],
        };
        Ok(Some((daemon, listener)))
    }

    /// As [`Hub::call`], away from the thread that reads requests.
    pub fn call(&self, call: Call) -> impl Future<Output = Reply> + use<> {
        let reply = AbortOnDropHandle::new(self.workers.spawn(self.hub.call(call)));
        async {
            reply.await.unwrap_or_else(|cause| {
                Error::new(Code::HubUnavailable, format!("the command broke off: {cause}"))
                    .progress(MAY_HAVE_HAPPENED)
                    .into()
            })
        }
    }

    /// Moves to the port of the settings, if that has changed or come free.
    pub async fn follow_port(&self) -> Option<TcpListener> {
        let configured = Config::load(&self.hub.home).and_then(|config| config.port()).ok()?;
        if [0, self.hub.peers.port()].contains(&configured) {
            return None;
        }
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, configured)).await.ok()?;
        let published = publish(&self.hub, &self.token, self.on_demand, configured, configured);
        published.inspect_err(|error| tracing::warn!(%error, "the hub stays on its port")).ok()?;
        Some(listener)
    }

    /// Ends the hub if nobody would lose anything by that. Returns whether it does.
    pub fn stop_if_idle(&self) -> bool {
        let is_idle = self.pages.is_empty()
            && self.hub.questions.watch().borrow().is_empty()
            && !self.hub.open_sessions().iter().any(|session| session.is_in_use());
        if is_idle {
            self.is_replaced.store(true, Ordering::Relaxed);
            self.stop.cancel();
        }
        is_idle
    }

    /// Returns once the hub has been told to end, or has gone idle, and its browsers are closed.
    pub async fn run(&self) {
        let (home, started) = (self.hub.home.clone(), std::time::SystemTime::now());
        tokio::task::spawn_blocking(move || leftovers::remove(&home, started));
        tokio::select! {
            () = self.stop.cancelled() => {}
            () = platform::termination() => {}
            () = self.until_unwanted() => {}
            () = self.hub.keep_sweeping() => {}
        }
        let was_asked_to = self.stop.is_cancelled() && !self.is_replaced.load(Ordering::Relaxed);
        self.stop.cancel();
        self.hub.close_browsers().await;
        if was_asked_to {
            self.hub.open_sessions().iter().for_each(|session| session.forget_open_tabs());
        }
        self.catch_up_journals();
        // The extensions must hear of a new port before the old one falls silent.
        self.follow_port().await;
        self.hub.peers.disconnect_all();
    }

    async fn until_unwanted(&self) {
        let home = &self.hub.home;
        let started = std::time::Instant::now();
        let mut idle_time = Config::default().idle_time();
        loop {
            self.catch_up_journals();
            self.hub.forget_ended_sessions();
            // A slip in the file must not close a browser that it keeps open.
            idle_time = Config::load(home).map_or(idle_time, |config| config.idle_time());
            let is_idle =
                self.hub.close_idle_browsers(idle_time).await && started.elapsed() >= idle_time;
            // Without its file nobody can find this hub, or stop it.
            if (is_idle && self.on_demand && self.pages.is_empty())
                || !home.file(ADDRESS_FILE).exists()
            {
                return;
            }
            sleep(LONGEST_IDLE_CHECK.min(idle_time / 2)).await;
        }
    }

    fn catch_up_journals(&self) {
        // One that still cannot be written refuses its session's commands, and says why there.
        self.hub.open_sessions().iter().for_each(|session| _ = session.journal.catch_up());
    }

    /// Takes the hub's address down. The locks go with the process.
    pub fn withdraw(&self) {
        // A file that is left behind does no harm: it counts only while the lock is held.
        let _ = fs::remove_file(self.hub.home.file(ADDRESS_FILE));
    }
}

/// Tells clients and extensions where the hub is.
fn publish(hub: &Hub, token: &str, on_demand: bool, port: u16, configured: u16) -> Result<()> {
    let address = Address {
        version: FORMAT_VERSION,
        pid: std::process::id(),
        pid_space: Some(platform::pid_space()),
        port,
        token: token.into(),
        build: Some(Build::ours()),
        on_demand: Some(on_demand),
    };
    write_json(&hub.home.file(ADDRESS_FILE), &address)?;
    hub.peers.listen_on(port, configured);
    Ok(())
}

/// Whatever holds the port is left alone.
async fn listen(port: u16) -> Result<(TcpListener, u16)> {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let listener = match bind(port).await {
        Ok(listener) => Ok(listener),
        Err(cause) => {
            tracing::warn!(port, %cause, "the port is taken, so the hub takes a free one");
            bind(0).await
        }
    };
    listener
        .and_then(|listener| listener.local_addr().map(|address| (listener, address.port())))
        .map_err(|cause| {
            Error::new(Code::HubUnavailable, format!("cannot listen on 127.0.0.1: {cause}"))
                .next_step("Allow local connections for Pilotfish.")
        })
}

fn lock_file(home: &Home, name: &str) -> Result<File> {
    let path = home.file(name);
    File::options()
        .create(true)
        .truncate(false)
        .read(true)
        .write(true)
        .open(&path)
        .map_err(Error::storage("open", &path))
}

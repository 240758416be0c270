//! Gets a session its Chromium: starts one, dials one, leases one, or finds one to share.

use std::{
    path::Path,
    sync::{Arc, Weak},
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{sync::oneshot, time::timeout};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::{
    Browser, SessionResources, cannot_hold_hosts, check_launching,
    devtools::{Chromium, DevTools, Ownership},
    handle::{ChromiumHandle, Hold},
    leftovers::{Leftover, Note, TemporaryFolder},
    webdriver::{self, Lease},
};
use crate::{
    base::{
        config::{BrowserConfig, Config},
        endpoint::{Endpoint, RemoteUrl},
        error::Result,
        home::Home,
        options::{BrowserChoice, Placement},
    },
    cdp::{
        self,
        dial::{self, Dialer},
        socket,
    },
    policy::HostRules,
};

/// A short `timeout_seconds` is meant for pages, and must still let a browser be reached.
const LEAST_TIME_TO_CONNECT: Duration = Duration::from_secs(10);
const TIME_TO_GIVE_BACK: Duration = Duration::from_secs(12);

pub struct Pool {
    home: Home,
    shared: Mutex<Vec<(Sharing, Slot)>>,
    closing: CancellationToken,
    leases: TaskTracker,
}

/// What sessions must have in common to share a browser.
#[derive(PartialEq)]
enum Sharing {
    /// Host rules, and being headless, hold for a whole Chromium.
    Launch(HostRules, bool),
    Endpoint(Endpoint),
}

/// Locked while its browser starts, so that sessions which come together share that.
type Slot = Arc<tokio::sync::Mutex<Weak<ChromiumHandle>>>;

impl Pool {
    pub fn new(home: Home) -> Self {
        let (closing, leases) = (CancellationToken::new(), TaskTracker::new());
        Self { home, shared: Mutex::default(), closing, leases }
    }

    /// For any browser but the user's own.
    pub async fn open(
        &self,
        placement: &Placement,
        config: &Config,
        rules: &HostRules,
        resources: SessionResources<'_>,
    ) -> Result<Arc<dyn Browser>> {
        let (folder, is_headless) = (resources.folder, is_headless(placement, &config.browser));
        let running = match placement.browser.url() {
            Some(_) if !rules.is_empty() => return Err(cannot_hold_hosts(super::HOSTS_ELSEWHERE)),
            Some(url) => self.reach(url, placement, config).await?,
            None if placement.is_ephemeral => {
                let launch = async {
                    let folder =
                        TemporaryFolder::under(&self.home, &self.home.sessions(), ".ephemeral")?;
                    let path = folder.path.clone();
                    launch(&config.browser, placement, &path, Some((folder, rules))).await
                };
                self.share(Sharing::Launch(rules.clone(), is_headless), launch).await?
            }
            None => launch(&config.browser, placement, folder, None).await?,
        };
        let ownership = match &placement.browser {
            _ if placement.is_ephemeral => Ownership::Context(TemporaryFolder::under(
                &self.home,
                &folder.join("downloads"),
                "ephemeral",
            )?),
            BrowserChoice::DevTools(url) => {
                let none_yet = Leftover::Tabs { browser: url.to_string(), ids: Vec::new() };
                Ownership::Guest(Note::write(&self.home, &none_yet)?, url.to_string())
            }
            BrowserChoice::WebDriver(_) => Ownership::Lessee,
            _ => Ownership::Owner,
        };
        Ok(Arc::new(DevTools::join(running, ownership, placement, resources).await?))
    }

    async fn reach(
        &self,
        url: &RemoteUrl,
        placement: &Placement,
        config: &Config,
    ) -> Result<Arc<ChromiumHandle>> {
        let endpoint = Endpoint { url: url.clone(), headers: placement.headers.clone() };
        let reached = async {
            if matches!(placement.browser, BrowserChoice::WebDriver(_)) {
                return self.lease(&endpoint, config).await;
            }
            let sharing = Sharing::Endpoint(endpoint.clone());
            let running = self.share(sharing, self.connect(&endpoint, config)).await?;
            self.close_tabs_left_in(&running.chromium, url).await;
            Ok(running)
        };
        let limit = config.browser.timeout().max(LEAST_TIME_TO_CONNECT);
        match timeout(limit, self.closing.run_until_cancelled(Box::pin(reached))).await {
            Ok(reached) => reached.ok_or_else(cdp::browser_gone)?,
            Err(_) => {
                Err(dial::not_connected(url, &format!("no answer within {} s", limit.as_secs()))
                    .next_step("Check the address; for a busy grid raise browser.timeout_seconds."))
            }
        }
    }

    async fn share(
        &self,
        sharing: Sharing,
        start: impl Future<Output = Result<Arc<ChromiumHandle>>>,
    ) -> Result<Arc<ChromiumHandle>> {
        let slot = self.slot_for(sharing);
        let mut slot = slot.lock().await;
        if let Some(running) = slot.upgrade().filter(|running| running.chromium.is_alive()) {
            running.note_joined();
            return Ok(running);
        }
        start.await.inspect(|running| *slot = Arc::downgrade(running))
    }

    fn slot_for(&self, sharing: Sharing) -> Slot {
        let mut shared = self.shared.lock();
        shared.retain(|(_, slot)| {
            Arc::strong_count(slot) > 1 || slot.try_lock().is_ok_and(|it| it.strong_count() > 0)
        });
        let found = shared.iter().find(|(other, _)| *other == sharing);
        found.map(|(_, slot)| Arc::clone(slot)).unwrap_or_else(|| {
            let slot = Slot::default();
            shared.push((sharing, Arc::clone(&slot)));
            slot
        })
    }

    async fn connect(&self, endpoint: &Endpoint, config: &Config) -> Result<Arc<ChromiumHandle>> {
        let hangup = CancellationToken::new();
        let hold = Hold::Link {
            _hangup: hangup.clone().drop_guard(),
            spare_time: config.idle_time(),
            closing: self.closing.clone(),
        };
        let socket = Dialer::new(config.remote.ca_file.clone()).open(endpoint).await?;
        let session = socket::connect(socket, &endpoint.url, config.remote.heartbeat(), &hangup);
        Ok(ChromiumHandle::new(Chromium::elsewhere(session, endpoint).await?, hold))
    }

    async fn lease(&self, grid: &Endpoint, config: &Config) -> Result<Arc<ChromiumHandle>> {
        let (dialer, hangup) =
            (Dialer::new(config.remote.ca_file.clone()), CancellationToken::new());
        let (grant, granted) = oneshot::channel();
        let lease = Lease::new(&self.home, &dialer, grid, config).hold(grant, hangup.clone());
        let hold = Hold::Lease(hangup.clone().drop_guard(), self.leases.spawn(lease));
        let capabilities = granted.await.map_err(|_| cdp::browser_gone())??;
        let socket = webdriver::open(&dialer, grid, &capabilities).await?;
        let session = socket::connect(socket, &grid.url, config.remote.heartbeat(), &hangup);
        Ok(ChromiumHandle::new(Chromium::elsewhere(session, grid).await?, hold))
    }

    /// Those that we could not close, since the link broke or the hub was killed.
    async fn close_tabs_left_in(&self, chromium: &Chromium, url: &RemoteUrl) {
        let origin = url.to_string();
        let is_there =
            |it: &Leftover| matches!(it, Leftover::Tabs { browser, .. } if *browser == origin);
        for (note, leftover) in Note::abandoned(&self.home, is_there) {
            if let Leftover::Tabs { ids, .. } = leftover
                && chromium.close_targets(ids).await
            {
                note.settle();
            }
        }
    }

    /// Sets about giving back the leases, and removing the folders, that an earlier hub could not.
    pub fn clear_leftovers(&self, config: &Config) {
        // Tabs wait for a session that asks for their browser.
        let notes = Note::abandoned(&self.home, |it| !matches!(it, Leftover::Tabs { .. }));
        for (note, leftover) in notes {
            match leftover {
                Leftover::Lease(session) => {
                    let dialer = Dialer::new(config.remote.ca_file.clone());
                    self.leases.spawn(async move {
                        webdriver::release(&dialer, &session, Some(note)).await
                    });
                }
                Leftover::Folder(within) => {
                    if let Some(folder) = TemporaryFolder::take_over(&self.home, note, &within) {
                        tokio::spawn(folder.remove_until_quiet());
                    }
                }
                Leftover::Tabs { .. } => {}
            }
        }
    }

    /// Breaks off what is being dialled, and returns once `leaving` is done and the leases are back.
    pub async fn close(&self, leaving: impl Future) {
        self.closing.cancel();
        leaving.await;
        self.leases.close();
        let _ = timeout(TIME_TO_GIVE_BACK, self.leases.wait()).await;
    }
}

/// `shared` is what a Chromium for ephemeral sessions has: a folder that goes with it, and their
/// host rules.
async fn launch(
    config: &BrowserConfig,
    placement: &Placement,
    folder: &Path,
    shared: Option<(TemporaryFolder, &HostRules)>,
) -> Result<Arc<ChromiumHandle>> {
    check_launching(config)?;
    let (passing, rules) = shared.unzip();
    #[cfg(feature = "launcher")]
    {
        let process =
            cdp::launch::Process::start(config, folder, &switches(placement, config)).await?;
        let is_headless = is_headless(placement, config);
        let mut chromium =
            Chromium::here(process.session.clone(), is_headless, &process.folder, rules);
        chromium.saves_in = (process.folder != folder).then(|| process.folder.join("downloads"));
        Ok(ChromiumHandle::new(chromium, Hold::Process(Box::new(process), passing)))
    }
    #[cfg(not(feature = "launcher"))]
    unreachable!(
        "{:?} was checked",
        (folder, placement.is_headed, passing.is_some(), rules.is_some())
    )
}

fn is_headless(placement: &Placement, config: &BrowserConfig) -> bool {
    placement.is_headed.map_or(config.headless, |is_headed| !is_headed)
}

#[cfg(feature = "launcher")]
fn switches(placement: &Placement, config: &BrowserConfig) -> Vec<String> {
    /// The tabs and the toolbar take this much of a window.
    const BARS: u32 = 143;
    let size = placement.viewport.unwrap_or(super::USUAL_VIEWPORT);
    let mut switches = vec![format!("--window-size={},{}", size.0, size.1 + BARS)];
    if is_headless(placement, config) {
        switches.extend(["--headless", "--mute-audio", "--hide-scrollbars"].map(String::from));
    }
    // An ephemeral session's context has a proxy of its own.
    let proxy = placement.proxy.as_ref().filter(|_| !placement.is_ephemeral);
    if let Some(server) = proxy.and_then(|proxy| proxy.server()) {
        switches.push(format!("--proxy-server={server}"));
        switches.push(format!("--proxy-bypass-list={}", super::NO_BYPASS));
    }
    switches.extend(config.args.iter().cloned());
    switches
}

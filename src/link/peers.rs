//! The connected extensions: choosing one, and saying why there is none.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use parking_lot::Mutex;
use serde_json::json;
use tokio::{
    sync::watch,
    time::{Instant, timeout, timeout_at},
};
use tokio_util::task::TaskTracker;

use super::{Link, TabOwners, install, names::Names};
use crate::{
    base::{
        config::ExtensionConfig,
        error::{Code, Error, Result},
        home::Home,
    },
    report::text::{clip, one_line},
};

/// Covers a worker that the browser has stopped, and an extension that is reloading.
const TIME_TO_CONNECT: Duration = Duration::from_secs(5);
/// For one that we have sent to another port. A browser holds back a socket that follows failed ones.
const TIME_TO_FOLLOW: Duration = Duration::from_secs(20);
/// Every running browser has dialled a new hub within this time.
const TIME_TO_GATHER: Duration = Duration::from_millis(1500);

pub struct Peers {
    pub home: Home,
    pub(super) sockets: TaskTracker,
    links: watch::Sender<Vec<Arc<Link>>>,
    names: Mutex<Names>,
    owners: Mutex<HashMap<String, Arc<TabOwners>>>,
    /// The port that the hub has, the one that it was set to have, and since when.
    listening: Mutex<(u16, u16, Instant)>,
    /// Until when an extension is on its way to a new port.
    awaited_until: Mutex<Instant>,
    last_refusal: Mutex<Option<(Refusal, Instant)>>,
    reloaded: Mutex<HashSet<String>>,
}

#[derive(Clone, Copy)]
pub(super) enum Refusal {
    Unpaired,
    OtherSecret,
}

#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    TheOnlyOne,
    /// By key, kind, name or e-mail address.
    Matching(&'a str),
    /// By [`Link::id`].
    Exactly(&'a str),
}

impl Peers {
    pub fn new(home: Home) -> Result<Arc<Self>> {
        Ok(Arc::new(Self {
            names: Mutex::new(Names::load(&home)?),
            home,
            sockets: TaskTracker::new(),
            links: watch::Sender::default(),
            owners: Mutex::default(),
            listening: Mutex::new((0, 0, Instant::now())),
            awaited_until: Mutex::new(Instant::now()),
            last_refusal: Mutex::default(),
            reloaded: Mutex::default(),
        }))
    }

    pub fn port(&self) -> u16 {
        self.listening.lock().0
    }

    /// Notes the hub's port. The extensions that are connected are sent there.
    pub fn listen_on(&self, port: u16, configured: u16) {
        let earlier =
            std::mem::replace(&mut *self.listening.lock(), (port, configured, Instant::now())).0;
        install::refresh(&self.home, port);
        if earlier != port {
            for link in self.links.borrow().iter() {
                link.announce("port_update", json!({ "port": port }));
                *self.awaited_until.lock() = Instant::now() + TIME_TO_FOLLOW;
            }
            self.disconnect_all();
        }
    }

    /// Resolves when every socket has sent its last message.
    pub async fn sockets_closed(&self) {
        self.sockets.close();
        self.sockets.wait().await;
    }

    pub fn disconnect_all(&self) {
        self.links.send_replace(Vec::new()).iter().for_each(|link| link.closed.cancel());
    }

    /// Takes in a link that has said who it is, unless it must reload first.
    pub(super) fn add(&self, link: &Arc<Link>) {
        let build = link.info.pilotfish.as_ref().filter(|build| link.is_paired && build.refreshed);
        let is_outdated =
            build.is_some_and(|build| !install::is_this_build(&link.info.version, &build.build));
        if is_outdated && self.reloaded.lock().insert(link.id.clone()) {
            link.announce("extension_reload", json!({}));
            return link.closed.cancel();
        }
        self.names.lock().add(link);
        self.links.send_modify(|links| {
            links
                .extract_if(.., |stale| stale.id == link.id)
                .for_each(|stale| stale.closed.cancel());
            links.push(Arc::clone(link));
        });
    }

    pub(super) fn remove(&self, link: &Arc<Link>) {
        link.closed.cancel();
        self.names.lock().forget_if_passing(&link.id);
        self.links.send_modify(|links| links.retain(|other| !Arc::ptr_eq(other, link)));
    }

    pub(super) fn note_refusal(&self, refusal: Refusal) {
        *self.last_refusal.lock() = Some((refusal, Instant::now()));
    }

    /// The sessions that work in a browser.
    pub fn owners(&self, browser: &str) -> Arc<TabOwners> {
        Arc::clone(self.owners.lock().entry(browser.into()).or_default())
    }

    pub fn connected(&self, config: ExtensionConfig) -> Vec<Arc<Link>> {
        let is_usable =
            |link: &&Arc<Link>| !link.is_closed() && (link.is_paired || config.allow_unpaired);
        self.links.borrow().iter().filter(is_usable).cloned().collect()
    }

    /// Says whether the condition came true in time. It is tested when a link comes or goes.
    pub async fn until(&self, time: Duration, condition: impl Fn() -> bool) -> bool {
        let mut changes = self.links.subscribe();
        let met = async { while !condition() && changes.changed().await.is_ok() {} };
        timeout(time, met).await.is_ok()
    }

    /// Every connected browser, waiting a few seconds for the first.
    pub async fn all(&self, config: ExtensionConfig) -> Result<Vec<Arc<Link>>> {
        self.gather(Wanted::TheOnlyOne, config).await
    }

    pub async fn choose(&self, wanted: Wanted<'_>, config: ExtensionConfig) -> Result<Arc<Link>> {
        let fitting = self.gather(wanted, config).await?;
        let cause = match (&fitting[..], wanted) {
            ([only], _) => return Ok(Arc::clone(only)),
            (_, Wanted::Matching(query)) => {
                format!("{query:.80?} matches more than one connected browser")
            }
            _ => "Multiple browsers are connected".into(),
        };
        Err(Error::new(Code::AmbiguousBrowser, format!("{cause}: {}", self.labels(&fitting)))
            .next_step("Choose by its key, with browser_use_browser or --browser extension:<key>."))
    }

    /// The first browser to reach a new hub may not be the only one.
    pub async fn let_gather(&self, config: ExtensionConfig) {
        let gathered_at = self.listening.lock().2 + TIME_TO_GATHER;
        let are_all_here = || self.connected(config).len() >= self.names.lock().count();
        let _ = timeout_at(gathered_at, self.until(TIME_TO_GATHER, are_all_here)).await;
    }

    async fn gather(&self, wanted: Wanted<'_>, config: ExtensionConfig) -> Result<Vec<Arc<Link>>> {
        let awaited = self.awaited_until.lock().saturating_duration_since(Instant::now());
        self.until(TIME_TO_CONNECT.max(awaited), || !self.fitting(wanted, config).is_empty()).await;
        if !matches!(wanted, Wanted::Exactly(_)) {
            self.let_gather(config).await;
        }
        let fitting = self.fitting(wanted, config);
        if fitting.is_empty() { Err(self.absence(wanted, config)) } else { Ok(fitting) }
    }

    pub fn fitting(&self, wanted: Wanted<'_>, config: ExtensionConfig) -> Vec<Arc<Link>> {
        let links = self.connected(config);
        let those = |fits: &dyn Fn(&Link) -> bool| {
            links.iter().filter(|link| fits(link)).cloned().collect::<Vec<_>>()
        };
        let query = match wanted {
            Wanted::TheOnlyOne => return links,
            Wanted::Exactly(id) => return those(&|link| link.id == id),
            Wanted::Matching(query) => query.trim().to_lowercase(),
        };
        let named = those(&|link| {
            link.info.browser == query
                || self.names.lock().numbered(&link.id).as_ref() == Some(&query)
        });
        let holds = |text: &str| text.to_lowercase().contains(&query);
        match named.is_empty() {
            false => named,
            true => those(&|Link { info, .. }| {
                holds(&info.browser_name)
                    || info.browser.starts_with(&query)
                    || info.profile_email.as_deref().is_some_and(holds)
            }),
        }
    }

    /// Names the link of the chain that is broken, and how to mend it.
    fn absence(&self, wanted: Wanted<'_>, config: ExtensionConfig) -> Error {
        let others = self.labels(&self.connected(config));
        match wanted {
            _ if others.is_empty() => {}
            Wanted::Matching(query) => {
                let cause =
                    format!("No connected browser matches {query:.80?}. Connected: {others}");
                return Error::new(Code::UnknownBrowser, cause).next_step("Name one by its key.");
            }
            Wanted::Exactly(id) => {
                let key = self.names.lock().key(id).unwrap_or_default();
                let cause = format!(
                    "Browser extension is not connected in this session's browser [{key}]. Connected: {others}"
                );
                return Error::new(Code::NotConnected, cause)
                    .next_step("Open that browser, or choose another with browser_use_browser.");
            }
            Wanted::TheOnlyOne => {}
        }
        let (port, configured, _) = *self.listening.lock();
        let refusal =
            self.last_refusal.lock().filter(|(_, at)| at.elapsed() < TIME_TO_CONNECT * 12);
        let (why, next_step) = match refusal {
            Some((Refusal::Unpaired, _)) => (
                ": one that is not paired was refused".into(),
                "To pair, run `pilotfish extension install` and load that folder. To drive the Wolffish extension, \
                 set extension.allow_unpaired: true in config.yaml.",
            ),
            Some((Refusal::OtherSecret, _)) => (
                ": one is paired with another home or port".into(),
                "To pair it with this one, run `pilotfish extension install` and load that folder. \
                 If it came from a store, run `pilotfish extension pair`.",
            ),
            None if ![0, port].contains(&configured) => (
                format!(
                    ": another program has taken port {configured}, so the hub is on port {port}"
                ),
                "End that program, or set another port in config.yaml.",
            ),
            None => (
                format!(" to port {port}"),
                "Open the browser. If it lacks the extension, run `pilotfish extension install` to pair one, and follow its steps. \
                 If it has one from a store, run `pilotfish extension pair`.",
            ),
        };
        Error::new(Code::NotConnected, format!("Browser extension is not connected{why}"))
            .next_step(next_step)
    }

    pub fn key(&self, link: &Link) -> String {
        self.names.lock().key(&link.id).unwrap_or_default()
    }

    /// `Google Chrome 156 (kim@example.com) [chrome-2]`
    pub fn label(&self, link: &Link) -> String {
        let info = &link.info;
        let major = info.browser_version.as_deref().and_then(|version| version.split('.').next());
        let email = info.profile_email.as_ref().filter(|email| !email.is_empty());
        let parts = [
            Some(info.browser_name.clone()),
            major.filter(|major| !major.is_empty()).map(String::from),
            email.map(|email| format!("({email})")),
            Some(format!("[{}]", self.key(link))),
        ];
        one_line(&clip(&parts.into_iter().flatten().collect::<Vec<_>>().join(" "), 200))
    }

    fn labels(&self, links: &[Arc<Link>]) -> String {
        links.iter().map(|link| self.label(link)).collect::<Vec<_>>().join(", ")
    }

    /// Has every extension load its files again. Returns the labels of those that came back.
    pub async fn reload_all(&self, config: ExtensionConfig) -> Result<Vec<String>> {
        let links = self.all(config).await?;
        for link in &links {
            link.announce("extension_reload", json!({}));
            link.closed.cancel();
        }
        let mut back = Vec::new();
        for link in &links {
            if link.info.instance_id.is_none() {
                back.push(link.info.browser_name.clone());
                continue;
            }
            let returned = self.choose(Wanted::Exactly(&link.id), config).await.map_err(|_| {
                Error::new(
                    Code::NotConnected,
                    format!("{} has not connected since it reloaded", self.label(link)),
                )
                .next_step("chrome://extensions shows its errors. Developer mode must be on there.")
            });
            back.push(self.label(&*returned?));
        }
        Ok(back)
    }
}

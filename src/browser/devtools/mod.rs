//! A session's part of a Chromium that is driven over the DevTools protocol alone: one that we
//! started for it or for several, or one elsewhere.

mod chromium;
mod downloads;
mod hosts;
mod remote_download;
mod router;
mod scratch;
mod services;
mod targets;
mod windows;

use std::{collections::HashMap, sync::Arc, time::Duration};

use async_trait::async_trait;
use futures_util::future::join_all;
use parking_lot::Mutex;
use tokio::{sync::watch, time::timeout};

use self::{
    chromium::Place,
    downloads::Downloads,
    remote_download::RemoteDownloader,
    targets::{Target, Targets},
};
use super::{
    Browser, Caveat, OnLeave, SessionResources, TabConnection, TabInfo,
    handle::ChromiumHandle,
    leftovers::{Note, TemporaryFolder},
};
use crate::{
    base::{
        browser_options::{Proxy, Viewport},
        error::{Code, Error, Result},
        options::Placement,
        tabs::{BLANK, TabId, WindowId},
    },
    cdp::{self, CdpSession, protocol::*},
    policy::HostRules,
};

pub use chromium::Chromium;
pub use downloads::is_unfinished_download;

const FOLDER_ELSEWHERE: &str = "/tmp/pilotfish-downloads-";
const TIME_TO_REFUSE: Duration = Duration::from_millis(500);
const TIME_TO_CLOSE_TABS: Duration = Duration::from_secs(5);

/// How much of the Chromium is the session's.
pub enum Ownership {
    /// All of it.
    Owner,
    /// A context of its own, with a folder for its downloads. Both go when it leaves.
    Context(TemporaryFolder),
    /// The tabs that it opens in a profile which others use too. A note lists them under this origin.
    Guest(Note, String),
    /// All but the tabs that a lent browser came with, which its lender needs.
    Lessee,
}

pub struct DevTools {
    chromium: Chromium,
    session: CdpSession,
    /// `None` once the session has left.
    membership: Mutex<Option<Membership>>,
    /// Where its tabs open. `None` is the browser's profile.
    context: Option<String>,
    is_guest: bool,
    proxy: Option<String>,
    targets: watch::Sender<Targets>,
    /// A headless window's size says little about its viewport, so this is set for each tab.
    viewport: Option<Viewport>,
    /// Whether the session has granted a permission.
    has_granted: Mutex<bool>,
    /// Those of headless windows that were given a size.
    viewports: Mutex<HashMap<WindowId, (u32, u32)>>,
}

struct Membership {
    running: Arc<ChromiumHandle>,
    _downloads: Option<TemporaryFolder>,
}

impl DevTools {
    pub async fn join(
        running: Arc<ChromiumHandle>,
        ownership: Ownership,
        placement: &Placement,
        SessionResources { folder, last_tab_id, events }: SessionResources<'_>,
    ) -> Result<Self> {
        let chromium = running.chromium.clone();
        let (owns_all, is_guest) =
            (matches!(ownership, Ownership::Owner), matches!(ownership, Ownership::Guest(..)));
        let proxy = placement.proxy.as_ref().and_then(Proxy::server);
        let is_lessee = matches!(ownership, Ownership::Lessee);
        let (context, passing, note) = match ownership {
            Ownership::Owner | Ownership::Lessee => (None, None, None),
            Ownership::Context(folder) => {
                (Some(new_context(&chromium, proxy.clone()).await?), Some(folder), None)
            }
            Ownership::Guest(note, origin) => (None, None, Some((note, origin))),
        };
        let folder = passing.as_ref().map_or(folder.join("downloads"), |it| it.path.clone());
        let remote = matches!(chromium.place, Place::Elsewhere)
            .then(|| RemoteDownloader { chromium: chromium.clone(), context: context.clone() });
        let targets = watch::Sender::new(Targets {
            tabs: Vec::new(),
            front: None,
            owns_all,
            contexts: Vec::from_iter(context.clone()),
            note,
            last_tab_id,
            downloads: Downloads::new(folder, chromium.saves_in.clone(), remote, events.clone()),
            events,
        });
        chromium.router.add(&targets);
        let browser = Self {
            session: chromium.session.clone(),
            chromium,
            membership: Mutex::new(Some(Membership { running, _downloads: passing })),
            context,
            is_guest,
            targets,
            viewports: Mutex::default(),
            viewport: placement.viewport,
            has_granted: Mutex::default(),
            proxy,
        };
        browser.allow_downloads(browser.context.clone());
        if is_lessee {
            // By its answer the browser has told of the tabs that it came with.
            browser.session.call(GetVersion {}).await?;
            browser.targets.send_modify(|targets| targets.owns_all = true);
        }
        Ok(browser)
    }

    fn allow_downloads(&self, browser_context_id: Option<String>) {
        let folder = self.targets.borrow().downloads.arrivals.to_string_lossy().into_owned();
        let (behavior, download_path) = match (&self.chromium.place, &browser_context_id) {
            (Place::Here(_), _) => ("allowAndName", Some(folder)),
            // Its profile goes on saving where it does, for its other users too.
            (Place::Elsewhere, None) => ("default", None),
            // A context has no such place: the browser would ask a person for one.
            (Place::Elsewhere, Some(id)) => {
                ("allowAndName", Some(format!("{FOLDER_ELSEWHERE}{id}")))
            }
        };
        self.session.send_unchecked(SetDownloadBehavior {
            behavior,
            download_path,
            events_enabled: true,
            browser_context_id,
        });
    }

    fn target(&self, id: TabId) -> Result<Target> {
        self.targets.borrow().get(id)
    }

    async fn create(&self, request: CreateTarget) -> Result<TabId> {
        let new = self.chromium.router.create(request).await?;
        if !self.is_alive() {
            return Err(cdp::browser_gone());
        }
        let ((id, session_id), mut tab) = (new.keep(), 0);
        self.targets.send_modify(|targets| tab = targets.add(id, session_id, None));
        Ok(tab)
    }

    /// Sends at once what closes the session's tabs and contexts, and resolves when that is done.
    fn close_all(&self) -> impl Future + use<> {
        let targets = self.targets.borrow();
        let (ids, contexts) = (targets.ids(), targets.contexts.clone());
        let close = |target_id| self.session.call(CloseTarget { target_id });
        let dispose = |browser_context_id| self.session.call(DisposeContext { browser_context_id });
        let closed = join_all(ids.into_iter().map(close));
        futures_util::future::join(closed, join_all(contexts.into_iter().map(dispose)))
    }

    /// The note stays if tabs do.
    fn withdraw(&self) {
        self.chromium.router.remove(&self.targets);
        self.targets.send_modify(|targets| {
            targets.downloads.abandon();
            if let Some((note, _)) = targets.note.take().filter(|_| targets.tabs.is_empty()) {
                note.settle();
            }
        });
    }

    async fn window_of(&self, target: &Target) -> Result<WindowId> {
        match target.moved_to {
            Some(window) => Ok(window),
            None => {
                Ok(self.session.call(GetWindow { target_id: target.id.clone() }).await?.window_id)
            }
        }
    }

    fn usual_size(&self) -> (u32, u32) {
        let Viewport(width, height) = self.viewport.unwrap_or(super::USUAL_VIEWPORT);
        (width, height)
    }

    /// The metrics that give a headless tab its window's size.
    async fn viewport_of(&self, target: &Target) -> Result<Option<SetDeviceMetrics>> {
        if !self.chromium.is_headless && self.viewport.is_none() {
            return Ok(None);
        }
        let has_sizes = !self.viewports.lock().is_empty();
        let window = if has_sizes { Some(self.window_of(target).await?) } else { None };
        let size = window.and_then(|window| self.viewports.lock().get(&window).copied());
        let (width, height) = size.unwrap_or(self.usual_size());
        Ok(Some(SetDeviceMetrics { width, height, device_scale_factor: 1.0, mobile: false }))
    }

    async fn fit_viewport(&self, target: &Target) -> Result<()> {
        let Some(metrics) = self.viewport_of(target).await? else { return Ok(()) };
        let fitted = self.session.child(&target.session_id).call(metrics);
        // The browser refuses at once. It agrees only when the page does, which may be held up.
        timeout(TIME_TO_REFUSE, fitted).await.map_or(Ok(()), |answer| answer.map(drop))
    }

    /// Waits until the browser's events have caught up with its answer.
    async fn until(&self, condition: impl Fn(&Targets) -> bool) {
        let mut targets = self.targets.subscribe();
        let _ = targets.wait_for(|targets| condition(targets) || !self.chromium.is_alive()).await;
    }
}

/// It goes with our connection, if we cannot dispose of it ourselves.
async fn new_context(chromium: &Chromium, proxy_server: Option<String>) -> Result<String> {
    let proxy_bypass_list = proxy_server.as_ref().map(|_| super::NO_BYPASS);
    let context = CreateContext { dispose_on_detach: true, proxy_server, proxy_bypass_list };
    Ok(chromium.session.call(context).await?.browser_context_id)
}

impl Drop for DevTools {
    fn drop(&mut self) {
        if self.is_alive() && !self.targets.borrow().owns_all {
            drop(self.close_all());
        }
        self.withdraw();
    }
}

#[async_trait]
impl Browser for DevTools {
    fn is_alive(&self) -> bool {
        self.chromium.is_alive() && self.membership.lock().is_some()
    }

    fn has_window(&self) -> bool {
        !self.chromium.is_headless && matches!(self.chromium.place, Place::Here(_))
    }

    fn front_tab(&self) -> Option<TabId> {
        // Other people may cover a guest's window, or put a tab of theirs in it.
        self.targets.borrow().front.filter(|_| !self.is_guest)
    }

    async fn tabs(&self) -> Result<Vec<TabInfo>> {
        let infos = self.session.call(GetTargets {}).await?.target_infos;
        let targets = self.targets.borrow().tabs.clone();
        let mut tabs = Vec::new();
        for target in targets {
            let Some(info) = infos.iter().find(|info| info.target_id == target.id) else {
                continue;
            };
            // A tab that has closed meanwhile has no window.
            let Ok(window_id) = self.window_of(&target).await else { continue };
            // The protocol does not tell of pins and groups, which only a person can make.
            tabs.push(TabInfo {
                id: target.tab,
                url: info.url.clone(),
                title: info.title.clone(),
                active: self.targets.borrow().front == Some(target.tab),
                window_id,
                is_own: true,
                ..TabInfo::default()
            });
        }
        Ok(tabs)
    }

    async fn open_tab(&self, _url: &str, active: bool) -> Result<TabId> {
        let request = CreateTarget {
            url: BLANK,
            background: !active && (self.is_guest || !self.targets.borrow().tabs.is_empty()),
            // The protocol cannot name a window, and would put the tab among other people's.
            new_window: self.is_guest.then_some(true),
            browser_context_id: self.context.clone(),
        };
        let id = self.create(request).await?;
        if active {
            self.targets.send_modify(|targets| targets.front = Some(id));
        }
        Ok(id)
    }

    async fn activate_tab(&self, id: TabId) -> Result<()> {
        self.session.call(ActivateTarget { target_id: self.target(id)?.id }).await?;
        self.targets.send_modify(|targets| targets.front = Some(id));
        Ok(())
    }

    async fn close_tab(&self, id: TabId) -> Result<()> {
        self.session.call(CloseTarget { target_id: self.target(id)?.id }).await?;
        self.until(|targets| targets.get(id).is_err()).await;
        Ok(())
    }

    async fn duplicate_tab(&self, _id: TabId) -> Result<Option<TabId>> {
        Ok(None)
    }

    async fn move_tab(&self, id: TabId, index: i32, window: Option<WindowId>) -> Result<Caveat> {
        let target = self.target(id)?;
        let destination = window.unwrap_or(self.window_of(&target).await?);
        let mut neighbours = self.tabs_in(destination).await?;
        neighbours.retain(|tab| *tab != id);
        let follower = usize::try_from(index).ok().and_then(|index| neighbours.get(index));
        self.targets.send_modify(|Targets { tabs, .. }| {
            tabs.retain(|other| other.tab != id);
            let at =
                tabs.iter().position(|other| Some(&other.tab) == follower).unwrap_or(tabs.len());
            tabs.insert(at, Target { moved_to: window.or(target.moved_to), ..target });
        });
        Ok(Some(
            "a managed browser has no tab strip to move it in, so only browser_tabs_list shows its new place",
        ))
    }

    async fn hold_hosts(&self, rules: &HostRules) -> Result<()> {
        let has_contexts = || !self.targets.borrow().contexts.is_empty();
        match self.chromium.keep_to(rules, has_contexts()).await {
            // The incognito windows that stand in the way may have closed.
            Err(error) if error.code == Code::HostRulesUnsupported && has_contexts() => {
                self.dispose_of_empty_contexts().await?;
                if has_contexts() { Err(error) } else { self.chromium.keep_to(rules, false).await }
            }
            held => held,
        }
    }

    async fn attach(&self, id: TabId) -> Result<TabConnection> {
        let target = self.target(id)?;
        Ok(TabConnection {
            viewport: self.viewport_of(&target).await?,
            session: self.session.child(&target.session_id),
            takes_early_input: matches!(self.chromium.place, Place::Here(_)),
            reaches_pdf_viewer: true,
            was_reloaded: false,
        })
    }

    async fn grant(&self, origin: &str, permissions: &[String], resets: bool) -> Result<()> {
        let browser_context_id = self.context.clone();
        if resets && std::mem::take(&mut *self.has_granted.lock()) {
            self.session
                .call(ResetPermissions { browser_context_id: browser_context_id.clone() })
                .await?;
        }
        for name in permissions {
            *self.has_granted.lock() = true;
            let granted = self.session.call(SetPermission {
                permission: serde_json::json!({ "name": name }),
                setting: "granted",
                origin: origin.into(),
                browser_context_id: browser_context_id.clone(),
            });
            granted.await.map_err(|error| match error.code {
                Code::BrowserError => Error::new(
                    Code::BadArgument,
                    format!("{name:.40?} was not granted: {}", error.cause),
                )
                .next_step(
                    "Give names such as notifications, camera, microphone or clipboard-read.",
                ),
                _ => error,
            })?;
        }
        Ok(())
    }

    async fn restore_viewport(&self, id: TabId) -> Result<()> {
        self.fit_viewport(&self.target(id)?).await
    }

    async fn leave(&self, on_leave: OnLeave) {
        let Some(membership) = self.membership.lock().take() else { return };
        if !self.targets.borrow().owns_all {
            let closed = async {
                self.close_all().await;
                self.until(|targets| targets.tabs.is_empty()).await;
            };
            let _ = timeout(TIME_TO_CLOSE_TABS, closed).await;
        }
        self.withdraw();
        membership.running.leave(on_leave).await;
    }
}

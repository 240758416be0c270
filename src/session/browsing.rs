//! A session's browser: starting or finding it, and letting go of it.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc;

use super::{
    BrowserRequest, RunState, Session,
    capacity::Permit,
    restarts::{ending_of, lost_with},
    tabs::Tabs,
};
use crate::{
    base::{
        config::ExtensionConfig,
        error::{Code, Error, Result},
        options::{BrowserChoice, Placement},
        platform::snap,
        tabs::TabId,
    },
    browser::{Browser, Extension, OnLeave, PROFILE_FOLDER, SessionResources},
    cdp,
    link::{Link, Peers, Wanted},
};

#[derive(Default)]
pub(super) struct Browsing {
    running: Mutex<Option<ActiveBrowser>>,
    /// Held while the browser starts or closes, since a profile takes one browser at a time.
    changing: tokio::sync::Mutex<()>,
    /// Why the last browser went with its tabs, if the agent did not close it.
    loss: Mutex<Option<&'static str>>,
}

#[derive(Clone)]
struct ActiveBrowser {
    placement: Placement,
    tabs: Arc<Tabs>,
    _permit: Arc<Permit>,
}

/// Which of the user's browsers a session works in.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Binding {
    /// A [`Link::id`].
    pub browser: String,
    pub current_tab: Option<TabId>,
    /// The option under which it was found.
    option: BrowserChoice,
    /// By `use_browser`, and so kept when the session's tabs are closed.
    is_chosen: bool,
    /// While it is away no other takes its place, since that would be another person's logins.
    is_firm: bool,
}

impl Binding {
    fn new(link: &Link, option: BrowserChoice, is_chosen: bool) -> Self {
        let is_firm = link.is_paired || (is_chosen && link.info.instance_id.is_some());
        Self { browser: link.id.clone(), current_tab: None, option, is_chosen, is_firm }
    }
}

impl Session {
    /// The tabs of the running browser.
    pub fn tabs(&self) -> Result<Arc<Tabs>> {
        let running = self.browsing.running.lock().clone();
        running.map(|it| it.tabs).filter(|tabs| tabs.is_alive()).ok_or_else(cdp::browser_gone)
    }

    /// A session keeps to its browser while it has tabs there, whatever the options say.
    pub fn browser_with_tabs(&self) -> Option<Placement> {
        let running = self.browsing.running.lock().clone();
        running.filter(|it| it.tabs.is_alive() && !it.tabs.is_empty()).map(|it| it.placement)
    }

    /// The [`Link::id`] of the user's browser in which it works.
    pub fn bound_browser(&self) -> Option<String> {
        Some(self.stored.lock().binding.as_ref()?.browser.clone())
    }

    /// Starts or reaches the browser. Returns a notice if an earlier one was lost.
    pub async fn ensure_browser(
        self: &Arc<Self>,
        request: &BrowserRequest,
    ) -> Result<Option<String>> {
        let placement = request.placement.clone();
        placement.check()?;
        let link = match &request.placement.browser {
            BrowserChoice::Extension(which) => {
                Some(self.find_link(request, which.as_deref()).await?)
            }
            _ => None,
        };
        let _changing = self.browsing.changing.lock().await;
        let is_wanted = |running: &ActiveBrowser| match (&link, running.tabs.browser.channel()) {
            (Some(link), channel) => channel.is_some_and(|channel| channel.link.id == link.id),
            (None, _) => running.placement == placement,
        };
        let running = self.browsing.running.lock().clone();
        let mut notice = None;
        if !running.is_some_and(|running| running.tabs.is_alive() && is_wanted(&running)) {
            let has_ended = self.tabs().is_err();
            if self.release_browser(OnLeave::KeepTabs).await && has_ended {
                *self.browsing.loss.lock() = Some(ending_of(&placement));
            }
            self.start_browser(request, link).await?;
            let loss = self.browsing.loss.lock().take();
            let again = match placement.browser {
                BrowserChoice::DevTools(_) => "connected",
                _ => "started",
            };
            let lost = lost_with(&placement);
            notice = loss.map(|loss| {
                format!("browser: it {loss} and was {again} again, without its {lost}")
            });
        }
        self.tabs()?.reach(request.config.extension).await?;
        Ok(notice)
    }

    async fn find_link(&self, request: &BrowserRequest, which: Option<&str>) -> Result<Arc<Link>> {
        let (peers, config) = (&request.sources.peers, request.config.extension);
        let binding = self.stored.lock().binding.clone();
        match binding.filter(|binding| binding.option == request.placement.browser) {
            Some(binding) if binding.is_firm => {
                return peers.choose(Wanted::Exactly(&binding.browser), config).await;
            }
            Some(binding) => {
                if let Some(link) =
                    peers.all(config).await?.into_iter().find(|link| link.id == binding.browser)
                {
                    return Ok(link);
                }
            }
            None => {}
        }
        let link = peers.choose(which.map_or(Wanted::TheOnlyOne, Wanted::Matching), config).await?;
        self.bind(Binding::new(&link, request.placement.browser.clone(), false))?;
        Ok(link)
    }

    /// Has the session work in the connected browser that fits these words.
    pub async fn choose_browser(&self, request: &BrowserRequest, query: &str) -> Result<Arc<Link>> {
        let (peers, config) = (&request.sources.peers, request.config.extension);
        let refuse = |cause: &str| {
            Error::new(Code::UnknownBrowser, cause)
                .next_step("Only the user's --browser option changes that.")
        };
        let BrowserChoice::Extension(which) = &request.placement.browser else {
            let kind = if request.placement.browser.url().is_some() { "remote" } else { "managed" };
            let cause = format!("this session uses a {kind} browser, not `--browser extension`");
            return Err(refuse(&cause));
        };
        let link = peers.choose(Wanted::Matching(query), config).await?;
        if let Some(which) = which
            && !peers
                .fitting(Wanted::Matching(which), config)
                .iter()
                .any(|allowed| allowed.id == link.id)
        {
            return Err(refuse(&format!("this session is kept to the browser {which:?}")));
        }
        self.bind(Binding::new(&link, request.placement.browser.clone(), true))?;
        Ok(link)
    }

    fn bind(&self, binding: Binding) -> Result<()> {
        self.store(|stored| {
            let same = stored.binding.take().filter(|earlier| earlier.browser == binding.browser);
            stored.binding =
                Some(Binding { current_tab: same.and_then(|same| same.current_tab), ..binding });
        })
    }

    async fn start_browser(
        self: &Arc<Self>,
        request: &BrowserRequest,
        link: Option<Arc<Link>>,
    ) -> Result<()> {
        let permit = request.sources.capacity.take(request.config.max_sessions())?;
        let placement = request.placement.clone();
        let (events, news) = mpsc::unbounded_channel();
        let (browser, current): (Arc<dyn Browser>, _) = match link {
            Some(link) => (
                Arc::new(Extension::new(
                    Arc::clone(&request.sources.peers),
                    link,
                    self.name.clone(),
                    events,
                )),
                self.stored.lock().binding.as_ref().and_then(|binding| binding.current_tab),
            ),
            None => {
                let resources = SessionResources {
                    folder: &self.folder,
                    last_tab_id: Arc::clone(&self.last_tab_id),
                    events,
                };
                let (config, hosts) = (&request.config, &request.hosts);
                (
                    Box::pin(request.sources.pool.open(&placement, config, hosts, resources))
                        .await?,
                    None,
                )
            }
        };
        let session = Arc::downgrade(self);
        let on_cancel = move || {
            if let Some(Err(error)) =
                session.upgrade().map(|session| session.set_run_state(RunState::Stopped))
            {
                tracing::warn!(%error, "a session's stop was not stored");
            }
        };
        permit.use_for(&browser);
        tracing::debug!(session = %self.name, kind = %placement.browser.kind(), "browser started");
        self.request_rules.forget();
        let tabs = Tabs::new(
            browser,
            (Arc::clone(&self.queue), Arc::clone(&self.request_rules)),
            current,
            news,
            on_cancel,
        );
        *self.browsing.running.lock() = Some(ActiveBrowser { placement, tabs, _permit: permit });
        Ok(())
    }

    /// Returns whether there was one. It goes on if the caller stops waiting, so that a cancelled
    /// call loses no cookies.
    pub async fn leave_browser(self: &Arc<Self>, on_leave: OnLeave) -> bool {
        let session = Arc::clone(self);
        let leaving = tokio::spawn(async move {
            let _changing = session.browsing.changing.lock().await;
            *session.browsing.loss.lock() = None;
            let had_one = session.release_browser(on_leave).await;
            if on_leave != OnLeave::KeepTabs {
                session.forget_open_tabs();
                let unbound = session.store(|stored| {
                    let chosen = stored.binding.take().filter(|binding| binding.is_chosen);
                    stored.binding = chosen.map(|binding| Binding { current_tab: None, ..binding });
                });
                let _ = unbound
                    .inspect_err(|error| tracing::warn!(%error, "a session's end was not stored"));
            }
            had_one
        });
        leaving.await.unwrap_or(false)
    }

    /// Also those that stayed in the user's browser when the session went idle. If that browser is
    /// away, they wait for another try.
    pub async fn give_tabs_away(self: &Arc<Self>, peers: &Arc<Peers>, config: ExtensionConfig) {
        let binding = self.stored.lock().binding.clone();
        if let Some(binding) = binding.filter(|_| self.tabs().is_err()) {
            let Ok(link) = peers.choose(Wanted::Exactly(&binding.browser), config).await else {
                return;
            };
            let unheard = mpsc::unbounded_channel().0;
            let browser = Extension::new(Arc::clone(peers), link, self.name.clone(), unheard);
            browser.leave(OnLeave::GiveTabsAway).await;
        }
        self.leave_browser(OnLeave::GiveTabsAway).await;
    }

    /// What cannot be removed is tried again later.
    pub async fn remove_profile(&self) {
        let _changing = self.browsing.changing.lock().await;
        if self.tabs().is_err() && snap::remove_linked_folder(&self.folder).is_ok() {
            let _ = tokio::fs::remove_dir_all(self.folder.join(PROFILE_FOLDER)).await;
        }
    }

    /// Lets go of a browser that is not being used. The next reply says if its tabs were lost.
    pub async fn retire_browser(&self) {
        let _changing = self.browsing.changing.lock().await;
        let Some(ActiveBrowser { placement, tabs, .. }) = self.browsing.running.lock().clone()
        else {
            return;
        };
        let loss = if tabs.is_alive() { "was closed while idle" } else { ending_of(&placement) };
        if self.is_idle_for(Duration::ZERO)
            && self.release_browser(OnLeave::KeepTabs).await
            && !placement.browser.is_extension()
        {
            *self.browsing.loss.lock() = Some(loss);
        }
    }

    async fn release_browser(&self, on_leave: OnLeave) -> bool {
        let Some(running) = self.browsing.running.lock().take() else { return false };
        running.tabs.browser.leave(on_leave).await;
        if !running.placement.browser.is_extension() || on_leave != OnLeave::KeepTabs {
            self.refs.forget_all();
        }
        self.cursors.forget_all();
        if on_leave != OnLeave::KeepTabs {
            *self.allowances.lock() = Default::default();
        }
        true
    }
}

//! The user's own browser, as one session has it through the extension.

mod hosts;
mod services;
mod windows;

use std::{
    sync::{Arc, Weak},
    time::Duration,
};

use async_trait::async_trait;
use futures_util::future::join_all;
use parking_lot::Mutex;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::{sync::mpsc, time::timeout};

use super::{Browser, Caveat, OnLeave, TabConnection, TabInfo};
use crate::{
    base::{
        config::ExtensionConfig,
        error::{Code, Error, Result},
        home::SessionName,
        tabs::{BrowserEvent, TabId, UNNAMED_TAB, WindowId, unknown_tab},
    },
    cdp::CdpSession,
    link::{Channel, Link, Peers, TabOwners, Wanted},
    policy::HostRules,
};

const TIME_TO_LEAVE: Duration = Duration::from_secs(3);

pub struct Extension {
    peers: Arc<Peers>,
    owners: Arc<TabOwners>,
    session: String,
    /// The latest link to the browser, and the latest settings.
    present: Mutex<(Channel, ExtensionConfig)>,
    /// The link over which the tabs were last listed.
    synced: Mutex<Weak<Link>>,
    hosts: tokio::sync::Mutex<hosts::Told>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Answer {
    tab_id: TabId,
    tabs: Vec<TabInfo>,
    reloaded: bool,
    crashed: bool,
    dismissed: bool,
}

impl Extension {
    pub fn new(
        peers: Arc<Peers>,
        link: Arc<Link>,
        session: SessionName,
        events: mpsc::UnboundedSender<BrowserEvent>,
    ) -> Self {
        let owners = peers.owners(&link.id);
        owners.register(&session.to_string(), events);
        Self {
            peers,
            owners,
            session: session.to_string(),
            present: Mutex::new((Channel { link, session }, ExtensionConfig::default())),
            synced: Mutex::default(),
            hosts: Default::default(),
        }
    }

    fn wire(&self) -> Channel {
        self.present.lock().0.clone()
    }

    async fn call<T: DeserializeOwned>(&self, command: &str, params: Value) -> Result<T> {
        self.wire().call(command, params).await
    }

    async fn run(&self, command: &str, params: Value) -> Result<()> {
        self.wire().run(command, params).await
    }

    /// Every tab in the browser, each with the session that holds it.
    async fn all_tabs(&self) -> Result<Vec<TabInfo>> {
        let mut tabs = self.call::<Answer>("browser_tabs_list", json!({})).await?.tabs;
        for tab in &mut tabs {
            // The extension remembers owners across a restart of the hub.
            if let Some(session) = &tab.session {
                self.owners.own(tab.id, session);
            }
            let holder = self.owners.holder(tab.id);
            tab.is_own =
                holder.as_ref().is_some_and(|holder| holder.owns && holder.session == self.session);
            tab.session = holder.map(|holder| holder.session);
        }
        Ok(tabs)
    }

    fn is_anothers(&self, tab: &TabInfo) -> bool {
        tab.session.as_ref().is_some_and(|session| *session != self.session)
    }

    async fn release(&self, id: TabId, dismisses_dialog: bool) {
        let wire = self.wire();
        wire.link.end_relay(
            id,
            Error::new(Code::LinkLost, "the session let go of the tab during the command"),
        );
        if wire.link.is_paired {
            let params = json!({ "tabId": id, "dismiss": dismisses_dialog });
            // The extension detaches by itself when its link is down.
            let _ = wire.run("pilotfish_detach", params).await;
        }
    }

    fn take_up(&self, id: TabId) -> TabId {
        self.owners.own(id, &self.session);
        id
    }
}

#[async_trait]
impl Browser for Extension {
    /// A link that is down comes back, or else [`Browser::reach`] says why not.
    fn is_alive(&self) -> bool {
        true
    }

    async fn reach(&self, config: ExtensionConfig) -> Result<Option<Vec<TabInfo>>> {
        let earlier = self.wire();
        let link = self.peers.choose(Wanted::Exactly(&earlier.link.id), config).await?;
        *self.present.lock() = (Channel { link: Arc::clone(&link), ..earlier }, config);
        let synced = Arc::downgrade(&link);
        if self.synced.lock().ptr_eq(&synced) {
            return Ok(None);
        }
        let may_have_tabs = !link.is_stock() || self.owners.holds_any(&self.session);
        let tabs = if may_have_tabs { self.tabs().await? } else { Vec::new() };
        *self.synced.lock() = synced;
        Ok(Some(tabs))
    }

    fn channel(&self) -> Option<Channel> {
        Some(self.wire())
    }

    /// The user may change it at any moment.
    fn front_tab(&self) -> Option<TabId> {
        None
    }

    async fn tabs(&self) -> Result<Vec<TabInfo>> {
        let mut tabs = self.all_tabs().await?;
        tabs.retain(|tab| !self.is_anothers(tab));
        Ok(tabs)
    }

    async fn open_tab(&self, url: &str, active: bool) -> Result<TabId> {
        let opened: Answer =
            self.call("browser_tab_open", json!({ "url": url, "active": active })).await?;
        Ok(self.take_up(opened.tab_id))
    }

    async fn activate_tab(&self, id: TabId) -> Result<()> {
        self.run("browser_tab_switch", json!({ "tabId": id })).await
    }

    async fn close_tab(&self, id: TabId) -> Result<()> {
        self.run("browser_tab_close", json!({ "tabId": id })).await?;
        self.owners.forget(id);
        Ok(())
    }

    async fn duplicate_tab(&self, id: TabId) -> Result<Option<TabId>> {
        let copy: Answer = self.call("browser_tab_duplicate", json!({ "tabId": id })).await?;
        Ok(Some(self.take_up(copy.tab_id)))
    }

    async fn move_tab(&self, id: TabId, index: i32, window: Option<WindowId>) -> Result<Caveat> {
        self.run("browser_tab_move", json!({ "tabId": id, "index": index, "windowId": window }))
            .await
            .map(|()| None)
    }

    async fn borrow_tab(&self, id: TabId) -> Result<()> {
        if !self.all_tabs().await?.iter().any(|tab| tab.id == id) {
            return Err(unknown_tab(id));
        }
        match self.owners.borrow(id, &self.session) {
            true => self.tell_hosts(None).await,
            false => {
                Err(Error { cause: format!("tab {id} is another session's"), ..unknown_tab(id) })
            }
        }
    }

    async fn return_tab(&self, id: TabId) {
        self.owners.forget(id);
        // An extension whose link is down frees the tab by itself.
        let _ = self.tell_hosts(None).await;
    }

    async fn hold_hosts(&self, rules: &HostRules) -> Result<()> {
        self.tell_hosts(Some(rules)).await
    }

    fn check_debugger(&self) -> Result<()> {
        let (Channel { link, .. }, config) = &*self.present.lock();
        let cause = match (link.is_paired, config.debugger) {
            (true, true) => return Ok(()),
            (false, _) => "an extension that is not paired does not offer it",
            (_, false) => "extension.debugger is false in config.yaml",
        };
        Err(Error::new(Code::DebuggerRefused, cause))
    }

    async fn attach(&self, id: TabId) -> Result<TabConnection> {
        let wire = self.wire();
        let transport = wire.link.relay(id);
        let attached: Answer = wire.call("pilotfish_attach", json!({ "tabId": id })).await?;
        let notices = [
            attached.crashed.then_some("tab: its page had crashed, so it was reloaded"),
            attached
                .dismissed
                .then_some("dialog: one was open when the session lost the tab, and was dismissed"),
        ];
        wire.link.notices.lock().insert(id, notices.into_iter().flatten().collect());
        Ok(TabConnection {
            session: CdpSession::connect(transport),
            viewport: None,
            takes_early_input: false,
            reaches_pdf_viewer: false,
            was_reloaded: attached.reloaded && !attached.crashed,
        })
    }

    fn idle_time(&self) -> Option<Duration> {
        Some(Duration::from_secs(self.present.lock().1.detach_seconds.into()))
    }

    async fn detach(&self, id: TabId) {
        self.release(id, false).await;
    }

    async fn leave(&self, on_leave: OnLeave) {
        let held = self.owners.unregister(&self.session, on_leave == OnLeave::KeepTabs);
        let let_go = held.iter().filter(|(id, _)| *id != UNNAMED_TAB).map(async |(id, holder)| {
            // A dialog could not be answered when the session comes back.
            self.release(*id, holder.owns && on_leave == OnLeave::KeepTabs).await;
            if holder.owns && on_leave == OnLeave::CloseTabs {
                // The user may have closed it.
                let _ = self.close_tab(*id).await;
            }
        });
        let left = async {
            join_all(let_go).await;
            if let Some(stock) = self.wire().stock() {
                if stock.debugged().is_some() {
                    // Failing that, the next input takes the debugger off.
                    let _ = self.run("browser_debugger_detach", json!({})).await;
                }
            } else {
                let _ = self
                    .run("pilotfish_leave", json!({ "forGood": on_leave != OnLeave::KeepTabs }))
                    .await;
            }
        };
        let _ = timeout(TIME_TO_LEAVE, left).await;
    }
}

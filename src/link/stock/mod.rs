//! Keeps the stock Wolffish extension in the caller's tab.
//!
//! It knows nothing of sessions. Given a tab that has closed, it silently uses the one that it last
//! opened or showed, and it sends input to whichever tab has its debugger.

mod screen;

use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

pub use self::screen::Screen;
use super::{Channel, TabOwners};
use crate::base::{
    error::{Code, Error, Result},
    tabs::{BLANK, BrowserEvent, TabId, unknown_tab},
};

/// What the sessions on one link share.
#[derive(Default)]
pub struct StockState {
    owners: Arc<TabOwners>,
    /// Held until a command that relies on it has been sent.
    substitute: tokio::sync::Mutex<Substitute>,
    screen: Arc<tokio::sync::Mutex<()>>,
    debugger: parking_lot::Mutex<screen::Debugger>,
}

impl StockState {
    pub fn new(owners: Arc<TabOwners>) -> Self {
        Self { owners, ..Self::default() }
    }
}

/// The tab that the extension would use in place of one that has closed.
#[derive(Clone, Copy, Default, PartialEq)]
enum Substitute {
    #[default]
    Unknown,
    Tab(TabId),
    /// It would open a blank one, where nothing can be harmed.
    None,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ListedTab {
    pub id: TabId,
    pub url: String,
    pub active: bool,
}

/// A channel to the stock extension.
#[derive(Clone, Copy)]
pub struct Stock<'a>(pub(super) &'a Channel);

impl<'a> Stock<'a> {
    fn state(self) -> &'a StockState {
        &self.0.link.stock
    }

    fn start(self, command: &str, params: Value) -> impl Future<Output = Result<Value>> + use<> {
        let answer = self.0.start::<Value, Value>(command, params, None);
        async { Ok(answer.await?.0) }
    }

    async fn ask(self, command: &str, params: Value) -> Result<Value> {
        self.start(command, params).await
    }

    /// For a command that is for the browser, not for a page.
    pub(super) async fn send(self, command: &str, params: Value) -> Result<Value> {
        let tab = TabId::deserialize(&params["tabId"]).ok();
        match command.trim_start_matches("browser_") {
            "debugger_attach" => self.screen().await?.begin_debugging(tab).await,
            "debugger_detach" => self.screen().await?.end_debugging().await,
            "debugger_status" => self.debugger_status().await,
            "tab_open" if params["active"] == false => self.adopt(command, params).await,
            "tab_open" | "tab_duplicate" | "tab_switch" => {
                // Showing another tab can only delay input, so input that is stuck does not stop it.
                let _screen = self.screen().await;
                self.adopt(command, params).await
            }
            "clipboard_read" | "clipboard_write" => self.use_clipboard(command, params).await,
            _ => self.ask(command, params).await,
        }
    }

    /// The extension does that in a page, which must have the focus.
    async fn use_clipboard(self, command: &str, params: Value) -> Result<Value> {
        let session = self.0.session.to_string();
        let is_own = |tab: &ListedTab| {
            let holder = self.state().owners.holder(tab.id);
            holder.is_some_and(|holder| holder.owns && holder.session == session)
        };
        let pages = self.tabs().await?.into_iter().filter(|tab| tab.url.starts_with("http"));
        let tab = pages.filter(is_own).max_by_key(|tab| tab.active).ok_or_else(|| {
            Error::new(Code::UnknownTab, "the Wolffish extension needs a page for the clipboard")
                .next_step("Open one first.")
        })?;
        let screen = self.screen().await?;
        screen.bring_forward(tab.id).await?;
        screen.send(tab.id, command, params).await
    }

    /// For a fork's own command, which may use a tab and the debugger as the others do.
    pub async fn pass_on(self, tab: Option<TabId>, command: &str, params: Value) -> Result<Value> {
        let screen = self.screen().await?;
        match tab {
            Some(id) => {
                self.find_tab(id).await?.ok_or_else(|| unknown_tab(id))?;
                screen.direct_input_to(id).await?;
            }
            None => screen.remove_debugger().await?,
        }
        let answer = self.start_in(tab, command, params).await?;
        drop(screen);
        answer.await
    }

    /// Returns once the command is sent, with its answer to come. It can reach no tab but this one.
    pub async fn start_in(
        self,
        tab: Option<TabId>,
        command: &str,
        mut params: Value,
    ) -> Result<impl Future<Output = Result<Value>> + use<>> {
        let mut substitute = self.state().substitute.lock().await;
        if *substitute != Substitute::None && Some(*substitute) != tab.map(Substitute::Tab) {
            // It forgets its tab only when that closes, so it is given one to lose.
            *substitute = Substitute::Unknown;
            let spare = json!({ "url": BLANK, "active": false });
            let spare = self.ask("browser_tab_open", spare).await?;
            self.ask("browser_tab_close", json!({ "tabId": spare["tabId"] })).await?;
            *substitute = Substitute::None;
        }
        params["tabId"] = json!(tab);
        Ok(self.start(command, params))
    }

    /// For the commands after which the extension takes a tab for its own.
    async fn adopt(self, command: &str, params: Value) -> Result<Value> {
        let mut substitute = self.state().substitute.lock().await;
        let earlier = std::mem::take(&mut *substitute);
        let shown = TabId::deserialize(&params["tabId"]).map(Substitute::Tab);
        let answer = self.ask(command, params).await?;
        *substitute = match (TabId::deserialize(&answer["tabId"]), shown) {
            (Ok(opened), _) => Substitute::Tab(opened),
            // A tab outside its group is shown without being taken.
            (_, Ok(shown)) if [shown, Substitute::None].contains(&earlier) => shown,
            _ => Substitute::Unknown,
        };
        Ok(answer)
    }

    pub async fn tabs(self) -> Result<Vec<ListedTab>> {
        let listed = self.ask("browser_tabs_list", json!({})).await?;
        Ok(Vec::deserialize(&listed["tabs"]).unwrap_or_default())
    }

    /// Returns `None` if the tab has closed, and tells its session, which the extension does not.
    pub async fn find_tab(self, id: TabId) -> Result<Option<ListedTab>> {
        if let Some(tab) = self.tabs().await?.into_iter().find(|tab| tab.id == id) {
            return Ok(Some(tab));
        }
        // A fork may list only some tabs. This command takes no other in place of the one named.
        match self.adopt("browser_tab_switch", json!({ "tabId": id })).await {
            Ok(_) => Ok(Some(ListedTab { id, active: true, ..ListedTab::default() })),
            Err(error) if error.code == Code::UnknownTab => {
                self.state().owners.tell_holder(id, BrowserEvent::TabClosed(id));
                self.state().owners.forget(id);
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }
}

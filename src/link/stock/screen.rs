//! The stock extension's one debugger and the tab in front, which sessions have in turn.

use std::{collections::HashMap, sync::Arc, time::Duration};

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::{sync::OwnedMutexGuard, time::timeout};

use super::Stock;
use crate::base::{
    error::{Code, Error, Result},
    tabs::TabId,
};

/// Shorter than the usual deadline, so that the error can say what was in the way.
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Default)]
pub(super) struct Debugger {
    /// The tab of each session that is in debugger mode.
    wanted: HashMap<String, TabId>,
    /// Where the hub last put it.
    placed: Option<TabId>,
}

/// While it is held, no other command moves the debugger or shows another tab.
pub struct Screen<'a> {
    stock: Stock<'a>,
    turn: Arc<OwnedMutexGuard<()>>,
}

impl<'a> Stock<'a> {
    pub async fn screen(self) -> Result<Screen<'a>> {
        let turn = timeout(PATIENCE, Arc::clone(&self.state().screen).lock_owned()).await;
        let turn = turn.map_err(|_| {
            Error::new(Code::Timeout, "the Wolffish extension has not finished earlier input")
                .progress("not started")
                .next_step("Call it again. If a page shows a dialog, the user must answer it.")
        })?;
        Ok(Screen { stock: self, turn: Arc::new(turn) })
    }

    /// The tab in which this session has asked for debugger mode.
    pub fn debugged(self) -> Option<TabId> {
        self.state().debugger.lock().wanted.get(&self.0.session.to_string()).copied()
    }

    pub(super) async fn debugger_status(self) -> Result<Value> {
        // Whoever has the screen has just looked.
        if let Ok(turn) = Arc::clone(&self.state().screen).try_lock_owned() {
            Screen { stock: self, turn: Arc::new(turn) }.find_debugger().await?;
        }
        let tab = self.debugged();
        Ok(json!({ "attached": tab.is_some(), "tabId": tab }))
    }
}

impl Screen<'_> {
    /// The turn lasts until the extension answers, even if the caller gives up: each key of a text
    /// goes to wherever the debugger is at that moment.
    pub async fn send(&self, tab: TabId, command: &str, params: Value) -> Result<Value> {
        self.finish(self.stock.start_in(Some(tab), command, params).await?).await
    }

    /// For synthetic input, whose tab is settled once it is sent. A dialog that it opens then
    /// holds up nobody else.
    pub async fn send_and_leave(self, tab: TabId, command: &str, params: Value) -> Result<Value> {
        let answer = self.stock.start_in(Some(tab), command, params).await?;
        drop(self);
        answer.await
    }

    async fn finish(
        &self,
        answer: impl Future<Output = Result<Value>> + Send + 'static,
    ) -> Result<Value> {
        let turn = Arc::clone(&self.turn);
        let answered = tokio::spawn(async move { (answer.await, turn).0 }).await;
        answered.map_err(|cause| Error::new(Code::BrowserError, cause.to_string()))?
    }

    /// The browser gives a tab in the background no pointer input, animation or clipboard.
    pub async fn bring_forward(&self, tab: TabId) -> Result<()> {
        if !self.stock.find_tab(tab).await?.is_some_and(|tab| tab.active) {
            self.stock.adopt("browser_tab_switch", json!({ "tabId": tab })).await?;
        }
        Ok(())
    }

    /// Puts the debugger on the tab if its session wants it there, and else takes it off every tab.
    /// Returns whether input is now trusted.
    pub async fn direct_input_to(&self, tab: TabId) -> Result<bool> {
        let attached = self.find_debugger().await?;
        let wanted = self.stock.debugged().filter(|debugged| *debugged == tab);
        if attached != wanted {
            self.move_debugger(wanted).await?;
        }
        if wanted.is_some() {
            self.bring_forward(tab).await?;
        }
        Ok(wanted.is_some())
    }

    /// It goes back for the next input of a session that wants it.
    pub async fn remove_debugger(&self) -> Result<()> {
        if self.find_debugger().await?.is_some() { self.move_debugger(None).await } else { Ok(()) }
    }

    pub(super) async fn begin_debugging(&self, tab: Option<TabId>) -> Result<Value> {
        self.find_debugger().await?;
        self.move_debugger(tab).await?;
        let wish = tab.map(|tab| (self.stock.0.session.to_string(), tab));
        self.stock.state().debugger.lock().wanted.extend(wish);
        Ok(json!({ "success": true, "tabId": tab }))
    }

    pub(super) async fn end_debugging(&self) -> Result<Value> {
        let debugger = &self.stock.state().debugger;
        debugger.lock().wanted.remove(&self.stock.0.session.to_string());
        let is_unwanted = |tab: TabId| debugger.lock().wanted.values().all(|each| *each != tab);
        if self.find_debugger().await?.is_some_and(is_unwanted) {
            self.move_debugger(None).await?;
        }
        Ok(json!({ "success": true }))
    }

    async fn find_debugger(&self) -> Result<Option<TabId>> {
        let status = self.stock.ask("browser_debugger_status", json!({})).await?;
        let attached = TabId::deserialize(&status["tabId"]).ok();
        let Debugger { wanted, placed } = &mut *self.stock.state().debugger.lock();
        // The user has cancelled it, or the tab has closed. It is not put back unasked.
        if let Some(lost) = placed.take_if(|placed| Some(*placed) != attached) {
            wanted.retain(|_, tab| *tab != lost);
        }
        Ok(attached)
    }

    async fn move_debugger(&self, tab: Option<TabId>) -> Result<()> {
        let command = if tab.is_some() { "attach" } else { "detach" };
        self.stock.state().debugger.lock().placed = tab;
        let command = format!("browser_debugger_{command}");
        self.finish(self.stock.start(&command, json!({ "tabId": tab }))).await.map(drop)
    }
}

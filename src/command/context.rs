//! What a handler is given.

use std::sync::Arc;

use super::{Caller, ReplyBuilder, TabUse};
use crate::{
    base::{config::Config, error::Result, tabs::TabId},
    browser::Browser,
    driver::Driver,
    engine::Page,
    journal::Story,
    report::Refs,
    session::{Session, Tabs},
};

pub struct Context {
    pub caller: Caller,
    pub tab: TabUse,
    pub reply: ReplyBuilder,
}

impl Context {
    pub fn session(&self) -> &Session {
        &self.caller.session
    }

    pub fn refs(&self) -> &Refs {
        &self.session().refs
    }

    /// What the user is told of the command.
    pub fn story(&self) -> &Story {
        &self.tab.load_guard.permission.story
    }

    pub fn config(&self) -> &Config {
        self.caller.config()
    }

    pub fn tabs(&self) -> Result<Arc<Tabs>> {
        self.session().tabs()
    }

    pub fn browser(&self) -> Result<Arc<dyn Browser>> {
        Ok(Arc::clone(&self.tabs()?.browser))
    }

    /// The page that the command is for, with the access that it declared.
    pub async fn page(&self) -> Result<&dyn Driver> {
        Ok(Box::pin(self.tab.page()).await?.driver())
    }

    /// The same, for a command that only the engine can do.
    pub async fn engine(&self) -> Result<&Page> {
        self.tab.engine().await
    }

    /// Opens a tab, and makes it the current one.
    pub async fn open_tab(&self, url: &str, active: bool) -> Result<TabId> {
        self.tabs()?.open(url, active, self.config().max_tabs()).await
    }

    /// How many units of the mouse commands, which are a screenshot's pixels, make a CSS pixel.
    pub async fn mouse_scale(&self) -> Result<f64> {
        self.page().await?.scale(self.caller.style.encoding).await
    }
}

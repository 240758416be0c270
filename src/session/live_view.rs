//! What the live view shows of a session. Looking is no command: it is not recorded, and never
//! starts a browser or attaches a debugger. It waits in no queue, since the screencast that it takes
//! its pictures from touches nothing.

use std::{sync::Arc, time::Duration};

use serde::Serialize;
use url::Url;

use super::Session;
use crate::{
    base::{home::Home, tabs::TabId},
    engine::Tab,
};

/// A screencast should not go on in the user's browser once the agent has left off there.
const LONGEST_LINGER: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Sight {
    Shown,
    /// It has no tab.
    Closed,
    /// The tab is in the user's browser, and the debugger is not at work in it.
    Resting,
    /// By a dialog or a crash.
    Blocked,
    Loading,
}

pub struct View {
    pub sight: Sight,
    pub tab: Option<Arc<Tab>>,
    /// Whether the tab has opened while a person had control.
    pub is_popup: bool,
}

impl Session {
    /// Of the tab that a person works in, else `handed_over`, else the current one.
    pub fn live_view(&self, handed_over: Option<TabId>) -> View {
        let without_tab = |sight| View { sight, tab: None, is_popup: false };
        let Ok(tabs) = self.tabs() else { return without_tab(Sight::Closed) };
        let own = tabs.own();
        let usual = handed_over.filter(|tab| tabs.has(*tab)).or(tabs.current());
        let Some((id, is_popup)) = self.control.followed_tab(&own).or(usual.map(|id| (id, false)))
        else {
            return without_tab(Sight::Closed);
        };
        let is_users = tabs.browser.channel().is_some();
        let Some(tab) =
            tabs.attached(id).filter(|_| !is_users || !self.is_idle_for(LONGEST_LINGER))
        else {
            return without_tab(if is_users { Sight::Resting } else { Sight::Loading });
        };
        let sight = match (tab.check_unblocked(), tab.is_responsive()) {
            (Err(_), _) => Sight::Blocked,
            (_, false) => Sight::Loading,
            _ => Sight::Shown,
        };
        View { sight, tab: Some(tab), is_popup }
    }

    /// An address with its secrets masked. Its origin stays whole, since a person trusts a page by it.
    pub fn address_to_show(&self, home: &Home, address: &str) -> String {
        let origin = Url::parse(address).map(|url| url.origin().ascii_serialization());
        let origin = origin.ok().filter(|origin| address.starts_with(origin)).unwrap_or_default();
        let rest = self.masks_with_secrets(home).mask(&address[origin.len()..]);
        origin + &rest
    }
}

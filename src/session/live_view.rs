//! A look at a session's current tab, for the live view. It is no command: it is not recorded,
//! and never starts a browser or attaches a debugger. It waits in no queue, since the screencast
//! that it takes its picture from touches nothing.

use std::time::Duration;

use serde::Serialize;
use tokio::time::timeout;

use super::Session;
use crate::base::home::Home;

const TIME_TO_CAPTURE: Duration = Duration::from_secs(1);
/// Looking counts as using a tab, and would keep the debugger's banner in the user's browser.
const LONGEST_LINGER: Duration = Duration::from_secs(10);
const QUALITY: u8 = 70;

#[derive(Serialize)]
#[serde(tag = "state", rename_all = "lowercase")]
pub enum LiveView {
    Shown {
        url: String,
        image: String,
    },
    /// It has no tab.
    Closed,
    /// The tab is in the user's browser, and the debugger is not at work in it.
    Resting,
    /// By a dialog or a crash.
    Blocked {
        url: String,
    },
    Loading,
}

impl Session {
    pub async fn live_view(&self, home: &Home) -> LiveView {
        let tabs = self.tabs().ok().filter(|tabs| !tabs.is_empty());
        let Some((id, tabs)) = tabs.and_then(|tabs| Some((tabs.current()?, tabs))) else {
            return LiveView::Closed;
        };
        let is_users = tabs.browser.channel().is_some();
        if is_users && self.is_idle_for(LONGEST_LINGER) {
            return LiveView::Resting;
        }
        let Some(tab) = tabs.attachment(id).await.ok().and_then(|attachment| attachment.attached())
        else {
            return if is_users { LiveView::Resting } else { LiveView::Loading };
        };
        let url = self.masks_with_secrets(home).mask(&tab.url());
        if tab.check_unblocked().is_err() {
            return LiveView::Blocked { url };
        }
        if !tab.is_responsive() {
            return LiveView::Loading;
        }
        match timeout(TIME_TO_CAPTURE, tab.next_picture(QUALITY)).await {
            Ok(Ok(frame)) => {
                LiveView::Shown { url, image: format!("data:image/jpeg;base64,{frame}") }
            }
            _ => LiveView::Loading,
        }
    }
}

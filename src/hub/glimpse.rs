//! A look at a session's current tab, for the live view. It is no command: it is not recorded,
//! waits in no queue, and never starts a browser or attaches a debugger.

use std::time::Duration;

use serde::Serialize;
use tokio::time::timeout;

use super::Session;
use crate::{config::ImageFormat, engine::Area, home::Home, picture::Encoding};

/// A command's own screenshot waits for this one.
const TIME_TO_CAPTURE: Duration = Duration::from_secs(1);
/// Looking counts as using a tab, and would keep the debugger's banner in the user's browser.
const LONGEST_LINGER: Duration = Duration::from_secs(10);
const ENCODING: Encoding = Encoding { format: ImageFormat::Jpeg, quality: 70, max_width: u32::MAX };

#[derive(Serialize)]
#[serde(tag = "state", rename_all = "lowercase")]
pub enum Glimpse {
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
    pub async fn glimpse(&self, home: &Home) -> Glimpse {
        let tabs = self.tabs().ok().filter(|tabs| !tabs.is_empty());
        let Some((id, tabs)) = tabs.and_then(|tabs| Some((tabs.current()?, tabs))) else {
            return Glimpse::Closed;
        };
        let is_users = tabs.browser.channel().is_some();
        if is_users && self.is_idle_for(LONGEST_LINGER) {
            return Glimpse::Resting;
        }
        let Some(tab) = tabs.seat(id).await.ok().and_then(|seat| seat.attached()) else {
            return if is_users { Glimpse::Resting } else { Glimpse::Loading };
        };
        let url = self.masks_with_secrets(home).mask(&tab.url());
        if tab.check_unblocked().is_err() {
            return Glimpse::Blocked { url };
        }
        if !tab.is_responsive() {
            return Glimpse::Loading;
        }
        match timeout(TIME_TO_CAPTURE, tab.capture(Area::Screen, ENCODING)).await {
            Ok(Ok(capture)) => {
                let image = format!("data:image/jpeg;base64,{}", capture.whole.base64());
                Glimpse::Shown { url, image }
            }
            _ => Glimpse::Loading,
        }
    }
}

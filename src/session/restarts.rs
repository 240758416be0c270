//! Telling a session that its browser, or the hub that had it, has gone since its last call.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::Session;
use crate::base::options::{BrowserChoice, Placement};

static THIS_HUB: LazyLock<String> = LazyLock::new(|| Uuid::new_v4().to_string());

/// Stored while the agent takes its tabs to be open, since a hub that is killed has no last words.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct OpenTabs {
    hub: String,
    /// As they do in the user's browser.
    tabs_outlive_hub: bool,
}

/// How a browser went that nobody closed.
pub(super) fn ending_of(placement: &Placement) -> &'static str {
    if placement.browser.url().is_some() { "was lost" } else { "had ended" }
}

/// What goes with such a browser.
pub(super) fn lost_with(placement: &Placement) -> &'static str {
    match placement.browser {
        BrowserChoice::WebDriver(_) => "tabs and cookies",
        _ if placement.is_ephemeral => "tabs, cookies and downloads",
        _ => "tabs",
    }
}

impl Session {
    /// Whether the agent takes its tabs to be open.
    pub fn expects_tabs(&self) -> bool {
        self.stored.lock().open_tabs.is_some()
    }

    /// Call it once the command has the browser that it needs. Returns the lines for its reply.
    pub fn take_restarts(&self, placement: &Placement) -> Vec<String> {
        let now = self.tabs().ok().map(|tabs| OpenTabs {
            hub: THIS_HUB.clone(),
            tabs_outlive_hub: tabs.browser.channel().is_some(),
        });
        if self.stored.lock().open_tabs == now {
            return Vec::new();
        }
        let has_browser = now.is_some();
        let Some(earlier) = self.replace_open_tabs(now) else { return Vec::new() };
        let is_new_hub = earlier.hub != *THIS_HUB;
        let lost = lost_with(placement);
        let browser = match has_browser {
            _ if earlier.tabs_outlive_hub => None,
            true => {
                is_new_hub.then(|| format!("browser: it was started again, without its {lost}"))
            }
            false => Some(format!("browser: it has ended, and its {lost} are gone")),
        };
        let hub = is_new_hub.then(|| "hub: it had ended and was started again".into());
        hub.into_iter().chain(browser).collect()
    }

    /// For an end that was asked for, which no reply need explain.
    pub fn forget_open_tabs(&self) {
        self.replace_open_tabs(None);
    }

    fn replace_open_tabs(&self, open_tabs: Option<OpenTabs>) -> Option<OpenTabs> {
        let mut earlier = None;
        if let Err(error) =
            self.store(|stored| earlier = std::mem::replace(&mut stored.open_tabs, open_tabs))
        {
            tracing::warn!(%error, "a restart of the hub may go untold");
        }
        earlier
    }
}

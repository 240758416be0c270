//! One connection to a Chromium, which any number of sessions may share.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use futures_util::future::join_all;
use tokio::sync::Mutex;

use super::{hosts::Hosts, router::Router};
use crate::{
    base::{
        endpoint::Endpoint,
        error::{Code, Result},
    },
    cdp::{CdpSession, dial::not_connected, protocol::*},
    policy::HostRules,
};

#[derive(Clone)]
pub struct Chromium {
    pub(super) session: CdpSession,
    pub(super) router: Arc<Router>,
    pub(super) is_headless: bool,
    pub(super) place: Place,
    /// Where downloads arrive, if it is ours but cannot write to the sessions' folders.
    pub saves_in: Option<PathBuf>,
}

#[derive(Clone)]
pub(super) enum Place {
    /// We started it, and it reads and writes our files.
    Here(Arc<Mutex<Hosts>>),
    Elsewhere,
}

impl Chromium {
    /// `shared_rules` are those of the sessions that will share it, if any do.
    pub fn here(
        session: CdpSession,
        is_headless: bool,
        folder: &Path,
        shared_rules: Option<&HostRules>,
    ) -> Self {
        let hosts = Hosts::new(folder.join("host-rules"), shared_rules.cloned());
        let place = Place::Here(Arc::new(Mutex::new(hosts)));
        Self { router: Router::listening_to(&session), session, is_headless, place, saves_in: None }
    }

    pub async fn elsewhere(session: CdpSession, endpoint: &Endpoint) -> Result<Self> {
        let version = session.call(GetVersion {}).await.map_err(|error| {
            let cause = match error.code {
                Code::BrowserGone => "it closed the link at once".into(),
                _ => format!("it refused: {:.200}", endpoint.scrub(&error.cause)),
            };
            not_connected(&endpoint.url, &cause)
                .next_step("Check the credentials, and that the address is a Chromium's.")
        })?;
        let is_headless = version.user_agent.is_some_and(|agent| agent.contains("Headless"));
        let router = Router::listening_to(&session);
        Ok(Self { router, session, is_headless, place: Place::Elsewhere, saves_in: None })
    }

    pub fn is_alive(&self) -> bool {
        self.session.ending().is_none()
    }

    /// Returns whether the browser has heard of all of them. Some may be gone already.
    pub async fn close_targets(&self, ids: Vec<String>) -> bool {
        let close = |target_id| self.session.call(CloseTarget { target_id });
        join_all(ids.into_iter().map(close)).await;
        self.is_alive()
    }
}

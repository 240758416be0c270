//! After an upgrade, ending the older hub so that one of this build can start.

use hyper::{Method, StatusCode};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::Value;
use tokio::time::timeout;

use super::{
    client::{Client, TIME_TO_START_OR_STOP},
    daemon::Address,
    exchange::exchange,
};
use crate::{
    approval::Front,
    base::{build::Build, logging::write_to_stderr, platform},
};

/// Whether this process has ended a hub. It ends only one, since the file from which it starts the
/// next may since have been replaced by an older one.
static HAS_REPLACED: tokio::sync::Mutex<bool> = tokio::sync::Mutex::const_new(false);
/// The last notice, and whether an agent has yet to read it.
static NOTICE: Mutex<(String, bool)> = Mutex::new((String::new(), false));

/// Why an older hub stays.
enum Obstacle {
    Busy,
    /// It may have options, such as host rules, that its successor would lack.
    NotOnDemand,
}

/// The line for an agent whose hub is an older one. Each is given once.
pub fn take_notice() -> Option<String> {
    let (notice, is_unread) = &mut *NOTICE.lock();
    std::mem::take(is_unread).then(|| notice.clone())
}

impl Client {
    /// Returns whether that hub has gone.
    pub(super) async fn end_if_older(&self, hub: &Address) -> bool {
        // The first release does not name its build.
        if hub.build.as_ref().is_some_and(|theirs| !Build::ours().is_newer_than(theirs)) {
            return false;
        }
        let mut has_replaced = HAS_REPLACED.lock().await;
        if *has_replaced {
            return !self.is_running(hub);
        }
        let ended = async {
            self.ask_to_end(hub).await?;
            let _ = self.wait_for_end(hub).await;
            Ok(())
        };
        let ended = tokio::select! {
            ended = timeout(TIME_TO_START_OR_STOP, ended) => ended.unwrap_or(Err(Obstacle::Busy)),
            _ = self.kill_if_frozen(hub) => Ok(()),
        };
        // Another client may have ended it meanwhile.
        *has_replaced = !self.is_running(hub);
        match ended {
            Err(obstacle) if !*has_replaced => announce(hub, &obstacle),
            _ => NOTICE.lock().1 = false,
        }
        *has_replaced
    }

    async fn ask_to_end(&self, hub: &Address) -> Result<(), Obstacle> {
        // In another container it may be there for programs that could not start ours.
        let is_here = hub.pid_space == Some(platform::pid_space());
        if !(is_here && hub.on_demand.unwrap_or_else(|| platform::was_given(hub.pid, ON_DEMAND))) {
            return Err(Obstacle::NotOnDemand);
        }
        let route = match hub.build {
            Some(_) => "/v1/stop-if-idle",
            // A call that comes between the question and the stop ends with an error.
            None if self.has_sessions_at_work(hub).await => return Err(Obstacle::Busy),
            None => "/v1/stop",
        };
        match self.send(hub, Method::POST, route).await {
            // Without an answer it is ending already.
            None | Some((StatusCode::ACCEPTED | StatusCode::SERVICE_UNAVAILABLE, _)) => Ok(()),
            Some(_) => Err(Obstacle::Busy),
        }
    }

    async fn has_sessions_at_work(&self, hub: &Address) -> bool {
        #[derive(Deserialize)]
        struct Listing {
            sessions: Vec<Session>,
        }
        #[derive(Deserialize)]
        struct Session {
            running: bool,
            busy: bool,
        }
        match self.send(hub, Method::GET, "/v1/sessions?details=true").await {
            None | Some((StatusCode::SERVICE_UNAVAILABLE, _)) => false,
            Some((_, body)) => serde_json::from_slice(&body).ok().is_none_or(|it: Listing| {
                it.sessions.iter().any(|session| session.running || session.busy)
            }),
        }
    }

    async fn send(
        &self,
        hub: &Address,
        method: Method,
        path: &str,
    ) -> Option<(StatusCode, Vec<u8>)> {
        exchange(&self.home, hub, method, path, &Value::Null, &Front::default()).await.ok()?
    }
}

pub(super) const ON_DEMAND: &str = "--on-demand";

fn announce(hub: &Address, obstacle: &Obstacle) {
    let theirs = hub.build.as_ref().map(|build| format!(" ({build})")).unwrap_or_default();
    let why = match obstacle {
        Obstacle::Busy => "It is in use, and is replaced once its sessions have closed",
        Obstacle::NotOnDemand => "It may have been started by hand, so it is left running",
    };
    let notice = format!(
        "hub: it is an older Pilotfish{theirs} than this program ({}). {why}. \
         `pilotfish stop` ends it now, with the browsers that it started.",
        Build::ours()
    );
    let mut last = NOTICE.lock();
    if last.0 != notice {
        write_to_stderr(&format!("{notice}\n"));
        *last = (notice, true);
    }
}

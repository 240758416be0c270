//! Removing sessions, and what is too old or too much in them.

use std::{fs, sync::Arc, time::Duration};

use serde::Serialize;
use tokio::{task::spawn_blocking, time::sleep};

use super::{Hub, unnamed};
use crate::{
    base::{
        config::Config,
        error::{Code, Error, Result},
        home::{SessionName, remove_folder},
    },
    flow,
    journal::{Journal, Pruned, Retention},
};

const SWEEP_PAUSE: Duration = Duration::from_secs(10 * 60);

#[derive(Serialize)]
pub struct Swept {
    pub sessions: usize,
    #[serde(flatten)]
    pub pruned: Pruned,
}

impl Hub {
    /// Deletes a session's folder, with its profile and downloads. It blocks.
    pub fn remove_session(&self, name: &SessionName) -> Result<()> {
        self.check_session(name)?;
        let folder = self.home.session(name);
        // No session can have this name, so one that starts meanwhile gets a folder of its own.
        let aside = self.home.sessions().join(format!(".removed-{}", uuid::Uuid::new_v4()));
        {
            let mut sessions = self.sessions.lock();
            if sessions.get(name).is_some_and(|open| open.is_in_use()) {
                return Err(Error::new(Code::BadArgument, format!("session {name} is in use"))
                    .next_step(format!("Run `pilotfish close --session {name}` first.")));
            }
            fs::rename(&folder, &aside).map_err(Error::storage("remove", &folder))?;
            sessions.remove(name);
        }
        self.library.forget(name);
        remove_folder(&aside).map_err(Error::storage("remove", &aside))
    }

    /// Applies the settings' retention. It blocks.
    pub fn sweep(&self) -> Result<Swept> {
        let retention = Retention::from(&Config::load(&self.home)?.retention);
        let is_abandoned = |name: &SessionName| {
            let folder = self.home.session(name);
            unnamed::marked_at(&folder).is_some_and(|marked| {
                Journal::last_written(&folder).or(Some(marked)) < retention.earliest_kept()
            })
        };
        let abandoned: Vec<_> = self.home.session_names().filter(is_abandoned).collect();
        let sessions = abandoned.iter().filter(|name| self.remove_session(name).is_ok()).count();
        for (name, earliest) in
            self.home.session_names().zip(retention.earliest_kept().iter().cycle())
        {
            if let Err(cause) = flow::log::prune(&self.home.session(&name), *earliest) {
                tracing::warn!(%cause, "a session's old steps were not removed");
            }
        }
        Ok(Swept { sessions, pruned: self.library.prune(retention) })
    }

    /// Gives back and removes what a hub that was killed has left.
    pub fn clear_leftovers(&self) {
        self.sources.pool.clear_leftovers(&Config::load(&self.home).unwrap_or_default());
    }

    /// Never returns.
    pub(super) async fn keep_sweeping(self: &Arc<Self>) {
        loop {
            self.clear_leftovers();
            let hub = Arc::clone(self);
            if let Ok(Err(error)) = spawn_blocking(move || hub.sweep()).await {
                tracing::warn!(%error, "nothing old was removed");
            }
            self.end_orphans().await;
            sleep(SWEEP_PAUSE).await;
        }
    }
}

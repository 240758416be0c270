//! A session that nobody named, which is over when the process that made up its name ends.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::Path,
    sync::Arc,
    time::SystemTime,
};

use futures_util::future::join_all;
use serde_json::json;

use super::Hub;
use crate::{
    base::{
        config::Config,
        home::{Home, SessionName},
        platform,
    },
    browser::PROFILE_FOLDER,
    session::Session,
};

/// The name alone cannot tell, since a user may choose any. Its owner keeps it locked.
const MARK_FILE: &str = "unnamed.json";
const FORMAT_VERSION: u32 = 1;

/// Marks a session as unnamed. It is over once the result is dropped.
pub fn claim(home: &Home, name: &SessionName) -> io::Result<File> {
    let folder = home.session(name);
    platform::create_private_dir(&folder)?;
    let mut mark = File::create(folder.join(MARK_FILE))?;
    mark.lock()?;
    write!(mark, "{}", json!({ "version": FORMAT_VERSION }))?;
    Ok(mark)
}

/// `None` for a session that has a name.
pub(super) fn marked_at(folder: &Path) -> Option<SystemTime> {
    fs::metadata(folder.join(MARK_FILE)).and_then(|mark| mark.modified()).ok()
}

fn is_over(folder: &Path) -> bool {
    File::open(folder.join(MARK_FILE)).is_ok_and(|mark| mark.try_lock_shared().is_ok())
}

impl Hub {
    /// For a session whose client has gone: its tabs become the user's, and if it is unnamed its
    /// profile goes.
    pub async fn end_session(&self, session: &Arc<Session>) {
        let config = Config::load(&self.home).unwrap_or_default().extension;
        session.give_tabs_away(&self.peers, config).await;
        if marked_at(&session.folder).is_some() {
            session.remove_profile().await;
        }
    }

    /// Drops from memory the unnamed sessions that are over. Their folders stay, and they are
    /// opened again when they are asked for.
    pub fn forget_ended_sessions(&self) {
        let mut sessions = self.sessions.lock();
        sessions.retain(|_, session| {
            // Whoever still holds it must not meet a second one of that name.
            Arc::strong_count(session) > 1
                || session.is_in_use()
                || session.expects_tabs()
                || !is_over(&session.folder)
                || session.journal.catch_up().is_err()
        });
        self.library.drop_unread(|name| {
            !sessions.contains_key(name) && marked_at(&self.home.session(name)).is_some()
        });
    }

    /// Whether a session is unnamed, over and not in memory.
    pub(super) fn is_forgotten(&self, name: &SessionName) -> bool {
        !self.sessions.lock().contains_key(name) && is_over(&self.home.session(name))
    }

    /// Ends those whose client went while no hub was there to see it.
    pub(super) async fn end_orphans(&self) {
        let holds_something = |name: &SessionName| {
            self.home.session(name).join(PROFILE_FOLDER).exists()
                || Session::open(&self.home, name)
                    .is_ok_and(|session| session.bound_browser().is_some())
        };
        let orphans: Vec<_> = (self.home.session_names())
            .filter(|name| is_over(&self.home.session(name)) && holds_something(name))
            .filter_map(|name| self.session(&name).ok())
            // Somebody may have taken it up by its name.
            .filter(|session| !session.is_in_use())
            .collect();
        join_all(orphans.iter().map(|session| self.end_session(session))).await;
    }
}

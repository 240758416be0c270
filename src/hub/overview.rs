//! The sessions as a viewer lists them.

use std::{cmp::Reverse, sync::Arc};

use serde::Serialize;

use super::Hub;
use crate::{
    base::{
        error::{Code, Error, Result},
        home::SessionName,
    },
    journal::{Audience, Summary},
    session::{RunState, Session},
};

#[derive(Serialize)]
pub struct Overview {
    pub name: SessionName,
    /// Whether it has a browser.
    running: bool,
    /// Absent if what the session has stored cannot be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    standing: Option<RunState>,
    #[serde(flatten)]
    pub summary: Summary,
}

impl Hub {
    /// The latest first. It may have to read the journals, and so blocks.
    pub fn overviews(&self, audience: &Audience) -> Vec<Overview> {
        let names = self.home.session_names().filter(|name| self.is_shown_to(audience, name));
        let mut all: Vec<_> = names.filter_map(|name| self.overview(audience, name)).collect();
        all.sort_by_cached_key(|each| (Reverse(each.summary.last_timestamp), each.name.clone()));
        all
    }

    fn overview(&self, audience: &Audience, name: SessionName) -> Option<Overview> {
        self.check_session(&name).ok()?;
        let session = self.session(&name).ok();
        Some(Overview {
            running: session.as_ref().is_some_and(|session| session.tabs().is_ok()),
            standing: session.map(|session| session.run_state()),
            summary: self.library.read(&name, |index| index.summary(audience)),
            name,
        })
    }

    /// A browser's panel has the sessions that work there, or ever have.
    pub fn is_shown_to(&self, audience: &Audience, name: &SessionName) -> bool {
        let Audience::Browser(browser) = audience else { return true };
        self.browser_of(name).as_ref() == Some(browser)
            || self.library.read(name, |index| index.count_in(browser) > 0)
    }

    /// The user's browser in which an open session works now.
    pub fn browser_of(&self, name: &SessionName) -> Option<String> {
        self.sessions.lock().get(name).cloned()?.bound_browser()
    }

    /// For what must not create the session that it names.
    pub fn check_session(&self, name: &SessionName) -> Result<()> {
        match self.home.session(name).is_dir() {
            true => Ok(()),
            false => Err(no_such_session(name)),
        }
    }

    /// Has the viewers told of a session's new lines, and of each pause, stop and resumption.
    pub(super) fn show_to_viewers(&self, session: &Session) {
        session.journal.belong_to(&self.library);
        let (library, mut standing) = (Arc::clone(&self.library), session.watch_run_state());
        tokio::spawn(async move {
            while standing.changed().await.is_ok() {
                library.note_change();
            }
        });
    }
}

pub fn no_such_session(name: &SessionName) -> Error {
    Error::new(Code::BadArgument, format!("there is no session {name}"))
        .next_step("`pilotfish sessions` lists them.")
}

//! The sessions as a viewer lists them.

use std::{cmp::Reverse, sync::Arc};

use serde::Serialize;

use super::Hub;
use crate::{
    base::{
        error::{Code, Error, Result},
        home::SessionName,
    },
    journal::{Audience, Journal, Summary, UnderWay},
    session::{RunState, Session},
};

/// A browser is sent its list at every change, for as long as it runs.
const MOST_ENDED_IN_PANEL: usize = 50;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    pub name: SessionName,
    /// Whether it has a browser.
    pub running: bool,
    /// Absent if what the session has stored cannot be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    standing: Option<RunState>,
    /// Whether a person has taken control.
    controlled: bool,
    can_show_tab: bool,
    under_way: Vec<UnderWay>,
    #[serde(flatten)]
    pub summary: Summary,
}

impl Hub {
    /// The latest first. It may have to read the journals, and so blocks.
    pub fn overviews(&self, audience: &Audience) -> Vec<Overview> {
        let (mut ended, others): (Vec<_>, Vec<_>) =
            self.home.session_names().partition(|name| self.is_forgotten(name));
        if matches!(audience, Audience::Browser(_)) {
            ended.sort_by_cached_key(|name| {
                Reverse(Journal::last_written(&self.home.session(name)))
            });
            ended.truncate(MOST_ENDED_IN_PANEL);
        }
        let names = others.into_iter().chain(ended).filter(|name| self.is_shown_to(audience, name));
        let mut all: Vec<_> = names.filter_map(|name| self.overview(audience, name)).collect();
        all.sort_by_cached_key(|each| (Reverse(each.summary.last_timestamp), each.name.clone()));
        all
    }

    fn overview(&self, audience: &Audience, name: SessionName) -> Option<Overview> {
        self.check_session(&name).ok()?;
        let session = match self.is_forgotten(&name) {
            true => Session::open(&self.home, &name).map(Arc::new).ok(),
            false => self.session(&name).ok(),
        };
        let tabs = session.as_ref().and_then(|session| session.tabs().ok());
        // The journal has no mark of the browser in which a command is under way.
        let is_elsewhere = matches!(audience, Audience::Browser(own)
            if self.browser_of(&name).is_some_and(|browser| browser != *own));
        let here = session.as_ref().filter(|_| !is_elsewhere);
        Some(Overview {
            running: tabs.is_some(),
            can_show_tab: tabs.is_some_and(|tabs| tabs.browser.has_window() && !tabs.is_empty()),
            controlled: session.as_ref().is_some_and(|session| session.control.is_taken()),
            under_way: here.map(|session| session.journal.under_way()).unwrap_or_default(),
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

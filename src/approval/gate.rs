//! The one place where policy is enforced, for every front, alias and batch step.
//!
//! [`Gate::screen`] needs only the call, and a `Permission` its tab too. That then goes with the
//! command, since the tab may move before the command has it, and again because of it.

use std::{path::Path, sync::Arc};

use serde_json::{Map, Value};

use super::Asker;
use crate::{
    base::{
        error::Result,
        event_type::EventType,
        options::Ask,
        tabs::{BLANK, TabId},
    },
    policy::{self, Concern, Facts, Risk, Skill, Spec, UploadFolders},
    session::BrowserRequest,
};

/// For a tab that has got to a page that is refused.
pub const WAY_OUT: &str = "Go back, or navigate elsewhere.";

/// What a call would be asked about, wherever it runs.
pub struct Screened {
    pub(super) facts: Facts,
    pub(super) concerns: Vec<Concern>,
    pub(super) had_logins: bool,
    pub warnings: Vec<String>,
}

impl Screened {
    /// Says which tab is the current one, for a call that names none.
    pub fn presume_tab(&mut self, current: Option<TabId>) {
        self.facts.tab_id = self.facts.tab_id.or(current);
    }
}

/// The rules that hold for one call.
pub struct Gate {
    pub asker: Asker,
    pub browser: Arc<BrowserRequest>,
    pub skill: Arc<Skill>,
    pub ask: Ask,
}

impl Gate {
    /// Refuses what no answer could allow. `given` is the arguments as the caller wrote them.
    pub fn screen(
        &self,
        spec: Spec,
        facts: Facts,
        given: &Value,
        checked: &Map<String, Value>,
    ) -> Result<Screened> {
        for url in facts.urls.iter().filter(|url| spec.event != EventType::Tab || *url != BLANK) {
            policy::check_url(url, self.port())?;
            self.browser.hosts.check(url)?;
        }
        if let Some(domain) = &facts.cookie_domain {
            self.browser.hosts.check_cookie_domain(domain)?;
        }
        for path in &facts.paths {
            self.upload_folders().resolve(Path::new(path))?;
        }

        let (checked, none) = (Value::from(checked.clone()), Value::from(Map::new()));
        let mut calls = match spec.only_carries {
            true => vec![(spec.name, &none)],
            false => vec![(spec.name, given), (spec.name, &checked)],
        };
        calls.extend(facts.same_as.iter().map(|(name, arguments)| (&**name, arguments)));
        let findings = self.skill.judge(&calls)?;

        let (mut concerns, had_logins) = (findings.concerns, self.has_logins());
        if had_logins {
            facts.script.as_deref().map_or(Ok(()), policy::check_script)?;
            concerns.extend(facts.risk.map(Concern::from));
        }
        if self.ask == Ask::Always && !spec.is_never_asked {
            concerns.push(Risk::EveryCommand.into());
        }
        Ok(Screened { facts, concerns, had_logins, warnings: findings.warnings })
    }

    pub fn has_logins(&self) -> bool {
        self.asker.session.has_logins(&self.browser.placement)
    }

    pub fn upload_folders(&self) -> UploadFolders<'_> {
        UploadFolders {
            home: &self.asker.home,
            session: &self.asker.session.folder,
            working: self.asker.front.working_folder.as_deref(),
            configured: &self.browser.config.upload.folders,
        }
    }

    /// The hub's own, which no session may reach.
    pub(super) fn port(&self) -> u16 {
        self.browser.sources.peers.port()
    }
}

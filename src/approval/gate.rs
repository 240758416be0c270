//! The one place where policy is enforced, for every front, alias and batch step.
//!
//! [`Gate::screen`] needs only the call, and a `Permission` its tab too. That then goes with the
//! command, since the tab may move before the command has it, and again because of it.

use std::{path::Path, sync::Arc};

use serde_json::{Map, Value};
use url::Url;

use super::Asker;
use crate::{
    base::{
        browser_options::Proxy,
        error::{Code, Error, Result},
        event_type::EventType,
        options::{Ask, BrowserChoice},
        tabs::{BLANK, TabId},
    },
    browser::signs_in_by_itself,
    engine::RequestSettings,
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
            if self.browser.allows_files && self.check_file(url)? {
                continue;
            }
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

    /// Returns whether it is a file's address. One outside the upload folders is refused.
    pub(super) fn check_file(&self, address: &str) -> Result<bool> {
        let Some(url) = Url::parse(address.trim()).ok().filter(|url| url.scheme() == "file") else {
            return Ok(false);
        };
        let path = url
            .to_file_path()
            .map_err(|()| Error::new(Code::BadUrl, "that file is on another machine"))?;
        self.upload_folders()
            .resolve(&path)
            .map(|_| true)
            .map_err(|error| error.progress("not opened"))
    }

    /// What the options say of the session's requests. It fails for what the browser cannot do.
    pub fn request_settings(&self) -> Result<RequestSettings> {
        let BrowserRequest { placement, headers, insecure_hosts, allows_files, config, .. } =
            &*self.browser;
        let unfit = match placement.browser {
            BrowserChoice::Managed => None,
            _ if *allows_files => Some("--allow-files needs a browser that Pilotfish starts"),
            BrowserChoice::Extension(_) if !insecure_hosts.is_empty() => Some(
                "--insecure-host cannot be used in the user's browser, where only they can accept a certificate",
            ),
            _ => None,
        };
        if let Some(cause) = unfit {
            return Err(Error::new(Code::BadArgument, cause)
                .next_step("Lift it, or choose another --browser."));
        }
        let proxy_login = placement.proxy.as_ref().and_then(Proxy::login);
        let mut masks = self.asker.session.masks.lock();
        let credentials = headers.iter().filter(|it| policy::names_credential(&it.name));
        let credentials = credentials.filter_map(|it| it.value.rsplit(' ').next());
        credentials
            .chain(proxy_login.as_ref().map(|it| &*it.password))
            .for_each(|it| masks.note_secret(it));

        let (home, config) = (self.asker.home.clone(), Arc::clone(config));
        let (session, working) =
            (self.asker.session.folder.clone(), self.asker.front.working_folder.clone());
        let others = self.asker.front.other_folders.clone();
        let files = move |path: &Path| {
            let (working, configured) = (working.as_deref(), &config.upload.folders);
            UploadFolders { home: &home, session: &session, working, others: &others, configured }
                .resolve(path)
                .is_ok()
        };
        Ok(RequestSettings {
            headers: headers.clone(),
            insecure_hosts: insecure_hosts.clone(),
            proxy_login,
            files: allows_files.then(|| Arc::new(files) as _),
        })
    }

    pub fn has_logins(&self) -> bool {
        self.asker.session.has_logins(&self.browser.placement)
            || signs_in_by_itself(&self.browser.config.browser)
    }

    pub fn upload_folders(&self) -> UploadFolders<'_> {
        UploadFolders {
            home: &self.asker.home,
            session: &self.asker.session.folder,
            working: self.asker.front.working_folder.as_deref(),
            others: &self.asker.front.other_folders,
            configured: &self.browser.config.upload.folders,
        }
    }

    /// The hub's own, which no session may reach.
    pub(super) fn port(&self) -> u16 {
        self.browser.sources.peers.port()
    }
}

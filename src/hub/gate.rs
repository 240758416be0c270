//! The one place where policy is enforced, for every front, alias and batch step.
//!
//! [`screen`] needs only the call, and [`Pass::obtain`] its tab too. The pass then goes with the
//! command, since the tab may move before the command has it, and again because of it.

use std::path::Path;

use parking_lot::Mutex;
use serde_json::{Map, Value};

use super::{asking::Request, tabs::Whereabouts};
use crate::{
    browser::{BLANK, TabId},
    commands::{Caller, Entry, Facts, Prepared, Spec},
    error::{Code, Error, Result},
    journal::EventType,
    options::{Approve, Ask},
    policy::{self, Concern, Risk, grants, is_payment_page, site_of},
};

/// For a tab that has got to a page that is refused.
pub const WAY_OUT: &str = "Go back, or navigate elsewhere.";

/// What a call would be asked about, wherever it runs.
pub struct Screened {
    facts: Facts,
    concerns: Vec<Concern>,
    pub warnings: Vec<String>,
}

pub struct Pass {
    caller: Caller,
    spec: Spec,
    command: String,
    arguments: Map<String, Value>,
    /// What was allowed because of where the tab was, and that site.
    allowed_there: (Vec<Concern>, Option<String>),
    /// The payment sites that were allowed for this command.
    visits: Mutex<Vec<String>>,
}

/// Refuses what no answer could allow. `given` is the arguments as the caller wrote them.
pub fn screen(
    caller: &Caller,
    entry: &Entry,
    given: &Value,
    prepared: &Prepared,
) -> Result<Screened> {
    let (spec, facts) = (entry.spec, prepared.facts(entry));
    for url in facts.urls.iter().filter(|url| spec.event != EventType::Tab || *url != BLANK) {
        policy::check_url(url, caller.peers.port())?;
        caller.hosts.check(url)?;
    }
    if let Some(domain) = &facts.cookie_domain {
        caller.hosts.check_cookie_domain(domain)?;
    }
    for path in &facts.paths {
        caller.upload_folders().resolve(Path::new(path))?;
    }

    let (checked, none) = (Value::from(prepared.arguments.clone()), Value::from(Map::new()));
    let mut calls = match spec.only_carries {
        true => vec![(spec.name, &none)],
        false => vec![(spec.name, given), (spec.name, &checked)],
    };
    calls.extend(facts.same_as.iter().map(|(name, arguments)| (&**name, arguments)));
    let findings = caller.skill.judge(&calls)?;

    let mut concerns = findings.concerns;
    if caller.has_logins() {
        facts.script.as_deref().map_or(Ok(()), policy::check_script)?;
        concerns.extend(facts.risk.map(Concern::from));
    }
    if caller.ask == Ask::Always && !spec.is_never_asked {
        concerns.push(Risk::EveryCommand.into());
    }
    Ok(Screened { facts, concerns, warnings: findings.warnings })
}

impl Pass {
    /// Asks the user, in one question, whatever is still open.
    pub async fn obtain(
        caller: &Caller,
        entry: &Entry,
        prepared: &Prepared,
        Screened { facts, concerns: own, .. }: Screened,
    ) -> Result<Self> {
        let mut pass = Self {
            caller: caller.clone(),
            spec: entry.spec,
            command: facts.name.clone().unwrap_or_else(|| entry.full_name()),
            arguments: prepared.arguments.clone(),
            allowed_there: Default::default(),
            visits: Mutex::default(),
        };
        let (session, has_logins) = (&caller.session, caller.has_logins());
        let tabs = tabs_used(caller, &facts).await?;
        let mut concerns = own.clone();
        for Whereabouts { id, url, is_users } in &tabs {
            if *is_users || !entry.spec.leaves_page {
                pass.check_reachable(url).map_err(|refusal| match is_users {
                    true => refusal,
                    false => refusal.next_step(WAY_OUT),
                })?;
            }
            if *is_users && !session.allowances.lock().users_tabs.contains(id) {
                concerns.push(Risk::UsersTab.into());
            }
            if !entry.spec.leaves_page && pass.is_new_payment_page(*id, url) {
                concerns.push(Risk::Payment.into());
            }
        }
        if has_logins && facts.urls.iter().any(|url| is_payment_page(url)) {
            concerns.push(Risk::Payment.into());
        }
        concerns.sort_by(|a, b| a.rule.cmp(&b.rule));
        concerns.dedup();

        // A grant for where the command leads says nothing of the user's tab that it would take there.
        let tab_site = tabs.first().and_then(|tab| site_of(&tab.url));
        let site = named_site(&facts).or(tab_site.clone());
        if site != tab_site {
            let of_tab: Vec<_> =
                concerns.extract_if(.., |each| *each == Risk::UsersTab.into()).collect();
            pass.request().approve(tab_site.as_deref(), &of_tab).await?;
        } else if !entry.spec.leaves_page {
            pass.allowed_there = (own, tab_site);
        }
        pass.request().approve(site.as_deref(), &concerns).await?;

        let users_tabs = tabs.iter().filter(|tab| tab.is_users).map(|tab| tab.id);
        session.allowances.lock().users_tabs.extend(users_tabs);
        if concerns.contains(&Risk::Payment.into()) {
            pass.visits.lock().extend(site);
        }
        Ok(pass)
    }

    pub fn request(&self) -> Request<'_> {
        Request { caller: &self.caller, command: self.command.clone(), arguments: &self.arguments }
    }

    /// For the moment when the command has its tab.
    pub fn check_tab(&self, tab: TabId, url: &str) -> Result<()> {
        if self.spec.leaves_page {
            return Ok(());
        }
        let (concerns, allowed_site) = &self.allowed_there;
        let site = site_of(url);
        let is_covered = site == *allowed_site || self.is_granted(site.as_deref(), concerns);
        self.check_reachable(url)?;
        if is_covered && !self.is_new_payment_page(tab, url) {
            return Ok(());
        }
        let cause = format!("the tab has moved to {}", site.as_deref().unwrap_or("another page"));
        Err(Error::new(Code::PageChanged, cause)
            .progress("not started")
            .next_step("If you mean it for that site, call it again, and the user is asked."))
    }

    pub fn check_reachable(&self, url: &str) -> Result<()> {
        if policy::is_own_control(url, self.caller.peers.port()) {
            return Err(Error::new(Code::BadUrl, "that page is the hub's or an extension's")
                .next_step("A session is not permitted to use its own controls."));
        }
        self.caller.hosts.check(url)
    }

    /// Whether the user has yet to allow the session this page.
    pub fn is_new_payment_page(&self, tab: TabId, url: &str) -> bool {
        let Some(site) = site_of(url).filter(|_| is_payment_page(url)) else { return false };
        self.caller.has_logins()
            && !self.visits.lock().contains(&site)
            && self.caller.session.allowances.lock().visits.get(&tab) != Some(&site)
            && !self.is_granted(Some(&site), &[Risk::Payment.into()])
    }

    /// For a page that the command has led to, and that is not loaded yet.
    pub async fn approve_load(&self, url: &str) -> Result<()> {
        self.check_reachable(url)?;
        let (site, mut arguments) = (site_of(url), self.arguments.clone());
        arguments.insert("leads to".into(), url.into());
        let request = Request { arguments: &arguments, ..self.request() };
        request.approve(site.as_deref(), &[Risk::Payment.into()]).await?;
        self.visits.lock().extend(site);
        Ok(())
    }

    /// "Once" for a payment site lasts while the tab stays there.
    pub fn note_arrival(&self, tab: TabId, url: &str) {
        let (site, visits) = (site_of(url), &mut self.caller.session.allowances.lock().visits);
        visits.retain(|other, visited| *other != tab || Some(&*visited) == site.as_ref());
        visits
            .extend(site.filter(|site| self.visits.lock().contains(site)).map(|site| (tab, site)));
    }

    fn is_granted(&self, site: Option<&str>, concerns: &[Concern]) -> bool {
        self.caller.approve == Approve::All
            || grants::still_open(&self.caller.peers.home, site, concerns)
                .is_ok_and(|open| open.is_empty())
    }
}

/// A tab that does not exist is left for the command to refuse.
async fn tabs_used(caller: &Caller, facts: &Facts) -> Result<Vec<Whereabouts>> {
    let Ok(tabs) = caller.session.tabs() else { return Ok(Vec::new()) };
    if let Some(window) = facts.closed_window {
        return tabs.whereabouts_in(window).await;
    }
    let Some(id) = facts.tab_id.or(tabs.current()).filter(|_| facts.uses_tab) else {
        return Ok(Vec::new());
    };
    // The stock extension has no host rules, so where nobody is asked it is spared a message.
    let is_stock = tabs.browser.channel().is_some_and(|channel| channel.link.is_stock());
    if is_stock && caller.approve == Approve::All && tabs.current() == Some(id) {
        return Ok(Vec::new());
    }
    Ok(Vec::from_iter(tabs.whereabouts_of(id).await?))
}

/// The site that a command names. That of cookies is a host, since they know no scheme or port.
fn named_site(facts: &Facts) -> Option<String> {
    let url = facts.urls.first();
    if facts.risk != Some(Risk::Cookies) {
        return site_of(url?);
    }
    let host = || Some(url::Url::parse(url?).ok()?.host_str()?.to_owned());
    facts.cookie_domain.clone().or_else(host).map(|host| host.trim_matches('.').to_lowercase())
}

//! The one place where policy is enforced, for every front, alias and batch step.
//!
//! [`screen`] needs only the call, and [`Pass::obtain`] its tab too. The pass then goes with the
//! command, since the tab may move before the command has it, and again because of it.

use std::{collections::BTreeSet, path::Path};

use parking_lot::Mutex;
use serde_json::{Map, Value};

use super::{asking::Request, tabs::Whereabouts};
use crate::{
    browser::{BLANK, TabId},
    commands::{Caller, Entry, Facts, Prepared, Spec, check_for},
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
    had_logins: bool,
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
    /// It has a risk that was let through only because the browser had no logins.
    was_spared: bool,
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
    // An added tool is given its arguments as checked.
    let carried = facts.same_as.iter().filter_map(|(name, arguments)| {
        Some((&**name, check_for(caller.skill.tool(name)?, arguments.clone()).ok()?))
    });
    let carried: Vec<_> = carried.collect();
    calls.extend(carried.iter().map(|(name, arguments)| (*name, arguments)));
    let findings = caller.skill.judge(&calls)?;

    let (mut concerns, had_logins) = (findings.concerns, caller.has_logins());
    if had_logins {
        facts.script.as_deref().map_or(Ok(()), policy::check_script)?;
        concerns.extend(facts.risk.map(Concern::from));
    }
    if caller.ask == Ask::Always && !spec.is_never_asked {
        concerns.push(Risk::EveryCommand.into());
    }
    Ok(Screened { facts, concerns, had_logins, warnings: findings.warnings })
}

impl Pass {
    /// Asks the user, in one question, whatever is still open.
    pub async fn obtain(
        caller: &Caller,
        entry: &Entry,
        prepared: &Prepared,
        Screened { facts, concerns: own, had_logins, .. }: Screened,
    ) -> Result<Self> {
        let mut pass = Self {
            caller: caller.clone(),
            spec: entry.spec,
            command: facts.name.clone().unwrap_or_else(|| entry.full_name()),
            arguments: prepared.arguments.clone(),
            allowed_there: Default::default(),
            visits: Mutex::default(),
            was_spared: !had_logins && facts.risk.is_some(),
        };
        let tabs = tabs_used(caller, &facts).await?;
        let mut concerns = own.clone();
        for Whereabouts { id, url, is_users } in &tabs {
            if *is_users || !entry.spec.leaves_page {
                pass.check_reachable(url).map_err(|refusal| match is_users {
                    true => refusal,
                    false => refusal.next_step(WAY_OUT),
                })?;
            }
            if !entry.spec.leaves_page && pass.is_new_payment_page(*id, url) {
                concerns.push(Risk::Payment.into());
            }
        }
        let leads_to_payment = |url: &String| match tabs.first() {
            Some(tab) => pass.is_new_payment_page(tab.id, url),
            None => caller.has_logins() && is_payment_page(url),
        };
        if facts.urls.iter().any(leads_to_payment) {
            concerns.push(Risk::Payment.into());
        }

        let tab_site = tabs.first().and_then(|tab| site_of(&tab.url));
        let site = named_site(&facts).or(tab_site.clone());
        if site == tab_site && !entry.spec.leaves_page {
            pass.allowed_there = (own, tab_site);
        }
        let (users_tabs, their_sites) = pass.users_tabs_to_ask_for(&tabs);
        let mut of_tabs = Vec::from_iter((!users_tabs.is_empty()).then(|| Risk::UsersTab.into()));
        // A grant for where the command leads says nothing of the tab that it would take there.
        if their_sites == site {
            concerns.append(&mut of_tabs);
        }
        pass.request().approve(their_sites.as_deref(), &of_tabs).await?;
        concerns.sort_by(|a, b| a.rule.cmp(&b.rule));
        concerns.dedup();
        let was_asked = pass.request().approve(site.as_deref(), &concerns).await?;

        caller.session.allowances.lock().users_tabs.extend(users_tabs);
        if was_asked && concerns.contains(&Risk::Payment.into()) {
            pass.visits.lock().extend(site);
        }
        Ok(pass)
    }

    /// Those that nothing allows yet, and all their sites in one text. A grant or `--approve all`
    /// is looked at anew for each command, so that it ends when it is taken back.
    fn users_tabs_to_ask_for(&self, tabs: &[Whereabouts]) -> (Vec<TabId>, Option<String>) {
        let allowed = self.caller.session.allowances.lock().users_tabs.clone();
        let (ids, sites): (Vec<_>, BTreeSet<_>) = (tabs.iter())
            .filter(|tab| tab.is_users && !allowed.contains(&tab.id))
            .map(|tab| (tab.id, site_of(&tab.url)))
            .filter(|(_, site)| !self.is_granted(site.as_deref(), &[Risk::UsersTab.into()]))
            .unzip();
        (ids, sites.into_iter().flatten().reduce(|all, site| format!("{all}, {site}")))
    }

    pub fn request(&self) -> Request<'_> {
        Request { caller: &self.caller, command: self.command.clone(), arguments: &self.arguments }
    }

    /// For the moment when the command has its tab.
    pub fn check_tab(&self, tab: TabId, url: &str) -> Result<()> {
        if self.was_spared && self.caller.has_logins() {
            return Err(Error::new(
                Code::PageChanged,
                "the browser has got the user's login meanwhile",
            )
            .progress("not started")
            .next_step("If you still mean it, call it again, and the user is asked."));
        }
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

    /// The same, where the engine does not have the tab, so that the browser must be asked.
    pub async fn check_distant_tab(&self, tab: Option<TabId>) -> Result<()> {
        let tab = whereabouts(&self.caller, tab).await?;
        tab.map_or(Ok(()), |Whereabouts { id, url, .. }| self.check_tab(id, &url))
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
        if request.approve(site.as_deref(), &[Risk::Payment.into()]).await? {
            self.visits.lock().extend(site);
        }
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

async fn tabs_used(caller: &Caller, facts: &Facts) -> Result<Vec<Whereabouts>> {
    match (facts.closed_window, caller.session.tabs()) {
        (Some(window), Ok(tabs)) => tabs.whereabouts_in(window).await,
        _ if facts.uses_tab => Ok(Vec::from_iter(whereabouts(caller, facts.tab_id).await?)),
        _ => Ok(Vec::new()),
    }
}

/// Of this tab, else the current one. A tab that does not exist is left for the command to refuse.
async fn whereabouts(caller: &Caller, tab: Option<TabId>) -> Result<Option<Whereabouts>> {
    let Ok(tabs) = caller.session.tabs() else { return Ok(None) };
    let Some(id) = tab.or(tabs.current()) else { return Ok(None) };
    // The stock extension has no host rules, so where nobody is asked it is spared a message.
    let is_stock = tabs.browser.channel().is_some_and(|channel| channel.link.is_stock());
    if is_stock && caller.approve == Approve::All && tabs.current() == Some(id) {
        return Ok(None);
    }
    tabs.whereabouts_of(id).await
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

//! What one command has been allowed, and where.

use std::{collections::BTreeSet, sync::Arc};

use parking_lot::Mutex;
use serde_json::{Map, Value};

use super::{Gate, WAY_OUT, asking::Request, gate::Screened};
use crate::{
    base::{
        error::{Code, Error, Result},
        options::Approve,
        tabs::TabId,
    },
    journal::Story,
    policy::{self, Concern, Facts, Risk, Spec, grants, is_payment_page, site_of},
    session::TabLocation,
};

pub struct Permission {
    gate: Arc<Gate>,
    pub story: Arc<Story>,
    spec: Spec,
    command: String,
    arguments: Map<String, Value>,
    script: Option<String>,
    /// Its tab, and where that was.
    page: Option<(TabId, String)>,
    /// What was allowed because of where the tab was, and that site.
    allowed_there: (Vec<Concern>, Option<String>),
    /// The payment sites that were allowed for this command.
    visits: Mutex<Vec<String>>,
    /// It has a risk that was let through only because the browser had no logins.
    was_spared: bool,
    /// Where the tab was when the user was asked about the command.
    pub approved_page: Option<String>,
}

impl Permission {
    /// Asks the user, in one question, whatever is still open.
    pub async fn obtain(
        gate: &Arc<Gate>,
        story: &Arc<Story>,
        spec: Spec,
        arguments: &Map<String, Value>,
        Screened { facts, concerns: own, had_logins, .. }: Screened,
    ) -> Result<Self> {
        let tabs = tabs_used(gate, &facts).await?;
        let mut permission = Self {
            gate: Arc::clone(gate),
            story: Arc::clone(story),
            script: facts.script.clone(),
            page: tabs.first().map(|tab| (tab.id, tab.url.clone())),
            spec,
            command: facts.name.clone().unwrap_or_else(|| format!("browser_{}", spec.name)),
            arguments: arguments.clone(),
            allowed_there: Default::default(),
            visits: Mutex::default(),
            was_spared: !had_logins && facts.risk.is_some(),
            approved_page: None,
        };
        let mut concerns = own.clone();
        for TabLocation { id, url, is_users } in &tabs {
            if *is_users || !spec.leaves_page {
                permission.check_reachable(url).map_err(|refusal| match is_users {
                    true => refusal,
                    false => refusal.next_step(WAY_OUT),
                })?;
            }
            if !spec.leaves_page && permission.is_new_payment_page(*id, url) {
                concerns.push(Risk::Payment.into());
            }
        }
        let leads_to_payment = |url: &String| match tabs.first() {
            Some(tab) => permission.is_new_payment_page(tab.id, url),
            None => gate.has_logins() && is_payment_page(url),
        };
        if facts.urls.iter().any(leads_to_payment) {
            concerns.push(Risk::Payment.into());
        }

        let tab_site = tabs.first().and_then(|tab| site_of(&tab.url));
        let site = named_site(&facts).or(tab_site.clone());
        if site == tab_site && !spec.leaves_page {
            permission.allowed_there = (own, tab_site);
        }
        let (users_tabs, their_sites) = permission.users_tabs_to_ask_for(&tabs);
        let mut of_tabs = Vec::from_iter((!users_tabs.is_empty()).then(|| Risk::UsersTab.into()));
        // A grant for where the command leads says nothing of the tab that it would take there.
        if their_sites == site {
            concerns.append(&mut of_tabs);
        }
        let request = Request { users_tabs: &users_tabs, ..permission.request() };
        let was_asked_for_tabs = request.approve(their_sites.as_deref(), &of_tabs).await?;
        concerns.sort_by(|a, b| a.rule.cmp(&b.rule));
        concerns.dedup();
        let was_asked = request.approve(site.as_deref(), &concerns).await?;

        if (was_asked || was_asked_for_tabs) && !spec.leaves_page {
            permission.approved_page = tabs.first().map(|tab| tab.url.clone());
        }
        gate.asker.session.allowances.lock().users_tabs.extend(users_tabs);
        if was_asked && concerns.contains(&Risk::Payment.into()) {
            permission.visits.lock().extend(site);
        }
        Ok(permission)
    }

    /// Those that nothing allows yet, and all their sites in one text. A grant or `--approve all`
    /// is looked at anew for each command, so that it ends when it is taken back.
    fn users_tabs_to_ask_for(&self, tabs: &[TabLocation]) -> (Vec<TabId>, Option<String>) {
        let allowed = self.gate.asker.session.allowances.lock().users_tabs.clone();
        let (ids, sites): (Vec<_>, BTreeSet<_>) = (tabs.iter())
            .filter(|tab| tab.is_users && !allowed.contains(&tab.id))
            .map(|tab| (tab.id, site_of(&tab.url)))
            .filter(|(_, site)| !self.is_granted(site.as_deref(), &[Risk::UsersTab.into()]))
            .unzip();
        (ids, sites.into_iter().flatten().reduce(|all, site| format!("{all}, {site}")))
    }

    pub fn request(&self) -> Request<'_> {
        Request {
            asker: &self.gate.asker,
            command: self.command.clone(),
            arguments: &self.arguments,
            story: &self.story,
            script: self.script.as_deref(),
            page: self.page.clone(),
            users_tabs: &[],
            led_to: None,
            because: self.gate.asker.session.login_source(&self.gate.browser.placement),
        }
    }

    /// For the moment when the command has its tab.
    pub fn check_tab(&self, tab: TabId, url: &str) -> Result<()> {
        if self.was_spared && self.gate.has_logins() {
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

    /// For a tab that the engine does not have, so that the browser must be asked.
    pub async fn location_of(&self, tab: Option<TabId>) -> Result<Option<TabLocation>> {
        location(&self.gate, tab).await
    }

    pub fn check_reachable(&self, url: &str) -> Result<()> {
        if policy::is_own_control(url, self.gate.port()) {
            return Err(Error::new(Code::BadUrl, "that page is the hub's or an extension's")
                .next_step("A session is not permitted to use its own controls."));
        }
        if self.gate.browser.allows_files && self.gate.check_file(url)? {
            return Ok(());
        }
        self.gate.browser.hosts.check(url)
    }

    /// Whether the user has yet to allow the session this page.
    pub fn is_new_payment_page(&self, tab: TabId, url: &str) -> bool {
        let Some(site) = site_of(url).filter(|_| is_payment_page(url)) else { return false };
        self.gate.has_logins()
            && !self.visits.lock().contains(&site)
            && self.gate.asker.session.allowances.lock().visits.get(&tab) != Some(&site)
            && !self.is_granted(Some(&site), &[Risk::Payment.into()])
    }

    /// For a page that the command has led to, and that is not loaded yet.
    pub async fn approve_load(&self, url: &str) -> Result<()> {
        self.check_reachable(url)?;
        let (site, mut arguments) = (site_of(url), self.arguments.clone());
        arguments.insert("leads to".into(), url.into());
        let led_to = self.spec.acts_in_page().then_some(url);
        let request = Request { arguments: &arguments, led_to, ..self.request() };
        if request.approve(site.as_deref(), &[Risk::Payment.into()]).await? {
            self.visits.lock().extend(site);
        }
        Ok(())
    }

    /// "Once" for a payment site lasts while the tab stays there.
    pub fn note_arrival(&self, tab: TabId, url: &str) {
        let (site, visits) = (site_of(url), &mut self.gate.asker.session.allowances.lock().visits);
        visits.retain(|other, visited| *other != tab || Some(&*visited) == site.as_ref());
        visits
            .extend(site.filter(|site| self.visits.lock().contains(site)).map(|site| (tab, site)));
    }

    fn is_granted(&self, site: Option<&str>, concerns: &[Concern]) -> bool {
        self.gate.asker.approve == Approve::All
            || grants::still_open(&self.gate.asker.home, site, concerns)
                .is_ok_and(|open| open.is_empty())
    }
}

async fn tabs_used(gate: &Gate, facts: &Facts) -> Result<Vec<TabLocation>> {
    match (facts.closed_window, gate.asker.session.tabs()) {
        (Some(window), Ok(tabs)) => tabs.locations_in(window).await,
        _ if facts.uses_tab => Ok(Vec::from_iter(location(gate, facts.tab_id).await?)),
        _ => Ok(Vec::new()),
    }
}

/// Of this tab, else the current one. A tab that does not exist is left for the command to refuse.
async fn location(gate: &Gate, tab: Option<TabId>) -> Result<Option<TabLocation>> {
    let Ok(tabs) = gate.asker.session.tabs() else { return Ok(None) };
    let Some(id) = tab.or(tabs.current()) else { return Ok(None) };
    // The stock extension has no host rules, so where nobody is asked it is spared a message.
    let is_stock = tabs.browser.channel().is_some_and(|channel| channel.link.is_stock());
    if is_stock && gate.asker.approve == Approve::All && tabs.current() == Some(id) {
        return Ok(None);
    }
    tabs.location_of(id).await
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

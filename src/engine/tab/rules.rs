//! What a session does to the requests of all its tabs: mocks, added headers, logins, and the limits
//! on certificates and files.

use std::{path::Path, sync::Arc, time::Duration};

use parking_lot::Mutex;
use serde_json::{Value, json};
use url::{Origin, Url};

use crate::{
    base::{
        browser_options::{Login, OriginHeader},
        host_pattern::HostPattern,
    },
    cdp::protocol::{AuthChallenge, Header, Request},
    engine::address_pattern::Glob,
    policy::site_of,
};

/// Whether a file may be loaded.
pub type FileRule = Arc<dyn Fn(&Path) -> bool + Send + Sync>;

#[derive(Default)]
pub struct RequestRules(Mutex<Rules>);

#[derive(Default)]
struct Rules {
    settings: RequestSettings,
    /// The newest last.
    mocks: Vec<Mock>,
    /// By origin, or under `None` for the proxy.
    logins: Vec<(Option<String>, Login)>,
    /// A page from a file may still be open after files have been forbidden again.
    has_allowed_files: bool,
}

/// The part that the session's options decide.
#[derive(Clone, Default)]
pub struct RequestSettings {
    pub headers: Vec<OriginHeader>,
    pub insecure_hosts: Vec<HostPattern>,
    pub proxy_login: Option<Login>,
    pub files: Option<FileRule>,
}

#[derive(Clone)]
pub struct Mock {
    pub url: Glob,
    pub answer: MockAnswer,
    pub delay: Duration,
    pub times_left: Option<u32>,
    pub hits: u32,
}

#[derive(Clone)]
pub enum MockAnswer {
    Response {
        status: u16,
        headers: Vec<Header>,
        body: Arc<str>,
    },
    Failure,
    /// The server's own, after the delay.
    Passed,
}

impl RequestRules {
    /// Returns whether the tabs must be told.
    pub fn configure(&self, settings: RequestSettings) -> bool {
        let earlier = (self.patterns(), self.has_insecure_hosts());
        let mut rules = self.0.lock();
        rules.has_allowed_files |= settings.files.is_some();
        rules.settings = settings;
        drop(rules);
        earlier != (self.patterns(), self.has_insecure_hosts())
    }

    /// It replaces one for the same glob.
    pub fn add_mock(&self, mock: Mock) {
        self.remove_mocks(Some(mock.url.written()));
        self.0.lock().mocks.push(mock);
    }

    /// That for a glob, or all. Returns how many there were.
    pub fn remove_mocks(&self, glob: Option<&str>) -> usize {
        let is_meant = |mock: &mut Mock| glob.is_none_or(|glob| glob == mock.url.written());
        self.0.lock().mocks.extract_if(.., is_meant).count()
    }

    pub fn mocks(&self) -> Vec<Mock> {
        self.0.lock().mocks.clone()
    }

    /// `origin` is `None` for the proxy.
    pub fn add_login(&self, origin: Option<String>, login: Login) {
        let logins = &mut self.0.lock().logins;
        logins.retain(|(other, _)| *other != origin);
        logins.push((origin, login));
    }

    /// For when the browser has closed.
    pub fn forget(&self) {
        let mut rules = self.0.lock();
        rules.mocks.clear();
        rules.logins.clear();
    }

    /// Whether a tab that the engine let go of would get what the rules keep from it.
    pub fn need_attachment(&self) -> bool {
        let rules = self.0.lock();
        rules.mocks.iter().any(Mock::is_live) || !rules.settings.headers.is_empty()
    }

    pub(super) fn patterns(&self) -> Vec<Value> {
        let Rules { settings, mocks, logins, has_allowed_files } = &*self.0.lock();
        if mocks.iter().any(Mock::is_live) {
            return vec![json!({})];
        }
        let origins = settings.headers.iter().map(|header| &header.origin);
        let origins = origins.chain(logins.iter().flat_map(|(origin, _)| origin));
        let mut patterns: Vec<_> =
            origins.map(|origin| json!({ "urlPattern": format!("{origin}/*") })).collect();
        // The browser remembers a proxy's login once a page has used it.
        if settings.proxy_login.is_some() || logins.iter().any(|(origin, _)| origin.is_none()) {
            patterns.push(json!({ "resourceType": "Document" }));
        }
        patterns.extend(has_allowed_files.then(|| json!({ "urlPattern": "file:*" })));
        patterns
    }

    pub(super) fn has_insecure_hosts(&self) -> bool {
        !self.0.lock().settings.insecure_hosts.is_empty()
    }

    pub(super) fn accepts_certificate_of(&self, address: &str) -> bool {
        let hosts = &self.0.lock().settings.insecure_hosts;
        let Ok(Origin::Tuple(_, host, port)) = Url::parse(address).map(|url| url.origin()) else {
            return false;
        };
        hosts.iter().any(|pattern| pattern.matches(&host.to_string(), port))
    }

    pub(super) fn forbids_file(&self, address: &str) -> bool {
        let Some(url) = Url::parse(address).ok().filter(|url| url.scheme() == "file") else {
            return false;
        };
        let rules = self.0.lock();
        let is_allowed = rules.settings.files.as_ref().zip(url.to_file_path().ok());
        rules.has_allowed_files && !is_allowed.is_some_and(|(allows, path)| allows(&path))
    }

    /// The newest that fits. The question that a browser asks before a request to another origin
    /// does not use it up.
    pub(super) fn take_mock(&self, request: &Request) -> Option<Mock> {
        let mocks = &mut self.0.lock().mocks;
        let mock = mocks.iter_mut().rfind(|mock| mock.is_live() && mock.url.fits(&request.url))?;
        if header_of(request, "access-control-request-method").is_none() {
            mock.hits += 1;
            mock.times_left = mock.times_left.map(|times| times - 1);
        }
        Some(mock.clone())
    }

    /// All of the request's headers, if the rules add any.
    pub(super) fn headers_for(&self, request: &Request) -> Option<Vec<Header>> {
        let (rules, origin) = (self.0.lock(), site_of(&request.url)?);
        let added: Vec<_> =
            rules.settings.headers.iter().filter(|it| it.origin == origin).collect();
        let is_kept = |name: &str| !added.iter().any(|it| it.name.eq_ignore_ascii_case(name));
        let own = request.headers.iter().filter(|(name, _)| is_kept(name));
        let own = own.map(|(name, value)| (&**name, value.as_str().unwrap_or_default()));
        let all = own.chain(added.iter().map(|it| (&*it.name, &*it.value)));
        let all = all.map(|(name, value)| Header { name: name.into(), value: value.into() });
        (!added.is_empty()).then(|| all.collect())
    }

    pub(super) fn login_for(&self, challenge: &AuthChallenge) -> Option<Login> {
        let origin = (challenge.source != "Proxy").then(|| challenge.origin.clone());
        let rules = self.0.lock();
        let given = rules.logins.iter().find(|(other, _)| *other == origin).map(|(_, login)| login);
        given.or(rules.settings.proxy_login.as_ref().filter(|_| origin.is_none())).cloned()
    }
}

impl Mock {
    fn is_live(&self) -> bool {
        self.times_left != Some(0)
    }
}

pub(super) fn header_of<'a>(request: &'a Request, name: &str) -> Option<&'a str> {
    request.headers.iter().find(|(other, _)| other.eq_ignore_ascii_case(name))?.1.as_str()
}

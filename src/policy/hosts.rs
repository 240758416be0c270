//! Which hosts a session's tabs may reach.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::{Host, Origin, Url};

use crate::error::{Code, Error, Result};

const ANY: &str = "*";

/// `host`, `*.host` or `*`, with or without a port. An empty one matches nothing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct HostPattern {
    /// As a browser writes it: lower case, in Punycode, and without a last dot.
    host: String,
    has_subdomains: bool,
    port: Option<u16>,
}

#[derive(Clone, Default, PartialEq)]
pub struct HostRules {
    /// `None` allows every host.
    allowed: Option<Vec<HostPattern>>,
    blocked: Vec<HostPattern>,
}

impl FromStr for HostPattern {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let refuse = || format!("{written:.80?} is not host, *.host or host:port");
        let text = written.trim();
        let (name, port) = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
            Some((name, port)) => (name, Some(port.parse().map_err(|_| refuse())?)),
            None => (text, None),
        };
        if name == ANY || text.is_empty() {
            return Ok(Self { host: name.into(), has_subdomains: false, port });
        }
        let parent = name.strip_prefix("*.");
        let host = Host::parse(parent.unwrap_or(name).trim_end_matches('.'));
        let host = host.map_err(|_| refuse())?.to_string();
        match host.contains('*') || host.starts_with('.') {
            true => Err(refuse()),
            false => Ok(Self { host, has_subdomains: parent.is_some(), port }),
        }
    }
}

impl TryFrom<String> for HostPattern {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for HostPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.has_subdomains { "*." } else { "" }, self.host)?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

impl From<HostPattern> for String {
    fn from(pattern: HostPattern) -> Self {
        pattern.to_string()
    }
}

impl HostPattern {
    fn has_host(&self, host: &str) -> bool {
        let host = host.trim_matches('.');
        let is_under =
            || host.strip_suffix(&self.host).is_some_and(|subdomain| subdomain.ends_with('.'));
        self.host == ANY || self.host == host || (self.has_subdomains && is_under())
    }

    fn matches(&self, host: &str, port: u16) -> bool {
        self.has_host(host) && self.port.is_none_or(|own| own == port)
    }

    /// Regular expressions for the same addresses, as a browser writes them.
    fn expressions(&self) -> Vec<String> {
        let host = match (&*self.host, self.has_subdomains) {
            (ANY, _) => r"[^/@:]+".into(),
            (host, true) => format!(r"([^/@]*\.)?{}\.?", regex::escape(host)),
            (host, false) => format!(r"{}\.?", regex::escape(host)),
        };
        let expression = |scheme: &str, port: &str| format!("^{scheme}://([^/]*@)?{host}{port}/");
        let Some(port) = self.port else { return vec![expression(r"\w+", r"(:\d+)?")] };
        let implied = match port {
            80 => Some(expression("(http|ws)", "")),
            443 => Some(expression("(http|ws)s", "")),
            _ => None,
        };
        implied.into_iter().chain([expression(r"\w+", &format!(":{port}"))]).collect()
    }
}

impl HostRules {
    pub fn new(allowed: Option<Vec<HostPattern>>, blocked: Option<Vec<HostPattern>>) -> Self {
        let named = |mut patterns: Vec<HostPattern>| {
            patterns.retain(|pattern| !pattern.host.is_empty());
            patterns
        };
        let is_everything = |pattern: &HostPattern| pattern.host == ANY && pattern.port.is_none();
        Self {
            allowed: allowed.filter(|allowed| !allowed.iter().any(is_everything)).map(named),
            blocked: blocked.map(named).unwrap_or_default(),
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn check(&self, address: &str) -> Result<()> {
        let Ok(url) = Url::parse(address.trim()) else { return Ok(()) };
        match url.origin() {
            Origin::Tuple(_, host, port) => {
                let host = host.to_string();
                let fits = |pattern: &HostPattern| pattern.matches(&host, port);
                self.judge(&format!("{host}:{port}"), fits, fits)
            }
            // What a page made by itself has no host.
            _ if ["about", "blob", "data"].contains(&url.scheme()) => Ok(()),
            _ => self.judge(&format!("a {}: page", url.scheme()), |_| false, |_| false),
        }
    }

    /// Cookies know no ports.
    pub fn check_cookie_domain(&self, domain: &str) -> Result<()> {
        let host = Host::parse(domain).map_or_else(|_| domain.into(), |host| host.to_string());
        let is_blocked = |pattern: &HostPattern| pattern.has_host(&host) && pattern.port.is_none();
        self.judge(&host, |pattern| pattern.has_host(&host), is_blocked)
    }

    fn judge(
        &self,
        name: &str,
        allows: impl Fn(&HostPattern) -> bool,
        blocks: impl Fn(&HostPattern) -> bool,
    ) -> Result<()> {
        let why = match (self.blocked.iter().find(|pattern| blocks(pattern)), &self.allowed) {
            (Some(pattern), _) => format!("--block-host {pattern}"),
            (None, Some(allowed)) if allowed.is_empty() => "--allow-host names no host".into(),
            (None, Some(allowed)) if !allowed.iter().any(allows) => {
                let allowed: Vec<_> = allowed.iter().map(HostPattern::to_string).collect();
                format!("--allow-host allows only {:.300}", allowed.join(", "))
            }
            _ => return Ok(()),
        };
        Err(Error::new(Code::Blocked, format!("the host rules forbid {name:.200} ({why})"))
            .next_step("Only the user changes them."))
    }

    /// The same as rules of `declarativeNetRequest`, without their ids and resource types.
    pub fn for_the_browser(&self) -> Vec<Value> {
        let rule = |priority: u8, action: &str, expression: String| {
            let condition = json!({
                "regexFilter": expression, "isUrlFilterCaseSensitive": true
            });
            json!({ "priority": priority, "action": { "type": action }, "condition": condition })
        };
        let rest = self.allowed.iter().map(|_| rule(1, "block", "^(http|ws)".into()));
        let allowed = self.allowed.iter().flatten().flat_map(HostPattern::expressions);
        let blocked = self.blocked.iter().flat_map(HostPattern::expressions);
        rest.chain(allowed.map(|expression| rule(2, "allow", expression)))
            .chain(blocked.map(|expression| rule(3, "block", expression)))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hub_and_the_browser_read_a_pattern_alike() {
        for (pattern, address, matches) in [
            ("Example.com", "https://example.com./a", true),
            ("example.com", "wss://example.com:8443/", true),
            ("example.com", "https://www.example.com/", false),
            ("example.com", "https://example.com.evil.test/", false),
            ("example.com", "https://example.com@evil.test/", false),
            ("example.com", "https://evil.test/@example.com/", false),
            ("example.com", "https://kim:pw@example.com/", true),
            ("*.example.com", "https://a.b.example.com/", true),
            ("*.example.com", "https://example.com/", true),
            ("*.example.com", "https://badexample.com/", false),
            ("example.com:443", "https://example.com/", true),
            ("example.com:443", "http://example.com/", false),
            ("localhost:3000", "http://localhost:30000/", false),
            ("*:8080", "http://a.test:8080/", true),
            ("bücher.example", "http://xn--bcher-kva.example/", true),
            ("127.0.0.1", "http://2130706433/", true),
            ("[::1]:80", "http://[0::1]/", true),
        ] {
            let pattern: HostPattern = pattern.parse().unwrap();
            let url = Url::parse(address).unwrap();
            let finds = |each: &String| regex::Regex::new(each).unwrap().is_match(url.as_str());
            assert_eq!(pattern.expressions().iter().any(finds), matches, "{pattern} {address}");
            let rules = HostRules::new(Some(vec![pattern]), None);
            assert_eq!(rules.check(address).is_ok(), matches, "{address}");
        }
    }

    #[test]
    fn what_is_no_host_is_refused() {
        for written in ["https://example.com", "a.com/path", "a*.com", ".a.com", "a:b", "a b", "*."]
        {
            assert!(written.parse::<HostPattern>().is_err(), "{written}");
        }
    }
}

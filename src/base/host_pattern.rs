//! A host, or a family of hosts, as the user writes it in a rule.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use url::Host;

pub const ANY: &str = "*";

/// `host`, `*.host` or `*`, with or without a port. An empty one matches nothing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct HostPattern {
    /// As a browser writes it: lower case, in Punycode, and without a last dot.
    pub host: String,
    pub has_subdomains: bool,
    pub port: Option<u16>,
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
    pub fn has_host(&self, host: &str) -> bool {
        let host = host.trim_matches('.');
        let is_under =
            || host.strip_suffix(&self.host).is_some_and(|subdomain| subdomain.ends_with('.'));
        self.host == ANY || self.host == host || (self.has_subdomains && is_under())
    }

    pub fn matches(&self, host: &str, port: u16) -> bool {
        self.has_host(host) && self.port.is_none_or(|own| own == port)
    }

    /// Regular expressions for the same addresses, as a browser writes them.
    pub fn expressions(&self) -> Vec<String> {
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

//! Where a browser elsewhere is, and the credentials for it. Any part of an address beyond its
//! port may be a token, so only the origin is ever shown.

use std::{fmt, str::FromStr};

use base64::{Engine, engine::general_purpose::STANDARD};
use hyper::{
    HeaderMap,
    header::{AUTHORIZATION, HeaderName, HeaderValue},
};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use url::{Host, Position, Url};

use super::{MASK, error::Result};

/// Shorter texts are words, not tokens.
const SHORTEST_TOKEN: usize = 4;
const SHORTEST_TOKEN_IN_A_PATH: usize = 8;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct RemoteUrl(Url);

/// `Name: value`. An empty one is no header.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct HeaderLine(String);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Endpoint {
    pub url: RemoteUrl,
    pub headers: Vec<HeaderLine>,
}

impl RemoteUrl {
    pub fn is_socket(&self) -> bool {
        self.0.scheme().starts_with("ws")
    }

    pub fn is_secure(&self) -> bool {
        matches!(self.0.scheme(), "https" | "wss")
    }

    pub fn path(&self) -> &str {
        self.0.path().trim_end_matches('/')
    }

    /// Whether the credentials for one may go to the other.
    pub fn is_same_server(&self, other: &Self) -> bool {
        let server = |url: &Self| (url.is_secure(), url.0.port_or_known_default());
        self.0.host() == other.0.host() && server(self) == server(other)
    }

    /// Whether it means the machine of whoever reads it.
    fn is_loopback(&self) -> bool {
        match self.0.host() {
            Some(Host::Ipv4(ip)) => ip.is_loopback() || ip.is_unspecified(),
            Some(Host::Ipv6(ip)) => ip.is_loopback() || ip.is_unspecified(),
            _ => self.0.host_str() == Some("localhost"),
        }
    }

    fn query_parts(&self) -> impl Iterator<Item = &str> {
        self.0.query().unwrap_or_default().split('&').filter(|part| !part.is_empty())
    }

    fn login(&self) -> Option<String> {
        let (name, password) = (self.0.username(), self.0.password().unwrap_or_default());
        let login: Vec<u8> = percent_decode_str(&format!("{name}:{password}")).collect();
        (login != b":").then(|| STANDARD.encode(login))
    }
}

impl FromStr for RemoteUrl {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut url = Url::parse(text).map_err(|cause| format!("the address is bad: {cause}"))?;
        url.set_fragment(None);
        match url.scheme() {
            "ws" | "wss" | "http" | "https" => Ok(Self(url)),
            _ => Err("the address must begin with ws://, wss://, http:// or https://".into()),
        }
    }
}

impl TryFrom<String> for RemoteUrl {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<RemoteUrl> for String {
    fn from(url: RemoteUrl) -> Self {
        url.0.into()
    }
}

impl fmt::Display for RemoteUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.origin().ascii_serialization())
    }
}

impl fmt::Debug for RemoteUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl HeaderLine {
    fn parts(&self) -> Option<(HeaderName, HeaderValue)> {
        let (name, value) = self.0.split_once(':')?;
        let value = value.trim();
        Some((name.trim().parse().ok()?, value.parse().ok().filter(|_| value.is_ascii())?))
    }

    pub fn masked(&self) -> String {
        self.0.split_once(':').map(|(name, _)| format!("{name}: {MASK}")).unwrap_or_default()
    }
}

impl FromStr for HeaderLine {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let line = Self(text.trim().into());
        match line.0.is_empty() || line.parts().is_some() {
            true => Ok(line),
            false => Err("a header is written as \"Name: value\", in ASCII on one line".into()),
        }
    }
}

impl TryFrom<String> for HeaderLine {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<HeaderLine> for String {
    fn from(line: HeaderLine) -> Self {
        line.0
    }
}

impl fmt::Debug for HeaderLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.masked())
    }
}

impl Endpoint {
    /// The address for a request. A login in it goes with [`Self::header_map`].
    pub fn target(&self) -> String {
        format!("{}://{}", self.url.0.scheme(), &self.url.0[Position::BeforeHost..])
    }

    pub fn header_map(&self) -> HeaderMap {
        let mut headers: HeaderMap = self.headers.iter().filter_map(HeaderLine::parts).collect();
        if let Some(Ok(login)) = self.url.login().map(|login| format!("Basic {login}").parse()) {
            headers.entry(AUTHORIZATION).or_insert(login);
        }
        headers
    }

    /// A route below this one, with the same query.
    pub fn below(&self, route: &str) -> Self {
        let mut below = self.clone();
        below.url.0.set_path(&format!("{}{route}", self.url.path()));
        below
    }

    /// This one, without the route if it ends in it.
    pub fn above(&self, route: &str) -> Self {
        let mut above = self.clone();
        above.url.0.set_path(self.url.path().trim_end_matches(route));
        above
    }

    /// The ways to a WebSocket that this server has named, the likeliest first. Behind a tunnel or
    /// a proxy, a server does not know its own address.
    pub fn ways_to(&self, named: RemoteUrl) -> Vec<Self> {
        let has_our_name = named.0.host() == self.url.0.host()
            && named.0.port().is_none_or(|port| Some(port) == self.url.0.port_or_known_default());
        let mut ways = Vec::new();
        if has_our_name || named.is_loopback() {
            let (prefix, path) = (self.url.path(), named.0.path());
            if !path.starts_with(&format!("{prefix}/")) {
                ways.push(self.socket_at(&format!("{prefix}{path}"), &named));
            }
            ways.push(self.socket_at(path, &named));
        }
        // Another machine's localhost is not ours.
        let is_reachable = !named.is_loopback() || self.url.is_loopback();
        if is_reachable && !named.is_same_server(&self.url) {
            ways.push(Self { url: named, headers: Vec::new() });
        }
        ways
    }

    fn socket_at(&self, path: &str, named: &RemoteUrl) -> Self {
        let key = |part: &str| part.split('=').next().map(String::from);
        let is_new = |part: &&str| named.query_parts().all(|other| key(other) != key(part));
        let query: Vec<_> =
            named.query_parts().chain(self.url.query_parts().filter(is_new)).collect();
        let mut socket = self.clone();
        // Any of these four schemes can become any other.
        let _ = socket.url.0.set_scheme(if self.url.is_secure() { "wss" } else { "ws" });
        socket.url.0.set_path(path);
        socket.url.0.set_query(Some(&*query.join("&")).filter(|query| !query.is_empty()));
        socket
    }

    /// The `host:port` that this server has named. It is another server, and gets no credentials.
    pub fn neighbour(&self, address: &str) -> Option<Self> {
        let mut url: RemoteUrl = format!("http://{address}").parse().ok()?;
        if url.is_loopback() && !self.url.is_loopback() {
            url.0.set_host(self.url.0.host_str()).ok()?;
        }
        Some(Self { url, headers: Vec::new() })
    }

    /// A server's words, without the credentials that it may have repeated.
    pub fn scrub(&self, text: &str) -> String {
        let (url, headers) = (&self.url.0, self.header_map());
        let values = headers.values().filter_map(|value| value.to_str().ok());
        let in_query =
            self.url.query_parts().map(|part| part.split_once('=').map_or(part, |p| p.1));
        let mut tokens: Vec<_> = values
            .flat_map(|value| value.split([' ', ';', ',']))
            .chain(in_query)
            .chain(url.password().or(Some(url.username())))
            .chain(url.path().split('/').filter(|part| part.len() >= SHORTEST_TOKEN_IN_A_PATH))
            .flat_map(|token| [token.into(), percent_decode_str(token).decode_utf8_lossy()])
            .filter(|token| token.len() >= SHORTEST_TOKEN)
            .collect();
        tokens.sort_by_key(|token| std::cmp::Reverse(token.len()));
        tokens.iter().fold(text.into(), |text, token| text.replace(&**token, MASK))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn endpoint(url: &str) -> Endpoint {
        Endpoint { url: url.parse().unwrap(), headers: vec!["X-Key: k".parse().unwrap()] }
    }

    /// A `+` marks a way that gets the headers.
    #[test]
    fn a_named_socket_is_sought_where_the_server_was_found() {
        for (given, named, ways) in [
            ("http://far:9333", "ws://localhost:9222/d/A", "+ws://far:9333/d/A"),
            ("https://far/?t=A%2b", "ws://far/d?id=1", "+wss://far/d?id=1&t=A%2b ws://far/d?id=1"),
            ("http://far/Pre", "ws://0.0.0.0:1/d", "+ws://far/Pre/d +ws://far/d"),
            ("http://far/Pre?t=1", "ws://far/Pre/d?t=2", "+ws://far/Pre/d?t=2"),
            ("http://kim:pw@far?t=1", "ws://other/d", "ws://other/d"),
            ("http://far:4444", "ws://far:5555/d", "ws://far:5555/d"),
            ("http://[::1]:1", "ws://localhost:2/d", "+ws://[::1]:1/d ws://localhost:2/d"),
        ] {
            let found = endpoint(given).ways_to(named.parse().unwrap());
            let marked = |way: &Endpoint| match way.header_map().is_empty() {
                true => way.target(),
                false => format!("+{}", way.target()),
            };
            assert_eq!(found.iter().map(marked).collect::<Vec<_>>().join(" "), ways, "{given}");
        }
    }

    #[test]
    fn a_debugger_address_is_on_the_drivers_machine() {
        let debugger = endpoint("https://kim:pw@far/wd?t=1").neighbour("localhost:9222").unwrap();
        assert_eq!((&*debugger.target(), debugger.header_map().len()), ("http://far:9222/", 0));
    }
}

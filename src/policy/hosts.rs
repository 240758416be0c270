//! Which hosts a session's tabs may reach.

use serde_json::{Value, json};
use url::{Host, Origin, Url};

use crate::base::{
    error::{Code, Error, Result},
    host_pattern::{ANY, HostPattern},
};

#[derive(Clone, Default, PartialEq)]
pub struct HostRules {
    /// `None` allows every host.
    allowed: Option<Vec<HostPattern>>,
    blocked: Vec<HostPattern>,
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

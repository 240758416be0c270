//! `pilotfish approvals`.

use clap::Subcommand;
use serde_json::json;
use url::Url;

use crate::{
    base::{
        error::{Code, Error, Result},
        home::Home,
    },
    dispatch::Reply,
    policy::{
        grants::{self, Grant},
        site_of,
    },
    report::text::{count, lines, one_line},
};

const NO_SITE: &str = "none";

#[derive(Default, Subcommand)]
pub enum Action {
    /// List what you have allowed always
    #[default]
    List,
    /// Be asked again
    Revoke {
        /// As listed, or a host for all its ports
        #[arg(required_unless_present = "all")]
        site: Option<String>,
        /// Only this rule
        #[arg(long)]
        rule: Option<String>,
        /// Every site
        #[arg(long, conflicts_with = "site")]
        all: bool,
    },
}

impl Action {
    pub fn run(self, home: &Home) -> Result<Reply> {
        let Self::Revoke { site, rule, .. } = self else {
            let all = grants::list(home)?;
            let text =
                if all.is_empty() { "nothing is allowed always".into() } else { listed(&all) };
            return Ok(Reply::done(text, json!({ "approvals": all })));
        };
        let revoked = grants::revoke(home, |grant| {
            site.as_ref().is_none_or(|site| is_for(grant, site))
                && rule.as_ref().is_none_or(|rule| grant.concern.rule == *rule)
        })?;
        if let Some(site) = site.filter(|_| revoked.is_empty()) {
            return Err(Error::new(Code::NotFound, format!("no such approval for {site:.100?}"))
                .next_step("`pilotfish approvals` lists them."));
        }
        let text =
            lines([format!("revoked {}", count(revoked.len(), "approval")), listed(&revoked)]);
        Ok(Reply::done(text, json!({ "revoked": revoked })))
    }
}

fn is_for(grant: &Grant, written: &str) -> bool {
    let own = grant.site.as_deref().unwrap_or(NO_SITE);
    let is_its_host = |url: Url| [url.host_str(), Some(url.authority())].contains(&Some(written));
    own == written
        || site_of(written).is_some_and(|site| site == own)
        || Url::parse(own).is_ok_and(is_its_host)
}

fn listed(grants: &[Grant]) -> String {
    lines(grants.iter().map(|Grant { site, concern }| {
        let site = site.as_deref().unwrap_or(NO_SITE);
        one_line(&format!("{site}  {}  ({})", concern.rule, concern.text))
    }))
}

//! What the user has allowed always.

use serde::{Deserialize, Serialize};

use super::{Concern, ledger::Ledger};
use crate::base::{error::Result, home::Home};

const GRANTS: Ledger = Ledger { file: "approvals.json", loss: "you are then asked again" };

#[derive(Clone, Serialize, Deserialize)]
pub struct Grant {
    /// `None` covers the commands that have no site.
    pub site: Option<String>,
    #[serde(flatten)]
    pub concern: Concern,
}

impl Grant {
    fn covers(&self, site: Option<&str>, concern: &Concern) -> bool {
        self.site.as_deref() == site && self.concern.rule == concern.rule
    }
}

pub fn list(home: &Home) -> Result<Vec<Grant>> {
    GRANTS.read(home)
}

/// The concerns that no grant covers.
pub fn still_open(home: &Home, site: Option<&str>, concerns: &[Concern]) -> Result<Vec<Concern>> {
    if concerns.is_empty() {
        return Ok(Vec::new());
    }
    let grants = list(home)?;
    let is_open = |concern: &&Concern| !grants.iter().any(|grant| grant.covers(site, concern));
    Ok(concerns.iter().filter(is_open).cloned().collect())
}

pub fn add(home: &Home, site: Option<&str>, concerns: &[Concern]) -> Result<()> {
    GRANTS.change(home, |grants: &mut Vec<Grant>| {
        for concern in concerns {
            grants.retain(|grant| !grant.covers(site, concern));
            grants.push(Grant { site: site.map(String::from), concern: concern.clone() });
        }
    })
}

/// Returns those that were revoked.
pub fn revoke(home: &Home, is_meant: impl Fn(&Grant) -> bool) -> Result<Vec<Grant>> {
    GRANTS.change(home, |grants| grants.extract_if(.., |grant| is_meant(grant)).collect())
}

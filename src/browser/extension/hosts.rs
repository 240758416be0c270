//! Host rules in the user's browser. The extension holds them, for the session's tabs alone.

use std::{
    collections::BTreeSet,
    sync::{Arc, Weak},
};

use serde_json::json;

use super::Extension;
use crate::{
    base::{
        error::{Code, Result},
        tabs::TabId,
    },
    browser::cannot_hold_hosts,
    link::Link,
    policy::HostRules,
};

/// What the extension was last told, and over which link.
#[derive(Default)]
pub struct Told {
    link: Weak<Link>,
    rules: HostRules,
    borrowed: BTreeSet<TabId>,
}

impl Extension {
    /// Without `rules`, those from before hold for the tabs that are now borrowed.
    pub(super) async fn tell_hosts(&self, rules: Option<&HostRules>) -> Result<()> {
        let (wire, mut told) = (self.wire(), self.hosts.lock().await);
        let rules = rules.unwrap_or(&told.rules).clone();
        let mut borrowed = self.owners.borrowed_by(&self.session);
        borrowed.retain(|_| !rules.is_empty());
        let link = Arc::downgrade(&wire.link);
        if told.link.ptr_eq(&link) && told.rules == rules && told.borrowed == borrowed {
            return Ok(());
        }
        told.link = Weak::new();
        let params = json!({ "rules": rules.for_the_browser(), "borrowed": borrowed });
        let sent = match wire.link.is_stock() {
            true => Err(cannot_hold_hosts("it has the Wolffish extension")),
            false => wire.run("pilotfish_hosts", params).await,
        };
        match sent {
            Err(error) if error.code == Code::LinkLost => return Err(error),
            Err(error) if !rules.is_empty() => {
                let is_worded = error.code == Code::HostRulesUnsupported;
                return Err(if is_worded { error } else { cannot_hold_hosts(&error.cause) });
            }
            _ => *told = Told { link, rules, borrowed },
        }
        Ok(())
    }
}

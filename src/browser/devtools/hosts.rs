//! Host rules in a Chromium of ours. `extension/managed/` holds them, and is loaded when first needed.

use std::{fs, path::PathBuf, time::Duration};

use serde_json::json;
use tokio::time::{sleep, timeout};

use super::{Chromium, chromium::Place};
use crate::{
    base::{
        embedded::extension_text,
        error::{Code, Error, Result},
        home::write_file,
    },
    browser::{HOSTS_ELSEWHERE, cannot_hold_hosts},
    cdp::protocol::{LoadExtension, Navigate},
    policy::HostRules,
};

const TIME_TO_APPLY: Duration = Duration::from_secs(20);
const POLL_PAUSE: Duration = Duration::from_millis(10);

pub struct Hosts {
    folder: PathBuf,
    extension_id: Option<String>,
    /// `None` while a change may be half made.
    held: Option<HostRules>,
    /// Those of the sessions that share the browser. None of them may change them for the others.
    shared: Option<HostRules>,
    /// Whether the extension is seen to work in contexts, which are incognito to the browser. One
    /// that is too old for that passes over our request, and says nothing.
    covers_contexts: bool,
}

impl Hosts {
    pub fn new(folder: PathBuf, shared: Option<HostRules>) -> Self {
        Self {
            folder,
            extension_id: None,
            held: Some(HostRules::default()),
            shared,
            covers_contexts: false,
        }
    }
}

impl Chromium {
    /// Refuses a context in which the rules that the browser has would not hold.
    pub(super) async fn check_new_context(&self) -> Result<()> {
        let Place::Here(hosts) = &self.place else { return Ok(()) };
        let hosts = hosts.lock().await;
        let is_free = hosts.held.as_ref().is_some_and(HostRules::is_empty);
        if is_free || hosts.covers_contexts { Ok(()) } else { Err(too_old_for_contexts()) }
    }

    /// `has_contexts` is whether any of the session's tabs are outside the browser's profile.
    pub(super) async fn keep_to(&self, rules: &HostRules, has_contexts: bool) -> Result<()> {
        let mut hosts = match &self.place {
            Place::Here(hosts) => hosts.lock().await,
            Place::Elsewhere if rules.is_empty() => return Ok(()),
            Place::Elsewhere => return Err(cannot_hold_hosts(HOSTS_ELSEWHERE)),
        };
        if hosts.shared.as_ref().is_some_and(|shared| shared != rules) {
            let cause = "an ephemeral session's host rules cannot change while its browser runs";
            return Err(Error::new(Code::HostRulesUnsupported, cause)
                .next_step("Run `close`; the session then starts afresh under the new rules."));
        }
        if hosts.held.as_ref() != Some(rules) {
            hosts.held = None;
            match timeout(TIME_TO_APPLY, self.apply(&mut hosts, rules)).await {
                Ok(Err(error)) if error.code == Code::BrowserError => {
                    return Err(cannot_hold_hosts(&error.cause));
                }
                Ok(applied) => applied.map(|()| hosts.held = Some(rules.clone()))?,
                Err(_) => return Err(cannot_hold_hosts("the extension for them does not start")),
            }
        }
        match has_contexts && !rules.is_empty() && !hosts.covers_contexts {
            true => Err(too_old_for_contexts()),
            false => Ok(()),
        }
    }

    async fn apply(&self, hosts: &mut Hosts, rules: &HostRules) -> Result<()> {
        let Hosts { folder, extension_id, .. } = hosts;
        if extension_id.is_none() {
            fs::create_dir_all(&folder).map_err(Error::storage("create", folder))?;
            for file in ["manifest.json", "rules.html", "rules.js"] {
                write_file(
                    &folder.join(file),
                    extension_text(&format!("managed/{file}")).as_bytes(),
                )?;
            }
            let path = folder.to_string_lossy().into_owned();
            let loaded = self.session.call(LoadExtension { path, enable_in_incognito: true });
            *extension_id = Some(loaded.await?.id);
        }
        let url = format!(
            "chrome-extension://{}/rules.html",
            extension_id.as_deref().unwrap_or_default()
        );
        let tab = self.scratch(None).await?;
        // Allowing it in incognito windows makes it load a second time.
        while tab.session.call(Navigate { url: url.clone() }).await?.error_text.is_some() {
            sleep(POLL_PAUSE).await;
        }
        let rules = json!(rules.for_the_browser());
        tab.evaluate(format!("await (await import('./rules.js')).holdHosts({rules})")).await?;
        let is_allowed = "String(await chrome.extension.isAllowedIncognitoAccess())";
        hosts.covers_contexts = tab.evaluate(is_allowed.into()).await? == "true";
        Ok(())
    }
}

fn too_old_for_contexts() -> Error {
    cannot_hold_hosts(
        "in an ephemeral session or an incognito window they need version 146 or later",
    )
    .next_step("The user can update the browser, or do without --ephemeral and incognito windows.")
}

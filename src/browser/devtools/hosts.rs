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
}

impl Hosts {
    pub fn new(folder: PathBuf, shared: Option<HostRules>) -> Self {
        Self { folder, extension_id: None, held: Some(HostRules::default()), shared }
    }
}

impl Chromium {
    pub(super) async fn keep_to(&self, rules: &HostRules) -> Result<()> {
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
        if hosts.held.as_ref() == Some(rules) {
            return Ok(());
        }
        hosts.held = None;
        match timeout(TIME_TO_APPLY, self.apply(&mut hosts, rules)).await {
            Ok(Err(error)) if error.code == Code::BrowserError => {
                Err(cannot_hold_hosts(&error.cause))
            }
            Ok(applied) => applied.map(|()| hosts.held = Some(rules.clone())),
            Err(_) => Err(cannot_hold_hosts("the extension for them does not start")),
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
        tab.evaluate(format!("await (await import('./rules.js')).holdHosts({rules})"))
            .await
            .map(drop)
    }
}

//! Host rules in a managed browser. `extension/managed/` holds them, and is loaded when first needed.

use std::{fs, path::PathBuf, time::Duration};

use serde_json::json;
use tokio::time::{sleep, timeout};

use super::Managed;
use crate::{
    browser::cannot_hold_hosts,
    cdp::protocol::{LoadExtension, Navigate},
    embedded::extension_text,
    error::{Code, Error, Result},
    home::write_file,
    policy::HostRules,
};

const TIME_TO_APPLY: Duration = Duration::from_secs(20);
const POLL_PAUSE: Duration = Duration::from_millis(10);

pub struct Hosts {
    folder: PathBuf,
    extension_id: Option<String>,
    /// `None` while a change may be half made.
    held: Option<HostRules>,
}

impl Hosts {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, extension_id: None, held: Some(HostRules::default()) }
    }
}

impl Managed {
    pub(super) async fn keep_to(&self, rules: &HostRules) -> Result<()> {
        let mut hosts = self.hosts.lock().await;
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
        let tab = self.scratch().await?;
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

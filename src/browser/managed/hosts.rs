//! Host rules in a managed browser. `extension/managed/` holds them, and is loaded when first needed.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use serde_json::json;
use tokio::time::{sleep, timeout};

use crate::{
    browser::cannot_hold_hosts,
    cdp::{self, protocol::*},
    embedded::extension_text,
    error::{Code, Error, Result},
    home::write_file,
    policy::HostRules,
};

const TIME_TO_APPLY: Duration = Duration::from_secs(20);
const POLL_PAUSE: Duration = Duration::from_millis(10);

pub struct Hosts {
    folder: PathBuf,
    /// It stays attached, which keeps it awake for the next change.
    worker: Option<cdp::Session>,
    /// `None` while a change may be half made.
    held: Option<HostRules>,
}

impl Hosts {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, worker: None, held: Some(HostRules::default()) }
    }

    pub async fn hold(&mut self, browser: &cdp::Session, rules: &HostRules) -> Result<()> {
        if self.held.as_ref() == Some(rules) {
            return Ok(());
        }
        self.held = None;
        let apply = async {
            let worker = match &self.worker {
                Some(worker) => worker,
                None => self.worker.insert(load(browser, &self.folder).await?),
            };
            evaluate(worker, format!("await holdHosts({})", json!(rules.for_the_browser()))).await
        };
        match timeout(TIME_TO_APPLY, apply).await {
            Ok(Ok(())) => {
                self.held = Some(rules.clone());
                Ok(())
            }
            Ok(Err(error)) if error.code != Code::BrowserError => Err(error),
            Ok(Err(error)) => Err(cannot_hold_hosts(&error.cause)),
            Err(_) => Err(cannot_hold_hosts("the extension for them does not start")),
        }
    }
}

async fn load(browser: &cdp::Session, folder: &Path) -> Result<cdp::Session> {
    fs::create_dir_all(folder).map_err(Error::storage("create", folder))?;
    for file in ["manifest.json", "worker.js"] {
        write_file(&folder.join(file), extension_text(&format!("managed/{file}")).as_bytes())?;
    }
    let path = folder.to_string_lossy().into_owned();
    let id = browser.call(LoadExtension { path, enable_in_incognito: true }).await?.id;
    let address = format!("chrome-extension://{id}/worker.js");
    let target_id = loop {
        let targets = browser.call(GetTargets {}).await?.target_infos;
        match targets.into_iter().find(|target| target.url == address) {
            Some(target) => break target.target_id,
            None => sleep(POLL_PAUSE).await,
        }
    };
    let worker =
        browser.child(&browser.call(Attach { target_id, flatten: true }).await?.session_id);
    // The worker is listed before its script has run.
    while evaluate(&worker, "holdHosts".into()).await.is_err() {
        sleep(POLL_PAUSE).await;
    }
    Ok(worker)
}

async fn evaluate(worker: &cdp::Session, expression: String) -> Result<()> {
    let evaluated = worker.call(Evaluate { expression, repl_mode: true, ..Evaluate::default() });
    match evaluated.await?.exception_details {
        Some(exception) => Err(Error::new(Code::BrowserError, exception.message())),
        None => Ok(()),
    }
}

//! The managed browser and its sandbox. It is started once, with a profile that is then removed.

use super::report::Finding;
use crate::base::{
    config::BrowserConfig,
    error::{Code, Error},
    home::Home,
};

pub struct Findings {
    pub browser: Finding,
    pub sandbox: Finding,
}

pub async fn check(home: &Home, config: &BrowserConfig, is_in_use: bool) -> Findings {
    let (cause, next_step) = match config.enabled {
        #[cfg(feature = "launcher")]
        true => return trial::run(home, config, is_in_use).await,
        #[cfg(not(feature = "launcher"))]
        true => {
            let _ = home;
            ("this build starts no browser", "Choose another with --browser.")
        }
        false => (
            "browser.enabled is false, so no browser is started",
            "Set it to true in config.yaml, or choose another with --browser.",
        ),
    };
    Findings::unstarted(Error::new(Code::LaunchForbidden, cause).next_step(next_step), is_in_use)
}

impl Findings {
    fn unstarted(fault: Error, is_in_use: bool) -> Self {
        Self { browser: Finding::fault(fault, is_in_use), sandbox: Finding::Skipped("browser") }
    }
}

#[cfg(feature = "launcher")]
mod trial {
    use serde::{Deserialize, Serialize};
    use tokio::time::timeout;

    use super::*;
    use crate::{
        base::{
            error::Result,
            home::remove_folder,
            platform::{self, System},
        },
        cdp::{
            launch::{Process, browser_for},
            protocol::{GetVersion, Method, Version},
        },
    };

    /// Chromium tells of a missing sandbox only in what it prints as it ends.
    const SANDBOX_COMPLAINTS: [&str; 5] = [
        "No usable sandbox",
        "SUID sandbox helper",
        "Failed to move to new namespace",
        "without --no-sandbox",
        "Failed to initialize sandbox",
    ];

    #[derive(Serialize)]
    struct GetSystemInfo {}

    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct SystemInfo {
        /// With what a wrapper script has added.
        command_line: String,
    }

    impl Method for GetSystemInfo {
        const NAME: &str = "SystemInfo.getInfo";
        type Reply = SystemInfo;
    }

    pub async fn run(home: &Home, config: &BrowserConfig, is_in_use: bool) -> Findings {
        let program = match browser_for(config, home.path()) {
            Ok(program) => program,
            Err(fault) => return Findings::unstarted(fault, is_in_use),
        };
        let (drawback, program) = (drawback_of(&program), program.display());
        let fault = match start_once(home, config).await {
            Ok((version, system)) => {
                let product = version.product.unwrap_or_default();
                let browser = Finding::Fine(format!("{program} starts ({product})"));
                let browser = drawback.map_or(browser, Finding::Warning);
                return Findings { browser, sandbox: check_sandbox(system) };
            }
            Err(fault) => fault,
        };
        let is_complaint =
            |line: &&str| SANDBOX_COMPLAINTS.iter().any(|words| line.contains(words));
        let Some(complaint) = fault.cause.lines().find(is_complaint) else {
            return Findings::unstarted(fault, is_in_use);
        };
        let cause = format!("{program} cannot set up its sandbox:\n{}", complaint.trim());
        let fault = Error::new(Code::LaunchFailed, cause).next_step(platform::SANDBOX_FIX);
        Findings { browser: Finding::Skipped("sandbox"), sandbox: Finding::fault(fault, is_in_use) }
    }

    fn drawback_of(program: &std::path::Path) -> Option<Error> {
        let (drawback, fix) = if platform::is_mistaken_for_users(System::CURRENT, program) {
            (
                "while it runs, macOS may send your own links and clicks on its Dock icon to it",
                platform::SEPARATE_BROWSER_FIX,
            )
        } else if platform::signs_in_by_itself(System::CURRENT, program) {
            (
                "it may sign in with your Windows account, so its sessions ask before risky steps",
                "Install Chrome, which Pilotfish then prefers.",
            )
        } else {
            return None;
        };
        let cause = format!("{} starts, but {drawback}", program.display());
        Some(Error::new(Code::LaunchFailed, cause).next_step(fix))
    }

    async fn start_once(
        home: &Home,
        config: &BrowserConfig,
    ) -> Result<(Version, Option<SystemInfo>)> {
        // Where sessions have theirs, since a confined browser may be kept out of some folders.
        let profile = tempfile::Builder::new().prefix("doctor-").tempdir_in(home.path());
        let profile = profile.map_err(Error::storage("write in", home.path()))?;
        let headless = config.headless.then(|| "--headless".into());
        let switches: Vec<_> = headless.into_iter().chain(config.args.clone()).collect();
        let remove = || _ = remove_folder(profile.path());
        let started = Process::start(config, profile.path(), &switches).await;
        let mut browser = started.inspect_err(|_| remove())?;
        let version = browser.session.call(GetVersion {}).await;
        let system = timeout(config.timeout(), browser.session.call(GetSystemInfo {})).await;
        browser.close().await;
        remove();
        Ok((version?, system.ok().and_then(Result::ok)))
    }

    /// A browser that was not told to do without its sandbox starts only if it has one.
    fn check_sandbox(system: Option<SystemInfo>) -> Finding {
        let (cause, next_step) = match system {
            _ if platform::is_root() => (
                "off, since Chromium has no sandbox under root",
                "Run Pilotfish as another user before you open pages that you do not trust.",
            ),
            Some(system) if system.command_line.contains("--no-sandbox") => (
                "off, since the script that starts the browser adds --no-sandbox",
                "Remove that, or name the browser itself as browser.executable_path in config.yaml.",
            ),
            Some(_) => return Finding::Fine("on".into()),
            None => (
                "unknown, since the browser did not tell its command line",
                "Look at chrome://sandbox in that browser.",
            ),
        };
        Finding::Warning(Error::new(Code::LaunchFailed, cause).next_step(next_step))
    }
}

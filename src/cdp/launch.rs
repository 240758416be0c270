//! Finding, starting and ending a local Chromium.

use std::{
    collections::VecDeque,
    path::{Path, PathBuf},
    process::Stdio,
    sync::Arc,
    time::Duration,
};

use parking_lot::Mutex;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{Child, ChildStderr, Command},
    time::timeout,
};
use tokio_util::task::AbortOnDropHandle;

use super::{
    CdpSession, browser_gone, pipe, profile,
    protocol::{CloseBrowser, GetVersion},
};
use crate::base::{
    config::BrowserConfig,
    error::{Code, Error, Result},
    platform, watchdog,
};

/// A short `timeout_seconds` is meant for pages, and must still let a browser start.
const LEAST_TIME_TO_START: Duration = Duration::from_secs(10);
const TIME_TO_CLOSE: Duration = Duration::from_secs(10);
const STDERR_LINES_KEPT: usize = 12;

const FLAGS: &[&str] = &[
    "--remote-debugging-pipe",
    // Lets the pipe, and nothing else, load the extension that holds host rules.
    "--enable-unsafe-extension-debugging",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-search-engine-choice-screen",
    "--hide-crash-restore-bubble",
    // Keeps session cookies, which hold most logins, across a restart.
    "--restore-last-session",
    // The system's key store may ask for a password that nobody is there to type.
    "--password-store=basic",
    "--use-mock-keychain",
    // Otherwise clicks before a page's first paint are acknowledged and dropped.
    "--allow-pre-commit-input",
    "--disable-back-forward-cache",
    "--disable-auto-reload",
    "--disable-smooth-scrolling",
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    "--disable-hang-monitor",
    // No traffic that a page did not ask for.
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-client-side-phishing-detection",
    "--disable-component-extensions-with-background-pages",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-domain-reliability",
    "--disable-quic",
    "--disable-sync",
    "--metrics-recording-only",
    "--no-pings",
    // No switch turns off the checks for a Google account, push messages and updates. Chromium
    // refuses to connect to port 1, so this ends them before a packet is sent.
    "--gcm-checkin-url=https://localhost:1",
    "--gaia-url=https://localhost:1",
    "--component-updater=url-source=https://localhost:1",
];
/// The tools that a page offers to agents.
const ENABLED: &str = "WebMCP,DevToolsWebMCPSupport";
/// RenderDocument slows each load within a site.
const DISABLED: &str = "AimEnabled,AimServerEligibilityEnabled,AimServerRequestOnStartupEnabled,\
     AutofillServerCommunication,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,\
     RenderDocument,Translate,WebUIOmniboxAimPopup,WebUIOmniboxPopup";

/// A browser that we started. Dropping it kills it; [`Process::close`] lets it save first.
pub struct Process {
    child: Arc<tokio::sync::Mutex<Child>>,
    profile: PathBuf,
    _watch: AbortOnDropHandle<()>,
    pub session: CdpSession,
}

impl Process {
    /// `switches` come after ours, and so overrule them.
    pub async fn start(
        config: &BrowserConfig,
        profile: &Path,
        switches: &[String],
    ) -> Result<Self> {
        let program = find_browser(config.executable())?;
        profile::prepare(profile).await?;
        let failed = |cause: String| {
            Error::new(Code::LaunchFailed, format!("{} {cause}", program.display())).next_step(
                "Mend that, or name another browser as browser.executable_path in config.yaml.",
            )
        };

        let mut piped = platform::spawn_piped(command(&program, profile, switches))
            .map_err(|cause| failed(format!("cannot be run: {cause}")))?;
        let last_words = Arc::default();
        let stderr =
            tokio::spawn(keep_last_lines(piped.child.stderr.take(), Arc::clone(&last_words)));
        let session = CdpSession::connect(pipe::transport(piped.from_browser, piped.to_browser));
        let child = Arc::new(tokio::sync::Mutex::new(piped.child));
        let watch = kill_if_frozen(session.clone(), Arc::clone(&child), config.timeout());
        let _watch = AbortOnDropHandle::new(tokio::spawn(watch));
        let process = Self { child, profile: profile.into(), _watch, session };

        let limit = config.timeout().max(LEAST_TIME_TO_START);
        let what_happened = match timeout(limit, process.session.call(GetVersion {})).await {
            Ok(Ok(_)) => return Ok(process),
            Ok(Err(_)) => {
                match timeout(Duration::from_secs(1), process.child.lock().await.wait()).await {
                    Ok(Ok(status)) => format!("ended at once ({status})"),
                    _ => "closed its DevTools pipe".to_owned(),
                }
            }
            Err(_) => format!("did not answer within {} s", limit.as_secs()),
        };
        drop(process);
        // A process that it left behind may hold its stderr open.
        let _ = timeout(Duration::from_millis(500), stderr).await;
        let printed = Vec::from(last_words.lock().clone()).join("\n  ");
        Err(failed(match printed.is_empty() {
            true => format!("{what_happened} and printed nothing"),
            false => format!("{what_happened}. It printed:\n  {printed}"),
        }))
    }

    /// A signal would lose the cookies that were set last.
    pub async fn close(&mut self) {
        self.session.send_unchecked(CloseBrowser {});
        // Its tabs close first, which is not why a running command ends.
        self.session.end(browser_gone());
        let mut child = self.child.lock().await;
        if timeout(TIME_TO_CLOSE, child.wait()).await.is_err() {
            platform::kill_tree(&mut child);
        }
        if child.wait().await.is_ok_and(|status| !status.success()) {
            profile::remove_stale_lock(&self.profile).await;
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // The watch holds it only to kill it.
        if let Ok(mut child) = self.child.try_lock() {
            platform::kill_tree(&mut child);
        }
    }
}

async fn kill_if_frozen(
    session: CdpSession,
    child: Arc<tokio::sync::Mutex<Child>>,
    usual: Duration,
) {
    // A start has a limit of its own.
    let _ = session.call(GetVersion {}).await;
    let patience = watchdog::patience(usual);
    watchdog::until_silent(watchdog::USUAL_PAUSE, patience, || session.call(GetVersion {})).await;
    let cause = format!("the browser did not answer for {} s, and was ended", patience.as_secs());
    session.end(Error { cause, ..browser_gone() });
    platform::kill_tree(&mut *child.lock().await);
}

pub fn find_browser(configured: Option<&PathBuf>) -> Result<PathBuf> {
    match configured {
        Some(path) => which::which(path).map_err(|_| {
            let cause =
                format!("browser.executable_path is {}, which is no program", path.display());
            Error::new(Code::NoBrowser, cause)
                .next_step("Correct it in config.yaml, or remove it to use an installed browser.")
        }),
        None => first_installed(platform::browser_candidates()),
    }
}

fn first_installed(candidates: Vec<PathBuf>) -> Result<PathBuf> {
    candidates.into_iter().find_map(|candidate| which::which(candidate).ok()).ok_or_else(|| {
        Error::new(Code::NoBrowser, "found no Chrome, Chromium, Brave or Edge")
            .next_step("Install one, or set browser.executable_path in config.yaml.")
    })
}

fn command(program: &Path, profile: &Path, switches: &[String]) -> Command {
    let mut data_dir = std::ffi::OsString::from("--user-data-dir=");
    data_dir.push(profile);
    let mut command = Command::new(program);
    command.args(FLAGS).arg(data_dir);
    // Chromium refuses to run as root with its sandbox.
    if platform::is_root() {
        command.arg("--no-sandbox");
    }
    // Of two such switches only the last would count.
    let mut switches = switches.to_vec();
    for (name, ours) in [("--disable-features=", DISABLED), ("--enable-features=", ENABLED)] {
        let theirs = switches.extract_if(.., |switch| switch.starts_with(name));
        let theirs: String = theirs.map(|switch| format!(",{}", &switch[name.len()..])).collect();
        command.arg(format!("{name}{ours}{theirs}"));
    }
    command.args(switches);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    command
}

/// Also keeps the pipe drained, without which the browser would block on it.
async fn keep_last_lines(stderr: Option<ChildStderr>, kept: Arc<Mutex<VecDeque<String>>>) {
    let Some(stderr) = stderr else { return };
    let mut lines = BufReader::new(stderr).split(b'\n');
    while let Ok(Some(line)) = lines.next_segment().await {
        let mut kept = kept.lock();
        if kept.len() == STDERR_LINES_KEPT {
            kept.pop_front();
        }
        kept.push_back(format!("{:.300}", String::from_utf8_lossy(&line).trim_end()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_machine_without_a_browser_is_told_what_to_install() {
        let error = first_installed(vec!["no-such-browser".into()]).unwrap_err();
        assert_eq!(
            error.to_string(),
            "error no_browser: found no Chrome, Chromium, Brave or Edge. \
             Install one, or set browser.executable_path in config.yaml."
        );
    }
}

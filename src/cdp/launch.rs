//! Finding, starting and ending a local Chromium.

use std::{
    collections::VecDeque,
    path::{Path, PathBuf},
    process::Stdio,
    sync::Arc,
    time::Duration,
};

use tokio::{
    io::{AsyncBufReadExt, BufReader},
    process::{ChildStderr, Command},
    sync::watch,
    time::timeout,
};
use tokio_util::task::AbortOnDropHandle;

use super::{
    CdpSession, browser_gone, pipe, profile,
    protocol::{CloseBrowser, GetVersion},
    switches,
};
use crate::base::{
    config::BrowserConfig,
    error::{Code, Error, Result},
    platform::{
        self, ProcessTree, System,
        snap::{self, PROFILE_FOLDER},
    },
    watchdog,
};

/// A short `timeout_seconds` is meant for pages, and must still let a browser start.
const LEAST_TIME_TO_START: Duration = Duration::from_secs(10);
const TIME_TO_CLOSE: Duration = Duration::from_secs(10);
const STDERR_LINES_KEPT: usize = 12;

/// What a browser prints when a policy keeps it from taking our pipe, and that policy's name.
const POLICIES: [(&str, &str); 2] = [
    ("remote debugging is disallowed", "RemoteDebuggingAllowed"),
    ("remote debugging requires a non-default data directory", "UserDataDir"),
];

/// A browser that we started. Dropping it kills it; [`Process::close`] lets it save first.
pub struct Process {
    child: Arc<tokio::sync::Mutex<ProcessTree>>,
    /// Where it can keep files, and has its profile.
    pub folder: PathBuf,
    _watch: AbortOnDropHandle<()>,
    pub session: CdpSession,
}

impl Process {
    /// Its profile belongs in `folder`. `switches` come after ours, and so overrule them.
    pub async fn start(config: &BrowserConfig, folder: &Path, switches: &[String]) -> Result<Self> {
        let program = browser_for(config, folder)?;
        let folder = snap::folder_for(&program, folder)
            .map_err(Error::storage("give Snap's browser the profile in", folder))?;
        let profile = folder.join(PROFILE_FOLDER);
        profile::prepare(&profile).await?;
        let failed = |cause: String| {
            Error::new(Code::LaunchFailed, format!("{} {cause}", program.display())).next_step(
                "Mend that, or name another browser as browser.executable_path in config.yaml.",
            )
        };

        let mut command = Command::new(&program);
        command.args(switches::for_browser(&profile, switches));
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut piped = platform::spawn_piped(command)
            .map_err(|cause| failed(format!("cannot be run: {cause}")))?;
        let (lines, mut last_words) = watch::channel(VecDeque::new());
        let stderr = tokio::spawn(keep_last_lines(piped.child.take_streams().2, lines));
        let session = CdpSession::connect(pipe::transport(piped.from_browser, piped.to_browser));
        let child = Arc::new(tokio::sync::Mutex::new(piped.child));
        let watch = kill_if_frozen(session.clone(), Arc::clone(&child), config.timeout());
        let _watch = AbortOnDropHandle::new(tokio::spawn(watch));
        let process = Self { child, folder, _watch, session };

        let limit = config.timeout().max(LEAST_TIME_TO_START);
        let is_forbidden =
            async { last_words.wait_for(|it| policy_in(it).is_some()).await.is_ok() };
        let answer = tokio::select! {
            answer = timeout(limit, process.session.call(GetVersion {})) => answer,
            // It would run on without answering.
            true = is_forbidden => Ok(Err(browser_gone())),
        };
        let what_happened = match answer {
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
        let last_words = last_words.borrow().clone();
        if let Some(policy) = policy_in(&last_words) {
            let cause = format!("may not be driven: this machine's policy {policy} forbids it");
            return Err(failed(cause).next_step(
                "Ask its administrator to change that, or for a browser that may be driven, \
                 and name that as browser.executable_path in config.yaml.",
            ));
        }
        let printed = Vec::from(last_words).join("\n  ");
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
            child.kill();
        }
        if child.wait().await.is_ok_and(|status| !status.success()) {
            profile::remove_stale_lock(&self.folder.join(PROFILE_FOLDER)).await;
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // The watch holds it only to kill it, and lets go of it later than this.
        if let Ok(mut child) = self.child.try_lock()
            && !child.was_waited_for()
        {
            child.kill();
        }
    }
}

async fn kill_if_frozen(
    session: CdpSession,
    child: Arc<tokio::sync::Mutex<ProcessTree>>,
    usual: Duration,
) {
    // A start has a limit of its own.
    let _ = session.call(GetVersion {}).await;
    let patience = watchdog::patience(usual);
    watchdog::until_silent(watchdog::USUAL_PAUSE, patience, || session.call(GetVersion {})).await;
    let cause = format!("the browser did not answer for {} s, and was ended", patience.as_secs());
    session.end(Error { cause, ..browser_gone() });
    child.lock().await.kill();
}

/// The program for the profile in this folder.
pub fn browser_for(config: &BrowserConfig, folder: &Path) -> Result<PathBuf> {
    let separate = || platform::separate_browser(System::CURRENT, &folder.join(PROFILE_FOLDER));
    match config.executable() {
        None => separate().map_or_else(|| find_browser(None), Ok),
        configured => find_browser(configured),
    }
}

pub fn find_browser(configured: Option<&PathBuf>) -> Result<PathBuf> {
    match configured {
        Some(path) => which::which(path).map_err(|_| {
            let cause =
                format!("browser.executable_path is {}, which is no program", path.display());
            Error::new(Code::NoBrowser, cause)
                .next_step("Correct it in config.yaml, or remove it to use an installed browser.")
        }),
        None => first_installed(platform::browser_candidates()).ok_or_else(|| {
            let how = platform::install_command().map(|command| format!(" with `{command}`"));
            Error::new(Code::NoBrowser, "found no Chrome, Chromium, Brave or Edge").next_step(
                format!(
                    "Install one{}, or set browser.executable_path in config.yaml.",
                    how.unwrap_or_default()
                ),
            )
        }),
    }
}

/// Ubuntu has a `chromium-browser` that only asks for a snap to be installed.
fn first_installed(candidates: Vec<PathBuf>) -> Option<PathBuf> {
    let mut programs = candidates.into_iter().filter_map(|candidate| which::which(candidate).ok());
    programs.find(|program| snap::command_behind(program).is_none_or(|command| command.exists()))
}

fn policy_in(printed: &VecDeque<String>) -> Option<&'static str> {
    let is_printed = |words: &str| printed.iter().any(|line| line.contains(words));
    POLICIES.into_iter().find(|(words, _)| is_printed(words)).map(|(_, policy)| policy)
}

/// Also keeps the pipe drained, without which the browser would block on it.
async fn keep_last_lines(stderr: Option<ChildStderr>, kept: watch::Sender<VecDeque<String>>) {
    let Some(stderr) = stderr else { return };
    let mut lines = BufReader::new(stderr).split(b'\n');
    while let Ok(Some(line)) = lines.next_segment().await {
        kept.send_if_modified(|kept| {
            // Nothing that follows may push a policy's line out.
            if policy_in(kept).is_some() {
                return false;
            }
            if kept.len() == STDERR_LINES_KEPT {
                kept.pop_front();
            }
            kept.push_back(format!("{:.300}", String::from_utf8_lossy(&line).trim_end()));
            true
        });
    }
}

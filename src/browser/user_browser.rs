//! Starts the user's own browser. It is theirs from then on, and outlives the hub.

use std::{
    path::PathBuf,
    process::{Command, Stdio},
};

use crate::{
    base::{
        config::BrowserConfig,
        error::{Code, Error, Result},
        platform,
    },
    cdp::launch::find_browser,
};

pub fn start(config: &BrowserConfig, name: Option<&str>) -> Result<PathBuf> {
    let program = match name {
        Some(name) => find_named(config, &name.to_lowercase())?,
        None => find_browser(config.executable())?,
    };
    let mut command = Command::new(&program);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // Chromium refuses to run as root with its sandbox.
    command.args(platform::is_root().then_some("--no-sandbox"));
    let mut browser = platform::spawn_apart(&mut command).map_err(|cause| {
        Error::new(Code::LaunchFailed, format!("{} cannot be run: {cause}", program.display()))
    })?;
    std::thread::spawn(move || browser.wait());
    Ok(program)
}

/// The name picks among known browsers; it is never run itself.
fn find_named(config: &BrowserConfig, name: &str) -> Result<PathBuf> {
    let others = ["vivaldi", "opera", "firefox"].map(PathBuf::from);
    let candidates = config
        .executable()
        .cloned()
        .into_iter()
        .chain(platform::browser_candidates())
        .chain(others);
    let is_named = |path: &PathBuf| {
        path.file_name().is_some_and(|file| file.to_string_lossy().to_lowercase().contains(name))
    };
    candidates.filter(is_named).find_map(|candidate| which::which(candidate).ok()).ok_or_else(
        || {
            Error::new(Code::NoBrowser, format!("no browser named {name:.60?} is installed"))
                .next_step("Name chrome, chromium, brave or edge, or ask the user to open theirs.")
        },
    )
}

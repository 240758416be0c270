//! Which browser to start on macOS. The system takes any process of an application for that
//! application, so while ours runs without a window, the Dock and links may lead to it. Chrome for
//! Testing is another application to the system, and nobody's links go there.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use super::System;

const APP: &str = "Google Chrome for Testing";
/// It never updates itself, and an older one cannot hold every guard.
const OLDEST_VERSION: u32 = 146;
pub const SEPARATE_BROWSER_FIX: &str = "Install Chrome for Testing, which Pilotfish then prefers: \
     npx @puppeteer/browsers install chrome@stable --path ~/.cache/puppeteer";

/// The newest Chrome for Testing that can open this profile.
pub fn separate_browser(system: System, profile: &Path) -> Option<PathBuf> {
    if system != System::Mac {
        return None;
    }
    let last_used = fs::read_to_string(profile.join("Last Version")).unwrap_or_default();
    choose(installed(&env::home_dir()?), &last_used)
}

/// Whether the system would take this program for a browser that the user may work in.
pub fn is_mistaken_for_users(system: System, program: &Path) -> bool {
    let program = program.to_string_lossy();
    system == System::Mac && program.contains(".app/") && !program.contains(APP)
}

/// Each with its major version. Playwright and Puppeteer keep theirs two folders deep.
fn installed(user: &Path) -> Vec<(u32, PathBuf)> {
    let within = |folder: PathBuf| {
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
    };
    let caches = ["Library/Caches/ms-playwright", ".cache/puppeteer/chrome"];
    let cached = caches.into_iter().flat_map(|cache| within(user.join(cache))).flat_map(within);
    let folders = ["/Applications".into(), user.join("Applications")].into_iter().chain(cached);
    let with_version = |folder: PathBuf| {
        let contents = folder.join(format!("{APP}.app/Contents"));
        let versions = contents.join(format!("Frameworks/{APP} Framework.framework/Versions"));
        let version = within(versions).filter_map(|path| major(path.file_name()?.to_str()?));
        Some((version.max()?, contents.join("MacOS").join(APP)))
    };
    folders.filter_map(with_version).filter(|(_, program)| program.is_file()).collect()
}

/// An older browser than the profile's last may throw its cookies away.
fn choose(installed: Vec<(u32, PathBuf)>, last_used: &str) -> Option<PathBuf> {
    let oldest = major(last_used).unwrap_or_default().max(OLDEST_VERSION);
    installed.into_iter().max().filter(|(version, _)| *version >= oldest).map(|(_, path)| path)
}

fn major(version: &str) -> Option<u32> {
    version.split('.').next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_newest_chrome_for_testing_is_taken_unless_the_profile_is_newer() {
        let user = tempfile::tempdir().unwrap();
        let install = |folder: &str, version: &str| {
            let contents = user.path().join(folder).join(format!("{APP}.app/Contents"));
            let versions = format!("Frameworks/{APP} Framework.framework/Versions");
            for made in [format!("{versions}/{version}"), format!("{versions}/Current")] {
                fs::create_dir_all(contents.join(made)).unwrap();
            }
            fs::create_dir(contents.join("MacOS")).unwrap();
            fs::write(contents.join("MacOS").join(APP), "").unwrap();
            contents.join("MacOS").join(APP)
        };
        let chosen = |last_used| {
            let mut found = installed(user.path());
            found.retain(|(_, program)| program.starts_with(&user));
            choose(found, last_used)
        };
        install(".cache/puppeteer/chrome/mac_arm-131.0.1.2/chrome-mac-arm64", "131.0.1.2");
        assert_eq!(chosen(""), None);
        let newest = install("Library/Caches/ms-playwright/chromium-1/chrome-mac", "155.0.1.2");
        install("Applications", "150.0.1.2");
        assert_eq!([chosen(""), chosen("155.0.9.9")], [Some(newest.clone()), Some(newest.clone())]);
        assert_eq!(chosen("156.0.1.2"), None);

        let everyday = Path::new("/Applications/Google Chrome.app/Contents/MacOS/Google Chrome");
        assert!(is_mistaken_for_users(System::Mac, everyday));
        assert!(!is_mistaken_for_users(System::Mac, &newest));
        assert!(!is_mistaken_for_users(System::Linux, everyday));
    }
}

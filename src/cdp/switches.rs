//! The command line of a Chromium that we start.

use std::{ffi::OsString, path::Path};

use crate::base::platform::{self, System};

/// A browser passes over those that it does not know, so each system gets them all.
const FLAGS: &[&str] = &[
    "--remote-debugging-pipe",
    // Lets the pipe, and nothing else, load the extension that holds host rules.
    "--enable-unsafe-extension-debugging",
    // On Windows the browser would start itself again, as a process without our pipe: Chrome when
    // its user is an administrator, and Edge in a compatibility mode.
    "--do-not-de-elevate",
    "--edge-skip-compat-layer-relaunch",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-search-engine-choice-screen",
    "--hide-crash-restore-bubble",
    // Chrome for Testing would show a bar, try experiments, and run a profiler that can crash it.
    "--disable-infobars",
    "--disable-field-trial-config",
    "--disable-stack-profiler",
    // A screenshot has the page's colours, whatever the display.
    "--force-color-profile=srgb",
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
    "--disable-edgeupdater",
    "--disable-quic",
    "--disable-sync",
    "--disable-updater-scheduler",
    "--metrics-recording-only",
    "--no-pings",
    "--no-service-autorun",
    // No switch turns off the checks for a Google account, push messages and updates. Chromium
    // refuses to connect to port 1, so this ends them before a packet is sent.
    "--gcm-checkin-url=https://localhost:1",
    "--gaia-url=https://localhost:1",
    "--component-updater=url-source=https://localhost:1",
];
/// The tools that a page offers to agents.
const ENABLED: &[&str] = &["WebMCP", "DevToolsWebMCPSupport"];
const DISABLED: &[&str] = &[
    // Traffic that no page asked for.
    "AimEnabled",
    "AimServerEligibilityEnabled",
    "AimServerRequestOnStartupEnabled",
    "AutofillServerCommunication",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PreconnectToSearch",
    "Translate",
    // The address bar's own pages.
    "WebUIOmniboxAimPopup",
    "WebUIOmniboxPopup",
    // It slows each load within a site.
    "RenderDocument",
    // In Chromium 155 it aborts some redirects between origins while requests are intercepted.
    "AvoidCorsURLLoaderRestartOnRedirect",
    // With it, Windows now and then has no port for a connection.
    "TcpPortRandomizationWin",
    // Edge would sign the profile in with the system's account, and change macOS's settings.
    "msImplicitSignin",
    "msForceBrowserSignIn",
    "msEdgeUpdateLaunchServicesPreferredVersion",
];

/// `given` come after ours, and so overrule them.
pub fn for_browser(profile: &Path, given: &[String]) -> Vec<OsString> {
    let mut data_dir = OsString::from("--user-data-dir=");
    data_dir.push(profile);
    let mut switches: Vec<_> = FLAGS.iter().map(OsString::from).chain([data_dir]).collect();
    // Chromium refuses to run as root with its sandbox.
    if platform::is_root() {
        switches.push("--no-sandbox".into());
    }
    if platform::lacks_shared_memory(System::CURRENT, platform::shared_memory()) {
        switches.push("--disable-dev-shm-usage".into());
    }
    // Of two such switches only the last would count.
    let mut given = given.to_vec();
    for (name, ours) in [("--disable-features=", DISABLED), ("--enable-features=", ENABLED)] {
        let theirs = given.extract_if(.., |switch| switch.starts_with(name));
        let theirs: String = theirs.map(|switch| format!(",{}", &switch[name.len()..])).collect();
        switches.push(format!("{name}{}{theirs}", ours.join(",")).into());
    }
    switches.extend(given.into_iter().map(OsString::from));
    switches
}

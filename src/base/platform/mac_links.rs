//! Opening a link on macOS, where `open` may hand it to a browser of ours that has no window.

use std::process::Command;

/// A second process of one of these passes its link to the one that has the user's profile.
const PASS_LINKS_ON: [&str; 4] =
    ["com.google.chrome", "org.chromium.chromium", "com.brave.browser", "com.microsoft.edgemac"];

pub(super) fn opener() -> Command {
    let handlers = Command::new("/usr/bin/defaults")
        .args(["read", "com.apple.LaunchServices/com.apple.launchservices.secure", "LSHandlers"])
        .output();
    let handlers = handlers.map(|printed| printed.stdout).unwrap_or_default();
    let mut command = Command::new("open");
    command.args(needs_new_process(&String::from_utf8_lossy(&handlers)).then_some("-n"));
    command
}

/// `handlers` is the list of default applications, as `defaults` prints it.
fn needs_new_process(handlers: &str) -> bool {
    let handlers = handlers.to_lowercase().replace([' ', '"'], "");
    let for_links = handlers.split("},").find(|entry| entry.contains("lshandlerurlscheme=http;"));
    for_links.is_some_and(|entry| {
        PASS_LINKS_ON.iter().any(|browser| entry.contains(&format!("lshandlerroleall={browser};")))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_default_browser_that_we_may_have_started_gets_a_new_process() {
        let entry = |scheme: &str, application: &str| {
            format!(
                "{{\n LSHandlerPreferredVersions = {{\n LSHandlerRoleAll = \"-\";\n }};\n \
                 LSHandlerRoleAll = \"{application}\";\n LSHandlerURLScheme = {scheme};\n }}"
            )
        };
        let needs = |for_mail, for_links| {
            let entries = [entry("mailto", for_mail), entry("http", for_links)];
            super::needs_new_process(&format!("(\n{}\n)", entries.join(",\n")))
        };
        assert!(needs("com.apple.mail", "com.google.Chrome"));
        assert!(!needs("com.google.chrome", "org.mozilla.firefox"));
        assert!(!super::needs_new_process(""));
    }
}

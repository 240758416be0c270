//! What an entry for Codex needs beside its command.

use toml_edit::Value;

use crate::base::platform::System;

pub const APPROVAL_MODE: &str = "default_tools_approval_mode";

/// Each is written only where the entry has none of these keys, so that the user's choice stays.
pub fn settings() -> [(&'static [&'static str], Value); 3] {
    [
        // Else Codex asks before every action, and `codex exec` refuses each.
        (&[APPROVAL_MODE], "approve".into()),
        (&["startup_timeout_sec", "startup_timeout_ms"], 30.into()),
        // A batch or a flow may take minutes, and progress does not extend Codex's limit.
        (&["tool_timeout_sec"], 600.into()),
    ]
}

/// Codex gives a server only a few variables, and those that its entry names.
pub fn variables(system: System) -> Vec<&'static str> {
    let own: &[_] = match system {
        System::Windows => &["APPDATA", "LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"],
        System::Mac => &[],
        System::Linux => &[
            "DISPLAY",
            "WAYLAND_DISPLAY",
            "XAUTHORITY",
            "XDG_RUNTIME_DIR",
            "XDG_CURRENT_DESKTOP",
            "DBUS_SESSION_BUS_ADDRESS",
            "http_proxy",
            "https_proxy",
            "all_proxy",
            "no_proxy",
            "HTTP_PROXY",
            "HTTPS_PROXY",
            "ALL_PROXY",
            "NO_PROXY",
        ],
    };
    [own, &["BROWSER"]].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_gets_what_finds_its_systems_browser_and_screen() {
        let has = |system, name| variables(system).contains(&name);
        assert!(has(System::Windows, "PROGRAMFILES") && !has(System::Windows, "DISPLAY"));
        assert!(has(System::Linux, "DISPLAY") && !has(System::Linux, "PROGRAMFILES"));
        assert_eq!(variables(System::Mac), ["BROWSER"]);
    }
}

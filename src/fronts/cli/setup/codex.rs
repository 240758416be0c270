//! What an entry for Codex needs beside its command.

use std::env::consts::OS;

use toml_edit::Value;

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
pub fn variables() -> Vec<&'static str> {
    let own: &[_] = match OS {
        "windows" => &["APPDATA", "LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"],
        "macos" => &[],
        _ => &[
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

//! Everything that differs between Linux, macOS and Windows.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::{
    env,
    ffi::OsString,
    process::{Command, Stdio},
};

#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// Our ends of the DevTools pipe of a browser that we started.
#[cfg(feature = "launcher")]
pub struct Piped {
    pub child: tokio::process::Child,
    pub from_browser: Box<dyn tokio::io::AsyncRead + Send + Unpin>,
    pub to_browser: Box<dyn tokio::io::AsyncWrite + Send + Unpin>,
}

/// Opens an address in the user's browser. Says whether a program was started for it.
pub fn open_in_browser(url: &str) -> bool {
    let Some(mut command) = variable("BROWSER").map(Command::new).or_else(url_opener) else {
        return false;
    };
    command.arg(url).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    spawn_detached(&mut command).is_ok()
}

/// An empty one counts as unset.
pub fn variable(name: &str) -> Option<OsString> {
    env::var_os(name).filter(|value| !value.is_empty())
}

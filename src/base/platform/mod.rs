//! Everything that differs between Linux, macOS and Windows. `unix` and `windows` make the system's
//! calls. The decisions are in the other files, where tests on any system reach them.

mod allocator;
#[cfg(feature = "launcher")]
mod browsers;
mod default_home;
#[cfg(feature = "launcher")]
mod mac_browser;
#[cfg(unix)]
mod mac_links;
mod process_tree;
pub mod snap;
mod system;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;
#[cfg(any(windows, test))]
mod windows_service;

use std::{
    env,
    ffi::OsString,
    process::{Command, Stdio},
};

pub use allocator::keep_one_heap;
#[cfg(feature = "launcher")]
pub use browsers::*;
pub use default_home::{better_home, default_home};
#[cfg(feature = "launcher")]
pub use mac_browser::*;
pub use process_tree::ProcessTree;
pub use system::System;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// Our ends of the DevTools pipe of a browser that we started.
#[cfg(feature = "launcher")]
pub struct Piped {
    pub child: ProcessTree,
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

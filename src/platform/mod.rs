//! Everything that differs between Linux, macOS and Windows.

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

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

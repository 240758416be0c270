//! Linux and macOS.

use std::{
    fs::{self, DirBuilder, File, Metadata, Permissions},
    io,
    os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt, fchown},
    path::{Path, PathBuf},
    process::{Child, Command},
};

use etcetera::BaseStrategy;
use tokio::signal::unix::{SignalKind, signal};

#[cfg(feature = "launcher")]
pub use launcher::*;

use super::variable;

/// What a file's name must not hold, if it is to stay within its folder.
pub const PATH_SEPARATORS: &[char] = &['/', '\\'];

pub fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    // A sticky folder, such as /tmp, is shared on purpose; our files in it are still private.
    let mode = fs::metadata(path)?.permissions().mode();
    if mode & 0o077 != 0 && mode & 0o1000 == 0 {
        fs::set_permissions(path, Permissions::from_mode(0o700))?;
    }
    Ok(())
}

/// Gives a file the owner and permissions of the one that it will replace.
pub fn copy_access(original: &Metadata, file: &File) -> io::Result<()> {
    // Only root may give a file away, and only root is likely to edit another's.
    let _ = fchown(file, Some(original.uid()), Some(original.gid()));
    file.set_permissions(original.permissions())
}

/// Where a desktop application keeps its settings.
pub fn application_folder(name: &str) -> Option<PathBuf> {
    let folders = etcetera::base_strategy::choose_native_strategy().ok()?;
    let parent = if cfg!(target_os = "macos") { folders.data_dir() } else { folders.config_dir() };
    Some(parent.join(name))
}

pub(super) fn url_opener() -> Option<Command> {
    if cfg!(target_os = "macos") {
        return Some(super::mac_links::opener());
    }
    // Without a screen, it would start a text browser.
    variable("DISPLAY").or(variable("WAYLAND_DISPLAY")).map(|_| Command::new("xdg-open"))
}

/// Starts a process that will outlive this one.
pub(super) fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    command.spawn()
}

/// Starts a hub, which then calls [`leave_terminal`]. Here it is always our child.
pub async fn spawn_hub(mut command: Command) -> io::Result<Option<Child>> {
    command.spawn().map(Some)
}

/// Whether a process is seen to have this argument.
pub fn was_given(pid: u32, argument: &str) -> bool {
    let listed = || {
        let printed =
            Command::new("ps").args(["-ww", "-o", "args=", "-p", &pid.to_string()]).output();
        printed.map(|printed| printed.stdout)
    };
    let line = fs::read(format!("/proc/{pid}/cmdline")).or_else(|_| listed()).unwrap_or_default();
    line.split(|byte| b"\0 \n".contains(byte)).any(|word| word == argument.as_bytes())
}

/// Keeps the signals of the starter's terminal and process group from this process.
pub fn leave_terminal() {
    // Fails only for a process that leads its own group already.
    let _ = rustix::process::setsid();
}

pub fn kill(pid: u32) -> io::Result<()> {
    let pid = i32::try_from(pid).ok().and_then(rustix::process::Pid::from_raw);
    let pid = pid.ok_or(io::ErrorKind::InvalidInput)?;
    Ok(rustix::process::kill_process(pid, rustix::process::Signal::KILL)?)
}

/// Names the processes among which this one's id holds. A container or a Flatpak has its own.
pub fn pid_space() -> String {
    fs::read_link("/proc/self/ns/pid").unwrap_or_default().to_string_lossy().into_owned()
}

/// Resolves when the process is asked to end.
pub async fn termination() {
    let received = async |kind| match signal(kind) {
        Ok(mut signals) => signals.recv().await,
        Err(_) => std::future::pending().await,
    };
    tokio::select! {
        _ = received(SignalKind::interrupt()) => {}
        _ = received(SignalKind::terminate()) => {}
        _ = received(SignalKind::hangup()) => {}
    }
}

#[cfg(feature = "launcher")]
mod launcher {
    use std::{
        fs, io,
        path::{Path, PathBuf},
    };

    use command_fds::{CommandFdExt, FdMapping};
    use tokio::{net::unix::pipe, process::Command};

    use crate::base::platform::{Piped, ProcessTree};

    pub const SANDBOX_FIX: &str = if cfg!(target_os = "macos") {
        "Start Pilotfish outside any other program's sandbox."
    } else {
        "Install the sandbox helper (chromium-sandbox on Debian), use a browser from a system \
         package, or allow unprivileged user namespaces, in a container by its seccomp profile."
    };

    /// Starts a program that the signals for this process do not reach.
    pub fn spawn_apart(command: &mut std::process::Command) -> io::Result<std::process::Child> {
        std::os::unix::process::CommandExt::process_group(command, 0).spawn()
    }

    pub fn is_root() -> bool {
        rustix::process::geteuid().is_root()
    }

    /// Chromium's lock is a link to `<host>-<process id>`. It takes over one that is stale.
    pub fn is_profile_in_use(profile: &Path) -> bool {
        let owner = fs::read_link(profile.join("SingletonLock")).ok().and_then(|lock| {
            rustix::process::Pid::from_raw(lock.to_str()?.rsplit('-').next()?.parse().ok()?)
        });
        owner.is_some_and(|owner| rustix::process::test_kill_process(owner).is_ok())
    }

    /// Succeeds if a process listens on this socket.
    pub async fn knock(socket: PathBuf) -> io::Result<()> {
        // A socket's own path is short enough for the system; that of a link to it may not be.
        tokio::net::UnixStream::connect(fs::read_link(socket)?).await.map(drop)
    }

    /// The size of `/dev/shm`.
    pub fn shared_memory() -> Option<u64> {
        rustix::fs::statvfs("/dev/shm").ok().map(|disk| disk.f_blocks.saturating_mul(disk.f_frsize))
    }

    pub fn link_folder(folder: &Path, link: &Path) -> io::Result<()> {
        std::os::unix::fs::symlink(folder, link)
    }

    /// Chromium reads commands from descriptor 3 and answers on 4.
    ///
    /// Takes the command by value: it holds the child's ends, and while we keep those open
    /// neither side sees the other go.
    pub fn spawn_piped(mut command: Command) -> io::Result<Piped> {
        let (their_input, our_output) = io::pipe()?;
        let (our_input, their_output) = io::pipe()?;
        let descriptors = vec![
            FdMapping { parent_fd: their_input.into(), child_fd: 3 },
            FdMapping { parent_fd: their_output.into(), child_fd: 4 },
        ];
        command.fd_mappings(descriptors).map_err(io::Error::other)?;
        Ok(Piped {
            child: ProcessTree::spawn(command)?,
            from_browser: Box::new(pipe::Receiver::from_owned_fd(our_input.into())?),
            to_browser: Box::new(pipe::Sender::from_owned_fd(our_output.into())?),
        })
    }
}

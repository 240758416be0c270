//! Windows.

use std::{
    ffi::OsStr,
    fs::{self, File, Metadata},
    io,
    os::windows::{
        io::{AsRawHandle, RawHandle},
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    ptr::null_mut,
    time::Duration,
};

use tokio::time::timeout;
use windows_sys::Win32::{
    Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation},
    System::{
        JobObjects::IsProcessInJob,
        Threading::{
            CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, CREATE_SUSPENDED,
        },
    },
};

#[cfg(feature = "launcher")]
pub use launcher::*;

use super::{default_home::packaged_data_folders, variable, windows_service::starter_of};
use crate::base::logging::write_to_stderr;

/// What a file's name must not hold, if it is to stay within its folder. A colon names a drive or
/// a stream.
pub const PATH_SEPARATORS: &[char] = &['/', '\\', ':'];

const DETACHED: u32 = CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW;
const TIME_FOR_SERVICE: Duration = Duration::from_secs(15);

/// A folder in the user's profile inherits owner-only access.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

/// A new file takes its access from its folder, as the one that it replaces will have done.
pub fn copy_access(_original: &Metadata, _file: &File) -> io::Result<()> {
    Ok(())
}

/// Where a desktop application keeps its settings. One from an MSIX package has its own `APPDATA`.
pub fn application_folder(name: &str) -> Option<PathBuf> {
    let packages = packaged_data_folders(&format!("{name}_")).into_iter();
    let packaged = packages.map(|data| data.join(name)).find(|folder| folder.is_dir());
    packaged.or_else(|| Some(Path::new(&variable("APPDATA")?).join(name)))
}

pub(super) fn url_opener() -> Option<Command> {
    // Unlike `start`, it reads no `&` as the end of the address.
    let mut command = Command::new("rundll32");
    command.arg("url.dll,FileProtocolHandler");
    Some(command)
}

/// Starts a process that will outlive this one, outside our job if that lets it go.
pub fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    keep_streams_from_children();
    let outside = command.creation_flags(DETACHED | CREATE_BREAKAWAY_FROM_JOB).spawn();
    outside.or_else(|_| command.creation_flags(DETACHED).spawn())
}

/// Starts a hub outside any job, which would end it with the client that happened to start it.
/// Returns `None` if it is not our child.
pub async fn spawn_hub(mut command: Command) -> io::Result<Option<Child>> {
    keep_streams_from_children();
    if !can_leave_jobs(command.get_program()) {
        let mut starter = tokio::process::Command::from(starter_of(&command));
        starter.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let started = starter.creation_flags(DETACHED).kill_on_drop(true).status();
        if timeout(TIME_FOR_SERVICE, started).await.is_ok_and(|it| it.is_ok_and(|it| it.success()))
        {
            return Ok(None);
        }
        write_to_stderr(
            "hub: it ends when this program's client does, since Windows would not start it apart. \
             To keep it, run `pilotfish serve` in a terminal.\n",
        );
    }
    spawn_detached(&mut command).map(Some)
}

/// Jobs nest, and only the innermost can be asked about. So it tries with a process that never runs.
fn can_leave_jobs(program: &OsStr) -> bool {
    let mut trial = Command::new(program);
    trial.creation_flags(DETACHED | CREATE_BREAKAWAY_FROM_JOB | CREATE_SUSPENDED);
    let Ok(mut trial) = trial.spawn() else { return false };
    let mut is_in_job = 0;
    // SAFETY: the handle is open, a null job means any, and the call writes only `is_in_job`.
    let is_known = unsafe { IsProcessInJob(trial.as_raw_handle(), null_mut(), &raw mut is_in_job) };
    let _ = trial.kill().and_then(|()| trial.wait());
    is_known != 0 && is_in_job == 0
}

/// A child inherits every inheritable handle, and would hold our caller's pipes open.
fn keep_streams_from_children() {
    for handle in
        [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()]
    {
        // Fails only for a stream that is not open.
        let _ = set_inheritable(handle, false);
    }
}

/// Another process's arguments are not looked at here.
pub fn was_given(_pid: u32, _argument: &str) -> bool {
    false
}

/// [`spawn_hub`] has seen to this.
pub fn leave_terminal() {}

pub fn kill(pid: u32) -> io::Result<()> {
    let ended = Command::new("taskkill").args(["/F", "/PID", &pid.to_string()]).output()?;
    if ended.status.success() { Ok(()) } else { Err(io::Error::other(ended.status.to_string())) }
}

/// A process id means the same to every process.
pub fn pid_space() -> String {
    String::new()
}

/// Resolves when the process is asked to end.
pub async fn termination() {
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending::<()>().await;
    }
}

fn set_inheritable(handle: RawHandle, inheritable: bool) -> io::Result<()> {
    let flags = if inheritable { HANDLE_FLAG_INHERIT } else { 0 };
    // SAFETY: the call touches no memory, and fails for a handle that is not valid.
    match unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, flags) } {
        0 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

#[cfg(feature = "launcher")]
mod launcher {
    use std::{
        io,
        os::windows::io::{AsRawHandle, OwnedHandle},
        path::{Path, PathBuf},
    };

    use parking_lot::Mutex;
    use tokio::{fs::File, process::Command};

    use crate::base::platform::{Piped, ProcessTree};

    pub use super::spawn_detached as spawn_apart;

    pub const SANDBOX_FIX: &str = "Use a browser that its own installer has set up.";

    pub fn is_root() -> bool {
        false
    }

    /// Chromium's lock is a file that the system deletes when its owner ends.
    pub fn is_profile_in_use(profile: &Path) -> bool {
        profile.join("lockfile").exists()
    }

    /// Chromium's lock has no socket here.
    pub async fn knock(_socket: PathBuf) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn shared_memory() -> Option<u64> {
        None
    }

    pub fn link_folder(folder: &Path, link: &Path) -> io::Result<()> {
        std::os::windows::fs::symlink_dir(folder, link)
    }

    /// Chromium is told the numbers of two handles that it inherits.
    pub fn spawn_piped(mut command: Command) -> io::Result<Piped> {
        // Another browser that started meanwhile would inherit these handles too.
        static SPAWNING: Mutex<()> = Mutex::new(());
        let _alone = SPAWNING.lock();

        let (their_input, our_output) = io::pipe()?;
        let (our_input, their_output) = io::pipe()?;
        let [input, output] = [their_input.as_raw_handle(), their_output.as_raw_handle()];
        super::set_inheritable(input, true)?;
        super::set_inheritable(output, true)?;
        command.arg(format!("--remote-debugging-io-pipes={},{}", input.addr(), output.addr()));
        let spawned = ProcessTree::spawn(command);
        drop((their_input, their_output));
        Ok(Piped {
            child: spawned?,
            from_browser: Box::new(File::from_std(OwnedHandle::from(our_input).into())),
            to_browser: Box::new(File::from_std(OwnedHandle::from(our_output).into())),
        })
    }
}

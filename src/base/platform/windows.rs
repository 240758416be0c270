//! Windows.

use std::{
    fs::{self, File, Metadata},
    io,
    os::windows::{
        io::{AsRawHandle, RawHandle},
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::{Child, Command},
};

use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

#[cfg(feature = "launcher")]
pub use launcher::*;

use super::variable;

/// What a file's name must not hold, if it is to stay within its folder. A colon names a drive or
/// a stream.
pub const PATH_SEPARATORS: &[char] = &['/', '\\', ':'];

const CREATE_NEW_PROCESS_GROUP: u32 = 0x0000_0200;
const CREATE_NO_WINDOW: u32 = 0x0800_0000;

/// Here only the child itself ends, when it is dropped.
pub struct Family;

impl Family {
    pub fn spawn(
        command: &mut tokio::process::Command,
    ) -> io::Result<(tokio::process::Child, Self)> {
        Ok((command.kill_on_drop(true).spawn()?, Self))
    }
}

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
    let packages = variable("LOCALAPPDATA")
        .and_then(|local| fs::read_dir(Path::new(&local).join("Packages")).ok());
    let packaged = (packages.into_iter().flatten().flatten())
        .filter(|package| package.file_name().to_string_lossy().starts_with(&format!("{name}_")))
        .map(|package| package.path().join(r"LocalCache\Roaming").join(name))
        .find(|folder| folder.is_dir());
    packaged.or_else(|| Some(Path::new(&variable("APPDATA")?).join(name)))
}

pub(super) fn url_opener() -> Option<Command> {
    // Unlike `start`, it reads no `&` as the end of the address.
    let mut command = Command::new("rundll32");
    command.arg("url.dll,FileProtocolHandler");
    Some(command)
}

/// Starts a process that will outlive this one.
pub fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    // A child inherits every inheritable handle, and would hold our caller's pipes open.
    for handle in
        [io::stdin().as_raw_handle(), io::stdout().as_raw_handle(), io::stderr().as_raw_handle()]
    {
        // Fails only for a stream that is not open.
        let _ = set_inheritable(handle, false);
    }
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW).spawn()
}

/// [`spawn_detached`] has seen to this.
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
        env, io,
        os::windows::io::{AsRawHandle, OwnedHandle},
        path::{Path, PathBuf},
    };

    use parking_lot::Mutex;
    use tokio::{fs::File, process::Command};

    use crate::base::platform::Piped;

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

    /// Program names and paths, in order of preference.
    pub fn browser_candidates() -> Vec<PathBuf> {
        let roots = ["PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"].map(env::var_os);
        let programs = [
            r"Google\Chrome\Application\chrome.exe",
            r"Chromium\Application\chrome.exe",
            r"BraveSoftware\Brave-Browser\Application\brave.exe",
            r"Microsoft\Edge\Application\msedge.exe",
        ];
        let installed = programs.iter().flat_map(|program| {
            roots.iter().flatten().map(move |root| PathBuf::from(root).join(program))
        });
        installed.chain(["chrome", "chromium", "brave", "msedge"].map(PathBuf::from)).collect()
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
        let spawned = command.spawn();
        drop((their_input, their_output));
        Ok(Piped {
            child: spawned?,
            from_browser: Box::new(File::from_std(OwnedHandle::from(our_input).into())),
            to_browser: Box::new(File::from_std(OwnedHandle::from(our_output).into())),
        })
    }

    /// Chromium keeps its own processes in a job that ends with it.
    pub fn kill_tree(child: &mut tokio::process::Child) {
        // Fails only if it has gone.
        let _ = child.start_kill();
    }
}

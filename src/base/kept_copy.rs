//! A copy of this program that lasts, for when it was started from a package runner's cache.
//!
//! `npx`, `uvx` and their like unpack a package where they may delete it at any time, so a path that
//! is written into another program's settings must not lead there.

use std::{
    env,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use tempfile::NamedTempFile;

use super::{
    error::{Code, Error, Result},
    home::Home,
    platform::System,
};

/// Asked for once, as the program starts: after an upgrade, Linux names the old file as deleted.
pub static OWN_PATH: LazyLock<io::Result<PathBuf>> =
    LazyLock::new(|| env::current_exe().map(behind_link));

pub struct Lasting {
    pub path: PathBuf,
    /// Whether it is a copy, and not the file that is running.
    pub is_copy: bool,
}

pub fn path_in(home: &Path) -> PathBuf {
    home.join("bin").join(format!("pilotfish{}", env::consts::EXE_SUFFIX))
}

/// A path of this program that stays valid. A copy that differs from this program is replaced, so
/// whatever names the copy is upgraded at once.
pub fn lasting_path() -> Result<Lasting> {
    let own = OWN_PATH.as_ref().map_err(|cause| {
        Error::new(Code::Storage, format!("this program's own path is unknown: {cause}"))
    })?;
    if !is_in_a_cache(own) {
        return Ok(Lasting { path: own.clone(), is_copy: false });
    }
    let path = path_in(Home::open()?.path());
    if path != *own {
        copy(own, &path).map_err(Error::storage("copy this program to", &path))?;
    }
    Ok(Lasting { is_copy: path != *own, path })
}

/// What a person types to run this program. A cache and the copy are on nobody's `PATH`.
pub fn name_to_type(home: &Home) -> String {
    match OWN_PATH.as_ref() {
        Ok(own) if is_in_a_cache(own) || *own == path_in(home.path()) => {
            shell_word(System::CURRENT, own)
        }
        _ => "pilotfish".into(),
    }
}

pub fn shell_word(system: System, path: &Path) -> String {
    let text = path.to_string_lossy();
    let is_plain = |c: char| c.is_alphanumeric() || "/._-:@+".contains(c);
    match system {
        _ if text.chars().all(is_plain) => text.into(),
        System::Windows => format!("\"{text}\""),
        _ => format!("'{}'", text.replace('\'', r"'\''")),
    }
}

/// macOS gives the path that was typed, which may be a link in a cache's `bin`. Any other link, such
/// as Homebrew's, outlasts its target.
fn behind_link(path: PathBuf) -> PathBuf {
    let target = path.is_symlink().then(|| path.canonicalize().ok()).flatten();
    target.filter(|target| is_in_a_cache(target)).unwrap_or(path)
}

/// By the names of its folders. Cargo marks `target` as a cache and uv every environment, so the
/// `CACHEDIR.TAG` that says so tells nothing.
fn is_in_a_cache(program: &Path) -> bool {
    let text = program.to_string_lossy().to_lowercase();
    let folders: Vec<_> = text.split(['/', '\\']).rev().skip(1).collect();
    let is_a_build = folders.first().is_some_and(|it| ["debug", "release", "quick"].contains(it));
    let is_cache = |folder: &&str| {
        // The last is pnpm's folder for one version, which an upgrade deletes.
        [".cache", "cache", "caches", "_npx", "dlx", ".pnpm"].contains(folder)
            || ["bunx-", "dlx-", "archive-v", "environments-v"].iter().any(|start| {
                folder.strip_prefix(start).is_some_and(|it| it.starts_with(char::is_numeric))
            })
    };
    let is_in_pnpms_store = folders.contains(&"pnpm") && folders.contains(&"store");
    !is_a_build && (is_in_pnpms_store || folders.iter().any(is_cache))
}

/// At once, since a client may start the earlier copy at any moment.
fn copy(own: &Path, kept: &Path) -> io::Result<()> {
    let bytes = fs::read(own)?;
    if fs::read(kept).is_ok_and(|earlier| earlier == bytes) {
        return Ok(());
    }
    let folder = kept.parent().unwrap_or(kept);
    fs::create_dir_all(folder)?;
    let mut draft = NamedTempFile::new_in(folder)?;
    io::Write::write_all(&mut draft, &bytes)?;
    draft.as_file().set_permissions(File::open(own)?.metadata()?.permissions())?;
    draft.as_file().sync_all()?;
    let draft = draft.into_temp_path();
    remove_earlier_copies(folder);
    draft.persist(kept).or_else(|refused| {
        // Windows lets a running program be renamed, but not replaced.
        fs::rename(kept, kept.with_extension(format!("{}.old", std::process::id())))?;
        refused.path.persist(kept).map_err(|again| again.error)
    })
}

fn remove_earlier_copies(folder: &Path) {
    let files = fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path());
    let is_ours = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("pilotfish.") && name.ends_with(".old")
    };
    // One that still runs goes the next time.
    files.filter(is_ours).for_each(|path| _ = fs::remove_file(path));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_one_word_in_each_systems_shell() {
        for (system, path, word) in [
            (System::Linux, "/opt/pilotfish", "/opt/pilotfish"),
            (System::Mac, "/Users/Kim's Mac/pilotfish", r"'/Users/Kim'\''s Mac/pilotfish'"),
            (System::Windows, r"C:\Kim's PC\pilotfish.exe", r#""C:\Kim's PC\pilotfish.exe""#),
        ] {
            assert_eq!(shell_word(system, Path::new(path)), word);
        }
    }

    #[test]
    fn a_runners_cache_is_told_from_an_installation_on_each_system() {
        for path in [
            "/home/kim/.npm/_npx/0a1b/node_modules/pilotfish-linux-x64/bin/pilotfish",
            r"C:\Users\kim\AppData\Local\npm-cache\_npx\0a1b\node_modules\p\bin\pilotfish.exe",
            r"C:\Users\kim\AppData\Local\pnpm-cache\dlx\0a1b\pkg\node_modules\p\pilotfish.exe",
            "/Users/kim/Library/pnpm/store/v10/links/p/0.1.0/0a1b/node_modules/p/bin/pilotfish",
            "/tmp/bunx-1000-pilotfish@latest/node_modules/p/bin/pilotfish",
            "/tmp/xfs-0a1b/dlx-4711/.yarn/unplugged/p/bin/pilotfish",
            "/scratch/uv/archive-v0/0a1b/bin/pilotfish",
            r"C:\Users\kim\AppData\Local\pipx\pipx\Cache\0a1b\Scripts\pilotfish.exe",
            "/Users/kim/Library/Caches/pipx/0a1b/bin/pilotfish",
            "/home/kim/.local/pipx/.cache/0a1b/bin/pilotfish",
        ] {
            assert!(is_in_a_cache(Path::new(path)), "{path}");
        }
        for path in [
            "/usr/local/lib/node_modules/pilotfish-linux-x64/bin/pilotfish",
            "/home/kim/.local/share/uv/tools/pilotfish/bin/pilotfish",
            "/home/kim/.local/share/pipx/venvs/pilotfish/bin/pilotfish",
            "/home/kim/.cache/cargo-target/debug/pilotfish",
            "/home/kim/.cache/cargo-target/quick/pilotfish",
            "/home/kim/archive-videos/pilotfish",
            r"C:\Users\kim\.cargo\bin\pilotfish.exe",
        ] {
            assert!(!is_in_a_cache(Path::new(path)), "{path}");
        }
    }
}

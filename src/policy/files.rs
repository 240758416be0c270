//! Which local files a page may be given.

use std::{
    env, fmt, fs,
    path::{Path, PathBuf},
};

use crate::base::{
    error::{Code, Error, Result},
    home::Home,
};

/// The most bytes in one upload.
pub const LARGEST_UPLOAD: u64 = 64 << 20;

pub struct UploadFolders<'a> {
    pub home: &'a Home,
    /// The session's folder. Its downloads and screenshots are the agent's own.
    pub session: &'a Path,
    pub working: Option<&'a Path>,
    /// The other folders that the caller works in.
    pub others: &'a [PathBuf],
    pub configured: &'a [PathBuf],
}

impl UploadFolders<'_> {
    /// Where a path leads, if the file there may be uploaded.
    pub fn resolve(&self, path: &Path) -> Result<PathBuf> {
        if path.is_relative() {
            return Err(bad_file(path, &"the path is not absolute"));
        }
        let real = path.canonicalize().map_err(|cause| bad_file(path, &cause))?;
        let is_under =
            |folder: &Path| folder.canonicalize().is_ok_and(|folder| real.starts_with(folder));
        if ["downloads", "assets"].iter().any(|name| is_under(&self.session.join(name))) {
            return Ok(real);
        }
        // `extension install --to` leaves the secret wherever the user likes.
        let is_pairing =
            real.ends_with("pairing.json") && real.with_file_name("manifest.json").exists();
        if is_pairing || self.home.private_paths().any(|own| is_under(&own)) {
            return Err(bad_file(path, &"it is one of Pilotfish's own files"));
        }
        let mut listed = self.others.iter().chain(self.configured);
        if self.working.is_some_and(is_under) || listed.any(|each| is_under(each)) {
            return Ok(real);
        }
        let working = match self.working {
            Some(folder) if self.others.is_empty() => {
                format!("the working folder, {},", folder.display())
            }
            Some(folder) => {
                format!("the working folder, {}, the client's other folders,", folder.display())
            }
            None => "any working folder (this caller has none)".into(),
        };
        let cause = format!("{} is outside {working} and upload.folders", real.display());
        Err(Error::new(Code::Blocked, cause)
            .progress("not uploaded")
            .next_step("The user can add its folder to upload.folders in config.yaml."))
    }

    /// Opens a file of up to `room` bytes. Returns it with its length.
    pub fn open(&self, path: &Path, room: u64) -> Result<(fs::File, u64)> {
        let real = self.resolve(path)?;
        match fs::metadata(&real).map_err(|cause| bad_file(path, &cause))? {
            file if !file.is_file() => Err(bad_file(path, &"it is not a file")),
            file if file.len() > room => {
                let limit = format!("an upload may have {} MiB in all", LARGEST_UPLOAD >> 20);
                Err(bad_file(path, &limit))
            }
            file => {
                Ok((fs::File::open(&real).map_err(|cause| bad_file(path, &cause))?, file.len()))
            }
        }
    }
}

/// This process's, if it may be shared.
pub fn working_folder() -> Option<PathBuf> {
    shareable(&env::current_dir().ok()?)
}

/// The working folder and the others, for a client that has named these roots. One that started us
/// outside them works in the first.
pub fn client_folders(roots: &[PathBuf]) -> (Option<PathBuf>, Vec<PathBuf>) {
    let mut folders: Vec<_> = roots.iter().filter_map(|root| shareable(root)).collect();
    match working_folder() {
        Some(own) if folders.iter().any(|root| own.starts_with(root)) => folders.insert(0, own),
        own => folders.extend(own),
    }
    folders.dedup();
    let mut folders = folders.into_iter();
    (folders.next(), folders.collect())
}

/// Desktop apps start their servers in the root or the user's home, and an editor may have either
/// open. They hold every key that the user has, so only `upload.folders` can share them.
fn shareable(folder: &Path) -> Option<PathBuf> {
    let folder = folder.canonicalize().ok().filter(|folder| folder.is_dir())?;
    let users_home = env::home_dir().and_then(|home| home.canonicalize().ok());
    let holds_users_home = users_home.is_some_and(|home| home.starts_with(&folder));
    (folder.parent().is_some() && !holds_users_home).then_some(folder)
}

fn bad_file(path: &Path, cause: &dyn fmt::Display) -> Error {
    Error::new(Code::BadFile, format!("{}: {cause}", path.display())).progress("not uploaded")
}

//! Which local files a page may be given.

use std::{fs, path::Path};

use crate::{
    error::{Code, Error, Result},
    home::Home,
};

/// The most bytes in one upload.
pub const LARGEST_UPLOAD: u64 = 64 << 20;

/// Reads a file of up to `room` bytes. The hub's keys are refused, and so is all that
/// sessions store, but for this one's downloads and assets.
pub fn read_for_upload(path: &Path, room: u64, home: &Home, session: &Path) -> Result<Vec<u8>> {
    let refuse = |cause: &dyn std::fmt::Display| {
        Error::new(Code::BadFile, format!("{}: {cause}", path.display())).progress("not uploaded")
    };
    if path.is_relative() {
        return Err(refuse(&"the path is not absolute"));
    }
    let real = path.canonicalize().map_err(|cause| refuse(&cause))?;
    let is_under =
        |folder: &Path| folder.canonicalize().is_ok_and(|folder| real.starts_with(folder));
    let is_kept = ["hub.json", "pairing.json", "extension", "sessions"]
        .iter()
        .any(|name| is_under(&home.file(name)));
    if is_kept && !["downloads", "assets"].iter().any(|name| is_under(&session.join(name))) {
        return Err(refuse(&"it is one of Pilotfish's own files"));
    }
    match fs::metadata(&real).map_err(|cause| refuse(&cause))? {
        file if !file.is_file() => Err(refuse(&"it is not a file")),
        file if file.len() > room => {
            Err(refuse(&format!("an upload may have {} MiB in all", LARGEST_UPLOAD >> 20)))
        }
        _ => fs::read(&real).map_err(|cause| refuse(&cause)),
    }
}

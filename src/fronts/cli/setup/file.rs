//! Edits a text file that belongs to another program.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use crate::base::{
    error::{Code, Error, Result},
    home::{draft_for, put_in_place},
    platform,
};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// A missing file reads as empty. Says whether the file changed.
pub fn edit(path: &Path, change: impl FnOnce(&str) -> Result<String, String>) -> Result<bool> {
    let left_alone = |code, cause: String, next_step: &str| {
        Error::new(code, format!("{}: {cause}", path.display()))
            .progress("not changed")
            .next_step(next_step)
    };
    let unusable = |cause: io::Error| {
        let next_step =
            "Mend that, or add the entry yourself: without --write and --to it is printed.";
        left_alone(Code::Storage, cause.to_string(), next_step)
    };
    let before = match fs::read_to_string(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => String::new(),
        Err(cause) if cause.kind() == io::ErrorKind::InvalidData => {
            let next_step = "Save it as UTF-8, and run this again.";
            return Err(left_alone(Code::BadConfig, "it is not UTF-8".into(), next_step));
        }
        read => read.map_err(unusable)?,
    };
    let mark = if before.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" };
    let changed = change(&before[mark.len()..])
        .map_err(|cause| left_alone(Code::BadConfig, cause, "Correct it, and run this again."))?;
    let after = format!("{mark}{changed}");
    if after != before {
        replace(&behind_links(path), &after).map_err(unusable)?;
    }
    Ok(after != before)
}

/// Unlike `canonicalize`, it follows a link whose target is yet to be made. Reading has ruled out a
/// loop.
fn behind_links(path: &Path) -> PathBuf {
    match fs::read_link(path) {
        Ok(target) => behind_links(&path.parent().unwrap_or(path).join(target)),
        Err(_) => path.into(),
    }
}

/// At once, since the client may be reading it.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let original = fs::metadata(path).ok();
    // A rename would get around that.
    if original.as_ref().is_some_and(|original| original.permissions().readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let draft = draft_for(path, text.as_bytes())?;
    if let Some(original) = original {
        platform::copy_access(&original, draft.as_file())?;
    }
    draft.as_file().sync_all()?;
    put_in_place(draft, path).map(drop)
}

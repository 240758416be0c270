//! The flows that are kept in the home, by name.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use super::LARGEST_FILE;
use crate::base::{
    error::{Code, Error, Result},
    home::{Home, read_text, write_file},
    platform,
};

const FOLDER: &str = "flows";
const ENDING: &str = ".yaml";

pub fn path_of(home: &Home, name: &str) -> Result<PathBuf> {
    let name = name.strip_suffix(ENDING).unwrap_or(name);
    let is_plain = |c: char| c.is_alphanumeric() || " ._-".contains(c);
    if !(name.starts_with(char::is_alphanumeric) && name.len() <= 64 && name.chars().all(is_plain))
    {
        return Err(Error::new(Code::BadArgument, format!("{name:.80?} is not a flow's name"))
            .next_step("Use up to 64 letters, digits, spaces, dots, hyphens and underscores."));
    }
    Ok(home.file(FOLDER).join(format!("{name}{ENDING}")))
}

pub fn names(home: &Home) -> Vec<String> {
    let files = fs::read_dir(home.file(FOLDER)).into_iter().flatten().flatten();
    let names =
        files.filter_map(|file| Some(file.file_name().to_str()?.strip_suffix(ENDING)?.to_owned()));
    let mut names: Vec<_> = names.collect();
    names.sort();
    names
}

pub fn load(home: &Home, name: &str) -> Result<String> {
    let path = path_of(home, name)?;
    if !path.exists() {
        return Err(Error::new(Code::BadArgument, format!("there is no flow {name:?}"))
            .next_step("browser_flows lists them."));
    }
    read(&path)
}

/// A flow's file, wherever it is.
pub fn read(path: &Path) -> Result<String> {
    let text = fs::metadata(path).and_then(|file| match file.len() > 2 * LARGEST_FILE as u64 {
        true => Err(io::Error::other(format!("a flow may have {} MiB", LARGEST_FILE >> 20))),
        false => read_text(path),
    });
    text.map_err(|cause| Error::new(Code::BadFlow, format!("{}: {cause}", path.display())))
}

/// Returns its path, and that of the copy of any flow that it replaces.
pub fn save(home: &Home, name: &str, text: &str) -> Result<(PathBuf, Option<PathBuf>)> {
    let (folder, path) = (home.file(FOLDER), path_of(home, name)?);
    platform::create_private_dir(&folder).map_err(Error::storage("create", &folder))?;
    let earlier = path.exists().then(|| path.with_extension("yaml.old"));
    if let Some(copy) = &earlier {
        fs::copy(&path, copy).map_err(Error::storage("write", copy))?;
    }
    write_file(&path, text.as_bytes()).map(|()| (path, earlier))
}

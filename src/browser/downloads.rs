//! Gives finished downloads their names. Chromium saves each under an id, since saving by name
//! would overwrite an earlier file.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use crate::cdp::protocol::{DownloadProgress, DownloadWillBegin};

pub struct Downloads {
    folder: PathBuf,
    names: HashMap<String, String>,
}

impl Downloads {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, names: HashMap::new() }
    }

    pub fn begin(&mut self, download: DownloadWillBegin) {
        self.names.insert(download.guid, download.suggested_filename);
    }

    /// Once a download has ended: its path, or its name if it failed.
    pub fn progress(&mut self, download: &DownloadProgress) -> Option<Result<PathBuf, String>> {
        if download.state == "inProgress" {
            return None;
        }
        let name = self.names.remove(&download.guid)?;
        if download.state != "completed" {
            return Some(Err(name));
        }
        let saved = self.folder.join(&download.guid);
        let named = self.free_path(&name).filter(|named| fs::rename(&saved, named).is_ok());
        Some(Ok(named.unwrap_or(saved)))
    }

    fn free_path(&self, name: &str) -> Option<PathBuf> {
        let name = Path::new(name).file_name()?.to_str()?;
        let (stem, ending) = name.split_at(name.find('.').unwrap_or(name.len()));
        let numbered = (2..).map(|copy| format!("{stem} ({copy}){ending}"));
        let names = std::iter::once(name.to_owned()).chain(numbered);
        names.map(|name| self.folder.join(name)).find(|path| !path.exists())
    }
}

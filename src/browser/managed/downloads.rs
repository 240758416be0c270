//! Gives finished downloads their names. Chromium saves each under an id, since saving by name
//! would overwrite an earlier file.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use tokio::sync::oneshot;

use crate::cdp::protocol::{DownloadProgress, DownloadWillBegin};

/// A download's path, or its name if it failed.
type Ending = Result<PathBuf, String>;

pub struct Downloads {
    pub folder: PathBuf,
    running: HashMap<String, (String, Option<oneshot::Sender<Ending>>)>,
    /// The commands that wait for a download, by the frame that is to begin it.
    expected: HashMap<String, oneshot::Sender<Ending>>,
    last_id: u64,
}

impl Downloads {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, running: HashMap::new(), expected: HashMap::new(), last_id: 0 }
    }

    /// Returns a number for the download that a frame is about to begin, and its ending.
    pub fn expect(&mut self, frame_id: &str) -> (u64, oneshot::Receiver<Ending>) {
        let (waiter, ending) = oneshot::channel();
        self.expected.retain(|_, waiter| !waiter.is_closed());
        self.expected.insert(frame_id.into(), waiter);
        self.last_id += 1;
        (self.last_id, ending)
    }

    /// Returns whether it is news, and not one that a command waits for.
    pub fn begin(&mut self, download: DownloadWillBegin) -> bool {
        let waiter = self.expected.remove(&download.frame_id);
        let is_news = waiter.is_none();
        self.running.insert(download.guid, (download.suggested_filename, waiter));
        is_news
    }

    /// The ending of a download, unless a command has taken it.
    pub fn progress(&mut self, download: &DownloadProgress) -> Option<Ending> {
        if download.state == "inProgress" {
            return None;
        }
        let (name, waiter) = self.running.remove(&download.guid)?;
        let ending = match download.state.as_str() {
            "completed" => {
                let saved = self.folder.join(&download.guid);
                Ok(self
                    .free_path(&name)
                    .filter(|named| fs::rename(&saved, named).is_ok())
                    .unwrap_or(saved))
            }
            _ => Err(name),
        };
        match waiter {
            Some(waiter) => waiter.send(ending).err(),
            None => Some(ending),
        }
    }

    fn free_path(&self, name: &str) -> Option<PathBuf> {
        let name = Path::new(name).file_name()?.to_str()?;
        let (stem, ending) = name.split_at(name.find('.').unwrap_or(name.len()));
        let numbered = (1..).map(|copy| format!("{stem} ({copy}){ending}"));
        let names = std::iter::once(name.to_owned()).chain(numbered);
        names.map(|name| self.folder.join(name)).find(|path| !path.exists())
    }
}

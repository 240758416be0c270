//! Brings finished downloads into the session's folder, under their names. Our Chromium saves each
//! there under an id, since saving by name would overwrite an earlier file.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

use tokio::sync::{mpsc, oneshot};

use super::remote_download::RemoteDownloader;
use crate::{
    base::{
        error::Result,
        tabs::{BrowserEvent, DownloadSource},
    },
    cdp::protocol::{DownloadProgress, DownloadWillBegin},
};

/// The ending that Chromium gives a file until all of it is there.
const UNFINISHED: &str = "crdownload";

/// A download's path, or why it failed.
type Ending = Result<PathBuf, String>;

pub struct Downloads {
    pub folder: PathBuf,
    /// Where our Chromium saves them. It is `folder`, unless the browser is kept out of that.
    pub arrivals: PathBuf,
    /// For a browser that cannot write to the folder.
    remote: Option<RemoteDownloader>,
    events: mpsc::UnboundedSender<BrowserEvent>,
    running: HashMap<String, ActiveDownload>,
    /// The commands that wait for a download, each with any name for it, by the frame that is to begin it.
    expected: HashMap<String, (Option<String>, oneshot::Sender<Ending>)>,
    last_id: u64,
}

struct ActiveDownload {
    id: String,
    name: String,
    waiter: Option<oneshot::Sender<Ending>>,
    events: mpsc::UnboundedSender<BrowserEvent>,
}

impl Downloads {
    pub fn new(
        folder: PathBuf,
        arrivals: Option<PathBuf>,
        remote: Option<RemoteDownloader>,
        events: mpsc::UnboundedSender<BrowserEvent>,
    ) -> Self {
        let (running, expected) = Default::default();
        let arrivals = arrivals.unwrap_or_else(|| folder.clone());
        Self { folder, arrivals, remote, events, running, expected, last_id: 0 }
    }

    /// Returns a number for the download that a frame is about to begin, and its ending.
    pub fn expect(
        &mut self,
        frame_id: &str,
        name: Option<&str>,
    ) -> (u64, oneshot::Receiver<Ending>) {
        let (waiter, ending) = oneshot::channel();
        self.expected.retain(|_, (_, waiter)| !waiter.is_closed());
        // A browser on a machine without a locale would drop a name that is not ASCII.
        let name = name.filter(|_| self.remote.is_some()).map(String::from);
        self.expected.insert(frame_id.into(), (name, waiter));
        self.last_id += 1;
        (self.last_id, ending)
    }

    pub fn expects(&self, frame_id: &str) -> bool {
        self.expected.contains_key(frame_id)
    }

    pub fn begin(&mut self, download: DownloadWillBegin, source: DownloadSource) {
        let id = download.guid.clone();
        let (name, waiter) = self.expected.remove(&download.frame_id).unzip();
        if waiter.is_none() {
            let _ = self.events.send(BrowserEvent::DownloadBegan { id: Some(id.clone()), source });
        }
        let (name, events) =
            (name.flatten().unwrap_or(download.suggested_filename), self.events.clone());
        self.running.insert(download.guid, ActiveDownload { id, name, waiter, events });
    }

    /// Lets the commands that wait know that no ending will come, and removes what has arrived.
    pub fn abandon(&mut self) {
        for guid in self.running.drain().map(|(guid, _)| guid).filter(|_| self.remote.is_none()) {
            // What cannot be removed yet is tried again by the next hub.
            let _ = fs::remove_file(self.arrivals.join(format!("{guid}.{UNFINISHED}")));
        }
        self.expected.clear();
    }

    /// It may be another session's.
    pub fn end(&mut self, download: &DownloadProgress) {
        let Some(running) = self.running.remove(&download.guid) else { return };
        if download.state != "completed" {
            return running.end(Err("it broke off, or the browser would not save it".into()));
        }
        let Some(remote) = self.remote.clone() else {
            let saved = self.arrivals.join(&download.guid);
            let named = free_path(&self.folder, &running.name);
            return running.end(Ok(move_file(&saved, &named).map_or(saved, |()| named)));
        };
        let (there, folder) = (download.file_path.clone(), self.folder.clone());
        tokio::spawn(async move {
            let copy = remote.copy(there, &folder).await.map_err(|error| error.cause);
            let named = copy.and_then(|copy| {
                let path = free_path(&folder, &running.name);
                copy.persist_noclobber(&path).map(|_| path).map_err(|cause| cause.to_string())
            });
            running.end(named.map_err(|cause| {
                format!("it is on the browser's machine, and cannot be copied here: {cause}")
            }));
        });
    }
}

impl ActiveDownload {
    /// Tells the command that waits, or else the session.
    fn end(self, ending: Ending) {
        let untold = match self.waiter {
            Some(waiter) => waiter.send(ending).err(),
            None => Some(ending),
        };
        if let Some(ending) = untold {
            let (id, ending) = (Some(self.id), ending.map_err(|_| self.name));
            let _ = self.events.send(BrowserEvent::DownloadEnded { id, ending });
        }
    }
}

/// Whether a file's name is that of a download which our Chromium has not finished.
pub fn is_unfinished_download(name: &str) -> bool {
    name.split_once('.')
        .is_some_and(|(id, ending)| ending == UNFINISHED && uuid::Uuid::try_parse(id).is_ok())
}

fn move_file(from: &Path, to: &Path) -> std::io::Result<()> {
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    match fs::rename(from, to) {
        Err(cause) if cause.kind() == std::io::ErrorKind::CrossesDevices => {
            fs::copy(from, to).inspect_err(|_| _ = fs::remove_file(to))?;
            fs::remove_file(from)
        }
        renamed => renamed,
    }
}

fn free_path(folder: &Path, name: &str) -> PathBuf {
    let name = Path::new(name).file_name().and_then(|name| name.to_str()).unwrap_or("download");
    let (stem, ending) = name.split_at(name.find('.').unwrap_or(name.len()));
    let numbered = (1..).map(|copy| format!("{stem} ({copy}){ending}"));
    let names = std::iter::once(name.to_owned()).chain(numbered);
    names.map(|name| folder.join(name)).find(|path| !path.exists()).unwrap_or_default()
}

//! Notes on disk of what must be cleared away, so that the next hub does it if this one is killed.
//! A note is locked while its writer lives, since several processes may use one home.

use std::{
    fs::{self, File},
    io::{self, Seek, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::{Instant, sleep};

use crate::base::{
    endpoint::Endpoint,
    error::{Error, Result},
    home::{Home, draft_for, put_in_place, read_json, remove_folder},
    platform::{self, snap},
};

const FORMAT_VERSION: u32 = 1;
/// By then a grid has taken its browser back by itself.
const LONGEST_KEPT: Duration = Duration::from_secs(7 * 24 * 60 * 60);
const TIME_FOR_CHROMIUM_TO_END: Duration = Duration::from_secs(30);
const REMOVAL_PAUSE: Duration = Duration::from_millis(500);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Leftover {
    /// A WebDriver session.
    Lease(Endpoint),
    /// Within the folder of the sessions.
    Folder(PathBuf),
    /// Targets in the browser at this origin.
    Tabs { browser: String, ids: Vec<String> },
}

#[derive(Deserialize)]
struct Stored {
    leftover: Leftover,
}

/// Dropping it leaves the work to whoever comes next.
pub struct Note {
    file: File,
    path: PathBuf,
}

/// A folder that goes when this does.
pub struct TemporaryFolder {
    pub path: PathBuf,
    note: Note,
}

/// No session can have this name, and no upload can read from here.
fn notes_folder(home: &Home) -> PathBuf {
    home.sessions().join(".leftovers")
}

impl Note {
    pub fn write(home: &Home, leftover: &Leftover) -> Result<Self> {
        let folder = notes_folder(home);
        let path = folder.join(format!("{}.json", uuid::Uuid::new_v4()));
        let write = || -> io::Result<File> {
            platform::create_private_dir(&folder)?;
            let draft = draft_for(&path, &stored(leftover))?;
            draft.as_file().lock()?;
            put_in_place(draft, &path)
        };
        Ok(Self { file: write().map_err(Error::storage("write", &path))?, path })
    }

    /// Writes in place, since a new file would not have the lock.
    pub fn update(&mut self, leftover: &Leftover) {
        let (file, bytes) = (&mut self.file, stored(leftover));
        let written = file.rewind().and_then(|()| file.write_all(&bytes));
        if let Err(error) = written.and_then(|()| file.set_len(bytes.len() as u64)) {
            tracing::warn!(%error, "a note of what to clear away was not written");
        }
    }

    /// The work is done.
    pub fn settle(&self) {
        // If it stays, the work is tried once more, which does no harm.
        let _ = fs::remove_file(&self.path);
    }

    /// Takes over the wanted notes whose writers have gone or given up.
    pub fn abandoned(home: &Home, is_wanted: impl Fn(&Leftover) -> bool) -> Vec<(Self, Leftover)> {
        let files = fs::read_dir(notes_folder(home)).into_iter().flatten().flatten();
        files.filter_map(|file| Self::take_over(file.path(), &is_wanted)).collect()
    }

    fn take_over(path: PathBuf, is_wanted: impl Fn(&Leftover) -> bool) -> Option<(Self, Leftover)> {
        path.extension().filter(|ending| *ending == "json")?;
        let Stored { leftover } = read_json(&path, FORMAT_VERSION, "").ok()??;
        let age = fs::metadata(&path).and_then(|file| file.modified()).ok()?.elapsed();
        let has_expired =
            age.is_ok_and(|age| age > LONGEST_KEPT) && !matches!(leftover, Leftover::Folder(_));
        // Even a moment's lock would hide it from whoever does want it.
        if !has_expired && !is_wanted(&leftover) {
            return None;
        }
        let note = Self { file: File::open(&path).ok()?, path };
        note.file.try_lock().ok()?;
        if has_expired {
            note.settle();
            return None;
        }
        Some((note, leftover))
    }
}

fn stored(leftover: &Leftover) -> Vec<u8> {
    json!({ "version": FORMAT_VERSION, "leftover": leftover }).to_string().into_bytes()
}

impl TemporaryFolder {
    /// `parent` is within the folder of the sessions. The folder itself is made by its first user.
    pub fn under(home: &Home, parent: &Path, prefix: &str) -> Result<Self> {
        let path = parent.join(format!("{prefix}-{:.8}", uuid::Uuid::new_v4().to_string()));
        let within = path.strip_prefix(home.sessions()).unwrap_or(&path).into();
        Ok(Self { note: Note::write(home, &Leftover::Folder(within))?, path })
    }

    /// Returns `None` for a note that leads anywhere but to such a folder.
    pub fn take_over(home: &Home, note: Note, within: &Path) -> Option<Self> {
        let is_plain = |part| matches!(part, std::path::Component::Normal(_));
        (within.file_name().is_some() && within.components().all(is_plain))
            .then(|| Self { path: home.sessions().join(within), note })
    }

    /// The Chromium of a hub that was killed goes on writing here after it has given up its lock,
    /// and nothing tells when it has ended.
    pub async fn remove_until_quiet(self) {
        let (begun, linked) = (Instant::now(), snap::linked_folder(&self.path));
        while begun.elapsed() < TIME_FOR_CHROMIUM_TO_END {
            for folder in linked.iter().chain([&self.path]) {
                let _ = tokio::fs::remove_dir_all(folder).await;
            }
            sleep(REMOVAL_PAUSE).await;
        }
    }
}

impl Drop for TemporaryFolder {
    fn drop(&mut self) {
        if remove_folder(&self.path).is_ok() || !self.path.exists() {
            self.note.settle();
        }
    }
}

//! Removing old events and screenshots. Nothing else in a session's folder is touched here.
//!
//! Both limits come down to one time, before which everything goes.

use std::{
    cmp::Reverse,
    fs::{self, File},
    io::{self, BufRead, BufReader, BufWriter, Seek, SeekFrom, Write},
    iter,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use serde::Serialize;
use tempfile::NamedTempFile;

use super::{FILE, Library, Record, assets};
use crate::base::{config::RetentionConfig, home::put_in_place};

#[derive(Clone, Copy)]
pub struct Retention {
    pub longest: Option<Duration>,
    /// For the journals and assets of all sessions together.
    pub most_bytes: Option<u64>,
}

impl From<&RetentionConfig> for Retention {
    fn from(config: &RetentionConfig) -> Self {
        let limit = |value: u32, unit: u64| (value > 0).then(|| u64::from(value) * unit);
        Self {
            longest: limit(config.days, 24 * 60 * 60).map(Duration::from_secs),
            most_bytes: limit(config.megabytes, 1_000_000),
        }
    }
}

#[derive(Default, Serialize)]
pub struct Pruned {
    pub events: usize,
    pub screenshots: usize,
}

struct StoredAsset {
    path: PathBuf,
    time: SystemTime,
    size: u64,
}

struct StoredLine {
    bytes: Vec<u8>,
    time: SystemTime,
    /// Whether the time is its own.
    is_dated: bool,
    begins_event: bool,
}

impl Retention {
    pub fn earliest_kept(&self) -> Option<SystemTime> {
        SystemTime::now().checked_sub(self.longest?)
    }
}

impl Library {
    /// It blocks, but keeps a command waiting only while a file is renamed.
    pub fn prune(&self, retention: Retention) -> Pruned {
        let _alone = self.pruning.lock();
        let folders: Vec<_> =
            self.home.session_names().map(|name| self.home.session(&name)).collect();
        let by_size = retention.most_bytes.and_then(|most| earliest_that_fits(&folders, most));
        let mut pruned = Pruned::default();
        let Some(earliest) = retention.earliest_kept().max(by_size) else { return pruned };
        for folder in &folders {
            let old = assets_in(folder).filter(|asset| asset.time < earliest);
            pruned.screenshots += old.filter(|asset| fs::remove_file(&asset.path).is_ok()).count();
            match self.drop_lines(folder, earliest) {
                Ok(events) => pruned.events += events,
                Err(cause) => tracing::warn!(%cause, folder = %folder.display(), "not pruned"),
            }
        }
        self.note_change();
        pruned
    }

    /// Returns how many events went.
    fn drop_lines(&self, folder: &Path, earliest: SystemTime) -> io::Result<usize> {
        // Lines are in the order of time, so most journals need not be read on.
        let is_telling = |line: &StoredLine| line.is_dated || line.time < earliest;
        if lines_in(folder).find(is_telling).is_none_or(|line| line.time >= earliest) {
            return Ok(0);
        }
        let mut draft = BufWriter::new(NamedTempFile::new_in(folder)?);
        let (mut read, mut dropped) = (0, 0);
        for line in lines_in(folder) {
            read += line.bytes.len() as u64;
            match line.time < earliest {
                true => dropped += usize::from(line.begins_event),
                false => draft.write_all(&line.bytes)?,
            }
        }
        let mut draft = draft.into_inner()?;
        draft.as_file().sync_data()?;

        let _replacing = self.replacing.write();
        let mut journal = File::open(folder.join(FILE))?;
        journal.seek(SeekFrom::Start(read))?;
        io::copy(&mut journal, &mut draft)?;
        draft.as_file().set_modified(journal.metadata()?.modified()?)?;
        drop(journal);
        put_in_place(draft, &folder.join(FILE))?;
        Ok(dropped)
    }
}

/// The bytes of a session's journal and assets.
pub fn size_of(folder: &Path) -> u64 {
    let journal = fs::metadata(folder.join(FILE)).map_or(0, |journal| journal.len());
    journal + assets_in(folder).map(|asset| asset.size).sum::<u64>()
}

/// The time from which everything fits, unless it all does.
fn earliest_that_fits(folders: &[PathBuf], most_bytes: u64) -> Option<SystemTime> {
    if folders.iter().map(|folder| size_of(folder)).sum::<u64>() <= most_bytes {
        return None;
    }
    let mut all = Vec::new();
    for folder in folders {
        all.extend(assets_in(folder).map(|asset| (asset.time, asset.size)));
        all.extend(lines_in(folder).map(|line| (line.time, line.bytes.len() as u64)));
    }
    all.sort_unstable_by_key(|(time, _)| Reverse(*time));
    // With some room to spare, the journals are not written again at every sweep.
    let (room, mut total) = (most_bytes / 10 * 9, 0);
    let first_too_many = all.into_iter().find(|(_, size)| {
        total += size;
        total > room
    });
    first_too_many.map(|(time, _)| time + Duration::from_micros(1))
}

fn assets_in(folder: &Path) -> impl Iterator<Item = StoredAsset> {
    fs::read_dir(folder.join(assets::FOLDER)).into_iter().flatten().filter_map(|entry| {
        let entry = entry.ok()?;
        let file = entry.metadata().ok().filter(fs::Metadata::is_file)?;
        Some(StoredAsset { path: entry.path(), time: file.modified().ok()?, size: file.len() })
    })
}

/// The whole lines. A corrupt one is as old as the line before it. Another program's is as old as
/// the file, so that an old log is not removed as soon as it has been imported.
fn lines_in(folder: &Path) -> impl Iterator<Item = StoredLine> {
    let mut file = File::open(folder.join(FILE)).ok().map(BufReader::new);
    let written = super::Journal::last_written(folder).unwrap_or_else(SystemTime::now);
    let mut time = written;
    iter::from_fn(move || {
        let mut bytes = Vec::new();
        file.as_mut()?.read_until(b'\n', &mut bytes).ok().filter(|_| bytes.ends_with(b"\n"))?;
        let record = Record::of_line(&bytes);
        let own_time =
            record.as_ref().filter(|record| record.version.is_some()).and_then(|record| {
                SystemTime::UNIX_EPOCH.checked_add(Duration::from_millis(record.timestamp))
            });
        if record.is_some() {
            time = own_time.unwrap_or(written);
        }
        let begins_event = record.is_some_and(|record| !record.is_ending());
        Some(StoredLine { bytes, time, is_dated: own_time.is_some(), begins_event })
    })
}

//! The sessions' event logs and assets (docs/watching.md). This file writes a log.
//! Nothing here knows the browser.

mod assets;
mod import;
mod index;
mod library;
mod record;
mod retention;
mod story;

use std::{
    fs::OpenOptions,
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
    time::{Duration, Instant, SystemTime},
};

use parking_lot::Mutex;
use serde::Serialize;
use serde_json::{Map, Value};
use uuid::Uuid;

use crate::base::{
    error::{Code, Error, Result},
    event_type::EventType,
};

pub use assets::Assets;
pub use index::{Audience, Index, Mark, Summary};
pub use library::Library;
pub use record::Record;
pub use retention::{Pruned, Retention, size_of};
pub use story::{Answer, Answerer, Decision, EnteredValue, State, Story, UnderWay, WaitsFor};

const FORMAT_VERSION: u32 = 1;
const FILE: &str = "events.jsonl";

/// What is known before a command acts.
#[derive(Serialize)]
pub struct Intent {
    pub r#type: EventType,
    pub title: String,
    pub command: String,
    pub params: Map<String, Value>,
}

/// What is known after it.
#[derive(Serialize, Default)]
pub struct Ending {
    /// The user's browser in which it ran.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub browser: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Code>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply: Option<String>,
    /// A file in the session's assets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screenshot: Option<String>,
    /// `None` if it was cut off.
    #[serde(skip)]
    pub state: Option<State>,
    /// Whether something may have happened before it was interrupted.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub acted: bool,
    /// The error, without what the agent should do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
}

/// A command as the stock protocol has it.
#[derive(Clone, Serialize)]
pub struct Event {
    pub id: String,
    pub r#type: EventType,
    pub title: String,
    pub timestamp: u64,
}

impl Event {
    /// Enough to follow a command through the hub's log.
    pub fn short_id(&self) -> &str {
        self.id.get(..8).unwrap_or(&self.id)
    }
}

#[derive(Serialize)]
struct Line<'a, T> {
    version: u32,
    id: &'a str,
    timestamp: u64,
    #[serde(flatten)]
    content: T,
}

#[derive(Serialize)]
struct Ended<'a> {
    outcome: &'static str,
    duration: u128,
    state: State,
    #[serde(flatten)]
    ending: &'a Ending,
    #[serde(flatten)]
    details: story::Details,
}

pub struct Journal {
    path: PathBuf,
    library: OnceLock<Arc<Library>>,
    /// Second lines that could not be written. No command begins until they are, so they stay few.
    unwritten: Mutex<Vec<u8>>,
    under_way: Mutex<Vec<Arc<Story>>>,
}

/// A command under way. Dropping it writes its second line, so a cancelled command has one too.
pub struct OpenEntry {
    journal: Arc<Journal>,
    pub event: Event,
    pub story: Arc<Story>,
    began: Instant,
    ending: Ending,
}

impl Journal {
    pub fn in_folder(folder: &Path) -> Self {
        let (library, unwritten, under_way) = Default::default();
        Self { path: folder.join(FILE), library, unwritten, under_way }
    }

    /// Has the library's readers told of each line from now on.
    pub fn belong_to(&self, library: &Arc<Library>) {
        self.library.get_or_init(|| Arc::clone(library));
    }

    /// When its last line was written.
    pub fn last_written(folder: &Path) -> Option<SystemTime> {
        folder.join(FILE).metadata().and_then(|file| file.modified()).ok()
    }

    /// A command that cannot be recorded must not run. `browser` is the user's browser in which
    /// the session works.
    pub fn begin(self: &Arc<Self>, intent: &Intent, browser: Option<String>) -> Result<OpenEntry> {
        let (id, timestamp) = (Uuid::new_v4().to_string(), unix_milliseconds());
        line(&id, timestamp, intent).and_then(|line| self.append(&line)).map_err(|cause| {
            tracing::debug!(command = %intent.command, error = %Code::Storage, "refused");
            Error::storage("write the journal", &self.path)(cause).progress("not started")
        })?;
        let ending = Ending { error: Some(Code::Cancelled), browser, ..Ending::default() };
        let story = Story::new(id.clone(), self.library.get().cloned());
        self.under_way.lock().push(Arc::clone(&story));
        let event = Event { id, r#type: intent.r#type, title: intent.title.clone(), timestamp };
        let session = self.path.parent().and_then(Path::file_name).unwrap_or_default().display();
        tracing::debug!(id = %event.short_id(), command = %intent.command, %session, "arrived");
        Ok(OpenEntry { journal: Arc::clone(self), event, story, began: Instant::now(), ending })
    }

    /// Has the screens look at the session again.
    pub fn note_change(&self) {
        self.library.get().inspect(|library| library.note_change());
    }

    pub fn under_way(&self) -> Vec<UnderWay> {
        self.under_way.lock().iter().map(|story| story.under_way()).collect()
    }

    /// Writes the lines that have had to wait.
    pub fn catch_up(&self) -> io::Result<()> {
        if self.unwritten.lock().is_empty() { Ok(()) } else { self.append(&[]) }
    }

    fn append(&self, line: &[u8]) -> io::Result<()> {
        let mut unwritten = self.unwritten.lock();
        let mut lines = [&unwritten, line].concat();

        let _in_place = self.library.get().map(|library| library.replacing.read());
        let mut file = OpenOptions::new().create(true).read(true).append(true).open(&self.path)?;
        // A line that a killed hub tore must not swallow this one.
        let mut last = [b'\n'];
        if file.seek(SeekFrom::End(-1)).is_ok() {
            file.read_exact(&mut last)?;
        }
        if last != *b"\n" {
            lines.insert(0, b'\n');
        }
        file.write_all(&lines)?;
        unwritten.clear();
        self.note_change();
        Ok(())
    }
}

impl OpenEntry {
    pub fn end(mut self, ending: Ending) {
        // One that was refused never got to its browser, and is no other profile's business either.
        let presumed = self.ending.browser.take().filter(|_| ending.error.is_some());
        self.ending = Ending { browser: ending.browser.or(presumed), ..ending };
    }
}

impl Drop for OpenEntry {
    fn drop(&mut self) {
        let outcome = match self.ending.error {
            None => "done",
            Some(Code::Cancelled) => "cancelled",
            Some(_) => "failed",
        };
        self.journal.under_way.lock().retain(|story| !Arc::ptr_eq(story, &self.story));
        let details = self.story.details();
        self.ending.acted |= self.ending.state.is_none() && details.may_have_acted;
        let ended = Ended {
            outcome,
            duration: self.began.elapsed().as_millis(),
            state: self.ending.state.unwrap_or(State::Interrupted),
            ending: &self.ending,
            details,
        };
        let error = self.ending.error.map(tracing::field::display);
        tracing::debug!(id = %self.event.short_id(), ms = ended.duration, error, "ended");
        let line = line(&self.event.id, unix_milliseconds(), ended).unwrap_or_default();
        self.journal.unwritten.lock().extend(line);
        if let Err(cause) = self.journal.catch_up() {
            tracing::warn!(%cause, path = %self.journal.path.display(), "a journal line has to wait");
        }
    }
}

fn line(id: &str, timestamp: u64, content: impl Serialize) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(&Line { version: FORMAT_VERSION, id, timestamp, content })?;
    line.push(b'\n');
    Ok(line)
}

pub fn unix_milliseconds() -> u64 {
    u64::try_from(since_epoch().as_millis()).unwrap_or_default()
}

fn since_epoch() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

//! A session's event log and assets. Nothing here knows the browser.

mod assets;

use std::{
    collections::HashSet,
    fs::{self, OpenOptions},
    io::{self, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
    time::{Duration, Instant, SystemTime},
};

pub use assets::Assets;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use uuid::Uuid;

use crate::error::{Code, Error, Result};

const FORMAT_VERSION: u32 = 1;

/// Wolffish's event types. Its side panel crashes on any other.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EventType {
    Navigate,
    Click,
    Type,
    Scroll,
    Read,
    Tab,
    Script,
    Cookie,
    Wait,
    Screenshot,
    Download,
    Debugger,
    Move,
    #[serde(other)]
    Unknown,
}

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
}

/// A command as a side panel shows it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Event {
    pub id: String,
    pub r#type: EventType,
    pub title: String,
    pub timestamp: u64,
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
    #[serde(flatten)]
    ending: &'a Ending,
}

pub struct Journal {
    path: PathBuf,
}

/// A command under way. Dropping it writes its second line, so a cancelled command has one too.
pub struct Entry<'a> {
    journal: &'a Journal,
    pub event: Event,
    began: Instant,
    ending: Ending,
}

impl Journal {
    pub fn in_folder(folder: &Path) -> Self {
        Self { path: folder.join("events.jsonl") }
    }

    /// A command that cannot be recorded must not run.
    pub fn begin(&self, intent: &Intent) -> Result<Entry<'_>> {
        let id = Uuid::new_v4().to_string();
        self.append(&id, intent).map_err(Error::storage("write the journal", &self.path))?;
        let ending = Ending { error: Some(Code::Cancelled), ..Ending::default() };
        let event = Event {
            id,
            r#type: intent.r#type,
            title: intent.title.clone(),
            timestamp: unix_milliseconds(),
        };
        Ok(Entry { journal: self, event, began: Instant::now(), ending })
    }

    /// The commands that have run in one of the user's browsers, the oldest first.
    pub fn events_in(&self, browser: &str) -> Vec<Event> {
        let text = fs::read(&self.path).unwrap_or_default();
        let lines =
            text.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
        let (endings, intents): (Vec<Value>, _) =
            lines.partition(|line: &Value| line["outcome"].is_string());
        let ran_there: HashSet<_> = endings
            .iter()
            .filter(|line| line["browser"] == browser)
            .map(|line| &line["id"])
            .collect();
        let intents = intents.iter().filter(|line| ran_there.contains(&line["id"]));
        intents.filter_map(|line| Event::deserialize(line).ok()).collect()
    }

    fn append(&self, id: &str, content: impl Serialize) -> io::Result<()> {
        let timestamp = unix_milliseconds();
        let mut line =
            serde_json::to_vec(&Line { version: FORMAT_VERSION, id, timestamp, content })?;
        line.push(b'\n');

        let mut file = OpenOptions::new().create(true).read(true).append(true).open(&self.path)?;
        // A line that a killed hub tore must not swallow this one.
        let mut last = [b'\n'];
        if file.seek(SeekFrom::End(-1)).is_ok() {
            file.read_exact(&mut last)?;
        }
        if last != *b"\n" {
            line.insert(0, b'\n');
        }
        file.write_all(&line)
    }
}

impl Entry<'_> {
    pub fn end(mut self, ending: Ending) {
        self.ending = ending;
    }
}

impl Drop for Entry<'_> {
    fn drop(&mut self) {
        let outcome = match self.ending.error {
            None => "done",
            Some(Code::Cancelled) => "cancelled",
            Some(_) => "failed",
        };
        let ended =
            Ended { outcome, duration: self.began.elapsed().as_millis(), ending: &self.ending };
        if let Err(cause) = self.journal.append(&self.event.id, ended) {
            tracing::warn!(%cause, path = %self.journal.path.display(), "journal line lost");
        }
    }
}

pub fn unix_milliseconds() -> u64 {
    u64::try_from(since_epoch().as_millis()).unwrap_or_default()
}

fn since_epoch() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

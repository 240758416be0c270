//! Where each command's lines are in a journal. The file is read once, and then only what is added.

use std::{
    collections::{BTreeSet, HashMap},
    fmt,
    fs::{self, File},
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom},
    ops::Range,
    path::PathBuf,
    sync::Arc,
    time::SystemTime,
};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{Event, Record};
use crate::base::event_type::EventType;

/// So much of the first line, which holds a random id, tells one file from its replacement.
const EDITION_BYTES: u64 = 128;

pub struct Index {
    path: PathBuf,
    /// A command from before this time has no hub left to write its second line.
    live_since: u64,
    seen: Option<(u64, SystemTime)>,
    read_to: u64,
    edition: String,
    commands: Vec<Listed>,
    /// By id, the positions of the commands that have no second line.
    unended: HashMap<String, usize>,
    /// The position that each line is about.
    lines: Vec<usize>,
    /// The positions of the commands that are under way.
    running: BTreeSet<usize>,
    counts_by_browser: HashMap<String, usize>,
}

struct Listed {
    /// The rest stays in the file, since there is one of these for every command.
    id_hash: u64,
    timestamp: u64,
    browser: Option<Arc<str>>,
    url: Option<Arc<str>>,
    first_line: Range<u64>,
    second_line: Option<Range<u64>>,
}

/// Whom events are for.
#[derive(Clone)]
pub enum Audience {
    Owner,
    /// The panel of one of the user's browsers. It is not shown what ran in another.
    Browser(String),
}

/// A place in a journal, which holds across restarts.
#[derive(Clone, Default, PartialEq, Serialize)]
pub struct Mark {
    /// Changes when old lines are removed, which gives the rest other positions.
    edition: String,
    /// The number of lines before it.
    revision: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    pub event_count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_timestamp: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_url: Option<String>,
    /// Whether a command is under way.
    pub busy: bool,
    #[serde(flatten)]
    pub mark: Mark,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Page {
    /// The oldest first.
    pub events: Vec<Record>,
    pub has_earlier: bool,
}

impl Index {
    pub(super) fn new(path: PathBuf, live_since: u64) -> Self {
        Self {
            path,
            live_since,
            seen: None,
            read_to: 0,
            edition: String::new(),
            commands: Vec::new(),
            unended: HashMap::new(),
            lines: Vec::new(),
            running: BTreeSet::new(),
            counts_by_browser: HashMap::new(),
        }
    }

    /// A journal that cannot be read is an empty one.
    pub(super) fn catch_up(&mut self) {
        let state = fs::metadata(&self.path).and_then(|file| Ok((file.len(), file.modified()?)));
        let state = state.ok();
        if state != self.seen && self.read_on(state.map_or(0, |(length, _)| length)).is_err() {
            self.start_again();
        }
        self.seen = state;
    }

    fn start_again(&mut self) {
        *self = Self::new(self.path.clone(), self.live_since);
    }

    fn read_on(&mut self, length: u64) -> io::Result<()> {
        let mut file = BufReader::new(File::open(&self.path)?);
        let mut line = Vec::new();
        file.by_ref().take(EDITION_BYTES).read_until(b'\n', &mut line)?;
        let edition = hex::encode(&Sha256::digest(line.trim_ascii_end())[..4]);
        if edition != self.edition || length < self.read_to {
            self.start_again();
            self.edition = edition;
        }
        file.seek(SeekFrom::Start(self.read_to))?;
        loop {
            line.clear();
            let span = self.read_to..self.read_to + file.read_until(b'\n', &mut line)? as u64;
            let record = Record::of_line(&line);
            // The rest of the last line may be on its way.
            if record.is_none() && !line.ends_with(b"\n") {
                return Ok(());
            }
            self.read_to = span.end;
            if let Some(position) = record.and_then(|record| self.list(record, span)) {
                self.lines.push(position);
            }
        }
    }

    /// Returns the position of the line's command, unless the line is a stray.
    fn list(&mut self, line: Record, span: Range<u64>) -> Option<usize> {
        if line.is_ending() {
            let position = self.unended.remove(&line.id)?;
            self.running.remove(&position);
            if let Some(browser) = &line.browser {
                *self.counts_by_browser.entry(browser.clone()).or_default() += 1;
            }
            let earlier = &self.commands[position.saturating_sub(1)];
            let (browser, url) =
                (shared(line.browser, &earlier.browser), shared(line.url, &earlier.url));
            let listed = &mut self.commands[position];
            (listed.browser, listed.url, listed.second_line) = (browser, url, Some(span));
            return Some(position);
        }
        let position = self.commands.len();
        if line.version.is_some() {
            self.unended.insert(line.id.clone(), position);
            self.running.extend((line.timestamp >= self.live_since).then_some(position));
        }
        self.commands.push(Listed {
            id_hash: hash_of(&line.id),
            timestamp: line.timestamp,
            browser: None,
            url: None,
            first_line: span,
            second_line: None,
        });
        Some(position)
    }

    pub fn mark(&self) -> Mark {
        Mark { edition: self.edition.clone(), revision: self.lines.len() }
    }

    pub fn summary(&self, audience: &Audience) -> Summary {
        let hidden = self.counts_by_browser.iter().filter(|(id, _)| !audience.sees(Some(id)));
        let latest = || self.shown(audience, self.commands.len()).map(|at| &self.commands[at]);
        Summary {
            event_count: self.commands.len() - hidden.map(|(_, count)| count).sum::<usize>(),
            last_timestamp: latest().next().map(|listed| listed.timestamp),
            last_url: latest().take(20).find_map(|listed| listed.url.as_deref().map(String::from)),
            busy: !self.running.is_empty(),
            mark: self.mark(),
        }
    }

    /// The newest events before a position.
    pub fn page(&self, audience: &Audience, before: Option<usize>, limit: Option<usize>) -> Page {
        let end = before.unwrap_or(usize::MAX).min(self.commands.len());
        let mut earlier = self.shown(audience, end);
        let positions = earlier.by_ref().take(limit.unwrap_or(usize::MAX)).collect();
        Page { events: self.records(positions), has_earlier: earlier.next().is_some() }
    }

    /// The events that have begun or ended since a mark. `None` if it is not of this journal.
    pub fn changed_since(&self, audience: &Audience, mark: &Mark) -> Option<Vec<Record>> {
        let fits = mark.revision == 0 || mark.edition == self.edition;
        let changed = self.lines.get(mark.revision..).filter(|_| fits)?.iter().copied();
        Some(self.records(changed.filter(|at| self.is_for(audience, *at)).collect()))
    }

    /// The addresses at which commands have ended.
    pub fn addresses(&self) -> Vec<String> {
        let all: BTreeSet<_> =
            self.commands.iter().filter_map(|listed| listed.url.as_deref()).collect();
        all.into_iter().map(String::from).collect()
    }

    pub fn count_in(&self, browser: &str) -> usize {
        self.counts_by_browser.get(browser).copied().unwrap_or_default()
    }

    /// When the last command in one of the user's browsers began.
    pub fn last_in(&self, browser: &str) -> Option<u64> {
        self.listed_in(browser).next().map(|listed| listed.timestamp)
    }

    /// The commands that have run in one of the user's browsers, the newest first.
    pub fn events_in(&self, browser: &str) -> impl Iterator<Item = Event> {
        let mut file = File::open(&self.path).ok();
        self.listed_in(browser).filter_map(move |listed| {
            let Record { id, r#type, title, timestamp, .. } =
                listed.read(file.as_mut()?, &listed.first_line)?;
            let r#type = EventType::deserialize(Value::from(r#type)).unwrap_or(EventType::Unknown);
            Some(Event { id, r#type, title, timestamp })
        })
    }

    fn listed_in(&self, browser: &str) -> impl Iterator<Item = &Listed> {
        let ran_there = move |listed: &&Listed| listed.browser.as_deref() == Some(browser);
        self.commands.iter().rev().filter(ran_there).take(self.count_in(browser))
    }

    fn is_for(&self, audience: &Audience, position: usize) -> bool {
        audience.sees(self.commands[position].browser.as_deref())
    }

    /// The newest first.
    fn shown(&self, audience: &Audience, end: usize) -> impl Iterator<Item = usize> {
        (0..end).rev().filter(move |position| self.is_for(audience, *position))
    }

    fn records(&self, positions: BTreeSet<usize>) -> Vec<Record> {
        let Ok(mut file) = File::open(&self.path) else { return Vec::new() };
        positions.into_iter().filter_map(|position| self.record(&mut file, position)).collect()
    }

    fn record(&self, file: &mut File, position: usize) -> Option<Record> {
        let listed = &self.commands[position];
        let mut record = listed.read(file, &listed.first_line)?;
        record.position = position;
        if let Some(span) = &listed.second_line {
            return Some(record.ended_by(listed.read(file, span)?));
        }
        let outcome = if self.running.contains(&position) { "running" } else { "unfinished" };
        record.outcome = record.version.map(|_| outcome.into());
        Some(record)
    }
}

impl Listed {
    fn read(&self, file: &mut File, span: &Range<u64>) -> Option<Record> {
        let mut line = vec![0; usize::try_from(span.end - span.start).ok()?];
        file.seek(SeekFrom::Start(span.start)).and_then(|_| file.read_exact(&mut line)).ok()?;
        // The file may have been replaced since it was indexed.
        Record::of_line(&line).filter(|record| hash_of(&record.id) == self.id_hash)
    }
}

fn hash_of(id: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    id.hash(&mut hasher);
    hasher.finish()
}

/// An index may last as long as the hub, and most commands run where the one before did.
fn shared(text: Option<String>, earlier: &Option<Arc<str>>) -> Option<Arc<str>> {
    text.map(|text| {
        earlier.clone().filter(|earlier| **earlier == *text).unwrap_or_else(|| text.into())
    })
}

impl Audience {
    fn sees(&self, browser: Option<&str>) -> bool {
        match (self, browser) {
            (Self::Browser(own), Some(browser)) => own == browser,
            _ => true,
        }
    }
}

impl Mark {
    pub fn parse(text: &str) -> Option<Self> {
        let (edition, revision) = text.split_once(':')?;
        Some(Self { edition: edition.into(), revision: revision.parse().ok()? })
    }

    /// How many lines were written between an earlier mark and this one.
    pub fn lines_since(&self, earlier: &Self) -> usize {
        self.revision.saturating_sub(earlier.revision)
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.edition, self.revision)
    }
}

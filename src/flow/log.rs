//! What a session has done, in the detail that a flow needs: `steps.jsonl` in its folder.
//!
//! The file has no value that the journal leaves out. Those stay in memory, and the file has only
//! their ids.

use std::{
    collections::{BTreeMap, VecDeque},
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{
    Values,
    facts::{Facts, Line},
    format::Header,
};
use crate::{
    base::{
        home::{draft_for, put_in_place},
        tabs::TabId,
    },
    journal::unix_milliseconds,
};

const FILE: &str = "steps.jsonl";
const FORMAT_VERSION: u32 = 1;
/// Past this, the older half goes.
const LARGEST_FILE: u64 = 8 << 20;
const MOST_WITHHELD: usize = 200;
pub const LARGEST_WITHHELD: usize = 64 << 10;

/// Nothing is added to a file while it is being rewritten.
static WRITING: Mutex<()> = Mutex::new(());

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Entry {
    Action(Box<Action>),
    /// What the page did by itself after the entry before.
    Late(Vec<Line>),
    /// A command that changed something, and cannot be a step.
    LeftOut(String),
    /// A flow began, or went on.
    Run(Run),
    /// One of its steps was done, or passed over.
    Replayed(Box<Replayed>),
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Action {
    pub command: String,
    /// A value that is withheld is a [`Withheld`] here.
    pub arguments: Map<String, Value>,
    /// What each selector found.
    pub targets: BTreeMap<String, Sighting>,
    /// What each field that was set then showed, where that is not what it was given.
    pub shown: Vec<Option<String>>,
    pub began_at: Option<String>,
    pub tabs: Tabs,
    pub facts: Facts,
}

/// The tab that a step was for, and the one that it led to.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Tabs(pub Option<TabId>, pub Option<TabId>);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Run {
    pub from: usize,
    pub steps: usize,
    pub header: Header,
    pub base_url: Option<String>,
    /// The inputs that are not secret.
    pub values: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Replayed {
    pub number: usize,
    pub keys: Map<String, Value>,
    pub tabs: Tabs,
    /// Its outcome, if that was not the expected one.
    pub other_outcome: Option<Facts>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Withheld {
    /// The same for the same value.
    pub withheld: String,
    pub is_password: bool,
}

/// An element, as `extension/page/flows/describing.js` gives it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Sighting {
    pub role: Option<String>,
    pub name: Option<String>,
    /// The name is only the start of its text, whose rest is to be read.
    pub is_output: bool,
    /// A number in its name that only counts something.
    pub count: Option<String>,
    pub look: Option<String>,
    pub css: Option<String>,
    pub dialog: Option<String>,
    pub frame: Option<String>,
    pub clues: Vec<Clue>,
    /// For each other element of its role and name, the places of the clues that fit that one too.
    pub rivals: Vec<Vec<usize>>,
    /// Its place among those that every clue fits, and their number.
    pub position: (usize, usize),
    /// As a node has it.
    pub key: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Clue {
    /// The key that a target has it under.
    pub kind: String,
    pub text: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_needed: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_first: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_far: bool,
}

#[derive(Serialize, Deserialize)]
struct Stored<E> {
    version: u32,
    time: u64,
    entry: E,
}

/// What a run that has stopped leaves for going on.
#[derive(Clone, Default)]
pub struct StoppedRun {
    pub name: String,
    pub values: Values,
    pub tabs: Vec<TabId>,
    pub outputs: Map<String, Value>,
    /// The one in which it stopped.
    pub tab: Option<TabId>,
}

pub struct StepLog {
    path: PathBuf,
    withheld: Mutex<VecDeque<(String, Value, bool)>>,
    /// The last few texts that were typed on the present page.
    pub typed: Mutex<Vec<String>>,
    /// At most one for each open tab.
    pub stopped_runs: Mutex<Vec<StoppedRun>>,
}

impl Entry {
    pub fn as_action(&self) -> Option<&Action> {
        if let Self::Action(action) = self { Some(action) } else { None }
    }

    pub fn as_run(&self) -> Option<&Run> {
        if let Self::Run(run) = self { Some(run) } else { None }
    }
}

impl StepLog {
    pub fn in_folder(folder: &Path) -> Self {
        Self {
            path: folder.join(FILE),
            withheld: Mutex::default(),
            typed: Mutex::default(),
            stopped_runs: Mutex::default(),
        }
    }

    /// `entry` is an [`Entry`] whose texts have been masked.
    pub fn add(&self, entry: &Value) -> io::Result<()> {
        let stored = Stored { version: FORMAT_VERSION, time: unix_milliseconds(), entry };
        let _writing = WRITING.lock();
        let mut file = File::options().create(true).append(true).open(&self.path)?;
        // The break comes first, so that a line that a crash has torn takes no other with it.
        file.write_all(format!("\n{}", json!(stored)).as_bytes())?;
        if file.metadata()?.len() > LARGEST_FILE {
            rewrite(&self.path, |at, all, _| at >= all / 2)?;
        }
        Ok(())
    }

    /// `mask` is given each entry first.
    pub fn entries(&self, mask: impl Fn(&mut Value)) -> io::Result<Vec<Entry>> {
        let bytes = match fs::read(&self.path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => read?,
        };
        let lines = bytes.split(|byte| *byte == b'\n');
        let stored = lines.filter_map(|line| serde_json::from_slice::<Stored<Value>>(line).ok());
        let entries = stored.filter(|it| it.version == FORMAT_VERSION).map(|mut stored| {
            mask(&mut stored.entry);
            serde_json::from_value(stored.entry).map_err(io::Error::other)
        });
        entries.collect()
    }

    /// Keeps a value in memory, and returns what stands for it in the file.
    pub fn withhold(&self, value: &Value, is_password: bool) -> Value {
        let mut kept = self.withheld.lock();
        let known =
            kept.iter().position(|(_, other, _)| other == value).and_then(|at| kept.remove(at));
        let is_password = is_password || known.as_ref().is_some_and(|(.., was)| *was);
        let id = known.map_or_else(|| uuid::Uuid::new_v4().to_string(), |(id, ..)| id);
        if value.to_string().len() <= LARGEST_WITHHELD {
            kept.push_front((id.clone(), value.clone(), is_password));
            kept.truncate(MOST_WITHHELD);
        }
        json!(Withheld { withheld: id, is_password })
    }

    /// By their ids.
    pub fn withheld(&self) -> BTreeMap<String, Value> {
        self.withheld.lock().iter().map(|(id, value, _)| (id.clone(), value.clone())).collect()
    }

    pub fn passwords(&self) -> Vec<String> {
        let kept = self.withheld.lock();
        let passwords = kept.iter().filter(|(.., is_password)| *is_password);
        passwords.filter_map(|(_, value, _)| Some(value.as_str()?.trim_end().to_owned())).collect()
    }
}

/// Removes the entries of a session that are older than `earliest`.
pub fn prune(folder: &Path, earliest: SystemTime) -> io::Result<()> {
    let earliest = earliest.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_millis();
    let is_kept = |_, _, line: &[u8]| {
        let stored = serde_json::from_slice::<Stored<serde::de::IgnoredAny>>(line);
        stored.is_ok_and(|stored| u128::from(stored.time) >= earliest)
    };
    let _writing = WRITING.lock();
    if folder.join(FILE).exists() { rewrite(&folder.join(FILE), is_kept) } else { Ok(()) }
}

fn rewrite(path: &Path, is_kept: impl Fn(usize, usize, &[u8]) -> bool) -> io::Result<()> {
    let bytes = fs::read(path)?;
    let lines: Vec<_> =
        bytes.split(|byte| *byte == b'\n').filter(|line| !line.is_empty()).collect();
    let is_dropped = |(at, line): &(usize, &&[u8])| !is_kept(*at, lines.len(), line);
    let kept: Vec<_> =
        lines.iter().enumerate().skip_while(is_dropped).map(|(_, line)| *line).collect();
    if kept.len() < lines.len() {
        put_in_place(draft_for(path, &kept.join(&b'\n'))?, path)?;
    }
    Ok(())
}

impl Tabs {
    /// Gives each that is new the next number.
    pub fn add_to(self, known: &mut Vec<TabId>) {
        for tab in [self.0, self.1].into_iter().flatten() {
            if !known.contains(&tab) {
                known.push(tab);
            }
        }
    }
}

//! How far each row of a CSV file has got, so that a later run can go on without doing one twice.

use std::{
    collections::HashMap,
    fs::File,
    io::{Read, Seek, Write},
    path::PathBuf,
};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::base::{
    error::{Code, Error, Result},
    home::Home,
    platform,
};

const FOLDER: &str = "flow-runs";
const FORMAT_VERSION: u32 = 1;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Mark {
    /// A step has begun that must not be done twice.
    Committing,
    /// It stopped before it had done any such thing.
    Untouched,
    /// With its outputs.
    Finished(Value),
    /// The run has reached its end. It is no row's.
    End,
}

#[derive(Serialize, Deserialize)]
struct Line {
    version: u32,
    row: String,
    mark: Mark,
}

pub struct Ledger {
    path: PathBuf,
    file: File,
    /// What the earlier runs have left.
    pub earlier: HashMap<String, Mark>,
    /// Whether the last of them did not reach its end.
    pub was_cut_off: bool,
}

pub fn digest(of: &Value) -> String {
    hex::encode(&Sha256::digest(of.to_string())[..12])
}

impl Ledger {
    /// `job` is all that makes two runs the same job.
    pub fn open(home: &Home, job: &Value) -> Result<Self> {
        let folder = home.file(FOLDER);
        platform::create_private_dir(&folder).map_err(Error::storage("create", &folder))?;
        let path = folder.join(format!("{}.jsonl", digest(job)));
        // Windows cannot empty a file that is open for appending. Reading leaves it at its end.
        let opened =
            File::options().create(true).truncate(false).read(true).write(true).open(&path);
        let mut file = opened.map_err(Error::storage("open", &path))?;
        if file.try_lock().is_err() {
            return Err(Error::new(Code::BadArgument, "another process is running these rows"));
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(Error::storage("read", &path))?;
        let lines = bytes.split(|byte| *byte == b'\n');
        let lines: Vec<Line> = lines.filter_map(|line| serde_json::from_slice(line).ok()).collect();
        if lines.iter().any(|line| line.version != FORMAT_VERSION) {
            return Err(Error::new(
                Code::Storage,
                format!("{} is of another version", path.display()),
            )
            .next_step("Upgrade Pilotfish, or delete the file; it says which rows are finished."));
        }
        let was_cut_off = lines.last().is_some_and(|line| line.mark != Mark::End);
        let earlier = lines.into_iter().map(|line| (line.row, line.mark)).collect();
        Ok(Self { path, file, earlier, was_cut_off })
    }

    pub fn clear(&mut self) -> Result<()> {
        self.earlier.clear();
        self.file
            .set_len(0)
            .and_then(|()| self.file.rewind())
            .map_err(Error::storage("write", &self.path))
    }

    pub fn note(&self, row: &str, mark: Mark) -> Result<()> {
        // The break comes first, so that a line that a crash has torn takes no other with it.
        let line = format!("\n{}", json!(Line { version: FORMAT_VERSION, row: row.into(), mark }));
        let written = (&self.file).write_all(line.as_bytes()).and_then(|()| self.file.sync_data());
        written.map_err(Error::storage("write", &self.path))
    }
}

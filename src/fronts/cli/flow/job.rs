//! One run of one flow, and how it ended.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    time::Duration,
};

use serde::Serialize;
use serde_json::Value;

use crate::{
    base::{error::Result, home::Home},
    commands::flows::parse_flow,
    dispatch::Failure,
    flow::{Flow, store},
    report::text::{clip, quote},
};

pub struct FlowFile {
    /// As the user wrote it.
    pub name: String,
    pub source: String,
    pub flow: Flow,
}

pub struct Job<'a> {
    pub file: &'a FlowFile,
    /// The line of its row in the CSV file.
    pub line: Option<usize>,
    /// What the ledger knows its row by.
    pub key: String,
    pub inputs: BTreeMap<String, String>,
    /// The first input that its row gives, by which a person knows the row.
    pub hint: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Passed,
    Stopped,
    /// An earlier run finished it.
    DoneBefore,
    /// An earlier run began it, and may have done it.
    InDoubt,
    #[default]
    NotRun,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Ending {
    pub state: State,
    pub outputs: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped_at: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Failure>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transcript: Option<PathBuf>,
    #[serde(skip)]
    pub text: String,
    #[serde(skip)]
    pub time: Duration,
}

pub fn parse_input(written: &str) -> Result<(String, String), String> {
    let (name, value) = written.split_once('=').ok_or("write it as NAME=VALUE")?;
    Ok((name.trim().into(), value.into()))
}

impl FlowFile {
    /// A name that is no file may be that of a flow in the home.
    pub fn read(home: &Home, file: &Path) -> Result<Self> {
        let name = file.to_string_lossy().into_owned();
        let saved =
            store::path_of(home, &name).ok().filter(|saved| !file.exists() && saved.exists());
        let source = store::read(saved.as_deref().unwrap_or(file))?;
        Ok(Self { flow: parse_flow(&name, &source)?, name, source })
    }

    pub fn types_a_secret(&self) -> bool {
        self.flow.header.inputs.iter().any(|input| input.is_secret)
            || self.source.contains("{{secret:")
    }
}

impl Job<'_> {
    pub fn label(&self) -> String {
        let row = self.line.map(|line| format!(", line {line}")).unwrap_or_default();
        let hint = self.hint.as_ref().map(|hint| format!(" ({})", quote(&clip(hint, 40))));
        format!("{}{row}{}", self.file.name, hint.unwrap_or_default())
    }
}

impl Ending {
    pub fn has_failed(&self) -> bool {
        !matches!(self.state, State::Passed | State::DoneBefore)
    }

    /// What follows a job's label in a report.
    pub fn words(&self) -> String {
        match self.state {
            State::Passed => format!("passed in {:.1} s", self.time.as_secs_f64()),
            State::Stopped => self.stopped_at.map_or("failed".into(), |step| format!("stopped at step {step}")),
            State::DoneBefore => "was finished by an earlier run".into(),
            State::InDoubt => "not run: an earlier run began it, and may have done it. Look, and pass --retry if it did not".into(),
            State::NotRun => "not run".into(),
        }
    }
}

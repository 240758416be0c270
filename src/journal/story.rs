//! What a person is told of a command: what it waits for, what it acted on, who allowed it, and how
//! it ended. Its texts are masked before they come here.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::Library;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Done,
    Failed,
    /// The user or a rule stood in the way, and nothing was done.
    Refused,
    /// It was stopped, cancelled or refused part of the way.
    Interrupted,
    /// It may have happened.
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum WaitsFor {
    Turn,
    Pause,
    Approval,
    Person,
}

/// Where an answer came from.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answerer {
    Panel,
    Transcript,
    Terminal,
    /// An MCP client, or another program that holds the user key.
    #[default]
    Client,
    /// An earlier "always".
    Standing,
    /// `--approve`.
    Option,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Answer {
    Once,
    Always,
    Done,
    No,
}

#[derive(Clone, Serialize)]
pub struct Decision {
    pub by: Answerer,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answer: Option<Answer>,
    pub rules: Vec<String>,
}

#[derive(Clone, Serialize)]
pub struct EnteredValue {
    pub field: String,
    /// `None` for a password or a secret.
    pub value: Option<String>,
}

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Details {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub element: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<EnteredValue>,
    /// The button or form by which it sent a form, if that has a name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub submitted: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub allowed: Vec<Decision>,
    /// Only one that a person has read and allowed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub script: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub tabs_only: bool,
    /// Its handler has begun, and may change something.
    #[serde(skip)]
    pub may_have_acted: bool,
    #[serde(skip)]
    waits_for: Option<WaitsFor>,
}

/// A command that has not ended, as a screen is told of it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct UnderWay {
    id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    waits_for: Option<WaitsFor>,
    #[serde(skip_serializing_if = "Option::is_none")]
    element: Option<String>,
}

pub struct Story {
    id: String,
    details: Mutex<Details>,
    library: Option<Arc<Library>>,
}

/// Dropping it says that the command goes on.
pub struct Wait<'a>(&'a Story);

impl Story {
    pub(super) fn new(id: String, library: Option<Arc<Library>>) -> Arc<Self> {
        Arc::new(Self { id, details: Mutex::default(), library })
    }

    pub fn note(&self, change: impl FnOnce(&mut Details)) {
        change(&mut self.details.lock());
        self.library.iter().for_each(|library| library.note_change());
    }

    pub fn wait(&self, reason: WaitsFor) -> Wait<'_> {
        self.note(|details| details.waits_for = Some(reason));
        Wait(self)
    }

    pub fn details(&self) -> Details {
        self.details.lock().clone()
    }

    pub(super) fn under_way(&self) -> UnderWay {
        let Details { waits_for, element, .. } = self.details();
        UnderWay { id: self.id.clone(), waits_for, element }
    }
}

impl Drop for Wait<'_> {
    fn drop(&mut self) {
        self.0.note(|details| details.waits_for = None);
    }
}

//! A command as it is read back: the journal's two lines as one.

use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};

use crate::base::json::parse_json;

/// One line reads as a record too. Wolffish's have only `id`, `type`, `title` and `timestamp`.
#[derive(Serialize, Deserialize)]
pub struct Record {
    /// Its place in the session, from 0.
    #[serde(skip_deserializing)]
    pub position: usize,
    pub id: String,
    /// As it was written, since a later version or another program may have more types.
    #[serde(default)]
    pub r#type: String,
    #[serde(default)]
    pub title: String,
    pub timestamp: u64,
    #[serde(skip_serializing)]
    pub(super) version: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    params: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) outcome: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    duration: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) browser: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reply: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub screenshot: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    state: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    acted: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    element: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    values: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    submitted: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    allowed: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    script: Option<String>,
    #[serde(rename = "tabsOnly", skip_serializing_if = "Option::is_none")]
    tabs_only: Option<bool>,
}

impl Record {
    /// `None` for a line that is torn or corrupt.
    pub(super) fn of_line(line: &[u8]) -> Option<Self> {
        let text = String::from_utf8_lossy(line);
        let mut record: Self = parse_json(text.trim_start_matches('\u{FEFF}')).ok()?;
        // Half a surrogate pair passes as raw JSON, and would fail wherever that is parsed.
        record.params.take_if(|params| {
            params.get().contains("\\u") && serde_json::to_value(&**params).is_err()
        });
        (record.is_ending() || !record.r#type.is_empty()).then_some(record)
    }

    pub fn is_running(&self) -> bool {
        self.outcome.as_deref() == Some("running")
    }

    pub(super) fn is_ending(&self) -> bool {
        self.outcome.is_some()
    }

    pub(super) fn ended_by(self, ending: Self) -> Self {
        let Self { position, r#type, title, timestamp, command, params, .. } = self;
        Self { position, r#type, title, timestamp, command, params, ..ending }
    }
}

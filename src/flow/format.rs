//! A flow, as its file has it. Texts still hold their placeholders.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::kinds::{EXPECT, Kind, ONTO, Role};

pub const VERSION: u32 = 1;
/// The keys of a step that are not its command's parameters.
pub const STEP_KEYS: [&str; 4] = ["expect", "as", "optional", "tab"];

#[derive(Default)]
pub struct Flow {
    pub header: Header,
    pub steps: Vec<Step>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Header {
    pub base_url: Option<String>,
    /// In milliseconds, for each target and each outcome.
    pub timeout: Option<u32>,
    pub inputs: Vec<Input>,
    /// Requests whose failure is no reason to stop, such as `POST /analytics`.
    pub may_fail: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Input {
    pub name: String,
    pub default: Option<String>,
    pub is_secret: bool,
}

#[derive(Clone)]
pub struct Step {
    pub kind: &'static Kind,
    /// As written: the command's name, with its main parameter, and then the other keys.
    pub keys: Map<String, Value>,
    /// What its reader should know. They are written as comments.
    pub warnings: Vec<String>,
    /// In the file that it was read from.
    pub line: u64,
}

impl Step {
    /// Returns `None` if no key names a kind of step.
    pub fn of(keys: Map<String, Value>) -> Option<Self> {
        let kind = keys.keys().find_map(|key| Kind::named(key));
        let kind = kind.or(keys.contains_key(EXPECT.name).then_some(&EXPECT))?;
        Some(Self { kind, keys, warnings: Vec::new(), line: 0 })
    }

    pub fn get(&self, key: &str) -> &Value {
        self.keys.get(key).unwrap_or(&Value::Null)
    }

    /// The command's parameters, each with the key that it is written under.
    pub fn parameters(&self) -> impl Iterator<Item = (&str, &str, &Value)> {
        self.keys.iter().filter(|(_, value)| !value.is_null()).filter_map(|(key, value)| {
            let name = match key.as_str() {
                key if key == self.kind.name => self.kind.main?,
                key if key == ONTO.0 => ONTO.1,
                key => key,
            };
            (!STEP_KEYS.contains(&name)).then_some((key.as_str(), name, value))
        })
    }

    /// The flow's own number for the tab that the step is for, if it names one.
    pub fn tab(&self) -> Option<usize> {
        let key = if self.kind.main == Some("tab") { self.kind.name } else { "tab" };
        Some(self.get(key).as_u64()? as usize)
    }

    /// Whether doing it a second time might do the job twice.
    pub fn commits(&self) -> bool {
        let sends = self.get("submit") == true || self.get("text").to_string().contains("\\n");
        self.kind.role == Role::Commits || (self.kind.role == Role::Enters && sends)
    }
}

impl Header {
    pub fn input(&self, name: &str) -> Option<&Input> {
        self.inputs.iter().find(|input| input.name == name)
    }
}

/// A text, or a list of them. A number or a switch counts as its spelling.
pub fn texts_in(value: &Value) -> Vec<String> {
    match value {
        Value::Null | Value::Object(_) => Vec::new(),
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(texts_in).collect(),
        other => vec![other.to_string()],
    }
}

pub fn text_in(value: &Value) -> Option<String> {
    texts_in(value).into_iter().next()
}

pub fn is_name(name: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || "_-".contains(c);
    name.starts_with(char::is_alphabetic) && name.len() <= 64 && name.chars().all(is_plain)
}

//! The skill file's tools: new words for a command of ours, or a tool of the user's own.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::{
    base::{config::section, error::Result},
    policy::bare_name,
};

#[derive(Deserialize)]
#[serde(try_from = "Written")]
pub struct SkillTool {
    pub name: String,
    pub bare_name: String,
    pub description: Option<String>,
    /// A JSON schema.
    pub parameters: Value,
    /// Without one, a tool that is not ours goes to the extension.
    pub executable: Option<PathBuf>,
    pub args: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    name: String,
    description: Option<String>,
    #[serde(default, deserialize_with = "section")]
    parameters: Map<String, Value>,
    executable: Option<PathBuf>,
    #[serde(default, deserialize_with = "section")]
    args: Vec<String>,
}

impl TryFrom<Written> for SkillTool {
    type Error = String;

    fn try_from(written: Written) -> Result<Self, String> {
        let Written { name, description, parameters, executable, args } = written;
        let bare_name = bare_name(&name);
        let is_plain = bare_name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_plain || !(1..=56).contains(&bare_name.len()) {
            return Err(format!("{name:.80?} is no tool's name: use letters, digits and `_`"));
        }

        let mut schema = json!({ "type": "object", "properties": {} });
        let mut required = Vec::new();
        for (parameter, facts) in parameters {
            if !facts.is_object() {
                return Err(format!("the parameter {parameter:.80?} needs keys, such as `type`"));
            }
            schema["properties"][&parameter] = schema_of(&facts);
            if ![json!(false), json!("false")].contains(&facts["required"]) {
                required.push(parameter);
            }
        }
        if !required.is_empty() {
            schema["required"] = required.into();
        }
        if executable.is_none() && schema["properties"].get("tabId").is_none() {
            schema["properties"]["tabId"] = json!({ "type": "integer" });
        }
        Ok(Self { name, bare_name, description, parameters: schema, executable, args })
    }
}

fn schema_of(facts: &Value) -> Value {
    if let Some(raw) = facts.get("raw") {
        return raw.clone();
    }
    let mut schema = json!({ "type": "string" });
    for key in ["type", "description", "enum", "items", "properties"] {
        if let Some(value) = facts.get(key) {
            schema[key] = value.clone();
        }
    }
    // Some clients refuse an array without them.
    if schema["type"] == "array" && schema.get("items").is_none() {
        schema["items"] = json!({ "type": "string" });
    }
    schema
}

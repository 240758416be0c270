//! What is asked of a page as a whole, and what it answers.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::report::Node;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Identity {
    pub url: String,
    pub title: String,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum WaitUntil {
    Load,
    DomContentLoaded,
}

pub struct Arrival {
    pub identity: Identity,
    /// The address turned out to be a file, and the tab is where it was.
    pub is_download: bool,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Text,
    Markdown,
    Html,
}

#[derive(Deserialize)]
pub struct PageText {
    pub content: String,
    /// Visible frames, and lists that are drawn in part: what `content` lacks.
    pub frames: Vec<Node>,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct FieldValue {
    pub value: String,
    pub r#type: String,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum StorageArea {
    Local,
    Session,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum World {
    #[default]
    Isolated,
    Main,
}

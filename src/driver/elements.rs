//! An element, as the wire protocol describes it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Point, Rect};
use crate::report::Handle;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Element {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub r#ref: Option<String>,
    pub tag: String,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub center: Option<Point>,
    pub rect: Rect,
    pub attributes: Map<String, Value>,
    #[serde(skip_serializing)]
    #[schemars(skip)]
    pub handle: Option<Handle>,
}

//! What a handler gives back.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::{
    base::error::{Error, Result},
    browser::Caveat,
};

/// What a handler has to say. What the page did in response is added for it.
pub struct Outcome<Data> {
    pub text: String,
    pub data: Data,
    /// For a command that failed and still has something to show.
    pub error: Option<Error>,
}

impl<Data> Outcome<Data> {
    pub fn new(text: impl Into<String>, data: Data) -> Result<Self> {
        Ok(Self { text: text.into(), data, error: None })
    }

    pub fn into_json(self) -> Outcome<Value>
    where
        Data: Serialize,
    {
        Outcome {
            text: self.text,
            data: serde_json::to_value(self.data).unwrap_or_default(),
            error: self.error,
        }
    }
}

impl From<Error> for Outcome<Value> {
    fn from(error: Error) -> Self {
        Self { text: String::new(), data: Value::Null, error: Some(error) }
    }
}

/// Wolffish's data for a command that has no other result.
#[derive(Serialize, JsonSchema)]
pub struct Done {
    pub success: bool,
}

impl Outcome<Done> {
    pub fn done_with(text: impl AsRef<str>, caveat: Caveat) -> Result<Self> {
        Self::done(noted(text, caveat))
    }

    pub fn done(text: impl Into<String>) -> Result<Self> {
        Self::new(text, Done { success: true })
    }
}

/// A reply's text, with how it differs from what a person's browser would do.
pub fn noted(text: impl AsRef<str>, caveat: Caveat) -> String {
    text.as_ref().to_owned() + &caveat.map(|caveat| format!("\nnote: {caveat}")).unwrap_or_default()
}

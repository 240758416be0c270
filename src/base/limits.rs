//! The limits that several modules hold. docs/limits.md lists all of them.

use serde_json::Value;

use crate::base::error::{Code, Error, Result};

/// In bytes: a request to the hub, or a frame of the extension's link. It is also the most that
/// Chromium reads from its pipe.
pub const LARGEST_MESSAGE: usize = 100 << 20;
/// In bytes: one text among a command's arguments, or what a script or a tool returns.
pub const LARGEST_VALUE: usize = 16 << 20;
/// The visible frames that selectors, searches and change reports look into.
pub const MOST_FRAMES: usize = 50;

/// `what` is such as "the result".
pub fn too_large(what: &str, limit: usize) -> Error {
    Error::new(Code::OverLimit, format!("{what} is over the limit of {} MiB", limit >> 20))
}

/// For a front, so that it does not send what the hub would hang up on.
pub fn check_message(arguments: &Value) -> Result<()> {
    match size_of(arguments) > LARGEST_MESSAGE {
        true => Err(too_large("the request", LARGEST_MESSAGE).progress("it was not run")),
        false => Ok(()),
    }
}

pub fn check_result(result: &Value) -> Result<()> {
    match size_of(result) > LARGEST_VALUE {
        true => Err(oversized_result()),
        false => Ok(()),
    }
}

pub fn oversized_result() -> Error {
    too_large("its result", LARGEST_VALUE)
        .progress("the script ran")
        .next_step("Return a part of it at a time.")
}

/// Never more than its JSON has, and found without writing that.
fn size_of(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(|item| size_of(item) + 1).sum(),
        Value::Object(fields) => fields.iter().map(|(name, item)| name.len() + size_of(item)).sum(),
        _ => 1,
    }
}

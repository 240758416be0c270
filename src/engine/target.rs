//! An element that was found, with the frame that holds it.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{errors::page_changed, runtime::Runtime};
use crate::{base::error::Result, report::Node};

/// An element in some frame.
#[derive(Clone)]
pub struct Target {
    pub runtime: Runtime,
    pub id: u32,
    pub node: Node,
}

impl Target {
    pub fn new(runtime: Runtime, node: Node) -> Result<Self> {
        let id = node.handle.ok_or_else(page_changed)?.id;
        Ok(Self { runtime, id, node: Node { place: None, ..node } })
    }

    /// Another element of the same frame.
    pub fn beside(&self, node: Node) -> Result<Self> {
        Self::new(self.runtime.clone(), node)
    }

    /// Calls a runtime function with this element and then the items of `arguments`.
    pub async fn call<T: DeserializeOwned>(&self, function: &str, arguments: Value) -> Result<T> {
        let rest = arguments.as_array().into_iter().flatten().cloned();
        self.runtime.call(function, std::iter::once(self.id.into()).chain(rest).collect()).await
    }
}

//! A snapshot, which may be fetched only as far as it is shown.

use async_trait::async_trait;

use crate::{base::error::Result, report::Node};

/// Each frame's nodes follow its `iframe` node.
pub struct Reading {
    pub nodes: Vec<Node>,
    /// A map of a long page.
    pub outline: Vec<Node>,
    pub behind_modal: bool,
    /// `None` once all of it has been fetched.
    pub rest: Option<Box<dyn MoreNodes>>,
}

#[async_trait]
pub trait MoreNodes: Send + Sync {
    /// Adds nodes until those after the one at `start` overfill `length`. Returns whether any are left.
    async fn fetch(&mut self, nodes: &mut Vec<Node>, start: usize, length: usize) -> Result<bool>;
}

impl Reading {
    pub fn is_complete(&self) -> bool {
        self.rest.is_none()
    }

    pub async fn fetch(&mut self, start: usize, length: usize) -> Result<()> {
        if let Some(rest) = &mut self.rest
            && !rest.fetch(&mut self.nodes, start, length).await?
        {
            self.rest = None;
        }
        Ok(())
    }
}

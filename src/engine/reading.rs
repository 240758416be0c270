//! Reading a page: a snapshot that is fetched as far as it is shown, and its text.

use std::{collections::VecDeque, sync::Arc};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{
    Page, Tab,
    runtime::{FRAME_PATIENCE, Runtime},
    tab::page_changed,
    target::Target,
};
use crate::{error::Result, report::Node};

/// A snapshot. Each frame's nodes follow its `iframe` node.
pub struct Reading {
    pub nodes: Vec<Node>,
    /// A map of a long page.
    pub outline: Vec<Node>,
    pub behind_modal: bool,
    /// The frames that are being read, the innermost last.
    sources: Vec<Source>,
    in_view: bool,
}

struct Source {
    runtime: Runtime,
    depth: usize,
    portion: Portion,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Portion {
    id: u32,
    lines: VecDeque<Node>,
    done: bool,
    outline: Vec<Node>,
    behind_modal: bool,
    blocks: Vec<u32>,
}

/// What a snapshot is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Whole,
    OnScreen,
    /// A new page's first view. It may fold the blocks that the last one had too.
    FirstView {
        folds: bool,
    },
}

#[derive(Deserialize)]
pub struct PageText {
    pub content: String,
    /// Visible frames, whose content is not part of `content`.
    pub frames: Vec<Node>,
}

impl Reading {
    /// Starts at the scope, or wherever suits a reply of `length`.
    pub async fn begin(
        tab: &Arc<Tab>,
        scope: Option<Target>,
        length: usize,
        purpose: Purpose,
    ) -> Result<Self> {
        let (runtime, scope) = match scope {
            Some(target) => (target.runtime, Some(target.id)),
            None => (Runtime::of_main_frame(tab).await?, None),
        };
        let in_view = purpose == Purpose::OnScreen;
        let known = match purpose {
            Purpose::FirstView { folds: true } => Some(tab.state.borrow().blocks.clone()),
            Purpose::FirstView { folds: false } => Some(Vec::new()),
            _ => None,
        };
        let is_first_view = known.is_some();
        let request =
            json!({ "scope": scope, "length": length, "inView": in_view, "known": known });
        let mut source = Source::open(runtime, 0, request).await?;
        if is_first_view {
            tab.state
                .send_modify(|state| state.blocks = std::mem::take(&mut source.portion.blocks));
        }
        Ok(Self {
            nodes: Vec::new(),
            outline: std::mem::take(&mut source.portion.outline),
            behind_modal: source.portion.behind_modal,
            sources: vec![source],
            in_view,
        })
    }

    /// One that was fetched all at once.
    pub fn whole(nodes: Vec<Node>, outline: Vec<Node>, behind_modal: bool) -> Self {
        Self { nodes, outline, behind_modal, sources: Vec::new(), in_view: false }
    }

    pub fn is_complete(&self) -> bool {
        self.sources.is_empty()
    }

    /// Fetches until the nodes after the one at `start` overfill `length`, or there are no more.
    pub async fn fetch(&mut self, start: usize, length: usize) -> Result<()> {
        let size = |node: &Node| node.role.len() + node.name.chars().count() + 1;
        let mut fetched: usize = self.nodes.iter().skip(start + 1).map(size).sum();
        while let Some(source) = self.sources.last_mut() {
            let Some(mut node) = source.portion.lines.pop_front() else {
                if source.portion.done {
                    self.sources.pop();
                } else if fetched > length {
                    break;
                } else if let Err(error) = source.read_on(length - fetched + 200).await {
                    // A frame may go; the page may not.
                    if self.sources.len() == 1 {
                        return Err(error);
                    }
                    self.sources.pop();
                }
                continue;
            };
            node.depth += source.depth;
            if self.nodes.len() > start {
                fetched += size(&node);
            }
            if let Some(frame_id) = &node.frame {
                let inner = async {
                    let runtime = source.runtime.child(frame_id).await?;
                    Source::open(
                        runtime,
                        node.depth + 1,
                        json!({ "length": length, "inView": self.in_view }),
                    )
                    .await
                };
                match timeout(FRAME_PATIENCE, inner).await {
                    Ok(Ok(inner)) => self.sources.push(inner),
                    _ => node.states.push("(does not answer)".into()),
                }
            }
            self.nodes.push(node);
        }
        Ok(())
    }
}

impl Source {
    async fn open(runtime: Runtime, depth: usize, request: Value) -> Result<Self> {
        runtime.shown_children().await;
        Ok(Self { portion: runtime.call("beginReading", json!([request])).await?, runtime, depth })
    }

    async fn read_on(&mut self, length: usize) -> Result<()> {
        let id = self.portion.id;
        let next: Option<Portion> =
            self.runtime.call("continueReading", json!([id, length])).await?;
        self.portion = Portion { id, ..next.ok_or_else(page_changed)? };
        Ok(())
    }
}

impl Page {
    /// The frame and element that a read keeps to. An `iframe` stands for its page.
    pub(super) async fn inside(&self, scope: Option<Target>) -> Result<(Runtime, Option<u32>)> {
        Ok(match scope {
            Some(Target { runtime, node: Node { frame: Some(frame_id), .. }, .. }) => {
                (runtime.child(&frame_id).await?, None)
            }
            Some(target) => (target.runtime, Some(target.id)),
            None => (self.main().await?, None),
        })
    }

    /// What a person can see, as `text`, `markdown` or `html`.
    pub async fn read(
        &self,
        scope: Option<Target>,
        format: &(impl Serialize + Sync),
    ) -> Result<PageText> {
        let (runtime, id) = self.inside(scope).await?;
        runtime.shown_children().await;
        runtime.call("readPage", json!([id, format])).await
    }
}

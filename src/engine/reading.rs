//! Reading a page: a snapshot that is fetched as far as it is shown, and its text.

use std::{collections::VecDeque, sync::Arc};

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{
    errors::{is_departure, page_changed},
    frames::{FRAME_PATIENCE, link_children, note_left_out},
    locate::inside,
    page::Page,
    runtime::Runtime,
    tab::Tab,
    target::Target,
};
use crate::{
    base::error::Result,
    driver::{Format, Identity, MoreNodes, PageText, Reading},
    report::{Node, View},
};

/// What the line above a view has beside the title.
const HEADING_LENGTH: usize = 8;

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

impl Source {
    async fn open(runtime: Runtime, depth: usize, request: Value) -> Result<Self> {
        link_children(&runtime).await?;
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

/// What a person can see, as `text`, `markdown` or `html`.
pub async fn read(page: &Page, scope: Option<Target>, format: Format) -> Result<PageText> {
    let (runtime, id) = inside(page, scope).await?;
    link_children(&runtime).await?;
    runtime.call("readPage", json!([id, format])).await
}

/// What a snapshot is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Whole,
    OnScreen,
    /// A new page's first view. It may fold the blocks that the last one had too.
    FirstView {
        folds: bool,
    },
}

struct OpenFrames {
    /// The frames that are being read, the innermost last.
    sources: Vec<Source>,
    in_view: bool,
}

/// Starts at the scope, or wherever suits a reply of `length`.
pub async fn begin_reading(
    tab: &Arc<Tab>,
    scope: Option<Target>,
    length: usize,
    purpose: Extent,
) -> Result<Reading> {
    let (runtime, scope) = match scope {
        Some(target) => (target.runtime, Some(target.id)),
        None => (Runtime::of_main_frame(tab).await?, None),
    };
    let in_view = purpose == Extent::OnScreen;
    let known = match purpose {
        Extent::FirstView { folds: true } => Some(tab.state.borrow().blocks.clone()),
        Extent::FirstView { folds: false } => Some(Vec::new()),
        _ => None,
    };
    let is_first_view = known.is_some();
    let request = json!({ "scope": scope, "length": length, "inView": in_view, "known": known });
    let mut source = Source::open(runtime, 0, request).await?;
    if is_first_view {
        tab.state.send_modify(|state| state.blocks = std::mem::take(&mut source.portion.blocks));
    }
    Ok(Reading {
        nodes: Vec::new(),
        outline: std::mem::take(&mut source.portion.outline),
        behind_modal: source.portion.behind_modal,
        rest: Some(Box::new(OpenFrames { sources: vec![source], in_view })),
    })
}

/// What a reply shows of a page in place of its changes, with the title of a new one.
pub async fn view(
    tab: &Arc<Tab>,
    view: View,
    folds: bool,
    length: usize,
) -> Result<(Option<String>, Reading)> {
    let (title, extent) = match view {
        View::NewPage => (Some(title_of(tab).await?), Extent::FirstView { folds }),
        View::OnScreen => (None, Extent::OnScreen),
    };
    let heading = title.as_ref().map_or(0, |title| title.chars().count().min(120)) + HEADING_LENGTH;
    Ok((title, begin_reading(tab, None, length.saturating_sub(heading), extent).await?))
}

/// A page that cannot answer has no title.
pub async fn identity(page: &Page) -> Result<Identity> {
    let title = match page.tab.is_responsive() {
        true => page.unless_left(title_of(&page.tab)).await?,
        false => None,
    };
    Ok(Identity { title: title.unwrap_or_default(), url: page.tab.url() })
}

async fn title_of(tab: &Arc<Tab>) -> Result<String> {
    Runtime::of_main_frame(tab).await?.call("pageTitle", json!([])).await
}

#[async_trait]
impl MoreNodes for OpenFrames {
    async fn fetch(&mut self, nodes: &mut Vec<Node>, start: usize, length: usize) -> Result<bool> {
        let size = |node: &Node| node.role.len() + node.name.chars().count() + 1;
        let mut fetched: usize = nodes.iter().skip(start + 1).map(size).sum();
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
                    if let Some(source) = self.sources.pop().filter(|_| !is_departure(&error)) {
                        note_left_out(&source.runtime.tab);
                    }
                }
                continue;
            };
            node.depth += source.depth;
            if nodes.len() > start {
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
            nodes.push(node);
        }
        Ok(!self.sources.is_empty())
    }
}

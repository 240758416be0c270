//! Looking at a page.

use super::{pdfs, prelude::*};
use crate::{
    base::limits::MOST_FRAMES,
    driver::Format,
    engine::PDF_LINE,
    report::{
        Node,
        paging::{Position, lines_within, node_page},
        text::{length, page_line},
    },
};

/// `find` is a glance, and leaves most of a read's budget unspent.
const SECTION_BUDGET: usize = 2000;

pub fn commands() -> Vec<Entry> {
    vec![entry::<Snapshot>(), entry::<Find>(), entry::<ReadPage>()]
}

/// Show the page as a tree with refs. Seldom needed after an action, whose reply has the changes.
///
/// A page that fits the budget is shown whole. A longer one starts at the URL's anchor or the
/// viewport, and ends with a map of the rest and a cursor. With a heading as its selector, it
/// starts at that heading.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Snapshot {
    /// Only this part
    #[schemars(length(min = 1))]
    selector: Option<String>,
    /// Continues any reply that ended in a cursor
    #[schemars(length(min = 1))]
    cursor: Option<String>,
    #[schemars(range(min = 200, max = 2_000_000))]
    max_chars: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
struct Tree {
    url: String,
    title: String,
    snapshot: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    cursor: Option<String>,
}

impl Command for Snapshot {
    const SPEC: Spec = Spec::reads("snapshot", EventType::Read, "Took a snapshot").listed();
    type Data = Tree;

    async fn run(self, cx: &Context) -> Result<Outcome<Tree>> {
        let page = cx.page().await?;
        // A snapshot shows what has changed by showing what there is.
        cx.reply.parts().report.late = Default::default();
        let budget = cx.reply.read_budget(self.max_chars);
        let cursors = &cx.session().cursors;
        let (identity, text, cursor) = if let Some(cursor) = self.cursor {
            let part = cx.reply.follow(&cursor, budget).await?;
            (page.identity().await?, part.text, part.cursor)
        } else {
            let (identity, reading) = page.snapshot(self.selector.as_deref(), budget).await?;
            let document = if pdfs::shown(cx).await?.is_empty() { "" } else { PDF_LINE };
            let heading = lines([&page_line(&identity.title, &identity.url, budget), document]);
            let part = cursors.show(reading, budget.saturating_sub(length(&heading) + 1)).await?;
            if self.selector.is_none() {
                page.mark_seen().await?;
                cx.reply.parts().has_shown_page = true;
            }
            let text = lines([heading, part.text]);
            (identity, text, part.cursor)
        };
        Outcome::new(
            text.clone(),
            Tree { url: identity.url, title: identity.title, snapshot: text, cursor },
        )
    }
}

/// Search the whole page for words: ranked hits with refs, and the text around the best.
#[derive(Deserialize, JsonSchema)]
struct Find {
    #[schemars(length(min = 1))]
    text: String,
    #[serde(default = "usual_limit")]
    #[schemars(range(min = 1, max = 200))]
    limit: u32,
}

fn usual_limit() -> u32 {
    8
}

#[derive(Serialize, JsonSchema)]
struct Hits {
    total: usize,
    hits: Vec<Hit>,
    section: String,
}

#[derive(Serialize, JsonSchema)]
struct Hit {
    r#ref: Option<String>,
    role: String,
    text: String,
}

impl Command for Find {
    const SPEC: Spec = Spec::reads("find", EventType::Read, "Searched for").listed();
    type Data = Hits;

    async fn run(self, cx: &Context) -> Result<Outcome<Hits>> {
        let refs = cx.refs();
        let mut found = cx.page().await?.search(&self.text, self.limit as usize).await?;
        let budget = cx.reply.read_budget(None);
        let words = quote(&clip(&self.text, 80));
        let (mut in_pdfs, mut unread) = (Vec::new(), Vec::new());
        for document in pdfs::shown(cx).await? {
            match pdfs::search(&document, &self.text).await {
                Ok(hits) => in_pdfs.extend(hits),
                Err(error) if document.is_in_frame() => {
                    unread.push(format!("not searched: {}", error.cause))
                }
                Err(error) => return Err(error),
            }
        }
        found.total += in_pdfs.len();
        in_pdfs.truncate((self.limit as usize).saturating_sub(found.hits.len()).max(1));
        let partial: Vec<_> = found.folded.extract_if(.., |node| node.is_partial).collect();
        let mut listed = vec![match (found.total, found.folded.is_empty()) {
            (0, true) => format!("no hits for {words}"),
            (0, false) => {
                format!("no visible hits for {words}; open one of these closed sections:")
            }
            (total, _) => format!("{} for {words}", count(total, "hit")),
        }];
        listed.append(&mut unread);
        if found.has_met_frame_limit {
            listed.push(format!(
                "not searched: any frames past the first {MOST_FRAMES}; browser_snapshot has them"
            ));
        }
        if found.frames_loading > 0 {
            listed.push(format!(
                "not searched: {} still loading",
                count(found.frames_loading, "frame")
            ));
        }
        listed.extend(
            partial.iter().map(|grid| format!("not searched: the rest of {}", grid.state(refs))),
        );
        listed.extend(found.folded.iter().map(|summary| summary.line(refs)));
        listed.extend(found.hits.iter().map(|hit| {
            let under = hit.under.as_ref().map(|under| format!(" under {}", quote(under)));
            hit.line.state(refs) + &under.unwrap_or_default()
        }));
        listed.extend(
            in_pdfs.iter().map(|hit| {
                format!("page {} of the PDF: {}", hit.page, quote(&clip(&hit.line, 300)))
            }),
        );
        let (listed, unlisted) = lines_within(&listed, budget * 2 / 3);
        let left_out =
            found.total.saturating_sub(found.hits.len() + in_pdfs.len()) + unlisted.len();
        let more =
            (left_out > 0).then(|| format!("and {left_out} more: add words, or raise limit"));

        let shallowest = found.section.iter().map(|node| node.depth).min().unwrap_or_default();
        found.section.iter_mut().for_each(|node| node.depth = node.depth - shallowest + 1);
        let room = SECTION_BUDGET.min((budget / 3).saturating_sub(120));
        let (section, next) = node_page(&found.section, Position::default(), room, refs);
        let is_cut = next.node < found.section.len();
        let section_lines = (!section.is_empty()).then(|| {
            let rest = if is_cut {
                "not shown: the rest; browser_snapshot with the hit's ref has it"
            } else {
                ""
            };
            lines(["around the best hit:", &section, rest])
        });

        let hit = |Node { handle, role, name, .. }| Hit {
            r#ref: handle.map(|handle| refs.name(handle)),
            role,
            text: name,
        };
        let text = lines(listed.iter().chain(&more).chain(&section_lines));
        let in_pdfs = in_pdfs.into_iter().map(|it| Hit {
            r#ref: None,
            role: format!("page {}", it.page),
            text: it.line,
        });
        let hits = found.hits.into_iter().map(|each| hit(each.line)).chain(in_pdfs).collect();
        Outcome::new(text, Hits { total: found.total, hits, section })
    }
}

/// Read the visible text of the page or one part. Markdown keeps link addresses.
///
/// Leaves out what a person cannot see, scripts, SVG and frames. Each visible frame is named
/// with a ref, by which it can be read. A [PDF](documents.md) is read page by page.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ReadPage {
    #[schemars(length(min = 1))]
    selector: Option<String>,
    #[serde(default)]
    format: Format,
    #[schemars(length(min = 1))]
    cursor: Option<String>,
    #[schemars(range(min = 200, max = 2_000_000))]
    max_chars: Option<u32>,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Content {
    content: String,
    url: String,
    title: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    cursor: Option<String>,
}

impl Command for ReadPage {
    const SPEC: Spec = Spec::reads("read_page", EventType::Read, "Read the page").listed();
    type Data = Content;

    async fn run(self, cx: &Context) -> Result<Outcome<Content>> {
        let page = cx.page().await?;
        let budget = cx.reply.read_budget(self.max_chars);
        let (identity, text, content, cursor) = if let Some(cursor) = self.cursor {
            let part = cx.reply.follow(&cursor, budget).await?;
            let whole = part.whole.as_deref().unwrap_or_default().to_owned();
            (page.identity().await?, part.text, whole, part.cursor)
        } else {
            let (identity, mut read) = page.read(self.selector.as_deref(), self.format).await?;
            if read.content.trim().is_empty()
                && let Some(document) = pdfs::at(cx, self.selector.as_deref()).await?
            {
                (read.content, read.frames) = (pdfs::text_of(&document).await?, Vec::new());
            }
            let frames: Vec<_> = read
                .frames
                .iter()
                .map(|part| match part.is_partial {
                    true => format!("not read: the rest of {}", part.state(cx.refs())),
                    false => format!("frame, read by its ref: {}", part.label(cx.refs())),
                })
                .collect();
            let heading = lines(
                [
                    &[page_line(&identity.title, &identity.url, budget)],
                    lines_within(&frames, budget / 8).0,
                ]
                .concat(),
            );
            let part =
                cx.reply.show_text(&read.content, budget.saturating_sub(length(&heading) + 1));
            (identity, lines([heading, part.text]), read.content, part.cursor)
        };
        Outcome::new(text, Content { content, url: identity.url, title: identity.title, cursor })
    }
}

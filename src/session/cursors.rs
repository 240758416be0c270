//! What replies left out, and the cursors that lead to it.

use std::{
    collections::{HashSet, VecDeque},
    sync::Arc,
};

use parking_lot::Mutex;

use crate::{
    base::error::{Code, Error, Result},
    driver::Reading,
    report::{
        Refs,
        paging::{Position, lines_within, node_page, not_shown, text_page},
        text::{clip, count, fence, length, lines},
    },
};

const MOST_CURSORS: usize = 64;
const MOST_KEPT_BYTES: usize = 64 << 20;
/// Room for a last line that has only a count and a cursor.
const ENDING_LENGTH: usize = 56;
const MODAL_NOTE: &str = "not shown: the page behind this modal dialog";

pub struct Cursors {
    refs: Arc<Refs>,
    /// The number of the last, and those that are kept.
    kept: Mutex<(u64, VecDeque<(String, Rest)>)>,
}

#[derive(Clone)]
enum Rest {
    Text(Text, usize),
    Nodes(Arc<tokio::sync::Mutex<Reading>>, Position),
}

#[derive(Clone)]
struct Text {
    whole: Arc<str>,
    is_secret: bool,
}

/// As much as fits a budget.
#[derive(Default)]
pub struct Part {
    pub text: String,
    pub cursor: Option<String>,
    /// The text that it is a part of.
    pub whole: Option<Arc<str>>,
    /// Whether that text stays out of the journal.
    pub is_secret: bool,
}

impl Cursors {
    pub fn new(refs: Arc<Refs>) -> Self {
        Self { refs, kept: Mutex::default() }
    }

    pub fn forget_all(&self) {
        self.kept.lock().1.clear();
    }

    /// The first part of a snapshot.
    pub async fn show(&self, reading: Reading, budget: usize) -> Result<Part> {
        self.nodes_part(Arc::new(reading.into()), Position::default(), budget).await
    }

    /// The first part of a page's own text.
    pub fn show_text(&self, text: &str, budget: usize, is_secret: bool) -> Part {
        self.text_part(Text { whole: text.into(), is_secret }, 0, budget)
    }

    /// As many of our own lines as fit.
    pub fn show_lines(&self, all: &[String], budget: usize, is_secret: bool) -> String {
        if lines_within(all, budget + 1).1.is_empty() {
            return all.join("\n");
        }
        let room = budget.saturating_sub(ENDING_LENGTH);
        let (shown, rest) = lines_within(all, room);
        // A long line gives its start, and is whole behind the cursor.
        let spare = room - shown.iter().map(|line| length(line) + 1).sum::<usize>();
        let start = rest.first().filter(|_| spare > 120).map(|line| clip(line, spare - 1));
        let cursor = self.keep(Rest::Text(Text { whole: rest.join("\n").into(), is_secret }, 0));
        let ending = format!("not shown: {} · cursor {cursor}", count(rest.len(), "more line"));
        lines(shown.iter().chain(&start).chain([&ending]))
    }

    /// A cursor can be followed again, and gives the same part.
    pub async fn follow(&self, cursor: &str, budget: usize) -> Result<Part> {
        let lost = |cause| {
            Error::new(Code::BadCursor, format!("cursor {cursor:.20?} {cause}"))
                .next_step("Read again without one.")
        };
        let name = cursor.strip_prefix("cursor ").unwrap_or(cursor);
        let rest =
            self.kept.lock().1.iter().find(|(kept, _)| kept == name).map(|(_, rest)| rest.clone());
        match rest.ok_or_else(|| lost("is unknown, or too old"))? {
            Rest::Text(text, start) => Ok(self.text_part(text, start, budget)),
            Rest::Nodes(reading, start) => {
                self.nodes_part(reading, start, budget).await.map_err(|error| match error.code {
                    Code::PageChanged | Code::TabClosed => lost("is for a page that has gone"),
                    _ => error,
                })
            }
        }
    }

    fn text_part(&self, source: Text, start: usize, budget: usize) -> Part {
        let Text { whole, is_secret } = source.clone();
        let rest = &whole[start..];
        let room = budget.saturating_sub(length(&fence("")));
        if text_page(rest, room).len() == rest.len() {
            return Part { text: fence(rest), cursor: None, whole: Some(whole), is_secret };
        }
        let page = text_page(rest, room.saturating_sub(ENDING_LENGTH).max(20));
        let cursor = self.keep(Rest::Text(source, start + page.len()));
        let left = count(rest[page.len()..].chars().count(), "character");
        let text = format!("{}\nnot shown: {left} · cursor {cursor}", fence(page));
        Part { text, cursor: Some(cursor), whole: Some(whole), is_secret }
    }

    async fn nodes_part(
        &self,
        shared: Arc<tokio::sync::Mutex<Reading>>,
        start: Position,
        budget: usize,
    ) -> Result<Part> {
        let mut reading = shared.lock().await;
        reading.fetch(start.node, budget).await?;
        let note = if reading.behind_modal { MODAL_NOTE } else { "" };
        if reading.nodes.is_empty() {
            return Ok(Part { text: "(nothing is shown here)".into(), ..Part::default() });
        }
        if reading.is_complete() {
            let (text, next) =
                node_page(&reading.nodes, start, budget.saturating_sub(length(note)), &self.refs);
            if next.node == reading.nodes.len() {
                return Ok(Part { text: lines([&text, note]), ..Part::default() });
            }
        }

        let has_map = start == Position::default() && !reading.outline.is_empty();
        let ending_length = if has_map { ENDING_LENGTH.max(budget / 8) } else { ENDING_LENGTH };
        let (text, next) =
            node_page(&reading.nodes, start, budget.saturating_sub(ending_length), &self.refs);
        let shown: HashSet<_> = reading.nodes[..next.node].iter().map(|node| &node.key).collect();
        let map: Vec<_> =
            reading.outline.iter().filter(|node| has_map && !shown.contains(&node.key)).collect();
        let cursor = self.keep(Rest::Nodes(Arc::clone(&shared), next));
        let text = lines([text, not_shown(&map, &cursor, ending_length, &self.refs)]);
        Ok(Part { text, cursor: Some(cursor), ..Part::default() })
    }

    fn keep(&self, rest: Rest) -> String {
        let (last, kept) = &mut *self.kept.lock();
        *last += 1;
        kept.push_back((format!("c{last}"), rest));
        while kept.len() > MOST_CURSORS || (kept.len() > 1 && text_bytes(kept) > MOST_KEPT_BYTES) {
            kept.pop_front();
        }
        format!("c{last}")
    }
}

/// The cursors into one text share it.
fn text_bytes(kept: &VecDeque<(String, Rest)>) -> usize {
    let texts = kept.iter().filter_map(|(_, rest)| match rest {
        Rest::Text(Text { whole, .. }, _) => Some((whole.as_ptr(), whole.len())),
        Rest::Nodes(..) => None,
    });
    texts.collect::<HashSet<_>>().iter().map(|(_, bytes)| bytes).sum()
}

//! What a search for words finds in a page.

use serde::Deserialize;

use crate::{base::limits::MOST_FRAMES, report::Node};

#[derive(Deserialize)]
pub struct Hit {
    score: f64,
    pub line: Node,
    /// The row or heading that it stands under.
    pub under: Option<String>,
}

#[derive(Default, Deserialize)]
pub struct Found {
    pub total: usize,
    /// The best first.
    pub hits: Vec<Hit>,
    /// The lines around the best hit.
    pub section: Vec<Node>,
    /// Closed sections that hold the words where nothing visible does, and lists that are drawn in part.
    pub folded: Vec<Node>,
    /// Whether the page has more frames than are searched.
    #[serde(skip)]
    pub has_met_frame_limit: bool,
    /// The frames whose content has yet to come.
    #[serde(skip)]
    pub frames_loading: usize,
}

impl Found {
    /// Joins what each frame found, the main one first.
    pub fn joined(frames: impl IntoIterator<Item = Self>, limit: usize) -> Self {
        let best_score = |found: &Self| found.hits.first().map_or(0.0, |hit| hit.score);
        let mut all = Self::default();
        for (mut found, searched) in frames.into_iter().zip(1..) {
            if best_score(&found) > best_score(&all) {
                all.section = found.section;
            }
            all.has_met_frame_limit = searched >= MOST_FRAMES;
            all.total += found.total;
            all.folded.append(&mut found.folded);
            all.hits.append(&mut found.hits);
            all.hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        }
        all.hits.truncate(limit);
        all
    }
}

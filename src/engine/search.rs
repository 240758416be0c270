//! Searching every frame of a page for words.

use serde::Deserialize;
use serde_json::json;

use super::{Page, runtime::Runtime};
use crate::{error::Result, limits::MOST_FRAMES, report::Node};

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
    /// Closed sections that hold the words, where nothing visible does.
    pub folded: Vec<Node>,
    #[serde(skip)]
    frames_searched: usize,
}

impl Found {
    /// Joins what each frame found, the main one first.
    pub fn joined(frames: impl IntoIterator<Item = Self>, limit: usize) -> Self {
        let best_score = |found: &Self| found.hits.first().map_or(0.0, |hit| hit.score);
        let mut all = Self::default();
        for mut found in frames {
            if best_score(&found) > best_score(&all) {
                all.section = found.section;
            }
            all.frames_searched += 1;
            all.total += found.total;
            all.folded.append(&mut found.folded);
            all.hits.append(&mut found.hits);
            all.hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        }
        all.hits.truncate(limit);
        all
    }

    pub fn has_met_frame_limit(&self) -> bool {
        self.frames_searched >= MOST_FRAMES
    }
}

impl Page {
    pub async fn search(&self, text: &str, limit: usize) -> Result<Found> {
        let frames = Runtime::of_shown_frames(&self.tab).await?;
        let request = json!([text, limit]);
        let main = frames[0].call("searchPage", request.clone()).await?;
        let others = Runtime::call_each(&frames[1..], "searchPage", request).await;
        Ok(Found::joined(
            std::iter::once(main).chain(others.into_iter().map(|(_, found)| found)),
            limit,
        ))
    }
}

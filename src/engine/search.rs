//! Searching every frame of a page for words.

use serde_json::json;

use super::{
    frames::{call_each, shown_frames},
    page::Page,
};
use crate::{
    base::{error::Result, limits::MOST_FRAMES},
    driver::Found,
};

pub async fn search(page: &Page, text: &str, limit: usize) -> Result<Found> {
    let frames_loading = page.tab.state.borrow().frames.count_loading();
    let frames = shown_frames(&page.tab).await?;
    let in_each = call_each(&frames, "searchPage", json!([text, limit])).await?;
    let mut found = Found::joined(in_each.into_iter().map(|(_, found)| found), limit);
    // Those that could not be asked count toward the limit too.
    let is_incomplete = frames_loading > 0 || page.has_left_out_frames();
    found.has_met_frame_limit |=
        is_incomplete && page.tab.state.borrow().frames.count() > MOST_FRAMES;
    Ok(Found { frames_loading, ..found })
}

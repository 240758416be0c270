//! What a flow asks of a page around a step.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{
    flow_targets::note_sighting,
    frames::{call_each, shown_frames},
    locate::focused_frame,
    page::Page,
};
use crate::{
    base::error::Result,
    report::{Node, Place, RequestLine},
};

/// The page's heading and messages, and which of these texts it shows.
/// Returns `None` for one that cannot be asked.
pub async fn gist<T: DeserializeOwned>(page: &Page, typed: &[String]) -> Result<Option<T>> {
    page.unless_left(async { page.main().await?.call("pageGist", json!([typed])).await }).await
}

/// Whether any frame shows a text. Returns `None` for a page that is changing, or waits on a dialog.
pub async fn shows_text(page: &Page, wording: Value, is_heading: bool) -> Result<Option<bool>> {
    let answers = page.unless_left(async {
        let frames = shown_frames(&page.tab).await?;
        call_each::<bool>(&frames, "showsText", json!([wording, is_heading])).await
    });
    Ok(answers.await?.map(|answers| answers.iter().any(|(_, shows)| *shows)))
}

/// Notes the control that Enter or Space is about to work, if the command is being recorded.
pub async fn note_focus(page: &Page) {
    const WORKED: [&str; 8] =
        ["button", "link", "clickable", "checkbox", "radio", "switch", "menuitem", "tab"];
    let focused = page.unless_left(async {
        let frame = focused_frame(&page.tab).await?;
        Ok((frame.call::<Option<Node>>("focusedLine", json!([])).await?, frame))
    });
    // The key itself finds out what is wrong with the page.
    if page.records_targets.get().is_some()
        && let Ok(Some((Some(node), frame))) = focused.await
        && WORKED.contains(&&*node.role)
    {
        note_sighting(page, ":focus", (&frame, &node), None).await;
    }
}

/// Where the tab has gone since the last report, if it has moved.
pub fn unreported_place(page: &Page) -> Option<Place> {
    let state = page.tab.state.borrow();
    (state.current() != state.seen).then(|| state.frames.place())
}

/// The requests that have been answered since a time, and whether the tab is loading anything.
pub fn requests_since(page: &Page, since: Instant) -> (Vec<RequestLine>, bool) {
    let (url, is_busy) = (page.tab.url(), !page.requests_in_flight().is_empty());
    let state = page.tab.state.borrow();
    (state.network.answered_since(since, &[], &url), is_busy || state.frames.is_navigating())
}

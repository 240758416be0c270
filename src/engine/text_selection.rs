//! Selecting text.

use serde::Deserialize;
use serde_json::json;

use super::{
    action::begin_on,
    locate::{inside, locate},
    page::Page,
    settle::settle,
};
use crate::{base::error::Result, report::Node};

#[derive(Deserialize)]
pub struct Selected {
    pub node: Node,
    /// Its start, if it is long. A password has none.
    pub text: Option<String>,
    pub length: usize,
    /// How often the words occur. The first is selected.
    pub matches: usize,
}

/// Selects these words in an element, or all of it.
pub async fn select_text(page: &Page, selector: &str, words: Option<&str>) -> Result<Selected> {
    let target = locate(page, selector).await?;
    begin_on(page, &target).await?;
    let (frame, id) = inside(page, Some(target)).await?;
    let selected = frame.call("selectText", json!([id, words])).await?;
    // An editor keeps a selection of its own, and may put that one back.
    settle(page).await?;
    frame.run("confirmSelection", json!([])).await?;
    page.amend(|action| action.is_stated = true);
    Ok(selected)
}

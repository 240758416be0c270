//! Scrolling.

use serde_json::json;

use super::{
    action::begin,
    locate::inside,
    page::{Page, Settling},
    target::Target,
};
use crate::{base::error::Result, driver::Scrolled, report::View};

/// Scrolls the page, or the scroller at or around an element, by an offset.
pub async fn scroll_by(page: &Page, scope: Option<Target>, x: i64, y: i64) -> Result<Scrolled> {
    let (runtime, id) = inside(page, scope).await?;
    begin(page, Settling::Started).await?;
    let scrolled: Scrolled =
        runtime.call("scrollByOffset", json!([id, { "x": x, "y": y }])).await?;
    page.amend(|action| action.view = scrolled.moved.then_some(View::OnScreen));
    Ok(scrolled)
}

/// Centres an element. Returns where the page then is.
pub async fn scroll_to(page: &Page, target: &Target) -> Result<Scrolled> {
    begin(page, Settling::Started).await?;
    target.runtime.run("revealElement", json!([target.id, "center"])).await?;
    page.amend(|action| action.view = Some(View::OnScreen));
    page.main().await?.call("scrollByOffset", json!([null, { "x": 0, "y": 0 }])).await
}

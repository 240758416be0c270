//! Scrolling.

use serde::Deserialize;
use serde_json::json;

use super::{Page, page::Settling, target::Target};
use crate::{
    error::Result,
    report::{Node, View},
};

/// Where a scroller is after scrolling, in CSS pixels.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Scrolled {
    pub x: i64,
    pub y: i64,
    pub max_x: i64,
    pub max_y: i64,
    pub moved: bool,
    /// The element that scrolled, if it was not the page.
    pub inside: Option<Node>,
}

impl Page {
    /// Scrolls the page, or the scroller at or around an element, by an offset.
    pub async fn scroll_by(&self, inside: Option<Target>, x: i64, y: i64) -> Result<Scrolled> {
        let (runtime, id) = self.inside(inside).await?;
        self.begin(Settling::Started).await?;
        let scrolled: Scrolled =
            runtime.call("scrollByOffset", json!([id, { "x": x, "y": y }])).await?;
        self.amend(|action| action.view = scrolled.moved.then_some(View::OnScreen));
        Ok(scrolled)
    }

    /// Centres an element. Returns where the page then is.
    pub async fn scroll_to(&self, target: &Target) -> Result<Scrolled> {
        self.begin(Settling::Started).await?;
        target.runtime.run("revealElement", json!([target.id, "center"])).await?;
        self.amend(|action| action.view = Some(View::OnScreen));
        self.main().await?.call("scrollByOffset", json!([null, { "x": 0, "y": 0 }])).await
    }
}

//! Elements, the page and its storage, as the wire protocol describes them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

use super::{Page, Point, Rect, Target, page::Settling, runtime::Runtime};
use crate::{
    error::Result,
    report::{Handle, Refs},
};

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Element {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub r#ref: Option<String>,
    pub tag: String,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub center: Option<Point>,
    pub rect: Rect,
    pub attributes: Map<String, Value>,
    #[serde(skip_serializing)]
    #[schemars(skip)]
    pub handle: Option<Handle>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct InFrame {
    frame_id: String,
    point: Point,
}

impl Page {
    /// Every match of a selector, hidden ones too. A ref or a text has at most one.
    pub async fn query(
        &self,
        selector: &str,
        attributes: Option<&[String]>,
        limit: usize,
    ) -> Result<Vec<Element>> {
        let (runtime, matches) = self.matches(selector).await?;
        let Some(first) = matches.candidates.first().and_then(|node| node.handle) else {
            return Ok(Vec::new());
        };
        let (frames, wanted) =
            match Refs::parse(selector).is_some() || selector.starts_with("text=") {
                true => (vec![runtime], json!(first.id)),
                false => (Runtime::of_shown_frames(&self.tab).await?, json!(selector)),
            };
        collect(&frames, "queryElements", json!([wanted, attributes, limit]), limit).await
    }

    pub async fn interactive_elements(
        &self,
        scope: Option<Target>,
        limit: usize,
    ) -> Result<Vec<Element>> {
        let is_whole_page = scope.is_none();
        let (runtime, id) = self.inside(scope).await?;
        let frames =
            if is_whole_page { Runtime::of_shown_frames(&self.tab).await? } else { vec![runtime] };
        collect(&frames, "interactiveElements", json!([id, limit]), limit).await
    }

    pub async fn element_at(&self, mut point: Point) -> Result<Option<Element>> {
        let mut frame = self.main().await?;
        loop {
            frame.shown_children().await;
            let Some(inner) = frame.call::<Option<InFrame>>("pointInFrame", json!([point])).await?
            else {
                return Ok(collect(&[frame], "elementsAtPoint", json!([point]), 1).await?.pop());
            };
            (frame, point) = (frame.child(&inner.frame_id).await?, inner.point);
        }
    }

    pub async fn attributes(&self, selector: &str, names: &[String]) -> Result<Map<String, Value>> {
        self.locate_any(selector).await?.call("attributesOf", json!([names])).await
    }

    /// `{value, type}`
    pub async fn value<T: DeserializeOwned>(&self, selector: &str) -> Result<T> {
        self.locate_any(selector).await?.call("valueOfField", json!([])).await
    }

    pub async fn info<T: DeserializeOwned>(&self) -> Result<T> {
        self.main().await?.call("pageInfo", json!([])).await
    }

    pub async fn read_storage(
        &self,
        area: impl Serialize,
        keys: Option<&[String]>,
    ) -> Result<Map<String, Value>> {
        let arguments = json!([area, keys]);
        self.main().await?.call("readStorage", arguments).await
    }

    pub async fn write_storage(
        &self,
        area: impl Serialize,
        data: &Map<String, Value>,
    ) -> Result<()> {
        let arguments = json!([area, data]);
        self.begin(Settling::Started).await?;
        self.main().await?.run("writeStorage", arguments).await
    }
}

/// The elements that a function lists in each frame, with their boxes in the tab's viewport.
async fn collect(
    frames: &[Runtime],
    function: &str,
    arguments: Value,
    limit: usize,
) -> Result<Vec<Element>> {
    let first = (frames[0].clone(), frames[0].call(function, arguments.clone()).await?);
    let others = Runtime::call_each::<Vec<Element>>(&frames[1..], function, arguments).await;
    let mut all = Vec::new();
    for (frame, found) in
        std::iter::once(first).chain(others).filter(|(_, found)| !found.is_empty())
    {
        let rects = frame.in_tab(found.iter().map(|element| element.rect).collect()).await?;
        all.extend(found.into_iter().zip(rects).map(|(element, rect)| Element { rect, ..element }));
    }
    all.truncate(limit);
    Ok(all)
}

//! Elements, as the wire protocol describes them.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    frames::{call_each, link_children, shown_frames},
    locate::{inside, matches},
    page::Page,
    runtime::Runtime,
    target::Target,
};
use crate::{
    base::error::Result,
    driver::{Element, Point},
    report::Refs,
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct InFrame {
    frame_id: String,
    point: Point,
}

/// Every match of a selector, hidden ones too. A ref or a text has at most one.
pub async fn query(
    page: &Page,
    selector: &str,
    attributes: Option<&[String]>,
    limit: usize,
) -> Result<Vec<Element>> {
    let (runtime, matches) = matches(page, selector).await?;
    let Some(first) = matches.candidates.first().and_then(|node| node.handle) else {
        return Ok(Vec::new());
    };
    let (frames, wanted) = match Refs::parse(selector).is_some() || selector.starts_with("text=") {
        true => (vec![runtime], json!(first.id)),
        false => (shown_frames(&page.tab).await?, json!(selector)),
    };
    collect(&frames, "queryElements", json!([wanted, attributes, limit]), limit).await
}

pub async fn interactive_elements(
    page: &Page,
    scope: Option<Target>,
    limit: usize,
) -> Result<Vec<Element>> {
    let is_whole_page = scope.is_none();
    let (runtime, id) = inside(page, scope).await?;
    let frames = if is_whole_page { shown_frames(&page.tab).await? } else { vec![runtime] };
    collect(&frames, "interactiveElements", json!([id, limit]), limit).await
}

pub async fn element_at(page: &Page, mut point: Point) -> Result<Option<Element>> {
    let mut frame = page.main().await?;
    loop {
        link_children(&frame).await?;
        let Some(inner) = frame.call::<Option<InFrame>>("pointInFrame", json!([point])).await?
        else {
            return Ok(collect(&[frame], "elementsAtPoint", json!([point]), 1).await?.pop());
        };
        (frame, point) = (frame.child(&inner.frame_id).await?, inner.point);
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
    let others = call_each::<Vec<Element>>(&frames[1..], function, arguments).await?;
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

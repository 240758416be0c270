//! Where input can reach an element, or what is in the way.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{
    action::Begun,
    locate::{focused_frame, labels, obstacle},
    page::Page,
    target::Target,
};
use crate::{
    base::error::{Code, Error, Result},
    driver::Point,
    report::Node,
};

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    Point,
    Press,
    Edit,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Aim {
    point: Option<Point>,
    /// What a press would load in a new tab.
    opens: Option<String>,
    #[serde(default)]
    obstacle: String,
    cover: Option<Node>,
    #[serde(default)]
    controls: Vec<Node>,
    /// What else the call has done (`extension/page/targets/preparing.js`).
    pub begun: Option<Begun>,
    #[serde(default)]
    pub is_watching: bool,
}

/// Scrolls to the target, and finds where in the tab's viewport nothing covers it.
pub async fn aim(page: &Page, target: &Target, purpose: Purpose) -> Result<Point> {
    reach(page, target, purpose, target.call("aimAt", json!([purpose])).await?).await
}

/// The same, from the answer of the target's own frame.
pub async fn reach(page: &Page, target: &Target, purpose: Purpose, mut aim: Aim) -> Result<Point> {
    if clear_new_tab(page, aim.opens.as_deref()).await? {
        aim = target.call("aimAt", json!([purpose])).await?;
    }
    let mut frame = target.runtime.clone();
    while let Some(point) = aim.point {
        let Some(parent) = frame.parent().await? else { return Ok(point) };
        aim = parent.call("aimThroughFrame", json!([frame.world.frame_id, point])).await?;
        frame = parent;
    }
    let Some(cover) = aim.cover else { return Err(obstacle(page, &aim.obstacle, target)) };
    let is_control = matches!(&*cover.role, "link" | "button" | "clickable");
    let advice = if is_control {
        "A click there would be a click on that."
    } else {
        "Close that, or wait for it to go."
    };
    let cover = Node { handle: cover.handle.filter(|_| is_control), ..cover }.label(&page.refs);
    let cause = format!("{} is behind {cover}", target.node.label(&page.refs));
    Err(match aim.controls.is_empty() {
        true => Error::new(Code::Covered, cause).next_step(advice),
        false => Error::new(Code::Covered, format!("{cause}: {}", labels(page, &aim.controls))),
    })
}

/// A new tab sends its first request before we can hold it, so its address is decided on first.
/// Returns whether that took a decision.
async fn clear_new_tab(page: &Page, address: Option<&str>) -> Result<bool> {
    let decision = page.load_guard.lock().as_ref().and_then(|(decide, _)| decide(address?));
    let Some(is_allowed) = decision else { return Ok(false) };
    match is_allowed.await {
        true => Ok(true),
        false => Err(Error::new(Code::Blocked, "it opens a page that is refused")),
    }
}

/// The same, for sending this form, or else for working what has the focus.
pub async fn clear_submission(page: &Page, form: Option<&Target>) -> Result<()> {
    if page.load_guard.lock().is_none() {
        return Ok(());
    }
    let address = page.unless_left(async {
        match form {
            Some(form) => form.call("newTabAddressFrom", json!([])).await,
            None => focused_frame(&page.tab).await?.call("newTabAddressFrom", json!([null])).await,
        }
    });
    let address: Option<String> = address.await?.flatten();
    clear_new_tab(page, address.as_deref()).await.map(drop)
}

//! The pointer. The extension aims at where an element was before it began to scroll there, and
//! presses whatever is at that point. So the hub aims, and gives it the point.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::{
    StockTab,
    elements::{Element, Target},
    text_of,
};
use crate::{
    base::error::{Code, Error, Result},
    link::Screen,
};

pub(super) const TIME_TO_COME_TO_REST: Duration = Duration::from_secs(4);
/// Several frames, so that an animation shows between two looks.
pub(super) const LOOK_PAUSE: Duration = Duration::from_millis(100);

impl StockTab<'_> {
    pub(super) async fn click_or_hover(&self, name: &str, params: Value) -> Result<Value> {
        let target = self.locate(text_of(&params, "selector")).await?;
        if let Some(target) = target.as_ref().filter(|_| name == "click") {
            self.check_enabled(target).await?;
        }
        let input = self.begin_input().await?;
        match target.filter(|_| input.1) {
            // Its trusted `click` would also click a link twice.
            Some(target) => {
                let point = self.aim(&input, &target).await?;
                let by_point = if name == "click" { "mouse_click" } else { "mouse_move" };
                self.send_input(input, by_point, point).await
            }
            None => {
                if name == "hover" && !input.1 {
                    self.caveat("a synthetic hover only raises events here: CSS does not see it");
                }
                self.send_input(input, name, params).await
            }
        }
    }

    pub(super) async fn use_mouse(&self, name: &str, mut params: Value) -> Result<Value> {
        let input = self.begin_input().await?;
        if name == "mouse_move" && !input.1 {
            let cause = "the Wolffish extension moves the pointer only in debugger mode";
            return Err(Error::new(Code::DebuggerRefused, cause)
                .progress("not done")
                .next_step("Call browser_debugger_attach first."));
        }
        match self.point_for(&input, &mut params, ["selector", "x", "y"]).await? {
            Some(target) if name == "mouse_click" => self.check_enabled(&target).await?,
            // A held button may leave the viewport.
            None if ["mouse_click", "mouse_down"].contains(&name) => {
                self.check_in_viewport(&params["x"], &params["y"]).await?
            }
            _ => {}
        }
        self.send_input(input, name, params).await
    }

    pub(super) async fn drag(&self, mut params: Value) -> Result<Value> {
        let input = self.begin_input().await?;
        let source = self.point_for(&input, &mut params, ["sourceSelector", "startX", "startY"]);
        let source = source.await?;
        self.point_for(&input, &mut params, ["targetSelector", "endX", "endY"]).await?;
        // Aiming at the end may have scrolled the page.
        if let Some(source) = source {
            let element = self.look_again(&source).await?;
            self.check_on_top(&source, &element).await?;
            let point = element.rect.centre();
            (params["startX"], params["startY"]) = (point["x"].clone(), point["y"].clone());
        }
        self.check_in_viewport(&params["startX"], &params["startY"]).await?;
        self.send_input(input, "mouse_drag", params).await
    }

    /// Replaces a selector among the parameters with its point. Returns what it matched.
    async fn point_for(
        &self,
        input: &(Screen<'_>, bool),
        params: &mut Value,
        [selector, x, y]: [&str; 3],
    ) -> Result<Option<Target>> {
        let Some(given) = params[selector].as_str() else { return Ok(None) };
        let Some(target) = self.locate(given).await? else { return Ok(None) };
        let point = self.aim(input, &target).await?;
        params[selector] = Value::Null;
        (params[x], params[y]) = (point["x"].clone(), point["y"].clone());
        Ok(Some(target))
    }

    async fn check_in_viewport(&self, x: &Value, y: &Value) -> Result<()> {
        if x.is_null() || self.element_at(json!({ "x": x, "y": y })).await?.is_some() {
            return Ok(());
        }
        Err(Error::new(Code::Unreachable, "that point is outside the viewport"))
    }

    pub(super) async fn element_at(&self, point: Value) -> Result<Option<Element>> {
        let at = self.send("element_from_point", point).await?;
        Ok((at["found"] != false).then(|| Element::deserialize(&at).unwrap_or_default()))
    }

    /// The target's centre, once it is in view, at rest and on top.
    async fn aim(&self, input: &(Screen<'_>, bool), target: &Target) -> Result<Value> {
        let mut element = self.look_again(target).await?;
        if element.rect.is_empty() {
            return Err(target.refusal(Code::Hidden, "is not visible"));
        }
        if self.check_on_top(target, &element).await.is_err() {
            self.reveal(input, target).await?;
        }
        let give_up_at = Instant::now() + TIME_TO_COME_TO_REST;
        loop {
            sleep(LOOK_PAUSE).await;
            let is_late = Instant::now() >= give_up_at;
            let earlier = std::mem::replace(&mut element, self.look_again(target).await?);
            let is_reached = match earlier.rect == element.rect {
                true => self.check_on_top(target, &element).await,
                false => Err(target.refusal(Code::Moving, "does not hold still")),
            };
            if is_reached.is_ok() || is_late {
                return is_reached.map(|()| element.rect.centre());
            }
        }
    }

    async fn check_on_top(&self, target: &Target, element: &Element) -> Result<()> {
        let Some(top) = self.element_at(element.rect.centre()).await? else {
            return Err(target.refusal(Code::Unreachable, "is outside the viewport"));
        };
        let is_top = |each: &Element| each.tag == top.tag && each.rect == top.rect;
        let is_reached = is_top(element)
            || match target.css() {
                // A label passes the click on to its field.
                Some(css) => {
                    let parts = format!("{css} *, label:has({css}), label:has({css}) *");
                    self.query(&parts).await?.iter().any(is_top)
                }
                // Text is the innermost match, and may leave the pointer to the control around it.
                None => {
                    let words = element.text.split_whitespace().collect::<Vec<_>>().join(" ");
                    let is_icon = top.text.is_empty() && top.rect.width < element.rect.width;
                    is_icon || (top.text.contains(&words) && !["html", "body"].contains(&&*top.tag))
                }
            };
        match is_reached {
            true => Ok(()),
            false => Err(target.refusal(Code::Covered, &format!("is behind {}", top.name()))),
        }
    }
}

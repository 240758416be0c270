//! Scrolling. The extension's is animated, and so does nothing in a tab in the background. A script
//! scrolls at once; where the page forbids one, the tab is brought forward.

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use super::{
    StockTab,
    elements::{Bounds, Target},
    pointer::{LOOK_PAUSE, TIME_TO_COME_TO_REST},
    success, text_of,
};
use crate::{
    base::error::{Code, Error, Result},
    driver::Scrolled,
    link::Screen,
};

const REVEAL: &str = r#"(css) => {
  document.querySelector(css).scrollIntoView({ behavior: "instant", block: "center", inline: "center" });
  return true;
}"#;

const SCROLL_BY: &str = r#"(css, left, top) => {
  const pane = css ? document.querySelector(css) : document.scrollingElement;
  const [x, y] = [pane.scrollLeft, pane.scrollTop];
  pane.scrollBy({ left, top, behavior: "instant" });
  return {
    x: Math.round(pane.scrollLeft), maxX: pane.scrollWidth - pane.clientWidth,
    y: Math.round(pane.scrollTop), maxY: pane.scrollHeight - pane.clientHeight,
    moved: x !== pane.scrollLeft || y !== pane.scrollTop,
  };
}"#;

impl StockTab<'_> {
    pub(super) async fn scroll(&self, params: Value) -> Result<Value> {
        let Some(selector) = params["selector"].as_str() else {
            return self.scroll_page(params).await;
        };
        let Some(target) = self.locate(selector).await? else {
            return self.send_synthetic("scroll", params).await;
        };
        if target.element.rect.is_empty() {
            return Err(target.refusal(Code::Hidden, "is not visible"));
        }
        if params["direction"].is_null() {
            self.scroll_to(&target).await?;
        } else if target.css().is_none() || !self.scroll_by_script(Some(&target), &params).await? {
            let words = "cannot be scrolled inside: that takes CSS, and a page that allows scripts";
            return Err(target.refusal(Code::Unreachable, words));
        }
        Ok(success())
    }

    /// Returns whether the page let the script run.
    async fn scroll_by_script(&self, pane: Option<&Target>, params: &Value) -> Result<bool> {
        let amount = params["amount"].as_i64().unwrap_or_default();
        let (left, top) = match text_of(params, "direction") {
            "left" => (-amount, 0),
            "right" => (amount, 0),
            "up" => (0, -amount),
            _ => (0, amount),
        };
        let at = self.call(SCROLL_BY, json!([pane.and_then(Target::css), left, top])).await?;
        let Ok(at) = Scrolled::deserialize(at) else { return Ok(false) };
        self.notes.lock().scrolled = Some(Scrolled { inside: pane.map(Target::node), ..at });
        Ok(true)
    }

    async fn scroll_page(&self, params: Value) -> Result<Value> {
        // In debugger mode it turns the wheel, which a map or a pane under the pointer may take.
        let wants_wheel = self.stock.debugged() == Some(self.id);
        if !wants_wheel && self.scroll_by_script(None, &params).await? {
            return Ok(success());
        }
        let (screen, is_trusted) = self.begin_input().await?;
        screen.bring_forward(self.id).await?;
        let root = self.locate("html").await?;
        let done = screen.send(self.id, "browser_scroll", params).await?;
        self.notes.lock().trusted = is_trusted;
        let Some(root) = root else { return Ok(done) };
        if self.until_rested(&root).await? != root.element.rect {
            return Ok(done);
        }
        if !is_trusted {
            return Err(Error::new(Code::Unreachable, "the page goes no further that way"));
        }
        self.caveat("the wheel was turned, but the page as a whole did not move");
        Ok(done)
    }

    async fn scroll_to(&self, target: &Target) -> Result<()> {
        let input = self.begin_input().await?;
        self.reveal(&input, target).await?;
        let mut rect = self.look_again(target).await?.rect;
        if self.element_at(rect.centre()).await?.is_none() {
            rect = self.until_rested(target).await?;
        }
        let found = self.element_at(rect.centre()).await?;
        found.map(drop).ok_or_else(|| target.refusal(Code::Unreachable, "stays out of view"))
    }

    /// Starts to bring the target to the middle of the viewport.
    pub(super) async fn reveal(
        &self,
        (screen, is_trusted): &(Screen<'_>, bool),
        target: &Target,
    ) -> Result<()> {
        if let Some(css) = target.css()
            && self.call(REVEAL, json!([css])).await? == true
        {
            return Ok(());
        }
        screen.bring_forward(self.id).await?;
        // In debugger mode its `scroll` does nothing with a selector.
        let command = if *is_trusted { "browser_hover" } else { "browser_scroll" };
        screen.send(self.id, command, json!({ "selector": target.selector })).await.map(drop)
    }

    /// Where the target is once it has moved and stopped, or has had its time to.
    async fn until_rested(&self, target: &Target) -> Result<Bounds> {
        let (give_up_at, start) = (Instant::now() + TIME_TO_COME_TO_REST, target.element.rect);
        let (mut rect, mut still_looks) = (start, 0);
        while Instant::now() < give_up_at && (rect == start || still_looks < 3) {
            sleep(LOOK_PAUSE).await;
            let earlier = std::mem::replace(&mut rect, self.look_again(target).await?.rect);
            still_looks = if earlier == rect { still_looks + 1 } else { 0 };
        }
        Ok(rect)
    }
}

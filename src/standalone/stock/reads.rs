//! The reads and captures that the extension gets wrong.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout};

use super::{StockTab, pointer::LOOK_PAUSE, text_of};
use crate::base::error::{Code, Error, Result};

const USUAL_WAIT: u64 = 10_000;
const TIME_TO_MEASURE: Duration = Duration::from_secs(2);

impl StockTab<'_> {
    /// It gives an editor's value as empty.
    pub(super) async fn get_value(&self, params: Value) -> Result<Value> {
        let mut held = self.send("get_value", params.clone()).await?;
        if held["value"] == ""
            && let Some(field) = self.locate(text_of(&params, "selector")).await?
            && self.matches(&field, ":read-write:not(input, textarea)").await?
        {
            held["value"] = self.text_in(&field).await?.into();
        }
        Ok(held)
    }

    /// It takes what a hidden ancestor hides for visible.
    pub(super) async fn wait_for(&self, params: Value) -> Result<Value> {
        let patience = Duration::from_millis(params["timeout"].as_u64().unwrap_or(USUAL_WAIT));
        let (give_up_at, selector) = (Instant::now() + patience, text_of(&params, "selector"));
        let mut waited = self.send("wait_for", params.clone()).await?;
        let must_show = params["visible"] == true || selector.starts_with("text=");
        if !must_show || waited["found"] != true {
            return Ok(waited);
        }
        loop {
            match self.locate(selector).await {
                Ok(Some(target)) if target.element.rect.is_empty() => {}
                Err(error) if error.code == Code::NotFound => {}
                shown => return shown.map(|_| waited),
            }
            if Instant::now() >= give_up_at {
                waited["found"] = false.into();
                return Ok(waited);
            }
            sleep(LOOK_PAUSE).await;
        }
    }

    /// It shows the tab, and a moment later captures whichever is in front.
    pub(super) async fn screenshot(&self, params: Value) -> Result<Value> {
        let screen = self.stock.screen().await?;
        let mut taken = screen.send(self.id, "browser_screenshot", params).await?;
        if !taken["image"].is_string() {
            return Ok(taken);
        }
        if !self.stock.find_tab(self.id).await?.is_some_and(|tab| tab.active) {
            return Err(Error::new(
                Code::BrowserError,
                "another tab came forward during the capture",
            )
            .next_step("Take it again."));
        }
        drop(screen);
        // Its own width is the window's, which puts points off beside a side panel or when zoomed.
        let measured = timeout(TIME_TO_MEASURE, self.call("() => innerWidth", json!([]))).await;
        if let Ok(Ok(width @ Value::Number(_))) = measured {
            taken["width"] = width;
        }
        Ok(taken)
    }

    /// It attaches the debugger for this, and fails if that is there already.
    pub(super) async fn print(&self, params: Value) -> Result<Value> {
        let screen = self.stock.screen().await?;
        screen.remove_debugger().await?;
        screen.send(self.id, "browser_pdf", params).await
    }
}

//! Reading a table, which may have to be scrolled through.

use serde_json::json;
use tokio::time::Instant;

use super::{
    locate::{inside, locate_any},
    page::Page,
    runtime::Runtime,
};
use crate::{
    base::error::Result,
    driver::{MOST_ROWS, PageTable},
};

/// The share of its time that a reading may scroll for. The rest is for handing the rows over.
const SCROLLING_SHARE: f64 = 0.9;

pub async fn read_table(page: &Page, selector: &str) -> Result<PageTable> {
    // What a canvas holds for screen readers counts as hidden, so the runtime decides.
    let (runtime, id) = inside(page, Some(locate_any(page, selector).await?)).await?;
    let time = page.limits.give_up.at().saturating_duration_since(Instant::now());
    let limits = json!({ "rows": MOST_ROWS, "time": time.mul_f64(SCROLLING_SHARE).as_millis() });
    page.tab.state.send_modify(|state| state.table_being_read = Some(runtime.world.document));
    let table = runtime.call("readTable", json!([id, limits])).await;
    page.tab.state.send_modify(|state| state.table_being_read = None);
    table
}

/// For a command that was cancelled. Returns once the scroll position is back.
pub async fn stop_reading(page: &Page) -> Result<()> {
    let mut document = None;
    page.tab.state.send_modify(|state| document = state.table_being_read.take());
    match document.and_then(|document| Runtime::of_document(&page.tab, document)) {
        Some(frame) => page.unless_left(frame.run("stopReadingTable", json!([]))).await.map(drop),
        None => Ok(()),
    }
}

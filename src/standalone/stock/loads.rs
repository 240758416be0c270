//! Loading pages. The extension takes the browser's error page for an arrival, and does not wait
//! to see whether going back, forward or reloading led anywhere.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout};

use super::{StockTab, pointer::LOOK_PAUSE, text_of};
use crate::{
    base::{
        error::{Code, Error, Result},
        tabs::{BLANK, TabId},
    },
    link::Stock,
    report::text::{clip, one_line},
};

/// After this the extension calls a navigation done, wherever it has got to.
const EXTENSIONS_PATIENCE: Duration = Duration::from_secs(30);
const TIME_TO_TRAVERSE: Duration = Duration::from_secs(4);
const TIME_TO_PARSE: Duration = Duration::from_secs(10);
const MOST_LOOKS: usize = 20;
const STILL_LOADING: &str = "the page is still loading, and was not checked";

/// For a tab that the extension has opened with an address. Returns the caveats.
pub async fn check_first_load(stock: Stock<'_>, id: TabId, url: &str) -> Result<Vec<String>> {
    let tab = StockTab { stock, id, url: url.into(), notes: Default::default() };
    tab.check_loaded(url).await?;
    if stock.find_tab(id).await?.is_none() {
        tab.caveat("the tab has closed again, as it does for a download");
    }
    Ok(tab.notes.into_inner().caveats)
}

impl StockTab<'_> {
    pub(super) async fn navigate(&self, params: Value) -> Result<Value> {
        let (asked, began) = (text_of(&params, "url").to_owned(), Instant::now());
        let arrived = self.send("navigate", params).await?;
        let is_elsewhere = url::Url::parse(&asked).is_ok_and(|asked| asked.as_str() != self.url);
        let has_stayed = is_elsewhere && text_of(&arrived, "url") == self.url;
        match (began.elapsed() >= EXTENSIONS_PATIENCE, has_stayed) {
            (true, true) => return Err(not_loaded(&asked, "the tab is where it was")),
            (true, false) => self.caveat(STILL_LOADING),
            (false, _) => self.check_loaded(&asked).await?,
        }
        if has_stayed {
            self.caveat("the tab is where it was: that address leads back here, or is no page");
        }
        Ok(arrived)
    }

    pub(super) async fn traverse(&self, name: &str, params: Value) -> Result<Value> {
        let watch = json!({ "timeout": TIME_TO_TRAVERSE.as_millis() });
        let watch =
            self.stock.start_in(Some(self.id), "browser_wait_for_navigation", watch).await?;
        let began = Instant::now();
        // The extension takes a moment to begin watching.
        self.stock.tabs().await?;
        let done = self.send(name, params).await?;
        let url = text_of(&watch.await?, "url").to_owned();
        let has_moved = began.elapsed() < TIME_TO_TRAVERSE || url != self.url;
        if has_moved || name == "reload" {
            self.check_loaded(&url).await?;
        }
        if !has_moved {
            let seconds = TIME_TO_TRAVERSE.as_secs();
            self.caveat(&format!("no page finished loading in {seconds} s; a slow one still may"));
        }
        let mut notes = self.notes.lock();
        (notes.stayed, notes.url) = (!has_moved, Some(url).filter(|url| !url.is_empty()));
        Ok(done)
    }

    pub(super) async fn wait_for_navigation(&self, params: Value) -> Result<Value> {
        let reached = self.wait("wait_for_navigation", params).await?;
        if text_of(&reached, "url") != self.url {
            self.check_loaded(text_of(&reached, "url")).await?;
        }
        Ok(reached)
    }

    /// The browser's refusal to run a script in its error page is the only sign of one.
    async fn check_loaded(&self, url: &str) -> Result<()> {
        let looks = async {
            for _ in 0..MOST_LOOKS {
                match self.has_page().await {
                    Err(error) if error.cause.contains("error page") => {
                        return Err(not_loaded(url, "the browser shows its error page"));
                    }
                    Ok(true) => return Ok(true),
                    // Scripts are also refused in a page that is just arriving or leaving.
                    _ => sleep(LOOK_PAUSE).await,
                }
                let tab = self.stock.find_tab(self.id).await?;
                if tab.is_none_or(|tab| tab.url == BLANK) {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        match timeout(TIME_TO_PARSE, looks).await {
            Ok(Ok(false)) => self.caveat("the extension cannot look into this page to check it"),
            Ok(looked) => _ = looked?,
            Err(_) => self.caveat(STILL_LOADING),
        }
        Ok(())
    }

    /// It waits until the page is parsed. A read would not do: one that comes before the extension's
    /// content script makes it inject a second, and then every action happens twice.
    async fn has_page(&self) -> Result<bool> {
        let tabs = self.stock.tabs().await?;
        let is_pending = tabs.iter().any(|tab| tab.id == self.id && tab.url.is_empty());
        // Null comes from a page that forbids scripts, and from a load that came to nothing.
        Ok(self.call("() => true", json!([])).await? == true || !is_pending)
    }
}

fn not_loaded(url: &str, sign: &str) -> Error {
    Error::new(
        Code::NavigationFailed,
        format!("{} did not load: {sign}", one_line(&clip(url, 300))),
    )
    .next_step("Check the address, and that its server is running.")
}

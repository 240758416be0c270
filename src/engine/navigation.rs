//! Loading pages, and moving through the tab's history.

use std::{iter::successors, time::Duration};

use serde_json::json;
use tokio::time::timeout;

use super::{Page, page::Settling, state::TabState};
use crate::{
    browser::BLANK,
    cdp::protocol::{GetHistory, Method, Navigate, NavigateToEntry, Reload},
    error::{Code, Error, Result},
    report::changes::Changes,
};

/// A tab that a script opens blank, to write into, never gets a document.
const LONGEST_BLANK: Duration = Duration::from_millis(300);
const TIME_TO_BEGIN: Duration = Duration::from_secs(1);

impl Page {
    /// Loads a URL. Returns whether it turned out to be a download.
    pub async fn navigate(&self, url: &str, until_parsed: bool) -> Result<bool> {
        let settling = if until_parsed { Settling::UntilParsed } else { Settling::Started };
        self.escape_if_stuck().await?;
        let navigated = self.start(Navigate { url: url.into() }, settling).await?;
        let (error, is_download) =
            navigated.map(|n| (n.error_text, n.is_download == Some(true))).unwrap_or_default();
        // Any other error brings an error page, which the report tells of.
        if error.as_deref() == Some("net::ERR_ABORTED") {
            self.tab.state.send_modify(|state| state.frames.main_mut().requested = false);
            if is_download {
                return Ok(true);
            }
            if !self.tab.state.borrow().frames.is_navigating() {
                let cause = format!("{url:.200} gave no page to show (net::ERR_ABORTED)");
                return Err(
                    Error::new(Code::NavigationFailed, cause).next_step("The tab is where it was.")
                );
            }
        }
        self.arrive().await.map(|()| false)
    }

    /// Goes back (-1) or forward (1). Returns whether there was a page to go to.
    pub async fn traverse(&self, step: isize) -> Result<bool> {
        let history = self.tab.session.call(GetHistory {}).await?;
        let indices = successors(Some(history.current_index), |at| at.checked_add_signed(step));
        let mut entries = indices.skip(1).map_while(|index| history.entries.get(index));
        // The blank page that a tab starts with, or that it escaped to, is nothing to go to.
        let Some(entry) = entries.find(|entry| entry.url != BLANK) else { return Ok(false) };
        match self.escape_if_stuck().await? {
            true => self.load_afresh(entry.url.clone()).await?,
            false => {
                _ = self.start(NavigateToEntry { entry_id: entry.id }, Settling::Started).await?
            }
        }
        self.arrive().await.map(|()| true)
    }

    pub async fn reload(&self, ignore_cache: bool) -> Result<()> {
        let url = self.tab.url();
        match self.escape_if_stuck().await? {
            true => self.load_afresh(url).await?,
            false => _ = self.start(Reload { ignore_cache }, Settling::Started).await?,
        }
        self.arrive().await
    }

    /// For a tab that a page has just opened: has the reply wait for its first page and show it.
    pub async fn report_first_page(&self) {
        self.start_watching(Settling::Started, Changes::default());
        self.amend(|action| action.documents = 0);
        let has_begun = |state: &TabState| {
            state.is_blocked() || state.frames.is_navigating() || state.frames.place().url != BLANK
        };
        self.tab.until(self.within(LONGEST_BLANK), has_begun).await;
        self.report_whole();
    }

    /// For a tab whose popup has just closed: has the reply wait for the page to react.
    pub fn report_reaction(&self) {
        self.start_watching(Settling::AfterInput, Changes::default());
    }

    /// Returns `None` if a dialog holds the browser's answer up.
    pub(super) async fn start<M: Method>(
        &self,
        method: M,
        settling: Settling,
    ) -> Result<Option<M::Reply>> {
        // Leaving is the way out of a hung or crashed page, so the old one need not answer.
        let begun = async { self.main().await?.run("beginNavigation", json!([])).await };
        // A blank page has no work to tell apart, and starting a runtime there takes time.
        if self.tab.url() != BLANK {
            let _ = timeout(TIME_TO_BEGIN, self.if_responsive(begun)).await;
        }
        self.tab.state.send_modify(|state| state.crashed = false);
        self.tab.check_unblocked()?;
        self.start_watching(settling, Changes::default());
        self.tab.state.send_modify(|state| state.frames.main_mut().requested = true);
        match self.tab.unless_blocked(self.tab.session.call(method)).await {
            Err(error) if error.code == Code::DialogOpen => Ok(None),
            answer => answer.map(Some),
        }
    }

    async fn arrive(&self) -> Result<()> {
        self.settle().await;
        if self.tab.dialog().is_some_and(|dialog| dialog.kind == "beforeunload") {
            return Err(Error::new(
                Code::DialogOpen,
                "not left yet: the page warns of unsaved changes",
            )
            .next_step("Accept its dialog to leave, or dismiss it to stay."));
        }
        if self.tab.state.borrow().frames.fetching_url().is_some()
            && let Some(cause) = self.tab.unstick().await
        {
            return Err(
                Error::new(Code::Timeout, cause).next_step("Check the address, or try again.")
            );
        }
        self.report_whole();
        Ok(())
    }
}

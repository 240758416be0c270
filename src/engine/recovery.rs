//! Getting a tab back from a page that has crashed or does not answer.

use std::{pin::pin, time::Duration};

use tokio::time::{sleep, timeout};

use super::{Page, Tab, page::Settling, state::TabState};
use crate::{
    browser::BLANK,
    cdp::protocol::*,
    error::{Code, Error, Result},
};

/// A page that takes longer than this to answer a trifle is running a script that does not end.
const SIGN_OF_LIFE: Duration = Duration::from_millis(500);
/// For what the browser answers whatever the page does.
const TIME_TO_OBEY: Duration = Duration::from_secs(2);
const POLL_PAUSE: Duration = Duration::from_millis(10);
const MOST_STOPS: usize = 3;
/// How long a page may be silent before we do without it.
pub const LONGEST_SILENCE: Duration = Duration::from_secs(3);

impl Tab {
    /// After a deadline: ends what holds the tab up, so that the next command can work.
    /// Returns what that was.
    pub async fn unstick(&self) -> Option<String> {
        if self.state.borrow().is_blocked() {
            return None;
        }
        let fetching = self.state.borrow().frames.fetching_url();
        if let Some(url) = fetching {
            let _ = timeout(SIGN_OF_LIFE, self.session.call(StopLoading {})).await;
            return Some(format!("{url:.200} did not answer, and loading it was stopped"));
        }
        if self.answers_within(SIGN_OF_LIFE).await {
            return None;
        }
        if timeout(TIME_TO_OBEY, self.session.call(GetHistory {})).await.is_err() {
            return Some("the browser does not answer".into());
        }
        if self.stop_script().await {
            return Some("a script kept the page busy, and was stopped".into());
        }
        self.state.send_modify(|state| state.is_hung = true);
        Some("the page is busy, and cannot be stopped".into())
    }

    async fn answers_within(&self, time: Duration) -> bool {
        let trifle = self.session.call(Evaluate { expression: "0".into(), ..Evaluate::default() });
        timeout(time, self.unless_blocked(trifle)).await.is_ok()
    }

    /// An extension's debugger is not allowed to.
    async fn stop_script(&self) -> bool {
        matches!(timeout(TIME_TO_OBEY, self.session.call(TerminateExecution {})).await, Ok(Ok(_)))
    }

    async fn stop_for_good(&self) {
        // Queued now, it runs as soon as the script has stopped, before a timer starts it again.
        let expression =
            "for (let id = setTimeout(() => {}); id > 0; id--) clearTimeout(id)".into();
        let mut cleared = pin!(self.session.call(Evaluate { expression, ..Evaluate::default() }));
        for _ in 0..MOST_STOPS {
            if !self.stop_script().await || timeout(SIGN_OF_LIFE, &mut cleared).await.is_ok() {
                return;
            }
        }
    }

    /// Where the browser has the tab, unless that is a blank page.
    pub(super) async fn present_url(&self) -> Result<Option<String>> {
        let history = self.session.call(GetHistory {}).await?;
        let url = history.entries.into_iter().nth(history.current_index).map(|entry| entry.url);
        Ok(url.filter(|url| !["", BLANK].contains(&url.as_str())))
    }
}

impl Page {
    /// Reloads a page that has crashed, or that still hangs as it did at an earlier deadline.
    pub(super) async fn recover(&self) -> Result<()> {
        let tab = &self.tab;
        if tab.has_crashed() {
            return self.revive(Code::TabCrashed, "had crashed").await;
        }
        if !tab.state.borrow().is_hung {
            return Ok(());
        }
        if !self.is_stuck().await {
            tab.state.send_modify(|state| state.is_hung = false);
            return Ok(());
        }
        // What the user has in a tab of their own is not thrown away unasked.
        let is_users = tab.state.borrow().is_users;
        if is_users {
            Err(mute_page(tab))
        } else {
            self.revive(Code::Timeout, "did not answer").await
        }
    }

    async fn is_stuck(&self) -> bool {
        let answers = async { Ok(self.tab.answers_within(LONGEST_SILENCE).await) };
        let is_mute = self.tab.state.borrow().is_mute;
        is_mute || (self.tab.url() != BLANK && self.if_responsive(answers).await == Some(false))
    }

    /// Before a navigation. The next page of its site would wait for ever in a stuck page's
    /// process, but a blank page gets another. Returns whether the tab had to go there.
    pub(super) async fn escape_if_stuck(&self) -> Result<bool> {
        let tab = &self.tab;
        if !self.is_stuck().await {
            return Ok(false);
        }
        if tab.is_responsive() {
            // The browser would wait for the page's leave warning.
            tab.stop_for_good().await;
        }
        let had_crashed = tab.has_crashed();
        self.go_blank().await?;
        if !had_crashed {
            tab.note("tab: its page did not answer, and was ended".into());
        }
        Ok(true)
    }

    async fn go_blank(&self) -> Result<()> {
        let tab = &self.tab;
        tab.state.send_modify(|state| (state.crashed, state.is_hung) = (false, false));
        tab.session.tell(Navigate { url: BLANK.into() });
        let is_over = |state: &TabState| match state.is_mute {
            true => state.closed || state.dialog.is_some(),
            false => state.is_blocked() || state.frames.place().url == BLANK,
        };
        let arrived = async {
            tab.when(is_over).await;
            // The page tells of it before the browser knows, which would drop our next navigation.
            while tab.check_unblocked().is_ok() && !matches!(tab.present_url().await, Ok(None)) {
                sleep(POLL_PAUSE).await;
            }
        };
        match self.limits.give_up.run(arrived).await {
            Some(()) => tab.check_unblocked(),
            None => Err(Error::new(Code::Timeout, format!("tab {} cannot leave its page", tab.id))
                .next_step("Close the tab, and open another.")),
        }
    }

    /// Loads the page again, without sending a form a second time.
    async fn revive(&self, code: Code, fault: &str) -> Result<()> {
        let (tab, url) = (&self.tab, self.tab.url());
        let is_posted = tab.state.borrow().frames.main().and_then(|main| main.is_posted);
        match is_posted {
            Some(true) => {
                let cause = format!("the page {fault}, and was the answer to a form");
                let next_step = "Navigate to another; reloading sends that form again.";
                return Err(Error::new(code, cause).next_step(next_step));
            }
            Some(false) if tab.has_crashed() => {
                self.start(Reload { ignore_cache: false }, Settling::Started).await?;
            }
            _ => {
                self.go_blank().await?;
                self.load_afresh(url).await?;
            }
        }
        self.settle().await;
        // The command has yet to act.
        *self.action.lock() = None;
        tab.check_unblocked()?;
        tab.note(format!("tab: its page {fault}, so it was reloaded"));
        let failure = tab.state.borrow().frames.place().failure;
        failure.map_or(Ok(()), |failure| {
            Err(Error::new(Code::NavigationFailed, format!("it did not load: {failure}"))
                .next_step("Check that its server is running."))
        })
    }

    /// After an escape. An entry of the history would lead back into the stuck process.
    pub(super) async fn load_afresh(&self, url: String) -> Result<()> {
        self.start(Navigate { url }, Settling::Started).await.map(drop)
    }
}

/// The browser lets only a debugger that was there beforehand stop a script or answer a dialog.
pub(super) fn mute_page(tab: &Tab) -> Error {
    let cause = format!(
        "the page in tab {} does not answer: it is busy, or shows a dialog that only the user can answer",
        tab.id
    );
    Error::new(Code::Timeout, cause).next_step("Try again, or reload, leave or close it.")
}

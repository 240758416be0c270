//! One command's use of a tab that the extension drives by itself, without the engine.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::{Value, json};
use tokio_util::task::TaskTracker;

use super::{dialogs::SeenDialog, stock};
use crate::{
    base::{
        error::{Code, Error, Result},
        tabs::{TabId, UNNAMED_TAB},
    },
    driver::{FocusLeft, Limits, Scrolled},
    link::{Channel, from_answer},
    report::{
        Node, Refs, Refusal,
        text::{clip, one_line},
    },
};

const SELECTORS: [&str; 3] = ["selector", "sourceSelector", "targetSelector"];

/// What outlasts a command.
#[derive(Default)]
pub struct StandaloneTab {
    /// Pixels of the last screenshot for one of the page.
    pub(super) scale: Mutex<Option<f64>>,
}

/// What our extension says beside a command's data. For the stock one, the hub finds it out.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Notes {
    pub url: Option<String>,
    pub target: Option<Node>,
    pub trusted: bool,
    /// The page did not come back from the input, as when it opens a dialog.
    pub blocked: bool,
    /// There was no page to go back or forward to, or the address was a download.
    pub stayed: bool,
    pub focus_left: Option<FocusLeft>,
    pub scrolled: Option<Scrolled>,
    pub frames: Vec<Node>,
    pub refusals: Vec<Refusal>,
    pub opened: Option<TabId>,
    pub dialogs: Vec<SeenDialog>,
    /// How many frames were left out because they did not answer.
    pub silent_frames: usize,
    /// What the hub could not check of the stock extension's work.
    #[serde(skip)]
    pub caveats: Vec<String>,
    /// Set by the hub: the reply is to show the page.
    #[serde(skip)]
    pub has_arrived: bool,
}

pub struct StandalonePage {
    pub tab_id: TabId,
    pub notes: Mutex<Notes>,
    pub(super) channel: Channel,
    pub(super) tab: Arc<StandaloneTab>,
    refs: Arc<Refs>,
    limits: Limits,
    /// The command that is being run, for a refusal to name.
    command: &'static str,
    /// The selector of the last field that was filled.
    pub(super) last_filled: Mutex<String>,
    /// Input that the extension has been sent, and has not answered.
    input: TaskTracker,
}

impl StandalonePage {
    pub fn new(
        channel: Channel,
        (tab_id, tab): (TabId, Arc<StandaloneTab>),
        refs: Arc<Refs>,
        limits: Limits,
        command: &'static str,
    ) -> Self {
        let (notes, last_filled, input) = Default::default();
        Self { tab_id, notes, channel, tab, refs, limits, command, last_filled, input }
    }

    /// For a command that was cancelled. The extension cannot be told, and may still be waiting for its
    /// target, which must not be found on the next command's page.
    pub(super) async fn until_input_ends(&self) {
        self.input.close();
        self.limits.give_up.run(self.input.wait()).await;
    }

    pub fn is_stock(&self) -> bool {
        self.channel.link.is_stock()
    }

    pub(super) fn is_on_mac(&self) -> bool {
        self.channel.link.info.os.as_deref() == Some("macOS")
    }

    /// Sends a command that waits for its target.
    pub(super) async fn send_patiently<T: DeserializeOwned>(
        &self,
        command: &str,
        mut params: Value,
    ) -> Result<T> {
        params["timeout"] = json!(self.limits.timeout);
        self.send(command, params).await
    }

    /// Sends an action, and returns its target.
    pub(super) async fn act(&self, command: &str, params: Value) -> Result<Node> {
        let selector = params["selector"].as_str().unwrap_or("it").to_owned();
        self.send_patiently::<IgnoredAny>(command, params).await?;
        Ok(self.target(&selector))
    }

    /// The element that the last command used. The stock extension's is known only by its selector.
    pub(super) fn target(&self, selector: &str) -> Node {
        let by_selector = || Node { role: one_line(&clip(selector, 200)), ..Node::default() };
        Node { place: None, ..self.notes.lock().target.take().unwrap_or_else(by_selector) }
    }

    pub(super) async fn send<T: DeserializeOwned>(
        &self,
        command: &str,
        mut params: Value,
    ) -> Result<T> {
        params["tabId"] = json!(Some(self.tab_id).filter(|id| *id != UNNAMED_TAB));
        for name in SELECTORS {
            if let Some(number) = params[name].as_str().and_then(Refs::parse) {
                let handle = self.refs.resolve(number, self.tab_id)?;
                params[name] = format!("ref={}.{}", handle.document, handle.id).into();
            }
        }
        let (data, mut notes) = match self.channel.stock().filter(|_| self.tab_id != UNNAMED_TAB) {
            Some(extension) => stock::run(extension, self.tab_id, command, params).await?,
            None => self.exchange(command, params).await?,
        };
        let data = from_answer(command, data)?;
        // A command may send several, and each dialog and caveat is told once.
        let mut kept = self.notes.lock();
        notes.dialogs.splice(..0, kept.dialogs.drain(..));
        notes.caveats.splice(..0, kept.caveats.drain(..));
        notes.caveats.dedup();
        *kept = notes;
        Ok(data)
    }

    /// Input is followed to its answer even if the command is cancelled: see [`Self::until_input_ends`].
    async fn exchange(&self, command: &str, params: Value) -> Result<(Value, Notes)> {
        let is_input = is_aimed(command, &params);
        let (channel, name) = (self.channel.clone(), command.to_owned());
        let answer = async move { channel.exchange(&name, params, None).await };
        if !is_input {
            return answer.await;
        }
        let answer = self.input.spawn(answer).await;
        answer.map_err(|cause| Error::new(Code::LinkLost, cause.to_string()))?
    }

    /// Has the reply show the page that the tab is now at.
    pub(super) fn report_arrival(&self, url: Option<String>) {
        let mut notes = self.notes.lock();
        notes.has_arrived = true;
        notes.url = url.or(notes.url.take());
    }

    pub(super) async fn ask_ours<T: DeserializeOwned>(
        &self,
        command: &str,
        params: Value,
    ) -> Result<T> {
        if self.is_stock() {
            return Err(Error::new(Code::UnknownCommand, format!("the Wolffish extension cannot do browser_{}", self.command))
                .next_step("Use browser_read_page or browser_get_interactive_elements, or install the Pilotfish extension."));
        }
        self.send(command, params).await
    }
}

/// Whether it does something with an element. A wait only looks for one.
fn is_aimed(command: &str, params: &Value) -> bool {
    command != "browser_wait_for" && SELECTORS.iter().any(|name| params[name].is_string())
}

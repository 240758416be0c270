//! The keyboard.

use std::time::Duration;

use futures_util::future::try_join;
use serde_json::json;
use tokio::time::sleep;

use super::{Chord, Page, page::Settling, runtime::Runtime};
use crate::{
    cdp::protocol::{DispatchKey, InsertText},
    error::Result,
    report::Node,
};

const HUMAN_PAUSE: Duration = Duration::from_millis(15);
/// The key code with which an input method says that a key is its own.
const INPUT_METHOD_KEY: u32 = 229;

impl Page {
    /// Presses a key in whatever has the focus. Returns where the focus went, if it moved.
    pub async fn press_key(&self, chord: &Chord) -> Result<Option<Node>> {
        let before = self.focused().await;
        if chord.is("Enter") || chord.is("Space") {
            self.clear_submission(None).await?;
        }
        self.begin(Settling::AfterInput).await?;
        self.send_input(chord.events()).await?;
        self.settle().await;
        let before = before.map(|node| node.key);
        let moved_to = self.focused().await.filter(|after| before.as_ref() != Some(&after.key));
        self.amend(|action| action.stated.extend(moved_to.clone()));
        Ok(moved_to)
    }

    pub async fn is_on_mac(&self) -> Result<bool> {
        self.main().await?.call("isOnMac", json!([])).await
    }

    async fn focused(&self) -> Option<Node> {
        let frames = self.if_responsive(async {
            let frames = Runtime::of_shown_frames(&self.tab).await?;
            Ok(Runtime::call_each::<Option<Node>>(&frames, "focusedLine", json!([])).await)
        });
        frames.await?.into_iter().find_map(|(_, node)| node)
    }

    /// Each key is acknowledged before the next, so a page that moves the focus keeps up.
    pub(super) async fn type_keys(&self, text: &str, humanize: bool) -> Result<()> {
        for letter in text.replace("\r\n", "\n").chars() {
            let chord = Chord::typing(letter);
            if chord.is("Enter") {
                self.clear_submission(None).await?;
            }
            self.send_input(chord.events()).await?;
            if humanize {
                sleep(HUMAN_PAUSE).await;
            }
        }
        Ok(())
    }

    /// Replaces the selection at once, as an input method does. Its key events wake the pages
    /// that listen only for keys.
    pub(super) async fn insert_text(&self, text: &str) -> Result<()> {
        if text.is_empty() {
            return self.send_input(Chord::parse("Backspace", &[])?.events()).await;
        }
        let key = |kind| DispatchKey {
            r#type: kind,
            key: "Unidentified".into(),
            windows_virtual_key_code: INPUT_METHOD_KEY,
            ..DispatchKey::default()
        };
        self.send_input([key("rawKeyDown")]).await?;
        // The text goes out first, and neither waits for the other.
        let text = self.send_input([InsertText { text: text.into() }]);
        try_join(text, self.send_input([key("keyUp")])).await.map(drop)
    }
}

//! The focus and the keyboard. Trusted keys go to whatever has the focus, found or not.

use serde_json::{Value, json};

use super::{StockTab, elements::Target, text_of};
use crate::base::error::{Code, Result};

/// The extension sends a character's code as its key's, so these also page, jump or move the caret.
const MISTAKEN_FOR_KEYS: &str = "!\"#$%&'(";
const ACTS_ON_ENTER: &str = ":is(input, textarea, button, a, summary, :read-write):focus";

impl StockTab<'_> {
    pub(super) async fn focus(&self, params: Value) -> Result<Value> {
        let target = self.locate(text_of(&params, "selector")).await?;
        let done = self.send("focus", params).await?;
        if let Some(target) = target {
            self.check_focused(&target).await?;
        }
        Ok(done)
    }

    async fn check_focused(&self, target: &Target) -> Result<()> {
        // `:focus` matches nothing in a tab in the background.
        match self.matches(target, ":focus-within").await? {
            true => Ok(()),
            false => Err(target.refusal(Code::Unreachable, "did not take the focus")),
        }
    }

    pub(super) async fn press_key(&self, mut params: Value) -> Result<Value> {
        let (screen, is_trusted) = self.begin_input().await?;
        if !is_trusted {
            self.caveat(
                "a synthetic key only raises events here: it types, moves and submits nothing",
            );
        } else if params["modifiers"].is_array() {
            self.caveat(
                "the page got the keys, but the browser may not run its own shortcut for them",
            );
        }
        // By its name, Enter comes without the character that submits a form or breaks a line.
        if is_trusted && params["key"] == "Enter" && self.first(ACTS_ON_ENTER).await?.is_some() {
            params["key"] = "\r".into();
        }
        self.send_input((screen, is_trusted), "keypress", params).await
    }

    pub(super) async fn type_text(&self, mut params: Value) -> Result<Value> {
        let Some(field) = self.locate(text_of(&params, "selector")).await? else {
            return self.send_input(self.begin_input().await?, "type", params).await;
        };
        self.check_enabled(&field).await?;
        self.check_takes_text(&field).await?;
        let text = text_of(&params, "text").to_owned();
        let kept =
            if params["clearFirst"] == true { String::new() } else { self.text_in(&field).await? };

        // With the debugger, the extension takes only CSS here.
        if field.css().is_none() || text.contains(|letter| MISTAKEN_FOR_KEYS.contains(letter)) {
            self.send_synthetic("type", params).await?;
        } else {
            let (screen, is_trusted) = self.begin_input().await?;
            if is_trusted {
                self.send("focus", json!({ "selector": field.selector })).await?;
                self.check_focused(&field).await?;
                params["text"] = text.replace("\r\n", "\n").replace('\n', "\r").into();
            }
            if is_trusted && !kept.is_empty() {
                // A field that is focused by a script has its caret at the start.
                let end = json!({ "key": "End", "modifiers": ["ctrl"] });
                screen.send(self.id, "browser_keypress", end).await?;
            }
            self.send_input((screen, is_trusted), "type", params).await?;
        }

        // The page may rightly send or clear a field on these keys.
        let has_keys = text.contains(['\n', '\r', '\t']);
        if has_keys {
            self.caveat("what a line break or a tab did was not checked");
        }
        self.read_back(&field, (!has_keys).then_some(&*(kept + &text)))
            .await
            .map(|()| super::success())
    }
}

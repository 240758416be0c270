//! Keeps what a person types out of replies and the journal. It is masked before the page has it.

use std::sync::Arc;

use super::Session;
use crate::{
    driver::Modifier,
    engine::{self, InputRelay, PersonsInput},
};

/// Follows the keys since the last click, Tab or Enter. A page may move the focus between them, as
/// it does through the boxes of a code, or send the form at the last of them.
pub struct Typing {
    session: Arc<Session>,
    text: String,
    /// Whether a field may hold something that is not masked yet.
    has_edited: bool,
}

impl Typing {
    pub fn new(session: &Arc<Session>) -> Self {
        Self { session: Arc::clone(session), text: String::new(), has_edited: false }
    }

    /// Call it before the input is sent. Returns whether it is typing.
    pub async fn note(&mut self, input: &PersonsInput, relay: &InputRelay) -> bool {
        use PersonsInput::*;
        match input {
            Move { .. } | Wheel { .. } | Up { .. } => return false,
            Key { key, .. } if key == "Backspace" => _ = self.text.pop(),
            Key { key, modifiers }
                if key.chars().count() == 1
                    && modifiers.iter().all(|it| *it == Modifier::Shift) =>
            {
                self.text += key
            }
            Text { text } => self.text += text,
            Paste { text } | Dialog { text: Some(text), .. } => {
                self.finish();
                self.text += text;
                self.finish();
            }
            Compose { .. } => {}
            _ => {
                self.finish();
                // Keys alone do not tell what a field holds, where the caret moved or the page formats it.
                if std::mem::take(&mut self.has_edited) {
                    for value in engine::typed_values(&relay.tab).await {
                        self.session.masks.lock().note_typed(&value, false);
                    }
                }
                return false;
            }
        }
        self.session.masks.lock().note_typed(&self.text, true);
        // Backspace alone would hide a field that only the agent has filled.
        if !matches!(input, Key { key, .. } if key == "Backspace") {
            relay.hide_focused_field().await;
        }
        self.has_edited = true;
        true
    }

    fn finish(&mut self) {
        self.session.masks.lock().note_typed(&std::mem::take(&mut self.text), false);
    }
}

impl Drop for Typing {
    fn drop(&mut self) {
        self.finish();
    }
}

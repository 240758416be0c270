//! A handler's part in its reply: keeping its text to a read's budget, and adding to the rest.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::Serialize;

use super::{Caller, ReplyParts};
use crate::{
    base::{error::Result, options::Toolset},
    policy::Masks,
    report::text::{length, one_line},
    session::Part,
};

pub struct ReplyBuilder {
    caller: Caller,
    parts: Arc<Mutex<ReplyParts>>,
}

impl ReplyBuilder {
    pub fn new(caller: &Caller, parts: ReplyParts) -> Self {
        Self { caller: caller.clone(), parts: Arc::new(Mutex::new(parts)) }
    }

    pub fn parts(&self) -> parking_lot::MutexGuard<'_, ReplyParts> {
        self.parts.lock()
    }

    pub(super) fn shared_parts(&self) -> Arc<Mutex<ReplyParts>> {
        Arc::clone(&self.parts)
    }

    /// As many lines of a read as fit.
    pub fn show_lines(&self, lines: &[String]) -> String {
        self.show_lines_in(lines, self.read_budget(None))
    }

    pub fn show_lines_in(&self, lines: &[String], room: usize) -> String {
        let masks = self.masks();
        let lines: Vec<_> = lines.iter().map(|line| masks.mask(line)).collect();
        self.caller.session.cursors.show_lines(&lines, room, self.parts().is_secret)
    }

    /// As much of a page's text as fits.
    pub fn show_text(&self, text: &str, room: usize) -> Part {
        let text = self.masks().mask(text);
        self.caller.session.cursors.show_text(&text, room, self.parts().is_secret)
    }

    pub async fn follow(&self, cursor: &str, room: usize) -> Result<Part> {
        let part = self.caller.session.cursors.follow(cursor, room).await?;
        self.parts().is_secret |= part.is_secret;
        Ok(part)
    }

    /// For a text before it is cut, since neither half of a value would be known after.
    fn masks(&self) -> Masks {
        let masks = self.caller.masks();
        if self.parts().has_run_script { masks.without_passwords() } else { masks }
    }

    /// `label: <JSON>`, or as much of it as fits.
    pub fn show_json(&self, label: &str, value: &impl Serialize) -> String {
        // FoxxyCode's tools cannot follow a cursor.
        let budget =
            self.read_budget((self.caller.style.tools == Toolset::Foxxycode).then_some(100_000));
        let (json, room) = (
            one_line(&serde_json::json!(value).to_string()),
            budget.saturating_sub(label.len() + 4),
        );
        match length(&json) <= room {
            true => format!("{label}: {json}"),
            false => format!("{label}:\n{}", self.show_text(&json, room).text),
        }
    }

    /// How long the handler's text may be.
    pub fn read_budget(&self, asked: Option<u32>) -> usize {
        let budget = asked.map_or(self.caller.style.read_budget, |asked| asked as usize);
        let mut parts = self.parts();
        parts.has_read = true;
        let preamble = length(&parts.report.preamble(&self.caller.session.refs));
        budget.saturating_sub(preamble + preamble.min(1)).max(budget / 4)
    }
}

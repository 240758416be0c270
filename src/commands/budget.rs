//! Keeping a handler's text to a read's budget.

use serde::Serialize;

use super::Context;
use crate::{
    error::Result,
    hub::Part,
    options::Toolset,
    policy::Masks,
    report::text::{length, one_line},
};

impl Context {
    /// As many lines of a read as fit.
    pub fn show_lines(&self, lines: &[String]) -> String {
        self.show_lines_in(lines, self.read_budget(None))
    }

    pub fn show_lines_in(&self, lines: &[String], room: usize) -> String {
        let masks = self.masks();
        let lines: Vec<_> = lines.iter().map(|line| masks.mask(line)).collect();
        self.session().cursors.show_lines(&lines, room, self.gathered.lock().is_secret)
    }

    /// As much of a page's text as fits.
    pub fn show_text(&self, text: &str, room: usize) -> Part {
        let text = self.masks().mask(text);
        self.session().cursors.show_text(&text, room, self.gathered.lock().is_secret)
    }

    pub async fn follow(&self, cursor: &str, room: usize) -> Result<Part> {
        let part = self.session().cursors.follow(cursor, room).await?;
        self.gathered.lock().is_secret |= part.is_secret;
        Ok(part)
    }

    /// For a text before it is cut, since neither half of a value would be known after.
    fn masks(&self) -> Masks {
        let masks = self.session().masks_with_secrets(&self.caller.peers.home);
        if self.gathered.lock().has_run_script { masks.without_passwords() } else { masks }
    }

    /// `label: <JSON>`, or as much of it as fits.
    pub fn show_json(&self, label: &str, value: &impl Serialize) -> String {
        // FoxxyCode's tools cannot follow a cursor.
        let budget = self.read_budget((self.caller.tools == Toolset::Foxxycode).then_some(100_000));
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
        let budget = asked.map_or(self.caller.read_budget, |asked| asked as usize);
        let mut gathered = self.gathered.lock();
        gathered.has_read = true;
        let preamble = length(&gathered.report.preamble(self.refs()));
        budget.saturating_sub(preamble + preamble.min(1)).max(budget / 4)
    }
}

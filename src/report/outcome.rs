//! What an action led to, and the lines that say so.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Node, Refs,
    changes::Changes,
    paging::lines_within,
    text::{clip, count, lines, one_line, quote},
};

const LATE_BUDGET: usize = 500;
const MOST_CONSOLE_LINES: usize = 4;
const MOST_REQUEST_LINES: usize = 3;

/// Where a tab is.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Place {
    pub url: String,
    pub status: Option<u16>,
    /// Why the browser shows its own error page instead.
    pub failure: Option<String>,
    /// Whether that is the answer to a form which the server may have got.
    pub may_have_arrived: bool,
}

#[derive(Debug, Clone)]
pub struct Dialog {
    /// `alert`, `confirm`, `prompt` or `beforeunload`.
    pub kind: String,
    pub message: String,
    pub default_text: Option<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ConsoleEntry {
    /// The console method (`log`, `warning`, `error` and so on), or `exception`.
    pub r#type: String,
    pub text: String,
    /// Where an error was thrown, and what led there: `save (src/Cart.jsx:12:9)`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stack: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct RequestLine {
    pub method: String,
    pub address: String,
    /// The HTTP status, or the network's error.
    pub result: String,
    pub failed: bool,
    /// It was meant to change something, may have reached the server, and got no answer.
    pub is_cut_off: bool,
    pub is_mocked: bool,
}

/// The browser's own reason for not sending a form.
#[derive(Debug, Deserialize)]
pub struct Refusal {
    pub field: Node,
    pub message: String,
}

/// What to show of a page in place of its changes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum View {
    NewPage,
    OnScreen,
}

#[derive(Debug, Default)]
pub struct Report {
    /// Things that happened to the session before the command.
    pub notices: Vec<String>,
    /// What the page did between the last reply and this command.
    pub late: Changes,
    pub moved_to: Option<Place>,
    pub changes: Changes,
    pub view: Option<View>,
    /// Whether the view is of a page that was asked for again.
    pub is_same_page: bool,
    /// Whether the reply's first line shows a change.
    pub stated_change: bool,
    pub refusals: Vec<Refusal>,
    pub dialog: Option<Dialog>,
    /// `tab:` and `download:` lines.
    pub browser_news: Vec<String>,
    /// The page has asked for one, which the browser may not have begun yet.
    pub expects_download: bool,
    /// The files of those lines.
    pub downloads: Vec<PathBuf>,
    pub requests: Vec<RequestLine>,
    pub pending: Vec<String>,
    pub console: Vec<ConsoleEntry>,
}

impl Report {
    /// Adds the report of a later step.
    pub fn append(&mut self, mut later: Self) {
        if later.view == Some(View::NewPage) {
            self.changes.leave_page();
            self.refusals.clear();
            self.is_same_page = later.is_same_page;
            self.view = later.view;
        } else if self.view != Some(View::NewPage) {
            self.changes.append(later.late);
            self.changes.append(later.changes);
            self.view = later.view;
        }
        self.moved_to = later.moved_to.or(self.moved_to.take());
        self.stated_change |= later.stated_change;
        self.dialog = later.dialog;
        self.pending = later.pending;
        self.notices.append(&mut later.notices);
        self.refusals.append(&mut later.refusals);
        self.browser_news.append(&mut later.browser_news);
        self.requests.append(&mut later.requests);
        self.console.append(&mut later.console);
    }

    /// Has the reply show another tab's page, after this one's changes.
    pub fn show_other_tab(&mut self, mut other: Self) {
        self.view = other.view;
        self.dialog = other.dialog.or(self.dialog.take());
        self.pending.append(&mut other.pending);
        self.console.append(&mut other.console);
    }

    /// Whether the page, as far as text can show it, is as it was.
    pub fn nothing_changed(&self) -> bool {
        !self.changes.has_lines()
            && self.changes.looks.are_all_drawings()
            && self.moved_to.is_none()
            && self.view != Some(View::NewPage)
            && !self.stated_change
            && self.refusals.is_empty()
            && self.dialog.is_none()
            && self.browser_news.is_empty()
    }

    /// The line that says so, with what it cannot vouch for.
    pub fn unchanged_line(&self) -> Option<String> {
        let Changes { is_partial, looks, .. } = &self.changes;
        let scope = if *is_partial { " near the viewport" } else { "" };
        let doubt = if looks.has_unread_canvas { ", unless on the canvas" } else { "" };
        (self.nothing_changed() && looks.is_empty() && self.view.is_none())
            .then(|| format!("nothing changed{scope}{doubt}"))
    }

    /// What the agent must know before it reads what this command did.
    pub fn preamble(&self, refs: &Refs) -> String {
        let late: Vec<_> =
            self.late.lines(refs).iter().map(|line| format!("  {}", clip(line, 160))).collect();
        let (shown, rest) = lines_within(&late, LATE_BUDGET);
        let heading = (!late.is_empty()).then(|| "meanwhile:".to_owned());
        let more = (!rest.is_empty())
            .then(|| format!("  and {} more; browser_snapshot shows the page", rest.len()));
        lines(self.notices.iter().chain(&heading).chain(shown).chain(&more))
    }

    /// The lines that go before the changes.
    pub fn leading_lines(&self, refs: &Refs) -> Vec<String> {
        let url = self.moved_to.as_ref().filter(|place| place.failure.is_none()).map(Place::line);
        let refusals = self.refusals.iter().take(3).map(|Refusal { field, message }| {
            format!("invalid: {} {}", field.label(refs), quote(&clip(message, 160)))
        });
        url.into_iter().chain(refusals).collect()
    }

    /// The lines that go after them.
    pub fn trailing_lines(&self) -> Vec<String> {
        let mut lines = self.browser_news.clone();
        lines.extend(self.dialog.as_ref().map(Dialog::line));
        // A request that succeeded is news only when the page does not show its result.
        let mut requests: Vec<_> =
            self.requests.iter().filter(|request| request.failed || request.is_mocked).collect();
        if requests.is_empty() && self.nothing_changed() {
            requests.extend(&self.requests);
        }
        requests.dedup();
        lines.extend(requests.iter().take(MOST_REQUEST_LINES).map(|request| {
            let address = one_line(&clip(&request.address, 100));
            let mark = if request.is_mocked { " (mocked)" } else { "" };
            format!("request: {} {address} {}{mark}", clip(&request.method, 10), request.result)
        }));
        if requests.len() > MOST_REQUEST_LINES {
            lines.push(
                match requests[MOST_REQUEST_LINES..].iter().filter(|it| it.is_mocked).count() {
                    0 => format!("request: and {} more", requests.len() - MOST_REQUEST_LINES),
                    mocked => format!(
                        "request: and {} more, {mocked} mocked",
                        requests.len() - MOST_REQUEST_LINES
                    ),
                },
            );
        }
        if !self.pending.is_empty() {
            lines.push(format!("pending: {}", one_line(&clip(&self.pending.join(", "), 200))));
        }
        lines.extend(self.console_lines());
        lines
    }

    /// A few entries are shown. Of many, or beside many changes, only the problems are, and the rest
    /// is counted.
    fn console_lines(&self) -> Vec<String> {
        let mut shown: Vec<_> = self.console.iter().collect();
        if shown.len() > MOST_CONSOLE_LINES || self.changes.are_many() {
            shown.retain(|entry| entry.severity() > 0);
            shown.sort_by_key(|entry| std::cmp::Reverse(entry.severity()));
            shown.dedup_by(|a, b| a.text == b.text);
            shown.truncate(MOST_CONSOLE_LINES - 1);
        }
        let hidden = self.console.len() - shown.len();
        let heading = match hidden {
            0 if shown.is_empty() => return Vec::new(),
            0 => "console:".to_owned(),
            _ if shown.is_empty() => {
                format!("console: {} in browser_console", count(hidden, "line"))
            }
            _ => format!("console: ({hidden} more in browser_console)"),
        };
        let entries = shown.iter().flat_map(|entry| {
            std::iter::once(entry.line(160))
                .chain(entry.stack_lines(2))
                .map(|line| format!("  {line}"))
        });
        std::iter::once(heading).chain(entries).collect()
    }
}

impl Place {
    pub fn line(&self) -> String {
        let status = self.status.filter(|status| *status >= 400);
        let status = status.map(|status| format!(" (HTTP {status})")).unwrap_or_default();
        format!("url: {}{status}", one_line(&clip(&self.url, 300)))
    }
}

impl Dialog {
    /// `confirm "Delete it?"`
    pub fn label(&self) -> String {
        match self.kind.as_str() {
            "beforeunload" => "beforeunload (the page asks whether to leave it)".into(),
            kind => format!("{kind} {}", quote(&clip(&self.message, 400))),
        }
    }

    fn line(&self) -> String {
        let default = self.default_text.as_ref().filter(|text| !text.is_empty());
        let default = default.map(|text| format!(" = {}", quote(&clip(text, 80))));
        format!(
            "dialog: {}{} (answer with browser_dialog)",
            self.label(),
            default.unwrap_or_default()
        )
    }
}

impl ConsoleEntry {
    /// 0 for plain output, 1 for a warning, 2 for an error, 3 for an uncaught exception.
    pub fn severity(&self) -> u8 {
        match self.r#type.as_str() {
            "exception" => 3,
            "error" | "assert" => 2,
            "warning" => 1,
            _ => 0,
        }
    }

    pub fn line(&self, longest: usize) -> String {
        format!("[{}] {}", self.r#type, quote(&clip(&self.text, longest)))
    }

    /// The start of its stack. A page chooses the names in it, so they are quoted.
    pub fn stack_lines(&self, most: usize) -> impl Iterator<Item = String> {
        self.stack.iter().take(most).map(|frame| format!("  at {}", quote(&clip(frame, 160))))
    }
}

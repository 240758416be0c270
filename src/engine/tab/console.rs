//! A tab's console, bounded.

use std::collections::VecDeque;

use crate::{
    cdp::{
        CdpSession,
        protocol::{Event, ReleaseObjectGroup, RemoteObject},
    },
    report::{ConsoleEntry, text::clip},
};

const MOST_ENTRIES: usize = 1000;
const LONGEST_ENTRY: usize = 2000;
const MOST_FRAMES: usize = 10;

#[derive(Clone, Default)]
pub struct ConsoleLog {
    entries: VecDeque<ConsoleEntry>,
    total: usize,
    reported: usize,
    /// How many entries there had been when the present page came.
    before_page: usize,
    /// The browser's time of the newest entry, and of the newest before the last attachment.
    newest: f64,
    known_until: f64,
}

impl ConsoleLog {
    pub fn record(&mut self, event: &Event, source: &CdpSession) {
        let (at, kind, text) = match event {
            Event::ConsoleCalled(call) if call.r#type != "endGroup" => {
                // The browser keeps every logged object alive for us until told otherwise.
                if self.total % 100 == 99 {
                    source.send_unchecked(ReleaseObjectGroup { object_group: "console" });
                }
                let words: Vec<_> = call.args.iter().map(RemoteObject::printed).collect();
                (call.timestamp, call.r#type.as_str(), words.join(" "))
            }
            Event::ExceptionThrown(thrown) => {
                (thrown.timestamp, "exception", thrown.exception_details.message())
            }
            // The browser's own complaints, such as CORS. Failed requests have their own line.
            Event::LogEntryAdded(added)
                if added.entry.level == "error" && added.entry.source != "network" =>
            {
                (added.entry.timestamp, "error", added.entry.text.clone())
            }
            Event::FrameNavigated(navigated) if navigated.frame.parent_id.is_none() => {
                self.before_page = self.total;
                return;
            }
            _ => return,
        };
        if at > self.known_until {
            self.newest = self.newest.max(at);
            self.push(kind, &text);
            self.entries.back_mut().into_iter().for_each(|entry| entry.stack = stack_in(event));
        }
    }

    /// On each attachment the browser tells the page's whole console again.
    pub fn expect_replay(&mut self) {
        self.known_until = self.newest;
    }

    pub fn push(&mut self, kind: &str, text: &str) {
        if self.entries.len() == MOST_ENTRIES {
            self.entries.pop_front();
        }
        self.entries.push_back(ConsoleEntry {
            r#type: kind.into(),
            text: clip(text, LONGEST_ENTRY),
            stack: Vec::new(),
        });
        self.total += 1;
    }

    pub fn all(&self) -> (Vec<ConsoleEntry>, usize) {
        (self.entries.iter().cloned().collect(), self.total - self.entries.len())
    }

    /// Keeps what the pages before this one logged out of the next reply, except for their dialogs.
    pub fn skip_earlier_pages(&mut self) {
        let dropped = self.total - self.entries.len();
        let is_dialog = |at: &usize| self.entries[at - dropped].r#type == "dialog";
        let dialog = (self.reported.max(dropped)..self.before_page).find(is_dialog);
        self.reported = dialog.unwrap_or(self.before_page.max(self.reported));
    }

    pub fn take_unreported(&mut self) -> Vec<ConsoleEntry> {
        let unreported = self.total - std::mem::replace(&mut self.reported, self.total);
        self.entries.iter().skip(self.entries.len().saturating_sub(unreported)).cloned().collect()
    }
}

/// The frames of an error that was thrown or logged, as the browser words them.
fn stack_in(event: &Event) -> Vec<String> {
    let frames = |error: &RemoteObject| {
        let stack =
            error.description.as_deref().filter(|_| error.subtype.as_deref() == Some("error"));
        let frames =
            stack.unwrap_or_default().lines().filter_map(|line| line.strip_prefix("    at "));
        frames.take(MOST_FRAMES).map(|frame| clip(frame, 500)).collect::<Vec<_>>()
    };
    match event {
        Event::ConsoleCalled(call) => {
            call.args.iter().map(frames).find(|it| !it.is_empty()).unwrap_or_default()
        }
        Event::ExceptionThrown(thrown) => {
            let details = &thrown.exception_details;
            let mut stack = details.exception.iter().flat_map(frames).collect::<Vec<_>>();
            // A syntax error has no stack, and neither has a thrown text.
            if stack.is_empty() && !details.url.is_empty() {
                let (line, column) = (details.line_number + 1, details.column_number + 1);
                stack.push(format!("{}:{line}:{column}", clip(&details.url, 500)));
            }
            stack
        }
        _ => Vec::new(),
    }
}

//! What a tab's events have told us.

use super::{
    console::ConsoleLog,
    emulation::Emulation,
    frames::Frames,
    held_input::{HeldButton, Release},
    network::NetworkLog,
    page_tools::PageTools,
    prompts::Prompts,
};
use crate::{
    cdp::{
        CdpSession,
        protocol::{Event, HandleDialog, TracingComplete},
    },
    driver::Point,
    report::Dialog,
};

#[derive(Default)]
pub struct TabState {
    pub frames: Frames,
    pub network: NetworkLog,
    pub console: ConsoleLog,
    pub dialog: Option<Dialog>,
    pub prompts: Prompts,
    pub page_tools: PageTools,
    pub is_tracing: bool,
    pub ended_trace: Option<TracingComplete>,
    pub dismisses_dialogs: bool,
    pub closed: bool,
    pub crashed: bool,
    /// The page has not answered since the tab was attached, so its frames are unknown.
    pub is_mute: bool,
    /// It was busy at a deadline, and could not be stopped.
    pub is_hung: bool,
    /// Its page was ended to get the tab away from it, and no reply has said so.
    pub has_ended_page: bool,
    /// The tab is one of the user's own.
    pub is_users: bool,
    /// What was done to get the tab back, for the next reply.
    pub notices: Vec<String>,
    pub windows_opened: u64,
    /// Whether the last of them was opened for an address, and not to be written into.
    pub window_has_address: bool,
    /// Counts the times that a frame was passed over, since it did not answer.
    pub frames_left_out: u64,
    /// The numbers of the headers and menus of the last page that was shown.
    pub blocks: Vec<u32>,
    pub emulation: Emulation,
    /// Where our input last put the pointer.
    pub pointer: Option<Point>,
    pub held_button: Option<HeldButton>,
    /// Releases that are due, and could not be sent yet.
    pub owed: Vec<Release>,
    /// The frame and node of the input whose chooser the page last asked for.
    pub file_chooser: Option<(String, u64)>,
    /// The last of the main frame's documents that was seen to take input.
    pub painted: Option<u64>,
    /// The document in which a table is being scrolled through.
    pub table_being_read: Option<u64>,
    /// The page that the agent was last told of.
    pub seen: Seen,
}

#[derive(Default, PartialEq)]
pub struct Seen {
    pub documents: u64,
    pub url: String,
}

impl TabState {
    /// Whether the page cannot answer until something else happens.
    pub fn is_blocked(&self) -> bool {
        self.closed || self.crashed || self.is_mute || self.dialog.is_some()
    }

    /// Whether the page hangs in the way of the next one, and could not be stopped.
    pub fn is_stuck_leaving(&self) -> bool {
        self.is_hung && self.frames.awaits_page_since().is_some()
    }

    /// What holds for the tab's next attachment.
    pub fn carried_over(&self) -> Self {
        let (mut console, mut network) = (self.console.clone(), self.network.clone());
        console.expect_replay();
        network.forget_in_flight();
        Self {
            console,
            network,
            emulation: self.emulation.clone(),
            blocks: self.blocks.clone(),
            is_hung: self.is_hung,
            pointer: self.pointer,
            ..Self::default()
        }
    }

    /// For when the page has answered the tab's set-up. `seen_url` is from an earlier attachment.
    pub fn wake(&mut self, seen_url: Option<String>) {
        (self.is_mute, self.is_hung) = (false, false);
        if self.frames.documents > 0 {
            let now = self.current();
            self.seen = Seen { url: seen_url.unwrap_or(now.url), ..now };
        }
    }

    /// For when it has not. It may have just begun to.
    pub fn presume_mute(&mut self, url: String) {
        if self.frames.main_id.is_empty() {
            self.is_mute = true;
            self.frames.presume_url(url);
        }
    }

    pub fn current(&self) -> Seen {
        Seen { documents: self.frames.documents, url: self.frames.place().url }
    }

    fn note_window(&mut self, url: &str) {
        self.windows_opened += 1;
        self.window_has_address = url.starts_with("http");
    }

    pub fn record(&mut self, event: Event, source: &CdpSession) {
        self.frames.record(&event, source);
        self.network.record(&event, source);
        self.console.record(&event, source);
        self.prompts.record(&event, &self.frames.main_id);
        self.page_tools.record(&event);
        match event {
            Event::ToolResponded(response) => self.page_tools.note_response(response),
            Event::TracingComplete(ended) => self.ended_trace = Some(ended),
            Event::DialogOpening(opening) if self.dismisses_dialogs => {
                let accept = opening.r#type == "alert" || opening.r#type == "beforeunload";
                let answer = if accept { "accepted" } else { "dismissed" };
                self.console
                    .push("dialog", &format!("{} {answer}: {}", opening.r#type, opening.message));
                // If this fails the page stays blocked, and the command runs out of time.
                source.send_unchecked(HandleDialog { accept, prompt_text: None });
            }
            Event::DialogOpening(opening) => {
                self.dialog = Some(Dialog {
                    kind: opening.r#type,
                    message: opening.message,
                    default_text: opening.default_prompt,
                });
            }
            Event::DialogClosed(_) => self.dialog = None,
            Event::WindowOpen(opened) => self.note_window(&opened.url),
            Event::NavigationRequested(request) if request.disposition == "newTab" => {
                self.note_window(&request.url);
            }
            Event::Crashed(_)
                if self.frames.main_id.is_empty() || self.frames.is_main_session(source) =>
            {
                self.crashed = true;
                self.dialog = None;
            }
            Event::DragIntercepted(drag) => {
                if let Some(held) = &mut self.held_button {
                    held.drag = Some(drag.data);
                }
            }
            Event::FileChooserOpened(opened) => {
                self.file_chooser = opened.backend_node_id.map(|node| (opened.frame_id, node))
            }
            Event::Reattached => self.console.expect_replay(),
            Event::Recovered(_) => self.crashed = false,
            _ => {}
        }
    }
}

//! The tools that a tab's pages offer to agents, through WebMCP.

use std::collections::VecDeque;

use crate::cdp::protocol::{Event, PageTool, ToolResponded};

const MOST_TOOLS: usize = 200;
const MOST_RESPONSES: usize = 8;

#[derive(Default)]
pub struct PageTools {
    pub all: Vec<PageTool>,
    /// The names that the agent was last told of.
    pub told: Vec<String>,
    /// The latest last. One may come before the answer that names its invocation.
    pub responses: VecDeque<ToolResponded>,
}

impl PageTools {
    pub fn record(&mut self, event: &Event) {
        let is_among = |tools: &[PageTool], tool: &PageTool| {
            tools.iter().any(|other| (&other.name, &other.frame_id) == (&tool.name, &tool.frame_id))
        };
        match event {
            Event::ToolsAdded(added) => {
                self.all.retain(|tool| !is_among(&added.tools, tool));
                self.all.extend(added.tools.iter().cloned());
                self.all.truncate(MOST_TOOLS);
            }
            Event::ToolsRemoved(removed) => self.all.retain(|tool| !is_among(&removed.tools, tool)),
            Event::FrameNavigated(navigated) if navigated.frame.parent_id.is_none() => {
                (self.all, self.told) = Default::default();
            }
            Event::FrameNavigated(navigated) => {
                self.all.retain(|tool| tool.frame_id != navigated.frame.id)
            }
            Event::FrameDetached(detached) if detached.reason != "swap" => {
                self.all.retain(|tool| tool.frame_id != detached.frame_id);
            }
            _ => {}
        }
    }

    pub fn note_response(&mut self, response: ToolResponded) {
        self.responses.push_back(response);
        if self.responses.len() > MOST_RESPONSES {
            self.responses.pop_front();
        }
    }
}

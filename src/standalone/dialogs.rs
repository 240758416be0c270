//! The alerts, confirms and prompts that the extension saw, and could not answer.

use serde::Deserialize;

use crate::report::text::{clip, quote};

#[derive(Deserialize)]
pub struct SeenDialog {
    kind: Kind,
    message: String,
    state: State,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Alert,
    Confirm,
    Prompt,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Open,
    Accepted,
    Dismissed,
    Unseen,
}

impl SeenDialog {
    pub fn is_open(&self) -> bool {
        self.state == State::Open
    }

    pub fn line(&self) -> String {
        let kind = match self.kind {
            Kind::Alert => "alert",
            Kind::Confirm => "confirm",
            Kind::Prompt => "prompt",
        };
        let fate = match self.state {
            State::Open => "is open, and only the user can answer it",
            State::Accepted => "was accepted by the user",
            State::Dismissed => "was dismissed",
            State::Unseen => "was dismissed by the browser, since the tab is in the background",
        };
        format!("dialog: {kind} {} {fate}", quote(&clip(&self.message, 400)))
    }
}

//! The kinds of command, as the journal and the side panel tell them apart.

use serde::{Deserialize, Serialize};

/// Wolffish's event types. Its side panel crashes on any other.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EventType {
    Navigate,
    Click,
    Type,
    Scroll,
    Read,
    Tab,
    Script,
    Cookie,
    Wait,
    Screenshot,
    Download,
    Debugger,
    Move,
    #[serde(other)]
    Unknown,
}

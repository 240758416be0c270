//! Outlines of protocol messages. A field is shown only if its place is listed here, so a new
//! method or command gives nothing away. Even names are left out, since a page chooses some.

use serde_json::Value;
use url::Url;

use crate::base::json::parse_json;

const LONGEST_WORD: usize = 80;

#[derive(Clone, Copy)]
pub enum Direction {
    Sent,
    Received,
}

#[derive(Clone, Copy)]
enum Show {
    /// A number, a switch, or a text that is one identifier.
    Word,
    /// An address's path and query may hold tokens.
    Origin,
    /// The browser's own words, up to where it may start to quote.
    Opening,
}

use Show::{Opening, Origin, Word};

/// Neither a key nor a point is among them: a PIN may be entered by either.
const DEVTOOLS: &[(&str, Show)] = &[
    ("/id", Word),
    ("/method", Word),
    ("/sessionId", Word),
    ("/error/code", Word),
    ("/error/message", Opening),
    ("/params/type", Word),
    ("/params/reason", Word),
    ("/params/state", Word),
    ("/params/enabled", Word),
    ("/params/errorText", Word),
    ("/params/sessionId", Word),
    ("/params/targetId", Word),
    ("/params/frameId", Word),
    ("/params/loaderId", Word),
    ("/params/requestId", Word),
    ("/params/url", Origin),
    ("/params/frame/id", Word),
    ("/params/frame/url", Origin),
    ("/params/request/url", Origin),
    ("/params/response/status", Word),
    ("/params/targetInfo/type", Word),
    ("/params/targetInfo/targetId", Word),
    ("/params/targetInfo/url", Origin),
    ("/result/product", Word),
    ("/result/errorText", Word),
    ("/result/sessionId", Word),
    ("/result/targetId", Word),
    ("/result/frameId", Word),
    ("/result/loaderId", Word),
    ("/result/result/type", Word),
    ("/result/exceptionDetails/exceptionId", Word),
];

const LINK: &[(&str, Show)] = &[
    ("/id", Word),
    ("/type", Word),
    ("/event", Word),
    ("/session", Word),
    ("/tabId", Word),
    ("/reason", Word),
    ("/success", Word),
    ("/code", Word),
    ("/params/tabId", Word),
    ("/params/windowId", Word),
    ("/params/url", Origin),
    ("/data/tabId", Word),
    ("/data/url", Origin),
];

pub fn devtools_message(direction: Direction, text: &[u8]) {
    let message = || parse_json(&String::from_utf8_lossy(text)).unwrap_or_default();
    tracing::trace!("devtools {}", outline(direction, &message(), DEVTOOLS));
}

pub fn link_message(direction: Direction, text: &str) {
    if !tracing::enabled!(tracing::Level::TRACE) {
        return;
    }
    let message: Value = parse_json(text).unwrap_or_default();
    // A relayed message is logged as one of DevTools.
    if message["type"] != "cdp" {
        tracing::trace!("extension {}", outline(direction, &message, LINK));
    }
}

fn outline(direction: Direction, message: &Value, fields: &[(&str, Show)]) -> String {
    let mut line = String::from(match direction {
        Direction::Sent => ">",
        Direction::Received => "<",
    });
    for (place, show) in fields {
        if let Some(shown) = message.pointer(place).and_then(|value| show.apply(value)) {
            line += &format!(" {}={shown}", place[1..].replace('/', "."));
        }
    }
    line
}

impl Show {
    fn apply(self, value: &Value) -> Option<String> {
        let shown = match (self, value) {
            (Word, Value::Number(_) | Value::Bool(_)) => value.to_string(),
            (Word, Value::String(text)) => {
                let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-.:/".contains(c);
                text.chars().all(is_plain).then(|| text.clone())?
            }
            (Origin, Value::String(text)) => match Url::parse(text).ok()? {
                url if url.origin().is_tuple() => url.origin().ascii_serialization(),
                url => format!("{}:", url.scheme()),
            },
            (Opening, Value::String(text)) => {
                let words = text.split(|c: char| !c.is_ascii_alphabetic() && c != ' ').next()?;
                format!("{:?}", words.trim())
            }
            _ => return None,
        };
        Some(shown.chars().take(LONGEST_WORD).collect())
    }
}

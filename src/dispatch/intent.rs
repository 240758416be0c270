//! What the journal is told of a command.

use serde_json::{Map, Value};

use super::MAY_HAVE_HAPPENED;
use crate::{
    base::error::{Code, Error},
    command::{Entry, Outcome, ReplyParts},
    engine::target_in_words,
    journal::{Ending, Intent, State},
    policy::{Effect, Masks, Spec},
    report::text::clip,
};

pub const LONGEST_RECORDED: usize = 4000;

/// The journal's first line. It keeps only declared parameters that are not private.
pub fn intent(entry: &Entry, arguments: &Value) -> Intent {
    let mut params = Map::new();
    for (name, value) in arguments.as_object().into_iter().flatten() {
        let is_kept = entry.parameters["properties"].get(name).is_some()
            && !entry.spec.private.contains(&name.as_str());
        let recorded = match value {
            _ if !is_kept => "[redacted]".into(),
            Value::String(url) if entry.spec.urls.contains(&name.as_str()) => {
                without_password(url).into()
            }
            Value::String(text) => {
                clip(target_in_words(text).as_ref().unwrap_or(text), LONGEST_RECORDED).into()
            }
            other => other.clone(),
        };
        params.insert(clip(name, 60), recorded);
    }
    let subject = [
        "url",
        "selector",
        "sourceSelector",
        "key",
        "direction",
        "text",
        "domain",
        "tabId",
        "name",
    ]
    .iter()
    .filter(|name| {
        !entry.spec.private.contains(name) && (**name != "tabId" || !entry.spec.takes_tab_id())
    })
    .find_map(|name| params.get(*name));
    let subject = subject
        .map(|value| value.as_str().map_or_else(|| format!(" {value}"), |text| format!(" {text}")));
    let title = format!("{}{}", entry.spec.title, subject.unwrap_or_default());
    Intent { r#type: entry.spec.event, title, command: entry.full_name(), params }
}

fn without_password(address: &str) -> String {
    let mut url = url::Url::parse(address).ok().filter(|url| url.password().is_some());
    let stripped =
        url.as_mut().and_then(|url| url.set_password(None).ok().map(|()| url.to_string()));
    clip(stripped.as_deref().unwrap_or(address), LONGEST_RECORDED)
}

pub fn ending(masks: &Masks, outcome: &Outcome<Value>, parts: &ReplyParts, spec: Spec) -> Ending {
    let error = outcome.error.as_ref();
    let state = error.map_or(State::Done, |error| state_after(error, parts, spec));
    // Of a stop, the state says how far it got.
    let cause = |error: &Error| {
        let progress = error.progress.clone().filter(|_| error.code != Code::Stopped);
        Error { progress, next_step: None, ..error.clone() }.message()
    };
    Ending {
        error: error.map(|error| error.code),
        state: Some(state),
        acted: state == State::Interrupted && spec.effect != Effect::Reads && !spec.hands_over,
        cause: error
            .filter(|_| !parts.is_secret)
            .map(|error| clip(&masks.mask(&cause(error)), 600)),
        url: parts.url().map(|url| masks.mask(&url)),
        browser: parts.browser.clone(),
        ..Ending::default()
    }
}

fn state_after(error: &Error, parts: &ReplyParts, spec: Spec) -> State {
    let is_in_doubt = [&error.progress, &error.next_step].into_iter().flatten().any(|words| {
        words.contains(MAY_HAVE_HAPPENED.trim_start_matches("it "))
            || words.contains("may have been")
    });
    // A navigation that is refused has loaded nothing.
    let has_acted = parts.has_acted && !spec.leaves_page;
    match error.code {
        Code::Stopped | Code::Cancelled if is_in_doubt => State::Interrupted,
        code if code.is_refusal() && has_acted => State::Interrupted,
        code if code.is_refusal() => State::Refused,
        _ if is_in_doubt => State::Unknown,
        _ => State::Failed,
    }
}

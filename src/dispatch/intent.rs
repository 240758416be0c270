//! What the journal is told of a command.

use serde_json::{Map, Value};

use crate::{
    command::{Entry, Outcome, ReplyParts},
    journal::{Ending, Intent},
    policy::Masks,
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
            Value::String(text) => clip(text, LONGEST_RECORDED).into(),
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

pub fn ending(masks: &Masks, outcome: &Outcome<Value>, parts: &ReplyParts) -> Ending {
    Ending {
        error: outcome.error.as_ref().map(|error| error.code),
        url: parts.url().map(|url| masks.mask(&url)),
        browser: parts.browser.clone(),
        ..Ending::default()
    }
}

//! Adds a command that has ended to its session's log of steps, from which a flow is saved.

use std::{sync::LazyLock, time::Duration};

use regex::Regex;
use serde_json::{Map, Value, json};
use tokio::time::timeout;

use crate::{
    command::{Caller, Entered, Outcome, ReplyParts},
    engine,
    flow::{
        Kind,
        facts::{Facts, Line},
        log::{Action, Entry, LARGEST_WITHHELD, Tabs},
    },
    policy::{Effect, Spec},
    report::View,
    session::OpenPage,
};

const TIME_FOR_A_GIST: Duration = Duration::from_secs(1);
const MOST_ECHOES: usize = 4;
/// As on a card. A longer value is not in the journal, and so not in this file either.
const LONGEST_STORED: usize = 300;
/// They change what later steps depend on, so leaving them out is worth a warning.
const UNSAVED: [&str; 9] = [
    "cookies_set",
    "cookies_remove",
    "storage_set",
    "clipboard_write",
    "tab_duplicate",
    "window_open",
    "window_close",
    "extension_command",
    "run_tool",
];

/// Whether a command's elements are to be described, and if so whether it is after their text.
pub fn describes_targets(caller: &Caller, spec: Spec) -> Option<bool> {
    let kind = Kind::named(step_name(spec.name)).filter(|kind| kind.name != "screenshot");
    kind.filter(|_| !caller.is_replaying).map(Kind::reads)
}

/// What to keep of a call's arguments until it ends. Returns `None` for one that is not recorded.
pub fn arguments_of(
    caller: &Caller,
    spec: Spec,
    given: &Map<String, Value>,
) -> Option<Map<String, Value>> {
    // An upload may be huge, and then no flow could hold it.
    let size = |files: &Value| {
        files
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|it| it["content"].as_str())
            .map(str::len)
            .sum::<usize>()
    };
    let kept = |(name, value): (&String, &Value)| match name == "files"
        && size(value) > LARGEST_WITHHELD
    {
        true => (name.clone(), " ".repeat(LARGEST_WITHHELD).into()),
        false => (name.clone(), value.clone()),
    };
    (!caller.is_replaying && !spec.only_carries).then(|| given.iter().map(kept).collect())
}

fn step_name(command: &str) -> &str {
    if command == "set_value" { "fill" } else { command }
}

pub async fn record(
    caller: &Caller,
    spec: Spec,
    mut arguments: Map<String, Value>,
    outcome: &Outcome<Value>,
    parts: &ReplyParts,
) {
    let late = Line::arrivals(&parts.report.late);
    if !late.is_empty() {
        add_entry(caller, &Entry::Late(late));
    }
    // Of a form that stopped half way, the agent goes on to fill only the rest.
    let set = parts.entered.len();
    let is_partial = spec.name == "fill_form" && outcome.error.is_some() && set > 0;
    if is_partial {
        arguments.remove("submit");
        arguments
            .get_mut("fields")
            .and_then(Value::as_array_mut)
            .into_iter()
            .for_each(|all| all.truncate(set));
    }
    if (outcome.error.is_some() && !is_partial) || outcome.data["timedOut"] == true {
        return;
    }
    let Some(command) = as_step(spec, &mut arguments, parts) else {
        if UNSAVED.contains(&spec.name) {
            add_entry(caller, &Entry::LeftOut(spec.name.into()));
        }
        return;
    };
    withhold(caller, spec, &mut arguments, &parts.entered);
    let page = parts.acted_in.as_ref().and_then(OpenPage::engine);
    let sightings = page.map(|page| page.sightings()).unwrap_or_default().into_iter();
    let targets = sightings
        .filter_map(|(selector, seen)| Some((selector, serde_json::from_value(seen).ok()?)));
    let shown =
        |field: &Entered| field.shown.clone().filter(|it| *it != field.text && !field.is_password);
    let action = Action {
        command: command.into(),
        tabs: tabs_of(caller, &arguments, &outcome.data, parts),
        arguments,
        targets: targets.collect(),
        shown: parts.entered.iter().map(shown).collect(),
        began_at: parts.began_at.clone(),
        facts: if spec.effect == Effect::Reads && command != "expect" {
            Facts::default()
        } else {
            facts_of(caller, parts).await
        },
    };
    add_entry(caller, &Entry::Action(action.into()));
}

/// The kind of step that a call is. Returns `None` for a mere look.
fn as_step(
    spec: Spec,
    arguments: &mut Map<String, Value>,
    parts: &ReplyParts,
) -> Option<&'static str> {
    let has = |name: &str| arguments.contains_key(name);
    let waits_for = arguments.get("type").and_then(Value::as_str);
    let name = match spec.name {
        "screenshot" => return None,
        "read_page" | "read_table" if !has("selector") || has("cursor") => return None,
        "scroll" if !parts.report.changes.has_lines() => return None,
        "route" if !has("url") => return None,
        "wait" if waits_for == Some("network_idle") => "wait_for_network_idle",
        "wait" if waits_for == Some("navigation") => "expect",
        "wait_for_navigation" => "expect",
        "wait" if has("selector") => "wait_for",
        name => Kind::named(step_name(name))?.name,
    };
    match spec.name {
        "wait" => {
            let time =
                ["ms", "timeout_ms", "timeout"].iter().find_map(|name| arguments.remove(*name));
            arguments.retain(|key, _| {
                key == "tabId" || (name == "wait_for" && key != "type" && !key.contains("time"))
            });
            arguments.extend(
                time.map(|time| (if name == "wait" { "ms" } else { "timeout" }.into(), time)),
            );
        }
        "set_value" => {
            let text = arguments.remove("value").unwrap_or("".into());
            arguments.insert("text".into(), text);
        }
        _ => {}
    }
    Some(name)
}

/// Takes out of the arguments what the journal would not have.
fn withhold(caller: &Caller, spec: Spec, arguments: &mut Map<String, Value>, entered: &[Entered]) {
    static PASSWORD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i:pass(word|phrase|code))|\bPIN\b").expect("the pattern is fixed")
    });
    let (log, masks) = (&caller.session.steps, caller.masks());
    let of_field = |value: &mut Value, field: Option<&Entered>, is_password: bool| {
        let text = value.as_str().unwrap_or_default();
        let is_password = is_password
            || masks.mask(text) != text
            || field
                .is_some_and(|it| it.is_password || (it.takes_text && PASSWORD.is_match(&it.name)));
        let is_on_card = field.is_some_and(|it| it.shown.is_some()) && text.len() <= LONGEST_STORED;
        if !text.is_empty() && !text.contains("{{secret:") && (is_password || !is_on_card) {
            *value = log.withhold(value, is_password);
        }
    };
    for (name, value) in arguments {
        match name.as_str() {
            "fields" => {
                let fields = value.as_array_mut().into_iter().flatten().enumerate();
                fields
                    .for_each(|(at, field)| of_field(&mut field["value"], entered.get(at), false));
            }
            "text" | "value" if !entered.is_empty() => of_field(value, entered.first(), false),
            "text" if spec.name == "select_text" => {}
            "text" | "username" | "password" => of_field(value, None, name == "password"),
            name if spec.private.contains(&name) => *value = log.withhold(value, false),
            _ => {}
        }
    }
}

pub fn tabs_of(
    caller: &Caller,
    arguments: &Map<String, Value>,
    data: &Value,
    parts: &ReplyParts,
) -> Tabs {
    let id = |value: Option<&Value>| value?.as_u64()?.try_into().ok();
    let own = id(arguments.get("tabId")).or(parts.own_tab).or(id(data.get("tabId")));
    Tabs(own, parts.tab_id().or_else(|| caller.session.tabs().ok()?.current()))
}

/// What a command led to. A password that the page repeats is masked, even if it is a plain word.
pub async fn facts_of(caller: &Caller, parts: &ReplyParts) -> Facts {
    let is_new = parts.report.view == Some(View::NewPage) && !parts.is_withheld;
    let typed = {
        let mut typed = caller.session.steps.typed.lock();
        let is_telling = |it: &&Entered| {
            it.takes_text
                && !it.is_password
                && it.shown.is_some()
                && (4..LONGEST_STORED).contains(&it.text.len())
        };
        typed.splice(..0, parts.entered.iter().filter(is_telling).map(|field| field.text.clone()));
        typed.truncate(MOST_ECHOES);
        if is_new { std::mem::take(&mut *typed) } else { Vec::new() }
    };
    let gist = match parts.page.as_ref().and_then(OpenPage::engine).filter(|_| is_new) {
        Some(page) => timeout(TIME_FOR_A_GIST, engine::gist(page, &typed))
            .await
            .ok()
            .and_then(|it| it.ok()?),
        None => None,
    };
    let target =
        parts.acted_in.as_ref().and_then(OpenPage::engine).and_then(|page| page.first_found());
    let mut facts = Facts::of(&parts.report, target.as_ref(), gist);
    // The report has a new tab's address only in words.
    facts.url = facts.url.or(parts.url().filter(|_| is_new));
    facts.hide(&caller.session.steps.passwords());
    facts
}

pub fn add_entry(caller: &Caller, entry: &Entry) {
    let mut entry = json!(entry);
    caller.masks().mask_within(&mut entry);
    if let Err(error) = caller.session.steps.add(&entry) {
        tracing::warn!(%error, "a step was not recorded for flows");
    }
}

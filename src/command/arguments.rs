//! Checks arguments against their schema. Clients send numbers, booleans, arrays and objects as
//! strings, and models send numbers for text, so each value is first made the type it should be.

use serde_json::{Map, Value};

use super::schema::{self, Field};
use crate::{
    base::{
        error::Result,
        limits::{LARGEST_VALUE, too_large},
    },
    report::text::{clip, count},
};

/// Wolffish declares these as numbers, and its callers work them out, so a fraction is rounded.
const QUANTITIES: [&str; 12] = [
    "amount",
    "timeout",
    "timeout_ms",
    "ms",
    "idleTime",
    "wait_ms",
    "width",
    "height",
    "left",
    "top",
    "quality",
    "limit",
];

/// What other browser tools call a parameter, and our name for it. It counts only where a command has
/// ours and lacks theirs.
const OTHER_NAMES: [(&str, &str); 11] = [
    ("ref", "selector"),
    ("uid", "selector"),
    ("target", "selector"),
    ("value", "text"),
    ("text", "value"),
    ("values", "value"),
    ("expression", "code"),
    ("script", "code"),
    ("promptText", "text"),
    ("startRef", "sourceSelector"),
    ("endRef", "targetSelector"),
];

/// The arguments in their proper types, or the fault in words that name the field.
pub fn check(given: Value, schema: &Value) -> Result<Map<String, Value>, String> {
    let given = if given.is_null() { Map::new().into() } else { given };
    match coerce(given, schema, "")? {
        Value::Object(arguments) => Ok(arguments),
        _ => Ok(Map::new()),
    }
}

fn coerce(given: Value, schema: &Value, path: &str) -> Result<Value, String> {
    let kind = schema["type"].as_str().unwrap_or_default();
    let refuse = |given: &Value| {
        let name = if path.is_empty() { "the arguments" } else { path };
        let given = match given {
            Value::Array(items) if kind == "array" => count(items.len(), "item"),
            _ => clip(&given.to_string(), 60),
        };
        format!("{name} must be {}, not {given}", expectation(schema))
    };
    // An upload has a limit of its own.
    if given.as_str().is_some_and(|text| text.len() > LARGEST_VALUE) && !is_upload(path) {
        return Err(too_large(path, LARGEST_VALUE).cause);
    }
    // The skill file may give a parameter any schema.
    if kind.is_empty() {
        return Ok(given);
    }
    match (kind, unstring(&given, schema).unwrap_or(given)) {
        ("object", Value::Object(fields)) => coerce_fields(fields, schema, path),
        ("array", Value::Array(items))
            if within(items.len() as f64, schema, "minItems", "maxItems") =>
        {
            let item = |(at, item)| coerce(item, &schema["items"], &format!("{path}[{at}]"));
            items.into_iter().enumerate().map(item).collect()
        }
        ("boolean", value @ Value::Bool(_)) => Ok(value),
        ("number", Value::Number(number))
            if number.as_f64().is_some_and(|n| within(n, schema, "minimum", "maximum")) =>
        {
            Ok(number.into())
        }
        ("integer", Value::Number(number)) => {
            let is_fit = |n: &f64| n.fract() == 0.0 && within(*n, schema, "minimum", "maximum");
            let whole = number
                .as_f64()
                .map(|n| if QUANTITIES.contains(&path) { n.round() } else { n })
                .filter(is_fit);
            whole.map(|n| (n as i64).into()).ok_or_else(|| refuse(&number.into()))
        }
        // A list with several choices takes them as JSON.
        ("string", value @ Value::Array(_)) if path.ends_with("value") => {
            Ok(value.to_string().into())
        }
        ("string", value @ (Value::Array(_) | Value::Object(_))) if path == "json" => {
            Ok(value.to_string().into())
        }
        ("string", value @ (Value::Number(_) | Value::Bool(_))) => {
            coerce(value.to_string().into(), schema, path)
        }
        ("string", Value::String(text)) => match schema["enum"].as_array() {
            Some(choices) => {
                let is_it = |choice: &&Value| {
                    choice.as_str().is_some_and(|c| c.eq_ignore_ascii_case(text.trim()))
                };
                choices.iter().find(is_it).cloned().ok_or_else(|| refuse(&text.into()))
            }
            None if schema["minLength"].is_null() => Ok(text.into()),
            // A text that may not be empty is a name, and the space around it means nothing.
            None if text.trim().is_empty() => Err(format!("{path} is required")),
            None => Ok(text.trim().into()),
        },
        (_, other) => Err(refuse(&other)),
    }
}

fn is_upload(path: &str) -> bool {
    path == "files" || path.starts_with("files[")
}

/// The value that a string holds, where the schema wants something other than a string.
fn unstring(given: &Value, schema: &Value) -> Option<Value> {
    let text = given.as_str().filter(|_| schema["type"] != "string")?.trim();
    if schema["items"]["type"] == "string" && !text.starts_with('[') {
        return Some(text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect());
    }
    let text = if schema["type"] == "boolean" { &text.to_lowercase() } else { text };
    serde_json::from_str(text).ok()
}

fn coerce_fields(
    mut given: Map<String, Value>,
    schema: &Value,
    path: &str,
) -> Result<Value, String> {
    if schema["properties"].is_null() {
        return Ok(given.into());
    }
    let path_of =
        |name: &str| if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") };
    given.retain(|_, value| !value.is_null());
    let takes = |name: &str| schema["properties"].get(name).is_some();
    // Playwright's tools take a description of the element beside its ref.
    if given.contains_key("ref") && takes("selector") && !takes("element") && !takes("ref") {
        given.remove("element");
    }
    // They also wait for a text, where we wait for a selector.
    if takes("gone") && !given.contains_key("selector") {
        for (theirs, gone) in [("text", false), ("textGone", true)] {
            if let Some(text) = given.remove(theirs) {
                let text = text.as_str().map_or_else(|| text.to_string(), str::to_owned);
                given.insert("selector".into(), format!("text={text}").into());
                given.entry("gone").or_insert(gone.into());
            }
        }
    }
    for (theirs, ours) in OTHER_NAMES {
        if takes(ours) && !takes(theirs) && !given.contains_key(ours) {
            given.remove(theirs).map(|value| given.insert(ours.into(), value));
        }
    }
    if let Some(unknown) = given.keys().find(|name| schema["properties"].get(name).is_none()) {
        let near = nearest(unknown, schema::fields(schema).map(|field| field.name));
        let guess = match near {
            _ if ["time", "seconds"].contains(&&**unknown) && (takes("ms") || takes("timeout")) => {
                ". To sleep for a second, call browser_wait with ms: 1000".into()
            }
            near => near.map(|near| format!(". Did you mean {near}?")).unwrap_or_default(),
        };
        return Err(format!("there is no parameter {:.60?}{guess}", path_of(unknown)));
    }
    let mut checked = Map::new();
    for Field { name, schema, required } in schema::fields(schema) {
        // Some models fill in every optional field, with "" for "none".
        match given.remove(name).filter(|value| required || value != "" || takes_empty_text(schema))
        {
            Some(value) => _ = checked.insert(name.into(), coerce(value, schema, &path_of(name))?),
            None if required => return Err(format!("{} is required", path_of(name))),
            None => {}
        }
    }
    Ok(checked.into())
}

fn takes_empty_text(schema: &Value) -> bool {
    schema["type"] == "string" && schema["enum"].is_null() && schema["minLength"].is_null()
}

fn within(number: f64, schema: &Value, least: &str, most: &str) -> bool {
    schema[least].as_f64().is_none_or(|least| number >= least)
        && schema[most].as_f64().is_none_or(|most| number <= most)
}

fn expectation(schema: &Value) -> String {
    let range = |least: &str, most: &str| match (&schema[least], &schema[most]) {
        (Value::Null, _) | (_, Value::Null) => String::new(),
        (least, most) => format!(" {least} to {most}"),
    };
    match schema["type"].as_str().unwrap_or_default() {
        _ if schema["enum"].is_array() => {
            format!("one of {}", schema::notation(schema).replace('/', ", "))
        }
        "integer" if range("minimum", "maximum").is_empty() => "a whole number".into(),
        "integer" => format!("a whole number from{}", range("minimum", "maximum")),
        "number" if range("minimum", "maximum").is_empty() => "a number".into(),
        "number" => format!("a number from{}", range("minimum", "maximum")),
        "boolean" => "true or false".into(),
        "array" if schema["maxItems"].is_null() => {
            format!("an array: {}", schema::notation(schema))
        }
        "array" => format!(
            "an array of{} items: {}",
            range("minItems", "maxItems"),
            schema::notation(schema)
        ),
        "object" => "an object".into(),
        _ => "a string".into(),
    }
}

/// The name that was most likely meant.
pub fn nearest<'a>(given: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let given = clip(given, 60).to_lowercase();
    let scored = names.map(|name| (strsim::jaro_winkler(&given, &name.to_lowercase()), name));
    scored
        .filter(|(score, _)| *score > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

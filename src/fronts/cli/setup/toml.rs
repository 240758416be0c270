//! Merges the entry into Codex's TOML.

use toml_edit::{Array, DocumentMut, Item, Table, TableLike, TomlError, Value};

use super::{Entry, NAME, codex};
use crate::base::{error::Result, platform::System};

pub fn merge(text: &str, section: &str, entry: &Entry) -> Result<String, String> {
    let mut document: DocumentMut = text.parse().map_err(|cause| located(&cause, text))?;
    let has_entry = document.get(section).is_some_and(|servers| servers.get(NAME).is_some());
    let before = document.to_string();
    assign(&mut document, section, entry)?;
    let after = document.to_string();
    if after == before {
        return Ok(text.into());
    }
    // The editor writes every line end as LF.
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let with_line_ends = |text: &str| text.replace("\r\n", "\n").replace('\n', line_end);
    // It would also put a new table above the comments that end the last one.
    if !has_entry && !text.is_empty() {
        let gap = if text.ends_with('\n') { "\n" } else { "\n\n" };
        let appended =
            text.to_owned() + &with_line_ends(&(gap.to_owned() + &merge("", section, entry)?));
        // This fails where the servers are an inline table.
        if appended.parse::<DocumentMut>().is_ok() {
            return Ok(appended);
        }
    }
    Ok(with_line_ends(&after))
}

fn assign(document: &mut DocumentMut, section: &str, entry: &Entry) -> Result<(), String> {
    let own = table_in(table_in(document.as_table_mut(), section)?, NAME)?;
    // An entry cannot both name an address and start a program.
    if own.contains_key("url") {
        own.clear();
    }
    set(own, "command", entry.command.as_str().into());
    set(own, "args", entry.args.iter().collect());
    for (keys, value) in codex::settings() {
        if !keys.iter().any(|key| own.contains_key(key)) {
            set(own, keys[0], value);
        }
    }
    let passed = own.entry("env_vars").or_insert(Array::new().into());
    let passed = passed.as_array_mut().ok_or("env_vars is not an array")?;
    for name in codex::variables(System::CURRENT) {
        // An item is a name, or a table with one.
        let is_it = |item: &Value| {
            let named = item.as_inline_table().and_then(|table| table.get("name"));
            named.unwrap_or(item).as_str() == Some(name)
        };
        if !passed.iter().any(is_it) {
            passed.push(name);
        }
    }
    for (name, value) in &entry.env {
        set(table_in(own, "env")?, name, value.as_str().unwrap_or_default().into());
    }
    Ok(())
}

fn table_in<'a>(parent: &'a mut dyn TableLike, key: &str) -> Result<&'a mut dyn TableLike, String> {
    if !parent.contains_key(key) {
        let mut table = Table::new();
        table.set_implicit(true);
        parent.insert(key, Item::Table(table));
    }
    let table = parent.get_mut(key).and_then(Item::as_table_like_mut);
    table.ok_or_else(|| format!("{key} is not a table"))
}

/// An equal value keeps its spelling, and any value the comment beside it.
fn set(table: &mut dyn TableLike, key: &str, mut value: Value) {
    match table.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) if is_equal(old, &value) => {}
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => _ = table.insert(key, Item::Value(value)),
    }
}

fn is_equal(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::String(old), Value::String(new)) => old.value() == new.value(),
        (Value::Array(old), Value::Array(new)) => {
            old.iter().map(Value::as_str).eq(new.iter().map(Value::as_str))
        }
        _ => false,
    }
}

/// Without the line itself, which may hold another server's key.
fn located(error: &TomlError, text: &str) -> String {
    let start = error.span().map_or(0, |span| span.start);
    let line = text.bytes().take(start).filter(|byte| *byte == b'\n').count() + 1;
    format!("{} on line {line}", error.message())
}

//! Writes a flow as YAML, with a target or an expectation on one line.

use std::fmt::{self, Write};

use serde_json::Value;

use super::format::{Flow, Step, VERSION};
use crate::report::text::{one_line, quote};

impl fmt::Display for Flow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header = &self.header;
        writeln!(f, "version: {VERSION}")?;
        if let Some(base) = &header.base_url {
            writeln!(f, "base_url: {}", scalar(base, false))?;
        }
        if let Some(timeout) = header.timeout {
            writeln!(f, "timeout: {timeout}")?;
        }
        if !header.may_fail.is_empty() {
            writeln!(f, "may_fail: {}", inline(&header.may_fail.clone().into(), false))?;
        }
        if !header.inputs.is_empty() {
            writeln!(f, "inputs:")?;
        }
        for input in &header.inputs {
            let default = input.default.as_ref().map(|text| format!(" {}", scalar(text, false)));
            let secret = input.is_secret.then(|| " {secret: true}".into());
            writeln!(
                f,
                "  {}:{}",
                scalar(&input.name, false),
                secret.or(default).unwrap_or_default()
            )?;
        }
        writeln!(f, "steps:")?;
        self.steps.iter().try_for_each(|step| write_step(f, step))
    }
}

fn write_step(f: &mut impl Write, step: &Step) -> fmt::Result {
    for warning in &step.warnings {
        writeln!(f, "  # Warning: {}", one_line(warning))?;
    }
    for (at, (key, value)) in step.keys.iter().enumerate() {
        write!(f, "  {} {key}:", if at == 0 { '-' } else { ' ' })?;
        match value {
            Value::Null => writeln!(f)?,
            Value::Array(fields) if key == "fill_form" => {
                writeln!(f)?;
                fields
                    .iter()
                    .try_for_each(|field| writeln!(f, "      - {}", inline(field, true)))?;
            }
            _ => writeln!(f, " {}", inline(value, false))?,
        }
    }
    Ok(())
}

pub fn inline(value: &Value, is_inside: bool) -> String {
    let join = |parts: Vec<String>| parts.join(", ");
    match value {
        Value::String(text) => scalar(text, is_inside),
        Value::Array(items) => {
            format!("[{}]", join(items.iter().map(|it| inline(it, true)).collect()))
        }
        Value::Object(keys) => {
            let pair = |(key, value): (&String, _)| {
                format!("{}: {}", scalar(key, true), inline(value, true))
            };
            format!("{{{}}}", join(keys.iter().map(pair).collect()))
        }
        other => other.to_string(),
    }
}

/// Without quotes only where no YAML reader could take it for anything else.
fn scalar(text: &str, is_inside: bool) -> String {
    const KEYWORDS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    let signs = if is_inside { " _./@()'!+=$-" } else { " _./@()'!+=$-,?&:" };
    let is_plain = text.starts_with(|c: char| c.is_alphabetic() || c == '/')
        && text.chars().all(|c| c.is_alphanumeric() || signs.contains(c))
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !KEYWORDS.contains(&&*text.to_lowercase());
    if is_plain {
        return text.into();
    }
    ['\u{feff}', '\u{fffe}', '\u{ffff}'].iter().fold(quote(text), |quoted, sign| {
        quoted.replace(*sign, &format!("\\u{:04x}", u32::from(*sign)))
    })
}

//! Targets and texts, as JavaScript.

use serde_json::Value;

use super::super::{
    format::{text_in, texts_in},
    template::{Part, Template},
};
use crate::report::text::quote;

/// The code, or why there is none.
pub type Source = Result<String, String>;

/// The environment's name for an input, which `flow run` reads too.
pub fn variable_of(prefix: &str, name: &str) -> String {
    format!(
        "PILOTFISH_{prefix}_{}",
        name.to_uppercase().replace(|c: char| !c.is_alphanumeric(), "_")
    )
}

/// With `is_rough` it leaves out the row, and so needs no waiting.
pub fn locator(target: &Value, is_rough: bool) -> Source {
    let text = |key: &str| text_in(&target[key]).map(|text| pattern(&text)).transpose();
    let mut found =
        text("frame")?.map_or("page".into(), |name| format!("(await frameOf(page, {name}))"));
    if target.get("dialog").is_some() {
        found += r#".locator("dialog,[role=dialog],[role=alertdialog]")"#;
    }
    let name = text("name")?.filter(|_| target["name"] != "");
    let css = target.get("css").map(value).transpose()?;
    found += &match (target["role"].as_str(), &name) {
        (None, _) => format!(".locator({})", css.clone().unwrap_or_default()),
        (Some("text" | "clickable"), Some(name)) => {
            format!(".getByText({name}).filter({{ visible: true }})")
        }
        (Some("text" | "clickable"), None) => match text("row")?.or(text("after")?) {
            Some(label) if target.get("after").is_some() => {
                return Ok(format!(
                    "{found}.getByText({label}).locator(\"xpath=following::*[1]\")"
                ));
            }
            Some(title) => return Ok(format!("{found}.getByText({title})")),
            None => {
                return Err("Playwright cannot find an element that has no role and no text".into());
            }
        },
        (Some(role @ ("table" | "grid")), Some(_))
            if target["name"].as_str().is_some_and(|it| it.contains(" | ")) =>
        {
            let first = target["name"]
                .as_str()
                .and_then(|name| name.split(" | ").next())
                .unwrap_or_default();
            format!(".getByRole({}).filter({{ hasText: {} }})", quote(role), value(&first.into())?)
        }
        (Some(role @ ("status" | "alert" | "row" | "listitem")), Some(name)) => {
            format!(".getByRole({}).filter({{ hasText: {name} }})", quote(role))
        }
        (Some(role), Some(name)) => format!(".getByRole({}, {{ name: {name} }})", quote(role)),
        (Some(role), None) => format!(".getByRole({})", quote(role)),
    };
    if let Some(css) = css.filter(|_| target.get("role").is_some()) {
        found += &format!(".and(page.locator({css}))");
    }
    let level = |keys: &[&str]| {
        let texts = keys.iter().flat_map(|key| texts_in(&target[*key]));
        texts.map(|text| pattern(&text)).collect::<Result<Vec<_>, _>>()
    };
    let levels = [level(&["row", "with"])?, level(&["section", "after"])?];
    if !is_rough && levels.iter().any(|level| !level.is_empty()) {
        let levels: Vec<_> = levels.iter().map(|level| format!("[{}]", level.join(", "))).collect();
        return Ok(format!(
            "(await within({found}, {}))",
            levels.join(", ").trim_end_matches(", []")
        ));
    }
    Ok(match target["nth"].as_u64() {
        Some(nth) => format!("{found}.nth({})", nth - 1),
        // Links of one name and one address are one choice.
        None if is_rough || target["role"] == "link" => format!("{found}.first()"),
        None => found,
    })
}

fn input(name: &str) -> String {
    match name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        true => format!("inputs.{name}"),
        false => format!("inputs[{}]", quote(name)),
    }
}

pub fn pattern(written: &str) -> Source {
    let Template(parts) = Template::parse(written)?;
    let mut sources = Vec::new();
    for (at, part) in parts.iter().enumerate() {
        match part {
            Part::Literal(text)
                if at > 0 && parts[at - 1] == Part::Number && text.starts_with(' ') =>
            {
                let end = text[1..]
                    .find(|c: char| !c.is_ascii_lowercase())
                    .map_or(text.len(), |at| at + 1);
                let (noun, rest) = text.split_at(end);
                match noun.len() > 3 {
                    true => sources.extend([
                        quote(noun.strip_suffix('s').unwrap_or(noun)),
                        "PLURAL".into(),
                        quote(rest),
                    ]),
                    false => sources.push(quote(text)),
                }
            }
            Part::Literal(text) if at + 1 == parts.len() => {
                sources.push(quote(text.trim_end_matches([':', '*', ' '])))
            }
            Part::Literal(text) => sources.push(quote(text)),
            Part::Input(name) => sources.push(input(name)),
            Part::Number => sources.push("NUMBER".into()),
            Part::Word => sources.push("WORD".into()),
            _ => sources.push("ANY".into()),
        }
    }
    sources.retain(|source| source != "\"\"");
    Ok(format!("like({})", sources.join(", ")))
}

fn joined(written: &str, encode: impl Fn(String) -> String) -> Source {
    let parts = Template::parse(written)?.0.into_iter().map(|part| match part {
        Part::Literal(text) => quote(&text),
        Part::Input(name) => encode(input(&name)),
        Part::Secret(name) => format!("required({})", quote(&variable_of("SECRET", &name))),
        _ => quote(""),
    });
    let parts: Vec<_> = parts.collect();
    Ok(if parts.is_empty() { quote("") } else { parts.join(" + ") })
}

pub fn value(written: &Value) -> Source {
    let all = texts_in(written).into_iter().map(|text| joined(&text, |input| input));
    let all = all.collect::<Result<Vec<_>, _>>()?.join(", ");
    Ok(if written.is_array() { format!("[{all}]") } else { all })
}

pub fn address(written: &Value) -> Source {
    let text = text_in(written).unwrap_or_default();
    let rest = joined(&text, |input| {
        if text.starts_with("{{") { input } else { format!("encodeURIComponent({input})") }
    })?;
    Ok(if text.starts_with('/') { format!("base + {rest}") } else { rest })
}

pub fn script(written: &Value) -> Source {
    joined(&text_in(written).unwrap_or_default(), |input| format!("inScript({input})"))
}

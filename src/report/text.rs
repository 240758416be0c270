//! Measuring, cutting and quoting text.

use std::fmt::Write;

/// Length in UTF-16 units. No client counts a text as longer than that.
pub fn length(text: &str) -> usize {
    text.chars().map(char::len_utf16).sum()
}

/// The longest start of `text` within `limit`.
pub fn head(text: &str, limit: usize) -> &str {
    let mut used = 0;
    let past = text.char_indices().find(|(_, c)| {
        used += c.len_utf16();
        used > limit
    });
    past.map_or(text, |(at, _)| &text[..at])
}

pub fn clip(text: &str, limit: usize) -> String {
    match head(text, limit).len() == text.len() {
        true => text.to_owned(),
        false => format!("{}…", head(text, limit.saturating_sub(1))),
    }
}

/// Page text as a JSON string, so that it cannot end its line or pass for one of ours.
pub fn quote(text: &str) -> String {
    one_line(&serde_json::Value::from(text).to_string())
}

/// Escapes whatever some reader would take for a line break or a terminal command.
pub fn one_line(text: &str) -> String {
    text.chars().fold(String::with_capacity(text.len()), |mut line, c| {
        match c {
            '\n' => line.push_str("\\n"),
            _ if c.is_control() || c == '\u{2028}' || c == '\u{2029}' => {
                let _ = write!(line, "\\u{:04x}", u32::from(c));
            }
            _ => line.push(c),
        }
        line
    })
}

/// Page text of many lines, between markers that the page cannot guess.
pub fn fence(text: &str) -> String {
    let marker = &uuid::Uuid::new_v4().simple().to_string()[..8];
    format!("<page-text {marker}>\n{text}\n</page-text {marker}>")
}

/// "1 change", "2 changes".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Joins the parts that are not empty, one a line.
pub fn lines<T: AsRef<str>>(parts: impl IntoIterator<Item = T>) -> String {
    let parts: Vec<T> = parts.into_iter().collect();
    let parts: Vec<_> = parts.iter().map(T::as_ref).filter(|part| !part.is_empty()).collect();
    parts.join("\n")
}

/// The first line of a read.
pub fn page_line(title: &str, url: &str, budget: usize) -> String {
    let title = quote(&clip(title, (budget / 8).min(120)));
    format!("page {title} {}", one_line(&clip(url, (budget / 4).min(300))))
}

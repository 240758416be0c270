//! A skill file's words for a parameter may state a default, but the default stays ours.

use std::sync::LazyLock;

use regex::Regex;

use super::schema::Field;

/// A clause such as `Default 500.`, `(default: true)` or `, defaults to the active tab`.
static CLAUSE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\(defaults?\b[^)]*\)|(?:^|[.,;]\s+)defaults?\b(?:[^.]|\.\S)*")
        .expect("the pattern is fixed")
});

/// The words, with our default in place of another that they state.
pub fn with_our_default(words: &str, own: &Field) -> String {
    let (Some(stated), Some(ours)) = (CLAUSE.find(words), our_default(own)) else {
        return words.into();
    };
    let mut parts = stated.as_str().split(|c: char| !c.is_ascii_alphanumeric());
    if parts.any(|part| part.trim_end_matches("ms").eq_ignore_ascii_case(&ours)) {
        return words.into();
    }
    let rest = CLAUSE.replace_all(words, "");
    let rest = rest.trim_matches(|c: char| c == '.' || c.is_whitespace());
    format!("{rest}. Default {ours}.").trim_start_matches(". ").into()
}

fn our_default(own: &Field) -> Option<String> {
    let described = || {
        let (_, after) = own.schema["description"].as_str()?.rsplit_once("efault ")?;
        after.split([',', ' ', '.']).next()?.parse::<u64>().ok()
    };
    match own.schema.get("default") {
        Some(default) => Some(default.to_string().trim_matches('"').into()),
        None if own.name == "tabId" => Some("the current tab".into()),
        None if own.schema["type"] == "boolean" => Some("false".into()),
        None => described().map(|number| number.to_string()),
    }
}

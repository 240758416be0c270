//! Finds passwords and credentials by the names that they travel under.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use crate::base::MASK;

/// Masks what a query, a form or JSON holds under a name like "password", whoever entered it.
pub fn mask_password_fields(text: &str) -> String {
    static FIELD: LazyLock<Regex> =
        LazyLock::new(|| field_named(r"passw(?:or)?d|passphrase|passcode|pwd|\bpass\b|\bpw\b"));
    masked(&FIELD, text)
}

/// The same for tokens and keys, for a file that may be passed on.
pub fn mask_token_fields(text: &str) -> String {
    static FIELD: LazyLock<Regex> =
        LazyLock::new(|| field_named(r"token|secret|api[_-]?key|\bjwt\b"));
    masked(&FIELD, text)
}

fn field_named(words: &str) -> Regex {
    let name = format!(r"[\w%.\[\]-]*(?:{words})[\w%.\[\]-]*");
    let forms = [
        format!(r#"((?:^|[?&]){name}=)[^&#\s]+"#),
        format!(r#"("{name}"\s*:\s*")(?:[^"\\]|\\.)+"#),
        format!(r#"(name="{name}"\r\n\r\n)[^\r\n]+"#),
    ];
    Regex::new(&format!("(?i){}", forms.join("|"))).expect("the pattern is fixed")
}

fn masked(field: &Regex, text: &str) -> String {
    field.replace_all(text, format!("${{1}}${{2}}${{3}}{MASK}")).into_owned()
}

pub fn mask_credentials(headers: &mut Map<String, Value>) {
    for (_, value) in headers.iter_mut().filter(|(name, _)| names_credential(name)) {
        *value = MASK.into();
    }
}

pub fn names_credential(header: &str) -> bool {
    let words = ["authorization", "cookie", "token", "key", "secret"];
    words.iter().any(|word| header.to_lowercase().contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_are_masked_by_their_names() {
        for (text, masked) in [
            ("user=kim&new_password1=x%20y&next=/", "user=kim&new_password1=********&next=/"),
            (
                r#"{"Pwd": "a\"b", "passenger": "kim"}"#,
                r#"{"Pwd": "********", "passenger": "kim"}"#,
            ),
            ("name=\"pass\"\r\n\r\nx\r\n--", "name=\"pass\"\r\n\r\n********\r\n--"),
        ] {
            assert_eq!(mask_password_fields(text), masked);
        }
    }
}

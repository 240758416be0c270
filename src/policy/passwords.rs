//! Finds passwords and credentials by the names that they travel under.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use crate::base::MASK;

/// Masks what a query, a form or JSON holds under a name like "password", whoever entered it.
pub fn mask_password_fields(text: &str) -> String {
    static FIELD: LazyLock<Regex> = LazyLock::new(|| {
        let name =
            r"[\w%.\[\]-]*(?:passw(?:or)?d|passphrase|passcode|pwd|\bpass\b|\bpw\b)[\w%.\[\]-]*";
        let forms = [
            format!(r#"((?:^|[?&]){name}=)[^&#\s]+"#),
            format!(r#"("{name}"\s*:\s*")(?:[^"\\]|\\.)+"#),
            format!(r#"(name="{name}"\r\n\r\n)[^\r\n]+"#),
        ];
        Regex::new(&format!("(?i){}", forms.join("|"))).expect("the pattern is fixed")
    });
    FIELD.replace_all(text, format!("${{1}}${{2}}${{3}}{MASK}")).into_owned()
}

pub fn mask_credentials(headers: &mut Map<String, Value>) {
    let words = ["authorization", "cookie", "token", "key", "secret"];
    for (_, value) in headers
        .iter_mut()
        .filter(|(name, _)| words.iter().any(|word| name.to_lowercase().contains(word)))
    {
        *value = MASK.into();
    }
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

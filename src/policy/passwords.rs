//! Keeps passwords out of replies and the journal, wherever a page sends or prints them.

use std::{collections::VecDeque, sync::LazyLock};

use parking_lot::Mutex;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use regex::Regex;
use serde_json::{Map, Value};

pub const MASK: &str = "********";
const MOST_REMEMBERED: usize = 32;
/// What JavaScript's `encodeURIComponent` encodes.
const COMPONENT: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');

/// Those that were entered in a session. They are kept only in memory.
#[derive(Default)]
pub struct Passwords(Mutex<VecDeque<Regex>>);

impl Passwords {
    pub fn note(&self, password: &str) {
        let password = password.trim_end_matches('\n');
        let json = Value::from(password).to_string();
        let spellings = [
            password.to_owned(),
            json[1..json.len() - 1].to_owned(),
            url::form_urlencoded::byte_serialize(password.as_bytes()).collect(),
            utf8_percent_encode(password, COMPONENT).to_string(),
        ];
        let any = spellings.map(|spelling| regex::escape(&spelling)).join("|");
        // One that is a plain word, such as "admin", would take that word out of every page.
        let is_distinct = password.len() >= 6 && !password.chars().all(char::is_alphabetic);
        let pattern = match is_distinct {
            true => format!("()(?:{any})()"),
            false => format!(r#"([?&]\w+=)(?:{any})([&#\s"]|$)"#),
        };
        if let Some(pattern) = Regex::new(&pattern).ok().filter(|_| !password.is_empty()) {
            let mut known = self.0.lock();
            known.truncate(MOST_REMEMBERED - 1);
            known.push_front(pattern);
        }
    }

    pub fn mask(&self, text: &str) -> String {
        let masked = format!("${{1}}{MASK}${{2}}");
        self.0.lock().iter().fold(text.to_owned(), |text, password| {
            password.replace_all(&text, &masked).into_owned()
        })
    }

    /// Masks the texts in a reply's data, other than images and documents in base64.
    pub fn mask_within(&self, value: &mut Value) {
        match value {
            Value::String(text) if !text.starts_with("data:") && !text.starts_with("JVBER") => {
                *text = self.mask(text)
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_within(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.mask_within(field)),
            _ => {}
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.lock().is_empty()
    }
}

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
    fn a_plain_word_is_masked_only_as_a_value_in_an_address() {
        let passwords = Passwords::default();
        ["admin", "a&b 1!"].into_iter().for_each(|password| passwords.note(password));
        assert_eq!(
            passwords.mask("/admin/?p=admin&q=a%26b+1%21 a&b 1!"),
            "/admin/?p=********&q=******** ********"
        );
    }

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

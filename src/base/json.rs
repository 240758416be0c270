//! JSON that JavaScript wrote.

use serde::de::DeserializeOwned;

/// JavaScript strings may hold half of a surrogate pair, and Rust's may not. Such a half reads
/// as U+FFFD.
pub fn parse_json<T: DeserializeOwned>(text: &str) -> serde_json::Result<T> {
    serde_json::from_str(text).or_else(|_| serde_json::from_str(&without_lone_surrogates(text)))
}

pub fn without_lone_surrogates(text: &str) -> String {
    let unit_at = |text: &str| {
        let digits = text.strip_prefix("\\u")?.get(..4)?;
        u16::from_str_radix(digits, 16).ok()
    };
    let mut mended = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(at) = rest.find('\\') {
        mended.push_str(&rest[..at]);
        rest = &rest[at..];
        let (length, is_lone) = match unit_at(rest) {
            Some(0xD800..=0xDBFF) if matches!(unit_at(&rest[6..]), Some(0xDC00..=0xDFFF)) => {
                (12, false)
            }
            Some(0xD800..=0xDFFF) => (6, true),
            _ => (if rest.starts_with("\\\\") { 2 } else { 1 }, false),
        };
        mended.push_str(if is_lone { "\u{FFFD}" } else { &rest[..length] });
        rest = &rest[length..];
    }
    mended + rest
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_lone_surrogates_are_replaced() {
        let text: String = super::parse_json(r#""\ud83d \ud83d\ude00 \\ud83d \ude00\n""#).unwrap();
        assert_eq!(text, "\u{FFFD} 😀 \\ud83d \u{FFFD}\n");
    }
}

//! What a line's own words suggest. They are English, and in other languages suggest nothing.

use std::sync::LazyLock;

use regex::Regex;

/// Longer prose is likely to be the data itself, which another input changes.
pub fn is_brief(text: &str) -> bool {
    text.split(' ').count() <= 8
}

/// `Saving…` says nothing of how it ends.
pub fn is_final(text: &str) -> bool {
    !(text.ends_with("...") || text.ends_with('…'))
}

pub fn says_done(text: &str) -> bool {
    let words =
        ["saved", "added", "created", "deleted", "removed", "sent", "placed", "success", "thank"];
    words.iter().any(|word| text.to_lowercase().contains(word))
}

pub fn says_failed(text: &str) -> bool {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| {
        let words = "error|failed|could not|couldn.t|cannot|can.t|unable|invalid|denied|declined|try again|went wrong|not (saved|sent|found|allowed)";
        Regex::new(&format!(r"(?i)\b({words})\b")).expect("the pattern is fixed")
    });
    WORDS.is_match(text)
}

//! Keeps known values out of replies and the journal, wherever a page sends or prints them.

use std::collections::VecDeque;

use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use crate::base::MASK;

const MOST_REMEMBERED: usize = 32;
/// A shorter value turns up inside other words.
const DISTINCT_LENGTH: usize = 6;
/// Less than this of a person's typing would take common words and numbers out of every page.
const SHORTEST_TYPED: usize = 3;
/// This much of a long value's start or end is masked too, since replies cut texts.
const FRAGMENT_LENGTH: usize = 12;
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

#[derive(Clone, Default)]
pub struct Masks(VecDeque<Mask>);

#[derive(Clone, PartialEq)]
struct Mask {
    /// In lower case, since a style may change it.
    spellings: Vec<String>,
    /// What stands for it within any text that is then put in Base64, such as a Basic header.
    in_base64: Vec<String>,
    reach: Reach,
    is_secret: bool,
    /// It is the start of something that a person is still typing.
    is_unfinished: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Anywhere,
    WholeWords,
    QueryValues,
}

impl Masks {
    /// For one that the agent typed itself.
    pub fn note_password(&mut self, password: &str) {
        let password = password.trim_end_matches('\n');
        // One that is a plain word, such as "admin", would take that word out of every page.
        let is_distinct =
            password.len() >= DISTINCT_LENGTH && !password.chars().all(char::is_alphabetic);
        self.note(password, if is_distinct { Reach::Anywhere } else { Reach::QueryValues }, false);
        let mut passwords = 0;
        self.0.retain(|mask| {
            passwords += usize::from(!mask.is_secret);
            mask.is_secret || passwords <= MOST_REMEMBERED
        });
    }

    /// For one that the session has entered.
    pub fn note_secret(&mut self, secret: &str) {
        let is_distinct = secret.len() >= DISTINCT_LENGTH;
        self.note(secret, if is_distinct { Reach::Anywhere } else { Reach::WholeWords }, true);
    }

    /// For what a person has typed. An unfinished text gives way to the next one.
    pub fn note_typed(&mut self, text: &str, is_unfinished: bool) {
        self.0.retain(|mask| !mask.is_unfinished);
        let text = text.trim();
        if text.chars().count() >= SHORTEST_TYPED {
            let is_distinct = text.len() >= DISTINCT_LENGTH;
            let reach = if is_distinct { Reach::Anywhere } else { Reach::WholeWords };
            self.add(Mask { is_unfinished, ..Mask::of(text, reach, true) });
        }
    }

    /// Adds the stored secrets, which another session may have left on a page.
    pub fn with_stored<'a>(mut self, secrets: impl Iterator<Item = &'a str>) -> Self {
        secrets.filter(|secret| secret.len() >= DISTINCT_LENGTH).for_each(|s| self.note_secret(s));
        self
    }

    pub fn without_passwords(mut self) -> Self {
        self.0.retain(|mask| mask.is_secret);
        self
    }

    fn note(&mut self, value: &str, reach: Reach, is_secret: bool) {
        self.add(Mask::of(value, reach, is_secret));
    }

    fn add(&mut self, mask: Mask) {
        self.0.retain(|other| *other != mask);
        self.0.push_front(mask);
    }

    pub fn mask(&self, text: &str) -> String {
        if self.0.is_empty() {
            return text.into();
        }
        let lower = text.to_ascii_lowercase();
        let mut spans: Vec<_> = self.0.iter().flat_map(|mask| mask.spans_in(&lower)).collect();
        spans.sort_unstable();
        let (mut masked, mut done) = (String::new(), 0);
        for (start, end) in spans {
            if start >= done {
                masked.extend([&text[done..start], MASK]);
            }
            done = done.max(end);
        }
        masked + &text[done..]
    }

    /// Masks the texts in a reply's data, other than images and documents in base64.
    pub fn mask_within(&self, value: &mut Value) {
        match value {
            _ if self.0.is_empty() => {}
            Value::String(text)
                if !text.starts_with("data:image/") && !text.starts_with("JVBER") =>
            {
                *text = self.mask(text)
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_within(item)),
            Value::Object(fields) => {
                for (name, mut field) in std::mem::take(fields) {
                    self.mask_within(&mut field);
                    // Our own names are plain words, and must stay as they are.
                    let is_plain = name.chars().all(|c| c.is_ascii_alphabetic());
                    fields.insert(if is_plain { name } else { self.mask(&name) }, field);
                }
            }
            _ => {}
        }
    }
}

impl Mask {
    fn of(value: &str, reach: Reach, is_secret: bool) -> Self {
        let json = Value::from(value).to_string();
        let html = value.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let spellings = [
            value.to_owned(),
            json[1..json.len() - 1].to_owned(),
            url::form_urlencoded::byte_serialize(value.as_bytes()).collect(),
            utf8_percent_encode(value, COMPONENT).to_string(),
            value.split_whitespace().collect::<Vec<_>>().join(" "),
            html,
        ];
        let mut spellings = Vec::from(spellings.map(|spelling| spelling.to_ascii_lowercase()));
        spellings.retain(|spelling| !spelling.is_empty());
        spellings.sort();
        spellings.dedup();
        let in_base64 = if reach == Reach::Anywhere { in_base64(value) } else { Vec::new() };
        Self { spellings, in_base64, reach, is_secret, is_unfinished: false }
    }

    fn spans_in(&self, text: &str) -> Vec<(usize, usize)> {
        let mut spans = Vec::new();
        for spelling in &self.spellings {
            let whole = text.match_indices(spelling).map(|(at, found)| (at, at + found.len()));
            spans.extend(whole.filter(|(start, end)| self.reaches(&text[..*start], &text[*end..])));
            if self.is_secret && spelling.len() > FRAGMENT_LENGTH {
                spans.extend(fragments(text, spelling));
            }
        }
        let is_digit = |c: char| c.is_ascii_alphanumeric() || "+/".contains(c);
        for (at, found) in self.in_base64.iter().flat_map(|part| text.match_indices(part)) {
            // The digits on both sides hold bits of the value too.
            let (before, after) = (&text[..at], &text[at + found.len()..]);
            spans.push((
                at - usize::from(before.ends_with(is_digit)),
                at + found.len() + usize::from(after.starts_with(is_digit)),
            ));
        }
        spans
    }

    fn reaches(&self, before: &str, after: &str) -> bool {
        match self.reach {
            Reach::Anywhere => true,
            // An `@` starts a ref.
            Reach::WholeWords => {
                !before.ends_with(|c: char| c.is_alphanumeric() || c == '@')
                    && !after.starts_with(char::is_alphanumeric)
            }
            Reach::QueryValues => {
                let name = before.strip_suffix('=').unwrap_or_default();
                name.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_')
                    .ends_with(['?', '&'])
                    && after.chars().next().is_none_or(|c| c.is_whitespace() || "&#\"".contains(c))
            }
        }
    }
}

/// The digits that depend on the value alone, for each place in a group of three bytes at which it
/// may start.
fn in_base64(value: &str) -> Vec<String> {
    let after = |offset: usize| {
        let digits = STANDARD_NO_PAD.encode([&[0; 2][..offset], value.as_bytes()].concat());
        digits[(offset * 8).div_ceil(6)..(offset + value.len()) * 8 / 6].to_ascii_lowercase()
    };
    (0..3).map(after).collect()
}

/// Where a text has the start or the end of a value.
fn fragments(text: &str, value: &str) -> Vec<(usize, usize)> {
    fn shared(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
        a.zip(b).take_while(|(a, b)| a == b).map(|(same, _)| same.len_utf8()).sum()
    }
    let head = &value[..value.ceil_char_boundary(FRAGMENT_LENGTH)];
    let tail = &value[value.floor_char_boundary(value.len() - FRAGMENT_LENGTH)..];
    let starts = text
        .match_indices(head)
        .map(|(at, _)| (at, at + shared(text[at..].chars(), value.chars())));
    let ends = text.match_indices(tail).map(|(at, found)| at + found.len());
    let ends = ends.map(|end| (end - shared(text[..end].chars().rev(), value.chars().rev()), end));
    starts.chain(ends).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plain_word_is_masked_only_as_a_value_in_an_address() {
        let mut masks = Masks::default();
        ["admin", "a&b 1!"].into_iter().for_each(|password| masks.note_password(password));
        assert_eq!(
            masks.mask("/admin/?p=admin&q=a%26b+1%21 a&b 1!"),
            "/admin/?p=********&q=******** ********"
        );
    }

    #[test]
    fn a_secret_is_masked_in_base64_wherever_it_starts() {
        let mut masks = Masks::default();
        masks.note_secret("tide-pool");
        let [one, two, three] = ["kim:", "kimi:", "kimia:"]
            .map(|user| STANDARD_NO_PAD.encode(format!("{user}tide-pool")));
        assert_eq!(
            masks.mask(&format!("{one} {two} {three}")),
            "a2ltO******** a2ltaT******** a2ltaWE********"
        );
    }

    #[test]
    fn a_secret_is_masked_when_cut_and_a_short_one_spares_refs() {
        let mut masks = Masks::default();
        ["e1", "key-0123456789-äbcdefghijkl"].into_iter().for_each(|each| masks.note_secret(each));
        assert_eq!(
            masks.mask(r#"@e1 "E1" "page1" "KEY-0123456789-ä…" "…9-äbcdefghijkl""#),
            r#"@e1 "********" "page1" "********…" "…********""#
        );
    }
}

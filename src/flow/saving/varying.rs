//! Puts wildcards in place of what will be different the next time.

use std::sync::LazyLock;

use regex::Regex;

use super::super::template::{NUMBER, Part, Template};
use crate::base::MASK;

type Rule = (Regex, Part);

/// The group `it` of each match is what is replaced.
fn rules(written: &[(&str, Part)]) -> Vec<Rule> {
    let rule = |(pattern, part): &(&str, Part)| {
        (Regex::new(pattern).expect("the pattern is fixed"), part.clone())
    };
    written.iter().map(rule).collect()
}

const AGE: &str = r"(?i)\b(?<it>(?:about |less than )?(?:[0-9]+|an?|a few) ?[a-z]+ ago|just now)\b";

/// Only what cannot be the name of a thing. `Order 17` and `Meeting 10:00` stay as they are.
pub fn in_target(text: &Template) -> Template {
    static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
        rules(&[
            (AGE, Part::Anything),
            (r"[$€£¥₩₹] ?(?<it>[0-9](?:[0-9.,]*[0-9])?)", Part::Number),
            (r"(?<it>[0-9](?:[0-9.,]*[0-9])?) ?(?:[$€£¥₩₹원]|(?:USD|EUR|GBP)\b)", Part::Number),
        ])
    });
    let general = apply(&RULES, text);
    // A price that is all of the text is what tells this one from the others.
    let general = if is_telling(&general) { general } else { text.clone() };
    general.rewritten(|literal| between(literal, MASK, &Part::Word))
}

/// Clocks, dates, counts and generated ids. None becomes a wildcard that a word like `not` would fit.
pub fn in_outcome(text: &Template) -> Template {
    static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
        let month = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?";
        let day = "(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)(?:day|sday|nesday|rsday|urday)?";
        rules(&[
            (AGE, Part::Anything),
            (r"(?i)\bgood (?<it>morning|afternoon|evening)\b", Part::Word),
            (&format!(r"\b(?<it>{day}),? (?:[0-9]|{month}\b)"), Part::Word),
            (&format!(r"\b(?<it>{month}\.?) [0-9]"), Part::Word),
            (&format!(r"[0-9](?:st|nd|rd|th|\.)? (?<it>{month})\b"), Part::Word),
            (r"(?i)[0-9] (?<it>[ap]\.m\.|[ap]m\b)", Part::Word),
            (r"(?i)(?<it>[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})", Part::Word),
            (r"(?:#|\b[A-Z]{2,}[-_])(?<it>[0-9A-Z]{4,})\b", Part::Word),
            (&format!("(?<it>{NUMBER})"), Part::Number),
        ])
    });
    apply(&RULES, &text.rewritten(|literal| between(literal, MASK, &Part::Anything)))
}

/// Whether a text has words of its own, or an input.
pub fn is_telling(text: &Template) -> bool {
    text.has_inputs() || text.literals().any(|literal| literal.contains(char::is_alphabetic))
}

fn apply(rules: &[Rule], text: &Template) -> Template {
    rules.iter().fold(text.clone(), |text, (regex, part)| {
        text.rewritten(|literal| {
            let (mut parts, mut done) = (Vec::new(), 0);
            let found = regex.captures_iter(literal).filter_map(|groups| groups.name("it"));
            for found in
                found.filter(|it| it.as_str() != "0" || !counts_faults(literal, it.start()))
            {
                parts.extend([Part::Literal(literal[done..found.start()].into()), part.clone()]);
                done = found.end();
            }
            parts.push(Part::Literal(literal[done..].into()));
            parts
        })
    })
}

/// The 0 in `0 failed` or `errors: 0` is the very news.
fn counts_faults(text: &str, at: usize) -> bool {
    let before = text[..at].strip_suffix(": ").and_then(|start| start.rsplit(' ').next());
    let word =
        before.or(text[at + 1..].split_whitespace().next()).unwrap_or_default().to_lowercase();
    ["fail", "error", "warn", "skip", "reject", "invalid", "problem"]
        .iter()
        .any(|it| word.starts_with(it))
}

pub fn between(text: &str, gap: &str, part: &Part) -> Vec<Part> {
    let parts = text.split(gap).flat_map(|piece| [part.clone(), Part::Literal(piece.into())]);
    parts.skip(1).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_varies_in_a_message_becomes_a_wildcard() {
        for (text, general) in [
            ("Order ORD-8FXA placed at 10:15 pm.", "Order ORD-{{?}} placed at {{#}} {{?}}."),
            ("Saved 3 minutes ago by Kim", "Saved {{*}} by Kim"),
            ("Due Monday, 5 March 2030", "Due {{?}}, {{#}} {{?}} {{#}}"),
            ("Commit a1b2c3d: 2 files, $1,200.50", "Commit {{#}}: {{#}} files, ${{#}}"),
            ("Good morning. You may go", "Good {{?}}. You may go"),
            ("Read 12 rows, 0 failed, errors: 0", "Read {{#}} rows, 0 failed, errors: 0"),
        ] {
            assert_eq!(in_outcome(&Template::literal(text)).to_string(), general);
        }
    }

    #[test]
    fn a_target_keeps_the_numbers_that_name_it() {
        for (text, general) in
            [("Lamp 2, $39", "Lamp 2, ${{#}}"), ("Order 17", "Order 17"), ("$50", "$50")]
        {
            assert_eq!(in_target(&Template::literal(text)).to_string(), general);
        }
    }
}

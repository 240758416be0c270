//! A text with placeholders: `{{name}}` for an input, and wildcards for what varies.

use std::{collections::BTreeMap, fmt};

use regex::Regex;
use serde_json::{Value, json};

use super::format::is_name;
use crate::report::text::{clip, quote};

const BRACES: &str = r#"{{"{{"}}"#;

#[derive(Debug, Clone, PartialEq)]
pub enum Part {
    Literal(String),
    Input(String),
    /// `{{secret:NAME}}`, which the command itself puts in.
    Secret(String),
    /// `{{#}}`: a number, or any word with a digit.
    Number,
    /// `{{?}}`: one word, or one segment of a path.
    Word,
    /// `{{*}}`
    Anything,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Template(pub Vec<Part>);

/// A template whose inputs have their values. It fits a whole text, whatever its case and spacing.
#[derive(Clone)]
pub struct Pattern {
    template: Template,
    regex: Regex,
}

impl Template {
    pub fn literal(text: &str) -> Self {
        Self(vec![Part::Literal(text.into())])
    }

    pub fn parse(mut text: &str) -> Result<Self, String> {
        let mut parts = Vec::new();
        while let Some(mut at) = text.find("{{") {
            // A brace of the text itself may stand just before a placeholder.
            while text[at + 2..].starts_with('{') {
                at += 1;
            }
            parts.push(Part::Literal(text[..at].into()));
            let (inner, rest) = text[at + 2..].split_once("}}").ok_or_else(|| {
                format!("a {{{{ is not closed; for the braces themselves write {BRACES}")
            })?;
            parts.push(match inner.trim() {
                "#" => Part::Number,
                "?" => Part::Word,
                "*" => Part::Anything,
                r#""{{""# => Part::Literal("{{".into()),
                name if is_name(name) => Part::Input(name.into()),
                other => match other.strip_prefix("secret:") {
                    Some(name) => Part::Secret(name.trim().into()),
                    None => return Err(format!("{{{{{}}}}} is no placeholder", clip(other, 40))),
                },
            });
            text = rest;
        }
        parts.push(Part::Literal(text.into()));
        Ok(Self::joined(parts))
    }

    pub fn joined(parts: impl IntoIterator<Item = Part>) -> Self {
        let mut all = Vec::new();
        for part in parts {
            match (all.last_mut(), part) {
                (_, Part::Literal(text)) if text.is_empty() => {}
                (Some(Part::Literal(earlier)), Part::Literal(text)) => *earlier += &text,
                (Some(Part::Anything), Part::Anything) => {}
                (_, part) => all.push(part),
            }
        }
        Self(all)
    }

    pub fn inputs(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|part| match part {
            Part::Input(name) => Some(name.as_str()),
            _ => None,
        })
    }

    pub fn has_inputs(&self) -> bool {
        self.inputs().next().is_some()
    }

    pub fn has_wildcards(&self) -> bool {
        self.0.iter().any(|part| matches!(part, Part::Number | Part::Word | Part::Anything))
    }

    pub fn literals(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(|part| match part {
            Part::Literal(text) => Some(text.as_str()),
            _ => None,
        })
    }

    /// Puts parts in place of each literal.
    pub fn rewritten(&self, rewrite: impl Fn(&str) -> Vec<Part>) -> Self {
        Self::joined(self.0.iter().flat_map(|part| match part {
            Part::Literal(text) => rewrite(text),
            other => vec![other.clone()],
        }))
    }

    /// The text, with each input as `encode` gives it. That is also told the text so far.
    pub fn filled(&self, encode: impl Fn(&str, &str) -> String) -> String {
        self.0.iter().fold(String::new(), |text, part| {
            let next = match part {
                Part::Literal(literal) => literal.clone(),
                Part::Input(name) => encode(name, &text),
                Part::Secret(name) => format!("{{{{secret:{name}}}}}"),
                Part::Number | Part::Word | Part::Anything => "…".into(),
            };
            text + &next
        })
    }

    pub fn pattern(&self, values: &BTreeMap<String, String>) -> Result<Pattern, String> {
        let template = Self::joined(self.0.iter().map(|part| match part {
            Part::Input(name) => Part::Literal(values.get(name).cloned().unwrap_or_default()),
            other => other.clone(),
        }));
        let regex = Regex::new(&format!("(?is)^(?:{})$", template.expression()));
        Ok(Pattern { regex: regex.map_err(|_| "a text is too long to be matched")?, template })
    }

    /// A regular expression that reads the same in Rust and in JavaScript.
    pub fn expression(&self) -> String {
        let (mut expression, last) = (String::new(), self.0.len().saturating_sub(1));
        for (at, part) in self.0.iter().enumerate() {
            expression += &match part {
                Part::Literal(text) => {
                    let text = if at == 0 { text.trim_start() } else { text };
                    let text = if at == last { text.trim_end() } else { text };
                    match at > 0 && self.0[at - 1] == Part::Number {
                        true => after_a_number(text),
                        false => escaped(text),
                    }
                }
                Part::Number => NUMBER.into(),
                Part::Word => WORD.into(),
                _ => ".*".into(),
            };
        }
        expression
    }
}

pub const NUMBER: &str = "[A-Za-z]*[0-9](?:[0-9A-Za-z.,:]*[0-9A-Za-z])?";
pub const WORD: &str = r"[^\s\/]+";

/// `1 item` and `2 items` are one message.
fn after_a_number(text: &str) -> String {
    let Some(rest) = text.strip_prefix(' ') else { return escaped(text) };
    let end = rest.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(rest.len());
    let (noun, rest) = rest.split_at(end);
    match noun.len() > 2 {
        true => format!(r"\s+{}s?{}", noun.strip_suffix('s').unwrap_or(noun), escaped(rest)),
        false => escaped(text),
    }
}

fn escaped(text: &str) -> String {
    let mut expression = String::new();
    for letter in text.chars() {
        match letter {
            _ if letter.is_whitespace() && expression.ends_with(r"\s+") => {}
            _ if letter.is_whitespace() => expression += r"\s+",
            _ if r"\.+*?()|[]{}^$/".contains(letter) => expression.extend(['\\', letter]),
            _ => expression.push(letter),
        }
    }
    expression
}

/// Puts a part in place of these words, wherever they are not within a longer word or number.
pub fn replace_words(text: &str, words: &str, part: &Part) -> Vec<Part> {
    // Chinese, Japanese and Korean put no space at the end of a name.
    let is_in_word = |c: char| (c.is_alphanumeric() || c == '_') && c < '\u{2e80}';
    let joins = |edge: Option<char>, mut outside: Box<dyn Iterator<Item = char> + '_>| {
        let (Some(edge), Some(next)) = (edge, outside.next()) else { return false };
        let is_decimal = ".,:".contains(next) && outside.next().is_some_and(|c| c.is_ascii_digit());
        (is_in_word(edge) && is_in_word(next)) || (edge.is_ascii_digit() && is_decimal)
    };
    let (mut parts, mut done) = (Vec::new(), 0);
    for (at, _) in text.match_indices(words).filter(|_| !words.is_empty()) {
        let end = at + words.len();
        if !joins(words.chars().next(), Box::new(text[..at].chars().rev()))
            && !joins(words.chars().last(), Box::new(text[end..].chars()))
        {
            parts.extend([Part::Literal(text[done..at].into()), part.clone()]);
            done = end;
        }
    }
    parts.push(Part::Literal(text[done..].into()));
    parts
}

impl fmt::Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|part| match part {
            Part::Literal(text) => f.write_str(&text.replace("{{", BRACES)),
            Part::Input(name) => write!(f, "{{{{{name}}}}}"),
            Part::Secret(name) => write!(f, "{{{{secret:{name}}}}}"),
            Part::Number => f.write_str("{{#}}"),
            Part::Word => f.write_str("{{?}}"),
            Part::Anything => f.write_str("{{*}}"),
        })
    }
}

impl From<Template> for Value {
    fn from(template: Template) -> Self {
        template.to_string().into()
    }
}

impl Pattern {
    pub fn fits(&self, text: &str) -> bool {
        self.regex.is_match(text.trim())
    }

    pub fn text(&self) -> String {
        self.template.filled(|_, _| String::new())
    }

    pub fn quoted(&self) -> String {
        quote(&clip(&self.text(), 200))
    }

    /// As the page runtime takes it.
    pub fn wording(&self) -> Value {
        let sample = self.template.literals().max_by_key(|text| text.len()).unwrap_or_default();
        // The word after a number may be a plural or not.
        let sample = sample.split(' ').filter(|_| self.template.has_wildcards());
        match sample.max_by_key(|word| word.len()) {
            Some(word) => {
                json!({ "like": self.template.expression(), "sample": word.trim_end_matches('s') })
            }
            None => self.text().into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_comes_back_from_its_template() {
        for text in ["{{name}}", "a {{ b", "{{{x}}}", "}} {", r#"{{"{{"}}"#, "{{{{"] {
            let template = Template::literal(text);
            assert_eq!(Template::parse(&template.to_string()), Ok(template), "{text}");
        }
        let template = Template(vec![Part::Literal("{".into()), Part::Input("a".into())]);
        assert_eq!(Template::parse(&template.to_string()), Ok(template));
    }

    #[test]
    fn a_pattern_fits_only_a_whole_text() {
        let values = BTreeMap::from([("product".to_owned(), "La.p".to_owned())]);
        let template = Template::parse("{{product}}: {{#}} items for ${{#}}").unwrap();
        let fits = |text| template.pattern(&values).unwrap().fits(text);
        assert!(fits("la.p: 1 item for $1,200.50"));
        assert!(!fits("Lamp: 1 item for $3"));
        assert!(!fits("Old La.p: 2 items for $3"));
        assert!(!fits("La.p: no items for $3"));
    }
}

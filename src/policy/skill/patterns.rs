//! The user's own rules, as patterns over a tool's name and arguments.

use fancy_regex::{Regex, RegexBuilder};
use serde::{Deserialize, Deserializer, de};
use serde_json::Value;

use super::{Skill, dialect::from_javascript};
use crate::{
    base::error::Result,
    policy::{Concern, PREFIXES, blocked_by_policy},
};

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Safe,
    Warn,
    Confirm,
    Destructive,
    Block,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct DangerPattern {
    pattern: Pattern,
    level: Level,
    reason: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ConfirmPattern {
    pattern: Pattern,
    reason: Option<String>,
}

#[derive(Default)]
pub struct Findings {
    pub concerns: Vec<Concern>,
    pub warnings: Vec<String>,
}

struct Pattern {
    written: String,
    compiled: Regex,
}

impl<'de> Deserialize<'de> for Pattern {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let written = String::deserialize(source)?;
        match RegexBuilder::new(&from_javascript(&written)).case_insensitive(true).build() {
            Ok(compiled) => Ok(Self { written, compiled }),
            Err(cause) => {
                // A position would be one in the rewritten pattern.
                let cause = match cause {
                    fancy_regex::Error::ParseError(_, fault) => fault.to_string(),
                    other => other.to_string(),
                };
                Err(de::Error::custom(format!(
                    "the pattern {written:.80?} does not compile ({cause})"
                )))
            }
        }
    }
}

impl Skill {
    /// Judges a call by each name and set of arguments that it goes by. Every match counts, so
    /// the most severe wins.
    pub fn judge(&self, calls: &[(&str, &Value)]) -> Result<Findings> {
        let dangers = self.danger_patterns.iter().map(|p| (&p.pattern, p.level, &p.reason));
        let confirms =
            self.confirm_patterns.iter().map(|p| (&p.pattern, Level::Confirm, &p.reason));
        let patterns: Vec<_> = dangers.chain(confirms).collect();
        let mut matches = vec![false; patterns.len()];
        for (name, arguments) in calls.iter().filter(|_| !patterns.is_empty()) {
            let call = format!("{name} {arguments}");
            for prefix in PREFIXES.iter().chain(&[""]) {
                let subject = format!("{prefix}{call}");
                for (is_match, (pattern, ..)) in matches.iter_mut().zip(&patterns) {
                    // A search that gives up has not shown the call to be safe.
                    *is_match = *is_match || pattern.compiled.is_match(&*subject).unwrap_or(true);
                }
            }
        }

        let mut findings = Findings::default();
        for ((pattern, level, reason), _) in patterns.into_iter().zip(matches).filter(|each| each.1)
        {
            let pattern = &pattern.written;
            let text = reason.clone().unwrap_or_else(|| format!("it matches {pattern}"));
            match level {
                Level::Safe => {}
                Level::Warn => findings.warnings.push(text),
                Level::Confirm | Level::Destructive => {
                    findings.concerns.push(Concern { rule: format!("pattern:{pattern}"), text })
                }
                Level::Block => return Err(blocked_by_policy(&text)),
            }
        }
        Ok(findings)
    }
}

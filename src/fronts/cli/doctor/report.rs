//! What was found for each link, and how it is shown.

use serde::Serialize;
use serde_json::json;

use crate::{
    base::error::{Error, Result},
    dispatch::Reply,
    fronts::cli::say,
    report::text::lines,
};

pub enum Finding {
    Fine(String),
    /// Until the link of this name is mended.
    Skipped(&'static str),
    Warning(Error),
    Broken(Error),
}

#[derive(Default)]
pub struct Report(Vec<(&'static str, Finding)>);

#[derive(Serialize)]
struct Row {
    link: &'static str,
    status: &'static str,
    detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<String>,
}

impl Finding {
    /// A fault in what is not in use is only a warning.
    pub fn fault(fault: Error, is_in_use: bool) -> Self {
        if is_in_use { Self::Broken(fault) } else { Self::Warning(fault) }
    }

    /// Two findings on one link. Faults hide what is fine, but not each other.
    pub fn and(self, other: Self) -> Self {
        use Finding::*;
        let both = |first: Error, second: Error| Error {
            cause: lines([first.message(), second.cause]),
            next_step: second.next_step,
            ..first
        };
        match (self, other) {
            (Fine(first), Fine(second)) => Fine(format!("{first}; {second}")),
            (Fine(_) | Skipped(_), only) | (only, Fine(_) | Skipped(_)) => only,
            (Warning(first), Warning(second)) => Warning(both(first, second)),
            (Warning(first) | Broken(first), Warning(second) | Broken(second)) => {
                Broken(both(first, second))
            }
        }
    }
}

impl From<Result<String>> for Finding {
    fn from(result: Result<String>) -> Self {
        result.map_or_else(Self::Broken, Self::Fine)
    }
}

impl Report {
    pub fn add(&mut self, link: &'static str, finding: Finding) {
        self.0.push((link, finding));
    }

    pub fn skip(mut self, links: &[&'static str], broken: &'static str) -> Self {
        self.0.extend(links.iter().map(|link| (*link, Finding::Skipped(broken))));
        self
    }

    /// The table goes to standard output whatever it says, so that it can be piped.
    pub fn reply(self, as_json: bool) -> Reply {
        let rows: Vec<_> = self.0.iter().map(Row::of).collect();
        let table = lines(rows.iter().map(Row::show));
        let (broken, faults): (Vec<_>, Vec<_>) = (self.0.iter())
            .filter_map(|(link, finding)| match finding {
                Finding::Broken(fault) => Some((*link, fault)),
                _ => None,
            })
            .unzip();
        let mut reply = match faults.first() {
            Some(first) => Error::new(first.code, format!("broken: {}", broken.join(", "))).into(),
            None => Reply::done("nothing is broken", json!(null)),
        };
        reply.data = json!({ "checks": rows });
        match as_json {
            true => reply.text = lines([table, reply.text]),
            false => say(&table),
        }
        reply
    }
}

impl Row {
    fn of((link, finding): &(&'static str, Finding)) -> Self {
        let (status, detail, fix) = match finding {
            Finding::Fine(detail) => ("ok", detail.clone(), None),
            Finding::Skipped(broken) => ("skipped", format!("mend the {broken} first"), None),
            Finding::Warning(fault) => ("warning", fault.cause.clone(), fault.next_step.clone()),
            Finding::Broken(fault) => ("broken", fault.cause.clone(), fault.next_step.clone()),
        };
        Self { link, status, detail, fix }
    }

    fn show(&self) -> String {
        let label = format!("{:9}{:10}", self.status, self.link);
        let fix = self.fix.as_ref().map(|fix| format!("fix: {fix}")).unwrap_or_default();
        let text = lines([&self.detail, &fix]).replace('\n', &format!("\n{:1$}", "", label.len()));
        label + &text
    }
}

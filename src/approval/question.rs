//! What the user is shown of a question.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    base::tabs::TabId,
    journal::Answer,
    policy::{Concern, Risk},
    report::text::{count, head, one_line},
    session::LoginSource,
};

/// Of one text among the arguments.
pub(super) const LONGEST_SHOWN: usize = 10_000;
const LONGEST_SHOWN_FILE: usize = 60;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Approval,
    Handover,
}

/// How long "once" holds.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reach {
    #[default]
    Command,
    /// While the tab stays on the site.
    Visit,
    Session,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct NamedTab {
    pub title: String,
    pub url: String,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Question {
    pub id: String,
    pub session: String,
    pub kind: Kind,
    pub command: String,
    /// As JSON, on one line.
    pub arguments: String,
    pub site: Option<String>,
    pub reasons: Vec<Concern>,
    /// What the agent asks the user to do, in a hand-over.
    pub message: Option<String>,
    pub expires_at: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub element: Option<String>,
    /// The user's own tabs that it would use, or the one that is handed over.
    #[serde(default)]
    pub tabs: Vec<NamedTab>,
    #[serde(default)]
    pub once: Reach,
    /// What turned the rules on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub because: Option<LoginSource>,
    /// The tab that is handed over is in no window here.
    #[serde(default)]
    pub needs_live_view: bool,
    /// The user's browser in which the session works.
    #[serde(skip)]
    pub browser: Option<String>,
    /// The tab that it is about, and its address when the user was asked.
    #[serde(skip)]
    pub page: Option<(TabId, String)>,
    /// With what `arguments` cuts.
    #[serde(skip)]
    pub whole_arguments: Value,
}

impl Reach {
    pub fn of(reasons: &[Concern]) -> Self {
        match [Risk::UsersTab, Risk::Payment].map(|risk| reasons.contains(&risk.into())) {
            [true, _] => Self::Session,
            [_, true] => Self::Visit,
            _ => Self::Command,
        }
    }
}

impl Question {
    /// A profile's side panel is not shown what happens in another profile.
    pub fn is_for(&self, browser: &str) -> bool {
        self.browser.as_ref().is_none_or(|own| own == browser)
    }

    pub fn tab(&self) -> Option<TabId> {
        self.page.as_ref().map(|(tab, _)| *tab)
    }

    pub fn takes(&self, answer: Answer) -> bool {
        answer == Answer::No || (answer == Answer::Done) == (self.kind == Kind::Handover)
    }

    /// Whether an answer to one holds for the other. In a hand-over the page is the user's to change.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        match self.kind {
            Kind::Handover => self.tab() == other.tab(),
            Kind::Approval => {
                (&self.command, &self.whole_arguments, &self.site, &self.reasons)
                    == (&other.command, &other.whole_arguments, &other.site, &other.reasons)
                    && (&self.element, &self.tabs, &self.page)
                        == (&other.element, &other.tabs, &other.page)
            }
        }
    }
}

/// Says how much it cuts, since that may be what a script hides.
pub(super) fn shorten(value: &mut Value, longest: usize) {
    match value {
        Value::String(text) if head(text, longest).len() < text.len() => {
            let (shown, rest) = text.split_at(head(text, longest).len());
            *text = format!("{shown}… ({} NOT SHOWN)", count(rest.chars().count(), "character"));
        }
        Value::Array(items) => items.iter_mut().for_each(|item| shorten(item, longest)),
        Value::Object(fields) => {
            for (name, field) in fields {
                shorten(field, if name == "files" { LONGEST_SHOWN_FILE } else { longest });
            }
        }
        _ => {}
    }
}

/// One line, without the marks that would show its characters in another order than they run.
pub(super) fn plainly(text: &str) -> String {
    let is_reordering = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let shown = |c: char| match is_reordering(c) {
        true => format!("\\u{:04x}", u32::from(c)),
        false => c.to_string(),
    };
    one_line(text).chars().map(shown).collect()
}

//! A question as plain text, for an MCP client's form or a terminal.

use crate::{
    approval::{Kind, Question},
    report::text::{lines, one_line},
};

pub fn in_words(question: &Question) -> String {
    let Question { session, command, arguments, .. } = question;
    let site = question.site.as_ref().map(|site| format!("Site: {}", one_line(site)));
    let site = site.unwrap_or_default();
    if question.kind == Kind::Handover {
        return lines([
            format!("Pilotfish: the agent in session {session} asks you to take over its tab."),
            site,
            format!("It says: {}", question.message.as_deref().unwrap_or_default()),
            "Confirm when you are done.".into(),
        ]);
    }
    let reasons: Vec<_> = question.reasons.iter().map(|reason| one_line(&reason.text)).collect();
    // The agent's own words come last, so that they cannot push ours out of sight.
    lines([
        format!("Pilotfish: the agent in session {session} wants to run {command}."),
        site,
        format!("Why you are asked: {}", reasons.join("; ")),
        format!("Arguments: {arguments}"),
    ])
}

pub fn always_label(question: &Question) -> &'static str {
    if question.site.is_some() { "Always for this site" } else { "Always" }
}

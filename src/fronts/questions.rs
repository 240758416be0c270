//! A question as plain text, for an MCP client's form or a terminal.

use crate::{
    approval::{Kind, Question, Reach},
    report::text::{lines, one_line, quote},
    session::LoginSource,
};

pub fn in_words(question: &Question) -> String {
    let Question { session, command, arguments, .. } = question;
    let site = question.site.iter().map(|site| format!("Site: {}", one_line(site)));
    let tabs = question.tabs.iter().map(|tab| format!("Tab: {} {}", quote(&tab.title), tab.url));
    let place = lines(site.chain(tabs));
    // The agent's own words come last, so that they cannot push ours out of sight.
    if question.kind == Kind::Handover {
        let way = question.needs_live_view.then(|| {
            format!("To work in it, run `pilotfish transcript --session {session}`, unless that page has opened.")
        });
        let message = question.message.as_deref().unwrap_or_default();
        return lines([
            format!("Pilotfish: the agent in session {session} asks you to take over its tab."),
            place,
            way.unwrap_or_default(),
            format!("It says: {}", message.replace('\n', "\n  ")),
        ]);
    }
    let reasons: Vec<_> = question.reasons.iter().map(|reason| one_line(&reason.text)).collect();
    let because = question.because.map_or("", |source| match source {
        LoginSource::Secret => "This session asks since one of your secrets was entered in it.",
        LoginSource::Handover => "This session asks since you have worked in its browser.",
    });
    lines([
        format!("Pilotfish: the agent in session {session} wants to run {command}."),
        place,
        format!("Why you are asked: {}", reasons.join("; ")),
        because.into(),
        "\"Always\" holds for every session, until `pilotfish approvals revoke`.".into(),
        question.element.as_ref().map(|element| format!("Element: {element}")).unwrap_or_default(),
        format!("Arguments: {arguments}"),
    ])
}

pub fn once_label(question: &Question) -> &'static str {
    match question.once {
        Reach::Command => "Once",
        Reach::Visit => "While the tab stays on this site",
        Reach::Session => "This tab, for the rest of the session",
    }
}

pub fn always_label(question: &Question) -> &'static str {
    if question.site.is_some() { "Always for this site" } else { "Always" }
}

//! What a reply may say of a page that the command was not allowed to reach.

use serde_json::Value;

use crate::{
    approval::{LoadGuard, WAY_OUT},
    base::error::{Code, Error},
    command::{Outcome, ReplyParts},
    policy::{Effect, Spec},
    report::Report,
};

/// Tells of a load that was refused, and keeps a page that the permission does not cover out of the
/// reply. A popup, the history and standalone mode can lead to one without a load to hold.
pub fn conclude(
    guard: &LoadGuard,
    spec: Spec,
    outcome: &mut Outcome<Value>,
    parts: &mut ReplyParts,
) {
    let mut refusal = guard.take_refusal();
    let permission = &guard.permission;
    if let Some((tab, url)) = parts.tab_id().zip(parts.url()) {
        permission.note_arrival(tab, &url);
        let forbidden = permission.check_reachable(&url).err();
        if forbidden.is_some() || permission.is_new_payment_page(tab, &url) {
            withhold(parts, forbidden.is_none());
            if spec.effect == Effect::Reads {
                refusal = permission.check_tab(tab, &url).err();
            }
        }
        refusal = refusal.or(forbidden.map(|forbidden| forbidden.next_step(WAY_OUT)));
    }
    if let Some(mut refusal) = refusal {
        let done = match outcome.error.take() {
            // A load that failed has moved the command's own words into its error.
            Some(Error { code: Code::NavigationFailed, progress, .. }) => progress,
            Some(Error { progress, .. }) => {
                refusal.progress = progress;
                None
            }
            None => outcome.text.lines().next().map(String::from),
        };
        if let Some(done) = done.filter(|_| spec.acts_in_page()) {
            refusal.progress = Some(format!("{done}, and the page that it led to is refused"));
        }
        parts.report.view = None;
        parts.was_refused_after_acting = spec.acts_in_page();
        *outcome = refusal.into();
    }
}

fn withhold(parts: &mut ReplyParts, is_payment_page: bool) {
    let Report { notices, moved_to, mut browser_news, .. } = std::mem::take(&mut parts.report);
    browser_news.extend(
        is_payment_page.then(|| "not shown: a payment page; a command there asks the user".into()),
    );
    parts.report =
        Report { notices, moved_to, browser_news, stated_change: true, ..Report::default() };
    parts.shots.clear();
    parts.is_withheld = true;
}

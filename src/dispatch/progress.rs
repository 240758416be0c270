//! For a command that a fault or its deadline cut short: whether it may have happened.

use std::time::Duration;

use crate::{
    base::error::{Code, Error},
    command::Context,
    engine,
    policy::Effect,
    session::OpenPage,
};

pub const MAY_HAVE_HAPPENED: &str = "it may have happened";
pub const NOT_STARTED: &str = "not started";

/// Whether the error comes from something that broke, at whatever point the command had reached.
fn is_fault(error: &Error) -> bool {
    use Code::*;
    matches!(error.code, BrowserGone | LinkLost | TabClosed | TabCrashed | PageChanged | Timeout)
}

/// For an error from before the handler ran, whatever was on its way to the browser then.
pub fn before_start(error: Error) -> Error {
    if is_fault(&error) { error.progress(NOT_STARTED) } else { error }
}

/// Adds the progress that a handler's error lacks.
pub fn complete(cx: &Context, error: Error) -> Error {
    // In a page, the browser may refuse a step at any point of an action.
    let is_refused_step =
        error.code == Code::BrowserError && cx.tab.opened().and_then(OpenPage::engine).is_some();
    match error.progress.is_none() && (is_fault(&error) || is_refused_step) {
        true if may_have_happened(cx) => error.progress(MAY_HAVE_HAPPENED),
        true => error.progress("nothing was done"),
        false => error,
    }
}

fn may_have_happened(cx: &Context) -> bool {
    match (cx.tab.spec.effect, cx.tab.opened()) {
        (Effect::Reads, _) => false,
        (Effect::Acts, Some(OpenPage::Engine(page))) => page.has_acted(),
        (_, Some(_)) => true,
        (_, None) => !cx.tab.spec.takes_tab_id(),
    }
}

/// Also ends what holds the tab up.
pub async fn overdue(cx: &Context, time_limit: Duration) -> Error {
    let Some(page) = cx.tab.opened().and_then(OpenPage::engine) else {
        return match may_have_happened(cx) {
            true => silent_browser(time_limit)
                .progress(MAY_HAVE_HAPPENED)
                .next_step("Look before you repeat it."),
            false => silent_browser(time_limit).progress("nothing was done"),
        };
    };
    let cause = engine::unstick(&page.tab).await;
    late(time_limit, cause.as_deref()).next_step(match may_have_happened(cx) {
        true if cause.is_none() => {
            "The action may have happened: look at the page before repeating it, or raise \
             browser.timeout_seconds in config.yaml."
        }
        true => "The action may have happened: look at the page before repeating it.",
        false => "Nothing was done. Try again, or raise browser.timeout_seconds in config.yaml.",
    })
}

pub fn silent_browser(time_limit: Duration) -> Error {
    late(time_limit, Some("the browser does not answer")).next_step("Try again.")
}

fn late(time_limit: Duration, cause: Option<&str>) -> Error {
    let cause = cause.map(|cause| format!(": {cause}")).unwrap_or_default();
    Error::new(Code::Timeout, format!("no result within {} s{cause}", time_limit.as_secs()))
}

//! Running a handler within its deadline, and tidying up after it however it ends.

use std::{sync::Arc, time::Duration};

use futures_util::FutureExt;
use serde_json::Value;
use tokio::time::Instant;

use super::{admission::Admitted, after_action, progress, recording, withholding};
use crate::{
    command::{Caller, Context, Outcome, ReplyBuilder, ReplyParts, TabUse, Turn},
    driver::Limits,
    engine::{self, Page},
    journal::Event,
    policy::{Access, Effect, Spec},
    report::Report,
    session::{Acting, OpenPage},
};

/// A command stops waiting this long before its deadline, so that it can say why.
pub const LONGEST_REPORT: Duration = Duration::from_secs(2);

pub async fn perform(
    caller: &Caller,
    turn: Turn,
    spec: Spec,
    Admitted { prepared, permission, acting }: Admitted,
    notices: Vec<String>,
    event: &Event,
) -> (Outcome<Value>, ReplyParts) {
    permission.story.note(|details| details.may_have_acted = acting.is_some() || spec.only_carries);
    let (began, user_time) = (Instant::now(), &caller.front().user_time);
    let time_limit = prepared.time_limit(caller.config().browser.timeout());
    let deadline = user_time.deadline(time_limit);
    let limits = Limits {
        give_up: user_time.deadline(time_limit - (time_limit / 4).min(LONGEST_REPORT)),
        timeout: prepared.timeout,
        approved_page: permission.approved_page.clone(),
    };
    let channel = caller.session.tabs().ok().and_then(|tabs| tabs.browser.channel());
    let channel = channel.filter(|_| spec.access != Access::Session);
    channel.iter().for_each(|channel| channel.show_event(caller.home(), event));
    let reply = ReplyBuilder::new(
        caller,
        ReplyParts {
            report: Report { notices, ..Report::default() },
            has_run_script: spec.effect == Effect::Scripts,
            is_secret: spec.has_secret_reply,
            browser: channel.map(|channel| channel.link.id.clone()),
            ..ReplyParts::default()
        },
    );
    let mut tab = TabUse::new(caller, &reply, (spec, prepared.tab_id), turn, limits, permission);
    tab.describes_targets = recording::describes_targets(caller, spec);
    let arguments = recording::arguments_of(caller, spec, &prepared.arguments);
    let cx = Arc::new(Context { caller: caller.clone(), tab, reply });
    let mut if_cancelled = TidiesTab(Some(Arc::clone(&cx)), acting);

    let work = async {
        let mut outcome = prepared.run(&cx).await.unwrap_or_else(Outcome::from);
        after_action::gather(&cx, began, &mut outcome).boxed().await;
        Outcome { error: outcome.error.map(|error| progress::complete(&cx, error)), ..outcome }
    };
    let mut outcome = match deadline.run(cx.tab.load_guard.accompany(work.boxed())).await {
        Some(outcome) => outcome,
        None => progress::overdue(&cx, time_limit).await.into(),
    };
    if let Some(page) = cx.tab.opened().and_then(OpenPage::engine) {
        engine::finish(page, outcome.error.is_some()).await;
        cx.reply.parts().report.notices.extend(page.tab.take_notices());
    }
    if_cancelled.0 = None;
    name_element(&cx);
    let mut parts = std::mem::take(&mut *cx.reply.parts());
    // Each step of a batch has had a guard of its own.
    if spec.access != Access::Session {
        withholding::conclude(&cx.tab.load_guard, spec, &mut outcome, &mut parts);
    }
    if let Some(arguments) = arguments {
        recording::record(caller, spec, arguments, &outcome, &parts).boxed().await;
    }
    (outcome, parts)
}

/// Has the card name what the command found. One for several fields lists those instead.
fn name_element(cx: &Context) {
    let Some(node) = cx.tab.opened().and_then(OpenPage::engine).and_then(Page::first_found) else {
        return;
    };
    let element = cx.caller.masks().mask(&node.plain_label(cx.refs()));
    cx.story().note(|details| details.element = Some(element).filter(|_| details.values.len() < 2));
}

/// When a command is cancelled, stops the load or script that it left holding its tab, and undoes
/// what it switched on.
struct TidiesTab(Option<Arc<Context>>, Option<Acting>);

impl Drop for TidiesTab {
    fn drop(&mut self) {
        let Some(cx) = self.0.take() else { return };
        name_element(&cx);
        // The context keeps the command's place, so the next command waits for this. So does a person.
        let acting = self.1.take();
        tokio::spawn(async move {
            let _acting = acting;
            if let Some(page) = cx.tab.opened() {
                page.driver().wind_down(cx.tab.spec.access != Access::Tab).await;
            }
        });
    }
}

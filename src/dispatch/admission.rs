//! What comes before a handler runs: the pause, its turn, the browser, and the gate.

use std::{sync::Arc, time::Duration};

use serde_json::Value;

use super::progress;
use crate::{
    approval::Permission,
    base::{
        error::{Code, Error, Result},
        options::BrowserChoice,
        tabs::tab_closed,
    },
    command::{Caller, Prepared, tab_is_busy},
    journal::{Story, WaitsFor},
    policy::{Access, Effect, Spec},
    report::text::one_line,
    session::{Acting, QueuePlace},
};

/// Covers the wait for an extension to connect, after which the error says why none has.
const LEAST_TIME_TO_REACH: Duration = Duration::from_secs(8);

pub struct Admitted {
    pub prepared: Prepared,
    pub permission: Permission,
    pub acting: Option<Acting>,
}

/// What was started again goes into `notices`, to be told even if the call is then refused.
/// `given` is the arguments as the caller wrote them.
pub async fn admit(
    caller: &Caller,
    (place, story): (&QueuePlace, &Arc<Story>),
    spec: Spec,
    given: &Value,
    prepared: Prepared,
    notices: &mut Vec<String>,
) -> Result<Admitted> {
    let (gate, moves) = (&caller.gate, caller.session.control.moves());
    take_turn(caller, (place, story), spec, &prepared).await?;
    let current = || place.current().map(|current| current.id);
    let mut screened =
        gate.screen(spec, prepared.facts(spec, &gate.skill), given, &prepared.arguments)?;
    let warnings: Vec<_> =
        screened.warnings.iter().map(|warning| format!("warning: {}", one_line(warning))).collect();
    let permission = in_time(caller, async {
        if spec.access != Access::Session {
            reach_browser(caller, spec, notices).await?;
        }
        if spec.takes_tab_id() && prepared.tab_id.is_none() {
            let presumed = current();
            check_current_tab(caller, place)?;
            if current() != presumed {
                take_turn(caller, (place, story), spec, &prepared).await?;
            }
        }
        screened.presume_tab(current());
        let permission = Permission::obtain(gate, story, spec, &prepared.arguments, screened).await;
        permission.map_err(|refusal| refusal.progress("not done"))
    });
    let permission = permission.await.map_err(progress::before_start)?;
    let acting = begin_work(caller, story, spec).await?;
    if spec.gives_way() {
        notices.extend(caller.session.take_persons_work().await);
        check_unmoved(caller, spec, moves)?;
    }
    notices.splice(..0, warnings);
    Ok(Admitted { prepared, permission, acting })
}

/// The user may have paused the session, or taken control, while they were asked.
async fn begin_work(caller: &Caller, story: &Story, spec: Spec) -> Result<Option<Acting>> {
    let asker = &caller.gate.asker;
    loop {
        asker.until_free(story, spec.gives_way()).await?;
        if !spec.gives_way() || spec.effect == Effect::Reads {
            return Ok(None);
        }
        if let Some(acting) = caller.session.control.try_to_act() {
            asker.questions.forget_answered_handover(&caller.session);
            return Ok(Some(acting));
        }
    }
}

/// An action that has waited for a person was not meant for the page that they went to.
fn check_unmoved(caller: &Caller, spec: Spec, earlier_moves: u64) -> Result<()> {
    let uses_page = matches!(spec.effect, Effect::Acts | Effect::Scripts) && !spec.leaves_page;
    if !uses_page || caller.session.control.moves() == earlier_moves {
        return Ok(());
    }
    Err(Error::new(Code::PageChanged, "the user went to another page while this waited")
        .progress("not started")
        .next_step("Look at the page, and call it again if you still mean it."))
}

async fn take_turn(
    caller: &Caller,
    (place, story): (&QueuePlace, &Story),
    spec: Spec,
    prepared: &Prepared,
) -> Result<()> {
    let tab = || {
        prepared
            .tab_id
            .or(place.current().map(|current| current.id))
            .filter(|_| spec.takes_tab_id())
    };
    let has_dialog = |tab| caller.session.tabs().is_ok_and(|tabs| tabs.has_dialog(tab));
    let (asker, patience) = (&caller.gate.asker, caller.config().browser.timeout());
    loop {
        if asker.hold_up(spec.gives_way()).is_some() {
            place.note_waiting();
            let named = asker.name_element(story, tab(), &prepared.arguments);
            tokio::join!(asker.until_free(story, spec.gives_way()), named).0?;
        }
        let stop_clock = |time| (caller.front().wait_for_user(time), story.wait(WaitsFor::Turn));
        if !place.until_turn(tab, has_dialog, patience, stop_clock).await {
            return Err(tab_is_busy());
        }
        if asker.hold_up(spec.gives_way()).is_none() {
            return Ok(());
        }
    }
}

/// A command that has waited for a tab must not act in the one that took its place.
fn check_current_tab(caller: &Caller, place: &QueuePlace) -> Result<()> {
    let tabs = caller.session.tabs()?;
    match place.current() {
        Some(current) if tabs.has(current.id) => {}
        Some(current) if current.has_waited => return Err(tab_closed(current.id)),
        _ => place.follow(tabs.current()),
    }
    Ok(())
}

async fn reach_browser(caller: &Caller, spec: Spec, restarts: &mut Vec<String>) -> Result<()> {
    let (session, is_managed) =
        (&caller.session, caller.browser.placement.browser == BrowserChoice::Managed);
    let has_new_rules = session.request_rules.configure(caller.gate.request_settings()?);
    if !(spec.access == Access::Running && is_managed) {
        restarts.extend(session.ensure_browser(&caller.browser).await?);
    }
    restarts.extend(session.take_restarts(&caller.browser.placement));
    let Ok(tabs) = session.tabs() else { return Ok(()) };
    restarts.extend(tabs.take_news());
    if has_new_rules {
        tabs.follow_rules().await?;
    }
    tabs.browser.hold_hosts(&caller.browser.hosts).await
}

/// A browser of ours is ended if it freezes. The user's is not, so it is waited for only so long.
async fn in_time<T>(caller: &Caller, work: impl Future<Output = Result<T>>) -> Result<T> {
    if !caller.browser.placement.browser.is_extension() {
        return work.await;
    }
    let limit = caller.config().browser.timeout().max(LEAST_TIME_TO_REACH);
    let done = caller.front().user_time.deadline(limit).run(work).await;
    done.unwrap_or_else(|| Err(progress::silent_browser(limit)))
}

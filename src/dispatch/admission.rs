//! What comes before a handler runs: the pause, its turn, the browser, and the gate.

use std::time::Duration;

use serde_json::Value;

use super::progress;
use crate::{
    approval::Permission,
    base::{error::Result, options::BrowserChoice, tabs::tab_closed},
    command::{Caller, Prepared, tab_is_busy},
    policy::{Access, Spec},
    report::text::one_line,
    session::{QueuePlace, RunState},
};

/// Covers the wait for an extension to connect, after which the error says why none has.
const LEAST_TIME_TO_REACH: Duration = Duration::from_secs(8);

pub struct Admitted {
    pub prepared: Prepared,
    pub permission: Permission,
}

/// What was started again goes into `notices`, to be told even if the call is then refused.
/// `given` is the arguments as the caller wrote them.
pub async fn admit(
    caller: &Caller,
    place: &QueuePlace,
    spec: Spec,
    given: &Value,
    prepared: Prepared,
    notices: &mut Vec<String>,
) -> Result<Admitted> {
    let gate = &caller.gate;
    take_turn(caller, place, spec, &prepared).await?;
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
                take_turn(caller, place, spec, &prepared).await?;
            }
        }
        screened.presume_tab(current());
        let permission = Permission::obtain(gate, spec, &prepared.arguments, screened).await;
        permission.map_err(|refusal| refusal.progress("not done"))
    });
    let permission = permission.await.map_err(progress::before_start)?;
    // The user may have paused the session while they were asked.
    gate.asker.until_resumed().await?;
    notices.splice(..0, warnings);
    Ok(Admitted { prepared, permission })
}

async fn take_turn(
    caller: &Caller,
    place: &QueuePlace,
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
    let patience = caller.config().browser.timeout();
    loop {
        if caller.gate.asker.until_resumed().await? {
            place.note_waiting();
        }
        if !place
            .until_turn(tab, has_dialog, patience, |time| caller.front().wait_for_user(time))
            .await
        {
            return Err(tab_is_busy());
        }
        if caller.session.run_state() != RunState::Paused {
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
    if !(spec.access == Access::Running && is_managed) {
        restarts.extend(session.ensure_browser(&caller.browser).await?);
    }
    restarts.extend(session.take_restarts(&caller.browser.placement));
    let Ok(tabs) = session.tabs() else { return Ok(()) };
    restarts.extend(tabs.take_news());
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

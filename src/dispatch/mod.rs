//! The one path of every command, from any front or batch: take a place, record, wait, check, run,
//! report. It is given the catalog, and does not know how any command works.

mod admission;
mod after_action;
mod foxxycode;
mod intent;
mod perform;
mod progress;
pub mod recording;
mod reply;
mod vision;
mod withholding;

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use futures_util::FutureExt;
use serde_json::Value;

use self::{
    admission::admit,
    intent::{LONGEST_RECORDED, ending, intent},
    perform::perform,
    reply::file_name,
};
use crate::{
    base::{
        error::{Code, Error, Result},
        options::Toolset,
        tabs::stopped_by_user,
    },
    command::{Caller, Catalog, Entry, Outcome, Prepared, ReplyParts, Turn},
    journal::{Ending, OpenEntry},
    policy::Spec,
    report::{
        Report,
        text::{clip, lines},
    },
    session::{QueuePlace, RunState},
};

pub use after_action::download_lines;
pub use perform::LONGEST_REPORT;
pub use progress::{MAY_HAVE_HAPPENED, NOT_STARTED};
pub use reply::{Failure, Reply};

/// What a call may take beside its command: starting a browser, a view, a screenshot.
const OVERHEAD: Duration = Duration::from_secs(20);

/// Records a call, and gives it its place in the queue, before it returns. Dropping the future
/// cancels the command.
pub fn accept(
    mut caller: Caller,
    command: &str,
    arguments: Value,
) -> Result<impl Future<Output = Reply> + use<>> {
    // Under Wolffish's name it takes a value before a label, whichever tools are listed.
    if command == "ext_select" && caller.style.tools != Toolset::Foxxycode {
        caller.style.tools = Toolset::Wolffish;
    }
    let in_use = caller.session.in_use();
    let (entry, arguments) = caller.catalog.resolve(&caller, command, arguments)?;
    let record = begin_record(&caller, entry, &arguments)?;
    let prepared = entry.prepare(arguments.clone());
    let claim = prepared.as_ref().map(|prepared| prepared.claim(entry.spec)).unwrap_or_default();
    let place = Arc::new(caller.session.join_queue(claim, caller.front().user_time.clone()));
    Ok(async move {
        let _in_use = in_use;
        let turn = Turn { place: Arc::clone(&place), is_step: false };
        let (outcome, parts) = run(&caller, turn, entry, (&arguments, prepared), &record).await;
        let masks = caller.masks();
        let (ending, is_secret, has_run_script) =
            (ending(&masks, &outcome, &parts, entry.spec), parts.is_secret, parts.has_run_script);
        let (mut reply, screenshot) =
            reply::compose(&caller, &place, entry.spec, &arguments, outcome, parts).boxed().await;
        let recorded = (!is_secret).then(|| clip(&masks.mask(&reply.text), LONGEST_RECORDED));
        // A script gets the passwords that the agent typed itself, if it asks for them.
        reply.mask(&if has_run_script { masks.without_passwords() } else { masks });
        if let Err(error) = caller.session.store_counters() {
            tracing::warn!(%error, "the session's counters were not stored");
        }
        record.end(Ending { reply: recorded, screenshot, ..ending });
        reply
    })
}

/// Runs one step of a batch, in the batch's place. The batch words the reply.
pub async fn run_step(
    caller: &Caller,
    place: &Arc<QueuePlace>,
    entry: &Entry,
    arguments: Value,
) -> (Outcome<Value>, ReplyParts) {
    let record = match begin_record(caller, entry, &arguments) {
        Ok(record) => record,
        Err(error) => return (error.into(), ReplyParts::default()),
    };
    let prepared = entry.prepare(arguments.clone());
    let chooses = prepared.as_ref().is_ok_and(|prepared| prepared.claim(entry.spec).chooses);
    let turn = Turn { place: Arc::clone(place), is_step: true };
    let (outcome, parts) = run(caller, turn, entry, (&arguments, prepared), &record).await;
    let screenshot = parts.shots.first().map(|shot| shot.path.clone());
    let screenshot = screenshot.or_else(|| vision::picture_of_step(caller, entry.spec, &parts));
    if chooses {
        place.follow(None);
    }
    place.end_step();
    let failure = outcome.error.as_ref().map(Error::to_string).unwrap_or_default();
    let masks = caller.masks();
    // A batch's reply has the changes of all its steps. A flow's has none, so its cards do.
    let changes =
        caller.is_replaying.then(|| lines(parts.report.changes.lines(&caller.session.refs)));
    record.end(Ending {
        reply: (!parts.is_secret).then(|| {
            clip(
                &masks.mask(&lines([&failure, &outcome.text, &changes.unwrap_or_default()])),
                LONGEST_RECORDED,
            )
        }),
        screenshot: screenshot.as_deref().and_then(file_name),
        ..ending(&masks, &outcome, &parts, entry.spec)
    });
    (outcome, parts)
}

fn begin_record(caller: &Caller, entry: &Entry, arguments: &Value) -> Result<OpenEntry> {
    let is_in_users = caller.browser.placement.browser.is_extension();
    let browser = caller.session.bound_browser().filter(|_| is_in_users);
    caller.session.journal.begin(&intent(entry, arguments), browser)
}

/// A time by which a call has ended unless the hub itself is stuck.
pub fn longest_time(
    catalog: &Catalog,
    command: &str,
    arguments: Value,
    usual: Duration,
) -> Duration {
    let prepared = catalog.lookup(command).and_then(|entry| entry.prepare(arguments));
    prepared.map_or(usual, |prepared| prepared.time_limit(usual)) + usual + OVERHEAD
}

/// Runs a command. A navigation whose tab had to be replaced to end its page goes on in the new one.
async fn run(
    caller: &Caller,
    turn: Turn,
    entry: &Entry,
    (given, prepared): (&Value, Result<Prepared>),
    record: &OpenEntry,
) -> (Outcome<Value>, ReplyParts) {
    let spec = entry.spec;
    let named = prepared.as_ref().ok().and_then(|prepared| prepared.tab_id);
    let (outcome, parts) = run_once(caller, turn.clone(), spec, (given, prepared), record).await;
    let has_lost_tab = outcome.error.as_ref().is_some_and(|error| error.code == Code::TabClosed);
    let successor = |tab| Some((tab, caller.session.tabs().ok()?.successor_of(tab)?));
    let lost_tab =
        parts.own_tab.filter(|_| has_lost_tab && spec.leaves_page && !spec.urls.is_empty());
    let Some((earlier, tab)) = lost_tab.and_then(successor) else { return (outcome, parts) };

    let mut given = given.clone();
    match given.as_object_mut().filter(|_| named.is_some()) {
        Some(given) => _ = given.insert("tabId".into(), tab.into()),
        None => turn.place.follow(Some(tab)),
    }
    let prepared = entry.prepare(given.clone());
    let (outcome, mut parts) = run_once(caller, turn, spec, (&given, prepared), record).await;
    let notice =
        format!("tab: its page did not answer, and was ended; tab {earlier} is now tab {tab}");
    parts.report.notices.insert(0, notice);
    (outcome, parts)
}

/// Gives way to a stop at any point. Its parts are boxed, since their state is large, and within a
/// batch would overflow a thread's stack.
async fn run_once(
    caller: &Caller,
    turn: Turn,
    spec: Spec,
    (given, prepared): (&Value, Result<Prepared>),
    record: &OpenEntry,
) -> (Outcome<Value>, ReplyParts) {
    let mut run_state = caller.session.watch_run_state();
    let stopped = async { _ = run_state.wait_for(|now| *now == RunState::Stopped).await };
    let OpenEntry { event, story, .. } = record;
    let has_begun = AtomicBool::new(false);
    let mut notices = Vec::new();
    let work = async {
        let admitted = admit(caller, (&turn.place, story), spec, given, prepared?, &mut notices)
            .boxed()
            .await?;
        has_begun.store(true, Ordering::Relaxed);
        tracing::debug!(id = %event.short_id(), "has its turn");
        Ok(perform(caller, turn, spec, admitted, std::mem::take(&mut notices), event).boxed().await)
    };
    let done = tokio::select! {
        biased;
        () = stopped, if !spec.is_harmless() => {
            let has_begun = has_begun.load(Ordering::Relaxed);
            Err(Error { progress: has_begun.then(|| MAY_HAVE_HAPPENED.into()), ..stopped_by_user() })
        }
        done = work => done,
    };
    done.unwrap_or_else(|error| {
        (
            error.into(),
            ReplyParts { report: Report { notices, ..Report::default() }, ..ReplyParts::default() },
        )
    })
}

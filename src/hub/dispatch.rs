//! The one path of every command, from any front or batch: record, check, run, report.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use futures_util::FutureExt;
use serde_json::{Map, Value};
use tokio::time::timeout;

use super::{
    Escort, Reply, Standing, aftermath,
    gate::{self, Pass},
    progress, reply,
};
use crate::{
    browser::stopped_by_user,
    commands::{
        Access, Caller, Context, Effect, Entry, Gathered, Outcome, Prepared, lookup, resolve,
    },
    engine::Limits,
    error::{Code, Error, Result},
    journal::{Ending, Event, Intent},
    options::BrowserChoice,
    policy::Masks,
    report::text::{clip, lines, one_line},
};

/// What a call may take beside its command: starting a browser, a view, a screenshot.
const OVERHEAD: Duration = Duration::from_secs(20);
/// Covers the wait for an extension to connect, after which the error says why none has.
const LEAST_TIME_TO_REACH: Duration = Duration::from_secs(8);
/// A command stops waiting this long before its deadline, so that it can say why.
pub const LONGEST_REPORT: Duration = Duration::from_secs(2);
const LONGEST_RECORDED: usize = 4000;

pub async fn call(caller: &Caller, command: &str, arguments: Value) -> Reply {
    let session = &caller.session;
    let _in_use = session.in_use();
    let record = resolve(caller, command, arguments).and_then(|(entry, arguments)| {
        Ok((entry, session.journal.begin(&intent(entry, &arguments))?, arguments))
    });
    let (entry, record, arguments) = match record {
        Ok(recorded) => recorded,
        Err(error) => return error.into(),
    };
    let (outcome, gathered) = run(caller, entry, arguments.clone(), &record.event).await;
    let masks = caller.session.masks_with_secrets(&caller.peers.home);
    let ending = ending(&masks, &outcome, &gathered);
    let is_secret = gathered.is_secret;
    let has_run_script = gathered.has_run_script;
    let (mut reply, screenshot) =
        reply::compose(caller, entry, &arguments, outcome, gathered).boxed().await;
    let recorded = (!is_secret).then(|| clip(&masks.mask(&reply.text), LONGEST_RECORDED));
    // A script gets the passwords that the agent typed itself, if it asks for them.
    reply.mask(&if has_run_script { masks.without_passwords() } else { masks });
    if let Err(error) = session.store(|_| {}) {
        tracing::warn!(%error, "the session's counters were not stored");
    }
    record.end(Ending { reply: recorded, screenshot, ..ending });
    reply
}

/// Runs one step of a batch. The batch words the reply.
pub async fn run_step(
    caller: &Caller,
    entry: &Entry,
    arguments: Value,
) -> (Outcome<Value>, Gathered) {
    let record = match caller.session.journal.begin(&intent(entry, &arguments)) {
        Ok(record) => record,
        Err(error) => return (error.into(), Gathered::default()),
    };
    let (outcome, gathered) = run(caller, entry, arguments, &record.event).await;
    let failure = outcome.error.as_ref().map(Error::to_string).unwrap_or_default();
    let masks = caller.session.masks_with_secrets(&caller.peers.home);
    record.end(Ending {
        reply: (!gathered.is_secret)
            .then(|| clip(&masks.mask(&lines([&failure, &outcome.text])), LONGEST_RECORDED)),
        screenshot: gathered.shots.first().and_then(|shot| reply::file_name(&shot.path)),
        ..ending(&masks, &outcome, &gathered)
    });
    (outcome, gathered)
}

fn ending(masks: &Masks, outcome: &Outcome<Value>, gathered: &Gathered) -> Ending {
    Ending {
        error: outcome.error.as_ref().map(|error| error.code),
        url: gathered.url().map(|url| masks.mask(&url)),
        browser: gathered.browser.clone(),
        ..Ending::default()
    }
}

/// A time by which a call has ended unless the hub itself is stuck.
pub fn longest_time(command: &str, arguments: Value, usual: Duration) -> Duration {
    let prepared = lookup(command).and_then(|entry| entry.prepare(arguments));
    prepared.map_or(usual, |prepared| prepared.time_limit(usual)) + usual + OVERHEAD
}

/// Waits out a pause, and gives way to a stop. Its parts are boxed, since their state is large, and
/// within a batch would overflow a thread's stack.
async fn run(
    caller: &Caller,
    entry: &Entry,
    arguments: Value,
    event: &Event,
) -> (Outcome<Value>, Gathered) {
    let mut standing = caller.session.watch_standing();
    let stopped = async { _ = standing.wait_for(|now| *now == Standing::Stopped).await };
    let is_harmless = entry.spec.access == Access::Session && entry.spec.effect == Effect::Reads;
    let has_begun = AtomicBool::new(false);
    let mut restarts = Vec::new();
    let work = async {
        until_resumed(caller).await?;
        let mut admitted = admit(caller, entry, arguments, &mut restarts).boxed().await?;
        // The user may have paused the session while they were asked.
        until_resumed(caller).await?;
        has_begun.store(true, Ordering::Relaxed);
        admitted.notices.append(&mut restarts);
        Ok(perform(caller, entry, admitted, event).boxed().await)
    };
    let done = tokio::select! {
        biased;
        () = stopped, if !is_harmless => {
            let has_begun = has_begun.load(Ordering::Relaxed);
            Err(Error { progress: has_begun.then(|| progress::MAY_HAVE_HAPPENED.into()), ..stopped_by_user() })
        }
        done = work => done,
    };
    done.unwrap_or_else(|error| {
        let mut gathered = Gathered::default();
        gathered.report.notices = restarts;
        (error.into(), gathered)
    })
}

pub async fn until_resumed(caller: &Caller) -> Result<()> {
    if caller.session.standing() != Standing::Paused {
        return Ok(());
    }
    let (patience, mut standing) =
        (caller.config.approvals.timeout(), caller.session.watch_standing());
    let _waiting = caller.front.wait_for_user(patience);
    match timeout(patience, standing.wait_for(|now| *now == Standing::Running)).await {
        Ok(_) => Ok(()),
        Err(_) => Err(Error::new(Code::Paused, "the user has paused this session")
            .progress("not started")
            .next_step("Call it again, and it waits for them to resume.")),
    }
}

struct Admitted {
    prepared: Prepared,
    pass: Pass,
    notices: Vec<String>,
}

async fn perform(
    caller: &Caller,
    entry: &Entry,
    Admitted { prepared, pass, notices }: Admitted,
    event: &Event,
) -> (Outcome<Value>, Gathered) {
    let time_limit = prepared.time_limit(caller.config.browser.timeout());
    let time_to_report = (time_limit / 4).min(LONGEST_REPORT);
    let deadline = caller.front.user_time.deadline(time_limit);
    let give_up = caller.front.user_time.deadline(time_limit - time_to_report);
    let limits = Limits { give_up, patience: prepared.patience() };
    let escort = Escort::new(pass);
    let cx = Arc::new(Context::new(caller.clone(), entry.spec, &prepared, limits, escort));
    let mut cancellation = FreesTab(Some(Arc::clone(&cx)));
    let channel = caller.session.tabs().ok().and_then(|tabs| tabs.browser.channel());
    let channel = channel.filter(|_| entry.spec.access != Access::Session);
    {
        let mut gathered = cx.gathered.lock();
        gathered.report.notices = notices;
        gathered.has_run_script = entry.spec.effect == Effect::Scripts;
        gathered.is_secret = entry.spec.has_secret_reply;
        gathered.browser = channel.as_ref().map(|channel| channel.link.id.clone());
    }
    if let Some(channel) = channel {
        channel.show_event(&caller.peers.home, event);
    }

    let work = async {
        let mut outcome = prepared.run(&cx).await.unwrap_or_else(Outcome::from);
        aftermath::gather(&cx, entry.spec, &mut outcome).await;
        Outcome { error: outcome.error.map(|error| progress::complete(&cx, error)), ..outcome }
    };
    let mut outcome = match deadline.run(cx.escort.accompany(work.boxed())).await {
        Some(outcome) => outcome,
        None => progress::overdue(&cx, time_limit).await.into(),
    };
    cancellation.0 = None;
    let mut gathered = std::mem::take(&mut *cx.gathered.lock());
    gathered
        .report
        .notices
        .extend(cx.page_in_use().iter().flat_map(|page| page.tab.take_notices()));
    // Each step of a batch has had an escort of its own.
    if entry.spec.access != Access::Session {
        cx.escort.conclude(entry.spec, &mut outcome, &mut gathered);
    }
    (outcome, gathered)
}

/// When a command is cancelled, stops the load or script that it left holding its tab.
struct FreesTab(Option<Arc<Context>>);

impl Drop for FreesTab {
    fn drop(&mut self) {
        let Some(cx) = self.0.take() else { return };
        // The context keeps the tab's turn, so this cannot stop the next command's work.
        tokio::spawn(async move {
            if let Some(page) = cx.page_in_use() {
                page.tab.unstick().await;
            }
        });
    }
}

/// Checks a call, starts the browser if it needs one, and asks the user if it must. What was
/// started again goes into `restarts`, to be told even if the call is then refused.
async fn admit(
    caller: &Caller,
    entry: &Entry,
    arguments: Value,
    restarts: &mut Vec<String>,
) -> Result<Admitted> {
    let prepared = entry.prepare(arguments.clone())?;
    let screened = gate::screen(caller, entry, &arguments, &prepared)?;
    let notices =
        screened.warnings.iter().map(|warning| format!("warning: {}", one_line(warning))).collect();
    let pass = in_time(caller, async {
        if entry.spec.access != Access::Session {
            reach_browser(caller, entry, restarts).await?;
        }
        let pass = Pass::obtain(caller, entry, &prepared, screened).await;
        pass.map_err(|refusal| refusal.progress("not done"))
    });
    let pass = pass.await.map_err(progress::before_start)?;
    Ok(Admitted { prepared, pass, notices })
}

async fn reach_browser(caller: &Caller, entry: &Entry, restarts: &mut Vec<String>) -> Result<()> {
    let (session, is_managed) = (&caller.session, caller.browser == BrowserChoice::Managed);
    if !(entry.spec.access == Access::Running && is_managed) {
        restarts.extend(session.ensure_browser(caller).await?);
    }
    restarts.extend(session.take_restarts(&caller.placement()));
    let Ok(tabs) = session.tabs() else { return Ok(()) };
    restarts.extend(tabs.take_news());
    tabs.browser.hold_hosts(&caller.hosts).await
}

/// A browser of ours is ended if it freezes. The user's is not, so it is waited for only so long.
async fn in_time<T>(caller: &Caller, work: impl Future<Output = Result<T>>) -> Result<T> {
    if !matches!(caller.browser, BrowserChoice::Extension(_)) {
        return work.await;
    }
    let limit = caller.config.browser.timeout().max(LEAST_TIME_TO_REACH);
    let done = caller.front.user_time.deadline(limit).run(work).await;
    done.unwrap_or_else(|| Err(progress::silent_browser(limit)))
}

/// The journal's first line. It keeps only declared parameters that are not private.
fn intent(entry: &Entry, arguments: &Value) -> Intent {
    let mut params = Map::new();
    for (name, value) in arguments.as_object().into_iter().flatten() {
        let is_kept = entry.parameters["properties"].get(name).is_some()
            && !entry.spec.private.contains(&name.as_str());
        let recorded = match value {
            _ if !is_kept => "[redacted]".into(),
            Value::String(url) if entry.spec.urls.contains(&name.as_str()) => {
                without_password(url).into()
            }
            Value::String(text) => clip(text, LONGEST_RECORDED).into(),
            other => other.clone(),
        };
        params.insert(clip(name, 60), recorded);
    }
    let subject = [
        "url",
        "selector",
        "sourceSelector",
        "key",
        "direction",
        "text",
        "domain",
        "tabId",
        "name",
    ]
    .iter()
    .filter(|name| {
        !entry.spec.private.contains(name) && (**name != "tabId" || !entry.spec.takes_tab_id())
    })
    .find_map(|name| params.get(*name));
    let subject = subject
        .map(|value| value.as_str().map_or_else(|| format!(" {value}"), |text| format!(" {text}")));
    let title = format!("{}{}", entry.spec.title, subject.unwrap_or_default());
    Intent { r#type: entry.spec.event, title, command: entry.full_name(), params }
}

fn without_password(address: &str) -> String {
    let mut url = url::Url::parse(address).ok().filter(|url| url.password().is_some());
    let stripped =
        url.as_mut().and_then(|url| url.set_password(None).ok().map(|()| url.to_string()));
    clip(stripped.as_deref().unwrap_or(address), LONGEST_RECORDED)
}

//! The one path of every command, from any front or batch: record, check, run, report.

use std::{sync::Arc, time::Duration};

use serde_json::{Map, Value};
use tokio::time::{Instant, timeout_at};

use super::{Reply, aftermath, reply};
use crate::{
    commands::{Access, Caller, Context, Entry, Gathered, Outcome, Prepared, lookup},
    engine::Limits,
    error::{Code, Error, Result},
    journal::{Ending, Intent},
    options::Options,
    policy,
    report::text::{clip, lines},
};

/// What a call may take beside its command: starting a browser, a view, a screenshot.
const OVERHEAD: Duration = Duration::from_secs(20);
const LONGEST_RECORDED: usize = 4000;

pub async fn call(caller: &Caller, command: &str, arguments: Value) -> Reply {
    let session = &caller.session;
    let _in_use = session.in_use();
    let record = lookup(command)
        .and_then(|entry| Ok((entry, session.journal.begin(&intent(entry, &arguments))?)));
    let (entry, record) = match record {
        Ok(recorded) => recorded,
        Err(error) => return error.into(),
    };
    let (outcome, gathered) = run(caller, entry, arguments.clone()).await;
    let url = gathered.tab.as_ref().map(|tab| tab.url());
    let (reply, screenshot) = reply::compose(caller, entry, &arguments, outcome, gathered).await;
    if let Err(error) = session.store(Options::default()) {
        tracing::warn!(%error, "the session's counters were not stored");
    }
    let error = reply.error.as_ref().map(|failure| failure.code);
    record.end(Ending { error, url, reply: Some(clip(&reply.text, LONGEST_RECORDED)), screenshot });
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
    let (outcome, gathered) = run(caller, entry, arguments).await;
    let failure = outcome.error.as_ref().map(Error::to_string).unwrap_or_default();
    record.end(Ending {
        error: outcome.error.as_ref().map(|error| error.code),
        url: gathered.tab.as_ref().map(|tab| tab.url()),
        reply: Some(clip(&lines([&failure, &outcome.text]), LONGEST_RECORDED)),
        screenshot: gathered.shots.first().and_then(|shot| reply::file_name(&shot.path)),
    });
    (outcome, gathered)
}

/// A time by which a call has ended unless the hub itself is stuck.
pub fn longest_time(command: &str, arguments: Value, usual: Duration) -> Duration {
    let prepared = lookup(command).and_then(|entry| entry.prepare(arguments));
    prepared.map_or(usual, |prepared| prepared.time_limit(usual)) + usual + OVERHEAD
}

async fn run(caller: &Caller, entry: &Entry, arguments: Value) -> (Outcome<Value>, Gathered) {
    let (prepared, notices) = match admit(caller, entry, arguments).await {
        Ok(admitted) => admitted,
        Err(error) => return (error.into(), Gathered::default()),
    };
    let time_limit = prepared.time_limit(caller.config.browser.timeout());
    let deadline = Instant::now() + time_limit;
    let give_up_at = deadline - (time_limit / 4).min(Duration::from_secs(2));
    let limits = Limits { give_up_at, patience: prepared.patience() };
    let cx = Arc::new(Context::new(caller.clone(), entry.spec, prepared.tab_id, limits));
    let mut cancellation = FreesTab(Some(Arc::clone(&cx)));
    cx.gathered.lock().report.notices = notices;

    let work = async {
        let mut outcome = prepared.run(&cx).await.unwrap_or_else(Outcome::from);
        aftermath::gather(&cx, entry.spec, &mut outcome).await;
        outcome
    };
    let outcome = match timeout_at(deadline, work).await {
        Ok(outcome) => outcome,
        Err(_) => overdue(&cx, time_limit).await.into(),
    };
    cancellation.0 = None;
    let gathered = std::mem::take(&mut *cx.gathered.lock());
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

/// Checks a call, and starts the browser if it needs one. Returns it with any notices.
async fn admit(
    caller: &Caller,
    entry: &Entry,
    arguments: Value,
) -> Result<(Prepared, Vec<String>)> {
    let prepared = entry.prepare(arguments)?;
    let opens_blank_tab =
        |url: &&str| entry.spec.access == Access::Browser && *url == "about:blank";
    let urls = entry.spec.urls.iter().filter_map(|name| prepared.arguments.get(*name)?.as_str());
    for url in urls.filter(|url| !opens_blank_tab(url)) {
        policy::check_url(url, caller.hub_port)?;
    }
    let mut notices = Vec::new();
    if entry.spec.access != Access::Session {
        notices.extend(caller.session.ensure_browser(&caller.config.browser).await?);
        notices.extend(caller.session.tabs()?.take_loss());
    }
    Ok((prepared, notices))
}

async fn overdue(cx: &Context, time_limit: Duration) -> Error {
    let overdue = format!("no result within {} s", time_limit.as_secs());
    let Some(page) = cx.page_in_use() else {
        let is_queued = cx.gathered.lock().tab.is_some();
        let cause = if is_queued {
            "the tab is busy with another command"
        } else {
            "the browser does not answer"
        };
        return Error::new(Code::Timeout, format!("{overdue}: {cause}"))
            .progress("not started")
            .next_step("Try again.");
    };
    let cause = page.tab.unstick().await.map(|cause| format!(": {cause}")).unwrap_or_default();
    let error = Error::new(Code::Timeout, overdue + &cause);
    match page.has_acted() {
        true => {
            error.next_step("The action may have happened: look at the page before repeating it.")
        }
        false => error.next_step("Try again, or raise browser.timeout_seconds in config.yaml."),
    }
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
    let subject = ["url", "selector", "key", "direction", "text", "tabId"]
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

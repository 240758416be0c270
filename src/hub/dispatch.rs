//! The one path of every command, from any front or batch: record, check, run, report.

use std::{sync::Arc, time::Duration};

use serde_json::{Map, Value};
use tokio::time::{Instant, timeout_at};

use super::{Reply, aftermath, reply};
use crate::{
    browser::BLANK,
    commands::{
        Access, Caller, Context, Effect, Entry, Gathered, Outcome, Prepared, lookup, resolve,
    },
    engine::Limits,
    error::{Code, Error, Result},
    journal::{Ending, Event, EventType, Intent},
    options::BrowserChoice,
    policy,
    report::text::{clip, lines},
};

/// What a call may take beside its command: starting a browser, a view, a screenshot.
const OVERHEAD: Duration = Duration::from_secs(20);
const LONGEST_RECORDED: usize = 4000;

pub async fn call(caller: &Caller, command: &str, arguments: Value) -> Reply {
    let session = &caller.session;
    let _in_use = session.in_use();
    let record = resolve(&caller.browser, command, arguments).and_then(|(entry, arguments)| {
        Ok((entry, session.journal.begin(&intent(entry, &arguments))?, arguments))
    });
    let (entry, record, arguments) = match record {
        Ok(recorded) => recorded,
        Err(error) => return error.into(),
    };
    let (outcome, gathered) = run(caller, entry, arguments.clone(), &record.event).await;
    let ending = ending(caller, &outcome, &gathered);
    let is_secret = gathered.is_secret;
    let has_run_script = gathered.has_run_script;
    let (mut reply, screenshot) =
        reply::compose(caller, entry, &arguments, outcome, gathered).await;
    let masked = session.passwords.mask(&reply.text);
    let recorded = (!is_secret).then(|| clip(&masked, LONGEST_RECORDED));
    // A script gets what it asked for: it could spell a password in any way.
    if !has_run_script && !session.passwords.is_empty() {
        reply.text = masked;
        session.passwords.mask_within(&mut reply.data);
        reply
            .error
            .iter_mut()
            .for_each(|error| error.message = session.passwords.mask(&error.message));
    }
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
    record.end(Ending {
        reply: (!gathered.is_secret).then(|| {
            clip(
                &caller.session.passwords.mask(&lines([&failure, &outcome.text])),
                LONGEST_RECORDED,
            )
        }),
        screenshot: gathered.shots.first().and_then(|shot| reply::file_name(&shot.path)),
        ..ending(caller, &outcome, &gathered)
    });
    (outcome, gathered)
}

fn ending(caller: &Caller, outcome: &Outcome<Value>, gathered: &Gathered) -> Ending {
    let error = outcome.error.as_ref().map(|error| error.code);
    Ending {
        error,
        url: gathered.url().map(|url| caller.session.passwords.mask(&url)),
        browser: gathered.browser.clone(),
        ..Ending::default()
    }
}

/// A time by which a call has ended unless the hub itself is stuck.
pub fn longest_time(command: &str, arguments: Value, usual: Duration) -> Duration {
    let prepared = lookup(command).and_then(|entry| entry.prepare(arguments));
    prepared.map_or(usual, |prepared| prepared.time_limit(usual)) + usual + OVERHEAD
}

async fn run(
    caller: &Caller,
    entry: &Entry,
    arguments: Value,
    event: &Event,
) -> (Outcome<Value>, Gathered) {
    let (prepared, notices) = match admit(caller, entry, arguments).await {
        Ok(admitted) => admitted,
        Err(error) => return (error.into(), Gathered::default()),
    };
    let time_limit = prepared.time_limit(caller.config.browser.timeout());
    let deadline = Instant::now() + time_limit;
    let give_up_at = deadline - (time_limit / 4).min(Duration::from_secs(2));
    let limits = Limits { give_up_at, patience: prepared.patience() };
    let cx = Arc::new(Context::new(caller.clone(), entry.spec, &prepared, limits));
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
    let opens_blank_tab = |url: &&str| entry.spec.event == EventType::Tab && *url == BLANK;
    let urls = entry.spec.urls.iter().filter_map(|name| prepared.arguments.get(*name)?.as_str());
    for url in urls.filter(|url| !opens_blank_tab(url)) {
        policy::check_url(url, caller.peers.port())?;
    }
    let mut notices = Vec::new();
    let is_managed = caller.browser == BrowserChoice::Managed;
    if entry.spec.access != Access::Session && !(entry.spec.access == Access::Running && is_managed)
    {
        notices.extend(caller.session.ensure_browser(caller).await?);
        notices.extend(caller.session.tabs()?.take_loss());
    }
    Ok((prepared, notices))
}

async fn overdue(cx: &Context, time_limit: Duration) -> Error {
    let overdue = format!("no result within {} s", time_limit.as_secs());
    let Some(page) = cx.page_in_use() else {
        let is_sent = cx.wire_page_in_use().is_some();
        let is_queued = cx.gathered.lock().tab.is_some();
        let cause = if is_queued {
            "the tab is busy with another command"
        } else {
            "the browser does not answer"
        };
        let error = Error::new(Code::Timeout, format!("{overdue}: {cause}"));
        return match is_sent || !cx.spec.takes_tab_id() {
            true => error.progress("it may have happened").next_step("Look before you repeat it."),
            false => error.progress("not started").next_step("Try again."),
        };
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
    let subject =
        ["url", "selector", "sourceSelector", "key", "direction", "text", "domain", "tabId"]
            .iter()
            .filter(|name| {
                !entry.spec.private.contains(name)
                    && (**name != "tabId" || !entry.spec.takes_tab_id())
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

//! What a Chrome trace says of how a page felt: its web vitals, and its longest tasks.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// These are in microseconds, as a trace's times are.
const LONG_TASK: f64 = 50_000.0;
const GAP_BETWEEN_BURSTS: f64 = 1_000_000.0;
const LONGEST_BURST: f64 = 5_000_000.0;
const MOST_TASKS: usize = 5;

/// Times are in milliseconds.
#[derive(Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Vitals {
    /// Of the last page that was loaded during the trace.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lcp: Option<u64>,
    pub cls: f64,
    /// The slowest interaction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub inp: Option<u64>,
    pub long_tasks: Vec<LongTask>,
}

#[derive(Serialize, JsonSchema)]
pub struct LongTask {
    pub duration: u64,
    /// The function or script that took the most of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Trace {
    trace_events: Vec<Event>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Event {
    name: String,
    pid: i64,
    tid: i64,
    ts: f64,
    dur: f64,
    args: Arguments,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Arguments {
    frame: Value,
    data: Value,
}

/// `frame` is the id of the tab's main frame.
pub fn vitals(trace: &[u8], frame: &str) -> serde_json::Result<Vitals> {
    let mut events = serde_json::from_slice::<Trace>(trace)?.trace_events;
    events.sort_by(|one, other| one.ts.total_cmp(&other.ts));
    let is_own = |event: &&Event| event.args.frame == frame || event.args.data["frame"] == frame;
    let own: Vec<_> = events.iter().filter(is_own).collect();
    let named = |name: &'static str| own.iter().copied().filter(move |event| event.name == name);

    let has_page = |event: &&Event| event.args.data["documentLoaderURL"] != "";
    let load = named("navigationStart").rfind(has_page).map(|event| event.ts);
    let paint = named("largestContentfulPaint::Candidate").next_back().map(|event| event.ts);
    let lcp = paint.zip(load).map(|(paint, load)| paint - load).filter(|time| *time > 0.0);

    let interactions =
        named("EventTiming").filter(|event| event.args.data["interactionId"].as_u64() > Some(0));
    let inp =
        interactions.filter_map(|event| event.args.data["duration"].as_f64()).reduce(f64::max);

    let is_on_its_thread =
        |task: &&Event| own.iter().any(|event| (event.pid, event.tid) == (task.pid, task.tid));
    let mut tasks: Vec<_> = events
        .iter()
        .filter(|event| event.name == "RunTask" && event.dur > LONG_TASK)
        .filter(is_on_its_thread)
        .collect();
    tasks.sort_by(|one, other| other.dur.total_cmp(&one.dur));
    Ok(Vitals {
        lcp: lcp.map(|time| (time / 1000.0).round() as u64),
        cls: layout_shift(named("LayoutShift").filter(|event| Some(event.ts) >= load)),
        inp: inp.map(|time| time.round() as u64),
        long_tasks: tasks.iter().take(MOST_TASKS).map(|task| long_task(task, &events)).collect(),
    })
}

/// The worst burst of the shifts that no input explains.
fn layout_shift<'a>(shifts: impl Iterator<Item = &'a Event>) -> f64 {
    let (mut worst, mut sum, mut first, mut last) = (0.0_f64, 0.0, f64::MIN, f64::MIN);
    for shift in shifts.filter(|shift| shift.args.data["had_recent_input"] != true) {
        if shift.ts - last > GAP_BETWEEN_BURSTS || shift.ts - first > LONGEST_BURST {
            (sum, first) = (0.0, shift.ts);
        }
        sum += shift.args.data["weighted_score_delta"].as_f64().unwrap_or_default();
        (worst, last) = (worst.max(sum), shift.ts);
    }
    (worst * 1000.0).round() / 1000.0
}

fn long_task(task: &Event, events: &[Event]) -> LongTask {
    let is_part = |event: &&Event| {
        ["FunctionCall", "EvaluateScript"].contains(&&*event.name)
            && (event.pid, event.tid) == (task.pid, task.tid)
            && (task.ts..=task.ts + task.dur).contains(&event.ts)
    };
    let longest = events.iter().filter(is_part).max_by(|one, other| one.dur.total_cmp(&other.dur));
    let source = longest.map(|event| &event.args.data).and_then(|data| {
        let url = data["url"].as_str().filter(|url| !url.is_empty())?.split('?').next()?;
        let name = data["functionName"].as_str().unwrap_or_default();
        Some(format!("{name} {url}:{}", data["lineNumber"]).trim().to_owned())
    });
    LongTask { duration: (task.dur / 1000.0).round() as u64, source }
}

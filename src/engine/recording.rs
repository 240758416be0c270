//! Traces and videos of a tab.

use serde_json::json;

use super::tab::Tab;
use crate::{
    base::error::{Code, Error, Result},
    cdp::{protocol::*, stream::read_stream},
};

const LARGEST: usize = 256 << 20;
/// Those that the Performance panel of DevTools needs.
const CATEGORIES: [&str; 10] = [
    "blink.console",
    "blink.user_timing",
    "devtools.timeline",
    "disabled-by-default-devtools.timeline",
    "disabled-by-default-devtools.timeline.frame",
    "disabled-by-default-devtools.timeline.stack",
    "disabled-by-default-v8.cpu_profiler",
    "latencyInfo",
    "loading",
    "v8.execute",
];

pub struct Trace {
    pub json: Vec<u8>,
    pub main_frame: String,
    /// Whether the browser's buffer filled up, so that its end is missing.
    pub is_cut: bool,
}

pub async fn start_trace(tab: &Tab) -> Result<()> {
    check_running(tab.state.borrow().is_tracing, false, "trace")?;
    let trace_config = json!({ "includedCategories": CATEGORIES, "excludedCategories": ["*"] });
    tab.session.call(StartTracing { transfer_mode: "ReturnAsStream", trace_config }).await?;
    tab.state.send_modify(|state| (state.is_tracing, state.ended_trace) = (true, None));
    Ok(())
}

pub async fn stop_trace(tab: &Tab) -> Result<Trace> {
    check_running(tab.state.borrow().is_tracing, true, "trace")?;
    tab.state.send_modify(|state| state.is_tracing = false);
    tab.session.call(EndTracing {}).await?;
    tab.when(|state| state.ended_trace.is_some() || state.closed).await;
    let (mut ended, mut main_frame) = (None, String::new());
    tab.state.send_modify(|state| {
        (ended, main_frame) = (state.ended_trace.take(), state.frames.main_id.clone())
    });
    let Some(TracingComplete { stream: Some(stream), data_loss_occurred }) = ended else {
        return Err(Error::new(Code::BrowserError, "the browser gave no trace"));
    };
    let json = read_stream(&tab.session, stream, "the trace", LARGEST).await?;
    Ok(Trace { json, main_frame, is_cut: data_loss_occurred })
}

pub async fn start_video(tab: &Tab) -> Result<()> {
    check_running(tab.screencast.is_recording(), false, "video")?;
    tab.screencast.start_recording().await.map_err(|error| match error.code {
        Code::BrowserError => error.next_step("An older browser cannot record; Chromium 156 can."),
        _ => error,
    })
}

/// As an MP4.
pub async fn stop_video(tab: &Tab) -> Result<Vec<u8>> {
    check_running(tab.screencast.is_recording(), true, "video")?;
    read_stream(&tab.session, tab.screencast.stop_recording().await?, "the video", LARGEST).await
}

fn check_running(is_running: bool, should_run: bool, what: &str) -> Result<()> {
    if is_running == should_run {
        return Ok(());
    }
    let (state, action) = if is_running { ("a", "stop") } else { ("no", "start") };
    Err(Error::new(Code::BadArgument, format!("{state} {what} is being recorded in this tab"))
        .next_step(format!("Give the action {action}.")))
}

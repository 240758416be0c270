//! Recording a tab: a trace of its work, or a video.

use super::prelude::*;
use crate::{
    documents::{
        trace::{self, Vitals},
        webm,
    },
    engine::{self, Trace as Recorded},
};

pub fn commands() -> Vec<Entry> {
    vec![entry::<Trace>(), entry::<Video>()]
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    Start,
    Stop,
}

/// Record a performance trace of the tab. Its end gives LCP, CLS, INP and the longest tasks.
///
/// Start it, load or use the page, and stop it. The Performance panel of Chrome's DevTools opens the
/// file. A browser records one trace at a time.
#[derive(Deserialize, JsonSchema)]
struct Trace {
    action: Action,
}

#[derive(Default, Serialize, JsonSchema)]
struct Traced {
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    #[serde(flatten)]
    vitals: Option<Vitals>,
}

impl Command for Trace {
    const SPEC: Spec =
        Spec::reads("trace", EventType::Read, "Recorded a trace").access(Access::Turn);
    type Data = Traced;

    async fn run(self, cx: &Context) -> Result<Outcome<Traced>> {
        let tab = &cx.engine().await?.tab;
        if self.action == Action::Start {
            engine::start_trace(tab).await?;
            return Outcome::new(
                "tracing; load or use the page, and then stop it",
                Traced::default(),
            );
        }
        let (Recorded { json, main_frame, is_cut }, masks) =
            (engine::stop_trace(tab).await?, cx.caller.masks());
        let read = move || {
            let json = masks.mask(&String::from_utf8_lossy(&json));
            trace::vitals(json.as_bytes(), &main_frame).map(|vitals| (json, vitals)).ok()
        };
        let read = tokio::task::spawn_blocking(read).await.ok().flatten();
        let (json, vitals) =
            read.ok_or_else(|| Error::new(Code::BrowserError, "the trace cannot be read"))?;
        let path = cx.session().save_file("trace", "json", json.as_bytes())?;
        let cut = if is_cut { "note: the trace was too long, and its end is missing" } else { "" };
        let text = lines([&*in_words(&vitals), cut, &format!("saved: {path}")]);
        Outcome::new(text, Traced { path: Some(path), vitals: Some(vitals) })
    }
}

fn in_words(Vitals { lcp, cls, inp, long_tasks }: &Vitals) -> String {
    let time = |time: &Option<u64>, lack: &str| {
        time.map_or(format!("none ({lack})"), |ms| format!("{ms} ms"))
    };
    let (lcp, inp) = (time(lcp, "no page was loaded and painted"), time(inp, "no click or key"));
    let heading = if long_tasks.is_empty() { "no task took over 50 ms" } else { "longest tasks:" };
    let tasks = long_tasks.iter().map(|task| {
        let source =
            task.source.as_ref().map(|source| format!(" in {}", quote(&clip(source, 160))));
        format!("  {} ms{}", task.duration, source.unwrap_or_default())
    });
    lines([format!("LCP {lcp}, CLS {cls}, INP {inp}"), heading.into()].into_iter().chain(tasks))
}

/// Record a video of the tab, as a WebM file.
///
/// It has no sound, and nothing in it is masked. Stop it before the tab closes, or it is lost.
#[derive(Deserialize, JsonSchema)]
struct Video {
    action: Action,
}

#[derive(Default, Serialize, JsonSchema)]
struct Filmed {
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
}

impl Command for Video {
    const SPEC: Spec =
        Spec::reads("video", EventType::Screenshot, "Recorded a video").access(Access::Turn);
    type Data = Filmed;

    async fn run(self, cx: &Context) -> Result<Outcome<Filmed>> {
        let tab = &cx.engine().await?.tab;
        if self.action == Action::Start {
            engine::start_video(tab).await?;
            return Outcome::new("recording; stop it to get the file", Filmed::default());
        }
        let (video, length) = webm::from_mp4(engine::stop_video(tab).await?)
            .ok_or_else(|| Error::new(Code::BrowserError, "the browser has recorded no picture"))?;
        let path = cx.session().save_file("video", "webm", &video)?;
        Outcome::new(
            format!("recorded {:.1} s\nsaved: {path}", length.as_secs_f32()),
            Filmed { path: Some(path) },
        )
    }
}

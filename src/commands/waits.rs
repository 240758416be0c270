//! Waiting. A wait that runs out is a success with `timedOut`, and its text says so.

use tokio::time::Instant;

use super::prelude::*;
use crate::engine::{self, Condition, Met};

const ELEMENT_TIMEOUT: u32 = 10_000;
const PAGE_TIMEOUT: u32 = 30_000;
const IDLE_TIME: u32 = 500;

pub fn commands() -> Vec<Entry> {
    vec![
        entry::<WaitFor>(),
        entry::<WaitForNavigation>(),
        entry::<WaitForNetworkIdle>(),
        entry::<Wait>(),
        entry::<Humanize>(),
    ]
}

const fn wait_spec(name: &'static str, title: &'static str) -> Spec {
    Spec::reads(name, EventType::Wait, title).access(Access::Turn)
}

fn milliseconds(count: u32) -> Duration {
    Duration::from_millis(count.into())
}

/// Wait for something slow to appear (text=Done) or go, or for a URL. Actions wait by themselves.
///
/// Text counts only when it is visible. Any other selector finds a hidden element too, unless
/// `visible` is set. With `gone` it waits until nothing visible matches.
///
/// `url` is a part of the tab's address. With `*`, which stands for any text, it must reach to the
/// end of the path or address. An address in the query, as in `?next=/orders`, counts only if `url`
/// has a `=`. Beside a selector, both must hold; alone with `gone`, the tab must leave that address.
/// `found` says whether what was waited for came about.
#[derive(Deserialize, JsonSchema)]
struct WaitFor {
    #[schemars(length(min = 1))]
    selector: Option<String>,
    /// Until it is no longer shown
    #[serde(default)]
    gone: bool,
    /// A part of the address; * is any text
    #[schemars(length(min = 1, max = 2000))]
    url: Option<String>,
    /// In ms, default 10000
    timeout: Option<u32>,
    #[serde(default)]
    visible: bool,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
struct Found {
    found: bool,
    elapsed: u64,
    timed_out: bool,
}

impl Command for WaitFor {
    const SPEC: Spec = wait_spec("wait_for", "Waited for").listed();
    type Data = Found;

    fn time_limit(&self, usual: Duration) -> Duration {
        time_to_wait(self.timeout.unwrap_or(ELEMENT_TIMEOUT), usual)
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Found>> {
        let Self { selector, gone, url, timeout, visible } = self;
        let (selector, url) = (selector.as_deref(), url.as_deref());
        if selector.or(url).is_none() {
            return Err(Error::new(Code::BadArgument, "selector is required, or else url"));
        }
        let (page, timeout) = (cx.page().await?, timeout.unwrap_or(ELEMENT_TIMEOUT));
        let (time, began) = (milliseconds(timeout), Instant::now());
        let condition = Condition { selector, visible, gone, url };
        let met = match selector.filter(|_| !gone && url.is_none()) {
            Some(selector) => {
                let node = page.wait_for_element(selector, visible, time).await?;
                node.map_or(Met::No, |node| Met::Found(node.into()))
            }
            None => engine::wait_until(cx.engine().await?, &condition, time).await?,
        };
        let elapsed = began.elapsed().as_millis() as u64;
        let found = !matches!(met, Met::No | Met::Elsewhere);
        let subject = one_line(&clip(selector.or(url).unwrap_or_default(), 200));
        let address = one_line(&clip(&page.url().unwrap_or_default(), 200));
        let late = |state: String| format!("timed out after {timeout} ms: {state}");
        let text = match met {
            Met::Found(node) => format!("found {} after {elapsed} ms", node.label(cx.refs())),
            Met::Gone => format!("gone after {elapsed} ms: {subject}"),
            Met::Absent => format!("gone already: nothing visible matches {subject}"),
            Met::Arrived => format!("at {address} after {elapsed} ms"),
            Met::Elsewhere => late(format!("the tab is at {address}")),
            Met::No if gone => late(format!("{subject} did not go")),
            Met::No => late(format!("{subject} did not appear")),
        };
        Outcome::new(text, Found { found, elapsed, timed_out: !found })
    }
}

/// Wait until the page loads another or changes its URL.
///
/// A navigation that no reply has told of yet counts, so one that is quicker than this call is
/// not missed.
#[derive(Deserialize, JsonSchema)]
struct WaitForNavigation {
    /// In ms, default 30000
    timeout: Option<u32>,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
struct Reached {
    url: String,
    title: String,
    timed_out: bool,
}

impl Command for WaitForNavigation {
    const SPEC: Spec = wait_spec("wait_for_navigation", "Waited for a navigation");
    type Data = Reached;

    fn time_limit(&self, usual: Duration) -> Duration {
        time_to_wait(self.timeout.unwrap_or(PAGE_TIMEOUT), usual)
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Reached>> {
        let timeout = self.timeout.unwrap_or(PAGE_TIMEOUT);
        let (moved, identity) = cx.page().await?.wait_for_navigation(milliseconds(timeout)).await?;
        let text = if moved {
            "the page navigated".into()
        } else {
            format!("timed out after {timeout} ms: the page did not navigate")
        };
        Outcome::new(text, Reached { url: identity.url, title: identity.title, timed_out: !moved })
    }
}

/// Wait until no request has been in flight for a while.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct WaitForNetworkIdle {
    /// In ms, default 30000
    timeout: Option<u32>,
    /// How long the network must be still, in ms, default 500
    idle_time: Option<u32>,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
struct Idle {
    success: bool,
    timed_out: bool,
}

impl Command for WaitForNetworkIdle {
    const SPEC: Spec = wait_spec("wait_for_network_idle", "Waited for the network");
    type Data = Idle;

    fn time_limit(&self, usual: Duration) -> Duration {
        time_to_wait(self.timeout.unwrap_or(PAGE_TIMEOUT), usual)
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Idle>> {
        let timeout = self.timeout.unwrap_or(PAGE_TIMEOUT);
        let quiet = milliseconds(self.idle_time.unwrap_or(IDLE_TIME));
        let is_idle = cx.page().await?.wait_for_network_idle(quiet, milliseconds(timeout)).await?;
        let text = if is_idle {
            "the network is idle".into()
        } else {
            format!("timed out after {timeout} ms: the network is still busy")
        };
        Outcome::new(text, Idle { success: true, timed_out: !is_idle })
    }
}

/// Sleep, or do any of the other waits.
///
/// Without a `type` it waits for the `selector` if there is one, and else sleeps. Its data is
/// that of the wait that it stands for, or `{waited}` for a sleep.
#[derive(Deserialize, JsonSchema)]
struct Wait {
    /// The duration, under any of its three names
    ms: Option<i32>,
    timeout_ms: Option<i32>,
    timeout: Option<i32>,
    /// selector, navigation or network_idle; anything else sleeps
    #[schemars(length(min = 1))]
    r#type: Option<String>,
    #[schemars(length(min = 1))]
    selector: Option<String>,
    #[serde(default)]
    visible: bool,
}

impl Wait {
    fn duration(&self) -> Option<u32> {
        self.timeout_ms.or(self.timeout).or(self.ms).map(|duration| duration.max(0).cast_unsigned())
    }
}

impl Command for Wait {
    const SPEC: Spec = wait_spec("wait", "Waited");
    type Data = Value;

    fn time_limit(&self, usual: Duration) -> Duration {
        time_to_wait(self.duration().unwrap_or(PAGE_TIMEOUT), usual)
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Value>> {
        let timeout = self.duration();
        match (self.r#type.as_deref(), self.selector) {
            (Some("selector") | None, Some(selector)) => WaitFor {
                selector: Some(selector),
                gone: false,
                url: None,
                timeout,
                visible: self.visible,
            }
            .run(cx)
            .await
            .map(Outcome::into_json),
            (Some("selector"), None) => {
                Err(Error::new(Code::BadArgument, "selector is required for type=selector"))
            }
            (Some("navigation"), _) => {
                WaitForNavigation { timeout }.run(cx).await.map(Outcome::into_json)
            }
            (Some("network_idle"), _) => WaitForNetworkIdle { timeout, idle_time: None }
                .run(cx)
                .await
                .map(Outcome::into_json),
            _ => {
                let time = milliseconds(timeout.unwrap_or(0));
                let waited = cx.page().await?.sleep(time).await;
                let waited = waited.as_millis() as u64;
                Outcome::new(format!("waited {waited} ms"), json!({ "waited": waited }))
            }
        }
    }
}

/// Pause as a person might. It does nothing else: Pilotfish does not hide that it is a program.
#[derive(Deserialize, JsonSchema)]
struct Humanize {
    intensity: Option<Intensity>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Intensity {
    Light,
    Moderate,
    Heavy,
}

#[derive(Serialize, JsonSchema)]
struct Paused {
    action: &'static str,
    duration_ms: u32,
}

impl Command for Humanize {
    const SPEC: Spec = Spec::reads("humanize", EventType::Move, "Paused").access(Access::Tab);
    type Data = Paused;

    fn claim(&self, _: Claim) -> Claim {
        Claim::default()
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Paused>> {
        if let Some(id) = cx.tab.named {
            cx.tabs()?.attachment(id).await?;
        }
        let duration_ms = match self.intensity {
            Some(Intensity::Light) => 200,
            Some(Intensity::Moderate) | None => 500,
            Some(Intensity::Heavy) => 1200,
        };
        tokio::time::sleep(milliseconds(duration_ms)).await;
        Outcome::new(
            format!("paused {duration_ms} ms"),
            Paused { action: "random_pause", duration_ms },
        )
    }
}

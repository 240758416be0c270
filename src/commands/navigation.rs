//! Loading pages.

use super::prelude::*;
use crate::browser::TabId;

pub fn commands() -> Vec<Entry> {
    vec![entry::<Navigate>(), entry::<Back>(), entry::<Forward>(), entry::<Reload>()]
}

/// Open an http(s) URL. The reply shows the page, with refs such as @e12 for its controls.
///
/// Waits for the load and for what the page then fetches, for at most 5 s after the document is
/// parsed. An HTTP error with a body is a page like any other; the browser's own error page is a
/// failure.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Navigate {
    #[schemars(length(min = 1))]
    url: String,
    wait_until: Option<WaitUntil>,
    #[serde(default)]
    new_tab: bool,
}

#[derive(Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "lowercase")]
enum WaitUntil {
    Load,
    DomContentLoaded,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Arrived {
    url: String,
    title: String,
    tab_id: TabId,
}

impl Command for Navigate {
    const SPEC: Spec = Spec::acts("navigate", EventType::Navigate, "Navigated to")
        .access(Access::Turn)
        .urls(&["url"])
        .listed();
    type Data = Arrived;

    async fn run(self, cx: &Context) -> Result<Outcome<Arrived>> {
        let page = match self.new_tab {
            true => cx.use_tab(cx.session().tabs()?.open(false).await?).await,
            false => cx.page().await?,
        };
        let until_parsed = self.wait_until == Some(WaitUntil::DomContentLoaded);
        let text = if page.navigate(&self.url, until_parsed).await? {
            cx.session().tabs()?.expect_download().await;
            "that address is a download; the tab is where it was".into()
        } else if self.new_tab {
            format!("navigated in new tab {}", page.tab.id)
        } else {
            "navigated".to_owned()
        };
        let identity = page.identity().await;
        Outcome::new(
            text,
            Arrived { url: identity.url, title: identity.title, tab_id: page.tab.id },
        )
    }
}

/// Go back one page.
#[derive(Deserialize, JsonSchema)]
struct Back {}

impl Command for Back {
    const SPEC: Spec =
        Spec::acts("back", EventType::Navigate, "Went back").access(Access::Turn).listed();
    type Data = Done;

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let went = cx.page().await?.traverse(-1).await?;
        Outcome::done(if went { "went back" } else { "stayed: there is no page to go back to" })
    }
}

/// Go forward one page.
#[derive(Deserialize, JsonSchema)]
struct Forward {}

impl Command for Forward {
    const SPEC: Spec =
        Spec::acts("forward", EventType::Navigate, "Went forward").access(Access::Turn);
    type Data = Done;

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let went = cx.page().await?.traverse(1).await?;
        Outcome::done(if went {
            "went forward"
        } else {
            "stayed: there is no page to go forward to"
        })
    }
}

/// Reload the page.
#[derive(Deserialize, JsonSchema)]
struct Reload {
    /// Bypass the cache
    #[serde(default)]
    hard: bool,
}

impl Command for Reload {
    const SPEC: Spec = Spec::acts("reload", EventType::Navigate, "Reloaded").access(Access::Turn);
    type Data = Done;

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        cx.page().await?.reload(self.hard).await?;
        Outcome::done("reloaded")
    }
}

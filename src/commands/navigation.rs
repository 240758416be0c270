//! Loading pages.

use super::prelude::*;
use crate::{
    base::tabs::{BLANK, TabId},
    driver::{Arrival, Driver, Identity, WaitUntil},
};

pub fn commands() -> Vec<Entry> {
    vec![entry::<Navigate>(), entry::<Back>(), entry::<Forward>(), entry::<Reload>()]
}

/// Open an http(s) URL. The reply shows the page, with refs (@e12) for its controls.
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

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Arrived {
    pub url: String,
    title: String,
    tab_id: TabId,
}

impl Command for Navigate {
    const SPEC: Spec = Spec::acts("navigate", EventType::Navigate, "Navigated to")
        .access(Access::Turn)
        .urls(&["url"])
        .leaves_page()
        .listed();
    type Data = Arrived;

    fn claim(&self, usual: Claim) -> Claim {
        if self.new_tab { Claim::choosing() } else { usual }
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Arrived>> {
        let page = match self.new_tab {
            true => cx.tab.take_new(cx.open_tab(BLANK, false).await?).await?,
            false => cx.page().await?,
        };
        let (arrived, is_download) = load(cx, page, &self.url, self.wait_until).await?;
        let text = match (is_download, self.new_tab) {
            (true, _) => "that address is a download; the tab is where it was".into(),
            (_, true) => format!("navigated in new tab {}", arrived.tab_id),
            _ => "navigated".to_owned(),
        };
        Outcome::new(text, arrived)
    }
}

/// For a command that opens an address in some other way.
pub fn is_like_navigate(facts: &mut Facts) {
    let calls = facts.urls.iter().map(|url| (Navigate::SPEC.name.into(), json!({ "url": url })));
    facts.same_as.extend(calls);
}

/// Loads a URL, and has the reply show it. Also returns whether it turned out to be a download.
pub async fn load(
    cx: &Context,
    page: &dyn Driver,
    url: &str,
    until: Option<WaitUntil>,
) -> Result<(Arrived, bool)> {
    let Arrival { identity: Identity { url, title }, is_download } =
        page.navigate(url, until).await?;
    cx.reply.parts().report.expects_download = is_download;
    Ok((Arrived { url, title, tab_id: page.tab_id() }, is_download))
}

/// Go back one page.
#[derive(Deserialize, JsonSchema)]
struct Back {}

impl Command for Back {
    const SPEC: Spec = Spec::acts("back", EventType::Navigate, "Went back")
        .access(Access::Turn)
        .leaves_page()
        .listed();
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
    const SPEC: Spec = Spec::acts("forward", EventType::Navigate, "Went forward")
        .access(Access::Turn)
        .leaves_page();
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

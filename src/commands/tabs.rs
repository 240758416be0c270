//! The session's tabs.

use super::prelude::*;
use crate::browser::{TabId, TabInfo, unknown_tab};

const BLANK: &str = "about:blank";

pub fn commands() -> Vec<Entry> {
    vec![entry::<TabOpen>(), entry::<TabsList>(), entry::<TabSwitch>(), entry::<TabClose>()]
}

/// Open a tab and make it the current one. Any page command takes a tabId to use another.
#[derive(Deserialize, JsonSchema)]
struct TabOpen {
    #[schemars(length(min = 1))]
    url: Option<String>,
    /// Also show it to the user
    #[serde(default)]
    active: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Opened {
    tab_id: TabId,
    url: String,
}

impl Command for TabOpen {
    const SPEC: Spec = Spec::manages("tab_open", EventType::Tab, "Opened a tab")
        .access(Access::Browser)
        .urls(&["url"])
        .listed();
    type Data = Opened;

    async fn run(self, cx: &Context) -> Result<Outcome<Opened>> {
        let page = cx.use_tab(cx.session().tabs()?.open(self.active).await?).await;
        let text = format!("opened tab {}", page.tab.id);
        if let Some(url) = self.url.filter(|url| url != BLANK) {
            page.navigate(&url, false).await.map_err(|error| error.progress(&text))?;
        }
        Outcome::new(text, Opened { tab_id: page.tab.id, url: page.tab.url() })
    }
}

/// List the open tabs.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TabsList {
    window_id: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
struct TabList {
    tabs: Vec<ListedTab>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ListedTab {
    id: TabId,
    url: String,
    title: String,
    active: bool,
    current: bool,
    pinned: bool,
    window_id: u64,
}

impl Command for TabsList {
    const SPEC: Spec = Spec::reads("tabs_list", EventType::Tab, "Listed the tabs")
        .access(Access::Session)
        .listed();
    type Data = TabList;

    async fn run(self, cx: &Context) -> Result<Outcome<TabList>> {
        let mut listed = Vec::new();
        if let Ok(tabs) = cx.session().tabs() {
            let is_wanted =
                |tab: &TabInfo| self.window_id.is_none_or(|window| window == tab.window_id);
            listed.extend(tabs.list().await?.into_iter().filter(is_wanted).map(|tab| ListedTab {
                active: tabs.is_in_front(tab.id),
                current: tabs.current() == Some(tab.id),
                id: tab.id,
                url: tab.url,
                title: tab.title,
                pinned: tab.pinned,
                window_id: tab.window_id,
            }));
        }
        let line = |tab: &ListedTab| {
            let mark = if tab.current { " (current)" } else { "" };
            format!(
                "tab {} {} {}{mark}",
                tab.id,
                quote(&clip(&tab.title, 80)),
                one_line(&clip(&tab.url, 200))
            )
        };
        let text = match listed.is_empty() {
            true => "no tabs are open".into(),
            false => cx
                .session()
                .cursors
                .show_lines(&listed.iter().map(line).collect::<Vec<_>>(), cx.read_budget(None)),
        };
        Outcome::new(text, TabList { tabs: listed })
    }
}

/// Make a tab the current one, and show it.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TabSwitch {
    /// From browser_tabs_list
    tab_id: TabId,
}

impl Command for TabSwitch {
    const SPEC: Spec = Spec::manages("tab_switch", EventType::Tab, "Switched to tab").listed();
    type Data = Done;

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let tabs = cx.session().tabs().map_err(|_| unknown_tab(self.tab_id))?;
        let page = cx.use_tab(tabs.switch_to(self.tab_id).await?).await;
        // Looking would take the changes away from a command that is running there.
        if page.tab.is_idle() {
            page.report_whole();
        }
        Outcome::done(format!("switched to tab {}", self.tab_id))
    }
}

/// Close a tab.
///
/// If it was the current one, the tab that opened it takes its place, or else the newest.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TabClose {
    /// From browser_tabs_list
    tab_id: TabId,
}

impl Command for TabClose {
    const SPEC: Spec = Spec::manages("tab_close", EventType::Tab, "Closed tab").listed();
    type Data = Done;

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let tabs = cx.session().tabs().map_err(|_| unknown_tab(self.tab_id))?;
        tabs.close(self.tab_id).await?;
        Outcome::done(format!("closed tab {}; {}", self.tab_id, tabs.whereabouts()))
    }
}

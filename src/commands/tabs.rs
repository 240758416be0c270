//! The session's tabs.

use std::sync::Arc;

use super::{
    navigation::{is_like_navigate, load},
    prelude::*,
};
use crate::{
    base::tabs::{BLANK, TabId, WindowId, unknown_tab},
    browser::unknown_window,
    link::Channel,
    policy::is_own_control,
    session::Tabs,
    standalone::check_first_load,
};

pub fn commands() -> Vec<Entry> {
    vec![
        entry::<TabOpen>(),
        entry::<TabsList>(),
        entry::<TabSwitch>(),
        entry::<TabClose>(),
        entry::<TabDuplicate>(),
        entry::<TabMove>(),
    ]
}

/// Splits an address into what a tab is opened with and what is then loaded in it. A tab opens
/// blank so that its load can be watched, which the stock extension cannot do anyway.
pub fn stages<'a>(cx: &Context, url: Option<&'a str>) -> Result<(&'a str, Option<&'a str>)> {
    let is_stock = cx.browser()?.channel().is_some_and(|channel| channel.link.is_stock());
    Ok(if is_stock {
        (url.unwrap_or(BLANK), None)
    } else {
        (BLANK, url.filter(|url| *url != BLANK))
    })
}

/// Checks the address that a tab was opened with. Adds to `text` what could not be checked.
pub async fn check_opened(cx: &Context, id: TabId, url: &str, text: String) -> Result<String> {
    let channel = cx.browser()?.channel().filter(|_| url != BLANK);
    let Some(stock) = channel.as_ref().and_then(Channel::stock) else { return Ok(text) };
    let caveats = check_first_load(stock, id, url).await.map_err(|error| error.progress(&text))?;
    Ok(caveats.iter().fold(text, |text, caveat| format!("{text}\nnote: {caveat}")))
}

/// The session's tabs, if it may use this one.
async fn tabs_with(cx: &Context, id: TabId) -> Result<Arc<Tabs>> {
    let tabs = cx.tabs().map_err(|_| unknown_tab(id))?;
    tabs.attachment(id).await?;
    Ok(tabs)
}

/// Open a tab and make it current. Any page command takes a tabId to use another.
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
    const SPEC: Spec =
        Spec::changes("tab_open", EventType::Tab, "Opened a tab").urls(&["url"]).listed();
    type Data = Opened;

    fn add_facts(&self, facts: &mut Facts) {
        is_like_navigate(facts);
    }

    fn claim(&self, _: Claim) -> Claim {
        Claim::choosing()
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Opened>> {
        let (first, then) = stages(cx, self.url.as_deref())?;
        let tab_id = cx.open_tab(first, self.active).await?;
        let text = check_opened(cx, tab_id, first, format!("opened tab {tab_id}")).await?;
        let url = match then {
            Some(url) => {
                load(cx, cx.tab.take_new(tab_id).await?, url, None)
                    .await
                    .map_err(|error| error.progress(&text))?
                    .0
                    .url
            }
            None => first.into(),
        };
        Outcome::new(text, Opened { tab_id, url })
    }
}

/// List the open tabs.
///
/// In the user's browser their tabs are listed too, and other sessions' are not. `wolffish` marks
/// the session's own.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TabsList {
    window_id: Option<WindowId>,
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
    window_id: WindowId,
    group_id: i64,
    wolffish: bool,
}

impl Command for TabsList {
    const SPEC: Spec = Spec::reads("tabs_list", EventType::Tab, "Listed the tabs")
        .access(Access::Running)
        .listed();
    type Data = TabList;

    async fn run(self, cx: &Context) -> Result<Outcome<TabList>> {
        let mut listed = Vec::new();
        if let Ok(tabs) = cx.tabs() {
            let mut open = tabs.browser.tabs().await?;
            open.retain(|tab| self.window_id.is_none_or(|window| window == tab.window_id));
            // The transcript's address signs its reader in.
            open.retain(|tab| tab.is_own || !is_own_control(&tab.url, cx.caller.peers().port()));
            listed.extend(open.into_iter().map(|tab| ListedTab {
                current: tabs.current() == Some(tab.id),
                id: tab.id,
                url: tab.url,
                title: tab.title,
                active: tab.active,
                pinned: tab.pinned,
                window_id: tab.window_id,
                group_id: tab.group_id.unwrap_or(-1),
                wolffish: tab.is_own,
            }));
        }
        if let Some(id) = self.window_id.filter(|_| listed.is_empty())
            && !super::windows::list(cx).await?.iter().any(|window| window.id == id)
        {
            return Err(unknown_window(id));
        }
        let line = |tab: &ListedTab| {
            let mark = match (tab.current, tab.wolffish, tab.active) {
                (true, ..) => " (current)",
                (_, true, _) => "",
                (.., true) => " (the user's, in front)",
                _ => " (the user's)",
            };
            format!(
                "tab {} {} {}{mark}",
                tab.id,
                quote(&clip(&tab.title, 80)),
                one_line(&clip(&tab.url, 200))
            )
        };
        let text = match listed.is_empty() {
            true => "no tabs are open".into(),
            false => cx.reply.show_lines(&listed.iter().map(line).collect::<Vec<_>>()),
        };
        Outcome::new(text, TabList { tabs: listed })
    }
}

/// Make a tab the current one, and show it.
///
/// One of the user's own tabs is shown, but never becomes the current one: name it by `tabId`.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TabSwitch {
    /// From browser_tabs_list
    tab_id: TabId,
}

impl Command for TabSwitch {
    const SPEC: Spec = Spec::manages("tab_switch", EventType::Tab, "Switched to tab")
        .access(Access::Running)
        .listed();
    type Data = Done;

    fn claim(&self, _: Claim) -> Claim {
        Claim::choosing()
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let (id, tabs) = (self.tab_id, tabs_with(cx, self.tab_id).await?);
        tabs.browser.activate_tab(id).await?;
        if !tabs.make_current(id) {
            let current = tabs.current().map(|_| format!("; {}", tabs.describe_current()));
            return Outcome::done(format!(
                "showed the user's tab {id}; pass its tabId to work in it{}",
                current.unwrap_or_default()
            ));
        }
        // Looking would take the changes away from a command that is running there.
        if let Some(page) = cx.tab.take_if_free(id).await? {
            page.report_whole();
        }
        Outcome::done(format!("switched to tab {id}"))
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
    const SPEC: Spec = Spec::manages("tab_close", EventType::Tab, "Closed tab")
        .access(Access::Running)
        .leaves_page()
        .listed();
    type Data = Done;

    fn claim(&self, usual: Claim) -> Claim {
        Claim { chooses: true, ..usual }
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let tabs = tabs_with(cx, self.tab_id).await?;
        tabs.close(self.tab_id).await?;
        Outcome::done(format!("closed tab {}; {}", self.tab_id, tabs.describe_current()))
    }
}

/// Open a copy of a tab, and make it the current one.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TabDuplicate {
    /// From browser_tabs_list
    tab_id: TabId,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Copied {
    tab_id: TabId,
}

impl Command for TabDuplicate {
    const SPEC: Spec =
        Spec::manages("tab_duplicate", EventType::Tab, "Duplicated tab").access(Access::Running);
    type Data = Copied;

    fn claim(&self, usual: Claim) -> Claim {
        Claim { chooses: true, is_urgent: false, ..usual }
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Copied>> {
        let (original, tabs) = (self.tab_id, tabs_with(cx, self.tab_id).await?);
        let text = |copy| format!("copied tab {original} as tab {copy}, which is now current");
        let copying = async {
            Ok(tabs.browser.duplicate_tab(original).await?.map(|copy| tabs.take_in(copy, true)))
        };
        if let Some(copy) = tabs.making(cx.config().max_tabs(), copying).await? {
            return Outcome::new(text(copy), Copied { tab_id: copy });
        }
        let (url, copy) = (tabs.get(original).await?.url(), cx.open_tab(BLANK, false).await?);
        if url != BLANK {
            load(cx, cx.tab.take_new(copy).await?, &url, None)
                .await
                .map_err(|error| error.progress(text(copy)))?;
        }
        let caveat = "a managed browser loads the same address anew, without the tab's history";
        Outcome::new(noted(text(copy), Some(caveat)), Copied { tab_id: copy })
    }
}

/// Move a tab within its window, or to another.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct TabMove {
    /// From browser_tabs_list
    tab_id: TabId,
    /// From 0; -1 is the end
    #[schemars(range(min = -1))]
    index: i32,
    window_id: Option<WindowId>,
}

impl Command for TabMove {
    const SPEC: Spec =
        Spec::manages("tab_move", EventType::Tab, "Moved tab").access(Access::Running);
    type Data = Done;

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let tabs = tabs_with(cx, self.tab_id).await?;
        let caveat = tabs.browser.move_tab(self.tab_id, self.index, self.window_id).await?;
        Outcome::done_with(format!("moved tab {}", self.tab_id), caveat)
    }
}

//! The browser's windows.

use super::{
    navigation::{is_like_navigate, load},
    prelude::*,
    tabs::{check_opened, stages},
};
use crate::{
    base::tabs::WindowId,
    browser::{Geometry, NewWindow, WindowInfo, unknown_window},
};

pub fn commands() -> Vec<Entry> {
    vec![
        entry::<WindowsList>(),
        entry::<WindowOpen>(),
        entry::<WindowClose>(),
        entry::<WindowResize>(),
    ]
}

pub async fn list(cx: &Context) -> Result<Vec<WindowInfo>> {
    match cx.browser() {
        Ok(browser) => browser.windows().await,
        Err(_) => Ok(Vec::new()),
    }
}

/// List the browser's windows.
#[derive(Deserialize, JsonSchema)]
struct WindowsList {}

#[derive(Serialize, JsonSchema)]
struct Listed {
    windows: Vec<WindowInfo>,
}

impl Command for WindowsList {
    const SPEC: Spec =
        Spec::reads("windows_list", EventType::Tab, "Listed the windows").access(Access::Running);
    type Data = Listed;

    async fn run(self, cx: &Context) -> Result<Outcome<Listed>> {
        let windows = list(cx).await?;
        let line = |WindowInfo { id, focused, tabs, state, .. }: &WindowInfo| {
            format!(
                "window {id}: {}, {}{}",
                count(*tabs, "tab"),
                one_line(state),
                if *focused { ", focused" } else { "" }
            )
        };
        let text = match windows.is_empty() {
            true => "no windows are open".into(),
            false => cx.reply.show_lines(&windows.iter().map(line).collect::<Vec<_>>()),
        };
        Outcome::new(text, Listed { windows })
    }
}

/// Open a window, without the focus. Its tab does not become the current one.
#[derive(Deserialize, JsonSchema)]
struct WindowOpen {
    #[schemars(length(min = 1))]
    url: Option<String>,
    #[serde(default)]
    incognito: bool,
    #[schemars(range(min = 1, max = 10_000))]
    width: Option<u32>,
    #[schemars(range(min = 1, max = 10_000))]
    height: Option<u32>,
}

impl Command for WindowOpen {
    const SPEC: Spec =
        Spec::changes("window_open", EventType::Tab, "Opened a window").urls(&["url"]);
    type Data = NewWindow;

    fn add_facts(&self, facts: &mut Facts) {
        is_like_navigate(facts);
    }

    async fn run(self, cx: &Context) -> Result<Outcome<NewWindow>> {
        let (tabs, (first, then)) = (cx.tabs()?, stages(cx, self.url.as_deref())?);
        let size = Geometry { width: self.width, height: self.height, ..Geometry::default() };
        let opening = async {
            let window = tabs.browser.open_window(first, self.incognito, size).await?;
            Ok(NewWindow { tab_id: window.tab_id.map(|id| tabs.take_in(id, false)), ..window })
        };
        let window = tabs.making(cx.config().max_tabs(), opening).await?;
        let tab = window.tab_id.map(|id| format!(" with tab {id}; pass that tabId to work in it"));
        let mut text = format!("opened window {}{}", window.window_id, tab.unwrap_or_default());
        if let Some(id) = window.tab_id {
            text = check_opened(cx, id, first, text).await?;
        }
        if let (Some(id), Some(url)) = (window.tab_id, then) {
            load(cx, cx.tab.take_new(id).await?, url, None)
                .await
                .map_err(|error| error.progress(&text))?;
        }
        Outcome::new(text, window)
    }
}

/// Close a window with all its tabs.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct WindowClose {
    window_id: WindowId,
}

impl Command for WindowClose {
    const SPEC: Spec = Spec::manages("window_close", EventType::Tab, "Closed a window")
        .access(Access::Running)
        .leaves_page();
    type Data = Done;

    fn add_facts(&self, facts: &mut Facts) {
        facts.closed_window = Some(self.window_id);
    }

    fn claim(&self, _: Claim) -> Claim {
        Claim::closing()
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let tabs = cx.tabs().map_err(|_| unknown_window(self.window_id))?;
        let open = tabs.browser.tabs().await?;
        tabs.browser.close_window(self.window_id).await?;
        open.iter()
            .filter(|tab| tab.window_id == self.window_id)
            .for_each(|tab| tabs.note_closed(tab.id));
        Outcome::done(format!("closed window {}; {}", self.window_id, tabs.describe_current()))
    }
}

/// Change a window's size, place or state.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct WindowResize {
    window_id: WindowId,
    #[serde(flatten)]
    geometry: Geometry,
}

impl Command for WindowResize {
    const SPEC: Spec =
        Spec::manages("window_resize", EventType::Tab, "Resized a window").access(Access::Running);
    type Data = Done;

    fn claim(&self, usual: Claim) -> Claim {
        usual.beside_current_tab()
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let tabs = cx.tabs().map_err(|_| unknown_window(self.window_id))?;
        let _screens = tabs.hold_screens().await;
        let caveat = tabs.browser.resize_window(self.window_id, self.geometry).await?;
        Outcome::done_with(format!("changed window {}", self.window_id), caveat)
    }
}

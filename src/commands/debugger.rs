//! The wire protocol's debugger mode. The engine attaches by itself, so there it only keeps a
//! tab attached; where the extension works alone, it makes input trusted.

use super::prelude::*;
use crate::{base::tabs::TabId, link::Channel};

const ALWAYS_TRUSTED: &str = "input is trusted here with or without debugger mode";

pub fn commands() -> Vec<Entry> {
    vec![entry::<Attach>(), entry::<Detach>(), entry::<Status>()]
}

/// The way to the extension, if it works without the engine.
fn standalone(cx: &Context) -> Option<Channel> {
    let browser = cx.browser().ok()?;
    browser.check_debugger().err().and(browser.channel())
}

/// Keep the debugger on one tab. Needed for trusted input only where replies say that it was synthetic.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Attach {
    /// From browser_tabs_list
    tab_id: TabId,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Attached {
    success: bool,
    tab_id: TabId,
}

impl Command for Attach {
    const SPEC: Spec =
        Spec::changes("debugger_attach", EventType::Debugger, "Attached the debugger to tab");
    type Data = Attached;

    async fn run(self, cx: &Context) -> Result<Outcome<Attached>> {
        let (tab_id, tabs) = (self.tab_id, cx.tabs()?);
        tabs.attachment(tab_id).await?;
        let caveat = match standalone(cx) {
            Some(channel) => channel
                .run("browser_debugger_attach", json!({ "tabId": tab_id }))
                .await
                .map(|()| None)?,
            None => tabs.get(tab_id).await.map(|_| Some(ALWAYS_TRUSTED))?,
        };
        tabs.set_debugged(Some(tab_id));
        Outcome::new(
            noted(format!("debugger mode is on in tab {tab_id}"), caveat),
            Attached { success: true, tab_id },
        )
    }
}

/// End debugger mode. In the user's browser its banner goes, until a command needs it again.
#[derive(Deserialize, JsonSchema)]
struct Detach {}

impl Command for Detach {
    const SPEC: Spec =
        Spec::manages("debugger_detach", EventType::Debugger, "Detached the debugger")
            .access(Access::Running);
    type Data = Done;

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let channel = standalone(cx);
        if let Some(channel) = &channel {
            channel.run("browser_debugger_detach", json!({})).await?;
        }
        if let Ok(tabs) = cx.tabs() {
            tabs.set_debugged(None);
            tabs.rest(Duration::ZERO).await;
        }
        Outcome::done_with("debugger mode is off", channel.is_none().then_some(ALWAYS_TRUSTED))
    }
}

/// Say whether debugger mode is on, and in which tab.
#[derive(Deserialize, JsonSchema)]
struct Status {}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
struct Mode {
    attached: bool,
    tab_id: Option<TabId>,
}

impl Command for Status {
    const SPEC: Spec = Spec::reads("debugger_status", EventType::Debugger, "Checked the debugger")
        .access(Access::Running);
    type Data = Mode;

    async fn run(self, cx: &Context) -> Result<Outcome<Mode>> {
        let (tab_id, caveat) = match standalone(cx) {
            Some(channel) => {
                (channel.call::<Mode>("browser_debugger_status", json!({})).await?.tab_id, None)
            }
            None => (cx.tabs().ok().and_then(|tabs| tabs.debugged()), Some(ALWAYS_TRUSTED)),
        };
        let text = tab_id
            .map_or("debugger mode is off".into(), |id| format!("debugger mode is on in tab {id}"));
        Outcome::new(noted(text, caveat), Mode { attached: tab_id.is_some(), tab_id })
    }
}

//! What reaches the user outside any page: the clipboard, notifications, the tab group's title.

use super::prelude::*;
use crate::browser::{Activity, Notification};

pub fn commands() -> Vec<Entry> {
    vec![
        entry::<ClipboardRead>(),
        entry::<ClipboardWrite>(),
        entry::<Notify>(),
        entry::<SetActivity>(),
    ]
}

/// Read the text on the clipboard.
///
/// A headless browser has a clipboard of its own, which its pages share.
#[derive(Deserialize, JsonSchema)]
struct ClipboardRead {}

#[derive(Serialize, JsonSchema)]
struct Copied {
    text: String,
}

impl Command for ClipboardRead {
    const SPEC: Spec = Spec::reads("clipboard_read", EventType::Download, "Read the clipboard")
        .risk(Risk::Clipboard)
        .access(Access::Browser)
        .secret_reply();
    type Data = Copied;

    fn claim(&self, usual: Claim) -> Claim {
        usual.beside_current_tab()
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Copied>> {
        let text = cx.browser()?.read_clipboard().await?;
        Outcome::new(cx.reply.show_json("clipboard", &text), Copied { text })
    }
}

/// Put text on the clipboard.
#[derive(Deserialize, JsonSchema)]
struct ClipboardWrite {
    text: String,
}

impl Command for ClipboardWrite {
    const SPEC: Spec =
        Spec::changes("clipboard_write", EventType::Download, "Wrote to the clipboard")
            .risk(Risk::Clipboard)
            .private(&["text"]);
    type Data = Done;

    fn claim(&self, usual: Claim) -> Claim {
        usual.beside_current_tab()
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let browser = cx.browser()?;
        browser.write_clipboard(&self.text).await?;
        let is_apart = browser.channel().is_none() && cx.config().browser.headless;
        let caveat =
            is_apart.then_some("a headless browser's clipboard is its own, not the system's");
        Outcome::done_with(
            format!("copied {}", count(self.text.chars().count(), "character")),
            caveat,
        )
    }
}

/// Show the user a system notification.
#[derive(Deserialize, JsonSchema)]
struct Notify {
    #[serde(flatten)]
    notification: Notification,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Notified {
    notification_id: String,
}

impl Command for Notify {
    const SPEC: Spec = Spec::changes("notify", EventType::Download, "Sent a notification");
    type Data = Notified;

    fn add_facts(&self, facts: &mut Facts) {
        // The browser fetches an icon that is not given whole.
        facts
            .urls
            .extend(self.notification.icon_url.clone().filter(|url| !url.starts_with("data:")));
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Notified>> {
        let (text, notification_id) = match cx.browser()?.notify(&self.notification).await? {
            Some(id) => ("showed the notification".into(), id),
            None => (
                noted(
                    "recorded the notification in the journal",
                    Some("a managed browser has no notification centre, so nobody was shown it"),
                ),
                uuid::Uuid::new_v4().to_string(),
            ),
        };
        Outcome::new(text, Notified { notification_id })
    }
}

/// Title the session's tab group with what you are doing. With neither part, the usual title returns.
#[derive(Deserialize, JsonSchema)]
struct SetActivity {
    text: Option<String>,
    emoji: Option<String>,
}

impl Command for SetActivity {
    const SPEC: Spec = Spec::changes("set_activity", EventType::Tab, "Set the activity");
    type Data = Activity;

    async fn run(self, cx: &Context) -> Result<Outcome<Activity>> {
        let (emoji, text) = (self.emoji.as_deref(), self.text.as_deref());
        let Some(activity) = cx.browser()?.set_activity(emoji, text).await? else {
            let parts: Vec<_> = [emoji, text]
                .into_iter()
                .flatten()
                .map(str::trim)
                .filter(|part| !part.is_empty())
                .collect();
            let title = if parts.is_empty() {
                format!("Pilotfish: {}", cx.session().name)
            } else {
                parts.join(" ")
            };
            let text = noted(
                "recorded the activity in the journal",
                Some("a managed browser has no tab group to show it"),
            );
            return Outcome::new(text, Activity { title, applied: false });
        };
        let when = if activity.applied { "is" } else { "has no tabs yet, and will be" };
        Outcome::new(
            format!("the tab group {when} titled {}", quote(&clip(&activity.title, 200))),
            activity,
        )
    }
}

//! Giving the tab to the user for a step that is theirs.

use super::prelude::*;
use crate::policy::site_of;

const USUAL_PATIENCE: u32 = 300_000;
const UNSEEN: &str = "(This browser has no window. To work in it, set browser.headless to false.)";

pub fn commands() -> Vec<Entry> {
    vec![entry::<AskUser>()]
}

/// Hand the tab to the user for a login, a code or a CAPTCHA, and wait until they are done.
///
/// The tab comes to the front, the user is [asked](security.md#approvals), and the reply shows what
/// changed. A managed browser counts as holding their logins from then on.
#[derive(Deserialize, JsonSchema)]
struct AskUser {
    /// What they are to do
    #[schemars(length(min = 1))]
    message: String,
    /// In ms, default 300000
    #[schemars(range(min = 1, max = 3_600_000))]
    timeout: Option<u32>,
}

impl Command for AskUser {
    const SPEC: Spec = Spec::manages("ask_user", EventType::Wait, "Asked the user to take over")
        .access(Access::Page)
        .never_asked();
    type Data = Done;

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let (page, browser) = (cx.page().await?, cx.browser()?);
        let (tab, late) = (page.tab_id(), page.late_changes().await?);
        let site = cx.tabs()?.location_of(tab).await?.and_then(|tab| site_of(&tab.url));
        let is_unseen = browser.channel().is_none() && cx.config().browser.headless;
        let message = clip(&self.message, 2000);
        let message = if is_unseen { format!("{message} {UNSEEN}") } else { message };
        let patience = Duration::from_millis(self.timeout.unwrap_or(USUAL_PATIENCE).into());

        let show = async {
            cx.caller.note_login()?;
            browser.activate_tab(tab).await
        };
        let request = cx.tab.load_guard.permission.request();
        let answer = request.hand_over(message, site.as_deref(), patience, show).await;
        answer.and(page.report_users_work(late).await)?;
        Outcome::done("the user is done")
    }
}

//! Giving the tab to the user for a step that is theirs.

use super::prelude::*;
use crate::{approval::Handover, session::LoginSource};

pub fn commands() -> Vec<Entry> {
    vec![entry::<AskUser>()]
}

/// Hand the tab to the user for a login, a code or a CAPTCHA, and wait until they are done.
///
/// The user [takes over](taking-over.md), in a headless browser too, and the reply shows what
/// changed. If the call ends as `unanswered` and says that the question is still open, calling it
/// again goes on waiting. A managed browser counts as holding their logins from then on.
#[derive(Deserialize, JsonSchema)]
struct AskUser {
    /// What they are to do
    #[schemars(length(min = 1))]
    message: String,
    /// In ms; the question ends then
    #[schemars(range(min = 1, max = 3_600_000))]
    timeout: Option<u32>,
}

impl Command for AskUser {
    // The user may be needed for a dialog, or be in the middle of one when the agent calls again.
    const SPEC: Spec = Spec::manages("ask_user", EventType::Wait, "Asked the user to take over")
        .access(Access::Turn)
        .hands_over()
        .never_asked();
    type Data = Done;

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let page = cx.page().await?;
        // The user can reach a window without our knowing. The live view says so when they come.
        if cx.browser()?.has_window() {
            cx.caller.note_login(LoginSource::Handover)?;
        }
        let timeout = self.timeout.map(|timeout| Duration::from_millis(timeout.into()));
        let handover = Handover { tab: page.tab_id(), message: clip(&self.message, 2000), timeout };
        let answer = cx.tab.load_guard.permission.request().hand_over(handover).await;
        let work = cx.session().take_persons_work().await;
        cx.reply.parts().report.notices.extend(work);
        let other_message = answer?;
        cx.caller.note_login(LoginSource::Handover)?;
        page.report_users_work().await?;
        Outcome::done(match other_message {
            Some(earlier) => {
                format!("the user is done with your earlier request, {}", quote(&earlier))
            }
            None => "the user is done".into(),
        })
    }
}

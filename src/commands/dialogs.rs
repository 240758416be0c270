//! The browser's dialogs.

use super::prelude::*;
use crate::{base::browser_options::Login, engine, policy::secrets, session::LoginSource};

pub fn commands() -> Vec<Entry> {
    vec![entry::<AnswerDialog>()]
}

/// Answer the browser's open alert, confirm, prompt, login or other `dialog:`.
///
/// No dialog is answered for the agent. [Prompts](prompts.md) has each kind. `username` and `password`
/// may be [stored secrets](security.md#secrets).
#[derive(Deserialize, JsonSchema)]
struct AnswerDialog {
    accept: Option<bool>,
    /// For a prompt
    text: Option<String>,
    #[schemars(length(min = 1))]
    username: Option<String>,
    password: Option<String>,
}

impl Command for AnswerDialog {
    const SPEC: Spec = Spec::acts("dialog", EventType::Click, "Answered a dialog")
        .access(Access::Tab)
        .private(&["text", "username", "password"])
        .listed();
    type Data = Done;

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let accept = self.accept.or(self.username.as_ref().map(|_| true));
        let accept = accept.ok_or_else(|| Error::new(Code::BadArgument, "accept is required"))?;
        let page = cx.engine().await?;
        if let Some(username) = self.username.filter(|_| accept) {
            let challenge = engine::asked_login(&page.tab).ok_or_else(|| {
                Error::new(Code::NoDialog, "nothing has asked this tab for a login")
            })?;
            let password = self.password.unwrap_or_default();
            cx.session().masks.lock().note_password(&password);
            let [username, password] =
                [username, password].map(|text| revealed(cx, text, &challenge.origin));
            let login = Login { username: username?, password: password? };
            return Outcome::done(engine::log_in(page, challenge, login).await?);
        }
        let dialog = engine::answer_dialog(page, accept, self.text).await?;
        Outcome::done(format!("{} {dialog}", if accept { "accepted" } else { "dismissed" }))
    }
}

/// A text with its secrets put in, if they are for this origin.
fn revealed(cx: &Context, text: String, origin: &str) -> Result<String> {
    let Some(secret) = secrets::reveal(cx.caller.home(), &text)? else { return Ok(text) };
    if !secret.origins.iter().any(|own| own == origin) {
        let cause = format!("the secret is for {}, and {origin} asks", secret.origins.join(", "));
        return Err(Error::new(Code::Blocked, cause));
    }
    if cx.browser()?.channel().is_some_and(|channel| !channel.link.is_paired) {
        return Err(Error::new(Code::Blocked, "a secret is given only to a paired extension"));
    }
    secret.values.iter().for_each(|value| cx.session().masks.lock().note_secret(value));
    cx.caller.note_login(LoginSource::Secret)?;
    Ok(secret.text)
}

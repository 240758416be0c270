//! Answering an alert, a confirm, a prompt, a leave-page warning, a login, or the question whether
//! to send a form again.

use super::{
    errors::mute_page,
    health::{SIGN_OF_LIFE, answers_within},
    input::release_leftovers,
    navigation::{may_send_form_again, reload_unasked},
    page::{Page, Settling},
    prompts::login_label,
    tab::{NO_LOGIN, Tab},
};
use crate::{
    base::{
        browser_options::Login,
        error::{Code, Error, Result},
    },
    cdp::protocol::{AuthChallenge, HandleDialog},
    policy::site_of,
    report::changes::Changes,
};

/// Returns what it was.
pub async fn answer_dialog(page: &Page, accept: bool, text: Option<String>) -> Result<String> {
    let (mut resend, mut challenge) = (None, None);
    page.tab.state.send_modify(|state| {
        resend = state.prompts.resend.take_if(|_| state.dialog.is_none());
        challenge = state
            .prompts
            .challenge
            .take_if(|_| state.dialog.is_none() && resend.is_none() && !accept);
    });
    if let Some(ignore_cache) = resend {
        if accept {
            reload_unasked(page, ignore_cache).await?;
        }
        return Ok(format!("resend: the form was {}sent again", if accept { "" } else { "not " }));
    }
    if let Some(challenge) = challenge {
        return Ok(login_label(&challenge));
    }
    if page.tab.dialog().is_none() && asked_login(&page.tab).is_some() {
        return Err(Error::new(Code::BadArgument, "a login takes username and password"));
    }
    let dialog = page.tab.dialog().ok_or_else(|| {
        if page.tab.state.borrow().is_mute && !page.tab.has_crashed() {
            return mute_page(page.tab.id).progress("not answered");
        }
        Error::new(Code::NoDialog, "no alert, confirm or prompt is open")
            .next_step("For a dialog that is part of the page, click its buttons.")
    })?;
    // The action that opened the dialog is still being watched in the page.
    page.start_watching(Settling::AfterInput, Changes::default());
    let is_leaving = accept && dialog.kind == "beforeunload";
    // Forgotten first: the page may open its next dialog before our answer is acknowledged.
    page.tab.state.send_modify(|state| {
        state.dialog = None;
        state.frames.main_mut().requested = is_leaving;
    });
    let prompt_text = text.or(dialog.default_text.clone());
    if let Err(error) = page.tab.session.acknowledged(HandleDialog { accept, prompt_text }).await {
        // It is still open, unless the user has answered it meanwhile.
        if error.code == Code::BrowserError && !answers_within(&page.tab, SIGN_OF_LIFE).await {
            page.tab.state.send_modify(|state| {
                state.dialog.get_or_insert(dialog);
                state.frames.main_mut().requested = false;
            });
        }
        return Err(error.progress("not answered"));
    }
    release_leftovers(page).await?;
    Ok(dialog.label())
}

/// The login that the tab has been asked for, if it has.
pub fn asked_login(tab: &Tab) -> Option<AuthChallenge> {
    let state = tab.state.borrow();
    let place = state.frames.place();
    let origin = site_of(&place.url).filter(|_| place.failure.as_deref() == Some(NO_LOGIN));
    let presumed = origin.map(|origin| AuthChallenge { origin, ..AuthChallenge::default() });
    state.prompts.challenge.clone().or(presumed)
}

/// Gives it from now on, and loads the page again if that was what asked. Returns the reply's words.
pub async fn log_in(page: &Page, challenge: AuthChallenge, login: Login) -> Result<String> {
    let (tab, label) = (&page.tab, login_label(&challenge));
    tab.check_unblocked()?;
    tab.interception
        .rules
        .add_login((challenge.source != "Proxy").then_some(challenge.origin), login);
    tab.follow_rules().await?;
    tab.state.send_modify(|state| state.prompts.challenge = None);
    let place = tab.state.borrow().frames.place();
    let is_refused_page = place.failure.is_some() || matches!(place.status, Some(401 | 407));
    if !is_refused_page || may_send_form_again(page).await? {
        return Ok(format!(
            "the {label} is given from the next request on; repeat what asked for it"
        ));
    }
    reload_unasked(page, false).await?;
    if tab.state.borrow().prompts.challenge.as_ref().is_some_and(|next| login_label(next) == label)
    {
        return Err(Error::new(Code::NavigationFailed, format!("the {label} was refused"))
            .next_step("Check the user name and the password."));
    }
    Ok(format!("gave the {label}"))
}

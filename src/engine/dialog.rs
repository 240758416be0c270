//! Answering an alert, a confirm, a prompt or a leave-page warning.

use super::{
    errors::mute_page,
    health::{SIGN_OF_LIFE, answers_within},
    input::release_leftovers,
    page::{Page, Settling},
};
use crate::{
    base::error::{Code, Error, Result},
    cdp::protocol::HandleDialog,
    report::{Dialog, changes::Changes},
};

pub async fn answer_dialog(page: &Page, accept: bool, text: Option<String>) -> Result<Dialog> {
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
    Ok(dialog)
}

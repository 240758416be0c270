//! A blank tab for our own use, which the session never hears of. The protocol reaches the
//! clipboard, and starts a download, only through a page.

use super::Managed;
use crate::{
    browser::BLANK,
    cdp::{self, protocol::*},
    error::{Code, Error, Result},
};

/// Dropping it closes it.
pub struct Scratch {
    browser: cdp::Session,
    pub session: cdp::Session,
    pub target_id: String,
}

/// Ends the wait for a scratch tab, even if its command is cancelled.
struct Expecting<'a>(&'a Managed);

impl Managed {
    pub(super) async fn scratch(&self) -> Result<Scratch> {
        let _creating = self.creating.lock().await;
        let _expecting = Expecting(self);
        self.targets.send_modify(|targets| targets.scratch = Some(None));
        let created = self
            .session
            .call(CreateTarget { url: BLANK, background: true, ..CreateTarget::default() })
            .await?;
        self.until(|targets| targets.scratch != Some(None)).await;
        let session_id =
            self.targets.borrow().scratch.clone().flatten().ok_or_else(cdp::browser_gone)?;
        let session = self.session.child(&session_id);
        session.tell(SetFocusEmulation { enabled: true });
        session.tell(Resume {});
        Ok(Scratch { browser: self.session.clone(), session, target_id: created.target_id })
    }
}

impl Drop for Expecting<'_> {
    fn drop(&mut self) {
        self.0.targets.send_modify(|targets| targets.scratch = None);
    }
}

impl Scratch {
    /// The text that an expression gives, awaited.
    pub async fn evaluate(&self, expression: String) -> Result<String> {
        let evaluated = self
            .session
            .call(Evaluate {
                expression,
                user_gesture: true,
                repl_mode: true,
                ..Evaluate::default()
            })
            .await?;
        if let Some(exception) = evaluated.exception_details {
            return Err(Error::new(Code::BrowserError, exception.message()));
        }
        Ok(evaluated.result.value.as_str().unwrap_or_default().into())
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        self.browser.tell(CloseTarget { target_id: std::mem::take(&mut self.target_id) });
    }
}

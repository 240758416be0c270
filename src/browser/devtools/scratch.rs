//! A blank tab for our own use, which no session hears of. The protocol reaches the clipboard,
//! starts a download, and reads a file, only through a page.

use super::{Chromium, router::NewTab};
use crate::{
    base::{
        error::{Code, Error, Result},
        tabs::BLANK,
    },
    cdp::{CdpSession, protocol::*},
};

/// Dropping it closes it.
pub struct Scratch {
    tab: NewTab,
    pub session: CdpSession,
}

impl Chromium {
    pub(super) async fn scratch(&self, browser_context_id: Option<String>) -> Result<Scratch> {
        let request =
            CreateTarget { url: BLANK, background: true, new_window: None, browser_context_id };
        let tab = self.router.create(request).await?;
        let session = self.session.child(&tab.session_id);
        session.send_unchecked(SetFocusEmulation { enabled: true });
        session.send_unchecked(Resume {});
        Ok(Scratch { tab, session })
    }
}

impl Scratch {
    pub fn frame_id(&self) -> &str {
        &self.tab.target_id
    }

    /// The text that an expression gives, awaited.
    pub async fn evaluate(&self, expression: String) -> Result<String> {
        Ok(self.object(expression).await?.value.as_str().unwrap_or_default().into())
    }

    pub async fn object(&self, expression: String) -> Result<RemoteObject> {
        let evaluated = self
            .session
            .call(Evaluate {
                expression,
                user_gesture: true,
                repl_mode: true,
                ..Evaluate::default()
            })
            .await?;
        match evaluated.exception_details {
            Some(exception) => Err(Error::new(Code::BrowserError, exception.message())),
            None => Ok(evaluated.result),
        }
    }
}

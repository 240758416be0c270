//! What bounds one command's use of a page.

use std::time::Duration;

use crate::base::{
    deadline::Deadline,
    error::{Code, Error, Result},
};

const USUAL_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Limits {
    /// Waiting ends here, early enough to say why before the command's deadline.
    pub give_up: Deadline,
    /// The command's `timeout`, in milliseconds.
    pub timeout: Option<u32>,
    /// The address for which the user approved the command. It must not act at another.
    pub approved_page: Option<String>,
}

impl Limits {
    /// How long a target is waited for.
    pub fn patience(&self) -> Duration {
        self.timeout.map_or(USUAL_PATIENCE, |timeout| Duration::from_millis(timeout.into()))
    }

    pub fn check_page(&self, url: &str) -> Result<()> {
        if self.approved_page.as_ref().is_none_or(|approved| approved == url) {
            return Ok(());
        }
        Err(Error::new(
            Code::PageChanged,
            "the tab has moved from the page that the user was asked about",
        )
        .progress("not started")
        .next_step("If you mean it for the new page, call it again, and the user is asked."))
    }
}

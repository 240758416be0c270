//! What goes into a reply beside the handler's own words.

use std::{path::PathBuf, sync::Arc};

use crate::{base::tabs::TabId, engine::Tab, picture::Image, report::Report, session::OpenPage};

pub struct Shot {
    pub image: Image,
    pub path: PathBuf,
}

/// A value that a field was given.
pub struct Entered {
    pub text: String,
    pub name: String,
    pub takes_text: bool,
    pub is_password: bool,
    /// What was read back, if anything was.
    pub shown: Option<String>,
}

#[derive(Default)]
pub struct ReplyParts {
    pub report: Report,
    /// Whether something was done that should have an effect.
    pub has_acted: bool,
    /// The tab that the reply is about.
    pub page: Option<OpenPage>,
    /// The tab that the command was for, which may be another.
    pub own_tab: Option<TabId>,
    /// Its page, and where that was when the command began.
    pub acted_in: Option<OpenPage>,
    pub began_at: Option<String>,
    pub entered: Vec<Entered>,
    /// The user's browser in which the command ran.
    pub browser: Option<String>,
    /// Whether the reply stays out of the journal.
    pub is_secret: bool,
    pub has_run_script: bool,
    /// Whether the tab is at a page that the agent may not see.
    pub is_withheld: bool,
    /// Whether what was refused is the page that the action led to, and not the action.
    pub was_refused_after_acting: bool,
    pub shots: Vec<Shot>,
    /// Whether the handler's text is a read, which has a budget of its own.
    pub has_read: bool,
    /// Whether that read shows the whole page, so that no first view need follow.
    pub has_shown_page: bool,
}

impl ReplyParts {
    pub fn tab_id(&self) -> Option<TabId> {
        Some(self.page.as_ref()?.driver().tab_id())
    }

    pub fn url(&self) -> Option<String> {
        self.page.as_ref()?.driver().url()
    }

    /// The tab, where the engine has it.
    pub fn tab(&self) -> Option<&Arc<Tab>> {
        Some(&self.page.as_ref()?.engine()?.tab)
    }

    /// Adds what a later step gathered.
    pub fn append(&mut self, mut step: Self) {
        self.report.append(step.report);
        if step.has_shown_page {
            self.report.view = None;
        }
        self.browser = step.browser.or(self.browser.take());
        self.has_acted |= step.has_acted;
        self.has_read |= step.has_read;
        self.has_run_script |= step.has_run_script;
        self.is_secret |= step.is_secret;
        if step.page.is_some() {
            self.page = step.page;
            self.is_withheld = step.is_withheld;
        }
        self.shots.append(&mut step.shots);
    }
}

//! The engine's hold on one tab. It is taken on demand, and taken again after it was let go or lost.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use parking_lot::Mutex;
use tokio::time::Instant;

use crate::{
    base::{error::Result, tabs::TabId},
    browser::Browser,
    engine::{RequestRules, Tab},
    standalone::StandaloneTab,
};

#[derive(Default)]
pub struct TabAttachment {
    pub standalone: Arc<StandaloneTab>,
    /// One of the user's. It is used only by its id, and never becomes the current tab.
    pub is_borrowed: bool,
    tab: Mutex<Option<Arc<Tab>>>,
    /// Held while the engine attaches or detaches.
    changing: tokio::sync::Mutex<()>,
    /// An attempt to attach was cut short, and may have left the debugger on.
    is_half_attached: AtomicBool,
    last_used: Mutex<Option<Instant>>,
}

impl TabAttachment {
    pub fn borrowed() -> Self {
        Self { is_borrowed: true, ..Self::default() }
    }

    pub fn attached(&self) -> Option<Arc<Tab>> {
        self.tab.lock().clone().filter(|tab| tab.lost_because().is_none())
    }

    /// Where the tab was when the engine last had it.
    pub fn url(&self) -> Option<String> {
        self.tab.lock().as_ref().map(|tab| tab.url())
    }

    pub fn touch(&self) {
        *self.last_used.lock() = Some(Instant::now());
    }

    pub fn is_unused_for(&self, time: Duration) -> bool {
        self.last_used.lock().is_none_or(|at| at.elapsed() >= time)
    }

    /// Also returns whether the tab had to be reloaded.
    pub async fn attach(
        &self,
        browser: &dyn Browser,
        id: TabId,
        rules: &Arc<RequestRules>,
    ) -> Result<(Arc<Tab>, bool)> {
        self.touch();
        browser.check_debugger()?;
        let _changing = self.changing.lock().await;
        let is_in_background = browser.front_tab() != Some(id);
        if let Some(tab) = self.attached() {
            tab.set_in_background(is_in_background);
            return Ok((tab, false));
        }
        let earlier = self.tab.lock().clone();
        let is_retry = self.is_half_attached.swap(true, Ordering::Relaxed);
        let attachment = browser.attach(id).await?;
        if is_retry {
            Tab::undo_set_up(&attachment);
        }
        let was_reloaded = attachment.was_reloaded;
        // The user's own tabs get the real answers.
        let rules = if self.is_borrowed { Arc::default() } else { Arc::clone(rules) };
        let tab = Tab::attach(id, attachment, earlier.as_deref(), rules).await?;
        tab.set_in_background(is_in_background);
        tab.set_is_users(self.is_borrowed);
        tracing::debug!(tab = id, was_reloaded, "attached");
        let notices = browser.channel().and_then(|channel| channel.link.notices.lock().remove(&id));
        notices.into_iter().flatten().for_each(|notice| tab.note(notice.into()));
        *self.tab.lock() = Some(Arc::clone(&tab));
        self.is_half_attached.store(false, Ordering::Relaxed);
        self.touch();
        Ok((tab, was_reloaded))
    }

    /// Detaches if no command has used the tab for so long. Returns whether none has.
    pub async fn rest(
        &self,
        browser: &dyn Browser,
        id: TabId,
        idle_time: Duration,
        is_busy: impl Fn() -> bool,
    ) -> bool {
        let Ok(_changing) = self.changing.try_lock() else { return false };
        let tab = self.attached();
        // A dialog can be answered only over the attachment that saw it open.
        if is_busy() || tab.as_ref().is_some_and(|tab| tab.dialog().is_some() || tab.is_recording())
        {
            self.touch();
            return false;
        }
        if !self.is_unused_for(idle_time) {
            return false;
        }
        if self.is_half_attached.swap(false, Ordering::Relaxed) || tab.is_some() {
            browser.detach(id).await;
        }
        true
    }
}

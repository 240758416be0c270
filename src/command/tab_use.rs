//! How a command gets its tab, and gives it back.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::{Caller, ReplyBuilder, ReplyParts};
use crate::{
    approval::{LoadGuard, Permission},
    base::{
        error::{Code, Error, Result},
        event_type::EventType,
        options::Toolset,
        tabs::TabId,
    },
    driver::{Driver, Limits},
    engine::{self, Page},
    policy::{Access, Effect, Spec},
    session::{OpenPage, QueuePlace, TabLocation},
    standalone::StandalonePage,
};

/// A command's place in the queue, as one command or one step of a batch has it.
#[derive(Clone)]
pub struct Turn {
    pub place: Arc<QueuePlace>,
    pub is_step: bool,
}

pub struct TabUse {
    pub spec: Spec,
    pub turn: Turn,
    pub limits: Limits,
    pub load_guard: LoadGuard,
    /// The command's `tabId`.
    pub named: Option<TabId>,
    /// Set where the command's elements are described for flows, to whether it reads them.
    pub describes_targets: Option<bool>,
    caller: Caller,
    parts: Arc<Mutex<ReplyParts>>,
    /// With why the engine cannot have it, if it cannot.
    opened: OnceLock<(OpenPage, Option<Error>)>,
}

impl TabUse {
    pub fn new(
        caller: &Caller,
        reply: &ReplyBuilder,
        (spec, named): (Spec, Option<TabId>),
        turn: Turn,
        limits: Limits,
        permission: Permission,
    ) -> Self {
        let (caller, parts, load_guard) =
            (caller.clone(), reply.shared_parts(), LoadGuard::new(permission));
        Self {
            spec,
            turn,
            limits,
            load_guard,
            named,
            describes_targets: None,
            caller,
            parts,
            opened: OnceLock::new(),
        }
    }

    /// The page, if the command has got as far as having one.
    pub fn opened(&self) -> Option<&OpenPage> {
        Some(&self.opened.get()?.0)
    }

    pub(super) async fn page(&self) -> Result<&OpenPage> {
        if let Some(page) = self.opened() {
            return Ok(page);
        }
        let place = &self.turn.place;
        let known = self.named.or(place.current().map(|current| current.id));
        let id = self.caller.session.tabs()?.choose(known).await?;
        if known.is_none() {
            place.follow(Some(id));
        }
        let opened = self.open(id).await?;
        let Some(page) = opened.engine() else {
            return self.check_distant(Some(id)).await.map(|()| opened);
        };
        if self.spec.access == Access::Page {
            engine::ensure_responsive(page).await?;
            self.parts.lock().report.notices.extend(page.tab.take_notices());
        }
        self.check_at(id, &page.tab.url())?;
        if self.spec.access == Access::Page && self.spec.effect == Effect::Reads {
            let late = page.late_changes().await?.without_removals();
            self.parts.lock().report.late = late;
        }
        Ok(opened)
    }

    pub(super) async fn engine(&self) -> Result<&Page> {
        self.page().await?.engine().ok_or_else(|| {
            let refusal = self.opened.get().and_then(|(_, refusal)| refusal.as_ref());
            let why = refusal.map(|refusal| &*refusal.cause).unwrap_or_default();
            Error::new(
                Code::DebuggerRefused,
                format!("browser_{} needs the debugger: {why}", self.spec.name),
            )
        })
    }

    /// Makes a tab that the command has just opened the one that it is for.
    pub async fn take_new(&self, id: TabId) -> Result<&dyn Driver> {
        self.take_if_free(id).await?.ok_or_else(tab_is_busy)
    }

    /// The same for any tab. Returns `None` if another command has it.
    pub async fn take_if_free(&self, id: TabId) -> Result<Option<&dyn Driver>> {
        let is_free = self.turn.place.try_take(id);
        // A later step may choose again.
        if !self.turn.is_step {
            self.turn.place.has_chosen();
        }
        Ok(if is_free { Some(self.open(id).await?.driver()) } else { None })
    }

    /// Checks the permission against where a tab is now, which only its browser knows.
    pub async fn check_distant(&self, tab: Option<TabId>) -> Result<()> {
        let location = self.load_guard.permission.location_of(tab).await?;
        location.map_or(Ok(()), |TabLocation { id, url, .. }| self.check_at(id, &url))
    }

    fn check_at(&self, tab: TabId, url: &str) -> Result<()> {
        self.load_guard.permission.check_tab(tab, url)?;
        self.limits.check_page(url)
    }

    async fn open(&self, id: TabId) -> Result<&OpenPage> {
        let session = &self.caller.session;
        let (tabs, refs, limits) =
            (session.tabs()?, Arc::clone(&session.refs), self.limits.clone());
        let attachment = tabs.attachment(id).await?;
        let opened = match (
            attachment.attach(&*tabs.browser, id, &session.request_rules).await,
            tabs.browser.channel(),
        ) {
            (Err(refusal), Some(channel)) if refusal.code == Code::DebuggerRefused => {
                let tab = (id, Arc::clone(&attachment.standalone));
                let page = StandalonePage::new(channel, tab, refs, limits, self.spec.name);
                (OpenPage::Standalone(Arc::new(page)), Some(refusal))
            }
            (attached, _) => {
                let (tab, was_reloaded) = attached?;
                tab.set_dismisses_dialogs(self.caller.style.tools == Toolset::Foxxycode);
                let notice = was_reloaded
                    .then(|| format!("tab: the browser had discarded {id}, so it was reloaded"));
                self.parts.lock().report.notices.extend(notice);
                (OpenPage::Engine(Arc::new(Page::new(tab, refs, limits))), None)
            }
        };
        let (opened, _) = self.opened.get_or_init(|| opened);
        self.parts.lock().page = Some(opened.clone());
        self.parts.lock().own_tab = Some(id);
        self.parts.lock().acted_in = Some(opened.clone());
        self.parts.lock().began_at = opened.driver().url();
        if let Some((page, is_read)) = opened.engine().zip(self.describes_targets) {
            page.records_targets.get_or_init(|| is_read);
        }
        if let Some(page) =
            opened.engine().filter(|_| self.may_lead_on() && self.caller.gate.has_logins())
        {
            self.load_guard.watch(page).await?;
        }
        Ok(opened)
    }

    /// A read leads nowhere, and in a hand-over it is the user who does.
    fn may_lead_on(&self) -> bool {
        match self.spec.effect {
            Effect::Acts | Effect::Scripts => true,
            Effect::Manages => self.spec.event == EventType::Tab,
            Effect::Reads => false,
        }
    }
}

pub fn tab_is_busy() -> Error {
    Error::new(Code::Timeout, "the tab is busy with another command")
        .progress("not started")
        .next_step("Try again.")
}

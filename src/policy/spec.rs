//! What a command declares about itself. The dispatcher enforces it, so no handler can forget.

use serde_json::Value;

use crate::{
    base::{
        event_type::EventType,
        tabs::{TabId, WindowId},
    },
    policy::Risk,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    /// Changes nothing.
    Reads,
    /// Does what a person would. Its reply says if nothing changed, and may have a screenshot.
    Acts,
    /// May change anything, and often is not meant to.
    Scripts,
    /// Changes the session or its browser, not what a page shows.
    Manages,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    /// Waits its turn in the tab, and needs a page that answers: an open dialog stops it.
    Page,
    /// Waits its turn in the tab, whatever state the page is in.
    Turn,
    /// Waits its turn in the tab, but passes a command that only waits or is held up.
    Tab,
    /// Uses the browser, but none of its tabs.
    Browser,
    /// The same, and does not start a managed browser for it.
    Running,
    /// Needs no browser.
    Session,
}

#[derive(Clone, Copy)]
pub struct Spec {
    /// Without the `browser_` prefix.
    pub name: &'static str,
    pub effect: Effect,
    pub access: Access,
    pub event: EventType,
    /// The journal's title, before the main argument.
    pub title: &'static str,
    /// In the default tool list.
    pub listed: bool,
    /// Takes `timeout`, the time for which its target is waited for.
    pub waits_for_target: bool,
    /// Parameters that stay out of the journal.
    pub private: &'static [&'static str],
    /// Parameters that must pass the URL rule.
    pub urls: &'static [&'static str],
    /// Its reply stays out of the journal.
    pub has_secret_reply: bool,
    /// Why it asks first, where the browser has the user's logins.
    pub risk: Option<Risk>,
    /// It does nothing to the page that its tab is at but leave it.
    pub leaves_page: bool,
    /// Not even under `--ask always`.
    pub is_never_asked: bool,
    /// Its arguments are other calls, which patterns see under their own names.
    pub only_carries: bool,
    /// It waits for the user to work in the tab.
    pub hands_over: bool,
}

/// What policy knows of one call.
#[derive(Default)]
pub struct Facts {
    /// The name that the user is shown, if not the command's.
    pub name: Option<String>,
    pub risk: Option<Risk>,
    pub urls: Vec<String>,
    pub cookie_domain: Option<String>,
    pub paths: Vec<String>,
    pub script: Option<String>,
    pub uses_tab: bool,
    pub tab_id: Option<TabId>,
    pub closed_window: Option<WindowId>,
    /// Calls that do the same. A pattern for one of them holds for this one too.
    pub same_as: Vec<(String, Value)>,
}

impl Spec {
    const fn new(
        effect: Effect,
        name: &'static str,
        event: EventType,
        title: &'static str,
    ) -> Self {
        let (listed, waits_for_target) = (false, false);
        Self {
            name,
            effect,
            access: Access::Page,
            event,
            title,
            listed,
            waits_for_target,
            private: &[],
            urls: &[],
            has_secret_reply: false,
            risk: None,
            leaves_page: false,
            is_never_asked: false,
            only_carries: false,
            hands_over: false,
        }
    }

    pub const fn reads(name: &'static str, event: EventType, title: &'static str) -> Self {
        Self::new(Effect::Reads, name, event, title)
    }

    pub const fn acts(name: &'static str, event: EventType, title: &'static str) -> Self {
        Self::new(Effect::Acts, name, event, title)
    }

    pub const fn scripts(name: &'static str, title: &'static str) -> Self {
        Self::new(Effect::Scripts, name, EventType::Script, title).risk(Risk::Script)
    }

    /// For one that changes the browser, and starts it if need be.
    pub const fn changes(name: &'static str, event: EventType, title: &'static str) -> Self {
        Self::new(Effect::Manages, name, event, title).access(Access::Browser)
    }

    pub const fn manages(name: &'static str, event: EventType, title: &'static str) -> Self {
        Self::new(Effect::Manages, name, event, title).access(Access::Session)
    }

    pub const fn access(self, access: Access) -> Self {
        Self { access, ..self }
    }

    pub const fn listed(self) -> Self {
        Self { listed: true, ..self }
    }

    pub const fn waits_for_target(self) -> Self {
        Self { waits_for_target: true, ..self }
    }

    pub const fn private(self, private: &'static [&'static str]) -> Self {
        Self { private, ..self }
    }

    pub const fn urls(self, urls: &'static [&'static str]) -> Self {
        Self { urls, ..self }
    }

    pub const fn secret_reply(self) -> Self {
        Self { has_secret_reply: true, ..self }
    }

    pub const fn risk(self, risk: Risk) -> Self {
        Self { risk: Some(risk), ..self }
    }

    /// Whether it may have an effect of its own before a page that it leads to is loaded.
    pub fn acts_in_page(&self) -> bool {
        self.effect != Effect::Reads && !self.leaves_page
    }

    pub const fn leaves_page(self) -> Self {
        Self { leaves_page: true, ..self }
    }

    pub const fn never_asked(self) -> Self {
        Self { is_never_asked: true, ..self }
    }

    pub const fn only_carries(self) -> Self {
        Self { only_carries: true, ..self }
    }

    pub const fn hands_over(self) -> Self {
        Self { hands_over: true, ..self }
    }

    /// Whether it neither looks at a browser nor changes anything.
    pub fn is_harmless(&self) -> bool {
        self.access == Access::Session && self.effect == Effect::Reads
    }

    /// Whether it waits while a person has control. A batch's steps do so one by one.
    pub fn gives_way(&self) -> bool {
        !(self.hands_over || self.only_carries || self.is_harmless())
    }

    pub fn takes_tab_id(&self) -> bool {
        matches!(self.access, Access::Page | Access::Turn | Access::Tab)
    }
}

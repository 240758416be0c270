//! What a handler is given.

use std::{path::PathBuf, sync::Arc};

use parking_lot::Mutex;
use tokio::sync::OnceCell;

use super::spec::{Access, Effect, Spec};
use crate::{
    browser::TabId,
    config::Config,
    engine::{Encoding, Image, Limits, Page, Tab},
    error::Result,
    hub::Session,
    options::{Toolset, Vision},
    report::{Refs, Report, text::length},
};

/// Who is calling, and how they want their replies. A batch's steps share it.
#[derive(Clone)]
pub struct Caller {
    pub session: Arc<Session>,
    pub config: Arc<Config>,
    pub tools: Toolset,
    pub vision: Vision,
    pub hub_port: u16,
    /// The size of a read that does not ask for one.
    pub read_budget: usize,
}

pub struct Shot {
    pub image: Image,
    pub path: PathBuf,
}

/// What goes into a reply beside the handler's own words.
#[derive(Default)]
pub struct Gathered {
    pub report: Report,
    /// Whether something was done that should have an effect.
    pub has_acted: bool,
    /// The tab that the reply is about.
    pub tab: Option<Arc<Tab>>,
    pub shots: Vec<Shot>,
    /// Whether the handler's text is a read, which has a budget of its own.
    pub has_read: bool,
    /// Whether that read shows the whole page, so that no first view need follow.
    pub has_shown_page: bool,
}

pub struct Context {
    pub caller: Caller,
    pub gathered: Mutex<Gathered>,
    pub limits: Limits,
    spec: Spec,
    tab_id: Option<TabId>,
    page: OnceCell<Page>,
}

impl Gathered {
    /// Adds what a later step gathered.
    pub fn append(&mut self, mut step: Self) {
        self.report.append(step.report);
        if step.has_shown_page {
            self.report.view = None;
        }
        self.has_acted |= step.has_acted;
        self.has_read |= step.has_read;
        self.tab = step.tab.or(self.tab.take());
        self.shots.append(&mut step.shots);
    }
}

impl Caller {
    pub fn encoding(&self) -> Encoding {
        let settings = &self.config.screenshot;
        let (format, max_width) = match self.tools {
            Toolset::Foxxycode => (crate::config::ImageFormat::Png, u32::MAX),
            _ => (settings.format, settings.max_width.get()),
        };
        Encoding { format, quality: settings.quality, max_width }
    }

    pub fn save(&self, image: Image) -> Result<Shot> {
        let path = self.session.assets.new_path(image.format.extension());
        self.session.assets.write(&path, &image.bytes)?;
        Ok(Shot { image, path })
    }
}

impl Context {
    pub fn new(caller: Caller, spec: Spec, tab_id: Option<TabId>, limits: Limits) -> Self {
        Self { caller, gathered: Mutex::default(), limits, spec, tab_id, page: OnceCell::new() }
    }

    pub fn session(&self) -> &Session {
        &self.caller.session
    }

    pub fn refs(&self) -> &Refs {
        &self.session().refs
    }

    /// The page that the command is for, with the access that it declared.
    pub async fn page(&self) -> Result<&Page> {
        if let Some(page) = self.page.get() {
            return Ok(page);
        }
        let page = self.use_tab(self.session().tabs()?.choose(self.tab_id).await?).await;
        if self.spec.access == Access::Page {
            page.ensure_responsive().await?;
            if self.spec.effect == Effect::Reads {
                let late = page.late_changes().await.without_removals();
                self.gathered.lock().report.late = late;
            }
        }
        Ok(page)
    }

    /// Makes a tab the one that the command is for.
    pub async fn use_tab(&self, tab: Arc<Tab>) -> &Page {
        tab.set_dismisses_dialogs(self.caller.tools == Toolset::Foxxycode);
        self.gathered.lock().tab = Some(Arc::clone(&tab));
        let refs = Arc::clone(&self.session().refs);
        let page = async || match self.spec.access {
            Access::Page | Access::Turn => Page::in_turn(tab, refs, self.limits).await,
            _ => Page::out_of_turn(tab, refs, self.limits),
        };
        self.page.get_or_init(page).await
    }

    /// The page, if the command has got as far as having one.
    pub fn page_in_use(&self) -> Option<&Page> {
        self.page.get()
    }

    /// How long the handler's text may be.
    pub fn read_budget(&self, asked: Option<u32>) -> usize {
        let budget = asked.map_or(self.caller.read_budget, |asked| asked as usize);
        let mut gathered = self.gathered.lock();
        gathered.has_read = true;
        let preamble = length(&gathered.report.preamble(self.refs()));
        budget.saturating_sub(preamble + preamble.min(1)).max(budget / 4)
    }
}

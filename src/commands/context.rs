//! What a handler is given.

use std::{path::PathBuf, sync::Arc};

use parking_lot::Mutex;
use serde_json::{Map, Value};
use tokio::sync::{OnceCell, OwnedMutexGuard};

use super::{
    Prepared,
    spec::{Access, Effect, Spec},
};
use crate::{
    browser::{Browser, Supplier, TabId},
    cdp::HeaderLine,
    config::Config,
    engine::{Limits, Page, Tab},
    error::{Code, Error, Result},
    hub::{Capacity, Escort, Front, Session, Tabs, desk::Desk, dispatch},
    journal::EventType,
    options::{Approve, Ask, BrowserChoice, Placement, Toolset, Vision},
    picture::{Encoding, Image},
    policy::{HostRules, Skill, UploadFolders},
    report::{Refs, Report},
    wire::{Peers, WirePage},
};

/// Who is calling, and how they want their replies. A batch's steps share it.
#[derive(Clone)]
pub struct Caller {
    pub session: Arc<Session>,
    pub config: Arc<Config>,
    pub browser: BrowserChoice,
    pub browser_headers: Vec<HeaderLine>,
    pub is_ephemeral: bool,
    pub tools: Toolset,
    pub vision: Vision,
    pub ask: Ask,
    pub approve: Approve,
    pub hosts: Arc<HostRules>,
    pub skill: Arc<Skill>,
    pub front: Front,
    pub desk: Arc<Desk>,
    pub peers: Arc<Peers>,
    pub supplier: Arc<Supplier>,
    pub capacity: Arc<Capacity>,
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
    /// The same, where the extension drives it by itself.
    pub wire_page: Option<Arc<WirePage>>,
    /// The user's browser in which the command ran.
    pub browser: Option<String>,
    /// Whether the reply stays out of the journal.
    pub is_secret: bool,
    pub has_run_script: bool,
    /// Whether the tab is at a page that the agent may not see.
    pub is_withheld: bool,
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
    pub spec: Spec,
    pub escort: Escort,
    tab_id: Option<TabId>,
    arguments: Map<String, Value>,
    held: OnceCell<Held>,
}

/// What works a tab: the engine, or the extension by itself where the debugger cannot be had.
#[derive(Clone, Copy)]
pub enum Driver<'a> {
    Engine(&'a Page),
    Wire(&'a WirePage),
}

enum Held {
    Engine(Box<Page>),
    Wire { page: Arc<WirePage>, refusal: Error, _turn: Option<OwnedMutexGuard<()>> },
}

impl Gathered {
    pub fn tab_id(&self) -> Option<TabId> {
        self.tab.as_ref().map(|tab| tab.id).or_else(|| Some(self.wire_page.as_ref()?.tab_id))
    }

    pub fn url(&self) -> Option<String> {
        self.tab
            .as_ref()
            .map(|tab| tab.url())
            .or_else(|| self.wire_page.as_ref()?.notes.lock().url.clone())
    }

    /// Adds what a later step gathered.
    pub fn append(&mut self, mut step: Self) {
        self.report.append(step.report);
        if step.has_shown_page {
            self.report.view = None;
        }
        self.has_acted |= step.has_acted;
        self.has_read |= step.has_read;
        self.has_run_script |= step.has_run_script;
        self.is_secret |= step.is_secret;
        if step.tab.is_some() || step.wire_page.is_some() {
            (self.tab, self.wire_page) = (step.tab, step.wire_page);
            self.is_withheld = step.is_withheld;
        }
        self.shots.append(&mut step.shots);
    }
}

impl Caller {
    pub fn placement(&self) -> Placement {
        let (browser, headers) = (self.browser.clone(), self.browser_headers.clone());
        Placement { browser, headers, is_ephemeral: self.is_ephemeral }
    }

    /// What `close` does.
    pub fn closing_words(&self) -> &'static str {
        match self.browser {
            BrowserChoice::Extension(_) => {
                "closed this session's tabs; the user's browser stays open"
            }
            BrowserChoice::WebDriver(_) => "browser closed and given back",
            _ if self.is_ephemeral => "browser closed; its cookies, storage and downloads are gone",
            BrowserChoice::DevTools(_) => "closed this session's tabs; the browser stays open",
            BrowserChoice::Managed => "browser closed",
        }
    }

    /// Whether the browser may hold the user's logins, so that the default rules apply.
    pub fn has_logins(&self) -> bool {
        self.browser != BrowserChoice::Managed || self.session.has_login()
    }

    /// Call it before the user's login can reach the browser.
    pub fn note_login(&self) -> Result<()> {
        if self.has_logins() { Ok(()) } else { self.session.note_login() }
    }

    pub fn upload_folders(&self) -> UploadFolders<'_> {
        UploadFolders {
            home: &self.peers.home,
            session: &self.session.folder,
            working: self.front.working_folder.as_deref(),
            configured: &self.config.upload.folders,
        }
    }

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
    pub fn new(
        caller: Caller,
        spec: Spec,
        prepared: &Prepared,
        limits: Limits,
        escort: Escort,
    ) -> Self {
        let (tab_id, arguments) = (prepared.tab_id, prepared.arguments.clone());
        Self {
            caller,
            gathered: Mutex::default(),
            limits,
            spec,
            escort,
            tab_id,
            arguments,
            held: OnceCell::new(),
        }
    }

    pub fn session(&self) -> &Session {
        &self.caller.session
    }

    pub fn refs(&self) -> &Refs {
        &self.session().refs
    }

    pub fn tabs(&self) -> Result<Arc<Tabs>> {
        self.session().tabs()
    }

    pub fn browser(&self) -> Result<Arc<dyn Browser>> {
        Ok(Arc::clone(&self.tabs()?.browser))
    }

    /// Opens a tab, and makes it the current one.
    pub async fn open_tab(&self, url: &str, active: bool) -> Result<TabId> {
        self.tabs()?.open(url, active, self.caller.config.max_tabs()).await
    }

    /// The tab that was named, if one was.
    pub fn tab_id(&self) -> Option<TabId> {
        self.tab_id
    }

    /// The tab that the command is for, with the access that it declared.
    pub async fn driver(&self) -> Result<Driver<'_>> {
        if let Some(held) = self.held.get() {
            return Ok(held.driver());
        }
        let driver = self.use_tab(self.tabs()?.choose(self.tab_id).await?).await?;
        // It may have waited long for its turn.
        dispatch::until_resumed(&self.caller).await?;
        let page = match driver {
            Driver::Engine(page) => page,
            Driver::Wire(page) => {
                self.escort.pass.check_distant_tab(Some(page.tab_id)).await?;
                return Ok(driver);
            }
        };
        if self.spec.access == Access::Page {
            page.ensure_responsive().await?;
            self.gathered.lock().report.notices.extend(page.tab.take_notices());
        }
        self.escort.pass.check_tab(page.tab.id, &page.tab.url())?;
        if self.spec.access == Access::Page && self.spec.effect == Effect::Reads {
            let late = page.late_changes().await.without_removals();
            self.gathered.lock().report.late = late;
        }
        Ok(driver)
    }

    /// The same, for a command that only the engine can do.
    pub async fn page(&self) -> Result<&Page> {
        if let Driver::Engine(page) = self.driver().await? {
            return Ok(page);
        }
        let Some(Held::Wire { refusal, .. }) = self.held.get() else {
            unreachable!("a driver is held")
        };
        Err(Error::new(
            Code::DebuggerRefused,
            format!("browser_{} needs the debugger: {}", self.spec.name, refusal.cause),
        ))
    }

    /// Makes a tab the one that the command is for.
    pub async fn use_tab(&self, id: TabId) -> Result<Driver<'_>> {
        Ok(self.held.get_or_try_init(|| self.hold(id)).await?.driver())
    }

    async fn hold(&self, id: TabId) -> Result<Held> {
        let (tabs, refs) = (self.tabs()?, Arc::clone(&self.session().refs));
        let seat = tabs.seat(id).await?;
        let takes_turn = matches!(self.spec.access, Access::Page | Access::Turn);
        match (seat.attach(&*tabs.browser, id).await, tabs.browser.channel()) {
            (Err(refusal), Some(channel)) if refusal.code == Code::DebuggerRefused => {
                let turn = if takes_turn {
                    Some(Arc::clone(&seat.wire.queue).lock_owned().await)
                } else {
                    None
                };
                let call = (format!("browser_{}", self.spec.name), self.arguments.clone());
                let page =
                    Arc::new(WirePage::new(channel, (id, Arc::clone(&seat.wire)), refs, call));
                self.gathered.lock().wire_page = Some(Arc::clone(&page));
                Ok(Held::Wire { page, refusal, _turn: turn })
            }
            (attached, _) => {
                let (tab, was_reloaded) = attached?;
                tab.set_dismisses_dialogs(self.caller.tools == Toolset::Foxxycode);
                {
                    let mut gathered = self.gathered.lock();
                    gathered.tab = Some(Arc::clone(&tab));
                    let notice = was_reloaded.then(|| {
                        format!("tab: the browser had discarded {id}, so it was reloaded")
                    });
                    gathered.report.notices.extend(notice);
                }
                let page = match takes_turn {
                    true => Page::in_turn(tab, refs, self.limits.clone()).await,
                    false => Page::out_of_turn(tab, refs, self.limits.clone()),
                };
                // A read leads nowhere, and in a hand-over it is the user who does.
                let may_lead_on = match self.spec.effect {
                    Effect::Acts | Effect::Scripts => true,
                    Effect::Manages => self.spec.event == EventType::Tab,
                    Effect::Reads => false,
                };
                if may_lead_on && self.caller.has_logins() {
                    self.escort.watch(&page.tab);
                }
                Ok(Held::Engine(Box::new(page)))
            }
        }
    }

    /// The engine's page, if the command has got as far as having one.
    pub fn page_in_use(&self) -> Option<&Page> {
        if let Driver::Engine(page) = self.held.get()?.driver() { Some(page) } else { None }
    }

    pub fn wire_page_in_use(&self) -> Option<&WirePage> {
        if let Driver::Wire(page) = self.held.get()?.driver() { Some(page) } else { None }
    }

    /// How many units of the mouse commands, which are a screenshot's pixels, make a CSS pixel.
    pub async fn mouse_scale(&self) -> Result<f64> {
        match self.driver().await? {
            Driver::Engine(page) => Ok(page.tab.measures().await?.scale(self.caller.encoding())),
            Driver::Wire(page) => page.scale(self.caller.encoding()).await,
        }
    }
}

impl Held {
    fn driver(&self) -> Driver<'_> {
        match self {
            Self::Engine(page) => Driver::Engine(page),
            Self::Wire { page, .. } => Driver::Wire(page),
        }
    }
}

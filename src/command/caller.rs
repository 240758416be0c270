//! Who is calling: in which session and browser, under which rules, and how they want their replies.

use std::sync::Arc;

use super::{Catalog, Shot};
use crate::{
    approval::{Front, Gate},
    base::{
        config::{Config, ImageFormat},
        error::Result,
        home::Home,
        options::{Options, Toolset, Vision},
    },
    link::Peers,
    picture::{Encoding, Image},
    policy::Masks,
    report::READ_BUDGET,
    session::{BrowserRequest, LoginSource, Session},
};

/// A batch's steps share it.
#[derive(Clone)]
pub struct Caller {
    pub session: Arc<Session>,
    pub browser: Arc<BrowserRequest>,
    pub gate: Arc<Gate>,
    pub style: ReplyStyle,
    pub catalog: &'static Catalog,
    /// Whether its commands are a flow's steps, which are recorded as the flow has them.
    pub is_replaying: bool,
}

#[derive(Clone, Copy)]
pub struct ReplyStyle {
    pub tools: Toolset,
    pub vision: Vision,
    pub encoding: Encoding,
    /// The size of a read that does not ask for one.
    pub read_budget: usize,
}

impl Caller {
    pub fn config(&self) -> &Config {
        &self.browser.config
    }

    pub fn peers(&self) -> &Arc<Peers> {
        &self.browser.sources.peers
    }

    pub fn home(&self) -> &Home {
        &self.gate.asker.home
    }

    pub fn front(&self) -> &Front {
        &self.gate.asker.front
    }

    pub fn masks(&self) -> Masks {
        self.session.masks_with_secrets(self.home())
    }

    /// Call it before the user's login can reach the browser.
    pub fn note_login(&self, source: LoginSource) -> Result<()> {
        self.session.note_login(&self.browser.placement, source)
    }

    pub fn save(&self, image: Image) -> Result<Shot> {
        let path = self.session.assets.new_path(image.format.extension());
        self.session.assets.write(&path, &image.bytes)?;
        Ok(Shot { image, path })
    }
}

impl ReplyStyle {
    pub fn new(options: &Options, config: &Config) -> Self {
        let (tools, settings) = (options.tools.unwrap_or_default(), &config.screenshot);
        let vision = match (tools, options.vision.unwrap_or_default()) {
            (Toolset::Foxxycode, Vision::Auto) => Vision::Always,
            (_, vision) => vision,
        };
        let (format, max_width) = match tools {
            Toolset::Foxxycode => (ImageFormat::Png, u32::MAX),
            _ => (settings.format, settings.max_width.get()),
        };
        let encoding = Encoding { format, quality: settings.quality, max_width };
        Self { tools, vision, encoding, read_budget: READ_BUDGET }
    }
}

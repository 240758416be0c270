//! A tab as one command has it.

use std::sync::Arc;

use crate::{driver::Driver, engine::Page, standalone::StandalonePage};

/// The engine works a tab, or the extension by itself where the debugger cannot be had.
#[derive(Clone)]
pub enum OpenPage {
    Engine(Arc<Page>),
    Standalone(Arc<StandalonePage>),
}

impl OpenPage {
    pub fn driver(&self) -> &dyn Driver {
        match self {
            Self::Engine(page) => &**page,
            Self::Standalone(page) => &**page,
        }
    }

    pub fn engine(&self) -> Option<&Page> {
        if let Self::Engine(page) = self { Some(page) } else { None }
    }
}

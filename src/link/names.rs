//! The browsers that have connected, each with a number that it keeps.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Link;
use crate::base::{
    error::Result,
    home::{Home, read_json, write_json},
};

const FORMAT_VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    version: u32,
    browsers: Vec<Known>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Known {
    id: String,
    slug: String,
    number: u32,
    /// It gave no instance id, and so will not be known again.
    #[serde(skip)]
    is_passing: bool,
}

pub struct Names {
    path: PathBuf,
    known: Vec<Known>,
}

impl Names {
    pub fn load(home: &Home) -> Result<Self> {
        let path = home.file("browsers.json");
        let stored: Option<Stored> =
            read_json(&path, FORMAT_VERSION, "browsers are then numbered anew")?;
        Ok(Self { path, known: stored.unwrap_or_default().browsers })
    }

    pub fn count(&self) -> usize {
        self.known.len()
    }

    pub fn add(&mut self, link: &Link) {
        if self.find(&link.id).is_some() {
            return;
        }
        let slug = link.info.browser.to_lowercase();
        let number = self.of_kind(&slug).map(|known| known.number).max().unwrap_or(0) + 1;
        self.known.push(Known {
            id: link.id.clone(),
            slug,
            number,
            is_passing: link.info.instance_id.is_none(),
        });
        let browsers = self.known.iter().filter(|known| !known.is_passing).cloned().collect();
        if let Err(error) = write_json(&self.path, &Stored { version: FORMAT_VERSION, browsers }) {
            tracing::warn!(%error, "a browser's number was not stored");
        }
    }

    pub fn forget_if_passing(&mut self, id: &str) {
        self.known.retain(|known| known.id != id || !known.is_passing);
    }

    /// `chrome-2`, which always names the same profile.
    pub fn numbered(&self, id: &str) -> Option<String> {
        self.find(id).map(|known| format!("{}-{}", known.slug, known.number))
    }

    /// The only profile of a kind of browser needs no number.
    pub fn key(&self, id: &str) -> Option<String> {
        let slug = &self.find(id)?.slug;
        if self.of_kind(slug).count() == 1 { Some(slug.clone()) } else { self.numbered(id) }
    }

    fn find(&self, id: &str) -> Option<&Known> {
        self.known.iter().find(|known| known.id == id)
    }

    fn of_kind(&self, slug: &str) -> impl Iterator<Item = &Known> {
        self.known.iter().filter(move |known| known.slug == slug)
    }
}

//! A session's downloads, each tagged with where and when it began, so that it is told in the reply
//! of the command that began it.

use std::path::PathBuf;

use tokio::time::Instant;

use crate::base::{error::Result, tabs::TabId};

/// A file's path, or the name of a download that failed.
pub type DownloadEnding = Result<PathBuf, String>;

/// What one command is answerable for.
pub struct Origin {
    /// Its own tab, and those that it opened.
    pub tabs: Vec<TabId>,
    pub since: Instant,
}

#[derive(Default)]
pub struct Downloads(Vec<Tagged>);

struct Tagged {
    id: Option<String>,
    tab: Option<TabId>,
    /// `None` once the command that began it has replied.
    began_at: Option<Instant>,
    ending: Option<DownloadEnding>,
}

impl Tagged {
    fn is_from(&self, origin: &Origin) -> bool {
        self.began_at >= Some(origin.since) && self.tab.is_none_or(|tab| origin.tabs.contains(&tab))
    }
}

impl Downloads {
    pub fn begin(&mut self, id: Option<String>, tab: Option<TabId>) {
        self.0.push(Tagged { id, tab, began_at: Some(Instant::now()), ending: None });
    }

    /// That of the `download` command is heard of only if it outlasts the command.
    pub fn end(&mut self, id: Option<String>, ending: DownloadEnding) {
        match self.0.iter_mut().find(|each| each.id == id && each.ending.is_none()) {
            Some(download) => download.ending = Some(ending),
            None => self.0.push(Tagged { id, tab: None, began_at: None, ending: Some(ending) }),
        }
    }

    /// For when their ends may have been missed.
    pub fn forget_running(&mut self) {
        self.0.retain(|each| each.ending.is_some());
    }

    pub fn has_any_from(&self, origin: &Origin) -> bool {
        self.0.iter().any(|each| each.is_from(origin))
    }

    pub fn is_running_from(&self, origin: &Origin) -> bool {
        self.0.iter().any(|each| each.is_from(origin) && each.ending.is_none())
    }

    /// The ends of a command's own. Those that still run are nobody's from now on.
    pub fn take_own(&mut self, origin: &Origin) -> Vec<DownloadEnding> {
        let ended = self.take_ended(|each| each.is_from(origin));
        self.0.iter_mut().filter(|each| each.is_from(origin)).for_each(|each| each.began_at = None);
        ended
    }

    /// The ends of earlier ones from these tabs, or from none that is open.
    pub fn take_earlier(
        &mut self,
        origin: &Origin,
        is_open: impl Fn(TabId) -> bool,
    ) -> Vec<DownloadEnding> {
        let is_here = |tab: TabId| origin.tabs.contains(&tab) || !is_open(tab);
        self.take_ended(|each| each.began_at < Some(origin.since) && each.tab.is_none_or(is_here))
    }

    fn take_ended(&mut self, is_wanted: impl Fn(&Tagged) -> bool) -> Vec<DownloadEnding> {
        let ended = self.0.extract_if(.., |each| each.ending.is_some() && is_wanted(each));
        ended.filter_map(|each| each.ending).collect()
    }
}

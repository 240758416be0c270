//! Removing what a hub that was killed had half written or half deleted.

use std::{
    fs,
    path::Path,
    time::{Duration, SystemTime},
};

use crate::{
    base::home::{Home, remove_folder},
    browser::is_unfinished_download,
};

/// A younger draft may be one that is being written.
const LONGEST_DRAFT: Duration = Duration::from_secs(60);
/// A file's time is taken from a clock that may lag by so much.
const CLOCK_STEP: Duration = Duration::from_millis(20);

/// It blocks. What cannot be removed is tried again by the next hub.
pub fn remove(home: &Home, hub_started: SystemTime) {
    for name in home.session_names() {
        for part in named(&home.session(&name).join("downloads"), is_unfinished_download) {
            let written = part.metadata().and_then(|part| part.modified());
            if written.is_ok_and(|at| at < hub_started - CLOCK_STEP) {
                let _ = fs::remove_file(part.path());
            }
        }
    }
    for removed_session in named(&home.sessions(), |name| name.starts_with(".removed-")) {
        let _ = remove_folder(&removed_session.path());
    }
    let sessions = home.session_names().map(|name| home.session(&name));
    for folder in sessions.chain([home.path().into()]) {
        for draft in named(&folder, is_draft) {
            let written = draft.metadata().and_then(|draft| draft.modified());
            if written.is_ok_and(|at| at.elapsed().is_ok_and(|age| age > LONGEST_DRAFT)) {
                let _ = fs::remove_file(draft.path());
            }
        }
    }
}

/// As `tempfile` names them.
fn is_draft(name: &str) -> bool {
    name.strip_prefix(".tmp")
        .is_some_and(|rest| rest.len() == 6 && rest.chars().all(|c| c.is_ascii_alphanumeric()))
}

fn named(folder: &Path, fits: fn(&str) -> bool) -> impl Iterator<Item = fs::DirEntry> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(move |entry| entry.file_name().to_str().is_some_and(fits))
}

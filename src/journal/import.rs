//! Taking in an event log from elsewhere, such as one of Wolffish's.

use std::{fs, path::Path};

use super::{FILE, Library, Record};
use crate::base::{
    error::{Code, Error, Result},
    home::{SessionName, write_file},
    platform,
};

impl Library {
    /// Copies a log into a new session. A log that has grown may be imported into the same again.
    pub fn import(&self, log: &Path, name: &SessionName) -> Result<()> {
        let refuse = |cause: String| Error::new(Code::BadArgument, cause);
        let content = fs::read(log)
            .map_err(|cause| refuse(format!("cannot read {}: {cause}", log.display())))?;
        let mut lines = content.split(|byte| *byte == b'\n').filter_map(Record::of_line);
        if !lines.any(|line| !line.is_ending()) {
            return Err(refuse(format!("{} holds no events", log.display())).next_step(
                "Name a file with one event a line, as in Wolffish's logs/extension/.",
            ));
        }
        let folder = self.home.session(name);
        let journal = folder.join(FILE);
        match fs::read(&journal) {
            Ok(present) if present.starts_with(&content) => Ok(()),
            Ok(present) if !content.starts_with(&present) => {
                Err(refuse(format!("session {name} has other events already"))
                    .next_step("Give this log a name of its own, with --session."))
            }
            _ => {
                platform::create_private_dir(&folder).map_err(Error::storage("create", &folder))?;
                write_file(&journal, &content)
            }
        }
    }
}

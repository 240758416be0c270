//! The home folder, and where things are in it.

use std::{
    env, fmt,
    io::{self, Write},
    path::{self, Path, PathBuf},
    str::FromStr,
};

use etcetera::BaseStrategy;
use serde::Serialize;

use crate::{
    error::{Code, Error, Result},
    platform,
};

#[derive(Debug, Clone)]
pub struct Home(PathBuf);

impl Home {
    /// `PILOTFISH_HOME`, else the platform's data folder. Creates it, for its owner only.
    pub fn open() -> Result<Self> {
        let folder = match env::var_os("PILOTFISH_HOME").filter(|folder| !folder.is_empty()) {
            Some(folder) => PathBuf::from(folder),
            None => etcetera::base_strategy::choose_native_strategy()
                .map_err(|cause| {
                    Error::new(Code::Storage, cause.to_string()).next_step("Set PILOTFISH_HOME.")
                })?
                .data_dir()
                .join("pilotfish"),
        };
        Self::at(&folder)
    }

    pub fn at(folder: &Path) -> Result<Self> {
        let folder = path::absolute(folder).map_err(Error::storage("find", folder))?;
        platform::create_private_dir(&folder).map_err(Error::storage("create", &folder))?;
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    pub fn sessions(&self) -> PathBuf {
        self.0.join("sessions")
    }

    pub fn session(&self, name: &SessionName) -> PathBuf {
        self.sessions().join(&name.0)
    }
}

/// Replaces a file at once, so that a reader never sees half of it. Only its owner can read it.
pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let write = || -> io::Result<()> {
        let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        draft.write_all(&serde_json::to_vec(value)?)?;
        draft.persist(path)?;
        Ok(())
    };
    write().map_err(Error::storage("write", path))
}

/// A session's name, which is also its folder's and so cannot lead out of the home.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct SessionName(String);

impl SessionName {
    const LONGEST: usize = 64;

    pub fn unique(prefix: &str) -> Self {
        Self(format!("{prefix}-{}", &uuid::Uuid::new_v4().simple().to_string()[..8]))
    }
}

impl Default for SessionName {
    fn default() -> Self {
        Self("default".into())
    }
}

impl FromStr for SessionName {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
        let has_dot_at_edge = name.starts_with('.') || name.ends_with('.');
        if is_plain && !has_dot_at_edge && (1..=Self::LONGEST).contains(&name.len()) {
            return Ok(Self(name.into()));
        }
        Err(Error::new(Code::BadArgument, format!("{name:.80?} is not a session name")).next_step(
            format!(
                "Use up to {} letters, digits, hyphens, underscores and inner dots.",
                Self::LONGEST
            ),
        ))
    }
}

impl fmt::Display for SessionName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

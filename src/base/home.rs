//! The home folder, and where things are in it.

use std::{
    env, fmt, fs,
    io::{self, Write},
    path::{self, Path, PathBuf},
    str::FromStr,
};

use etcetera::BaseStrategy;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;
use tempfile::NamedTempFile;

use super::{
    error::{Code, Error, Result},
    platform,
};

#[derive(Debug, Clone)]
pub struct Home(PathBuf);

impl Home {
    /// `PILOTFISH_HOME`, else the system's usual place.
    pub fn location() -> Result<PathBuf> {
        if let Some(folder) = platform::variable("PILOTFISH_HOME") {
            return Ok(folder.into());
        }
        let folders = etcetera::base_strategy::choose_native_strategy().map_err(|cause| {
            Error::new(Code::Storage, cause.to_string()).next_step("Set PILOTFISH_HOME.")
        })?;
        Ok(platform::default_home(&folders.data_dir(), folders.home_dir()))
    }

    /// Creates it, for its owner only.
    pub fn open() -> Result<Self> {
        Self::at(&Self::location()?)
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

    /// The keys, secrets, rules and profiles, which no page may be given.
    pub fn private_paths(&self) -> impl Iterator<Item = PathBuf> {
        let keys = [
            "hub.json",
            "user-key.json",
            "pairing.json",
            "pairing-code.json",
            "secrets.json",
            "extension",
        ];
        let rest =
            ["approvals.json", "config.yaml", "SKILL.md", "hub.log", "hub.log.old", "sessions"];
        keys.into_iter().chain(rest).chain(["flows", "flow-runs"]).map(|name| self.file(name))
    }

    /// A path from a file of settings: `~` is the user's home, and a relative one starts here.
    pub fn resolve(&self, written: &Path) -> PathBuf {
        match (written.strip_prefix("~"), env::home_dir()) {
            (Ok(rest), Some(users_home)) => users_home.join(rest),
            _ => self.0.join(written),
        }
    }

    pub fn sessions(&self) -> PathBuf {
        self.0.join("sessions")
    }

    /// The name of every session, whether it is open or not.
    pub fn session_names(&self) -> impl Iterator<Item = SessionName> {
        let folders = fs::read_dir(self.sessions()).into_iter().flatten().flatten();
        folders.filter_map(|folder| folder.file_name().to_str()?.parse().ok())
    }

    pub fn session(&self, name: &SessionName) -> PathBuf {
        self.sessions().join(&name.0)
    }
}

/// Reads a file that the user wrote, in UTF-8 or, after a byte-order mark, UTF-16.
pub fn read_text(path: &Path) -> io::Result<String> {
    let bytes = fs::read(path)?;
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    match text.lines().position(|line| is_damaged && line.contains(char::REPLACEMENT_CHARACTER)) {
        Some(at) => Err(io::Error::other(format!("line {} is not UTF-8; save it as that", at + 1))),
        None => Ok(text.into_owned()),
    }
}

/// Replaces a file at once, so that a reader never sees half of it. Only its owner can read it.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let written = draft_for(path, bytes).and_then(|draft| put_in_place(draft, path));
    written.map(drop).map_err(Error::storage("write", path))
}

/// The draft's own `persist` fails on Windows while anyone has the earlier file open.
pub fn put_in_place(draft: NamedTempFile, path: &Path) -> io::Result<fs::File> {
    let (file, drafted) = draft.keep()?;
    fs::rename(&drafted, path).inspect_err(|_| _ = fs::remove_file(&drafted))?;
    Ok(file)
}

pub fn draft_for(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let mut draft = NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    draft.write_all(bytes)?;
    Ok(draft)
}

/// Removes a folder that may hold a browser's profile.
pub fn remove_folder(folder: &Path) -> io::Result<()> {
    platform::snap::remove_linked_folder(folder)?;
    fs::remove_dir_all(folder)
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    write_file(path, serde_json::json!(value).to_string().as_bytes())
}

/// Reads a file of ours that must have this format version. `loss` is what deleting it costs.
pub fn read_json<T: DeserializeOwned>(path: &Path, version: u32, loss: &str) -> Result<Option<T>> {
    let text = match fs::read(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
        read => read.map_err(Error::storage("read", path))?,
    };
    let refuse = |cause: String| {
        Error::new(Code::Storage, format!("{}: {cause}", path.display()))
            .next_step(format!("Upgrade Pilotfish, or delete the file; {loss}."))
    };
    let unreadable = |cause: serde_json::Error| refuse(cause.to_string());
    let stored: Value = serde_json::from_slice(&text).map_err(unreadable)?;
    if stored["version"] != version {
        return Err(refuse(format!("it has version {}, not {version}", stored["version"])));
    }
    serde_json::from_value(stored).map(Some).map_err(unreadable)
}

/// 256 random bits, in hexadecimal.
pub fn new_secret() -> Result<String> {
    let mut bytes = [0_u8; 32];
    getrandom::fill(&mut bytes).map_err(|cause| {
        Error::new(Code::HubUnavailable, format!("the system gives no random numbers: {cause}"))
    })?;
    Ok(hex::encode(bytes))
}

/// A session's name, which is also its folder's and so cannot lead out of the home.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct SessionName(String);

impl SessionName {
    pub const LONGEST: usize = 64;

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

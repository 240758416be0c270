//! The files that go with a session's events.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

use base64::{Engine, engine::general_purpose::STANDARD};
use mime_guess::Mime;

use crate::base::{
    error::{Error, Result},
    platform,
};

pub(super) const FOLDER: &str = "assets";

pub struct Assets {
    folder: PathBuf,
    last_stamp: AtomicU64,
}

pub struct Asset {
    pub media_type: Mime,
    pub bytes: Vec<u8>,
}

impl Assets {
    pub fn in_folder(folder: &Path) -> Self {
        Self { folder: folder.join(FOLDER), last_stamp: AtomicU64::new(0) }
    }

    /// A path that no other asset has, named as FoxxyCode names them.
    pub fn new_path(&self, extension: &str) -> PathBuf {
        let now = u64::try_from(super::since_epoch().as_nanos()).unwrap_or_default();
        self.last_stamp.fetch_max(now, Ordering::Relaxed);
        let stamp = self.last_stamp.fetch_add(1, Ordering::Relaxed);
        self.folder.join(format!("browser_{stamp}.{extension}"))
    }

    /// Writes a read-only file. It appears whole, since a viewer may be waiting for it.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let draft = self.folder.join(format!(".{}", uuid::Uuid::new_v4()));
        let write = || -> io::Result<()> {
            fs::create_dir_all(&self.folder)?;
            let mut file = File::create_new(&draft)?;
            file.write_all(bytes)?;
            let mut permissions = file.metadata()?.permissions();
            permissions.set_readonly(true);
            file.set_permissions(permissions)?;
            fs::rename(&draft, path)
        };
        write().map_err(Error::storage("write", path))
    }

    /// Whether a name stays within the folder.
    pub fn is_name(name: &str) -> bool {
        !name.is_empty() && !name.starts_with('.') && !name.contains(platform::PATH_SEPARATORS)
    }

    /// `None` unless it is a plain file in the folder.
    pub fn read(&self, name: &str) -> Option<Asset> {
        let path = Self::is_name(name).then(|| self.folder.join(name))?;
        let bytes = path.symlink_metadata().ok()?.is_file().then(|| fs::read(&path))?.ok()?;
        Some(Asset { media_type: mime_guess::from_path(&path).first_or_octet_stream(), bytes })
    }

    /// An image as a data URL.
    pub fn picture(&self, name: &str) -> Option<String> {
        let Asset { media_type, bytes } = self.read(name)?;
        let is_image = media_type.type_() == mime_guess::mime::IMAGE;
        is_image.then(|| format!("data:{media_type};base64,{}", STANDARD.encode(bytes)))
    }

    /// How long ago [`Self::new_path`] gave out this name.
    pub fn age_of(name: &str) -> Option<Duration> {
        let stamp = name.strip_prefix("browser_")?.split('.').next()?.parse().ok()?;
        super::since_epoch().checked_sub(Duration::from_nanos(stamp))
    }
}

//! The files that go with a session's events.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::atomic::{AtomicU64, Ordering},
};

use crate::error::{Error, Result};

pub struct Assets {
    folder: PathBuf,
    last_stamp: AtomicU64,
}

impl Assets {
    pub fn in_folder(folder: &Path) -> Self {
        Self { folder: folder.join("assets"), last_stamp: AtomicU64::new(0) }
    }

    /// A path that no other asset has, named as FoxxyCode names them.
    pub fn new_path(&self, extension: &str) -> PathBuf {
        let now = u64::try_from(super::since_epoch().as_nanos()).unwrap_or_default();
        self.last_stamp.fetch_max(now, Ordering::Relaxed);
        let stamp = self.last_stamp.fetch_add(1, Ordering::Relaxed);
        self.folder.join(format!("browser_{stamp}.{extension}"))
    }

    /// Writes a read-only file.
    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        let write = || -> io::Result<()> {
            fs::create_dir_all(&self.folder)?;
            let mut file = File::create_new(path)?;
            file.write_all(bytes)?;
            let mut permissions = file.metadata()?.permissions();
            permissions.set_readonly(true);
            file.set_permissions(permissions)
        };
        write().map_err(Error::storage("write", path))
    }
}

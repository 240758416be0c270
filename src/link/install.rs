//! Writes the embedded extension to a folder that a browser can load.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::pairing;
use crate::base::{
    embedded::{extension_files, extension_text},
    error::{Code, Error, Result},
    home::{Home, write_file},
    platform,
};

const MANIFEST: &str = "manifest.json";
const PAIRING_FILE: &str = "pairing.json";
const PAIRING_VERSION: u32 = 1;

/// The manifest, with a `version_name` that tells this build from any other.
static STAMPED_MANIFEST: LazyLock<Value> = LazyLock::new(|| {
    let mut manifest: Value = serde_json::from_str(&extension_text(MANIFEST)).unwrap_or_default();
    let hash =
        extension_files().fold(Sha256::new(), |hash, (_, content)| hash.chain_update(content));
    let version = manifest["version"].as_str().unwrap_or_default();
    manifest["version_name"] = format!("{version}+{:.8}", hex::encode(hash.finalize())).into();
    manifest
});

pub fn own_folder(home: &Home) -> PathBuf {
    home.file("extension")
}

pub fn is_this_build(version: &str, build: &str) -> bool {
    STAMPED_MANIFEST["version"] == version && STAMPED_MANIFEST["version_name"] == build
}

/// Without a port the extension is unpaired.
pub fn install(home: &Home, folder: &Path, port: Option<u16>) -> Result<()> {
    let manifest = fs::read_to_string(folder.join(MANIFEST)).unwrap_or_default();
    if !manifest.is_empty() && !folder.join("worker/link.js").exists() && folder != own_folder(home)
    {
        let cause = format!("{} holds another extension", folder.display());
        return Err(Error::new(Code::BadArgument, cause).next_step("Name an empty folder."));
    }
    if !folder.exists() {
        platform::create_private_dir(folder).map_err(Error::storage("create", folder))?;
    }
    for (name, content) in
        extension_files().filter(|(name, _)| name != MANIFEST && name != PAIRING_FILE)
    {
        update(&folder.join(&*name), &content)?;
    }
    update(&folder.join(MANIFEST), format!("{:#}\n", *STAMPED_MANIFEST).as_bytes())?;
    let pairing_file = folder.join(PAIRING_FILE);
    match port {
        Some(port) => {
            let (secret, refreshed) = (pairing::secret(home)?, folder == own_folder(home));
            let pairing = json!({ "version": PAIRING_VERSION, "port": port, "secret": secret, "refreshed": refreshed });
            update(&pairing_file, pairing.to_string().as_bytes())
        }
        None if pairing_file.exists() => {
            fs::remove_file(&pairing_file).map_err(Error::storage("remove", &pairing_file))
        }
        None => Ok(()),
    }
}

/// Brings the home's own folder, if it was installed, up to this build and this port.
pub fn refresh(home: &Home, port: u16) {
    let folder = own_folder(home);
    if folder.exists()
        && let Err(error) =
            install(home, &folder, folder.join(PAIRING_FILE).exists().then_some(port))
    {
        tracing::warn!(%error, "the extension's folder was not refreshed");
    }
}

fn update(path: &Path, content: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|present| present == content) {
        return Ok(());
    }
    let parent = path.parent().unwrap_or(path);
    fs::create_dir_all(parent).map_err(Error::storage("create", parent))?;
    write_file(path, content)
}

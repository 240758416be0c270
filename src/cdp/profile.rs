//! A managed browser's profile folder, and what a browser that was killed leaves in it.

use std::{fs, io, path::Path, time::Duration};

use tokio::time::{sleep, timeout};

use crate::base::{
    error::{Error, Result},
    platform,
};

/// Links that make up Chromium's lock. The first leads into a folder among the temporary files.
const LOCK: [&str; 3] = ["SingletonSocket", "SingletonCookie", "SingletonLock"];
const TIME_TO_SAVE: Duration = Duration::from_secs(5);

/// Makes the profile ready for a browser to start on.
pub async fn prepare(profile: &Path) -> Result<()> {
    platform::create_private_dir(profile).map_err(Error::storage("create", profile))?;
    let knocked = platform::knock(profile.join(LOCK[0])).await;
    if !knocked.is_err_and(|cause| cause.kind() == io::ErrorKind::ConnectionRefused) {
        wait_for_earlier_browser(profile).await;
    }
    remove_stale_lock(profile).await;
    // Restoring the session is for its cookies. Its tabs would load pages that nobody asked for.
    for saved_tabs in ["Sessions", "Sessions_Encrypted"] {
        let _ = fs::remove_dir_all(profile.join("Default").join(saved_tabs));
    }
    Ok(())
}

/// Chromium refuses a lock that names another host, as one from an earlier container does. If the
/// lock's process id has since gone to another Chromium, such as the user's, it kills that.
pub async fn remove_stale_lock(profile: &Path) {
    // A live browser keeps its lock, and a new one's own words are the best account of that.
    if platform::knock(profile.join(LOCK[0])).await.is_ok() {
        return;
    }
    let socket = fs::read_link(profile.join(LOCK[0])).ok();
    let scratch = socket.as_deref().and_then(Path::parent);
    for folder in scratch.into_iter().chain([profile]) {
        LOCK.iter().for_each(|name| _ = fs::remove_file(folder.join(name)));
    }
    // This fails for a folder that holds anything else.
    let _ = scratch.map(fs::remove_dir);
}

/// The browser of a hub that was killed is still saving. A second on its profile would hand over
/// to it and end.
async fn wait_for_earlier_browser(profile: &Path) {
    let freed = async {
        while platform::is_profile_in_use(profile) {
            sleep(Duration::from_millis(20)).await;
        }
    };
    let _ = timeout(TIME_TO_SAVE, freed).await;
}

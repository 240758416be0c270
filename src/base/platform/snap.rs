//! A browser from Snap. It cannot open the hidden folders of the user's home, where ours is, and
//! has a `/tmp` of its own. So its files go into a folder of the snap's, and a link in the
//! profile's usual place leads there.

use std::{
    fs,
    path::{Path, PathBuf},
};

#[cfg(feature = "launcher")]
pub use launcher::*;

pub const PROFILE_FOLDER: &str = "browser-profile";
/// Within `~/snap/<name>`. Snap does not copy it at each update.
const OUR_FOLDERS: &str = "common/pilotfish";

/// The snap's folder to which the profile in this one leads.
pub fn linked_folder(folder: &Path) -> Option<PathBuf> {
    let profile = fs::read_link(folder.join(PROFILE_FOLDER)).ok()?;
    let linked = profile.parent().filter(|_| profile.ends_with(PROFILE_FOLDER))?;
    let is_ours = linked.parent()?.ends_with(OUR_FOLDERS)
        && linked.file_name()?.to_str()?.parse::<uuid::Uuid>().is_ok();
    is_ours.then(|| linked.into())
}

/// Call it before a profile is removed, which would take only the link and leave the logins.
pub fn remove_linked_folder(folder: &Path) -> std::io::Result<()> {
    linked_folder(folder).filter(|linked| linked.exists()).map_or(Ok(()), fs::remove_dir_all)
}

#[cfg(feature = "launcher")]
mod launcher {
    use std::{
        env, fs,
        io::{self, Read},
        path::{Path, PathBuf},
    };

    use super::{OUR_FOLDERS, PROFILE_FOLDER, linked_folder};
    use crate::base::platform::{create_private_dir, link_folder};

    const LONGEST_SCRIPT: u64 = 16 * 1024;

    /// The snap's command that this program is, links to or runs. It need not be installed.
    pub fn command_behind(program: &Path) -> Option<PathBuf> {
        let mut links = std::iter::successors(Some(program.into()), |it| fs::read_link(it).ok());
        links.by_ref().take(8).find(|path: &PathBuf| is_command(path)).or_else(|| {
            let mut start = Vec::new();
            fs::File::open(program).ok()?.take(LONGEST_SCRIPT).read_to_end(&mut start).ok()?;
            command_in_script(&String::from_utf8_lossy(&start))
        })
    }

    fn is_command(path: &Path) -> bool {
        path.parent().is_some_and(|folder| folder.ends_with("snap/bin"))
    }

    /// Ubuntu's `chromium-browser` is such a script.
    fn command_in_script(script: &str) -> Option<PathBuf> {
        let lines = script.strip_prefix("#!")?.lines();
        let run = lines.filter_map(|line| line.trim().strip_prefix("exec "));
        let programs = run.filter_map(|words| words.split_whitespace().next());
        programs.map(|program| PathBuf::from(program.trim_matches('"'))).find(|it| is_command(it))
    }

    /// Where this browser can keep the files that belong in `folder`, its profile among them.
    pub fn folder_for(program: &Path, folder: &Path) -> io::Result<PathBuf> {
        let profile = folder.join(PROFILE_FOLDER);
        match linked_folder(folder) {
            Some(linked) if profile.exists() => return Ok(linked),
            // The snap was removed, and its files with it.
            Some(_) => fs::remove_file(&profile)?,
            None => {}
        }
        let command = command_behind(program);
        let name = command.as_deref().and_then(Path::file_stem);
        let Some((name, user)) = name.zip(env::home_dir()) else { return Ok(folder.into()) };
        create_private_dir(folder)?;
        let snap = Path::new("snap").join(name);
        if can_reach(&snap, &user.canonicalize()?, &folder.canonicalize()?) {
            return Ok(folder.into());
        }
        let linked = user.join(snap).join(OUR_FOLDERS).join(uuid::Uuid::new_v4().to_string());
        let moved = linked.join(PROFILE_FOLDER);
        create_private_dir(&linked)?;
        // Another browser may have left logins here. An empty folder need not cross file systems.
        match profile.exists() && fs::remove_dir(&profile).is_err() {
            true => fs::rename(&profile, &moved),
            false => create_private_dir(&moved),
        }
        .inspect_err(|_| _ = fs::remove_dir(&linked))?;
        link_folder(&moved, &profile)?;
        Ok(linked)
    }

    /// `snap` is the snap's own folder, within the `user`'s.
    fn can_reach(snap: &Path, user: &Path, folder: &Path) -> bool {
        match folder.strip_prefix(user) {
            Ok(within) if within.starts_with("snap") => within.starts_with(snap),
            Ok(within) => !within.to_string_lossy().starts_with('.'),
            Err(_) => {
                ["/media", "/run/media", "/mnt"].iter().any(|disks| folder.starts_with(disks))
            }
        }
    }

    #[cfg(test)]
    mod tests {
        use super::*;

        #[test]
        fn a_snap_reaches_only_what_is_not_hidden() {
            for (folder, expected) in [
                ("/home/kim/.local/share/pilotfish", false),
                ("/home/kim/work/.pilotfish", true),
                ("/home/kim/snap/chromium/common/home", true),
                ("/home/kim/snap/code/current/.local/share/pilotfish", false),
                ("/tmp/home", false),
                ("/mnt/disk/home", true),
            ] {
                let (snap, user) = (Path::new("snap/chromium"), Path::new("/home/kim"));
                assert_eq!(can_reach(snap, user, Path::new(folder)), expected, "{folder}");
            }
        }

        #[test]
        fn a_script_is_a_snap_only_if_it_runs_one() {
            let runs = command_in_script("#!/bin/sh\nset -e\nexec /snap/bin/chromium \"$@\"\n");
            assert_eq!(runs, Some("/snap/bin/chromium".into()));
            assert_eq!(command_in_script("#!/bin/sh\n# not /snap/bin/chromium\nexec chrome"), None);
        }
    }
}

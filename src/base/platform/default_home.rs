//! Where the home is when `PILOTFISH_HOME` names none.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{System, variable};

const NAME: &str = "pilotfish";
const WINDOWS_NAME: &str = ".pilotfish";

/// `data` is the system's folder for applications' data, and `user` the user's own.
pub fn default_home(data: &Path, user: &Path) -> PathBuf {
    choose(System::CURRENT, data, user, || packaged_data_folders(""), Path::is_dir)
}

/// The `APPDATA` of each MSIX package whose name starts so.
pub(super) fn packaged_data_folders(prefix: &str) -> Vec<PathBuf> {
    let packages = variable("LOCALAPPDATA")
        .and_then(|local| fs::read_dir(Path::new(&local).join("Packages")).ok());
    (packages.into_iter().flatten().flatten())
        .filter(|package| package.file_name().to_string_lossy().starts_with(prefix))
        .map(|package| package.path().join("LocalCache").join("Roaming"))
        .collect()
}

/// An MSIX package, such as Claude Desktop, keeps to itself what its children write to `APPDATA`,
/// so it and a terminal would each have a home. One that is there already stays in use.
fn choose(
    system: System,
    data: &Path,
    user: &Path,
    packaged: impl FnOnce() -> Vec<PathBuf>,
    exists: impl Fn(&Path) -> bool,
) -> PathBuf {
    if system != System::Windows {
        return data.join(NAME);
    }
    let usual = user.join(WINDOWS_NAME);
    if exists(&usual) {
        return usual;
    }
    let earlier = [data.into()].into_iter().chain(packaged());
    earlier.map(|data: PathBuf| data.join(NAME)).find(|home| exists(home)).unwrap_or(usual)
}

/// Where to move a home of which a packaged client would see another version than a terminal.
pub fn better_home(system: System, home: &Path, user: &Path) -> Option<PathBuf> {
    (system == System::Windows && home.starts_with(user.join("AppData")))
        .then(|| user.join(WINDOWS_NAME))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_home_on_windows_is_outside_appdata_and_an_earlier_one_is_found() {
        let (new, plain, packaged) = ("kim/.pilotfish", "data/pilotfish", "claude/pilotfish");
        for (system, existing, expected) in [
            (System::Windows, &[][..], new),
            (System::Windows, &[plain], plain),
            (System::Windows, &[packaged], packaged),
            (System::Windows, &[packaged, plain], plain),
            (System::Windows, &[new, plain], new),
            (System::Linux, &[new], plain),
            (System::Mac, &[], plain),
        ] {
            let exists = |path: &Path| existing.iter().any(|it| path == Path::new(it));
            let packages = || vec!["paint".into(), "claude".into()];
            let chosen = choose(system, Path::new("data"), Path::new("kim"), packages, exists);
            assert_eq!(chosen, Path::new(expected), "{system:?} with {existing:?}");
        }
    }

    #[test]
    fn only_a_home_in_appdata_has_a_better_place() {
        let better = |system, home| better_home(system, Path::new(home), Path::new("kim"));
        let earlier = "kim/AppData/Roaming/pilotfish";
        assert_eq!(better(System::Windows, earlier), Some("kim/.pilotfish".into()));
        assert_eq!(better(System::Windows, "kim/.pilotfish"), None);
        assert_eq!(better(System::Linux, earlier), None);
    }
}

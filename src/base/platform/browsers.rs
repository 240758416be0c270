//! Where each system has its browsers, what it needs of them, and how one is installed.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use super::{System, variable};

/// Below this, Chromium's pages crash for want of shared memory. Docker gives 64 MiB.
const LEAST_SHARED_MEMORY: u64 = 1 << 30;

/// Program names and paths, in order of preference.
pub fn browser_candidates() -> Vec<PathBuf> {
    let roots = match System::CURRENT {
        System::Windows => ["PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"]
            .into_iter()
            .filter_map(|name| variable(name).map(PathBuf::from))
            .collect(),
        _ => Vec::from_iter(["/".into()].into_iter().chain(env::home_dir())),
    };
    candidates(System::CURRENT, &roots)
}

/// `roots` are the folders under which programs are installed.
fn candidates(system: System, roots: &[PathBuf]) -> Vec<PathBuf> {
    let under_roots = |programs: [String; 4]| {
        programs.into_iter().flat_map(|program| roots.iter().map(move |root| root.join(&program)))
    };
    let on_path = [
        "google-chrome",
        "google-chrome-stable",
        "chromium",
        "chromium-browser",
        "brave-browser",
        "brave",
        "microsoft-edge",
        "microsoft-edge-stable",
    ]
    .into_iter()
    .map(PathBuf::from);
    match system {
        System::Linux => {
            // An MCP client may start us with a bare PATH.
            let usual = [
                "/opt/google/chrome/chrome",
                "/usr/bin/chromium",
                "/usr/bin/chromium-browser",
                "/snap/bin/chromium",
                "/opt/brave.com/brave/brave-browser",
                "/opt/microsoft/msedge/msedge",
            ];
            on_path.chain(usual.map(PathBuf::from)).collect()
        }
        System::Mac => {
            let apps = ["Google Chrome", "Chromium", "Brave Browser", "Microsoft Edge"];
            let programs = apps.map(|app| format!("Applications/{app}.app/Contents/MacOS/{app}"));
            on_path.chain(under_roots(programs)).collect()
        }
        System::Windows => {
            let programs = [
                r"Google\Chrome\Application\chrome.exe",
                r"Chromium\Application\chrome.exe",
                r"BraveSoftware\Brave-Browser\Application\brave.exe",
                r"Microsoft\Edge\Application\msedge.exe",
            ];
            let on_path = ["chrome", "chromium", "brave", "msedge"].map(PathBuf::from);
            under_roots(programs.map(String::from)).chain(on_path).collect()
        }
    }
}

/// Edge takes the Windows account to Microsoft's sites, and to any that signs in through them,
/// even in a new profile. The switches against that are not documented, and a policy overrules them.
pub fn signs_in_by_itself(system: System, program: &Path) -> bool {
    system == System::Windows
        && program.file_stem().is_some_and(|name| name.eq_ignore_ascii_case("msedge"))
}

/// `shared_memory` is the size of `/dev/shm`, if there is one.
pub fn lacks_shared_memory(system: System, shared_memory: Option<u64>) -> bool {
    system == System::Linux && shared_memory.is_none_or(|size| size < LEAST_SHARED_MEMORY)
}

/// The command that installs a browser on this machine, if its kind is known.
pub fn install_command() -> Option<String> {
    let release = ["/etc/os-release", "/usr/lib/os-release"].map(fs::read_to_string);
    let release = release.into_iter().flatten().next().unwrap_or_default();
    let has_snap = Path::new("/run/snapd.socket").exists();
    let machine = Machine { release: &release, is_root: super::is_root(), has_snap };
    command_for(System::CURRENT, &machine, env::consts::ARCH)
}

struct Machine<'a> {
    /// The text of `os-release`.
    release: &'a str,
    is_root: bool,
    has_snap: bool,
}

fn command_for(system: System, machine: &Machine, processor: &str) -> Option<String> {
    match system {
        System::Mac => return Some("brew install --cask google-chrome".into()),
        System::Windows => return Some("winget install --exact --id Google.Chrome".into()),
        System::Linux => {}
    }
    let sudo = if machine.is_root { "" } else { "sudo " };
    let apt = |package: &str| format!("{sudo}apt-get update && {sudo}apt-get install -y {package}");
    let field = |name| machine.release.lines().find_map(|line| line.strip_prefix(name));
    let names = [field("ID="), field("ID_LIKE=")].into_iter().flatten();
    names.flat_map(|names| names.trim().trim_matches(['"', '\'']).split(' ')).find_map(|name| {
        Some(match name {
            "debian" | "linuxmint" => apt("chromium"),
            // Ubuntu's own package only leads to the snap, which a container cannot run.
            "ubuntu" if machine.has_snap || processor != "x86_64" => {
                format!("{sudo}snap install chromium")
            }
            "ubuntu" => format!(
                "curl -fLO https://dl.google.com/linux/direct/{CHROME_PACKAGE} && {}",
                apt(&format!("./{CHROME_PACKAGE}"))
            ),
            "rhel" | "centos" => {
                format!("{sudo}dnf install -y epel-release && {sudo}dnf install -y chromium")
            }
            // It says that it is like Fedora, and has no Chromium.
            "amzn" => format!(
                "{sudo}dnf install -y \
                 https://dl.google.com/linux/direct/google-chrome-stable_current_x86_64.rpm"
            ),
            "fedora" => format!("{sudo}dnf install -y chromium"),
            "arch" => format!("{sudo}pacman -S chromium"),
            "opensuse" | "suse" => format!("{sudo}zypper install chromium"),
            "alpine" => format!("{sudo}apk add chromium"),
            "void" => format!("{sudo}xbps-install -S chromium"),
            "gentoo" => format!("{sudo}emerge www-client/google-chrome"),
            "nixos" => "nix-env -iA nixos.chromium".into(),
            _ => return None,
        })
    })
}

const CHROME_PACKAGE: &str = "google-chrome-stable_current_amd64.deb";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_and_distribution_has_its_own_install_command() {
        let command = |system, release, has_snap| {
            let machine = Machine { release, is_root: false, has_snap };
            command_for(system, &machine, "x86_64").unwrap_or("none".into())
        };
        for (release, expected) in [
            ("VERSION_ID=\"12\"\nID=debian", "sudo apt-get install -y chromium"),
            ("ID=ubuntu\nID_LIKE=debian", "sudo snap install chromium"),
            ("ID=pop\nID_LIKE=\"ubuntu debian\"", "sudo snap install chromium"),
            ("ID=linuxmint\nID_LIKE=ubuntu", "sudo apt-get install -y chromium"),
            ("ID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"", "epel-release"),
            ("ID=manjaro\r\nID_LIKE=arch\r\n", "sudo pacman -S chromium"),
            ("ID='opensuse-leap'\nID_LIKE='suse opensuse'", "sudo zypper install chromium"),
            ("ID=unheard-of", "none"),
            ("", "none"),
        ] {
            let found = command(System::Linux, release, true);
            assert!(found.contains(expected), "{release}: {found}");
        }
        assert!(command(System::Linux, "ID=ubuntu", false).ends_with("_amd64.deb"));
        assert!(command(System::Mac, "", false).starts_with("brew "));
        assert!(command(System::Windows, "", false).starts_with("winget "));
    }

    #[test]
    fn on_windows_edge_comes_last_and_counts_as_signed_in() {
        let found = candidates(System::Windows, &["programs".into(), "local".into()]);
        let at = |name| found.iter().position(|path| path.to_string_lossy().ends_with(name));
        assert_eq!([at("chrome.exe"), at("brave.exe"), at("msedge.exe")], [0, 4, 6].map(Some));
        assert!(signs_in_by_itself(System::Windows, Path::new("Edge/MSEdge.exe")));
        assert!(!signs_in_by_itself(System::Windows, Path::new("msedge/chrome.exe")));
        assert!(!signs_in_by_itself(System::Linux, Path::new("/opt/microsoft/msedge/msedge")));
    }

    #[test]
    fn only_linux_can_lack_shared_memory() {
        assert!(lacks_shared_memory(System::Linux, Some(64 << 20)));
        assert!(lacks_shared_memory(System::Linux, None));
        assert!(!lacks_shared_memory(System::Linux, Some(8 << 30)));
        assert!(!lacks_shared_memory(System::Mac, None));
    }
}

//! Has Windows' management service start a program. Some MCP clients put their servers in a job
//! that nothing can leave, and end all of it when they go. The service's child is in no such job.

use std::{env, ffi::OsString, path::PathBuf, process::Command};

use super::variable;

/// What varies comes in variables, so nothing is read as code. The flag is that for leaving the
/// service's own job, and the window is hidden.
const SCRIPT: &str = "$ErrorActionPreference = 'Stop'; \
    $line = $env:PILOTFISH_START_LINE; $folder = $env:PILOTFISH_START_FOLDER; \
    Remove-Item Env:PILOTFISH_START_*; \
    $variables = [string[]](Get-ChildItem Env: | ForEach-Object { $_.Name + '=' + $_.Value }); \
    $startup = New-CimInstance -ClassName Win32_ProcessStartup -ClientOnly -Property \
    @{ CreateFlags = [uint32]16777216; ShowWindow = [uint16]0; EnvironmentVariables = $variables }; \
    $started = Invoke-CimMethod -ClassName Win32_Process -MethodName Create -OperationTimeoutSec 10 \
    -Arguments @{ CommandLine = $line; CurrentDirectory = $folder; ProcessStartupInformation = $startup }; \
    exit $started.ReturnValue";

/// A command that succeeds once the service has started `wanted`, whose arguments are plain words.
pub(super) fn starter_of(wanted: &Command) -> Command {
    // A path cannot hold a quotation mark there.
    let mut line = OsString::from("\"");
    line.extend([wanted.get_program(), "\"".as_ref()]);
    line.extend(wanted.get_args().flat_map(|word| [" ".as_ref(), word]));
    let folder = wanted.get_current_dir().map_or_else(env::temp_dir, PathBuf::from);

    let windows = PathBuf::from(variable("SystemRoot").unwrap_or(r"C:\Windows".into()));
    let mut starter = Command::new(windows.join(r"System32\WindowsPowerShell\v1.0\powershell.exe"));
    starter.args(["-NoProfile", "-NonInteractive", "-Command", SCRIPT]);
    for (name, value) in wanted.get_envs() {
        match value {
            Some(value) => starter.env(name, value),
            None => starter.env_remove(name),
        };
    }
    // PowerShell 7 leaves its own here, with which this one finds no modules.
    starter.env_remove("PSModulePath");
    starter.env("PILOTFISH_START_LINE", line).env("PILOTFISH_START_FOLDER", folder);
    starter
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_reach_the_service_as_text() {
        let mut hub = Command::new(r"C:\Kim's $(tools)\pilotfish.exe");
        hub.args(["serve", "--on-demand"]).current_dir("a; b");
        hub.env("PILOTFISH_HOME", "a; b").env_remove("PILOTFISH_APPROVE");
        let starter = starter_of(&hub);
        let given = |wanted| {
            let (_, value) = starter.get_envs().find(|(name, _)| *name == wanted).unwrap();
            value.and_then(|value| value.to_str())
        };
        let line = r#""C:\Kim's $(tools)\pilotfish.exe" serve --on-demand"#;
        assert_eq!(given("PILOTFISH_START_LINE"), Some(line));
        assert_eq!([given("PILOTFISH_START_FOLDER"), given("PILOTFISH_HOME")], [Some("a; b"); 2]);
        assert_eq!(given("PILOTFISH_APPROVE"), None);
        // PowerShell would take a quotation mark for the end of its argument.
        assert!(starter.get_args().all(|word| !word.to_string_lossy().contains(['"', '\\'])));
    }
}

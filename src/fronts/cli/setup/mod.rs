//! `pilotfish setup`: the entry with which an MCP client starts Pilotfish.

mod codex;
mod file;
mod json;
mod toml;

use std::{
    env,
    ffi::OsString,
    path::{self, PathBuf},
};

use clap::{ArgMatches, CommandFactory, ValueEnum, parser::ValueSource};
use serde::Serialize;

use super::Globals;
use crate::{
    base::{
        error::{Code, Error, Result},
        home::Home,
        kept_copy,
        logging::write_to_stderr,
        platform::{application_folder, variable},
    },
    dispatch::Reply,
};
use serde_json::json;

const NAME: &str = "pilotfish";

#[derive(clap::Args)]
pub struct Arguments {
    /// The program that is to use Pilotfish. Any global option that you give goes into its entry
    #[arg(ignore_case = true)]
    client: Client,
    /// Merge the entry into the client's file for your user, and keep the rest of that file
    #[arg(long)]
    write: bool,
    /// Merge it into this file instead, such as a project's
    #[arg(long, value_name = "FILE")]
    to: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Client {
    #[value(alias = "claude")]
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    #[value(alias = "vs-code", alias = "code")]
    Vscode,
    Codex,
}

#[derive(Serialize)]
struct Entry {
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    transport: Option<&'static str>,
    command: String,
    args: Vec<String>,
    #[serde(skip_serializing_if = "serde_json::Map::is_empty")]
    env: serde_json::Map<String, serde_json::Value>,
}

impl Arguments {
    pub fn run(self, matches: &ArgMatches, as_json: bool) -> Result<Reply> {
        let Self { client, write, to } = self;
        // A client that is started from the desktop has none of the shell's `PATH`.
        let program = kept_copy::lasting_path()?;
        let entry = Entry {
            transport: client.transport(),
            command: as_text(program.path.into())?,
            args: [vec!["mcp".into()], global_options(matches)].concat(),
            env: environment()?,
        };
        let merges = write || to.is_some();
        let path = to.or_else(|| client.file()).and_then(|path| path::absolute(path).ok());
        let path = path.ok_or_else(|| {
            Error::new(Code::BadArgument, "the client's file cannot be found")
                .next_step("Name it with --to.")
        })?;
        let mut notes = Vec::new();
        if program.is_copy {
            notes.push(format!(
                "This program ran from a package cache, so the entry starts a copy of it, {}. To upgrade the copy, run setup again from the newer version.",
                entry.command
            ));
        }
        let mut sets_approval = matches!(client, Client::Codex);
        let merge = |text: &str| {
            let count = |text: &str| text.matches(codex::APPROVAL_MODE).count();
            client.merge(text, &entry).inspect(|merged| sets_approval = count(merged) > count(text))
        };
        let changed = merges && file::edit(&path, merge)?;
        if sets_approval {
            notes.push(format!(
                "With this entry Codex does not ask before each action, and Pilotfish still asks before a risky one. To be asked each time, set {} to \"prompt\".",
                codex::APPROVAL_MODE
            ));
        }
        let notes: String = notes.iter().map(|note| format!("\n{note}")).collect();
        let (shown, title) = (path.display(), client.title());
        let text = match (merges, changed) {
            (_, true) => format!("wrote the entry to {shown}. Restart {title} to use it.{notes}"),
            (true, false) => format!("{shown} has this entry already{notes}"),
            (false, false) => {
                if !as_json {
                    write_to_stderr(&format!(
                        "This belongs in {shown}. --write merges it there.{notes}\n"
                    ));
                }
                let alone = client.merge("", &entry);
                alone.map_err(|cause| Error::new(Code::BadConfig, cause))?.trim_end().into()
            }
        };
        let data = json!({ "path": shown.to_string(), "entry": entry, "changed": changed });
        Ok(Reply::done(text, data))
    }
}

impl Client {
    fn title(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::ClaudeDesktop => "Claude Desktop",
            Self::Cursor => "Cursor",
            Self::Vscode => "VS Code",
            Self::Codex => "Codex",
        }
    }

    /// The one that holds for all of a user's projects.
    fn file(self) -> Option<PathBuf> {
        let moved = |name| variable(name).map(PathBuf::from);
        let in_home = |name| Some(env::home_dir()?.join(name));
        Some(match self {
            Self::ClaudeCode => {
                moved("CLAUDE_CONFIG_DIR").or_else(env::home_dir)?.join(".claude.json")
            }
            Self::ClaudeDesktop => application_folder("Claude")?.join("claude_desktop_config.json"),
            Self::Cursor => in_home(".cursor")?.join("mcp.json"),
            Self::Vscode => application_folder("Code")?.join("User").join("mcp.json"),
            Self::Codex => moved("CODEX_HOME").or_else(|| in_home(".codex"))?.join("config.toml"),
        })
    }

    fn transport(self) -> Option<&'static str> {
        matches!(self, Self::ClaudeCode | Self::Cursor | Self::Vscode).then_some("stdio")
    }

    fn merge(self, text: &str, entry: &Entry) -> Result<String, String> {
        match self {
            Self::Codex => toml::merge(text, "mcp_servers", entry),
            Self::Vscode => json::merge(text, "servers", entry),
            _ => json::merge(text, "mcpServers", entry),
        }
    }
}

/// Those of this command line, as they were typed.
fn global_options(matches: &ArgMatches) -> Vec<String> {
    let mut words = Vec::new();
    for option in Globals::command().get_arguments() {
        let id = option.get_id().as_str();
        let is_typed = id != "json" && matches.value_source(id) == Some(ValueSource::CommandLine);
        let Some(flag) = option.get_long().filter(|_| is_typed) else { continue };
        let values = option.get_num_args().unwrap_or_default();
        for value in matches.get_raw(id).into_iter().flatten().map(|raw| raw.to_string_lossy()) {
            if !option.get_action().takes_values() || !values.takes_values() {
                words.push(format!("--{flag}"));
            } else if values.min_values() == 0 || value.is_empty() || value.starts_with('-') {
                words.push(format!("--{flag}={value}"));
            } else {
                words.extend([format!("--{flag}"), value.into()]);
            }
        }
    }
    words
}

/// The variables that say which hub is meant. A client does not pass the shell's on.
fn environment() -> Result<serde_json::Map<String, serde_json::Value>> {
    let is_moved = ["PILOTFISH_HOME", "XDG_DATA_HOME"].iter().any(|name| variable(name).is_some());
    let home =
        is_moved.then(Home::location).transpose()?.and_then(|home| path::absolute(home).ok());
    [("PILOTFISH_HOME", home.map(OsString::from)), ("PILOTFISH_PORT", variable("PILOTFISH_PORT"))]
        .into_iter()
        .filter_map(|(name, value)| Some(as_text(value?).map(|text| (name.into(), text.into()))))
        .collect()
}

fn as_text(value: OsString) -> Result<String> {
    value.into_string().map_err(|value| {
        Error::new(Code::BadConfig, format!("{value:?} is not Unicode, as a client's file must be"))
            .next_step("Rename it.")
    })
}

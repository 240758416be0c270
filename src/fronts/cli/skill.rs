//! `pilotfish skill`: the skill file as an Agent Skill (<https://agentskills.io/specification>).

use std::{
    env, fs,
    io::{ErrorKind, Write},
    path::{self, PathBuf},
};

use clap::Subcommand;
use serde_json::json;

use super::subcommands;
use crate::{
    base::{
        error::{Code, Error, Result},
        home::{Home, write_file},
        kept_copy,
        platform::System,
    },
    command::toolsets,
    commands::catalog,
    dispatch::Reply,
    policy::Skill,
    report::text::{clip, length, lines, one_line, quote},
};

/// The format wants it to be the folder's name too.
const NAME: &str = "pilotfish";
const LONGEST_DESCRIPTION: usize = 1024;
const RUNNING_IT: &str = include_str!("skill.md");
const EXAMPLES: &str = "\
format_version: 1
# danger_patterns:
#   - { pattern: 'navigate .*/admin', level: block, reason: The admin pages are mine }
# confirm_patterns:
#   - { pattern: 'click .*delete', reason: It may delete something }
# tools:
#   - { name: browser_click, description: Your own words for the agent. }
";

#[derive(Default, Subcommand)]
pub enum Action {
    /// Print it
    #[default]
    Print,
    /// Write it where an agent finds it
    Install {
        /// The agent's folder of skills [default: ~/.claude/skills]
        #[arg(long, value_name = "DIR")]
        to: Option<PathBuf>,
    },
    /// Start a SKILL.md of your own in the home folder
    Init,
}

impl Action {
    pub fn run(self, home: &Home) -> Result<Reply> {
        let path = match self {
            Self::Print => {
                let text = for_agents(&*catalog().load_skill(home)?);
                return Ok(Reply::done(text.trim_end(), json!({ "skill": text })));
            }
            Self::Install { to } => {
                install(to, &(for_agents(&*catalog().load_skill(home)?) + &way_to_run(home)?))?
            }
            Self::Init => {
                let path = Skill::path(home);
                let text =
                    Skill::built_in().source.replacen("\n---", &format!("\n{EXAMPLES}---"), 1);
                let written = fs::File::create_new(&path)
                    .and_then(|mut file| file.write_all(text.as_bytes()));
                written.map_err(|cause| match cause.kind() {
                    ErrorKind::AlreadyExists => {
                        Error::new(Code::Storage, format!("{} is already there", path.display()))
                            .next_step("Edit it, or move it away to start afresh.")
                    }
                    _ => Error::storage("write", &path)(cause),
                })?;
                path
            }
        };
        Ok(Reply::done(format!("wrote {}", path.display()), json!({ "path": path })))
    }
}

/// For a program that is on no `PATH`, as after `npx`.
fn way_to_run(home: &Home) -> Result<String> {
    let program = kept_copy::lasting_path()?.path;
    Ok(match program == kept_copy::path_in(home.path()) {
        true => format!(
            "\nHere, type `{}` for `pilotfish`.\n",
            kept_copy::shell_word(System::CURRENT, &program)
        ),
        false => String::new(),
    })
}

fn install(skills: Option<PathBuf>, text: &str) -> Result<PathBuf> {
    let skills = skills.or_else(|| Some(env::home_dir()?.join(".claude/skills")));
    let skills = skills.ok_or_else(|| Error::new(Code::BadArgument, "--to is required here"))?;
    let folder = path::absolute(skills.join(NAME)).map_err(Error::storage("find", &skills))?;
    fs::create_dir_all(&folder).map_err(Error::storage("create", &folder))?;
    let path = folder.join("SKILL.md");
    write_file(&path, text.as_bytes()).map(|()| path)
}

fn for_agents(skill: &Skill) -> String {
    let mut description = clip(skill.description.trim(), LONGEST_DESCRIPTION / 2);
    if !skill.triggers.is_empty() && description.ends_with(char::is_alphanumeric) {
        description.push('.');
    }
    for (at, trigger) in skill.triggers.iter().enumerate() {
        let part = format!("{}{trigger}", if at == 0 { " Use it for: " } else { ", " });
        if length(&description) + length(&part) <= LONGEST_DESCRIPTION {
            description += &part;
        }
    }
    let added = toolsets::added(catalog(), skill, "");
    let added = lines(added.iter().map(|tool| {
        format!("- `{}`: {}", subcommands::usage(tool), one_line(tool.description.trim()))
    }));
    let added =
        if added.is_empty() { added } else { format!("\nThe user has added:\n\n{added}\n") };
    let description = quote(&description);
    format!(
        "---\nname: {NAME}\ndescription: {description}\n---\n\n{}\n\n{RUNNING_IT}{added}",
        skill.instructions()
    )
}

//! A client refuses a call to a tool that it was not shown. So where our words name a command, the
//! model is told how to run it with the tools that it has.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    base::options::Toolset,
    command::foxxycode::has_tool,
    commands::catalog,
    policy::{Skill, bare_name},
};

/// As the built-in instructions have it, which the command line's skill shares.
const HANDING_OVER: &str = "with the command ask_user";

pub fn instructions(skill: &Skill, toolset: Toolset) -> String {
    let way = match toolset {
        Toolset::Core => "with browser_batch, by the command ask_user(message)",
        Toolset::All => "with browser_ask_user",
        Toolset::Wolffish => "with ext_ask_user",
        Toolset::Foxxycode => "by telling them",
    };
    skill.instructions().replace(HANDING_OVER, way)
}

/// Adds a line if the reply to the tool `called` names one that is not listed. Nothing is rewritten,
/// since a name may be a part of what the page said.
pub fn with_note(text: String, called: &str, toolset: Toolset) -> String {
    // A program that has called a command by a name of its own choice needs no help with it.
    let is_other = |name: &&str| called != format!("browser_{name}");
    let mut names = commands_in(&text).filter(is_other);
    let note = match toolset {
        Toolset::All => None,
        // The list of what is not listed says so itself.
        Toolset::Core if bare_name(called) == "commands" => None,
        Toolset::Core => {
            names.find(|name| catalog().lookup(name).is_ok_and(|it| !it.spec.listed)).map(|name| {
                format!("browser_{name} is not listed; call browser_batch with the command {name}")
            })
        }
        Toolset::Wolffish if called.starts_with("browser_") => None,
        Toolset::Wolffish => names
            .next()
            .map(|name| format!("your tools begin with ext_, so browser_{name} is ext_{name}")),
        Toolset::Foxxycode => names.find(|name| !has_tool(name)).map(|name| {
            format!("browser_{name} is not among your tools; the user can list it with --tools all")
        }),
    };
    drop(names);
    match note {
        Some(note) => format!("{text}\nnote: {note}"),
        None => text,
    }
}

/// Those that stand as words of their own, outside quotes and page-text markers.
fn commands_in(text: &str) -> impl Iterator<Item = &str> {
    static PARTS: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?s:<page-text \w+>.*?</page-text \w+>)|"(?:[^"\\\n]|\\.)*"|(?:^|[\s(])browser_([a-z_]+)"#;
        Regex::new(pattern).expect("the pattern is fixed")
    });
    // Most replies name none, and need no pattern to be compiled.
    let text = text.contains("browser_").then_some(text);
    let names = text.into_iter().flat_map(|text| PARTS.captures_iter(text));
    names.filter_map(|part| Some(part.get(1)?.as_str())).filter(|it| catalog().lookup(it).is_ok())
}

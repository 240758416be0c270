//! A subcommand for each command: its required parameters in order, the others as flags.
//! Values stay strings here, and the hub gives them their types.

use std::ffi::OsString;

use clap::{Arg, ArgAction, ArgMatches, Command};
use serde_json::{Map, Value};

use crate::{
    command::{
        schema::{self, Field},
        toolsets::Tool,
    },
    commands::catalog,
    policy::{PREFIXES, bare_name},
};

/// The id of an optional parameter that is given without its flag.
const BARE: &str = "bare";

pub fn declare(tool: &Tool) -> Command {
    let name = &bare_name(&tool.name);
    let mut aliases = Vec::from(PREFIXES.map(|prefix| format!("{prefix}{name}")));
    aliases.extend(name.contains('_').then(|| name.clone()));
    let bare = bare_field(tool).map(|field| {
        let bare = Arg::new(BARE).value_name(value_name(&field));
        match has_flag(&field) {
            true => bare
                .help(format!("The same as --{}", kebab_case(field.name)))
                .conflicts_with(id_of(&field)),
            false => bare.help(field.explanation()),
        }
    });
    // Each paragraph becomes one line, which clap wraps to the terminal.
    let paragraphs: Vec<_> =
        tool.entry.details.split("\n\n").map(|text| text.replace('\n', " ")).collect();
    Command::new(kebab_case(name))
        .aliases(aliases)
        .about(tool.description.clone())
        .after_help(paragraphs.join("\n\n"))
        .args(declared_fields(tool).enumerate().map(|(at, field)| argument(&field, at)))
        .args(bare)
}

/// A parameter with a global option's name is given only bare.
fn has_flag(field: &Field) -> bool {
    !["browser", "session", "vision", "tools", "ask", "approve", "help"].contains(&field.name)
}

fn declared_fields(tool: &Tool) -> impl Iterator<Item = Field<'_>> {
    schema::fields(&tool.parameters).filter(|field| field.required || has_flag(field))
}

/// Apart from the ids of the global options.
fn id_of(field: &Field) -> String {
    format!("parameter {}", field.name)
}

/// Where nothing is required, the first parameter needs no flag: `pilotfish scroll down`. Nor does
/// a file to upload, the target of a drop, or the answer to a dialog.
fn bare_field(tool: &Tool) -> Option<Field<'_>> {
    let named = match tool.entry.spec.name {
        "drag_drop" => "targetSelector",
        "dialog" => "accept",
        _ => "paths",
    };
    if let Some(field) = schema::fields(&tool.parameters).find(|field| field.name == named) {
        return Some(field);
    }
    let first =
        schema::fields(&tool.parameters).next().filter(|_| tool.parameters["required"].is_null());
    first.filter(|field| field.name != "tabId" && !is_switch(field))
}

fn argument(field: &Field, position: usize) -> Arg {
    let is_plain = field.schema["type"] != "array" && field.schema["enum"].is_null();
    let kind =
        if is_plain { String::new() } else { format!(" {}", schema::notation(field.schema)) };
    let help = format!("{}{kind}", field.explanation());
    let argument =
        Arg::new(id_of(field)).value_name(value_name(field)).help(help.trim().to_owned());
    if field.required {
        // Text may start with a hyphen. A first argument that does is more likely a mistyped flag.
        return argument
            .required(true)
            .allow_negative_numbers(true)
            .allow_hyphen_values(position > 0);
    }
    // `--json` is the global option for the reply's format.
    let is_json = field.name == "json";
    let flag = if is_json { "json-body".into() } else { kebab_case(field.name) };
    let argument = if flag == field.name || is_json {
        argument
    } else {
        argument.alias(field.name.to_owned())
    }
    .long(flag);
    match field.schema["type"].as_str() {
        Some("boolean") => argument
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value("true")
            .value_name("BOOL"),
        Some("array") => argument.action(ArgAction::Append),
        _ => argument.allow_negative_numbers(true),
    }
}

pub fn arguments(tool: &Tool, matches: &ArgMatches) -> Value {
    let mut arguments = Map::new();
    let bare = bare_field(tool).map(|field| (field.name, BARE.into()));
    for (name, id) in declared_fields(tool).map(|field| (field.name, id_of(&field))).chain(bare) {
        let values: Vec<_> =
            matches.get_many::<String>(&id).into_iter().flatten().map(String::as_str).collect();
        match values[..] {
            [] => None,
            [only] => arguments.insert(name.into(), only.into()),
            _ => arguments.insert(name.into(), values.into()),
        };
    }
    arguments.into()
}

/// Lets a switch take `true` or `false` as its next word, and no other word.
pub fn join_switch_values(words: Vec<OsString>) -> Vec<OsString> {
    let is_switch_flag = |word: &OsString| {
        let Some(flag) = word.to_str().and_then(|word| word.strip_prefix("--")) else {
            return false;
        };
        let mut fields =
            catalog().entries().iter().flat_map(|entry| schema::fields(&entry.parameters));
        fields.any(|field| is_switch(&field) && kebab_case(field.name) == kebab_case(flag))
    };
    let mut joined: Vec<OsString> = Vec::new();
    for word in words {
        match joined
            .last_mut()
            .filter(|last| (word == "true" || word == "false") && is_switch_flag(last))
        {
            Some(flag) => flag.extend(["=".as_ref(), word.as_os_str()]),
            None => joined.push(word),
        }
    }
    joined
}

fn is_switch(field: &Field) -> bool {
    field.schema["type"] == "boolean" && !field.required
}

fn value_name(field: &Field) -> String {
    kebab_case(field.name).replace('-', "_").to_uppercase()
}

pub fn kebab_case(name: &str) -> String {
    let letters =
        name.chars().flat_map(|c| [c.is_uppercase().then_some('-'), Some(c.to_ascii_lowercase())]);
    letters.flatten().map(|c| if c == '_' { '-' } else { c }).collect()
}

/// `pilotfish fill SELECTOR TEXT [--submit]`
pub fn usage(tool: &Tool) -> String {
    let bare = bare_field(tool).map(|field| field.name);
    let words = schema::fields(&tool.parameters).map(|field| {
        match (kebab_case(field.name), value_name(&field)) {
            (_, value) if field.required => format!(" {value}"),
            (_, value) if !has_flag(&field) => format!(" [{value}]"),
            (flag, _) if is_switch(&field) => format!(" [--{flag}]"),
            (flag, value) if bare == Some(field.name) => format!(" [[--{flag}] {value}]"),
            (flag, value) => format!(" [--{flag} {value}]"),
        }
    });
    format!("pilotfish {}{}", kebab_case(&bare_name(&tool.name)), words.collect::<String>())
}

//! Writes `docs/commands.md` from the catalog, and checks that it is fresh.

use std::{env, fmt::Write, fs};

use super::cli::usage;
use crate::{
    base::error::{Code, Result},
    command::{Entry, schema, toolsets::Tool},
    commands::{TOPICS, catalog},
};

const PAGE: &str = "docs/commands.md";
const INTRODUCTION: &str = "\
# Commands

<!-- Generated from src/commands/. To update it: UPDATE_DOCS=1 cargo test --lib manual -->

Each command is an MCP tool, a CLI subcommand and an HTTP route; [Connecting](connecting.md) shows
all three. `ext_<name>` and `foxxycode_browser_<name>` are aliases of `browser_<name>`. Commands
marked *core* are in the default tool list; the others can be called by name all the same.
[Replies](replies.md) explains selectors, refs and the text that comes back.
";

fn command_section(page: &mut String, entry: &'static Entry) -> std::fmt::Result {
    let core = if entry.spec.listed { " (*core*)" } else { "" };
    writeln!(page, "\n### {}\n\n{}{core}", entry.full_name(), entry.description)?;
    if !entry.details.is_empty() {
        writeln!(page, "\n{}", entry.details)?;
    }
    writeln!(page, "\n```\n{}\n```", usage(&Tool::of(entry)))?;
    if schema::fields(&entry.parameters).count() > 0 {
        writeln!(page, "\n| Parameter | Type | Meaning |\n|---|---|---|")?;
    }
    for field in schema::fields(&entry.parameters) {
        let mark = if field.required { "" } else { "?" };
        let kind = schema::notation(field.schema);
        writeln!(page, "| `{}{mark}` | `{kind}` | {} |", field.name, field.explanation())?;
    }
    let data = (entry.data)();
    let fields = schema::fields(&data).map(|field| match field.schema["type"] == "array" {
        true => format!("{}: {}", field.name, schema::notation(field.schema)),
        false => format!("{}{}", field.name, if field.required { "" } else { "?" }),
    });
    let fields: Vec<_> = fields.collect();
    if !fields.is_empty() {
        writeln!(page, "\nData: `{{{}}}`", fields.join(", "))?;
    }
    Ok(())
}

fn page() -> Result<String, std::fmt::Error> {
    let mut page = INTRODUCTION.to_owned();
    for (topic, _) in TOPICS {
        writeln!(page, "\n## {topic}")?;
        for entry in catalog().entries().iter().filter(|entry| entry.topic == *topic) {
            command_section(&mut page, entry)?;
        }
    }
    writeln!(page, "\n## Error codes\n\n| Code | Meaning |\n|---|---|")?;
    for code in schemars::schema_for!(Code).as_value()["oneOf"].as_array().unwrap() {
        let [name, meaning] = ["const", "description"].map(|key| code[key].as_str().unwrap());
        writeln!(page, "| `{name}` | {meaning} |")?;
    }
    Ok(page)
}

#[test]
fn the_page_of_commands_is_fresh() {
    let fresh = page().unwrap();
    if env::var_os("UPDATE_DOCS").is_some() {
        fs::write(PAGE, &fresh).unwrap();
    }
    let saved = fs::read_to_string(PAGE).unwrap_or_default().replace("\r\n", "\n");
    assert!(saved == fresh, "{PAGE} is stale: run UPDATE_DOCS=1 cargo test --lib manual");
}

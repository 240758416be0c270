//! Which commands an MCP client is shown, under which names, and in whose words.

use serde_json::Value;

use super::{
    Catalog, Entry, catalog::signature, foxxycode, schema, stated_defaults::with_our_default,
};
use crate::{
    base::{error::Result, options::Toolset},
    policy::{Skill, bare_name, skill::SkillTool},
    report::text::lines,
};

const USUAL_PREFIX: &str = "browser_";

/// The default list must stay small, and these parameters' names say enough.
const PLAIN_PARAMETERS: [(&str, &[&str]); 10] = [
    ("console", &["text", "limit"]),
    ("dialog", &["text"]),
    ("file_upload", &["paths", "files"]),
    ("read_table", &["save"]),
    ("scroll", &["x"]),
    ("snapshot", &["selector"]),
    ("tab_close", &["tabId"]),
    ("tab_switch", &["tabId"]),
    ("type", &["humanize"]),
    ("wait_for", &["gone"]),
];

/// These are meant for programs, so the default list lacks them.
const PROGRAMS_PARAMETERS: [&str; 3] = ["dryRun", "baseUrl", "source"];

pub struct Tool {
    pub name: String,
    pub description: String,
    pub parameters: Value,
    /// For one that the skill file adds, the command that carries it.
    pub entry: &'static Entry,
}

impl Tool {
    pub fn of(entry: &'static Entry) -> Self {
        let (description, parameters) = (entry.description.clone(), entry.parameters.clone());
        Self { name: entry.full_name(), description, parameters, entry }
    }

    pub fn signature(&self) -> String {
        signature(&self.name, &self.parameters)
    }

    /// For an agent that asks about it.
    pub fn explain(&self) -> String {
        let parameters = schema::fields(&self.parameters).map(|field| {
            format!("  {}: {}. {}", field.name, schema::notation(field.schema), field.explanation())
                .trim_end()
                .to_owned()
        });
        let head =
            [self.signature(), self.description.clone(), self.entry.details.replace('\n', " ")];
        lines(head.into_iter().chain(parameters))
    }

    fn in_brief(mut self) -> Self {
        if let Some(parameters) = self.parameters["properties"].as_object_mut() {
            parameters.retain(|name, _| !PROGRAMS_PARAMETERS.contains(&name.as_str()));
        }
        let own = PLAIN_PARAMETERS.iter().filter(|(command, _)| *command == self.entry.spec.name);
        for name in own.flat_map(|(_, names)| *names) {
            let parameter = self.parameters["properties"][name].as_object_mut();
            parameter.into_iter().for_each(|it| _ = it.shift_remove("description"));
        }
        self
    }

    /// Our descriptions name other tools by their usual prefix.
    fn naming_others(mut self, prefix: &str) -> Self {
        let rename = |words: &str| words.replace(USUAL_PREFIX, prefix);
        self.description = rename(&self.description);
        let parameters = self.parameters["properties"].as_object_mut().into_iter().flatten();
        for words in parameters.filter_map(|(_, parameter)| parameter.get_mut("description")) {
            *words = rename(words.as_str().unwrap_or_default()).into();
        }
        self
    }

    /// Names and types stay ours, since the command is.
    fn in_words_of(mut self, skill: &Skill) -> Self {
        let Some(written) = skill.tool(self.entry.spec.name) else { return self };
        if let Some(words) = &written.description {
            self.description = match self.entry.spec.takes_tab_id() {
                true => words.replace("the active tab", "the current tab"),
                false => words.clone(),
            };
        }
        for own in schema::fields(&self.parameters.clone()) {
            if let Some(words) = written.parameters["properties"][own.name]["description"].as_str()
            {
                self.parameters["properties"][own.name]["description"] =
                    with_our_default(words, &own).into();
            }
        }
        self
    }

    /// A name that was written with a prefix gets this one.
    fn added(catalog: &'static Catalog, tool: &SkillTool, prefix: &str) -> Option<Self> {
        let has_prefix = tool.name.len() > tool.bare_name.len();
        let carrier = if tool.executable.is_some() { "run_tool" } else { "extension_command" };
        Some(Self {
            name: if has_prefix {
                format!("{prefix}{}", tool.bare_name)
            } else {
                tool.name.clone()
            },
            description: tool.description.clone().unwrap_or_default(),
            parameters: tool.parameters.clone(),
            entry: catalog.lookup(carrier).ok()?,
        })
    }
}

pub fn tools(catalog: &'static Catalog, toolset: Toolset, skill: &Skill) -> Vec<Tool> {
    let reworded = |tool: Tool| tool.in_words_of(skill);
    let prefix = match toolset {
        Toolset::Foxxycode => return foxxycode::tools(catalog).into_iter().map(reworded).collect(),
        Toolset::Wolffish => "ext_",
        Toolset::Core | Toolset::All => USUAL_PREFIX,
    };
    let listed =
        catalog.entries().iter().filter(|entry| entry.spec.listed || toolset != Toolset::Core);
    let listed = listed.map(|entry| Tool {
        name: format!("{prefix}{}", entry.spec.name),
        parameters: schema::for_agents(&entry.parameters),
        ..Tool::of(entry)
    });
    let brief = |tool: Tool| if toolset == Toolset::Core { tool.in_brief() } else { tool };
    let renamed = |tool: Tool| tool.naming_others(prefix);
    listed.map(brief).map(renamed).map(reworded).chain(added(catalog, skill, prefix)).collect()
}

/// The skill file's own tools.
pub fn added(catalog: &'static Catalog, skill: &Skill, prefix: &str) -> Vec<Tool> {
    let is_last = |tool: &&SkillTool| {
        skill.tool(&tool.bare_name).is_some_and(|last| std::ptr::eq(last, *tool))
    };
    let added =
        skill.tools.iter().filter(|tool| catalog.lookup(&tool.name).is_err()).filter(is_last);
    added.filter_map(|tool| Tool::added(catalog, tool, prefix)).collect()
}

pub fn unlisted(catalog: &'static Catalog, toolset: Toolset, skill: &Skill) -> Vec<Tool> {
    let listed: Vec<_> =
        tools(catalog, toolset, skill).iter().map(|tool| bare_name(&tool.name)).collect();
    let unlisted =
        catalog.entries().iter().filter(|entry| !listed.iter().any(|name| name == entry.spec.name));
    unlisted.map(|entry| Tool::of(entry).in_words_of(skill)).collect()
}

pub fn named(catalog: &'static Catalog, name: &str, skill: &Skill) -> Result<Tool> {
    match catalog.lookup(name) {
        Ok(entry) => Ok(Tool::of(entry).in_words_of(skill)),
        Err(unknown) => skill
            .tool(&bare_name(name))
            .and_then(|tool| Tool::added(catalog, tool, USUAL_PREFIX))
            .ok_or(unknown),
    }
}

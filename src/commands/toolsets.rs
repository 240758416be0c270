//! Which commands an MCP client is shown, and under which names.

use serde_json::Value;

use super::{Entry, entries, foxxycode, schema};
use crate::options::Toolset;

pub struct Tool {
    pub name: String,
    pub description: String,
    pub parameters: Value,
    pub entry: &'static Entry,
}

pub fn tools(toolset: Toolset) -> Vec<Tool> {
    let prefix = match toolset {
        Toolset::Foxxycode => return foxxycode::tools(),
        Toolset::Wolffish => "ext_",
        Toolset::Core | Toolset::All => "browser_",
    };
    let listed = entries().iter().filter(|entry| entry.spec.listed || toolset != Toolset::Core);
    listed
        .map(|entry| Tool {
            name: format!("{prefix}{}", entry.spec.name),
            description: entry.description.clone(),
            parameters: schema::for_agents(&entry.parameters),
            entry,
        })
        .collect()
}

pub fn unlisted(toolset: Toolset) -> Vec<&'static Entry> {
    let tools = tools(toolset);
    entries()
        .iter()
        .filter(|entry| !tools.iter().any(|tool| tool.entry.spec.name == entry.spec.name))
        .collect()
}

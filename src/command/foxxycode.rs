//! FoxxyCode's eight tools: our commands, with its parameters.

use serde_json::{Value, json};

use super::{Catalog, schema, toolsets::Tool};

/// Each tool's command, parameters and description.
const TOOLS: &[(&str, &[&str], &str)] = &[
    (
        "navigate",
        &["url"],
        "Open an http or https URL and wait for it to load. Returns a screenshot.",
    ),
    ("click", &["selector"], "Click the element that a CSS selector finds. Returns a screenshot."),
    (
        "fill",
        &["selector", "text"],
        "Replace the text of the field that a CSS selector finds. Returns a screenshot.",
    ),
    (
        "hover",
        &["selector"],
        "Move the pointer onto the element that a CSS selector finds. Returns a screenshot.",
    ),
    (
        "scroll",
        &["selector", "x", "y"],
        "Bring a CSS selector's element into view, or scroll by x and y pixels. Returns a screenshot.",
    ),
    ("screenshot", &[], "Take a screenshot of the viewport."),
    ("evaluate", &["expression"], "Evaluate JavaScript in the page and return its value as JSON."),
    ("close", &[], "Close the browser. Its profile is kept."),
];

pub fn tools(catalog: &'static Catalog) -> Vec<Tool> {
    let tool = |(name, kept, description): &(&str, &[&str], &str)| {
        let entry = catalog.lookup(name).ok()?;
        let mut parameters = schema::for_agents(&entry.parameters);
        let types = kept.iter().map(|name| {
            (name.to_string(), json!({ "type": parameters["properties"][name]["type"] }))
        });
        parameters["properties"] = Value::Object(types.collect());
        Some(Tool {
            name: format!("foxxycode_browser_{name}"),
            description: description.to_string(),
            parameters,
            entry,
        })
    };
    TOOLS.iter().filter_map(tool).collect()
}

pub fn has_tool(command: &str) -> bool {
    TOOLS.iter().any(|(name, ..)| *name == command)
}

//! The scripts of `extension/page/`, as the engine gives them to a page.

use std::sync::LazyLock;

use crate::base::embedded::extension_text;

pub fn page_script(name: &str) -> String {
    extension_text(&format!("page/{name}"))
}

/// The scripts that a folder's `files.json` lists, in its order.
fn joined_scripts(folder: &str) -> String {
    let read = |name: &str| page_script(&format!("{folder}{name}"));
    let files: Vec<String> = serde_json::from_str(&read("files.json")).unwrap_or_default();
    files.iter().map(|name| read(name)).collect()
}

/// What runs in the page's own world. The function keeps its names from the page.
pub static HOOK: LazyLock<String> =
    LazyLock::new(|| format!("(() => {{'use strict';\n{}}})();", joined_scripts("hook/")));

pub static RUNTIME_SOURCE: LazyLock<String> = LazyLock::new(|| {
    let source = joined_scripts("");
    format!(
        "void (globalThis[Symbol.for('pilotfish')] ??= (() => {{\
         'use strict';\n{source}\nreturn callRuntime; }})())"
    )
});

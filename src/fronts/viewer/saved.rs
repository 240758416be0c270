//! A session as one HTML file, which needs no hub and fetches nothing.
//!
//! It holds the transcript page's own modules and styles. What came from pages and callers is in it
//! only as JSON, which those modules show as text.

use std::{
    collections::BTreeSet,
    fs::File,
    io::{self, Read, Write},
    path::Path,
    sync::LazyLock,
};

use base64::{Engine, engine::general_purpose::STANDARD};
use regex::{Captures, Regex};
use serde_json::{Map, Value, json};

use crate::{
    base::{
        embedded::{extension_files, extension_text},
        home::SessionName,
    },
    journal::{Assets, Record},
};

const MAIN_MODULE: &str = "transcript/saved.js";
const STYLES: [&str; 4] =
    ["view/base.css", "view/sessions.css", "view/cards.css", "transcript/transcript.css"];

/// Whether writing there would lose nothing but an earlier transcript.
pub fn may_replace(path: &Path) -> bool {
    if !path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
        return true;
    }
    let mut start = Vec::new();
    File::open(path).and_then(|file| file.take(1000).read_to_end(&mut start)).is_ok()
        && String::from_utf8_lossy(&start).contains(r#"<meta name="generator" content="Pilotfish "#)
}

pub fn write(
    out: &mut impl Write,
    name: &SessionName,
    events: &[Record],
    assets: &Assets,
) -> io::Result<()> {
    let nonce = uuid::Uuid::new_v4().simple();
    let icon = data_url("image/svg+xml", &extension_text("icons/icon.svg"));
    let session = json!({ "name": name, "icon": icon, "events": events, "catalogs": catalogs() });
    write!(
        out,
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'nonce-{nonce}'; script-src 'nonce-{nonce}'; base-uri 'none'">
<meta name="viewport" content="width=device-width">
<meta name="generator" content="Pilotfish {version}">
<title>{name}</title>
<link rel="icon" href="{icon}">
<style nonce="{nonce}">{styles}</style>
<script type="importmap" nonce="{nonce}">{imports}</script>
<script type="module" nonce="{nonce}">import "{MAIN_MODULE}";</script>
<body>
<noscript>This transcript needs JavaScript. It makes no requests.</noscript>
<script type="application/json" id="session">{session}</script>
"#,
        version = env!("CARGO_PKG_VERSION"),
        styles = STYLES.map(extension_text).concat(),
        imports = in_script(&json!({ "imports": modules() })),
        session = in_script(&session),
    )?;

    // One at a time, since together they may not fit in memory or in a JavaScript string.
    let is_plain =
        |name: &&str| name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    let names: BTreeSet<_> =
        events.iter().filter_map(|event| event.screenshot.as_deref()).collect();
    for name in names.into_iter().filter(is_plain) {
        if let Some(picture) = assets.picture(name) {
            writeln!(out, r#"<script type="text/plain" id="picture:{name}">{picture}</script>"#)?;
        }
    }
    out.flush()
}

/// Only `<` can end a script element, and in JSON it can stand only within a string.
fn in_script(value: &Value) -> String {
    value.to_string().replace('<', "\\u003c")
}

fn data_url(media_type: &str, text: &str) -> String {
    format!("data:{media_type};base64,{}", STANDARD.encode(text))
}

fn catalogs() -> Map<String, Value> {
    let catalogs = extension_files().filter_map(|(path, content)| {
        let language = path.strip_prefix("_locales/")?.strip_suffix("/messages.json")?;
        Some((language.to_owned(), serde_json::from_slice(&content).ok()?))
    });
    catalogs.collect()
}

/// The main module and all that it imports. A data URL cannot import by a relative path, so each
/// is known by its path in the extension.
fn modules() -> Map<String, Value> {
    static IMPORT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"from "(\.\.?)/([^"]+)""#).expect("the pattern is valid"));
    let (mut modules, mut wanted) = (Map::new(), vec![MAIN_MODULE.to_owned()]);
    while let Some(path) = wanted.pop() {
        if modules.contains_key(&path) {
            continue;
        }
        let (folder, source) = (path.split('/').next().unwrap_or_default(), extension_text(&path));
        let source = IMPORT.replace_all(&source, |import: &Captures| {
            let imported = match &import[1] {
                "." => format!("{folder}/{}", &import[2]),
                _ => import[2].to_owned(),
            };
            let rewritten = format!(r#"from "{imported}""#);
            wanted.push(imported);
            rewritten
        });
        let url = data_url("text/javascript", &source);
        modules.insert(path, url.into());
    }
    modules
}

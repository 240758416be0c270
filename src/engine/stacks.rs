//! Turns the places in an error's stack into places in the application's source.

use std::{collections::HashMap, sync::LazyLock, time::Duration};

use base64::{Engine, engine::general_purpose::STANDARD};
use regex::Regex;
use serde_json::json;
use sourcemap::DecodedMap;
use tokio::{
    task::spawn_blocking,
    time::{Instant, timeout_at},
};
use url::Url;

use super::tab::Tab;
use crate::{
    cdp::{protocol::LoadResource, stream::read_stream},
    report::ConsoleEntry,
};

/// Past this, the places are given as the browser has them.
const TIME_TO_MAP: Duration = Duration::from_secs(2);
const LARGEST_FILE: usize = 32 << 20;
const MOST_SHOWN: usize = 4;

/// Also shortens each stack to the application's own frames, where it has any.
pub async fn map_stacks(tab: &Tab, entries: &mut [ConsoleEntry]) {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"((?:https?|file)://\S+):(\d+):(\d+)(\)?)$").expect("the pattern is fixed")
    });
    let (limit, page) = (Instant::now() + TIME_TO_MAP, Url::parse(&tab.url()).ok());
    let mut maps = HashMap::new();
    // The newest are the likeliest to be read.
    for entry in entries.iter_mut().rev() {
        keep_own(&mut entry.stack);
        for frame in &mut entry.stack {
            let Some(place) = PLACE.captures(frame) else { continue };
            let (Ok(script), Ok(line), Ok(column)) =
                (Url::parse(&place[1]), place[2].parse(), place[3].parse())
            else {
                continue;
            };
            if !maps.contains_key(&script) {
                let map = timeout_at(limit, source_map(tab, &script)).await.ok().flatten();
                maps.insert(script.clone(), map);
            }
            let source =
                maps[&script].as_ref().and_then(|(base, map)| in_source(base, map, line, column));
            let (file, line, column) = source.unwrap_or((script, line, column));
            let is_own = page.as_ref().is_some_and(|page| page.origin() == file.origin());
            let file = if is_own { file.path() } else { &file[..url::Position::AfterPath] };
            let start = place.get_match().start();
            *frame = format!("{}{file}:{line}:{column}{}", &frame[..start], &place[4]);
        }
        keep_own(&mut entry.stack);
        entry.stack.truncate(MOST_SHOWN);
    }
}

/// The first frame stays, since that is where it was thrown.
fn keep_own(stack: &mut Vec<String>) {
    let mut is_first = true;
    stack.retain(|frame| std::mem::take(&mut is_first) || !frame.contains("/node_modules/"));
}

/// Lines and columns count from 1.
fn in_source(base: &Url, map: &DecodedMap, line: u32, column: u32) -> Option<(Url, u32, u32)> {
    let line = line.checked_sub(1)?;
    let token =
        map.lookup_token(line, column.saturating_sub(1)).filter(|it| it.get_dst_line() == line)?;
    Some((base.join(token.get_source()?).ok()?, token.get_src_line() + 1, token.get_src_col() + 1))
}

/// With the address that its sources are relative to. A page can write any stack, so only a script
/// that it has loaded is asked for again, and only a map of that script's origin.
async fn source_map(tab: &Tab, script: &Url) -> Option<(Url, DecodedMap)> {
    let is_it = |request: &super::tab::Request| {
        request.r#type == "script" && request.url == script.as_str() && !request.has_failed()
    };
    let request = tab.requests().0.into_iter().rfind(is_it)?;
    let contents = tab.contents_of(&request).await.ok()?;
    let source = match contents.body {
        Some(body) => body.into_bytes(),
        None => load(tab, script).await?,
    };
    let header = contents
        .response_headers
        .iter()
        .find(|(name, _)| name.to_lowercase().ends_with("sourcemap"));
    let named = header.and_then(|(_, value)| value.as_str().map(String::from)).or_else(|| {
        let text = String::from_utf8_lossy(&source);
        Some(text.rsplit_once("//# sourceMappingURL=")?.1.split_whitespace().next()?.into())
    })?;
    let (base, bytes) = match named.split_once(";base64,").filter(|_| named.starts_with("data:")) {
        Some((_, digits)) => (script.clone(), STANDARD.decode(digits).ok()?),
        None => {
            let address = script.join(&named).ok().filter(|it| it.origin() == script.origin())?;
            let bytes = load(tab, &address).await?;
            (address, bytes)
        }
    };
    Some((base, spawn_blocking(move || sourcemap::decode_slice(&bytes)).await.ok()?.ok()?))
}

async fn load(tab: &Tab, url: &Url) -> Option<Vec<u8>> {
    let frame_id = tab.state.borrow().frames.main_id.clone();
    let options = json!({ "disableCache": false, "includeCredentials": true });
    let loaded =
        tab.session.call(LoadResource { frame_id, url: url.to_string(), options }).await.ok()?;
    read_stream(&tab.session, loaded.resource.stream?, "a source map", LARGEST_FILE).await.ok()
}

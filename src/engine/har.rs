//! A tab's requests as an HTTP Archive, version 1.2, with their credentials masked.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};
use url::Url;

use super::tab::{Contents, Request, Tab};
use crate::{
    base::{
        MASK,
        error::{Code, Result},
    },
    policy::{Masks, mask_credentials, mask_password_fields, mask_token_fields, names_credential},
};

const SHORTEST_TOKEN: usize = 12;

pub struct Har {
    pub file: Value,
    pub requests: usize,
    pub without_body: usize,
}

pub async fn har(tab: &Tab, requests: &[Request], masks: &Masks) -> Result<Har> {
    let (mut entries, mut tokens, mut without_body) = (Vec::new(), BTreeSet::new(), 0);
    let mut whole = BTreeSet::new();
    for request in requests.iter().rev() {
        let contents = match tab.contents_of(request).await {
            Err(error) if error.code == Code::OverLimit => request.kept_contents(),
            contents => contents?,
        };
        let should_have_body = request
            .status
            .is_some_and(|status| status == 304 || (status != 204 && status / 100 != 3));
        if contents.body.is_some() {
            whole.insert((&request.method, &request.url));
        } else if should_have_body && whole.contains(&(&request.method, &request.url)) {
            // A replay would give this empty answer in place of the later one.
            continue;
        } else {
            without_body += usize::from(should_have_body);
        }
        tokens.extend(tokens_in(&contents.request_headers));
        entries.push(entry(request, contents, masks));
    }
    entries.reverse();
    // The page or script that sent a token may hold it too.
    for pointer in ["/response/content/text", "/request/postData/text", "/request/url"] {
        for text in entries.iter_mut().filter_map(|entry| entry.pointer_mut(pointer)) {
            if let Value::String(text) = text {
                tokens.iter().for_each(|token| *text = text.replace(token, MASK));
            }
        }
    }
    let creator = json!({ "name": "Pilotfish", "version": env!("CARGO_PKG_VERSION") });
    let requests = entries.len();
    let file = json!({ "log": { "version": "1.2", "creator": creator, "entries": entries } });
    Ok(Har { file, requests, without_body })
}

/// A short one would be found where it is not meant, and so would what a cookie holds.
fn tokens_in(headers: &Map<String, Value>) -> impl Iterator<Item = String> {
    headers
        .iter()
        .filter(|(name, _)| names_credential(name) && !name.eq_ignore_ascii_case("cookie"))
        .filter_map(|(_, value)| value.as_str()?.split(' ').next_back())
        .filter(|token| token.len() >= SHORTEST_TOKEN)
        .map(str::to_owned)
}

fn entry(request: &Request, contents: Contents, masks: &Masks) -> Value {
    let masked = |text: &str| masks.mask(&mask_token_fields(&mask_password_fields(text)));
    let Contents { request_headers, request_body, response_headers, body, base64 } = contents;
    let header = |headers: &Map<String, Value>, name: &str| {
        let found = headers.iter().find(|(other, _)| other.eq_ignore_ascii_case(name));
        masked(found.and_then(|(_, value)| value.as_str()).unwrap_or_default())
    };
    let listed = |headers: &Map<String, Value>| {
        let mut headers = headers.clone();
        mask_credentials(&mut headers);
        let pairs = headers.iter().flat_map(|(name, values)| {
            let values = values.as_str().unwrap_or_default().split('\n');
            values.map(move |value| json!({ "name": name, "value": masked(value) }))
        });
        pairs.collect::<Vec<_>>()
    };
    let url = masked(&request.url);
    let query = Url::parse(&url).map(|url| {
        url.query_pairs()
            .map(|(name, value)| json!({ "name": name, "value": value }))
            .collect::<Vec<_>>()
    });
    let mut sent = json!({
        "method": request.method,
        "url": url,
        "httpVersion": "",
        "cookies": [],
        "headers": listed(&request_headers),
        "queryString": query.unwrap_or_default(),
        "headersSize": -1,
        "bodySize": request_body.as_ref().map_or(0, String::len),
    });
    if let Some(body) = request_body {
        sent["postData"] =
            json!({ "mimeType": header(&request_headers, "content-type"), "text": masked(&body) });
    }
    let mime_type = request.mime_type.as_deref().unwrap_or("x-unknown");
    // Code has such words as `password=` without any password, and would no longer run.
    let is_data =
        mime_type.contains("json") || mime_type.contains("form") || mime_type == "text/plain";
    // Whoever replays it has no cache to take the body from.
    let status =
        request.status.map(|status| if status == 304 && body.is_some() { 200 } else { status });
    let mut content = json!({ "size": 0, "mimeType": mime_type });
    if let Some(body) = body {
        content["size"] =
            json!(if base64 { body.trim_end_matches('=').len() * 3 / 4 } else { body.len() });
        content["text"] = json!(if base64 {
            body
        } else if is_data {
            masked(&body)
        } else {
            masks.mask(&body)
        });
        if base64 {
            content["encoding"] = "base64".into();
        }
    }
    let time = request.duration.unwrap_or_default();
    json!({
        "startedDateTime": humantime::format_rfc3339_millis(request.sent_at()).to_string(),
        "time": time,
        "request": sent,
        "response": {
            "status": status.unwrap_or_default(),
            "statusText": "",
            "httpVersion": "",
            "cookies": [],
            "headers": listed(&response_headers),
            "content": content,
            "redirectURL": header(&response_headers, "location"),
            "headersSize": -1,
            "bodySize": -1,
            "_error": request.error,
        },
        "cache": {},
        "timings": { "send": 0, "wait": time, "receive": 0 },
        "_resourceType": request.r#type,
        "_mocked": request.mocked,
    })
}

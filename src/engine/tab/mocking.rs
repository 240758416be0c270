//! Answers a paused request as the session's rules say.

use base64::{Engine, engine::general_purpose::STANDARD};
use tokio::{sync::watch, time::sleep};

use super::{
    rules::{Mock, MockAnswer, RequestRules, header_of},
    state::TabState,
};
use crate::cdp::{CdpSession, protocol::*};

/// The browser refuses an answer only for a request that the page has called off.
pub async fn answer(
    rules: &RequestRules,
    tab: &watch::Sender<TabState>,
    source: &CdpSession,
    RequestPaused { request_id, request, network_id, .. }: RequestPaused,
) {
    if rules.forbids_file(&request.url) {
        return source.send_unchecked(FailRequest { request_id, error_reason: "AccessDenied" });
    }
    let pass =
        ContinueRequest { request_id: request_id.clone(), headers: rules.headers_for(&request) };
    let Some(Mock { answer, delay, .. }) = rules.take_mock(&request) else {
        return source.send_unchecked(pass);
    };
    let asked_method = header_of(&request, "access-control-request-method");
    let (status, mut headers, body) = match (answer, asked_method) {
        (MockAnswer::Passed, _) => {
            sleep(delay).await;
            return source.send_unchecked(pass);
        }
        (_, Some(method)) => {
            let names = header_of(&request, "access-control-request-headers").unwrap_or_default();
            (204, vec![allow("methods", method), allow("headers", names)], "".into())
        }
        (answer, None) => {
            tab.send_modify(|state| state.network.note_mocked(network_id));
            sleep(delay).await;
            let MockAnswer::Response { status, headers, body } = answer else {
                return source.send_unchecked(FailRequest { request_id, error_reason: "Failed" });
            };
            (status, headers, body)
        }
    };
    // The page could not read an answer from another origin without these.
    let says_who =
        |header: &Header| header.name.eq_ignore_ascii_case("access-control-allow-origin");
    if let Some(origin) = header_of(&request, "origin").filter(|_| !headers.iter().any(says_who)) {
        headers.extend([allow("origin", origin), allow("credentials", "true")]);
    }
    let body = STANDARD.encode(&*body);
    source.send_unchecked(FulfillRequest {
        request_id,
        response_code: status,
        response_headers: headers,
        body,
    });
}

fn allow(what: &str, value: &str) -> Header {
    Header { name: format!("access-control-allow-{what}"), value: value.into() }
}

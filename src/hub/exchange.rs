//! One HTTP request from a front to the hub.
//!
//! A front has the user key. It names its working folder in a header, and is sent a call's updates
//! before the reply, each on a line of its own.

use std::{net::Ipv4Addr, path::PathBuf};

use http_body_util::{BodyExt, Full};
use hyper::{Method, Request, StatusCode, body::Bytes, client::conn::http1, header};
use hyper_util::rt::TokioIo;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use tokio::{net::TcpStream, time::Instant};
use tokio_util::task::AbortOnDropHandle;

use super::daemon::{Address, USER_KEY_HEADER, user_key};
use crate::{
    approval::{Front, Update},
    base::{
        error::Result,
        home::Home,
        logging::{self, Detail},
    },
};

/// Percent-encoded, and empty for a front without one.
pub const FOLDER_HEADER: &str = "pilotfish-working-folder";
/// Each is percent-encoded, with commas between them.
pub const OTHER_FOLDERS_HEADER: &str = "pilotfish-other-folders";
/// In milliseconds, and empty for a front whose client waits however long it takes.
pub const TIME_LEFT_HEADER: &str = "pilotfish-time-left";
pub const BETWEEN_REQUESTS_HEADER: &str = "pilotfish-asks-between-requests";

/// Returns `None` if nothing listens, so that nothing was sent.
pub(super) async fn exchange(
    home: &Home,
    address: &Address,
    method: Method,
    path: &str,
    body: &Value,
    front: &Front,
) -> Result<Option<(StatusCode, Vec<u8>)>, Box<dyn std::error::Error + Send + Sync>> {
    let Ok(stream) = TcpStream::connect((Ipv4Addr::LOCALHOST, address.port)).await else {
        return Ok(None);
    };
    stream.set_nodelay(true)?;
    let (mut sender, connection) = http1::handshake(TokioIo::new(stream)).await?;
    let _connection = AbortOnDropHandle::new(tokio::spawn(connection));
    let encoded = |folder: &PathBuf| {
        Some(utf8_percent_encode(folder.to_str()?, NON_ALPHANUMERIC).to_string())
    };
    let others: Vec<_> = front.other_folders.iter().filter_map(encoded).collect();
    let time_left = front.ends_by.map(|end| end.saturating_duration_since(Instant::now()));
    let request = Request::builder()
        .method(method)
        .uri(path)
        .header(header::HOST, format!("127.0.0.1:{}", address.port))
        .header(header::AUTHORIZATION, format!("Bearer {}", address.token))
        .header(USER_KEY_HEADER, user_key(home)?)
        .header(logging::HEADER, Detail::from_environment().map_or("", Detail::name))
        .header(FOLDER_HEADER, front.working_folder.as_ref().and_then(encoded).unwrap_or_default())
        .header(BETWEEN_REQUESTS_HEADER, front.asks_between_requests.to_string())
        .header(OTHER_FOLDERS_HEADER, others.join(","))
        .header(
            TIME_LEFT_HEADER,
            time_left.map(|time| time.as_millis().to_string()).unwrap_or_default(),
        )
        .body(Full::new(Bytes::from(body.to_string())))?;

    let mut response = sender.send_request(request).await?;
    // The hub answers with its headers once the call has its place.
    front.note_placed();
    let (mut line, mut waiting) = (Vec::new(), None);
    while let Some(frame) = response.frame().await {
        let data = frame?.into_data().unwrap_or_default();
        for part in data.split_inclusive(|byte| *byte == b'\n') {
            line.extend_from_slice(part);
            let Some(Ok(update)) = part.ends_with(b"\n").then(|| serde_json::from_slice(&line))
            else {
                continue;
            };
            line.clear();
            match update {
                Update::Waits(longest) => _ = waiting.insert(front.user_time.wait(longest)),
                update => front.notify(update),
            }
        }
    }
    Ok(Some((response.status(), line)))
}

//! `/`, where extensions connect. They prove themselves on the socket, not with the token.

use std::sync::Arc;

use axum::{
    extract::{State, WebSocketUpgrade, ws::rejection::WebSocketUpgradeRejection},
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
};

use super::door;
use crate::{error::Result, hub::daemon::Daemon, wire};

pub async fn connect(
    State(daemon): State<Arc<Daemon>>,
    headers: HeaderMap,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response> {
    door::check_caller(&headers, &["chrome-extension://", "moz-extension://"])?;
    let peers = Arc::clone(&daemon.hub.peers);
    Ok(match upgrade {
        Ok(upgrade) => upgrade
            .max_message_size(wire::LARGEST_MESSAGE)
            .max_frame_size(wire::LARGEST_MESSAGE)
            .on_upgrade(|socket| wire::serve(peers, socket)),
        // An extension asks this before each dial.
        Err(_) => StatusCode::UPGRADE_REQUIRED.into_response(),
    })
}

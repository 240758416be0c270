//! `/`, where extensions connect. They prove themselves on the socket, not with the token.

use std::sync::Arc;

use axum::{
    extract::{State, WebSocketUpgrade, ws::rejection::WebSocketUpgradeRejection},
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
};
use futures_util::stream;
use serde_json::Value;
use tokio::sync::mpsc;

use super::auth;
use crate::{
    base::{error::Result, limits::LARGEST_MESSAGE},
    fronts::viewer,
    hub::{Hub, daemon::Daemon},
    journal::Audience,
    link::{self, Link},
};

pub async fn connect(
    State(daemon): State<Arc<Daemon>>,
    headers: HeaderMap,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response> {
    auth::check_caller(&headers, &["chrome-extension://", "moz-extension://"])?;
    let hub = Arc::clone(&daemon.hub);
    let (peers, library) = (Arc::clone(&hub.peers), Arc::clone(&hub.library));
    let open_panel = Box::new(move |link, requests| serve_panel(&hub, link, requests));
    Ok(match upgrade {
        Ok(upgrade) => upgrade
            .max_message_size(LARGEST_MESSAGE)
            .max_frame_size(LARGEST_MESSAGE)
            .on_upgrade(|socket| link::serve(peers, library, open_panel, socket)),
        // An extension asks this before each dial.
        Err(_) => StatusCode::UPGRADE_REQUIRED.into_response(),
    })
}

fn serve_panel(hub: &Arc<Hub>, link: Arc<Link>, mut requests: mpsc::UnboundedReceiver<Value>) {
    let audience = Audience::Browser(link.id.clone());
    let requests = stream::poll_fn(move |task| requests.poll_recv(task));
    let send = move |message: String| link.tell_panel(&message);
    tokio::spawn(viewer::serve(Arc::clone(hub), audience, requests, send));
}

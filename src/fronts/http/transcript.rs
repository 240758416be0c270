//! The transcript page: its links, its files, and its sockets: one over which it is shown
//! everything, and one for each live view.
//!
//! The files hold no data and take no key. The sockets take the page's own key, which opens no
//! other route, and which only the user key can obtain.

use std::{sync::Arc, time::Duration};

use axum::{
    Router,
    extract::{
        Path, State, WebSocketUpgrade,
        ws::{Message, WebSocket},
    },
    http::{HeaderMap, StatusCode, header},
    middleware,
    response::{IntoResponse, Response},
    routing::get,
};
use futures_util::{SinkExt, StreamExt, future};
use serde_json::{Value, json};
use tokio::{sync::mpsc, time::timeout};

use super::auth;
use crate::{
    base::{embedded::extension_file, error::Result},
    dispatch::Reply,
    fronts::viewer,
    hub::daemon::Daemon,
    journal::Audience,
};

const PAGE: &str = "transcript/transcript.html";
/// The parts of the extension's folder that the page uses.
const FOLDERS: [&str; 4] = ["transcript/", "view/", "_locales/", "icons/"];
const TIME_TO_SIGN_IN: Duration = Duration::from_secs(10);
/// A person may paste a long text.
const LARGEST_REQUEST: usize = 1 << 20;

#[derive(Clone, Copy)]
enum Socket {
    Page,
    LiveView,
}

pub fn routes() -> Router<Arc<Daemon>> {
    Router::new()
        .route("/transcript", get(async |headers: HeaderMap| file(PAGE, &headers)))
        .route("/transcript/socket", get(|daemon, upgrade| connect(daemon, upgrade, Socket::Page)))
        .route(
            "/transcript/live",
            get(|daemon, upgrade| connect(daemon, upgrade, Socket::LiveView)),
        )
        .route(
            "/transcript/{*path}",
            get(async |Path(path): Path<String>, headers: HeaderMap| file(&path, &headers)),
        )
        .route_layer(middleware::from_fn(auth::guard_page))
}

/// `url` lasts as long as the hub. `onceUrl` is for a command line, which other users can read.
pub async fn link(State(daemon): State<Arc<Daemon>>, headers: HeaderMap) -> Result<Reply> {
    auth::check_user_key(&headers, &daemon.user_key, "open the transcript")?;
    let port = daemon.hub.peers.port();
    let (url, once_url) = (daemon.page_keys.link(port), daemon.page_keys.link_for_once(port)?);
    Ok(Reply::done(&url, json!({ "url": url, "onceUrl": once_url })))
}

fn file(path: &str, headers: &HeaderMap) -> Response {
    let is_the_pages = FOLDERS.iter().any(|folder| path.starts_with(folder));
    let Some(content) = extension_file(path).filter(|_| is_the_pages) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    // Some browsers do not count a WebSocket as 'self'. The door has checked the Host.
    let policy = format!(
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
         connect-src 'self' ws://{}; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
        auth::text(headers, header::HOST)
    );
    let media_type = mime_guess::from_path(path).first_or_octet_stream();
    let headers = [
        ("content-type", &*format!("{media_type}; charset=utf-8")),
        ("content-security-policy", &policy),
        ("x-frame-options", "DENY"),
        ("x-content-type-options", "nosniff"),
        ("cross-origin-opener-policy", "same-origin"),
        ("cross-origin-resource-policy", "same-origin"),
        ("cache-control", "no-cache"),
    ];
    (headers, content).into_response()
}

async fn connect(
    State(daemon): State<Arc<Daemon>>,
    upgrade: WebSocketUpgrade,
    kind: Socket,
) -> Response {
    upgrade.max_message_size(LARGEST_REQUEST).on_upgrade(async move |socket| {
        daemon.stop.run_until_cancelled(serve(&daemon, socket, kind)).await;
    })
}

async fn serve(daemon: &Daemon, socket: WebSocket, kind: Socket) {
    let (mut sink, source) = socket.split();
    let mut requests =
        source.take_while(|message| future::ready(message.is_ok())).filter_map(|message| {
            let text = message.ok().and_then(|message| message.into_text().ok());
            future::ready(text.and_then(|text| serde_json::from_str::<Value>(&text).ok()))
        });
    let Ok(Some(greeting)) = timeout(TIME_TO_SIGN_IN, requests.next()).await else { return };
    if !daemon.page_keys.admit(greeting["key"].as_str().unwrap_or_default()) {
        let _ = sink.send(Message::text(json!({ "news": "refused" }).to_string())).await;
        let _ = sink.close().await;
        return;
    }

    let _open = daemon.pages.token();
    let (outgoing, mut queue) = mpsc::unbounded_channel();
    let (key, version) = (&daemon.page_keys.lasting, env!("CARGO_PKG_VERSION"));
    let _ = outgoing.send(json!({ "news": "welcome", "key": key, "version": version }).to_string());
    let write = async {
        while let Some(text) = queue.recv().await
            && sink.send(Message::text(text)).await.is_ok()
        {}
    };
    let send = move |text| _ = outgoing.send(text);
    let hub = Arc::clone(&daemon.hub);
    let served = async {
        match kind {
            Socket::Page => viewer::serve(hub, Audience::Owner, requests, send).await,
            Socket::LiveView => {
                let name = greeting["session"].as_str().and_then(|name| name.parse().ok());
                let name = name.filter(|name| hub.check_session(name).is_ok());
                if let Some(session) = name.and_then(|name| hub.session(&name).ok()) {
                    viewer::live::serve(hub, session, requests, send).await;
                }
            }
        }
    };
    tokio::select! {
        () = served => {}
        () = write => {}
    }
}

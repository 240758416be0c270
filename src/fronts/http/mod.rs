//! The hub's HTTP server: the API, MCP over streamable HTTP, the transcript page and the wire protocol.

mod assets;
mod auth;
mod commands;
mod events;
mod mcp;
mod openapi;
mod sessions;
pub mod status;
mod transcript;
mod wire;

use std::{sync::Arc, time::Duration};

use axum::{
    Json, Router,
    body::Bytes,
    extract::{DefaultBodyLimit, Path, Query, State, rejection::BytesRejection},
    http::{HeaderMap, StatusCode, Uri},
    middleware,
    response::{IntoResponse, Response},
    routing::{any, any_service, get, post, put},
    serve::ListenerExt,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::{
    net::TcpListener,
    time::{sleep, timeout},
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    base::{
        config::Config,
        error::{Code, Error, Result},
        limits::LARGEST_MESSAGE,
        options::{Ask, Options},
    },
    dispatch::Reply,
    hub::daemon::Daemon,
};

const PORT_CHECK: Duration = Duration::from_millis(500);
const TIME_FOR_LAST_REPLIES: Duration = Duration::from_secs(1);

/// Serves until the hub has ended.
pub async fn serve(daemon: Daemon, listener: TcpListener) {
    let daemon = Arc::new(daemon);
    let routes = Router::new()
        .route("/v1/sessions", get(sessions::list))
        .route("/v1/sessions/{name}", put(store_options).delete(sessions::remove))
        .route("/v1/sessions/{name}/commands/{command}", post(commands::run))
        .route("/v1/questions/{id}", post(commands::answer))
        .route("/v1/sessions/{name}/lease", post(lease).delete(end_lease))
        .route("/v1/sessions/{name}/resume", post(sessions::resume))
        .route("/v1/sessions/{name}/state", post(sessions::move_state))
        .route("/v1/sessions/{name}/events", get(events::list))
        .route("/v1/sessions/{name}/assets/{*file}", get(assets::ours))
        .route("/foxxycode/sessions/{name}/assets/", get(assets::foxxycode))
        .route("/foxxycode/sessions/{name}/assets/{*file}", get(assets::foxxycode))
        .route("/v1/prune", post(sessions::prune))
        .route("/v1/transcript", post(transcript::link))
        .route("/openapi.json", get(openapi::document))
        .route("/v1/extension/reload", post(reload_extension))
        .route("/v1/status", get(status::report))
        .route("/v1/stop", post(stop))
        .route("/v1/stop-if-idle", post(stop_if_idle))
        .route("/mcp", any_service(mcp::service(&daemon)).layer(middleware::map_request(mcp::mend)))
        .fallback(async || {
            Error::new(Code::UnknownCommand, "there is no such route")
                .next_step("docs/connecting.md lists them.")
        })
        .layer(DefaultBodyLimit::max(LARGEST_MESSAGE))
        .layer(middleware::from_fn_with_state(Arc::clone(&daemon), auth::guard))
        .route("/", any(wire::connect))
        .merge(transcript::routes())
        .with_state(Arc::clone(&daemon));
    let servers = TaskTracker::new();
    let listen = |listener: TcpListener| {
        let left = daemon.stop.child_token();
        // Without this, a reply in two packets waits 40 ms for an acknowledgement.
        let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
        servers.spawn(
            axum::serve(listener, routes.clone())
                .with_graceful_shutdown(left.clone().cancelled_owned())
                .into_future(),
        );
        left.drop_guard()
    };
    let follow_port = async {
        let mut _listening = listen(listener);
        loop {
            sleep(PORT_CHECK).await;
            if let Some(listener) = daemon.follow_port().await {
                _listening = listen(listener);
            }
        }
    };
    tokio::select! {
        () = daemon.run() => {}
        () = follow_port => {}
    }
    servers.close();
    let last_words = async { tokio::join!(servers.wait(), daemon.hub.peers.sockets_closed()) };
    let _ = timeout(TIME_FOR_LAST_REPLIES, last_words).await;
    daemon.withdraw();
}

async fn store_options(
    State(daemon): State<Arc<Daemon>>,
    Path(name): Path<String>,
    headers: HeaderMap,
    body: Result<Bytes, BytesRejection>,
) -> Result<Json<Value>> {
    let options = parse_body::<Option<Options>>(body)?.unwrap_or_default();
    if options != options.lasting() {
        let option = if options.tools.is_some() { "tools" } else { "approve" };
        return Err(Error::new(
            Code::BadArgument,
            format!("{option} is not stored with a session"),
        )
        .next_step(format!("Pass ?{option}= with each call.")));
    }
    let session = daemon.hub.session(&name.parse()?)?;
    if options.ask == Some(Ask::Risky) && daemon.hub.always_asks(&session)? {
        auth::check_user_key(&headers, &daemon.user_key, "turn off asking before every command")?;
    }
    let stored = session.set_options(&options)?;
    Ok(Json(json!({ "name": name, "options": stored.masked() })))
}

/// Stays open, and lets go of the session's browser when the caller goes, however it goes.
async fn lease(State(daemon): State<Arc<Daemon>>, Path(name): Path<String>) -> Result<StatusCode> {
    let (hub, session) = (Arc::clone(&daemon.hub), daemon.hub.session(&name.parse()?)?);
    let (caller_gone, hub_ended) = (CancellationToken::new(), daemon.stop.clone());
    let _present = caller_gone.clone().drop_guard();
    tokio::spawn(async move {
        caller_gone.cancelled().await;
        // The caller outlives a hub that ends, and finds its tabs again through the next.
        if !hub_ended.is_cancelled() {
            hub.end_session(&session).await;
            drop(session);
            hub.forget_ended_sessions();
        }
    });
    daemon.stop.cancelled().await;
    Ok(StatusCode::NO_CONTENT)
}

async fn end_lease(
    State(daemon): State<Arc<Daemon>>,
    Path(name): Path<String>,
) -> Result<StatusCode> {
    daemon.hub.end_session(&daemon.hub.session(&name.parse()?)?).await;
    Ok(StatusCode::NO_CONTENT)
}

async fn reload_extension(State(daemon): State<Arc<Daemon>>) -> Result<Reply> {
    let browsers = daemon.hub.peers.reload_all(Config::load(&daemon.hub.home)?.extension).await?;
    Ok(Reply::done(
        format!("reloaded the extension in {}", browsers.join(", ")),
        json!({ "browsers": browsers }),
    ))
}

async fn stop(State(daemon): State<Arc<Daemon>>) -> StatusCode {
    daemon.stop.cancel();
    StatusCode::ACCEPTED
}

async fn stop_if_idle(State(daemon): State<Arc<Daemon>>) -> StatusCode {
    if daemon.stop_if_idle() { StatusCode::ACCEPTED } else { StatusCode::CONFLICT }
}

fn parse_query<T: DeserializeOwned>(uri: &Uri) -> Result<T> {
    let query = Query::try_from_uri(uri).map_err(|cause| {
        Error::new(Code::BadArgument, cause.body_text())
            .next_step("/openapi.json has what each route takes.")
    })?;
    Ok(query.0)
}

/// An empty body reads as null.
fn parse_body<T: DeserializeOwned>(body: Result<Bytes, BytesRejection>) -> Result<T> {
    let body = body.map_err(|cause| {
        Error::new(Code::BadArgument, cause.body_text())
            .next_step(format!("A body may have {} MiB.", LARGEST_MESSAGE >> 20))
    })?;
    serde_json::from_slice(if body.is_empty() { b"null" } else { &body }).map_err(|cause| {
        Error::new(Code::BadArgument, format!("the body cannot be read: {cause}"))
            .next_step("Send a JSON object with the fields that this route takes.")
    })
}

/// A command that ran and failed is a 200: its reply is the answer.
impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        let status = match self.error.as_ref().map(|failure| failure.code) {
            Some(Code::BadArgument) => StatusCode::BAD_REQUEST,
            Some(Code::Unauthorized) => StatusCode::UNAUTHORIZED,
            Some(Code::Forbidden) => StatusCode::FORBIDDEN,
            Some(Code::UnknownCommand) => StatusCode::NOT_FOUND,
            Some(Code::Storage) => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::OK,
        };
        (status, Json(self)).into_response()
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        Reply::from(self).into_response()
    }
}

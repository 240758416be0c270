//! The hub's HTTP server: the command routes, and MCP over streamable HTTP.

mod door;
mod mcp;

use std::{sync::Arc, time::Duration};

use axum::{
    Json, Router,
    body::Bytes,
    extract::{DefaultBodyLimit, Path, Query, State, rejection::BytesRejection},
    http::{StatusCode, Uri},
    middleware,
    response::{IntoResponse, Response},
    routing::{get, post, put},
    serve::ListenerExt,
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::{net::TcpListener, time::timeout};
use tokio_util::sync::CancellationToken;

use crate::{
    error::{Code, Error, Result},
    hub::{Call, Reply, daemon::Daemon},
    options::{BrowserChoice, Options, Toolset, Vision},
};

const LARGEST_BODY: usize = 16 << 20;
const TIME_FOR_LAST_REPLIES: Duration = Duration::from_secs(1);

/// A caller's own options. They apply where the session has stored none.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CallQuery {
    session: Option<String>,
    browser: Option<BrowserChoice>,
    vision: Option<Vision>,
    tools: Option<Toolset>,
    /// Whether the reply has its images, and not only their paths.
    #[serde(default)]
    images: bool,
}

impl CallQuery {
    fn of(uri: &Uri) -> Result<Self> {
        let query = Query::try_from_uri(uri)
            .map_err(|cause| Error::new(Code::BadArgument, cause.body_text()))?;
        Ok(query.0)
    }

    fn options(&self) -> Options {
        Options { browser: self.browser, vision: self.vision, tools: self.tools }
    }
}

/// Serves until the hub has ended.
pub async fn serve(daemon: Daemon, listener: TcpListener, ends_when_idle: bool) {
    let daemon = Arc::new(daemon);
    let routes = Router::new()
        .route("/v1/sessions", get(list_sessions))
        .route("/v1/sessions/{name}", put(store_options))
        .route("/v1/sessions/{name}/commands/{command}", post(run_command))
        .route("/v1/sessions/{name}/lease", post(lease))
        .route("/v1/stop", post(stop))
        .route_service("/mcp", mcp::service(&daemon))
        .fallback(async || {
            Error::new(Code::UnknownCommand, "there is no such route")
                .next_step("docs/connecting.md lists them.")
        })
        .layer(DefaultBodyLimit::max(LARGEST_BODY))
        .layer(middleware::from_fn_with_state(Arc::clone(&daemon), door::guard))
        .with_state(Arc::clone(&daemon));
    // Without this, a reply in two packets waits 40 ms for an acknowledgement.
    let listener = listener.tap_io(|stream| _ = stream.set_nodelay(true));
    let server =
        axum::serve(listener, routes).with_graceful_shutdown(daemon.stop.clone().cancelled_owned());
    let server = tokio::spawn(server.into_future());
    daemon.run(ends_when_idle).await;
    let _ = timeout(TIME_FOR_LAST_REPLIES, server).await;
    daemon.withdraw();
}

async fn run_command(
    State(daemon): State<Arc<Daemon>>,
    Path((session, command)): Path<(String, String)>,
    uri: Uri,
    body: Result<Bytes, BytesRejection>,
) -> Result<Reply> {
    let query = CallQuery::of(&uri)?;
    let arguments = parse_body::<Option<Value>>(body)?.unwrap_or_default();
    let call = Call { session: session.parse()?, command, arguments, options: query.options() };
    let mut reply = daemon.hub.call(call).await;
    if !query.images {
        reply.images.clear();
    }
    Ok(reply)
}

async fn store_options(
    State(daemon): State<Arc<Daemon>>,
    Path(name): Path<String>,
    body: Result<Bytes, BytesRejection>,
) -> Result<Json<Value>> {
    let options = parse_body::<Option<Options>>(body)?.unwrap_or_default();
    if options.tools.is_some() {
        return Err(Error::new(Code::BadArgument, "tools is not stored with a session")
            .next_step("Pass ?tools= with each call."));
    }
    let stored = daemon.hub.session(&name.parse()?)?.store(options)?;
    Ok(Json(json!({ "name": name, "options": stored })))
}

async fn list_sessions(State(daemon): State<Arc<Daemon>>) -> Json<Value> {
    let sessions = daemon.hub.list_sessions().into_iter();
    let sessions: Vec<_> =
        sessions.map(|(name, running)| json!({ "name": name, "running": running })).collect();
    Json(json!({ "sessions": sessions }))
}

/// Stays open, and closes the session's browser when the caller goes, however it goes.
async fn lease(State(daemon): State<Arc<Daemon>>, Path(name): Path<String>) -> Result<StatusCode> {
    let session = daemon.hub.session(&name.parse()?)?;
    let caller_gone = CancellationToken::new();
    let _present = caller_gone.clone().drop_guard();
    tokio::spawn(async move {
        caller_gone.cancelled().await;
        session.close_browser().await
    });
    daemon.stop.cancelled().await;
    Ok(StatusCode::NO_CONTENT)
}

async fn stop(State(daemon): State<Arc<Daemon>>) -> StatusCode {
    daemon.stop.cancel();
    StatusCode::ACCEPTED
}

/// An empty body reads as null.
fn parse_body<T: DeserializeOwned>(body: Result<Bytes, BytesRejection>) -> Result<T> {
    let body = body.map_err(|cause| {
        Error::new(Code::BadArgument, cause.body_text())
            .next_step(format!("A body may have {} MiB.", LARGEST_BODY >> 20))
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

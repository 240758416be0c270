//! Listing, resuming and removing sessions.

use std::sync::Arc;

use axum::{
    Json,
    body::Bytes,
    extract::{Path, State, rejection::BytesRejection},
    http::{HeaderMap, StatusCode, Uri},
    response::{IntoResponse, Response},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{auth, commands::CallQuery, parse_body, parse_query};
use crate::{
    base::{error::Result, home::SessionName},
    dispatch::Reply,
    fronts::viewer::off_thread,
    hub::{Call, Hub, daemon::Daemon},
    journal::{Audience, size_of},
    report::text::count,
    session::RunState,
};

#[derive(Deserialize)]
struct Listing {
    #[serde(default)]
    details: bool,
}

pub async fn list(State(daemon): State<Arc<Daemon>>, uri: Uri) -> Result<Json<Value>> {
    let sessions: Vec<_> = if parse_query::<Listing>(&uri)?.details {
        off_thread(move || in_detail(&daemon.hub)).await
    } else {
        let sessions = daemon.hub.list_sessions().into_iter();
        sessions.map(|(name, running)| json!({ "name": name, "running": running })).collect()
    };
    Ok(Json(json!({ "sessions": sessions })))
}

fn in_detail(hub: &Hub) -> Vec<Value> {
    let sessions = hub.overviews(&Audience::Owner).into_iter().map(|overview| {
        let mut session = json!(overview);
        session["bytes"] = size_of(&hub.home.session(&overview.name)).into();
        session
    });
    sessions.collect()
}

/// It takes the user key, since a session's stop and its host rules go with it.
pub async fn remove(
    State(daemon): State<Arc<Daemon>>,
    Path(name): Path<String>,
    headers: HeaderMap,
) -> Result<Response> {
    auth::check_user_key(&headers, &daemon.user_key, "remove a session")?;
    let name: SessionName = name.parse()?;
    if let Err(unknown) = daemon.hub.check_session(&name) {
        return Ok((StatusCode::NOT_FOUND, unknown).into_response());
    }
    let reply = Reply::done(format!("removed session {name}"), json!({ "removed": [name] }));
    off_thread(move || daemon.hub.remove_session(&name)).await?;
    Ok(reply.into_response())
}

pub async fn prune(State(daemon): State<Arc<Daemon>>) -> Result<Reply> {
    let swept = off_thread(move || daemon.hub.sweep()).await?;
    let text = format!(
        "removed {}, {} and {}",
        count(swept.pruned.events, "event"),
        count(swept.pruned.screenshots, "screenshot"),
        count(swept.sessions, "unnamed session"),
    );
    Ok(Reply::done(text, json!(swept)))
}

pub async fn resume(
    State(daemon): State<Arc<Daemon>>,
    Path(name): Path<String>,
    headers: HeaderMap,
) -> Result<Reply> {
    auth::check_user_key(&headers, &daemon.user_key, "resume a session")?;
    let earlier = daemon.hub.session(&name.parse()?)?.set_run_state(RunState::Running)?;
    let resumed = earlier != RunState::Running;
    let text = format!("session {name} {}", if resumed { "may go on" } else { "was not stopped" });
    Ok(Reply::done(text, json!({ "resumed": resumed })))
}

/// Loads the body into the session's browser, or without a body gives that browser's state.
pub async fn move_state(
    State(daemon): State<Arc<Daemon>>,
    Path(name): Path<String>,
    uri: Uri,
    headers: HeaderMap,
    body: Result<Bytes, BytesRejection>,
) -> Result<Reply> {
    auth::check_user_key(&headers, &daemon.user_key, "move a session's logins")?;
    let (options, given) =
        (CallQuery::of(&uri, &headers, &daemon.user_key)?.options, parse_body(body)?);
    let call = Call {
        session: name.parse()?,
        command: String::new(),
        arguments: Value::Null,
        options,
        front: Default::default(),
    };
    let state = Box::pin(daemon.hub.move_state(call, given)).await?;
    let (cookies, origins) =
        (count(state.cookies.len(), "cookie"), count(state.origins.len(), "origin"));
    Ok(Reply::done(format!("{cookies} and the storage of {origins}"), json!(state)))
}

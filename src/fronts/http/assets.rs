//! A session's screenshots, under our route and under FoxxyCode's.

use std::sync::Arc;

use axum::{
    Json,
    extract::{Path, State},
    http::StatusCode,
    response::{IntoResponse, Response},
};
use serde::Deserialize;
use serde_json::json;

use crate::{
    base::{
        error::{Code, Error, Result},
        home::SessionName,
    },
    fronts::viewer::off_thread,
    hub::daemon::Daemon,
    journal::Assets,
};

#[derive(Deserialize)]
pub struct Place {
    name: String,
    #[serde(default)]
    file: String,
}

pub async fn ours(State(daemon): State<Arc<Daemon>>, Path(place): Path<Place>) -> Result<Response> {
    let (session, file) = (place.name.parse()?, place.file);
    if !Assets::is_name(&file) {
        return Err(Error::new(Code::BadArgument, format!("{file:.80?} is not an asset's name"))
            .next_step("Give the `screenshot` of an event."));
    }
    let missing = Error::new(Code::NotFound, format!("session {session} has no asset {file:.80?}"));
    let found = read(&daemon, &session, file).await;
    Ok(found.unwrap_or_else(|| (StatusCode::NOT_FOUND, missing).into_response()))
}

pub async fn foxxycode(State(daemon): State<Arc<Daemon>>, Path(place): Path<Place>) -> Response {
    let refuse = |status: StatusCode, message: &str| {
        (status, Json(json!({ "error": { "message": message } }))).into_response()
    };
    if !Assets::is_name(&place.file) {
        return refuse(StatusCode::BAD_REQUEST, "invalid asset name");
    }
    let session = place.name.parse().ok().filter(|name| daemon.hub.check_session(name).is_ok());
    let Some(session) = session else {
        return refuse(StatusCode::SERVICE_UNAVAILABLE, "assets unavailable");
    };
    let found = read(&daemon, &session, place.file).await;
    found.unwrap_or_else(|| refuse(StatusCode::NOT_FOUND, "asset not found"))
}

async fn read(daemon: &Daemon, session: &SessionName, file: String) -> Option<Response> {
    let assets = daemon.hub.library.assets(session);
    let asset = off_thread(move || assets.read(&file)).await?;
    let headers = [
        ("content-type", asset.media_type.as_ref()),
        ("cache-control", "private, max-age=86400"),
        // Whatever is in the folder must not run as a page of the transcript's origin.
        ("content-security-policy", "sandbox"),
        ("x-content-type-options", "nosniff"),
    ];
    Some((headers, asset.bytes).into_response())
}

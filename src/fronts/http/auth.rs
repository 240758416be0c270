//! Who may come in. Every route needs the token, but for the extensions' and the transcript page's,
//! where the caller proves itself on the socket.

use std::sync::Arc;

use axum::{
    extract::{Request, State},
    http::{HeaderMap, HeaderName, StatusCode, header, uri::Authority},
    middleware::Next,
    response::{IntoResponse, Response},
};
use subtle::ConstantTimeEq;

use crate::{
    base::{
        error::{Code, Error, Result},
        logging::{self, Detail},
    },
    hub::daemon::{Daemon, USER_KEY_HEADER},
};

pub async fn guard(
    State(daemon): State<Arc<Daemon>>,
    mut request: Request,
    next: Next,
) -> Response {
    // An MCP client may name the server's own origin, and must then be let in.
    if request.uri().path() == "/mcp" {
        forget_own_origin(request.headers_mut());
    }
    match check(request.headers(), &daemon.token) {
        Err(refusal) if refusal.code == Code::Unauthorized => {
            ([(header::WWW_AUTHENTICATE, "Bearer")], refusal).into_response()
        }
        Err(refusal) => refusal.into_response(),
        Ok(()) if daemon.stop.is_cancelled() => ending(),
        Ok(()) => {
            let detail = text(request.headers(), HeaderName::from_static(logging::HEADER));
            detail.parse().unwrap_or(Detail::Warn).turn_on();
            next.run(request).await
        }
    }
}

/// This status tells a client that nothing was done, so it may try the next hub.
pub fn ending() -> Response {
    (StatusCode::SERVICE_UNAVAILABLE, Error::new(Code::HubUnavailable, "the hub is ending"))
        .into_response()
}

/// For the transcript page's routes, where its own origin is the only one that is let in.
pub async fn guard_page(mut request: Request, next: Next) -> Response {
    let headers = request.headers_mut();
    forget_own_origin(headers);
    match check_caller(headers, &[]) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    }
}

/// Safe only before [`check_caller`], which makes sure that the Host is this machine.
fn forget_own_origin(headers: &mut HeaderMap) {
    if text(headers, header::ORIGIN).strip_prefix("http://") == Some(text(headers, header::HOST)) {
        headers.remove(header::ORIGIN);
    }
}

pub fn text(headers: &HeaderMap, name: HeaderName) -> &str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

/// Keeps web pages out. An Origin must have one of these schemes.
pub fn check_caller(headers: &HeaderMap, schemes: &[&str]) -> Result<()> {
    // A site that points its own name at 127.0.0.1 still sends that name.
    let is_loopback = |host: Authority| {
        !host.as_str().contains('@')
            && ["127.0.0.1", "localhost", "[::1]"].contains(&&*host.host().to_lowercase())
    };
    if !text(headers, header::HOST).parse().is_ok_and(is_loopback) {
        return Err(Error::new(Code::Forbidden, "the Host is not this machine")
            .next_step("Use 127.0.0.1 or localhost."));
    }
    let is_allowed = schemes.iter().any(|scheme| text(headers, header::ORIGIN).starts_with(scheme));
    if headers.contains_key(header::ORIGIN) && !is_allowed {
        return Err(Error::new(Code::Forbidden, "the request has an Origin")
            .next_step("Web pages may not call the hub."));
    }
    Ok(())
}

fn check(headers: &HeaderMap, token: &str) -> Result<()> {
    check_caller(headers, &[])?;
    let (scheme, given) = text(headers, header::AUTHORIZATION).split_once(' ').unwrap_or_default();
    if !scheme.eq_ignore_ascii_case("bearer")
        || !bool::from(given.trim().as_bytes().ct_eq(token.as_bytes()))
    {
        return Err(Error::new(Code::Unauthorized, "the token is missing or wrong").next_step(
            "Send `Authorization: Bearer <token>`, with the token in the home's hub.json.",
        ));
    }
    Ok(())
}

/// Whether a request comes from the user, or from a front of ours that asks them.
pub fn has_user_key(headers: &HeaderMap, user_key: &str) -> bool {
    let given = text(headers, HeaderName::from_static(USER_KEY_HEADER));
    given.as_bytes().ct_eq(user_key.as_bytes()).into()
}

/// For what the holder of the token must not do for itself.
pub fn check_user_key(headers: &HeaderMap, user_key: &str, deed: &str) -> Result<()> {
    match has_user_key(headers, user_key) {
        true => Ok(()),
        false => Err(Error::new(Code::Forbidden, format!("only the user may {deed}"))
            .next_step("That takes the user key, not the token; see docs/security.md.")),
    }
}

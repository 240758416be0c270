//! The shop that the demo, the tutorial and the recipes work in, on a loopback port.

use std::net::Ipv4Addr;

use axum::{
    Json, Router,
    extract::State,
    http::{HeaderMap, StatusCode, header},
    response::{Html, IntoResponse, Redirect, Response},
    routing::{get, post},
};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::base::error::{Code, Error, Result};

pub const PASSWORD: &str = "seahorse-42";
/// The shop has one customer and stores nothing, so a login outlasts it.
const LOGIN_COOKIE: &str = "reef_customer=1";

/// Is told of each order and sign-in.
pub type Log = fn(&str);

#[derive(Deserialize)]
struct Order {
    #[serde(default)]
    items: Vec<String>,
    email: String,
    card: String,
    shipping: String,
}

#[derive(Deserialize)]
struct Login {
    email: String,
    password: String,
}

/// Returns its address. Port 0 takes any that is free.
pub async fn serve(port: u16, log: Log) -> Result<String> {
    let failed =
        |cause| Error::new(Code::HubUnavailable, format!("cannot listen on 127.0.0.1: {cause}"));
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(failed)?;
    let url = format!("http://{}/", listener.local_addr().map_err(failed)?);
    let routes = Router::new()
        .route("/", get(Html(include_str!("shop.html"))))
        .route("/cart", get(Html(include_str!("cart.html"))))
        .route("/orders", post(place_order))
        .route("/signin", get(Html(include_str!("signin.html"))).post(sign_in))
        .route("/account", get(show_account))
        .route("/stock", get(Html(include_str!("stock.html"))))
        .route("/reviews", get(Html(include_str!("reviews.html"))))
        // Broken on purpose, for docs/recipes/check-your-app.md.
        .route(
            "/api/reviews",
            get((StatusCode::INTERNAL_SERVER_ERROR, r#"{"error": "no database"}"#)),
        )
        .route("/shop.css", get(([(header::CONTENT_TYPE, "text/css")], include_str!("shop.css"))))
        .route("/favicon.ico", get(StatusCode::NO_CONTENT))
        .with_state(log);
    tokio::spawn(axum::serve(listener, routes).into_future());
    Ok(url)
}

async fn place_order(
    State(log): State<Log>,
    Json(order): Json<Order>,
) -> (StatusCode, Json<Value>) {
    let Order { items, email, card, shipping } = order;
    if card.chars().filter(char::is_ascii_digit).count() < 16 {
        return (
            StatusCode::UNPROCESSABLE_ENTITY,
            Json(json!({ "problem": "Card number is too short" })),
        );
    }
    log(&format!("order: {:?} for {email:?}", items.join("; ")));
    let message =
        format!("It comes by {}. A receipt is on its way to {email}.", shipping.to_lowercase());
    (StatusCode::CREATED, Json(json!({ "message": message })))
}

async fn sign_in(State(log): State<Log>, Json(login): Json<Login>) -> Response {
    if login.password != PASSWORD {
        return StatusCode::FORBIDDEN.into_response();
    }
    log(&format!("signed in: {:?}", login.email));
    [(header::SET_COOKIE, format!("{LOGIN_COOKIE}; HttpOnly; SameSite=Lax"))].into_response()
}

async fn show_account(headers: HeaderMap) -> Response {
    let cookies = headers.get(header::COOKIE).and_then(|cookies| cookies.to_str().ok());
    if cookies.unwrap_or_default().split("; ").any(|cookie| cookie == LOGIN_COOKIE) {
        Html(include_str!("account.html")).into_response()
    } else {
        Redirect::to("/signin").into_response()
    }
}

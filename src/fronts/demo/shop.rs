//! The demo's shop, on a free loopback port.

use std::net::Ipv4Addr;

use axum::{
    Json, Router,
    http::{StatusCode, header},
    response::Html,
    routing::{get, post},
};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::base::error::{Code, Error, Result};

#[derive(Deserialize)]
struct Order {
    email: String,
    card: String,
    shipping: String,
}

/// Returns its address.
pub async fn serve() -> Result<String> {
    let failed =
        |cause| Error::new(Code::HubUnavailable, format!("cannot listen on 127.0.0.1: {cause}"));
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(failed)?;
    let url = format!("http://{}/", listener.local_addr().map_err(failed)?);
    let routes = Router::new()
        .route("/", get(Html(include_str!("shop.html"))))
        .route("/cart", get(Html(include_str!("cart.html"))))
        .route("/shop.css", get(([(header::CONTENT_TYPE, "text/css")], include_str!("shop.css"))))
        .route("/orders", post(place_order));
    tokio::spawn(axum::serve(listener, routes).into_future());
    Ok(url)
}

async fn place_order(Json(order): Json<Order>) -> (StatusCode, Json<Value>) {
    if order.card.chars().filter(char::is_ascii_digit).count() < 16 {
        return (
            StatusCode::UNPROCESSABLE_ENTITY,
            Json(json!({ "problem": "Card number is too short" })),
        );
    }
    let message = format!(
        "It comes by {}. A receipt is on its way to {}.",
        order.shipping.to_lowercase(),
        order.email
    );
    (StatusCode::CREATED, Json(json!({ "message": message })))
}

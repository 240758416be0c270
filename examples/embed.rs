//! Drives a browser from this process, with no hub: opens a page, follows a link, and saves a
//! screenshot.
//!
//! ```sh
//! cargo run --example embed -- https://example.com 'Learn more' page.jpg
//! ```

use std::{env, error::Error, fs};

use pilotfish::Session;
use serde_json::json;

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let [url, link, picture] = <[String; 3]>::try_from(env::args().skip(1).collect::<Vec<_>>())
        .map_err(|_| "usage: embed URL LINK_TEXT PICTURE_FILE")?;

    // A program that is to stay logged in would keep this folder.
    let home = tempfile::tempdir()?;
    let session = Session::open(&home, "example", json!({ "vision": "off" })).await?;
    let outcome = visit(&session, &url, &link, &picture).await;
    session.close().await;
    outcome
}

async fn visit(
    session: &Session,
    url: &str,
    link: &str,
    picture: &str,
) -> Result<(), Box<dyn Error>> {
    println!("{}", session.call("navigate", json!({ "url": url })).await?.text);

    let click = json!({ "selector": format!("text={link}"), "timeout": 1000 });
    match session.call("click", click).await {
        Ok(reply) => println!("{}", reply.text),
        Err(error) if error.code == "not_found" => println!("The page has no {link:?}."),
        Err(error) => return Err(error.into()),
    }

    let place = session.call("get_url", json!({})).await?.data;
    for image in session.call("screenshot", json!({})).await?.images {
        fs::write(picture, image.bytes)?;
        println!("Saved {} as {picture}.", place["url"]);
    }
    Ok(())
}

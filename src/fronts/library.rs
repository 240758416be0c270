//! The Rust API: one session in the caller's own process, with no hub process and no port.

use std::{path::Path, sync::Arc};

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::Value;

use crate::{
    approval::Front,
    base::{
        error::{self, Code, Result},
        home::{Home, SessionName},
        options::{BrowserChoice, Options},
    },
    commands::catalog,
    dispatch,
    hub::{Call, Hub},
    policy,
};

/// A session with a Chromium of its own or one elsewhere, which the first command starts or reaches.
///
/// Commands pass the same policy, and are written to the same journal, as those of any other front.
///
/// ```no_run
/// # async fn example() -> Result<(), pilotfish::Error> {
/// use serde_json::json;
///
/// let session = pilotfish::Session::open("browser-data", "shop", json!({})).await?;
/// let reply = session.call("navigate", json!({ "url": "https://example.com" })).await?;
/// println!("{}", reply.text);
/// session.close().await;
/// # Ok(())
/// # }
/// ```
pub struct Session {
    hub: Arc<Hub>,
    name: SessionName,
    options: Options,
}

/// What a command that succeeded gives back.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Reply {
    /// As an agent reads it, within its budget.
    pub text: String,
    /// The command's whole result.
    pub data: Value,
    /// The screenshots that go with the text.
    pub images: Vec<Image>,
}

/// A screenshot.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Image {
    /// `image/jpeg` or `image/png`.
    pub media_type: String,
    /// The encoded image.
    pub bytes: Vec<u8>,
}

/// Why a command failed, or a session could not be opened.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{text}")]
#[non_exhaustive]
pub struct Error {
    /// One of the stable error codes, such as `not_found`.
    pub code: String,
    /// As an agent reads it: the cause, the next step, and whatever did happen.
    pub text: String,
}

impl Session {
    /// Opens the session `name` in a home folder, and creates either if need be.
    ///
    /// `options` is an object such as `{"vision": "off", "allow_hosts": ["example.com"]}`, with the
    /// keys of `defaults` in `config.yaml`. They are stored with the session as flags are.
    ///
    /// It must be called within a Tokio runtime that has its I/O and time drivers.
    pub async fn open(home: impl AsRef<Path>, name: &str, options: Value) -> Result<Self, Error> {
        Self::try_open(home.as_ref(), name, options)
            .map_err(|error| Error { code: error.code.to_string(), text: error.to_string() })
    }

    fn try_open(home: &Path, name: &str, options: Value) -> error::Result<Self> {
        let refuse = |cause: String| error::Error::new(Code::BadArgument, cause);
        let options: Option<Options> = serde_path_to_error::deserialize(options)
            .map_err(|cause| refuse(format!("the options: {cause}")))?;
        let mut options = options.unwrap_or_default();
        if let BrowserChoice::Extension(_) = options.browser.get_or_insert_default() {
            return Err(refuse("an embedded session has no port for the extension to dial".into())
                .next_step("Use a managed or remote browser, or the hub's HTTP API."));
        }
        let (hub, name) = (Hub::new(Home::at(home)?, Options::default())?, name.parse()?);
        hub.session(&name)?.set_options(&options)?;
        hub.clear_leftovers();
        Ok(Self { hub, name, options })
    }

    /// Runs a command, such as `click` or `browser_click`, with an object of its parameters.
    ///
    /// Calls may overlap. Those for one tab run in the order in which their futures are first
    /// polled. Dropping the future cancels the command.
    pub async fn call(&self, command: &str, mut params: Value) -> Result<Reply, Error> {
        catalog().anchor_paths(command, &mut params, None);
        let mut front = Front::default();
        front.working_folder = policy::working_folder();
        let call = Call {
            session: self.name.clone(),
            command: command.into(),
            arguments: params,
            options: self.options.clone(),
            front,
        };
        let dispatch::Reply { text, data, error, images, .. } = self.hub.call(call).await;
        if let Some(failure) = error {
            return Err(Error { code: failure.code.to_string(), text });
        }
        let images = images.into_iter().filter_map(|image| {
            Some(Image { bytes: STANDARD.decode(image.data).ok()?, media_type: image.media_type })
        });
        Ok(Reply { text, data, images: images.collect() })
    }

    /// Ends the browser, and waits until it has saved its cookies. Of a browser elsewhere it closes
    /// only the session's tabs, and gives back one that a grid lent.
    ///
    /// A session that is only dropped ends its browser too, but may lose the latest of them.
    pub async fn close(self) {
        self.hub.close_browsers().await;
    }
}

#[cfg(all(test, feature = "launcher"))]
mod tests {
    use serde_json::json;

    use super::Session;

    #[tokio::test]
    async fn an_ephemeral_session_keeps_no_cookie() {
        let home = tempfile::tempdir().unwrap();
        let session = Session::open(&home, "test", json!({ "ephemeral": true })).await.unwrap();
        let count = async || {
            let reply = session.call("cookies_get", json!({ "domain": "localhost" })).await;
            reply.unwrap().data["cookies"].as_array().unwrap().len()
        };
        let cookie = json!({ "url": "http://localhost/", "name": "kept", "value": "1" });
        session.call("cookies_set", cookie).await.unwrap();
        let before = count().await;
        session.call("close", json!({})).await.unwrap();
        assert_eq!((before, count().await), (1, 0));
        session.close().await;
    }

    #[tokio::test]
    async fn a_remote_browser_is_dialled_with_its_headers() {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let browser = format!("ws://{}", listener.local_addr().unwrap());
        let refuse = async |headers: hyper::HeaderMap| match headers.contains_key("x-key") {
            true => hyper::StatusCode::FORBIDDEN,
            false => hyper::StatusCode::UNAUTHORIZED,
        };
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(refuse)).into_future());

        let home = tempfile::tempdir().unwrap();
        let options = json!({ "browser": browser, "browser_headers": { "X-Key": "1" } });
        let session = Session::open(&home, "test", options).await.unwrap();
        let error = session.call("tabs_list", json!({})).await.unwrap_err();
        assert!(error.code == "not_connected" && error.text.contains("HTTP 403"), "{error}");
    }
}

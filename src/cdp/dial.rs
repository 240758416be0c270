//! Reaching a server elsewhere: TLS, JSON over HTTP, and the way to its DevTools socket. No
//! redirect is followed, so credentials go only where they were meant for.

use std::{
    iter,
    path::PathBuf,
    sync::{Arc, OnceLock},
};

use http_body_util::{BodyExt, Full, Limited};
use hyper::{
    Method, Request, StatusCode,
    body::Bytes,
    header::{CONTENT_TYPE, HeaderValue},
};
use hyper_rustls::{ConfigBuilderExt, HttpsConnectorBuilder};
use hyper_util::{client::legacy::Client, rt::TokioExecutor};
use rustls::{
    ClientConfig, RootCertStore,
    pki_types::{CertificateDer, pem::PemObject},
};
use serde_json::Value;
use tokio_tungstenite::{
    Connector, connect_async_tls_with_config,
    tungstenite::{self, client::IntoClientRequest},
};

use super::socket::{self, Socket};
use crate::base::{
    endpoint::{Endpoint, RemoteUrl},
    error::{Code, Error, Result},
};

const VERSION_ROUTE: &str = "/json/version";
const LARGEST_ANSWER: usize = 1 << 20;

#[derive(Clone)]
pub struct Dialer {
    ca_file: Option<PathBuf>,
    trust: OnceLock<Arc<ClientConfig>>,
}

impl Dialer {
    /// The authorities in `ca_file` take the place of the system's.
    pub fn new(ca_file: Option<PathBuf>) -> Self {
        Self { ca_file, trust: OnceLock::new() }
    }

    /// Opens the browser's socket, or asks an HTTP address where that is.
    pub async fn open(&self, endpoint: &Endpoint) -> Result<Socket> {
        if endpoint.url.is_socket() {
            return self.open_socket(endpoint).await;
        }
        let server = endpoint.above(VERSION_ROUTE);
        let mut route = server.below(VERSION_ROUTE);
        let (mut status, mut version) = self.ask(Method::GET, &route, None).await?;
        // So Chromium refuses every host name but localhost, such as a container's.
        if status == StatusCode::INTERNAL_SERVER_ERROR {
            route.headers.extend("Host: localhost".parse().ok());
            (status, version) = self.ask(Method::GET, &route, None).await?;
        }
        if !status.is_success() {
            return Err(refused(&endpoint.url, status));
        }
        self.open_named(&server, &version["webSocketDebuggerUrl"]).await
    }

    /// Opens a socket that a server has named.
    pub async fn open_named(&self, server: &Endpoint, named: &Value) -> Result<Socket> {
        let named = named.as_str().and_then(|url| url.parse().ok()).filter(RemoteUrl::is_socket);
        let mut first_failure = None;
        for way in named.into_iter().flat_map(|named| server.ways_to(named)) {
            match self.open_socket(&way).await {
                Ok(socket) => return Ok(socket),
                Err(failure) => _ = first_failure.get_or_insert(failure),
            }
        }
        Err(first_failure.unwrap_or_else(|| {
            not_connected(&server.url, "its answer names no DevTools socket")
                .next_step("Give the browser's ws:// address; for a grid, put webdriver: in front.")
        }))
    }

    async fn open_socket(&self, endpoint: &Endpoint) -> Result<Socket> {
        if endpoint.url.path().contains("/devtools/page/") {
            return Err(not_connected(&endpoint.url, "the address is that of one tab")
                .next_step("Give the browser's, which has /devtools/browser/ in it."));
        }
        let failed = |cause| match cause {
            tungstenite::Error::Http(response) => refused(&endpoint.url, response.status()),
            cause => unreachable(endpoint, &cause),
        };
        let mut request = endpoint.target().into_client_request().map_err(failed)?;
        request.headers_mut().extend(endpoint.header_map());
        let tls = Some(Connector::Rustls(self.tls(&endpoint.url)?));
        let opened = connect_async_tls_with_config(request, Some(socket::limits()), true, tls);
        Ok(Box::pin(opened).await.map_err(failed)?.0)
    }

    /// The answer is null if it is not JSON.
    pub async fn ask(
        &self,
        method: Method,
        endpoint: &Endpoint,
        body: Option<&Value>,
    ) -> Result<(StatusCode, Value)> {
        let content = Full::new(Bytes::from(body.map(Value::to_string).unwrap_or_default()));
        let request = Request::builder().method(method).uri(endpoint.target()).body(content);
        let mut request = request.map_err(|cause| unreachable(endpoint, &cause))?;
        if body.is_some() {
            let json = HeaderValue::from_static("application/json; charset=utf-8");
            request.headers_mut().insert(CONTENT_TYPE, json);
        }
        request.headers_mut().extend(endpoint.header_map());

        let tls = ClientConfig::clone(&*self.tls(&endpoint.url)?);
        let connector = HttpsConnectorBuilder::new().with_tls_config(tls).https_or_http();
        let client = Client::builder(TokioExecutor::new()).build(connector.enable_http1().build());
        let response = client.request(request).await.map_err(|e| unreachable(endpoint, &e))?;
        let status = response.status();
        let answer = Limited::new(response.into_body(), LARGEST_ANSWER).collect().await;
        let answer = answer.map_err(|cause| unreachable(endpoint, &*cause))?.to_bytes();
        Ok((status, serde_json::from_slice(&answer).unwrap_or_default()))
    }

    fn tls(&self, url: &RemoteUrl) -> Result<Arc<ClientConfig>> {
        if let Some(trust) = self.trust.get() {
            return Ok(Arc::clone(trust));
        }
        let refuse = |cause: String| {
            Error::new(Code::BadConfig, cause)
                .next_step("Set remote.ca_file in config.yaml to a PEM file of authorities.")
        };
        // Left to choose, rustls panics in a program that embeds us and links a second provider.
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, and is what we link")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let settings = ClientConfig::builder_with_provider(provider);
        let settings = settings.with_safe_default_protocol_versions().expect("ring has them");
        let mut roots = RootCertStore::empty();
        // A plain link must work on a machine that has no certificates.
        if !url.is_secure() {
            return Ok(Arc::new(settings.with_root_certificates(roots).with_no_client_auth()));
        }
        let settings = match &self.ca_file {
            None => settings.with_native_roots().map_err(|cause| refuse(cause.to_string()))?,
            Some(file) => {
                let unreadable = |cause| refuse(format!("{}: {cause}", file.display()));
                let found = CertificateDer::pem_file_iter(file).map_err(unreadable)?;
                roots.add_parsable_certificates(found.flatten());
                if roots.is_empty() {
                    return Err(refuse(format!("{} holds no certificate", file.display())));
                }
                settings.with_root_certificates(roots)
            }
        };
        Ok(Arc::clone(self.trust.get_or_init(|| Arc::new(settings.with_no_client_auth()))))
    }
}

pub fn not_connected(url: &RemoteUrl, cause: &str) -> Error {
    Error::new(Code::NotConnected, format!("cannot use the browser at {url}: {cause}"))
}

pub fn refused(url: &RemoteUrl, status: StatusCode) -> Error {
    not_connected(url, &format!("it answered HTTP {status}")).next_step(match status.as_u16() {
        401 | 403 => "Check the credentials in the address or in --browser-header.",
        300..400 => "Redirects are not followed: give the final address.",
        400..429 => "Check the address. A browser without /json/version needs its ws:// one.",
        _ => "Try again later, or read that server's log.",
    })
}

fn unreachable(endpoint: &Endpoint, error: &(dyn std::error::Error + 'static)) -> Error {
    let cause = iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
    not_connected(&endpoint.url, &endpoint.scrub(&cause.to_string())).next_step(
        match endpoint.url.is_secure() {
            true => "Check the address. A private authority goes in remote.ca_file in config.yaml.",
            false => "Check the address, and that the browser is running.",
        },
    )
}

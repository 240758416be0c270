//! A browser on lease from a W3C WebDriver endpoint. WebDriver only lends it: the engine drives it
//! over DevTools, as it does any other.

use std::time::Duration;

use hyper::{Method, StatusCode};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value, json};
use tokio::{
    sync::oneshot,
    time::{sleep, timeout},
};
use tokio_util::sync::CancellationToken;

use super::leftovers::{Leftover, Note};
use crate::{
    base::{
        config::Config,
        endpoint::Endpoint,
        error::{Code, Error, Result},
        home::Home,
    },
    cdp::{
        dial::{Dialer, not_connected, refused},
        socket::Socket,
    },
    report::text::{clip, one_line},
};

/// Selenium Grid queues a request for five minutes, and may then still grant it.
const LONGEST_QUEUE: Duration = Duration::from_secs(10 * 60);
const TIME_TO_RELEASE: Duration = Duration::from_secs(10);
const NOT_IN_A_SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

pub struct Lease {
    home: Home,
    dialer: Dialer,
    grid: Endpoint,
    wanted: Map<String, Value>,
    heartbeat: Duration,
}

impl Lease {
    pub fn new(home: &Home, dialer: &Dialer, grid: &Endpoint, config: &Config) -> Self {
        let mut wanted = config.remote.capabilities.clone();
        if wanted.is_empty() && config.browser.headless {
            wanted.insert("goog:chromeOptions".into(), json!({ "args": ["--headless"] }));
        }
        wanted.entry("browserName").or_insert("chrome".into());
        let (home, dialer, grid) = (home.clone(), dialer.clone(), grid.clone());
        Self { home, dialer, grid, wanted, heartbeat: config.remote.heartbeat() }
    }

    /// The lease's whole life, to be run as a task: nobody can then drop it between the request and
    /// the release. `granted` gets the browser's capabilities, and `hangup` ends it.
    pub async fn hold(self, granted: oneshot::Sender<Result<Value>>, hangup: CancellationToken) {
        let (session, capabilities) = match timeout(LONGEST_QUEUE, self.request()).await {
            Ok(Ok(lent)) => lent,
            Ok(Err(refusal)) => return drop(granted.send(Err(refusal))),
            Err(_) => return,
        };
        let note = Note::write(&self.home, &Leftover::Lease(session.clone()));
        // The caller may have stopped waiting, and has then hung up.
        let _ = granted.send(note.as_ref().map(|_| capabilities).map_err(Error::clone));
        hangup.run_until_cancelled(self.keep_alive(&session)).await;
        release(&self.dialer, &session, note.ok()).await;
    }

    async fn request(&self) -> Result<(Endpoint, Value)> {
        let (url, route) = (&self.grid.url, self.grid.below("/session"));
        let body = json!({ "capabilities": { "alwaysMatch": self.wanted } });
        let (status, answer) = self.dialer.ask(Method::POST, &route, Some(&body)).await?;
        let value = &answer["value"];
        if let Some(id) = value["sessionId"].as_str().filter(|_| status.is_success()) {
            let session = route.below(&format!("/{}", utf8_percent_encode(id, NOT_IN_A_SEGMENT)));
            return Ok((session, value["capabilities"].clone()));
        }
        Err(match (value["message"].as_str(), status.as_u16()) {
            (Some(words), 400 | 500..) => {
                let words = clip(&one_line(&self.grid.scrub(words)), 400);
                Error::new(Code::LaunchFailed, format!("{url} gave no browser: {words}"))
                    .next_step("Check remote.capabilities in config.yaml, and that it has room.")
            }
            (_, 200..300 | 404 | 405) => {
                not_connected(url, &format!("it is no WebDriver endpoint (HTTP {status})"))
                    .next_step("Check the address; some grids want /wd/hub at its end.")
            }
            _ => refused(url, status),
        })
    }

    /// A grid counts only WebDriver commands as use. This one touches no page.
    async fn keep_alive(&self, session: &Endpoint) {
        let route = session.below("/timeouts");
        loop {
            sleep(self.heartbeat).await;
            // If the lease is lost so is the browser, and its link tells of that.
            let _ = timeout(self.heartbeat * 2, self.dialer.ask(Method::GET, &route, None)).await;
        }
    }
}

/// Opens the DevTools socket that a lent browser's capabilities name.
pub async fn open(dialer: &Dialer, grid: &Endpoint, capabilities: &Value) -> Result<Socket> {
    if capabilities["se:cdp"].is_string() {
        return dialer.open_named(grid, &capabilities["se:cdp"]).await;
    }
    let address = ["goog:chromeOptions", "ms:edgeOptions"]
        .iter()
        .find_map(|vendor| capabilities[vendor]["debuggerAddress"].as_str());
    match address.and_then(|address| grid.neighbour(address)) {
        Some(debugger) => dialer.open(&debugger).await,
        None => Err(not_connected(&grid.url, "it offers neither se:cdp nor a debugger address")
            .next_step("Ask for Chrome, Chromium or Edge in remote.capabilities in config.yaml.")),
    }
}

/// If the grid does not answer, the note stays for a later try.
pub async fn release(dialer: &Dialer, session: &Endpoint, note: Option<Note>) {
    match timeout(TIME_TO_RELEASE, dialer.ask(Method::DELETE, session, None)).await {
        Ok(Ok((status, _))) if status.is_success() || status == StatusCode::NOT_FOUND => {
            note.iter().for_each(Note::settle);
        }
        _ => tracing::warn!(grid = %session.url, "a browser could not be given back yet"),
    }
}

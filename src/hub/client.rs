//! How a front reaches the home's hub, and starts it if there is none.

use std::{
    env,
    fs::{self, File},
    net::Ipv4Addr,
    process::{Child, Command, Stdio},
    time::Duration,
};

use http_body_util::{BodyExt, Full};
use hyper::{Method, Request, StatusCode, body::Bytes, client::conn::http1, header};
use hyper_util::rt::TokioIo;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;
use tokio::{
    net::TcpStream,
    time::{Instant, sleep, timeout},
};

use super::{Call, Reply, daemon::Address, dispatch};
use crate::{
    commands,
    config::Config,
    error::{Code, Error, Result},
    home::{Home, SessionName},
    options::Options,
    platform,
    report::text::clip,
};

/// Covers a hub that is still closing its browsers.
const TIME_TO_START_OR_STOP: Duration = Duration::from_secs(30);
const POLL_PAUSE: Duration = Duration::from_millis(3);
const RESPAWN_PAUSE: Duration = Duration::from_millis(200);
const LOG_FILE: &str = "hub.log";
const LARGEST_LOG: u64 = 1 << 20;

#[derive(Clone)]
pub struct Client {
    pub home: Home,
}

impl Client {
    /// Dropping the future closes the connection, which cancels the command.
    pub async fn call(&self, call: Call, with_images: bool) -> Reply {
        self.try_call(call, with_images).await.unwrap_or_else(Reply::from)
    }

    async fn try_call(&self, mut call: Call, with_images: bool) -> Result<Reply> {
        // The hub does not know this process's working directory.
        if let Ok(entry) = commands::lookup(&call.command) {
            entry.anchor_paths(&mut call.arguments);
        }
        let usual = Config::load(&self.home)?.browser.timeout();
        let time_limit = dispatch::longest_time(&call.command, call.arguments.clone(), usual);
        let encoded = |text: &str| utf8_percent_encode(text, NON_ALPHANUMERIC).to_string();
        let command = encoded(&clip(&call.command, 200));
        let mut path =
            format!("/v1/sessions/{}/commands/{command}?images={with_images}", call.session);
        for (option, value) in serde_json::json!(call.options).as_object().into_iter().flatten() {
            path += &format!("&{option}={}", encoded(value.as_str().unwrap_or_default()));
        }
        self.post(&path, &call.arguments, time_limit).await
    }

    /// For a route that answers as a command does.
    pub async fn ask(&self, path: &str) -> Result<Reply> {
        self.post(path, &Value::Null, TIME_TO_START_OR_STOP).await
    }

    async fn post(&self, path: &str, body: &Value, time_limit: Duration) -> Result<Reply> {
        let (_, body) = self.request(Method::POST, path, body, time_limit).await?;
        serde_json::from_slice(&body)
            .map_err(|cause| self.unavailable(format!("the hub's answer makes no sense: {cause}")))
    }

    /// Stores a caller's flags with a session.
    pub async fn store_options(&self, session: &SessionName, flags: &Options) -> Result<()> {
        if flags.lasting() == Options::default() {
            return Ok(());
        }
        let (path, options) =
            (format!("/v1/sessions/{session}"), serde_json::json!(flags.lasting()));
        let (_, body) = self.request(Method::PUT, &path, &options, TIME_TO_START_OR_STOP).await?;
        match serde_json::from_slice::<Reply>(&body).ok().and_then(|reply| reply.error) {
            Some(failure) => Err(Error::new(failure.code, failure.message)),
            None => Ok(()),
        }
    }

    /// Does now what the end of a lease would.
    pub async fn end_lease(&self, session: &SessionName) {
        let path = format!("/v1/sessions/{session}/lease");
        // Without a hub there is nothing to end.
        if let Ok(Some(address)) = Address::find(&self.home) {
            let _ = timeout(
                TIME_TO_START_OR_STOP,
                exchange(&address, Method::DELETE, &path, &Value::Null),
            )
            .await;
        }
    }

    /// Has the hub let go of a session's browser when this process goes. Returns if the hub goes first.
    pub async fn lease(&self, session: &SessionName) {
        if let Ok(address) = self.ensure_hub().await {
            let _ = exchange(
                &address,
                Method::POST,
                &format!("/v1/sessions/{session}/lease"),
                &Value::Null,
            )
            .await;
        }
    }

    /// Ends the hub and waits until it has gone. Returns whether one was running.
    pub async fn stop(&self) -> Result<bool> {
        let Some(address) = Address::find(&self.home)? else { return Ok(false) };
        let stopped = async {
            // A hub that is ending already may not answer.
            let _ = exchange(&address, Method::POST, "/v1/stop", &Value::Null).await;
            while Address::find(&self.home)?.is_some_and(|found| found.pid == address.pid) {
                sleep(POLL_PAUSE).await;
            }
            Ok(true)
        };
        let stuck = || self.unavailable(format!("the hub (process {}) does not end", address.pid));
        timeout(TIME_TO_START_OR_STOP, stopped).await.map_err(|_| stuck())?
    }

    /// Repeats a request only while it is certain that no hub has acted on it.
    async fn request(
        &self,
        method: Method,
        path: &str,
        body: &Value,
        time_limit: Duration,
    ) -> Result<(StatusCode, Bytes)> {
        let give_up_at = Instant::now() + TIME_TO_START_OR_STOP;
        loop {
            let address = self.ensure_hub().await?;
            let silent =
                || self.unavailable(format!("the hub (process {}) does not answer", address.pid));
            match timeout(time_limit, exchange(&address, method.clone(), path, body))
                .await
                .map_err(|_| silent())?
            {
                Ok(Some((status, body))) if status != StatusCode::SERVICE_UNAVAILABLE => {
                    return Ok((status, body));
                }
                Ok(_) if Instant::now() < give_up_at => sleep(POLL_PAUSE * 10).await,
                Ok(_) => return Err(silent()),
                Err(cause) => {
                    return Err(Error::new(
                        Code::HubUnavailable,
                        format!("the hub ended during the command ({cause})"),
                    )
                    .progress("it may have happened")
                    .next_step("The next command starts a new hub."));
                }
            }
        }
    }

    /// Any number of clients may start a hub at once. All but one of those end at once.
    pub async fn ensure_hub(&self) -> Result<Address> {
        let give_up_at = Instant::now() + TIME_TO_START_OR_STOP;
        let mut started: Option<(Child, Instant)> = None;
        let found = loop {
            if let Some(address) = Address::find(&self.home)? {
                break Ok(address);
            }
            let is_due = match &mut started {
                None => true,
                Some((hub, at)) => match hub.try_wait().ok().flatten() {
                    Some(status) if !status.success() => {
                        break Err(self.unavailable(format!("the hub did not start ({status})")));
                    }
                    ended => ended.is_some() && at.elapsed() > RESPAWN_PAUSE,
                },
            };
            if Instant::now() >= give_up_at {
                break Err(self.unavailable("the hub did not start in time".into()));
            }
            if is_due {
                started = Some((self.spawn_hub()?, Instant::now()));
            }
            sleep(POLL_PAUSE).await;
        };
        if let Some((mut hub, _)) = started {
            // A long-lived front would otherwise keep an ended hub as a zombie.
            std::thread::spawn(move || hub.wait());
        }
        found
    }

    fn spawn_hub(&self) -> Result<Child> {
        // A fault in the settings is told here, where someone is listening.
        Config::load(&self.home)?.port()?;
        let log_path = self.home.file(LOG_FILE);
        if fs::metadata(&log_path).is_ok_and(|log| log.len() > LARGEST_LOG) {
            let _ = fs::remove_file(&log_path);
        }
        let log = File::options()
            .create(true)
            .append(true)
            .open(&log_path)
            .map_err(Error::storage("open", &log_path))?;
        let spawned = env::current_exe().and_then(|program| {
            let mut command = Command::new(program);
            command.args(["serve", "--on-demand"]).env("PILOTFISH_HOME", self.home.path());
            command
                .current_dir(self.home.path())
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(log);
            platform::spawn_detached(&mut command)
        });
        spawned.map_err(|cause| self.unavailable(format!("the hub cannot be started: {cause}")))
    }

    fn unavailable(&self, cause: String) -> Error {
        let log = self.home.file(LOG_FILE);
        Error::new(Code::HubUnavailable, cause)
            .next_step(format!("See {}, or run `pilotfish serve`.", log.display()))
    }
}

/// Returns `None` if nothing listens, so that nothing was sent.
async fn exchange(
    address: &Address,
    method: Method,
    path: &str,
    body: &Value,
) -> Result<Option<(StatusCode, Bytes)>, Box<dyn std::error::Error + Send + Sync>> {
    let Ok(stream) = TcpStream::connect((Ipv4Addr::LOCALHOST, address.port)).await else {
        return Ok(None);
    };
    stream.set_nodelay(true)?;
    let (mut sender, connection) = http1::handshake(TokioIo::new(stream)).await?;
    let _connection = tokio_util::task::AbortOnDropHandle::new(tokio::spawn(connection));
    let request = Request::builder()
        .method(method)
        .uri(path)
        .header(header::HOST, format!("127.0.0.1:{}", address.port))
        .header(header::AUTHORIZATION, format!("Bearer {}", address.token))
        .body(Full::new(Bytes::from(body.to_string())))?;
    let response = sender.send_request(request).await?;
    Ok(Some((response.status(), response.collect().await?.to_bytes())))
}

//! How a front reaches the home's hub, and starts it if there is none.

use std::{
    fs::File,
    io,
    process::{Child, Command, Stdio},
    time::Duration,
};

use hyper::{Method, StatusCode};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout};

use super::{Call, daemon::Address, exchange::exchange, replacement::ON_DEMAND, sandbox};
use crate::{
    approval::Front,
    base::{
        config::Config,
        error::{Code, Error, Result},
        home::{Home, SessionName},
        kept_copy::OWN_PATH,
        limits, logging,
        options::Options,
        platform, watchdog,
    },
    commands::catalog,
    dispatch::{self, MAY_HAVE_HAPPENED, NOT_STARTED, Reply},
    journal::{Answer, Answerer},
    report::text::clip,
};

/// Covers a hub that is still closing its browsers.
pub(super) const TIME_TO_START_OR_STOP: Duration = Duration::from_secs(30);
const TIME_TO_DIE: Duration = Duration::from_secs(2);
const POLL_PAUSE: Duration = Duration::from_millis(3);
const RESPAWN_PAUSE: Duration = Duration::from_millis(200);
/// For a hub that is not our child, and so cannot be seen to end.
const TIME_TO_APPEAR: Duration = Duration::from_secs(5);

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
        limits::check_message(&call.arguments)?;
        // The hub does not know this process's working directory.
        catalog().anchor_paths(
            &call.command,
            &mut call.arguments,
            call.front.working_folder.as_deref(),
        );
        let usual = Config::load(&self.home)?.browser.timeout();
        let time_limit =
            dispatch::longest_time(catalog(), &call.command, call.arguments.clone(), usual);
        let command = clip(&call.command, 200);
        let command = utf8_percent_encode(&command, NON_ALPHANUMERIC);
        let mut query = url::form_urlencoded::Serializer::new(String::new())
            .append_pair("images", &with_images.to_string())
            .extend_pairs(call.options.pairs())
            .finish();
        if call.front.can_ask {
            query += "&asks=true";
        }
        let path = format!("/v1/sessions/{}/commands/{command}?{query}", call.session);
        self.post(&path, &call.arguments, time_limit, &call.front).await
    }

    /// For a route that answers as a command does.
    pub async fn ask(&self, path: &str) -> Result<Reply> {
        self.fetch(Method::POST, path).await
    }

    /// Loads a `storageState` into a session, or with `null` gives the session's own.
    pub async fn move_state(
        &self,
        session: &SessionName,
        options: &Options,
        state: &Value,
    ) -> Result<Reply> {
        let query = url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs(options.pairs())
            .finish();
        let path = format!("/v1/sessions/{session}/state?{query}");
        self.post(&path, state, TIME_TO_START_OR_STOP * 10, &Front::default()).await
    }

    /// For a route that takes no body.
    pub async fn fetch<T: DeserializeOwned>(&self, method: Method, path: &str) -> Result<T> {
        let front = Front::default();
        self.parse(&self.request(method, path, &Value::Null, TIME_TO_START_OR_STOP, &front).await?)
    }

    /// Passes on the user's answer, or that none came from a person. One that comes second changes
    /// nothing.
    pub async fn answer(&self, question: &str, answer: Option<Answer>, by: Answerer) {
        let (path, body) =
            (format!("/v1/questions/{question}"), json!({ "answer": answer, "by": by }));
        let _ = self.post(&path, &body, TIME_TO_START_OR_STOP, &Front::default()).await;
    }

    async fn post(
        &self,
        path: &str,
        body: &Value,
        time_limit: Duration,
        front: &Front,
    ) -> Result<Reply> {
        self.parse(&self.request(Method::POST, path, body, time_limit, front).await?)
    }

    fn parse<T: DeserializeOwned>(&self, body: &[u8]) -> Result<T> {
        serde_json::from_slice(body)
            .map_err(|cause| self.unavailable(format!("the hub's answer makes no sense: {cause}")))
    }

    /// Stores a caller's flags with a session.
    pub async fn store_options(&self, session: &SessionName, flags: &Options) -> Result<()> {
        if flags.lasting() == Options::default() {
            return Ok(());
        }
        let (path, options) = (format!("/v1/sessions/{session}"), json!(flags.lasting()));
        let body = self
            .request(Method::PUT, &path, &options, TIME_TO_START_OR_STOP, &Front::default())
            .await?;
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
            let _ =
                timeout(TIME_TO_START_OR_STOP, self.tell(&address, Method::DELETE, &path)).await;
        }
    }

    /// Has the hub let go of an unnamed session's browser when this process goes. Returns if the hub
    /// goes first.
    pub async fn lease(&self, session: &SessionName) {
        if let Ok(address) = self.ensure_hub().await {
            self.tell(&address, Method::POST, &format!("/v1/sessions/{session}/lease")).await;
        }
    }

    /// Ends the hub and waits until it has gone. Returns whether one was running.
    pub async fn stop(&self) -> Result<bool> {
        let Some(address) = Address::find(&self.home)? else { return Ok(false) };
        let stopped = async {
            // A hub that is ending already may not answer.
            self.tell(&address, Method::POST, "/v1/stop").await;
            self.wait_for_end(&address).await.map(|()| true)
        };
        let stuck = || self.unavailable(format!("the hub (process {}) does not end", address.pid));
        tokio::select! {
            stopped = timeout(TIME_TO_START_OR_STOP, stopped) => stopped.map_err(|_| stuck())?,
            _ = self.kill_if_frozen(&address) => Ok(true),
        }
    }

    pub(super) async fn wait_for_end(&self, hub: &Address) -> Result<()> {
        while Address::find(&self.home)?.is_some_and(|found| found.pid == hub.pid) {
            sleep(POLL_PAUSE).await;
        }
        Ok(())
    }

    /// Returns only if the hub has fallen silent, and has been ended for it. While it holds its
    /// lock, no other hub can start.
    pub(super) async fn kill_if_frozen(&self, address: &Address) -> Error {
        let patience =
            watchdog::patience(Config::load(&self.home).unwrap_or_default().browser.timeout());
        watchdog::until_silent(watchdog::USUAL_PAUSE, patience, || {
            self.tell(address, Method::GET, "/")
        })
        .await;
        let is_in_reach = address.pid_space == Some(platform::pid_space());
        if !(is_in_reach && self.is_running(address) && platform::kill(address.pid).is_ok()) {
            return std::future::pending().await;
        }
        // Blocking, so that the request's own failure does not overtake this account of it.
        self.wait_for_death(address);
        hub_lost(format!("the hub did not answer for {} s, and was ended", patience.as_secs()))
    }

    pub(super) fn is_running(&self, hub: &Address) -> bool {
        Address::find(&self.home).is_ok_and(|found| found.as_ref() == Some(hub))
    }

    /// A hub that is dying still takes connections, and the next call would go to it. It blocks.
    fn wait_for_death(&self, hub: &Address) {
        let give_up_at = Instant::now() + TIME_TO_DIE;
        while self.is_running(hub) && Instant::now() < give_up_at {
            std::thread::sleep(POLL_PAUSE);
        }
    }

    /// For a request whose answer does not matter.
    async fn tell(&self, address: &Address, method: Method, path: &str) {
        let _ = exchange(&self.home, address, method, path, &Value::Null, &Front::default()).await;
    }

    /// Repeats a request only while it is certain that no hub has acted on it.
    async fn request(
        &self,
        method: Method,
        path: &str,
        body: &Value,
        time_limit: Duration,
        front: &Front,
    ) -> Result<Vec<u8>> {
        let give_up_at = Instant::now() + TIME_TO_START_OR_STOP;
        loop {
            let address = self.ensure_hub().await.map_err(sandbox::explain)?;
            let silent =
                || self.unavailable(format!("the hub (process {}) does not answer", address.pid));
            let exchange = exchange(&self.home, &address, method.clone(), path, body, front);
            let deadline = front.user_time.deadline(time_limit);
            let answer = tokio::select! {
                biased;
                frozen = self.kill_if_frozen(&address) => return Err(frozen),
                answer = deadline.run(exchange) => answer,
            };
            match answer.ok_or_else(|| silent().progress(MAY_HAVE_HAPPENED))? {
                Ok(Some((status, body))) if status != StatusCode::SERVICE_UNAVAILABLE => {
                    return Ok(body);
                }
                Ok(None) if sandbox::refusal().is_some() => return Err(sandbox::explain(silent())),
                Ok(_) if Instant::now() < give_up_at => sleep(POLL_PAUSE * 10).await,
                Ok(_) => return Err(silent().progress(NOT_STARTED)),
                Err(cause) => {
                    self.wait_for_death(&address);
                    return Err(hub_lost(format!("the hub ended during the command ({cause})")));
                }
            }
        }
    }

    /// Any number of clients may start a hub at once. All but one of those end at once.
    pub async fn ensure_hub(&self) -> Result<Address> {
        let give_up_at = Instant::now() + TIME_TO_START_OR_STOP;
        let mut started: Option<(Option<Child>, Instant)> = None;
        let found = loop {
            if let Some(address) = Address::find(&self.home)? {
                if Box::pin(self.end_if_older(&address)).await {
                    continue;
                }
                break Ok(address);
            }
            let is_due = match &mut started {
                None => true,
                Some((None, at)) => at.elapsed() > TIME_TO_APPEAR,
                Some((Some(hub), at)) => match hub.try_wait().ok().flatten() {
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
                started = Some((self.spawn_hub().await?, Instant::now()));
            }
            sleep(POLL_PAUSE).await;
        };
        if let Some((Some(mut hub), _)) = started {
            // A long-lived front would otherwise keep an ended hub as a zombie.
            std::thread::spawn(move || hub.wait());
        }
        found
    }

    async fn spawn_hub(&self) -> Result<Option<Child>> {
        // A fault in the settings is told here, where someone is listening.
        Config::load(&self.home)?.port()?;
        // A hub without a log is better than none.
        let log = File::options().create(true).append(true).open(self.home.file(logging::FILE));
        let failed =
            |cause: &io::Error| self.unavailable(format!("the hub cannot be started: {cause}"));
        let mut command = Command::new(OWN_PATH.as_ref().map_err(failed)?);
        command.args(["serve", ON_DEMAND]).env("PILOTFISH_HOME", self.home.path());
        // It is this process's alone, and the hub's children would inherit it.
        command.env_remove("PILOTFISH_APPROVE");
        command
            .current_dir(self.home.path())
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(log.map_or_else(|_| Stdio::null(), Stdio::from));
        platform::spawn_hub(command).await.map_err(|cause| failed(&cause))
    }

    fn unavailable(&self, cause: String) -> Error {
        let log = self.home.file(logging::FILE);
        Error::new(Code::HubUnavailable, cause)
            .next_step(format!("See {}, or run `pilotfish serve`.", log.display()))
    }
}

fn hub_lost(cause: String) -> Error {
    Error::new(Code::HubUnavailable, cause)
        .progress(MAY_HAVE_HAPPENED)
        .next_step("The next command starts a new hub.")
}

//! `pilotfish sessions`.

use clap::Subcommand;
use hyper::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    base::{
        error::{Code, Error, Result},
        home::SessionName,
    },
    dispatch::Reply,
    hub::client::Client,
    journal::unix_milliseconds,
    report::text::lines,
};

#[derive(Subcommand, Default)]
pub enum Action {
    /// List the sessions, the latest first
    #[default]
    List,
    /// Delete sessions, with their journals, downloads and logins
    #[command(alias = "rm")]
    Remove {
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
    },
    /// Remove now what `retention` in config.yaml does not keep
    Prune,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    name: String,
    running: bool,
    standing: Option<String>,
    busy: bool,
    event_count: u64,
    last_timestamp: Option<u64>,
    bytes: u64,
}

impl Action {
    pub async fn run(self, client: &Client) -> Result<Reply> {
        match self {
            Self::List => list(client).await,
            Self::Remove { names } => remove(client, &names).await,
            Self::Prune => client.ask("/v1/prune").await,
        }
    }
}

async fn list(client: &Client) -> Result<Reply> {
    let data: Value = client.fetch(Method::GET, "/v1/sessions?details=true").await?;
    let sessions = Vec::<Listed>::deserialize(&data["sessions"]).map_err(|_| {
        Error::new(Code::HubUnavailable, "the running hub is an older version")
            .next_step("Run `pilotfish stop`, and try again.")
    })?;
    if sessions.is_empty() {
        return Ok(Reply::done("no sessions yet", data));
    }
    let width = sessions.iter().map(|session| session.name.len()).fold(4, usize::max);
    let row = |[name, state, events, size, last]: [&str; 5]| {
        format!("{name:width$}  {state:7}  {events:>6}  {size:>8}  {last}")
    };
    let rows = sessions.iter().map(|session| {
        let last = session.last_timestamp.map_or("never".into(), ago);
        let (events, size) = (session.event_count.to_string(), size(session.bytes));
        row([&session.name, session.state(), &events, &size, &last])
    });
    let heading = row(["NAME", "STATE", "EVENTS", "SIZE", "LAST USED"]);
    Ok(Reply::done(lines([heading].into_iter().chain(rows)), data))
}

/// It goes on past a session that cannot be removed, and then fails as the first of those did.
async fn remove(client: &Client, names: &[String]) -> Result<Reply> {
    let names = names.iter().map(|name| name.parse()).collect::<Result<Vec<SessionName>>>()?;
    let (mut removed, mut texts, mut error) = (Vec::new(), Vec::new(), None);
    for name in names {
        let reply: Reply = client.fetch(Method::DELETE, &format!("/v1/sessions/{name}")).await?;
        removed.extend(reply.success.then_some(name));
        texts.push(reply.text);
        error = error.or(reply.error);
    }
    let done = Reply::done(lines(texts), json!({ "removed": removed }));
    Ok(Reply { success: error.is_none(), error, ..done })
}

impl Listed {
    fn state(&self) -> &str {
        match self.standing.as_deref() {
            None => "damaged",
            Some("running") if self.busy => "working",
            Some("running") if self.running => "open",
            Some("running") => "closed",
            Some(held_back) => held_back,
        }
    }
}

fn size(bytes: u64) -> String {
    match bytes {
        ..1_000_000 => format!("{} kB", bytes.div_ceil(1000)),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

fn ago(timestamp: u64) -> String {
    match unix_milliseconds().saturating_sub(timestamp) / 60_000 {
        0 => "just now".into(),
        minutes @ ..120 => format!("{minutes} min ago"),
        minutes @ ..2880 => format!("{} h ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}

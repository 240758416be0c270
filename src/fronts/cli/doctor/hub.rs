//! The hub, its port and its version. A hub is started if there is none, as by any command.

use std::{
    fs, io,
    net::{Ipv4Addr, TcpListener},
    time::Duration,
};

use hyper::Method;
use tokio::time::timeout;
use url::form_urlencoded;

use super::{extension, report::Finding};
use crate::{
    base::{
        build::{BUILD, VERSION},
        config::Config,
        error::{Code, Error, Result},
        home::Home,
        logging,
        options::BrowserChoice,
    },
    dispatch::Reply,
    fronts::http::status::Status,
    hub::{client::Client, daemon::Address},
};

/// Covers its wait for an extension.
const TIME_TO_ANSWER: Duration = Duration::from_secs(15);
const RESTART: &str = "Run `pilotfish stop`, and restart your MCP clients.";

pub struct Contact {
    address: Address,
    /// A hub of another version may have none that we can read.
    pub status: Option<Status>,
}

pub async fn contact(home: &Home, config: &Config, choice: &BrowserChoice) -> Result<Contact> {
    let client = Client { home: home.clone() };
    let address = start(&client).await?;
    let mut query = form_urlencoded::Serializer::new(String::new());
    query.append_pair("wait", &extension::is_expected(home, config, choice).to_string());
    if let BrowserChoice::Extension(Some(which)) = choice {
        query.append_pair("which", which);
    }
    let path = format!("/v1/status?{}", query.finish());
    let unusable = |what: &str| {
        let Address { pid, port, .. } = address;
        Error::new(Code::HubUnavailable, format!("process {pid} on port {port} {what}"))
            .next_step("End that process. The next command starts a new hub.")
    };
    let reply = timeout(TIME_TO_ANSWER, client.fetch::<Reply>(Method::GET, &path)).await;
    let reply = reply.map_err(|_| unusable("does not answer"))??;
    match reply.error {
        Some(failure) if failure.code == Code::Unauthorized => {
            Err(unusable("refuses the token in hub.json"))
        }
        Some(failure) if failure.code != Code::UnknownCommand => {
            Err(unusable(&format!("failed: {}", failure.message)))
        }
        _ => Ok(Contact { address, status: serde_json::from_value(reply.data).ok() }),
    }
}

/// A hub that cannot start says why only in its log.
async fn start(client: &Client) -> Result<Address> {
    let read_log = || fs::read(client.home.file(logging::FILE)).unwrap_or_default();
    let earlier = read_log().len();
    client.ensure_hub().await.map_err(|mut fault| {
        let log = read_log();
        if let Some(last) =
            String::from_utf8_lossy(log.get(earlier..).unwrap_or(&log)).lines().last()
        {
            fault.cause = format!("{}:\n{last}", fault.cause);
        }
        fault
    })
}

impl Contact {
    pub fn summary(&self) -> Finding {
        Finding::Fine(format!("process {} answers", self.address.pid))
    }

    /// Fronts find the hub on any port. Only an extension may be cut off.
    pub fn check_port(&self, configured: u16, wants_extension: bool) -> Finding {
        let port = self.address.port;
        if [0, port].contains(&configured) {
            return Finding::Fine(format!("127.0.0.1:{port}"));
        }
        let (why, next_step) = match TcpListener::bind((Ipv4Addr::LOCALHOST, configured)) {
            Ok(_) => (format!("port {configured} is free"), "Run `pilotfish stop`."),
            Err(cause) if cause.kind() == io::ErrorKind::AddrInUse => (
                format!("another program has taken port {configured}"),
                "End that program, or set another port in config.yaml.",
            ),
            Err(cause) => (
                format!("the system refuses port {configured} ({cause})"),
                "Set another port in config.yaml.",
            ),
        };
        let fault = Error::new(Code::NotConnected, format!("{why}; the hub is on port {port}"));
        let has_none = self.status.as_ref().is_none_or(|status| status.extensions.is_empty());
        Finding::fault(fault.next_step(next_step), wants_extension && has_none)
    }

    pub fn check_version(&self) -> Finding {
        let differs = |theirs: String, ours: &str| {
            let cause = format!("the hub is {theirs}, and this program is {ours}");
            Error::new(Code::HubUnavailable, cause).next_step(RESTART)
        };
        match &self.status {
            None => Finding::Broken(differs("another version".into(), VERSION)),
            Some(hub) if hub.version != VERSION => {
                Finding::Broken(differs(hub.version.clone(), VERSION))
            }
            Some(hub) if hub.build != BUILD => {
                Finding::Warning(differs(format!("build {}", hub.build), BUILD))
            }
            Some(_) => {
                Finding::Fine(format!("the hub is {VERSION}, build {BUILD}, as this program is"))
            }
        }
    }
}

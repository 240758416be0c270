//! `GET /v1/status`: what `pilotfish doctor` needs to know of the hub.

use std::sync::Arc;

use axum::{extract::State, http::Uri};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::parse_query;
use crate::{
    base::{
        build::{BUILD, VERSION},
        config::Config,
        error::{Code, Error, Result},
    },
    dispatch::Reply,
    hub::daemon::Daemon,
    link::{Link, Peers, Wanted, install},
};

#[derive(Serialize, Deserialize)]
pub struct Status {
    pub version: String,
    pub build: String,
    pub extensions: Vec<Extension>,
    /// Why the extension that was waited for is not among them.
    pub absence: Option<Absence>,
}

#[derive(Serialize, Deserialize)]
pub struct Extension {
    pub browser: String,
    pub version: String,
    pub paired: bool,
    /// It is the Wolffish extension.
    pub stock: bool,
    /// It is the build that the hub carries.
    pub current: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Absence {
    code: Code,
    cause: String,
    fix: Option<String>,
}

#[derive(Deserialize)]
struct Query {
    #[serde(default)]
    wait: bool,
    which: Option<String>,
}

pub(super) async fn report(State(daemon): State<Arc<Daemon>>, uri: Uri) -> Result<Reply> {
    let Query { wait, which } = parse_query(&uri)?;
    let (peers, config) = (&daemon.hub.peers, Config::load(&daemon.hub.home)?.extension);
    let found = match (wait, which) {
        (false, _) => Ok(peers.connected(config)),
        (true, None) => peers.all(config).await,
        (true, Some(which)) => {
            peers.choose(Wanted::Matching(&which), config).await.map(|link| vec![link])
        }
    };
    let status = Status {
        version: VERSION.into(),
        build: BUILD.into(),
        extensions: found.iter().flatten().map(|link| describe(peers, link)).collect(),
        absence: found.err().map(|Error { code, cause, next_step, .. }| Absence {
            code,
            cause,
            fix: next_step,
        }),
    };
    Ok(Reply::done(format!("Pilotfish {VERSION}, build {BUILD}"), json!(status)))
}

fn describe(peers: &Peers, link: &Link) -> Extension {
    let (version, ours) = (&link.info.version, link.info.pilotfish.as_ref());
    Extension {
        browser: peers.label(link),
        version: version.clone(),
        paired: link.is_paired,
        stock: link.is_stock(),
        current: ours.is_some_and(|ours| install::is_this_build(version, &ours.build)),
    }
}

impl From<&Absence> for Error {
    fn from(Absence { code, cause, fix }: &Absence) -> Self {
        Self { next_step: fix.clone(), ..Self::new(*code, cause) }
    }
}

//! The copy of this program that `setup` has left for clients to start, which no package manager
//! upgrades.

use std::time::Duration;

use tokio::{process::Command, time::timeout};

use super::report::Finding;
use crate::base::{
    build::VERSION,
    error::{Code, Error},
    home::Home,
    kept_copy,
};

const TIME_TO_ANSWER: Duration = Duration::from_secs(10);

/// `None` if there is no copy, or it has this program's version.
pub async fn check(home: &Home) -> Option<Finding> {
    let path = Some(kept_copy::path_in(home.path())).filter(|path| path.exists())?;
    let asked = Command::new(&path).arg("--version").kill_on_drop(true).output();
    let printed = timeout(TIME_TO_ANSWER, asked).await.ok().and_then(Result::ok);
    let printed = printed.map(|output| output.stdout).unwrap_or_default();
    let state = match String::from_utf8_lossy(&printed).split_whitespace().nth(1) {
        Some(VERSION) => return None,
        Some(version) => format!("is {version:.20}, and this program is {VERSION}"),
        None => "does not start".into(),
    };
    let cause = format!("the copy that setup made for your clients, {}, {state}", path.display());
    let next_step = "Run setup again for each client. If no entry names the copy then, delete it.";
    Some(Finding::Warning(Error::new(Code::BadConfig, cause).next_step(next_step)))
}

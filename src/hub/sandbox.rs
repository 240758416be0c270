//! Tells when the hub is out of reach because this process runs in a sandbox, as the commands of a
//! coding agent often do.

use std::{
    io::ErrorKind,
    net::{Ipv4Addr, TcpListener},
};

use crate::base::error::{Code, Error};

/// `None` if this process may open a local port. Ask only after a failure: a sandbox that forbids
/// that may still let it connect to a hub outside.
pub fn refusal() -> Option<Error> {
    let cause = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).err()?;
    (cause.kind() == ErrorKind::PermissionDenied).then(|| {
        let cause = format!(
            "this command runs in a sandbox that forbids local ports, and the hub needs one: {cause}"
        );
        Error::new(Code::HubUnavailable, cause).progress("not started").next_step(
            "Ask the user to let it run outside the sandbox, or to connect Pilotfish over MCP, as `pilotfish setup codex --write` does for Codex.",
        )
    })
}

/// A sandbox also makes the home read-only, and that error alone would point the wrong way.
pub fn explain(error: Error) -> Error {
    match error.code {
        Code::Storage | Code::HubUnavailable => refusal().unwrap_or(error),
        _ => error,
    }
}

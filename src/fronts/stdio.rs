//! `pilotfish mcp`: the MCP server on standard input and output, as a client of the hub.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use rmcp::{RoleServer, ServiceExt, service::RequestContext};
use serde_json::Value;
use tokio::sync::OnceCell;

use super::mcp::{Backend, McpServer};
use crate::{
    config::Config,
    home::SessionName,
    hub::{Call, Reply, client::Client, daemon::Address},
    options::{Options, Toolset},
    platform,
};

struct HubClient {
    client: Client,
    session: SessionName,
    flags: Options,
    options: Options,
    stored_flags: OnceCell<()>,
    is_used: AtomicBool,
}

impl HubClient {
    async fn send(&self, command: String, arguments: Value) -> Reply {
        let call =
            Call { session: self.session.clone(), command, arguments, options: self.options };
        self.client.call(call, true).await
    }
}

impl Backend for HubClient {
    fn toolset(&self, _: &RequestContext<RoleServer>) -> Toolset {
        // A fault in the settings is told in the reply to each call.
        let defaults = Config::load(&self.client.home).unwrap_or_default().defaults;
        self.options.or(defaults).tools.unwrap_or_default()
    }

    async fn call(
        &self,
        _: &RequestContext<RoleServer>,
        command: String,
        arguments: Value,
    ) -> Reply {
        self.is_used.store(true, Ordering::Relaxed);
        match self
            .stored_flags
            .get_or_try_init(|| self.client.store_options(&self.session, self.flags))
            .await
        {
            Ok(()) => self.send(command, arguments).await,
            Err(error) => error.into(),
        }
    }
}

/// Serves until the client goes. A session that nobody named then has its browser closed.
pub async fn serve(client: Client, named: Option<SessionName>, flags: Options, options: Options) {
    let is_own_session = named.is_none();
    let backend = Arc::new(HubClient {
        client: client.clone(),
        session: named.unwrap_or_else(|| SessionName::unique("mcp")),
        flags,
        options,
        stored_flags: OnceCell::new(),
        is_used: AtomicBool::new(false),
    });
    let starter = client.clone();
    // Any fault is met again by the first call, whose reply can tell of it.
    tokio::spawn(async move { starter.ensure_hub().await });

    let served = async {
        match McpServer(Arc::clone(&backend)).serve(rmcp::transport::stdio()).await {
            Ok(server) => _ = server.waiting().await,
            Err(cause) => eprintln!("pilotfish mcp: no MCP client on standard input: {cause}"),
        }
    };
    tokio::select! {
        () = served => {}
        () = platform::termination() => {}
    }
    let has_hub = Address::find(&client.home).is_ok_and(|address| address.is_some());
    if is_own_session && has_hub && backend.is_used.load(Ordering::Relaxed) {
        backend.send("close".into(), Value::Null).await;
    }
}

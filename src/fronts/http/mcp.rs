//! `/mcp?session=NAME`. The session is in the address, not in MCP's own, which may expire.

use std::sync::Arc;

use axum::http::request::Parts;
use rmcp::{
    RoleServer,
    service::RequestContext,
    transport::streamable_http_server::{
        StreamableHttpServerConfig, StreamableHttpService, session::local::LocalSessionManager,
    },
};
use serde_json::Value;

use super::{CallQuery, LARGEST_BODY};
use crate::{
    config::Config,
    error::Result,
    fronts::mcp::{Backend, McpServer},
    home::SessionName,
    hub::{Call, Hub, Reply, daemon::Daemon},
    options::Toolset,
};

pub fn service(daemon: &Daemon) -> StreamableHttpService<McpServer<Hub>, LocalSessionManager> {
    let config = StreamableHttpServerConfig::default()
        .enforce_origin_validation()
        .with_max_request_body_bytes(LARGEST_BODY);
    let hub = Arc::clone(&daemon.hub);
    StreamableHttpService::new(move || Ok(McpServer(Arc::clone(&hub))), Arc::default(), config)
}

fn query_of(request: &RequestContext<RoleServer>) -> Result<CallQuery> {
    CallQuery::of(
        &request.extensions.get::<Parts>().map(|parts| parts.uri.clone()).unwrap_or_default(),
    )
}

impl Backend for Hub {
    fn toolset(&self, request: &RequestContext<RoleServer>) -> Toolset {
        // A fault in the address or the settings is told in the reply to each call.
        let asked = query_of(request).ok().and_then(|query| query.tools);
        asked.or_else(|| Config::load(&self.home).ok()?.defaults.tools).unwrap_or_default()
    }

    async fn call(
        &self,
        request: &RequestContext<RoleServer>,
        command: String,
        arguments: Value,
    ) -> Reply {
        let call = query_of(request).and_then(|query| {
            let session =
                query.session.as_deref().map_or(Ok(SessionName::default()), str::parse)?;
            Ok(Call { session, command, arguments, options: query.options() })
        });
        match call {
            Ok(call) => Hub::call(self, call).await,
            Err(error) => error.into(),
        }
    }
}

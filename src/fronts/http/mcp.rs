//! `/mcp?session=NAME`. The session is in the address, not in MCP's own, which may expire.

use std::sync::Arc;

use axum::{
    body::{Body, HttpBody, to_bytes},
    extract::Request,
    http::request::Parts,
};
use rmcp::{
    RoleServer,
    service::RequestContext,
    transport::streamable_http_server::{
        StreamableHttpServerConfig, StreamableHttpService, session::local::LocalSessionManager,
    },
};
use serde_json::Value;

use super::{auth, commands::CallQuery};
use crate::{
    approval::Front,
    base::{
        config::Config,
        error::{Code, Error, Result},
        home::{Home, SessionName},
        limits::LARGEST_MESSAGE,
        options::Toolset,
    },
    dispatch::Reply,
    fronts::mcp::{Backend, LONGEST_MENDED, ListedRoots, McpServer, without_null_arguments},
    hub::{Call, daemon::Daemon},
    journal::{Answer, Answerer},
};

pub struct OverHttp(Arc<Daemon>);

pub fn service(
    daemon: &Arc<Daemon>,
) -> StreamableHttpService<McpServer<OverHttp>, LocalSessionManager> {
    let config = StreamableHttpServerConfig::default()
        .enforce_origin_validation()
        .with_max_request_body_bytes(LARGEST_MESSAGE);
    let backend = OverHttp(Arc::clone(daemon));
    let server = McpServer::new(Arc::new(backend));
    StreamableHttpService::new(move || Ok(server.clone()), Arc::default(), config)
}

pub async fn mend(request: Request) -> Request {
    if request.body().size_hint().exact().is_none_or(|size| size > LONGEST_MENDED as u64) {
        return request;
    }
    let (parts, body) = request.into_parts();
    // The library refuses an empty body, as it would one that was cut off.
    let body = to_bytes(body, LONGEST_MENDED).await.unwrap_or_default();
    Request::from_parts(parts, without_null_arguments(&body).map_or(body.into(), Body::from))
}

impl OverHttp {
    fn query_of(&self, request: &RequestContext<RoleServer>) -> Result<CallQuery> {
        let parts = request.extensions.get::<Parts>();
        let parts =
            parts.ok_or_else(|| Error::new(Code::BadArgument, "the request has no address"))?;
        CallQuery::of(&parts.uri, &parts.headers, &self.0.user_key)
    }
}

impl Backend for OverHttp {
    /// Whoever has only the token could be the agent, which would give itself any folder.
    const TAKES_ROOTS: bool = false;

    fn home(&self) -> &Home {
        &self.0.hub.home
    }

    fn toolset(&self, request: &RequestContext<RoleServer>) -> Toolset {
        // A fault in the address or the settings is told in the reply to each call.
        let asked = self.query_of(request).ok().and_then(|query| query.options.tools);
        asked.or_else(|| Config::load(self.home()).ok()?.defaults.tools).unwrap_or_default()
    }

    /// Whoever has only the token could be the agent, answering itself.
    fn speaks_for_user(&self, request: &RequestContext<RoleServer>) -> bool {
        let parts = request.extensions.get::<Parts>();
        parts.is_some_and(|parts| auth::has_user_key(&parts.headers, &self.0.user_key))
    }

    async fn call(
        &self,
        request: &RequestContext<RoleServer>,
        command: String,
        arguments: Value,
        front: Front,
        _: ListedRoots,
    ) -> Reply {
        let call = self.query_of(request).and_then(|CallQuery { session, options, .. }| {
            let session = session.as_deref().map_or(Ok(SessionName::default()), str::parse)?;
            Ok(Call { session, command, arguments, options, front })
        });
        match call {
            Ok(call) => self.0.call(call).await,
            Err(error) => error.into(),
        }
    }

    async fn answer(&self, question: &str, answer: Option<Answer>) {
        self.0.hub.questions.answer(question, answer, Answerer::Client);
    }
}

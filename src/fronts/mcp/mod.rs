//! The MCP server, whatever carries it.

mod elicitation;
mod roots;
mod tool_names;

use std::{sync::Arc, time::Duration};

use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, DiscoverResult,
        Implementation, InitializeRequestParams, InitializeResult, ListToolsResult,
        PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig,
        SubscriptionFilter, Tool, ToolAnnotations,
    },
    service::{NotificationContext, RequestContext, SubscriptionContext},
};
use serde_json::Value;
use tokio::time::{Instant, interval_at, sleep};

pub use self::roots::Listed as ListedRoots;
use self::{
    elicitation::{Progress, SuspendedCalls},
    roots::Roots,
};
use crate::{
    approval::Front,
    base::{
        error::{Code, Error, Result},
        home::Home,
        options::Toolset,
    },
    command::toolsets,
    commands::catalog,
    dispatch::Reply,
    journal::Answer,
    policy::{Effect, Skill},
};

const PROGRESS_PERIOD: Duration = Duration::from_millis(500);
const SKILL_CHECK: Duration = Duration::from_secs(1);

/// Where an MCP server's calls go.
pub trait Backend: Send + Sync + 'static {
    /// Whether its client may say which folders files are read from.
    const TAKES_ROOTS: bool;

    fn home(&self) -> &Home;

    fn toolset(&self, request: &RequestContext<RoleServer>) -> Toolset;

    /// Whether the client's answers to questions count as the user's.
    fn speaks_for_user(&self, request: &RequestContext<RoleServer>) -> bool;

    fn call(
        &self,
        request: &RequestContext<RoleServer>,
        command: String,
        arguments: Value,
        front: Front,
        roots: ListedRoots,
    ) -> impl Future<Output = Reply> + Send;

    /// `None` says that no person has answered in the client.
    fn answer(&self, question: &str, answer: Option<Answer>) -> impl Future<Output = ()> + Send;
}

pub struct McpServer<B> {
    backend: Arc<B>,
    suspended: SuspendedCalls,
    roots: Roots,
}

impl<B> McpServer<B> {
    pub fn new(backend: Arc<B>) -> Self {
        Self { backend, suspended: SuspendedCalls::default(), roots: Roots::default() }
    }
}

impl<B> Clone for McpServer<B> {
    fn clone(&self) -> Self {
        Self {
            backend: Arc::clone(&self.backend),
            suspended: self.suspended.clone(),
            roots: self.roots.clone(),
        }
    }
}

impl<B: Backend> McpServer<B> {
    fn instructions(&self, request: &RequestContext<RoleServer>) -> String {
        let skill = Skill::load_or_built_in(self.backend.home());
        tool_names::instructions(&skill, self.backend.toolset(request))
    }
}

impl<B: Backend> ServerHandler for McpServer<B> {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_tools().enable_tool_list_changed();
        ServerConfig::new(capabilities.build())
            .with_server_info(Implementation::new("pilotfish", env!("CARGO_PKG_VERSION")))
    }

    async fn initialize(
        &self,
        given: InitializeRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<InitializeResult, ErrorData> {
        request.peer.set_peer_info(given.clone());
        Ok(self.negotiate_initialize(&given)?.with_instructions(self.instructions(&request)))
    }

    async fn discover(
        &self,
        request: RequestContext<RoleServer>,
    ) -> Result<DiscoverResult, ErrorData> {
        let info = self.get_info().with_instructions(self.instructions(&request));
        Ok(DiscoverResult::from_server_info(self.supported_protocol_versions().into_owned(), info))
    }

    async fn on_roots_list_changed(&self, _: NotificationContext<RoleServer>) {
        self.roots.forget();
    }

    async fn on_initialized(
        &self,
        NotificationContext { peer, .. }: NotificationContext<RoleServer>,
    ) {
        let mut edits = SkillEdits::of(self.backend.home());
        tokio::spawn(async move {
            while !peer.is_transport_closed() {
                if edits.has_new().await {
                    let _ = peer.notify_tool_list_changed().await;
                }
            }
        });
    }

    fn accepted_subscription_filter(
        &self,
        asked: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        Some(asked.clone())
    }

    async fn listen(&self, subscription: SubscriptionContext) -> Result<(), ErrorData> {
        let mut edits = SkillEdits::of(self.backend.home());
        let is_over = &subscription.request_context().ct;
        while let Some(has_new) = is_over.run_until_cancelled(edits.has_new()).await {
            if has_new {
                let _ = subscription.sink().notify_tool_list_changed().await;
            }
        }
        Ok(())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        request: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let skill = Skill::load_or_built_in(self.backend.home());
        let tools = toolsets::tools(catalog(), self.backend.toolset(&request), &skill);
        Ok(ListToolsResult::with_all_items(tools.into_iter().map(mcp_tool).collect()))
    }

    /// For checking headers against arguments, which only a tool of the user's own can ask for.
    fn get_tool(&self, name: &str) -> Option<Tool> {
        toolsets::named(catalog(), name, &Skill::load_or_built_in(self.backend.home()))
            .ok()
            .map(mcp_tool)
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        request: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let name = call.name.clone();
        let reply = tokio::select! {
            progress = self.advance(call, &request) => match progress {
                Progress::Done(reply) => reply,
                Progress::NeedsInput(asking) => return Ok(asking.into()),
                Progress::Rejected(error) => {
                    return Err(ErrorData::invalid_params(error.to_string(), None));
                }
            },
            () = request.ct.cancelled() => Error::new(Code::Cancelled, "the call was cancelled").into(),
            never = report_progress(&request, &name) => match never {},
        };
        // No structured content: a client that finds some shows the model nothing else.
        let images =
            reply.images.into_iter().map(|image| ContentBlock::image(image.data, image.media_type));
        let text = tool_names::with_note(reply.text, &name, self.backend.toolset(&request));
        let content = std::iter::once(ContentBlock::text(text)).chain(images).collect();
        Ok(if reply.success {
            CallToolResult::success(content)
        } else {
            CallToolResult::error(content)
        }
        .into())
    }
}

/// The skill file as a client last heard of it.
struct SkillEdits(Home, Arc<Skill>);

impl SkillEdits {
    fn of(home: &Home) -> Self {
        Self(home.clone(), Skill::load_or_built_in(home))
    }

    /// Looks again, after a pause.
    async fn has_new(&mut self) -> bool {
        sleep(SKILL_CHECK).await;
        let earlier = std::mem::replace(&mut self.1, Skill::load_or_built_in(&self.0));
        earlier.source != self.1.source
    }
}

fn mcp_tool(tool: toolsets::Tool) -> Tool {
    let spec = tool.entry.spec;
    let only_reads = spec.effect == Effect::Reads;
    let annotations =
        ToolAnnotations::new().read_only(only_reads).destructive(!only_reads).open_world(true);
    let parameters = tool.parameters.as_object().cloned().unwrap_or_default();
    Tool::new(tool.name, tool.description, parameters).with_annotations(annotations)
}

/// Tells a client that asked for progress that the call lives, so that it does not give up.
async fn report_progress(
    request: &RequestContext<RoleServer>,
    name: &str,
) -> std::convert::Infallible {
    let Some(token) = request.meta.get_progress_token() else {
        return std::future::pending().await;
    };
    let began = Instant::now();
    let mut ticks = interval_at(began + PROGRESS_PERIOD, PROGRESS_PERIOD);
    loop {
        ticks.tick().await;
        let seconds = began.elapsed().as_secs_f64();
        let progress = ProgressNotificationParam::new(token.clone(), seconds)
            .with_message(format!("{name} has run for {seconds:.1} s"));
        // A client that has gone cancels the call.
        let _ = request.peer.notify_progress(progress).await;
    }
}

/// A call without arguments is short, and a long one is not worth parsing twice.
pub const LONGEST_MENDED: usize = 4096;

/// A call with `arguments: null`, which the library refuses, as a line that it takes.
pub fn without_null_arguments(message: &[u8]) -> Option<String> {
    let mut call: Value =
        serde_json::from_slice(Some(message).filter(|it| it.len() <= LONGEST_MENDED)?).ok()?;
    *call.pointer_mut("/params/arguments").filter(|given| given.is_null())? =
        Value::Object(Default::default());
    Some(format!("{call}\n"))
}

//! `pilotfish mcp`: the MCP server on standard input and output, as a client of the hub.

use std::{
    fs::File,
    sync::{Arc, OnceLock},
};

use parking_lot::Mutex;
use rmcp::{
    RoleServer, ServiceExt, service::RequestContext, transport::async_rw::AsyncRwTransport,
};
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncWriteExt, BufReader},
    sync::OnceCell,
    task::JoinHandle,
};

use super::mcp::{Backend, ListedRoots, McpServer};
use crate::{
    approval::Front,
    base::{
        config::Config,
        home::{Home, SessionName},
        json::without_lone_surrogates,
        logging::write_to_stderr,
        options::{Options, Toolset},
        platform,
    },
    dispatch::Reply,
    hub::{Call, client::Client, replacement, unnamed},
    journal::{Answer, Answerer},
    policy,
};

struct HubClient {
    client: Client,
    session: SessionName,
    flags: Options,
    options: Options,
    stored_flags: OnceCell<()>,
    sending: Arc<tokio::sync::Mutex<()>>,
    is_own_session: bool,
    /// These two are held from the first call in a session of our own.
    claim: OnceLock<Option<File>>,
    lease: Mutex<Option<JoinHandle<()>>>,
}

impl HubClient {
    fn keep_lease(&self) {
        let mut lease = self.lease.lock();
        if self.is_own_session && lease.as_ref().is_none_or(JoinHandle::is_finished) {
            let (client, session) = (self.client.clone(), self.session.clone());
            // A home that cannot be written is told of in the call's reply.
            self.claim.get_or_init(|| unnamed::claim(&client.home, &session).ok());
            *lease = Some(tokio::spawn(async move { client.lease(&session).await }));
        }
    }
}

impl Backend for HubClient {
    const TAKES_ROOTS: bool = true;

    fn home(&self) -> &Home {
        &self.client.home
    }

    fn toolset(&self, _: &RequestContext<RoleServer>) -> Toolset {
        // A fault in the settings is told in the reply to each call.
        let defaults = Config::load(&self.client.home).unwrap_or_default().defaults;
        self.options.or(&defaults).tools.unwrap_or_default()
    }

    /// The client started this process, and only it can write to our input.
    fn speaks_for_user(&self, _: &RequestContext<RoleServer>) -> bool {
        true
    }

    async fn call(
        &self,
        _: &RequestContext<RoleServer>,
        command: String,
        arguments: Value,
        mut front: Front,
        roots: ListedRoots,
    ) -> Reply {
        front.follow(&self.sending).await;
        self.keep_lease();
        let store_flags = || self.client.store_options(&self.session, &self.flags);
        if let Err(error) = self.stored_flags.get_or_try_init(store_flags).await {
            return error.into();
        }
        (front.working_folder, front.other_folders) = policy::client_folders(&roots.await);
        let (session, options) = (self.session.clone(), self.options.clone());
        let mut reply =
            self.client.call(Call { session, command, arguments, options, front }, true).await;
        if let Some(notice) = replacement::take_notice() {
            reply.text = format!("{}\n{notice}", reply.text);
        }
        reply
    }

    async fn answer(&self, question: &str, answer: Option<Answer>) {
        self.client.answer(question, answer, Answerer::Client).await;
    }
}

/// Serves until the client goes. A session that nobody named then lets go of its browser.
pub async fn serve(client: Client, named: Option<SessionName>, flags: Options, options: Options) {
    let backend = Arc::new(HubClient {
        client: client.clone(),
        is_own_session: named.is_none(),
        session: named.unwrap_or_else(|| SessionName::unique("mcp")),
        flags,
        options,
        stored_flags: OnceCell::new(),
        sending: Arc::default(),
        claim: OnceLock::new(),
        lease: Mutex::default(),
    });
    let starter = client.clone();
    // Any fault is met again by the first call, whose reply can tell of it.
    tokio::spawn(async move { starter.ensure_hub().await });

    let served = async {
        // The library's refusal of a long line would not name the limit, as ours does.
        let transport = AsyncRwTransport::new_server(mended_input(), tokio::io::stdout())
            .with_max_line_length(usize::MAX);
        match McpServer::new(Arc::clone(&backend)).serve(transport).await {
            Ok(server) => _ = server.waiting().await,
            Err(cause) => write_to_stderr(&format!(
                "pilotfish mcp: no MCP client on standard input: {cause}\n"
            )),
        }
    };
    tokio::select! {
        () = served => {}
        () = platform::termination() => {}
    }
    // The lease would see to this too, but only after our caller has seen us end.
    if backend.lease.lock().as_ref().is_some_and(|lease| !lease.is_finished()) {
        client.end_lease(&backend.session).await;
    }
}

/// Standard input, less lone surrogates. A client that cuts an emoji in half sends one, and a
/// request that cannot be parsed would never be answered.
fn mended_input() -> impl AsyncRead {
    let (mended, mut writer) = tokio::io::duplex(64 * 1024);
    tokio::spawn(async move {
        let mut lines = BufReader::new(tokio::io::stdin()).split(b'\n');
        while let Some(line) = lines.next_segment().await? {
            let line = without_lone_surrogates(&String::from_utf8_lossy(&line)) + "\n";
            match serde_json::from_str::<IgnoredAny>(line.trim_start_matches('\u{feff}')) {
                Err(cause) if !line.trim().is_empty() => refuse_line(&cause),
                _ => {
                    let line = super::mcp::without_null_arguments(line.as_bytes()).unwrap_or(line);
                    writer.write_all(line.as_bytes()).await?
                }
            }
        }
        std::io::Result::Ok(())
    });
    mended
}

/// The library would pass over it, and its sender would wait for ever.
fn refuse_line(cause: &serde_json::Error) {
    let error = json!({ "code": -32700, "message": format!("Parse error: {cause}") });
    super::cli::say(&json!({ "jsonrpc": "2.0", "id": null, "error": error }).to_string());
}

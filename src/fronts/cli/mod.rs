//! The `pilotfish` command line.

mod approvals;
mod extension;
mod secret;
mod sessions;
mod skill;
mod subcommands;
mod terminal;
mod transcript;

use std::{
    env,
    ffi::OsString,
    io::{self, Write},
    process::ExitCode,
};

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand, error::ErrorKind};
#[cfg(test)]
pub use subcommands::usage;

use super::{demo, http, stdio};
use crate::{
    commands::{
        entries, lookup,
        toolsets::{self, Tool},
    },
    error::{Code, Error, Result},
    home::{Home, SessionName},
    hub::{
        Reply,
        client::Client,
        daemon::{Address, Daemon},
    },
    options::Options,
    platform,
    policy::Skill,
};

const EXAMPLES: &str = "\
Examples:
  pilotfish navigate https://example.com
  pilotfish fill @e7 kim@example.com
  pilotfish click 'text=Place order'
  pilotfish read-page --format markdown

Exit status: 0 done, 1 failed, 2 usage, 3 refused by policy.";

/// Gives an AI agent a browser, over MCP, this command line and HTTP.
#[derive(Parser)]
#[command(name = "pilotfish", version, after_help = EXAMPLES, subcommand_required = true, arg_required_else_help = true)]
struct Globals {
    /// The session, which has its own tabs and logins [default: default, or a new one for mcp]
    #[arg(
        long,
        global = true,
        value_name = "NAME",
        env = "PILOTFISH_SESSION",
        help_heading = "Global options"
    )]
    session: Option<String>,

    /// Print {success, data, error?, text}
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,

    #[command(flatten)]
    flags: Options,
}

#[derive(Subcommand)]
enum Service {
    /// Serve MCP on standard input and output
    Mcp,
    /// Run the hub in the foreground (any other command starts it by itself)
    Serve {
        /// Started by a client: leave its terminal, and end when idle
        #[arg(long, hide = true)]
        on_demand: bool,
    },
    /// End the hub and the browsers that it started
    Stop,
    /// Watch the sessions in a browser, or save one as an HTML file
    Transcript(transcript::Arguments),
    /// List or remove sessions
    Sessions {
        #[command(subcommand)]
        action: Option<sessions::Action>,
    },
    /// Install or reload the extension for your own browser
    #[command(subcommand)]
    Extension(extension::Action),
    /// Let a session go on that you stopped or paused
    Resume,
    /// List or revoke what you have allowed always
    Approvals {
        #[command(subcommand)]
        action: Option<approvals::Action>,
    },
    /// Store values that the agent can have entered, and never sees
    #[command(subcommand)]
    Secret(secret::Action),
    /// Print or install the Agent Skill, for agents that use this command line
    Skill {
        #[command(subcommand)]
        action: Option<skill::Action>,
    },
    /// Serve a small shop on this machine, and buy from it
    Demo,
}

fn command_line() -> clap::Command {
    Service::augment_subcommands(Globals::command())
        .about("Gives an AI agent a browser, over MCP, this command line and HTTP")
        .subcommands(entries().iter().map(|entry| subcommands::declare(&Tool::of(entry))))
}

/// The skill file is read only for a subcommand that is not ours.
fn parse(words: &[OsString]) -> Result<(Globals, ArgMatches), clap::Error> {
    let matches = command_line().try_get_matches_from(words).or_else(|usage| {
        let home = (usage.kind() == ErrorKind::InvalidSubcommand).then(Home::open);
        let Some(Ok(home)) = home else { return Err(usage) };
        let skill =
            Skill::load(&home).map_err(|e| clap::Error::raw(ErrorKind::Io, e.message() + "\n"))?;
        let ours = command_line();
        let mut added: Vec<_> =
            toolsets::added(&skill, "").iter().map(subcommands::declare).collect();
        added.retain(|tool| ours.find_subcommand(tool.get_name()).is_none());
        ours.subcommands(added).try_get_matches_from(words)
    })?;
    let globals = Globals::from_arg_matches(&matches)?;
    // Those after the subcommand would silently replace those before it.
    let subcommand = matches.subcommand_name().unwrap_or_default();
    let at = words.iter().position(|word| word == subcommand).unwrap_or_default();
    for flag in ["--allow-host", "--block-host"] {
        let has_it =
            |words: &[OsString]| words.iter().any(|word| word.to_string_lossy().starts_with(flag));
        if has_it(&words[..at]) && has_it(&words[at..]) {
            let cause = format!("give every {flag} on one side of the subcommand\n");
            return Err(clap::Error::raw(ErrorKind::ArgumentConflict, cause));
        }
    }
    Ok((globals, matches))
}

/// Runs the `pilotfish` command with this process's arguments.
pub fn run_cli() -> ExitCode {
    let words: Vec<OsString> = env::args_os().collect();
    let wants_json = words.iter().any(|word| word == "--json");
    let (globals, matches) = match parse(&subcommands::join_switch_values(words)) {
        Ok(parsed) => parsed,
        Err(usage) if wants_json && usage.use_stderr() => {
            let cause = usage.to_string();
            return print(
                Error::new(Code::BadArgument, cause.trim_start_matches("error: ").trim()).into(),
                true,
            );
        }
        Err(usage) => usage.exit(),
    };

    // A client has little to do, and starts sooner without threads.
    let mut builder = match matches.subcommand_name() {
        Some("serve") => tokio::runtime::Builder::new_multi_thread(),
        _ => tokio::runtime::Builder::new_current_thread(),
    };
    let runtime = match builder.enable_all().build() {
        Ok(runtime) => runtime,
        Err(cause) => {
            return print(Error::new(Code::HubUnavailable, cause.to_string()).into(), globals.json);
        }
    };
    let reply = runtime.block_on(run(&globals, &matches));
    // A read from standard input would keep an orderly shutdown waiting.
    runtime.shutdown_background();
    reply
        .unwrap_or_else(|error| Some(error.into()))
        .map_or(ExitCode::SUCCESS, |reply| print(reply, globals.json))
}

async fn run(globals: &Globals, matches: &ArgMatches) -> Result<Option<Reply>> {
    let client = Client { home: Home::open()? };
    let named = globals.session.as_deref().filter(|name| !name.is_empty());
    let session: Option<SessionName> = named.map(str::parse).transpose()?;
    let options = globals.flags.or(&Options::from_environment()?);
    match Service::from_arg_matches(matches) {
        Ok(Service::Mcp) => stdio::serve(client, session, globals.flags.clone(), options).await,
        Ok(Service::Serve { on_demand }) => serve(client.home, on_demand, options).await?,
        Ok(Service::Demo) => demo::run(client.home, options).await?,
        Ok(Service::Stop) => {
            let was_running = client.stop().await?;
            let text = if was_running { "stopped the hub" } else { "no hub is running" };
            return Ok(Some(Reply::done(text, serde_json::json!({ "stopped": was_running }))));
        }
        Ok(Service::Transcript(given)) => return given.run(&client, session).await.map(Some),
        Ok(Service::Sessions { action }) => {
            return action.unwrap_or_default().run(&client).await.map(Some);
        }
        Ok(Service::Extension(action)) => return action.run(&client).await.map(Some),
        Ok(Service::Approvals { action }) => {
            return action.unwrap_or_default().run(&client.home).map(Some);
        }
        Ok(Service::Secret(action)) => return action.run(&client.home).map(Some),
        Ok(Service::Skill { action }) => {
            return action.unwrap_or_default().run(&client.home).map(Some);
        }
        Ok(Service::Resume) => {
            return client
                .ask(&format!("/v1/sessions/{}/resume", session.unwrap_or_default()))
                .await
                .map(Some);
        }
        Err(_) => {
            let Some((command, given)) = matches.subcommand() else { return Ok(None) };
            let tool = match lookup(command) {
                Ok(entry) => Tool::of(entry),
                Err(_) => toolsets::named(command, &*Skill::load(&client.home)?)?,
            };
            let arguments = subcommands::arguments(&tool, given);
            let session = session.unwrap_or_default();
            client.store_options(&session, &globals.flags).await?;
            return Ok(Some(terminal::call(&client, session, command, arguments, options).await));
        }
    }
    Ok(None)
}

async fn serve(home: Home, on_demand: bool, options: Options) -> Result<()> {
    if on_demand {
        platform::leave_terminal();
    }
    tracing_subscriber::fmt().with_writer(io::stderr).with_max_level(tracing::Level::WARN).init();
    // A hub on demand has the environment of whichever client came first.
    let options = if on_demand { Options::default() } else { Options { tools: None, ..options } };
    match Daemon::start(home.clone(), options).await? {
        Some((daemon, listener)) => {
            let token_file = home.file("hub.json");
            say(&format!(
                "listening on http://127.0.0.1:{}; the token is in {}",
                daemon.hub.peers.port(),
                token_file.display()
            ));
            http::serve(daemon, listener, on_demand).await;
            Ok(())
        }
        None if on_demand => Ok(()),
        None => {
            let port = Address::find(&home)?
                .map(|address| format!(" on port {}", address.port))
                .unwrap_or_default();
            Err(Error::new(Code::HubUnavailable, format!("this home has a hub already{port}"))
                .next_step("`pilotfish stop` ends it."))
        }
    }
}

/// Prints a line. A reader that has gone, such as `head`, is no fault.
pub fn say(text: &str) {
    let _ = writeln!(io::stdout(), "{text}");
}

fn print(reply: Reply, as_json: bool) -> ExitCode {
    match (as_json, reply.success) {
        (true, _) => say(&serde_json::to_string(&reply).unwrap_or_default()),
        (false, true) => say(&reply.text),
        (false, false) => _ = writeln!(io::stderr(), "{}", reply.text),
    }
    ExitCode::from(match reply.error.map(|failure| failure.code) {
        None => 0,
        Some(Code::BadArgument | Code::UnknownCommand) => 2,
        Some(code) if code.is_refusal() => 3,
        Some(_) => 1,
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_parameter_clashes_with_another_or_with_a_global_option() {
        super::command_line().debug_assert();
    }
}

//! The `pilotfish` command line.

mod approvals;
mod doctor;
mod extension;
mod flow;
mod help;
mod progress;
mod secret;
mod serve;
mod sessions;
mod setup;
mod skill;
mod state;
mod subcommands;
mod table_file;
mod terminal;
mod transcript;

use std::{
    env,
    ffi::OsString,
    io::{self, Read, Write},
    process::ExitCode,
};

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand, error::ErrorKind};
use serde_json::json;

use self::{serve::no_threads, table_file::TableFile};
use super::{demo, stdio};
use crate::{
    base::{
        error::{Code, Error, Result},
        home::{Home, SessionName},
        kept_copy::OWN_PATH,
        options::Options,
    },
    command::toolsets::{self, Tool},
    commands::catalog,
    dispatch::Reply,
    documents::pdf,
    hub::{client::Client, sandbox},
    policy::is_no_address,
};

#[cfg(test)]
pub use subcommands::usage;

/// Gives an AI agent a browser, over MCP, this command line and HTTP.
#[derive(Parser)]
#[command(name = "pilotfish", version, subcommand_required = true, arg_required_else_help = true)]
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
    /// Print the entry for an MCP client, or merge it into the client's file
    Setup(setup::Arguments),
    /// Check the browser, the hub, the extension and the settings, and say what to mend
    Doctor,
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
    /// Save a session's actions as a flow, and run that again without a model
    #[command(subcommand)]
    Flow(flow::Action),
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
    /// Store values that the agent can have entered, and is not shown
    #[command(subcommand)]
    Secret(secret::Action),
    /// Save a session's logins to a file, or load them, in Playwright's storageState format
    #[command(subcommand)]
    State(state::Action),
    /// Print or install the Agent Skill, for agents that use this command line
    Skill {
        #[command(subcommand)]
        action: Option<skill::Action>,
    },
    /// Serve a small shop on this machine, and buy from it
    Demo {
        /// Only serve the shop, on port 23180 if that is free, until you press Ctrl+C
        #[arg(long)]
        serve: bool,
    },
    /// Print the script that completes this command in a shell
    Completions { shell: clap_complete::Shell },
}

fn command_line() -> clap::Command {
    let services = Service::augment_subcommands(Globals::command())
        .about("Gives an AI agent a browser, over MCP, this command line and HTTP");
    help::with_overview(services)
        .subcommands(catalog().entries().iter().map(|entry| subcommands::declare(&Tool::of(entry))))
        .mut_subcommands(table_file::with_flag)
        .mut_subcommands(help::with_examples)
}

/// The skill file is read only for a subcommand that is not ours.
fn parse(words: &[OsString]) -> Result<(Globals, ArgMatches), clap::Error> {
    let ours = help::without_global_options(command_line());
    let matches = ours.try_get_matches_from(words).or_else(|usage| {
        let home = (usage.kind() == ErrorKind::InvalidSubcommand).then(Home::open);
        let Some(Ok(home)) = home else { return Err(usage) };
        let skill = catalog()
            .load_skill(&home)
            .map_err(|e| clap::Error::raw(ErrorKind::Io, e.message() + "\n"))?;
        let ours = command_line();
        let mut added: Vec<_> =
            toolsets::added(catalog(), &skill, "").iter().map(subcommands::declare).collect();
        added.retain(|tool| ours.find_subcommand(tool.get_name()).is_none());
        help::without_global_options(ours.subcommands(added)).try_get_matches_from(words)
    })?;
    let globals = Globals::from_arg_matches(&matches)?;
    // Those after the subcommand would silently replace those before it.
    let subcommand = matches.subcommand_name().unwrap_or_default();
    let at = words.iter().position(|word| word == subcommand).unwrap_or_default();
    for flag in ["--allow-host", "--block-host", "--browser-header", "--insecure-host", "--header"]
    {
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
    if words.get(1).is_some_and(|word| word == pdf::SUBCOMMAND) {
        let mut bytes = Vec::new();
        let Ok(_) = io::stdin().read_to_end(&mut bytes) else { return ExitCode::FAILURE };
        say(&json!(pdf::extract(&bytes)).to_string());
        return ExitCode::SUCCESS;
    }
    OWN_PATH.iter().for_each(|program| _ = pdf::PROGRAM.set(program.clone()));
    if words.get(1..).is_some_and(|given| given == ["help", "options"]) {
        // A reader that has gone is no fault.
        let _ = help::options_page(Globals::command()).print_long_help();
        return ExitCode::SUCCESS;
    }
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

    // One thread reads all requests, so they are taken in the order in which they came.
    let runtime = match tokio::runtime::Builder::new_current_thread().enable_all().build() {
        Ok(runtime) => runtime,
        Err(cause) => return print(no_threads(cause).into(), globals.json),
    };
    let reply = runtime.block_on(run(&globals, &matches));
    // A client may be stuck reading its input.
    runtime.shutdown_background();
    reply
        .unwrap_or_else(|error| Some(error.into()))
        .map_or(ExitCode::SUCCESS, |reply| print(reply, globals.json))
}

/// The home and the environment are read only by what needs them, so `doctor` can report on both.
async fn run(globals: &Globals, matches: &ArgMatches) -> Result<Option<Reply>> {
    let client = || Home::open().map(|home| Client { home }).map_err(sandbox::explain);
    let options = || Options::from_environment().map(|environment| globals.flags.or(&environment));
    let named = globals.session.as_deref().filter(|name| !name.is_empty());
    let session: Option<SessionName> = named.map(str::parse).transpose()?;
    let Ok(service) = Service::from_arg_matches(matches) else {
        let Some((command, given)) = matches.subcommand() else { return Ok(None) };
        let (client, options, session) = (client()?, options()?, session.unwrap_or_default());
        let tool = match catalog().lookup(command) {
            Ok(entry) => Tool::of(entry),
            Err(_) => toolsets::named(catalog(), command, &*catalog().load_skill(&client.home)?)?,
        };
        let mut arguments = subcommands::arguments(&tool, given);
        let file = TableFile::asked_for(command, given, &mut arguments)?;
        progress::during(command, client.store_options(&session, &globals.flags)).await?;
        let reply = terminal::call(&client, session, command, arguments, options).await;
        return Ok(Some(match file {
            Some(file) => file.write(reply)?,
            None => reply,
        }));
    };
    let name = matches.subcommand_name().unwrap_or_default();
    Ok(Some(match service {
        Service::Mcp => {
            stdio::serve(client()?, session, globals.flags.clone(), options()?).await;
            return Ok(None);
        }
        Service::Serve { on_demand } => {
            return serve::run(Home::open()?, on_demand, options()?).await.map(|()| None);
        }
        Service::Demo { serve: true } => match demo::serve().await? {},
        Service::Demo { .. } => return demo::run(Home::open()?, options()?).await.map(|()| None),
        Service::Setup(given) => given.run(matches, globals.json)?,
        Service::Doctor => {
            let session = session.unwrap_or_default();
            progress::during(name, doctor::examine(&globals.flags, &session))
                .await
                .reply(globals.json)
        }
        Service::Completions { shell } => completions(shell),
        Service::Stop => {
            let was_running =
                progress::during(name, client()?.stop()).await.map_err(sandbox::explain)?;
            let text = if was_running { "stopped the hub" } else { "no hub is running" };
            Reply::done(text, json!({ "stopped": was_running }))
        }
        Service::Transcript(given) => {
            progress::during(name, given.run(&client()?, session)).await?
        }
        Service::Flow(action) => {
            let (client, flags, options) = (client()?, globals.flags.clone(), options()?);
            let user = flow::Invocation { client, session, flags, options, as_json: globals.json };
            Box::pin(action.run(user)).await?
        }
        Service::Sessions { action } => {
            progress::during(name, action.unwrap_or_default().run(&client()?)).await?
        }
        Service::Extension(action) => progress::during(name, action.run(&client()?)).await?,
        Service::Approvals { action } => action.unwrap_or_default().run(&Home::open()?)?,
        Service::Secret(action) => action.run(&Home::open()?)?,
        Service::State(action) => {
            let (client, options, session) = (client()?, options()?, session.unwrap_or_default());
            client.store_options(&session, &globals.flags).await?;
            progress::during(name, action.run(&client, &session, &options)).await?
        }
        Service::Skill { action } => action.unwrap_or_default().run(&Home::open()?)?,
        Service::Resume => {
            client()?.ask(&format!("/v1/sessions/{}/resume", session.unwrap_or_default())).await?
        }
    }))
}

fn completions(shell: clap_complete::Shell) -> Reply {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command_line(), "pilotfish", &mut script);
    let script = String::from_utf8_lossy(&script);
    Reply::done(script.trim_end(), json!({ "script": script }))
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
    let is_mistyped = reply.error.as_ref().is_some_and(|it| is_no_address(&it.message));
    ExitCode::from(match reply.error.map(|failure| failure.code) {
        None => 0,
        Some(Code::BadArgument | Code::BadFlow | Code::UnknownCommand) => 2,
        Some(Code::BadUrl) if is_mistyped => 2,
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

//! `pilotfish flow`.

mod job;
mod junit;
mod ledger;
mod run;
mod worker;

use std::{
    fs,
    path::{Path, PathBuf},
};

use clap::Subcommand;
use serde_json::{Value, json};

use self::job::{FlowFile, parse_input};
use super::terminal;
use crate::{
    base::{
        error::{Code, Error, Result},
        home::{SessionName, read_text},
        options::Options,
    },
    commands::flows::{flow_schema, parse_flow},
    dispatch::Reply,
    flow::playwright,
    hub::client::Client,
    report::text::{count, lines},
};

const EXPORT_MARK: &str = "// Exported by Pilotfish from the flow";

#[derive(Subcommand)]
pub enum Action {
    /// Write the session's actions to a file, as a flow
    Save {
        file: PathBuf,
        /// Make an input of a value, wherever it was used; repeatable
        #[arg(long = "input", value_name = "NAME=VALUE", value_parser = parse_input)]
        inputs: Vec<(String, String)>,
        /// The first step to save, as `flow steps` numbers them [default: the first, or that of the last run]
        #[arg(long, value_name = "STEP")]
        from: Option<u32>,
        /// The last step to save
        #[arg(long, value_name = "STEP")]
        to: Option<u32>,
    },
    /// List the session's steps, with their numbers
    Steps,
    /// Run flows, and stop where a target or an outcome differs
    Run(run::Arguments),
    /// Check flows' files without running them
    Check {
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
    },
    /// Write a flow as a test for another tool
    Export {
        file: PathBuf,
        /// As a Playwright test
        #[arg(long, required = true)]
        playwright: bool,
        /// Where to write it; - prints it [default: NAME.spec.js beside the flow]
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// List the flows that agents have saved in the home
    List,
    /// Print the JSON Schema of a flow's file
    Schema,
}

/// Who runs the subcommand.
pub struct Invocation {
    pub client: Client,
    /// `None` where the user named none.
    pub session: Option<SessionName>,
    pub flags: Options,
    pub options: Options,
    pub as_json: bool,
}

impl Invocation {
    fn session(&self) -> SessionName {
        self.session.clone().unwrap_or_default()
    }

    async fn call(&self, command: &str, arguments: Value) -> Reply {
        terminal::call(&self.client, self.session(), command, arguments, self.options.clone()).await
    }
}

impl Action {
    pub async fn run(self, user: Invocation) -> Result<Reply> {
        match self {
            Self::Save { file, inputs, from, to } => {
                let inputs: Value = inputs.into_iter().collect();
                save(&user, &file, json!({ "inputs": inputs, "from": from, "to": to })).await
            }
            Self::Steps => {
                let arguments =
                    |from: Option<u32>| json!({ "name": "steps", "from": from, "dryRun": true });
                let mut reply = user.call("flow_save", arguments(Some(1))).await;
                // Of more steps than a flow may have, these are the ones that would be saved.
                if !reply.success {
                    reply = user.call("flow_save", arguments(None)).await;
                }
                let steps = reply.data["steps"].clone();
                let text = lines(steps.as_array().into_iter().flatten().filter_map(Value::as_str));
                Ok(if reply.success { Reply::done(text, json!({ "steps": steps })) } else { reply })
            }
            Self::Run(arguments) => arguments.run(&user).await,
            Self::Check { files } => {
                let checked = files.iter().map(|file| {
                    let FlowFile { name, flow, .. } = FlowFile::read(&user.client.home, file)?;
                    Ok(format!("{name}: {}, and no fault", count(flow.steps.len(), "step")))
                });
                Ok(Reply::done(
                    lines(checked.collect::<Result<Vec<_>>>()?),
                    json!({ "files": files }),
                ))
            }
            Self::Export { file, out, .. } => export(&user, &file, out),
            Self::List => Ok(user.call("flows", json!({})).await),
            Self::Schema => Ok(Reply::done(format!("{:#}", flow_schema()), flow_schema())),
        }
    }
}

async fn save(user: &Invocation, file: &Path, mut arguments: Value) -> Result<Reply> {
    let is_flow = |text: &str| {
        text.starts_with("steps:") || (text.contains("\nsteps:") && text.contains("version:"))
    };
    let replaces = may_replace(file, "flow", is_flow)?;
    (arguments["name"], arguments["dryRun"]) = (file.to_string_lossy().into(), true.into());
    let mut reply = user.call("flow_save", arguments).await;
    let Some(source) = reply.data["source"].as_str() else { return Ok(reply) };
    parse_flow(&file.to_string_lossy(), source).map_err(|error| error.progress("not saved"))?;
    write(file, source)?;
    reply.data["path"] = file.to_string_lossy().into();
    let said = reply
        .text
        .lines()
        .filter(|line| ["saved ", "warning: "].iter().any(|it| line.starts_with(it)));
    reply.text = lines(said.chain(replaces.then_some("it replaces the flow that was there")));
    Ok(reply)
}

fn export(user: &Invocation, file: &Path, out: Option<PathBuf>) -> Result<Reply> {
    let FlowFile { name, flow, .. } = FlowFile::read(&user.client.home, file)?;
    let title = file.file_stem().unwrap_or_default().to_string_lossy();
    let test = playwright::export(&flow, &name, &title)?;
    let test = format!("{EXPORT_MARK} {}.\n{test}", crate::report::text::quote(&title));
    let out = out.unwrap_or_else(|| file.with_extension("spec.js"));
    if out == Path::new("-") {
        return Ok(Reply::done(test.trim_end(), json!({ "source": test })));
    }
    may_replace(&out, "exported test", |text| text.starts_with(EXPORT_MARK))?;
    write(&out, &test)?;
    let text = format!("wrote {}; `npx playwright test` runs it", out.display());
    Ok(Reply::done(text, json!({ "path": out.to_string_lossy() })))
}

/// Refuses a file that is there and is something else. Returns whether there is one.
fn may_replace(path: &Path, what: &str, is_ours: impl Fn(&str) -> bool) -> Result<bool> {
    let exists = path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0);
    match !exists || read_text(path).is_ok_and(|text| is_ours(&text)) {
        true => Ok(exists),
        false => Err(Error::new(
            Code::BadArgument,
            format!("{} is there, and is no {what}", path.display()),
        )
        .next_step("Name another file, or remove that one.")),
    }
}

/// A file of the user's project, with the permissions that any other of theirs would get.
fn write(path: &Path, text: &str) -> Result<()> {
    let written =
        path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, text));
    written.map_err(|cause| {
        Error::storage("write", path)(cause)
            .next_step("Name a file in a folder that you can write to.")
    })
}

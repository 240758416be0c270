//! Tools that Pilotfish does not have itself: a forked extension's, and executables.

use std::process::Stdio;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};

use super::{catalog, prelude::*};
use crate::{
    base::{limits::LARGEST_VALUE, platform::ProcessTree, tabs::TabId},
    command::check_for,
    dispatch::LONGEST_REPORT,
    policy::bare_name,
};

pub fn commands() -> Vec<Entry> {
    vec![entry::<ExtensionCommand>(), entry::<RunTool>()]
}

/// Has policy see the call that is carried, and its address.
fn add_carried(name: &str, params: &Map<String, Value>, facts: &mut Facts) {
    // One of our own is not carried.
    if catalog().lookup(name).is_ok() {
        return;
    }
    facts.name = Some(format!("browser_{}", clip(&one_line(&bare_name(name)), 100)));
    facts.urls.extend(params.get("url").and_then(Value::as_str).map(String::from));
    facts.same_as.push((bare_name(name), params.clone().into()));
}

/// Send a command that Pilotfish does not know to a forked extension.
///
/// In the user's browser, a call to any unknown name comes here by itself.
#[derive(Deserialize, JsonSchema)]
struct ExtensionCommand {
    /// It is sent with the prefix browser_
    #[schemars(length(min = 1))]
    name: String,
    params: Option<Map<String, Value>>,
}

impl ExtensionCommand {
    fn tab_id(&self) -> Result<Option<TabId>> {
        let given = self.params.as_ref().and_then(|params| params.get("tabId"));
        let parse = |id: &Value| serde_json::from_str(id.to_string().trim_matches('"'));
        given
            .map_or(Ok(None), parse)
            .map_err(|_| Error::new(Code::BadArgument, "tabId must be a whole number"))
    }
}

impl Command for ExtensionCommand {
    const SPEC: Spec =
        Spec::manages("extension_command", EventType::Unknown, "Sent a command to the extension")
            .access(Access::Running)
            .only_carries()
            .private(&["params"]);
    type Data = Value;

    fn add_facts(&self, facts: &mut Facts) {
        add_carried(&self.name, &self.params.clone().unwrap_or_default(), facts);
        (facts.uses_tab, facts.tab_id) = (true, self.tab_id().unwrap_or_default());
    }

    fn claim(&self, _: Claim) -> Claim {
        let tab = self.tab_id().unwrap_or_default();
        Claim { tabs: Vec::from_iter(tab), needs_current: tab.is_none(), ..Claim::default() }
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Value>> {
        let unknown = match catalog().lookup(&self.name) {
            // Its own checks would be passed by.
            Ok(known) => {
                let cause = format!("{} is a command of Pilotfish's own", known.full_name());
                return Err(Error::new(Code::BadArgument, cause).next_step("Call it by its name."));
            }
            Err(unknown) if cx.caller.gate.skill.tool(&bare_name(&self.name)).is_none() => unknown,
            Err(_) => Error::new(
                Code::UnknownCommand,
                format!("SKILL.md passes {} to an extension, and none here has it", self.name),
            )
            .next_step("It needs --browser extension, and the fork that adds it."),
        };
        let Some(channel) = cx.browser().ok().and_then(|browser| browser.channel()) else {
            return Err(unknown);
        };
        let tabs = cx.tabs()?;
        if let Some(id) = self.tab_id()? {
            tabs.attachment(id).await?;
        }
        let current = cx.tab.turn.place.current().map(|current| current.id).or(tabs.current());
        cx.tab.check_distant(self.tab_id()?.or(current)).await?;
        let command = format!("browser_{}", bare_name(&self.name));
        let params = self.params.clone().unwrap_or_default().into();
        let answer = match channel.stock() {
            Some(stock) => stock.pass_on(self.tab_id()?.or(current), &command, params).await,
            None => {
                channel.exchange::<_, Value>(&command, params, current).await.map(|(data, _)| data)
            }
        };
        match answer {
            Ok(data) => Outcome::new(cx.reply.show_json("result", &data), data),
            Err(error) => Err(if error.code == Code::UnknownCommand { unknown } else { error }),
        }
    }
}

/// Run a tool for which SKILL.md names an executable.
///
/// A call to such a tool's own name comes here by itself. [The skill file](skill.md#tools) has the rest.
#[derive(Deserialize, JsonSchema)]
struct RunTool {
    #[schemars(length(min = 1))]
    name: String,
    params: Option<Map<String, Value>>,
}

impl Command for RunTool {
    const SPEC: Spec = Spec::manages("run_tool", EventType::Unknown, "Ran the tool")
        .only_carries()
        .private(&["params"]);
    type Data = Value;

    fn add_facts(&self, facts: &mut Facts) {
        add_carried(&self.name, &self.params.clone().unwrap_or_default(), facts);
    }

    fn time_limit(&self, usual: Duration) -> Duration {
        usual + LONGEST_REPORT
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Value>> {
        let tool = cx.caller.gate.skill.tool(&bare_name(&self.name));
        let Some((tool, written)) = tool.and_then(|tool| Some((tool, tool.executable.as_ref()?)))
        else {
            let cause = format!("SKILL.md names no executable for {:.80?}", self.name);
            return Err(Error::new(Code::UnknownCommand, cause));
        };
        let input = check_for(tool, self.params.unwrap_or_default().into())?;
        let failed = |why: String| Error::new(Code::ToolFailed, format!("{} {why}", tool.name));

        let home = cx.caller.home();
        let in_home = home.resolve(written);
        let is_on_path = written.components().count() == 1 && !in_home.exists();
        let program = if is_on_path { written } else { &in_home };
        let mut command = tokio::process::Command::new(program);
        command
            .args(&tool.args)
            .current_dir(home.path())
            .env("PILOTFISH_HOME", home.path())
            .env("PILOTFISH_SESSION", cx.session().name.to_string())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = ProcessTree::spawn(command)
            .map_err(|cause| failed(format!("cannot run {}: {cause}", program.display())))?;

        let (stdin, stdout, stderr) = child.take_streams();
        let write = async {
            // It need not read its input.
            let _ = stdin?.write_all(format!("{input}\n").as_bytes()).await;
            Some(())
        };
        let exit = async move {
            let status = child.wait().await;
            // What it leaves running would hold its streams open.
            child.kill();
            status
        };
        let ended = async { tokio::join!(write, exit).1 };
        let ran = async { tokio::try_join!(read(stdout), read(stderr), ended) };
        let (output, complaint, status) = match cx.tab.limits.give_up.run(ran).await {
            Some(ran) => ran.map_err(|cause| failed(format!("was ended: {cause}")))?,
            None => {
                return Err(Error::new(
                    Code::Timeout,
                    format!("{} ran too long, and was ended", tool.name),
                )
                .next_step("It has browser.timeout_seconds in config.yaml."));
            }
        };
        let excerpt = |text: &str| quote(&clip(text.trim(), 600));
        if !status.success() {
            let said = if complaint.trim().is_empty() { &output } else { &complaint };
            return Err(failed(format!("ended with {status}: {}", excerpt(said))));
        }
        let data: Value = serde_json::from_str(&output)
            .map_err(|cause| failed(format!("printed no JSON ({cause}): {}", excerpt(&output))))?;
        if data["success"] == false {
            return Err(failed(format!("failed: {}", clip(&data["error"].to_string(), 600))));
        }
        Outcome::new(cx.reply.show_json("result", &data), data)
    }
}

async fn read(pipe: Option<impl AsyncRead + Unpin>) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    if let Some(pipe) = pipe
        && pipe.take(LARGEST_VALUE as u64 + 1).read_to_end(&mut bytes).await? > LARGEST_VALUE
    {
        return Err(std::io::Error::other(format!("it printed over {} MiB", LARGEST_VALUE >> 20)));
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

//! Saving a session as a flow, and running one.

mod outcome;
mod replay;

use std::collections::BTreeMap;

use self::replay::{Ran, Replay};
use super::{catalog, prelude::*};
use crate::{
    flow::{Flow, Values, log::StoppedRun, saving, store},
    report::text::length,
};

/// Each step has a deadline of its own.
const LONGEST_RUN: Duration = Duration::from_secs(24 * 60 * 60);
const LISTING_BUDGET: usize = 1200;

pub fn commands() -> Vec<Entry> {
    vec![entry::<FlowSave>(), entry::<Flows>(), entry::<FlowRun>()]
}

/// Reads a flow, and checks each step against its command.
pub fn parse_flow(name: &str, source: &str) -> Result<Flow> {
    Flow::parse(name, source, &check_call)
}

pub fn check_call(command: &str, arguments: Value) -> Result<()> {
    catalog().lookup(command)?.prepare(arguments).map(drop)
}

/// The JSON Schema of a flow's file.
pub fn flow_schema() -> Value {
    crate::flow::schema::of(|name| match catalog().lookup(name) {
        Ok(entry) => (entry.description.clone(), entry.parameters.clone()),
        Err(_) => Default::default(),
    })
}

fn texts(inputs: Option<Map<String, Value>>) -> Result<BTreeMap<String, String>> {
    let text = |(name, value): (String, Value)| match value {
        Value::String(text) => Ok((name, text)),
        Value::Number(_) | Value::Bool(_) => Ok((name, value.to_string())),
        _ => Err(Error::new(Code::BadArgument, format!("the input {name:.70?} must be a text"))),
    };
    inputs.unwrap_or_default().into_iter().map(text).collect()
}

/// Save this session's actions as a flow, to repeat them in one call.
///
/// A [flow](flows.md) runs again without a model, and checks each step's outcome. It is kept in the
/// home's `flows` folder. Failed actions and mere looks are left out, and a password is never
/// written. After a run, the flow starts where that run did, so that saving gives the mended flow.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FlowSave {
    #[schemars(length(min = 1))]
    name: String,
    /// {name: value used}
    inputs: Option<Map<String, Value>>,
    #[schemars(range(min = 1))]
    from: Option<u32>,
    #[schemars(range(min = 1))]
    to: Option<u32>,
    /// Only give its text, and keep nothing
    #[serde(default)]
    dry_run: bool,
}

#[derive(Serialize, JsonSchema)]
struct SavedFlow {
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    source: String,
    steps: Vec<String>,
    warnings: Vec<String>,
}

impl Command for FlowSave {
    const SPEC: Spec = Spec::manages("flow_save", EventType::Unknown, "Saved the flow")
        .private(&["inputs"])
        .listed();
    type Data = SavedFlow;

    fn claim(&self, _: Claim) -> Claim {
        Claim::default().beside_current_tab()
    }

    async fn run(self, cx: &Context) -> Result<Outcome<SavedFlow>> {
        let (log, session) = (&cx.session().steps, &cx.session().folder);
        // A text may have turned out to be a password since it was recorded.
        let masks = cx.caller.masks();
        let entries = log.entries(|entry| masks.mask_within(entry));
        let saved = saving::compose(saving::Request {
            entries: entries.map_err(Error::storage("read the steps in", session))?,
            range: (self.from.map(|it| it as usize), self.to.map(|it| it as usize)),
            inputs: texts(self.inputs)?,
            withheld: log.withheld(),
            passwords: log.passwords(),
            folder: cx.caller.front().working_folder.as_deref().filter(|_| self.dry_run),
        })?;
        let source = masks.mask(&saved.flow.to_string());
        let flow = parse_flow(&self.name, &source).map_err(|error| error.progress("not saved"))?;
        let stored = (!self.dry_run).then(|| store::save(cx.caller.home(), &self.name, &source));
        let (path, earlier) = stored.transpose()?.unzip();
        let path = path.map(|path| path.display().to_string());

        let place =
            path.as_ref().map_or(self.name.clone(), |path| format!("{} in {path}", self.name));
        let mut text = vec![format!(
            "saved {} as {}, from {}",
            signature(&flow),
            one_line(&place),
            saved.extent
        )];
        text.extend(
            earlier.flatten().map(|copy| format!("the earlier one is now {}", copy.display())),
        );
        text.extend(saved.warnings.iter().map(|warning| format!("warning: {}", one_line(warning))));
        let room = cx.reply.read_budget(None).saturating_sub(length(&text.join("\n")));
        text.push(cx.reply.show_lines_in(&saved.listing, room.clamp(200, LISTING_BUDGET)));
        let data = SavedFlow { path, source, steps: saved.listing, warnings: saved.warnings };
        Outcome::new(lines(text), data)
    }
}

/// `7 steps with the inputs product = "Lamp", password (secret)`
fn signature(flow: &Flow) -> String {
    let inputs = flow.header.inputs.iter().map(|input| match &input.default {
        Some(default) => format!("{} = {}", input.name, quote(&clip(default, 40))),
        None => format!("{} ({})", input.name, if input.is_secret { "secret" } else { "required" }),
    });
    let (steps, inputs) = (count(flow.steps.len(), "step"), inputs.collect::<Vec<_>>().join(", "));
    if inputs.is_empty() { steps } else { format!("{steps} (inputs: {inputs})") }
}

/// List the saved flows.
#[derive(Deserialize, JsonSchema)]
struct Flows {}

#[derive(Serialize, JsonSchema)]
struct FlowList {
    flows: Vec<ListedFlow>,
}

#[derive(Serialize, JsonSchema)]
struct ListedFlow {
    name: String,
    steps: usize,
    inputs: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fault: Option<String>,
}

impl Command for Flows {
    const SPEC: Spec =
        Spec::reads("flows", EventType::Read, "Listed the flows").access(Access::Session).listed();
    type Data = FlowList;

    async fn run(self, cx: &Context) -> Result<Outcome<FlowList>> {
        let (home, mut listed, mut flows) = (cx.caller.home(), Vec::new(), Vec::new());
        for name in store::names(home) {
            let read = store::load(home, &name).and_then(|source| parse_flow(&name, &source));
            let fault = read.as_ref().err().map(|error| error.cause.clone());
            let flow = read.unwrap_or_default();
            let site = flow.header.base_url.as_ref().map(|base| format!(" on {base}"));
            let summary = format!("{name}: {}{}", signature(&flow), site.unwrap_or_default());
            listed.push(one_line(fault.as_ref().unwrap_or(&summary)));
            let inputs = flow.header.inputs.into_iter().map(|input| input.name).collect();
            flows.push(ListedFlow { name, steps: flow.steps.len(), inputs, fault });
        }
        let text = match flows.is_empty() {
            true => {
                "no flows are saved; browser_flow_save saves this session's actions as one".into()
            }
            false => cx.reply.show_lines(&listed),
        };
        Outcome::new(text, FlowList { flows })
    }
}

/// Repeat a saved flow. It stops if a target or outcome differs.
///
/// Each step passes the gate and gets its card, as if it were called alone. A stop names the step,
/// shows the page with refs, and leaves the tab open. Do that step by hand, and go on with `from`:
/// the inputs of the run that stopped still hold. [Flows](flows.md) has the rules.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct FlowRun {
    #[schemars(length(min = 1))]
    name: String,
    inputs: Option<Map<String, Value>>,
    #[schemars(range(min = 1))]
    from: Option<u32>,
    /// In place of the flow's own
    #[schemars(length(min = 1))]
    base_url: Option<String>,
    /// The flow's YAML, in place of a saved one
    source: Option<String>,
}

impl Command for FlowRun {
    const SPEC: Spec = Spec::manages("flow_run", EventType::Unknown, "Ran the flow")
        .private(&["inputs", "source"])
        .only_carries()
        .never_asked()
        .listed();
    type Data = Ran;

    fn time_limit(&self, _: Duration) -> Duration {
        LONGEST_RUN
    }

    fn claim(&self, _: Claim) -> Claim {
        Claim::choosing().beside_current_tab()
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Ran>> {
        let source = self.source.map_or_else(|| store::load(cx.caller.home(), &self.name), Ok)?;
        let flow = parse_flow(&self.name, &source)?;
        let refuse =
            |cause: String| Error::new(Code::BadArgument, cause).progress("no step was run");
        let from = self.from.unwrap_or(1) as usize;
        if from > flow.steps.len() + 1 {
            return Err(refuse(format!(
                "from is {from}, and the flow has {}",
                count(flow.steps.len(), "step")
            )));
        }
        let base_url = self.base_url.map(|base| Values::parse_base(&base)).transpose();
        let mut given = Values {
            inputs: texts(self.inputs)?,
            base_url: base_url.map_err(|cause| refuse(format!("baseUrl {cause}")))?,
            folder: cx.caller.front().working_folder.clone(),
        };
        let stopped = if from > 1 { stopped_run(cx, &self.name)? } else { StoppedRun::default() };
        for (name, value) in &stopped.values.inputs {
            if flow.header.input(name).is_some() {
                given.inputs.entry(name.clone()).or_insert(value.clone());
            }
        }
        given.base_url = given.base_url.or(stopped.values.base_url.clone());
        let values = flow.values(given)?;
        let steps = flow.bind_checked(&values, &check_call)?;
        Ok(Replay::new(cx, self.name, &flow, values, stopped).run(&steps, from).await)
    }
}

/// The run to go on with. Several rows of a file may have stopped, each in a tab of its own.
fn stopped_run(cx: &Context, name: &str) -> Result<StoppedRun> {
    let mut runs = cx.session().steps.stopped_runs.lock().clone();
    runs.retain(|run| run.name == name);
    let Ok(tabs) = cx.tabs() else { return Ok(runs.pop().unwrap_or_default()) };
    let here = [tabs.current(), tabs.current().and_then(|id| tabs.opener_of(id))];
    let is_elsewhere =
        |run: &StoppedRun| run.tab.is_some_and(|id| tabs.has(id) && !here.contains(&Some(id)));
    let (elsewhere, mut own): (Vec<_>, Vec<_>) = runs.into_iter().partition(is_elsewhere);
    match (own.pop(), elsewhere.first().and_then(|run| run.tab)) {
        (None, Some(id)) => Err(Error::new(
            Code::BadArgument,
            format!("the flow stopped in tab {id}, and that is not the current one"),
        )
        .progress("no step was run")
        .next_step("Switch to it with browser_tab_switch, or close it.")),
        (own, _) => Ok(own.unwrap_or_default()),
    }
}

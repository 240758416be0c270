//! The commands with their types erased, and how a call finds and prepares one.

use std::{path::Path, sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use serde_json::{Map, Value, json};

use super::{Caller, Command, Context, Outcome, arguments, schema, time_to_wait};
use crate::{
    base::{
        error::{Code, Error, Result},
        event_type::EventType,
        home::Home,
        options::Toolset,
        tabs::TabId,
    },
    policy::{Access, Effect, Facts, Skill, Spec, bare_name, skill::SkillTool, with_scheme},
    session::Claim,
};

/// A topic's title, and its commands.
pub type Topic = (&'static str, fn() -> Vec<Entry>);

pub struct Catalog(Vec<Entry>);

pub struct Entry {
    pub spec: Spec,
    pub topic: &'static str,
    /// For the agent.
    pub description: String,
    /// For the manual.
    pub details: String,
    pub parameters: Value,
    pub data: fn() -> Value,
    parse: fn(Value) -> Result<Box<dyn Runnable>>,
}

/// A command whose arguments have been checked.
pub struct Prepared {
    pub arguments: Map<String, Value>,
    pub tab_id: Option<TabId>,

    /// How long its target is waited for, in milliseconds.
    pub timeout: Option<u32>,
    command: Box<dyn Runnable>,
}

trait Runnable: Send + Sync {
    fn time_limit(&self, usual: Duration) -> Duration;
    fn add_facts(&self, facts: &mut Facts);
    fn claim(&self, usual: Claim) -> Claim;
    fn run(self: Box<Self>, cx: &Context) -> BoxFuture<'_, Result<Outcome<Value>>>;
}

impl<C: Command> Runnable for C {
    fn time_limit(&self, usual: Duration) -> Duration {
        Command::time_limit(self, usual)
    }

    fn add_facts(&self, facts: &mut Facts) {
        Command::add_facts(self, facts);
    }

    fn claim(&self, usual: Claim) -> Claim {
        Command::claim(self, usual)
    }

    fn run(self: Box<Self>, cx: &Context) -> BoxFuture<'_, Result<Outcome<Value>>> {
        Box::pin(async move { Command::run(*self, cx).await.map(Outcome::into_json) })
    }
}

pub fn entry<C: Command>() -> Entry {
    let mut parameters = schema::of::<C>();
    let comment = parameters.as_object_mut().and_then(|root| root.shift_remove("description"));
    let comment = comment.as_ref().and_then(Value::as_str).unwrap_or_default();
    let (description, details) = comment.split_once("\n\n").unwrap_or((comment, ""));

    let number = json!({ "type": "integer", "minimum": 0, "maximum": u32::MAX });
    if C::SPEC.waits_for_target {
        parameters["properties"]["timeout"] = number.clone();
    }
    if C::SPEC.takes_tab_id() {
        parameters["properties"]["tabId"] = number;
    }
    Entry {
        spec: C::SPEC,
        topic: "",
        description: description.replace('\n', " "),
        details: details.into(),
        parameters,
        data: schema::of_result::<C::Data>,
        parse: |arguments| match serde_path_to_error::deserialize::<_, C>(arguments) {
            Ok(command) => Ok(Box::new(command)),
            Err(cause) => Err(Error::new(Code::BadArgument, cause.to_string())),
        },
    }
}

impl Catalog {
    pub fn of(topics: &[Topic]) -> Self {
        let in_topic = |(topic, commands): &Topic| {
            commands().into_iter().map(|entry| Entry { topic, ..entry }).collect::<Vec<_>>()
        };
        Self(topics.iter().flat_map(in_topic).collect())
    }

    pub fn entries(&self) -> &[Entry] {
        &self.0
    }

    /// Finds a command by any of its names.
    pub fn lookup(&self, name: &str) -> Result<&Entry> {
        let bare = bare_name(name);
        self.0.iter().find(|entry| entry.spec.name == bare).ok_or_else(|| {
            let near = arguments::nearest(&bare, self.0.iter().map(|entry| entry.spec.name));
            let guess =
                near.map(|near| format!("Did you mean browser_{near}? ")).unwrap_or_default();
            Error::new(Code::UnknownCommand, format!("there is no command {name:.80?}"))
                .next_step(format!("{guess}browser_commands lists those that are not tools."))
        })
    }

    /// As [`Self::lookup`], and also finds the skill file's tools. In the user's browser, a name that we do
    /// not know goes to the extension.
    pub fn resolve(
        &self,
        caller: &Caller,
        name: &str,
        arguments: Value,
    ) -> Result<(&Entry, Value)> {
        let (carrier, params) = match (self.lookup(name), caller.gate.skill.tool(&bare_name(name)))
        {
            // FoxxyCode refuses an address without a scheme.
            (Ok(entry), _) if caller.style.tools == Toolset::Foxxycode => {
                return Ok((entry, arguments));
            }
            (Ok(entry), _) => return Ok((entry, with_schemes(entry.spec, arguments))),
            (_, Some(tool)) if tool.executable.is_some() => {
                ("run_tool", check_for(tool, arguments)?)
            }
            (_, Some(tool)) => ("extension_command", check_for(tool, arguments)?),
            _ if caller.browser.placement.browser.is_extension() => {
                ("extension_command", arguments)
            }
            (Err(unknown), None) => return Err(unknown),
        };
        Ok((self.lookup(carrier)?, json!({ "name": name, "params": params })))
    }

    /// The user's skill file, which must not give one of these commands an executable.
    pub fn load_skill(&self, home: &Home) -> Result<Arc<Skill>> {
        let skill = Skill::load(home)?;
        let is_taken =
            |tool: &&SkillTool| tool.executable.is_some() && self.lookup(&tool.name).is_ok();
        let Some(SkillTool { name, .. }) = skill.tools.iter().find(is_taken) else {
            return Ok(skill);
        };
        let names_it =
            |line: &str| line.split_once("name:").is_some_and(|(_, rest)| rest.contains(name));
        let line = skill.source.lines().position(names_it).unwrap_or_default() + 1;
        let cause = format!(
            "line {line}: {name} is a command of Pilotfish's own, so it takes no executable"
        );
        Err(Skill::refusal(home, &cause))
    }

    /// Makes the paths among a call's arguments absolute, from `folder` or else from this process's
    /// working directory.
    /// A list or an object may have come as JSON text.
    pub fn anchor_paths(&self, command: &str, arguments: &mut Value, folder: Option<&Path>) {
        let Ok(entry) = self.lookup(command) else { return };
        unquote(arguments);
        let [has_steps, has_paths] =
            ["steps", "paths"].map(|name| entry.parameters["properties"][name].is_object());
        if let Some(steps) = arguments.get_mut("steps").filter(|_| has_steps) {
            for step in unquote(steps).as_array_mut().into_iter().flatten() {
                let command =
                    unquote(step)["command"].as_str().unwrap_or_default().trim().to_owned();
                step.get_mut("params")
                    .into_iter()
                    .for_each(|params| self.anchor_paths(&command, params, folder));
            }
        }
        let Some(paths) = arguments.get_mut("paths").filter(|_| has_paths) else { return };
        if let Some(text) = paths.as_str().filter(|text| !text.is_empty()) {
            // A file's name may hold a comma, so this is not read as a list of words.
            *paths = serde_json::from_str::<Vec<String>>(text)
                .unwrap_or_else(|_| vec![text.into()])
                .into();
        }
        for path in paths.as_array_mut().into_iter().flatten() {
            let given = path.as_str().filter(|path| !path.is_empty());
            let anchored = given.map(|path| folder.unwrap_or(Path::new("")).join(path));
            if let Some(Ok(absolute)) = anchored.map(std::path::absolute) {
                *path = absolute.to_string_lossy().into();
            }
        }
    }
}

/// Before the journal and the gate see the addresses, so that both have what is loaded.
fn with_schemes(spec: Spec, mut arguments: Value) -> Value {
    for name in spec.urls {
        if let Some(whole) = arguments.get(name).and_then(Value::as_str).and_then(with_scheme) {
            arguments[name] = whole.into();
        }
    }
    arguments
}

/// What is no JSON stays as it is, for the check of the arguments to refuse.
fn unquote(value: &mut Value) -> &mut Value {
    if let Some(Ok(parsed @ (Value::Array(_) | Value::Object(_)))) =
        value.as_str().map(serde_json::from_str)
    {
        *value = parsed;
    }
    value
}

pub fn check_for(tool: &SkillTool, given: Value) -> Result<Value> {
    Ok(checked(given, &tool.name, &tool.parameters)?.into())
}

fn checked(given: Value, name: &str, parameters: &Value) -> Result<Map<String, Value>> {
    arguments::check(given, parameters).map_err(|cause| {
        Error::new(Code::BadArgument, cause)
            .next_step(format!("Call it as {}.", signature(name, parameters)))
    })
}

/// `browser_fill(selector, text, submit?)`
pub(super) fn signature(name: &str, parameters: &Value) -> String {
    format!("{name}({})", names_in(parameters))
}

impl Entry {
    pub fn full_name(&self) -> String {
        format!("browser_{}", self.spec.name)
    }

    pub fn prepare(&self, given: Value) -> Result<Prepared> {
        let arguments = checked(given, &self.full_name(), &self.parameters)?;
        let number = |name, applies: bool| {
            let number = arguments.get(name).and_then(Value::as_u64).filter(|_| applies);
            number.and_then(|number| u32::try_from(number).ok())
        };
        Ok(Prepared {
            tab_id: number("tabId", self.spec.takes_tab_id()),
            timeout: number("timeout", self.spec.waits_for_target),
            command: (self.parse)(arguments.clone().into())?,
            arguments,
        })
    }
}

/// `steps: [{command, params?}], timeout?`
fn names_in(object: &Value) -> String {
    let names = schema::fields(object).map(|field| {
        let name = format!("{}{}", field.name, if field.required { "" } else { "?" });
        match names_in(&object["properties"][field.name]["items"]) {
            inner if inner.is_empty() => name,
            inner => format!("{name}: [{{{inner}}}]"),
        }
    });
    names.collect::<Vec<_>>().join(", ")
}

impl Prepared {
    /// The tab that the call names. Commands about tabs declare the id themselves.
    pub fn named_tab(&self) -> Option<TabId> {
        self.arguments.get("tabId")?.as_u64()?.try_into().ok()
    }

    pub fn claim(&self, spec: Spec) -> Claim {
        self.command.claim(Claim {
            tabs: Vec::from_iter(self.named_tab()),
            needs_current: spec.takes_tab_id() && self.tab_id.is_none(),
            only_waits: spec.event == EventType::Wait,
            only_looks: spec.access == Access::Tab && spec.effect == Effect::Reads,
            is_urgent: !matches!(spec.access, Access::Page | Access::Turn),
            ..Claim::default()
        })
    }

    pub fn facts(&self, spec: Spec, skill: &Skill) -> Facts {
        let text = |name: &&str| Some(self.arguments.get(*name)?.as_str()?.to_owned());
        let tab_id = self.named_tab();
        let mut facts = Facts {
            risk: spec.risk,
            urls: spec.urls.iter().filter_map(text).collect(),
            uses_tab: spec.takes_tab_id() || tab_id.is_some(),
            tab_id,
            ..Facts::default()
        };
        self.command.add_facts(&mut facts);

        // An added tool is given its arguments as checked, so patterns see those too.
        let checked = facts.same_as.iter().filter_map(|(name, arguments)| {
            Some((name.clone(), check_for(skill.tool(name)?, arguments.clone()).ok()?))
        });
        facts.same_as.extend(checked.collect::<Vec<_>>());
        facts
    }

    pub fn time_limit(&self, usual: Duration) -> Duration {
        self.command.time_limit(self.timeout.map_or(usual, |timeout| time_to_wait(timeout, usual)))
    }

    pub fn run(self, cx: &Context) -> BoxFuture<'_, Result<Outcome<Value>>> {
        self.command.run(cx)
    }
}

//! The commands with their types erased, and how a call finds and prepares one.

use std::{sync::LazyLock, time::Duration};

use futures_util::future::BoxFuture;
use serde_json::{Map, Value, json};

use super::{
    Caller, Context, TOPICS, arguments, schema,
    spec::{Command, Facts, Outcome, Spec, time_to_wait},
};
use crate::{
    browser::TabId,
    error::{Code, Error, Result},
    policy::skill::SkillTool,
};

pub const PREFIXES: [&str; 3] = ["browser_", "ext_", "foxxycode_browser_"];
const DEFAULT_PATIENCE: Duration = Duration::from_secs(5);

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
    timeout: Option<u32>,
    command: Box<dyn Runnable>,
}

trait Runnable: Send + Sync {
    fn time_limit(&self, usual: Duration) -> Duration;
    fn add_facts(&self, facts: &mut Facts);
    fn run(self: Box<Self>, cx: &Context) -> BoxFuture<'_, Result<Outcome<Value>>>;
}

impl<C: Command> Runnable for C {
    fn time_limit(&self, usual: Duration) -> Duration {
        Command::time_limit(self, usual)
    }

    fn add_facts(&self, facts: &mut Facts) {
        Command::add_facts(self, facts);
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

pub fn entries() -> &'static [Entry] {
    static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
        let in_topic = |(topic, commands): &super::Topic| {
            commands().into_iter().map(|entry| Entry { topic, ..entry }).collect::<Vec<_>>()
        };
        TOPICS.iter().flat_map(in_topic).collect()
    });
    &ENTRIES
}

/// Finds a command by any of its names.
pub fn lookup(name: &str) -> Result<&'static Entry> {
    let bare = bare_name(name);
    entries().iter().find(|entry| entry.spec.name == bare).ok_or_else(|| {
        let near = arguments::nearest(&bare, entries().iter().map(|entry| entry.spec.name));
        let guess = near.map(|near| format!("Did you mean browser_{near}? ")).unwrap_or_default();
        Error::new(Code::UnknownCommand, format!("there is no command {name:.80?}"))
            .next_step(format!("{guess}browser_commands lists those that are not tools."))
    })
}

/// As [`lookup`], and also finds the skill file's tools. In the user's browser, a name that we do
/// not know goes to the extension.
pub fn resolve(caller: &Caller, name: &str, arguments: Value) -> Result<(&'static Entry, Value)> {
    let (carrier, params) = match (lookup(name), caller.skill.tool(&bare_name(name))) {
        (Ok(entry), _) => return Ok((entry, arguments)),
        (_, Some(tool)) if tool.executable.is_some() => ("run_tool", check_for(tool, arguments)?),
        (_, Some(tool)) => ("extension_command", check_for(tool, arguments)?),
        _ if caller.browser.is_extension() => ("extension_command", arguments),
        (Err(unknown), None) => return Err(unknown),
    };
    Ok((lookup(carrier)?, json!({ "name": name, "params": params })))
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

pub fn bare_name(name: &str) -> String {
    PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name).replace('-', "_")
}

impl Entry {
    /// Makes the paths among a call's arguments absolute, by this process's working directory.
    pub fn anchor_paths(&self, arguments: &mut Value) {
        for step in arguments.get_mut("steps").and_then(Value::as_array_mut).into_iter().flatten() {
            if let (Ok(entry), Some(params)) =
                (lookup(step["command"].as_str().unwrap_or_default()), step.get_mut("params"))
            {
                entry.anchor_paths(params);
            }
        }
        let Some(paths) = arguments
            .get_mut("paths")
            .filter(|_| self.parameters["properties"]["paths"].is_object())
        else {
            return;
        };
        if let Some(text) = paths.as_str().filter(|text| !text.is_empty()) {
            // A file's name may hold a comma, so this is not read as a list of words.
            *paths = serde_json::from_str::<Vec<String>>(text)
                .unwrap_or_else(|_| vec![text.into()])
                .into();
        }
        for path in paths.as_array_mut().into_iter().flatten() {
            if let Some(Ok(absolute)) = path.as_str().map(std::path::absolute) {
                *path = absolute.to_string_lossy().into();
            }
        }
    }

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
    pub fn facts(&self, Entry { spec, .. }: &Entry) -> Facts {
        let text = |name: &&str| Some(self.arguments.get(*name)?.as_str()?.to_owned());
        // Commands about tabs declare the id themselves.
        let tab_id = self.arguments.get("tabId").and_then(Value::as_u64);
        let mut facts = Facts {
            risk: spec.risk,
            urls: spec.urls.iter().filter_map(text).collect(),
            uses_tab: spec.takes_tab_id() || tab_id.is_some(),
            tab_id: tab_id.and_then(|id| id.try_into().ok()),
            ..Facts::default()
        };
        self.command.add_facts(&mut facts);
        facts
    }

    /// How long its target is waited for.
    pub fn patience(&self) -> Duration {
        self.timeout.map_or(DEFAULT_PATIENCE, |timeout| Duration::from_millis(timeout.into()))
    }

    pub fn time_limit(&self, usual: Duration) -> Duration {
        self.command.time_limit(self.timeout.map_or(usual, |timeout| time_to_wait(timeout, usual)))
    }

    pub fn run(self, cx: &Context) -> BoxFuture<'_, Result<Outcome<Value>>> {
        self.command.run(cx)
    }
}

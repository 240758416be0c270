//! The options that a caller chooses by flag, environment or `config.yaml`.

use std::{env, str::FromStr};

use clap::ValueEnum;
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::Value;

use crate::{
    error::{Code, Error, Result},
    policy::HostPattern,
};

const BROWSER_CHOICES: &str = "managed, extension, extension:<which>";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum BrowserChoice {
    /// A Chromium that Pilotfish starts, with a profile for the session.
    #[default]
    Managed,
    /// The user's own browser. The words pick one of several.
    Extension(Option<String>),
}

impl FromStr for BrowserChoice {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let text = written.trim().to_lowercase();
        match text.split_once(':').map(|(kind, which)| (kind, which.trim())) {
            None if text == "managed" => Ok(Self::Managed),
            None if text == "extension" => Ok(Self::Extension(None)),
            Some(("extension", which)) if !which.is_empty() => {
                Ok(Self::Extension(Some(which.into())))
            }
            _ => Err(format!("{written:.60?} is not one of: {BROWSER_CHOICES}")),
        }
    }
}

impl TryFrom<String> for BrowserChoice {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<BrowserChoice> for String {
    fn from(choice: BrowserChoice) -> Self {
        match choice {
            BrowserChoice::Managed => "managed".into(),
            BrowserChoice::Extension(None) => "extension".into(),
            BrowserChoice::Extension(Some(which)) => format!("extension:{which}"),
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Toolset {
    /// The everyday commands
    #[default]
    Core,
    /// Every command
    All,
    /// Every command, under Wolffish's ext_* names
    Wolffish,
    /// FoxxyCode's eight tools and reply lines; implies --vision always
    Foxxycode,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Vision {
    /// Attach a screenshot when an action changed nothing that text can show
    #[default]
    Auto,
    /// Attach a screenshot after every action
    Always,
    /// Take a screenshot only when asked
    Off,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Ask {
    /// Before what puts your logins at risk, and what the skill file's patterns name
    #[default]
    Risky,
    /// Before every command but screenshot and close
    Always,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Approve {
    /// You answer
    #[default]
    User,
    /// Yes to every question; what is blocked stays blocked
    All,
    /// No to every question
    None,
}

/// Options from one source. What is unset is left to the next source.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// managed (a Chromium that Pilotfish starts), extension (your own browser), or
    /// extension:<which> for one of several (stored with the session)
    #[arg(long, global = true, help_heading = "Global options")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub browser: Option<BrowserChoice>,

    /// When replies have a screenshot (stored with the session)
    #[arg(long, global = true, help_heading = "Global options")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vision: Option<Vision>,

    /// Which tools are listed, and how replies are worded (this process only)
    #[arg(long, global = true, help_heading = "Global options")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tools: Option<Toolset>,

    /// When you are asked first (stored with the session)
    #[arg(long, global = true, help_heading = "Global options")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ask: Option<Ask>,

    /// Who answers (this process only)
    #[arg(long, global = true, help_heading = "Global options")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approve: Option<Approve>,

    /// Reach only host, *.host or host:port; repeatable; '*' lifts it (stored with the session)
    #[arg(long = "allow-host", value_name = "HOST", value_delimiter = ',')]
    #[arg(global = true, help_heading = "Global options")]
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "hosts")]
    #[serde(alias = "allow_host", alias = "allowHosts", alias = "allowHost")]
    pub allow_hosts: Option<Vec<HostPattern>>,

    /// Never reach host, *.host or host:port; repeatable; '' lifts it (stored with the session)
    #[arg(long = "block-host", value_name = "HOST", value_delimiter = ',')]
    #[arg(global = true, help_heading = "Global options")]
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "hosts")]
    #[serde(alias = "block_host", alias = "blockHosts", alias = "blockHost")]
    pub block_hosts: Option<Vec<HostPattern>>,
}

impl Options {
    pub fn from_environment() -> Result<Self> {
        Ok(Self {
            browser: variable("PILOTFISH_BROWSER", |text| text.parse().ok(), BROWSER_CHOICES)?,
            vision: enum_variable("PILOTFISH_VISION")?,
            tools: enum_variable("PILOTFISH_TOOLS")?,
            ask: enum_variable("PILOTFISH_ASK")?,
            approve: enum_variable("PILOTFISH_APPROVE")?,
            allow_hosts: hosts_variable("PILOTFISH_ALLOW_HOST")?,
            block_hosts: hosts_variable("PILOTFISH_BLOCK_HOST")?,
        })
    }

    pub fn or(&self, fallback: &Self) -> Self {
        Self {
            browser: self.browser.clone().or_else(|| fallback.browser.clone()),
            vision: self.vision.or(fallback.vision),
            tools: self.tools.or(fallback.tools),
            ask: self.ask.or(fallback.ask),
            approve: self.approve.or(fallback.approve),
            allow_hosts: self.allow_hosts.clone().or_else(|| fallback.allow_hosts.clone()),
            block_hosts: self.block_hosts.clone().or_else(|| fallback.block_hosts.clone()),
        }
    }

    /// The part that a session remembers.
    pub fn lasting(&self) -> Self {
        Self { tools: None, approve: None, ..self.clone() }
    }

    /// Each option that is set, as a query takes it.
    pub fn pairs(&self) -> Vec<(String, String)> {
        let Value::Object(set) = serde_json::json!(self) else { return Vec::new() };
        let written = |value: &Value| {
            let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            items.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(",")
        };
        set.iter().map(|(option, value)| (option.clone(), written(value))).collect()
    }
}

/// A list, or one text with commas.
fn hosts<'de, D: Deserializer<'de>>(source: D) -> Result<Option<Vec<HostPattern>>, D::Error> {
    match Value::deserialize(source)? {
        Value::String(text) => parse_hosts(&text).map(Some).map_err(de::Error::custom),
        list => serde_json::from_value(list).map_err(de::Error::custom),
    }
}

fn parse_hosts(text: &str) -> Result<Vec<HostPattern>, String> {
    text.split(',').map(str::parse).collect()
}

fn hosts_variable(name: &str) -> Result<Option<Vec<HostPattern>>> {
    variable(name, |text| parse_hosts(text).ok(), "host, *.host, host:port, with commas between")
}

fn enum_variable<T: ValueEnum>(name: &str) -> Result<Option<T>> {
    let choices = T::value_variants().iter().filter_map(T::to_possible_value);
    let names: Vec<_> = choices.map(|choice| choice.get_name().to_owned()).collect();
    variable(name, |text| T::from_str(text, true).ok(), &names.join(", "))
}

fn variable<T>(name: &str, parse: impl Fn(&str) -> Option<T>, choices: &str) -> Result<Option<T>> {
    let Some(value) = env::var(name).ok().filter(|value| !value.is_empty()) else {
        return Ok(None);
    };
    parse(&value).map(Some).ok_or_else(|| {
        Error::new(Code::BadConfig, format!("{name} is {value:?}"))
            .next_step(format!("Set it to one of: {choices}."))
    })
}

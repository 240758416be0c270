//! The options that a caller chooses by flag, environment or `config.yaml`.

use std::env;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::error::{Code, Error, Result};

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum BrowserChoice {
    /// A Chromium that Pilotfish starts, with a profile for the session
    #[default]
    Managed,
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

/// Options from one source. What is unset is left to the next source.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// Which browser the session uses (stored with the session)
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
}

impl Options {
    pub fn from_environment() -> Result<Self> {
        Ok(Self {
            browser: variable("PILOTFISH_BROWSER")?,
            vision: variable("PILOTFISH_VISION")?,
            tools: variable("PILOTFISH_TOOLS")?,
        })
    }

    pub fn or(self, fallback: Self) -> Self {
        Self {
            browser: self.browser.or(fallback.browser),
            vision: self.vision.or(fallback.vision),
            tools: self.tools.or(fallback.tools),
        }
    }

    /// The part that a session remembers.
    pub fn lasting(self) -> Self {
        Self { tools: None, ..self }
    }
}

fn variable<T: ValueEnum>(name: &str) -> Result<Option<T>> {
    let Some(value) = env::var(name).ok().filter(|value| !value.is_empty()) else {
        return Ok(None);
    };
    T::from_str(&value, true).map(Some).map_err(|_| {
        let choices = T::value_variants().iter().filter_map(T::to_possible_value);
        let names: Vec<_> = choices.map(|choice| choice.get_name().to_owned()).collect();
        Error::new(Code::BadConfig, format!("{name} is {value:?}"))
            .next_step(format!("Set it to one of: {}.", names.join(", ")))
    })
}

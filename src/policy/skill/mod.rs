//! `SKILL.md`, in Wolffish's format. It is read for each command, so an edit needs no restart.

mod dialect;
mod patterns;
mod tools;

use std::{
    io,
    path::PathBuf,
    sync::{Arc, LazyLock},
};

use parking_lot::Mutex;
use serde::{Deserialize, de::IgnoredAny};

use self::patterns::{ConfirmPattern, DangerPattern};
use crate::base::{
    config::section,
    error::{Code, Error, Result},
    home::{Home, read_text},
};

pub use tools::SkillTool;

const FORMAT_VERSION: u32 = 1;
const BUILT_IN: &str = include_str!("default.md");
const OURS_HOLDS: &str = "This holds whatever follows. Where that differs from a tool's parameters or reply, the tool is right.";

/// An unknown key is refused, since a misspelt `danger_patterns` would loosen the policy.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Skill {
    #[serde(default, deserialize_with = "section")]
    pub name: String,
    #[serde(default, deserialize_with = "section")]
    pub description: String,
    #[serde(default, deserialize_with = "section")]
    pub triggers: Vec<String>,
    #[serde(default, deserialize_with = "section")]
    pub tools: Vec<SkillTool>,
    #[serde(default, deserialize_with = "section")]
    danger_patterns: Vec<DangerPattern>,
    #[serde(default, deserialize_with = "section")]
    confirm_patterns: Vec<ConfirmPattern>,
    /// Wolffish's `version` is that of the skill.
    format_version: Option<u32>,
    #[serde(default, rename = "version")]
    _version: IgnoredAny,
    #[serde(default, rename = "author")]
    _author: IgnoredAny,
    #[serde(default, rename = "requires")]
    _requires: IgnoredAny,
    #[serde(default, rename = "packages")]
    _packages: IgnoredAny,
    #[serde(default, rename = "license")]
    _license: IgnoredAny,
    #[serde(default, rename = "metadata")]
    _metadata: IgnoredAny,
    #[serde(skip)]
    body: String,
    #[serde(skip)]
    pub source: String,
}

impl Skill {
    pub fn path(home: &Home) -> PathBuf {
        home.file("SKILL.md")
    }

    pub fn built_in() -> Arc<Self> {
        static SKILL: LazyLock<Arc<Skill>> =
            LazyLock::new(|| Arc::new(Skill::parse(BUILT_IN).expect("the built-in skill parses")));
        Arc::clone(&SKILL)
    }

    /// The user's file, with the built-in one's words where it has none.
    pub fn load(home: &Home) -> Result<Arc<Self>> {
        // Compiling its patterns takes far longer than reading it.
        static LAST: Mutex<Option<Arc<Skill>>> = Mutex::new(None);
        let path = Self::path(home);
        let refuse = |cause: String| Self::refusal(home, &cause);
        let source = match read_text(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound && !path.is_symlink() => {
                return Ok(Self::built_in());
            }
            read => read.map_err(|cause| refuse(cause.to_string()))?,
        };
        if let Some(last) = LAST.lock().clone().filter(|last| last.source == source) {
            return Ok(last);
        }
        let skill = Arc::new(Self::parse(&source).map_err(refuse)?.over(&Self::built_in()));
        *LAST.lock() = Some(Arc::clone(&skill));
        Ok(skill)
    }

    pub fn refusal(home: &Home, cause: &str) -> Error {
        Error::new(Code::BadConfig, format!("{}: {cause}", Self::path(home).display()))
            .next_step("No command runs until the user corrects it; see docs/skill.md.")
    }

    /// For listing tools: a fault in the file is told in the reply to each call.
    pub fn load_or_built_in(home: &Home) -> Arc<Self> {
        Self::load(home).unwrap_or_else(|_| Self::built_in())
    }

    fn parse(source: &str) -> Result<Self, String> {
        let lines: Vec<_> = source.lines().collect();
        let is_fence = |line: &&str| line.starts_with("---");
        if !lines.first().is_some_and(is_fence) {
            return Err("line 1 must be `---`, which starts the YAML".into());
        }
        let Some(length) = lines[1..].iter().position(is_fence) else {
            return Err(format!("no `---` ends the YAML by line {}", lines.len()));
        };
        // An empty first line keeps the numbers in errors true.
        let yaml = format!("\n{}\n", lines[1..=length].join("\n"));
        let skill = serde_saphyr::from_str::<Option<Self>>(&yaml)
            .map_err(|cause| cause.without_snippet().to_string())?
            .ok_or("line 2 must start the YAML, with a `name`")?;
        if let Some(other) = skill.format_version.filter(|version| *version != FORMAT_VERSION) {
            return Err(format!(
                "it has format_version {other}, and this Pilotfish reads version {FORMAT_VERSION}"
            ));
        }
        let body = lines[length + 2..].join("\n").trim().into();
        Ok(Self { body, source: source.into(), ..skill })
    }

    fn over(mut self, base: &Self) -> Self {
        for (own, fallback) in [
            (&mut self.name, &base.name),
            (&mut self.description, &base.description),
            (&mut self.body, &base.body),
        ] {
            if own.is_empty() {
                own.clone_from(fallback);
            }
        }
        if self.triggers.is_empty() {
            self.triggers.clone_from(&base.triggers);
        }
        self
    }

    /// The body, with the safety lines that end the built-in one. They go before the user's words,
    /// since some clients cut long instructions short.
    pub fn instructions(&self) -> String {
        let built_in = Self::built_in();
        let (_, safety) = built_in.body.split_once("\n\n").unwrap_or_default();
        if self.body == built_in.body {
            return self.body.clone();
        }
        format!("{safety} {OURS_HOLDS}\n\n{}", self.body.replace(safety, "").trim())
    }

    /// By its name without a prefix. A later entry replaces an earlier one.
    pub fn tool(&self, bare_name: &str) -> Option<&SkillTool> {
        self.tools.iter().rfind(|tool| tool.bare_name == bare_name)
    }
}

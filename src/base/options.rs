//! The options that a caller chooses by flag, environment or `config.yaml`.

use std::{env, ffi::OsStr, marker::PhantomData, str::FromStr};

use clap::{ValueEnum, builder::TypedValueParser, error::ErrorKind};
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::{Value, json};

use super::{
    browser_options::{OriginHeader, Proxy, Viewport},
    endpoint::HeaderLine,
    error::{Code, Error, Result},
    host_pattern::HostPattern,
};

pub use super::placement::{BrowserChoice, Placement};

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
    /// managed (a Chromium that Pilotfish starts), extension (your own browser),
    /// extension:<which> for one of several, a DevTools URL, or webdriver:<url> (stored with the session)
    #[arg(long, global = true, help_heading = "Global options")]
    #[arg(value_parser = Unechoed::<BrowserChoice>(PhantomData))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub browser: Option<BrowserChoice>,

    /// 'Name: value' for the server at --browser; repeatable; '' lifts them (stored with the session)
    #[arg(long = "browser-header", value_name = "HEADER")]
    #[arg(global = true, help_heading = "Global options")]
    #[arg(value_parser = Unechoed::<HeaderLine>(PhantomData))]
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "headers")]
    #[serde(alias = "browser_header", alias = "browserHeaders", alias = "browserHeader")]
    pub browser_headers: Option<Vec<HeaderLine>>,

    /// Keep nothing: a throw-away context in a shared browser; =false lifts it (stored with the session)
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_name = "BOOL", hide_possible_values = true)]
    #[arg(global = true, help_heading = "Global options")]
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "switch")]
    pub ephemeral: Option<bool>,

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

    /// http://[user:password@]host:port or socks5://host:port; '' lifts it (stored with the session)
    #[arg(long, value_name = "URL", value_parser = Unechoed::<Proxy>(PhantomData))]
    #[arg(global = true, help_heading = "Global options")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub proxy: Option<Proxy>,

    /// Accept any certificate of host, *.host or host:port; repeatable; '' lifts it (stored with the session)
    #[arg(long = "insecure-host", value_name = "HOST", value_delimiter = ',')]
    #[arg(global = true, help_heading = "Global options")]
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "hosts")]
    #[serde(alias = "insecure_host")]
    pub insecure_hosts: Option<Vec<HostPattern>>,

    /// 'ORIGIN Name: value' for the requests to that origin; repeatable; '' lifts them (stored with the session)
    #[arg(long = "header", value_name = "HEADER", value_parser = Unechoed::<OriginHeader>(PhantomData))]
    #[arg(global = true, help_heading = "Global options")]
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "origin_headers")]
    #[serde(rename = "headers", alias = "header")]
    pub origin_headers: Option<Vec<OriginHeader>>,

    /// Give a managed browser a window; =false lifts it (stored with the session)
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_name = "BOOL", hide_possible_values = true)]
    #[arg(global = true, help_heading = "Global options")]
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "switch")]
    pub headed: Option<bool>,

    /// The size of a page, such as 1280x720 (stored with the session)
    #[arg(long, value_name = "WxH")]
    #[arg(global = true, help_heading = "Global options")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub viewport: Option<Viewport>,

    /// Open file: addresses inside the upload folders; =false lifts it (stored with the session)
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    #[arg(value_name = "BOOL", hide_possible_values = true)]
    #[arg(global = true, help_heading = "Global options")]
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "switch")]
    pub allow_files: Option<bool>,
}

impl Options {
    pub fn from_environment() -> Result<Self> {
        // It is no option, but a slip in it is told with theirs.
        super::logging::Detail::from_environment()?;
        Ok(Self {
            browser: secret_variable("PILOTFISH_BROWSER", str::parse)?,
            browser_headers: secret_variable("PILOTFISH_BROWSER_HEADER", parse_lines)?,
            ephemeral: variable("PILOTFISH_EPHEMERAL", parse_switch, "true, false")?,
            vision: enum_variable("PILOTFISH_VISION")?,
            tools: enum_variable("PILOTFISH_TOOLS")?,
            ask: enum_variable("PILOTFISH_ASK")?,
            approve: enum_variable("PILOTFISH_APPROVE")?,
            allow_hosts: hosts_variable("PILOTFISH_ALLOW_HOST")?,
            block_hosts: hosts_variable("PILOTFISH_BLOCK_HOST")?,
            proxy: secret_variable("PILOTFISH_PROXY", str::parse)?,
            insecure_hosts: hosts_variable("PILOTFISH_INSECURE_HOST")?,
            origin_headers: secret_variable("PILOTFISH_HEADER", parse_lines)?,
            headed: variable("PILOTFISH_HEADED", parse_switch, "true, false")?,
            viewport: variable("PILOTFISH_VIEWPORT", |text| text.parse().ok(), "WIDTHxHEIGHT")?,
            allow_files: variable("PILOTFISH_ALLOW_FILES", parse_switch, "true, false")?,
        })
    }

    pub fn or(&self, fallback: &Self) -> Self {
        // Headers that were given with one address are not for another.
        let browsers = self.browser.as_ref().zip(fallback.browser.as_ref());
        let headers_fit = browsers.is_none_or(|(own, other)| own.is_same_server(other));
        let other_headers = || fallback.browser_headers.clone().filter(|_| headers_fit);
        Self {
            browser: self.browser.clone().or_else(|| fallback.browser.clone()),
            browser_headers: self.browser_headers.clone().or_else(other_headers),
            ephemeral: self.ephemeral.or(fallback.ephemeral),
            vision: self.vision.or(fallback.vision),
            tools: self.tools.or(fallback.tools),
            ask: self.ask.or(fallback.ask),
            approve: self.approve.or(fallback.approve),
            allow_hosts: self.allow_hosts.clone().or_else(|| fallback.allow_hosts.clone()),
            block_hosts: self.block_hosts.clone().or_else(|| fallback.block_hosts.clone()),
            proxy: self.proxy.clone().or_else(|| fallback.proxy.clone()),
            insecure_hosts: self.insecure_hosts.clone().or_else(|| fallback.insecure_hosts.clone()),
            origin_headers: self.origin_headers.clone().or_else(|| fallback.origin_headers.clone()),
            headed: self.headed.or(fallback.headed),
            viewport: self.viewport.or(fallback.viewport),
            allow_files: self.allow_files.or(fallback.allow_files),
        }
    }

    pub fn placement(&self) -> Placement {
        let browser = self.browser.clone().unwrap_or_default();
        let headers = browser.url().and(self.browser_headers.clone()).unwrap_or_default();
        Placement {
            browser,
            headers,
            is_ephemeral: self.ephemeral.unwrap_or_default(),
            proxy: self.proxy.clone().filter(|proxy| proxy.server().is_some()),
            is_headed: self.headed,
            viewport: self.viewport,
        }
    }

    /// Whether it has headers and no address. If kept so, they would go to any later one.
    pub fn has_stray_headers(&self) -> bool {
        self.browser_headers.iter().flatten().any(|line| !line.masked().is_empty())
            && self.browser.as_ref().and_then(BrowserChoice::url).is_none()
    }

    /// As a reply may show them.
    pub fn masked(&self) -> Value {
        let mut shown = json!(self);
        if let Some(browser) = &self.browser {
            shown["browser"] = browser.to_string().into();
        }
        if let Some(headers) = &self.browser_headers {
            shown["browser_headers"] = headers.iter().map(HeaderLine::masked).collect();
        }
        if let Some(proxy) = &self.proxy {
            shown["proxy"] = proxy.server().unwrap_or_default().into();
        }
        if let Some(headers) = &self.origin_headers {
            shown["headers"] = headers.iter().map(OriginHeader::masked).collect();
        }
        shown
    }

    /// The part that a session remembers.
    pub fn lasting(&self) -> Self {
        Self { tools: None, approve: None, ..self.clone() }
    }

    /// Each option that is set, as a query takes it.
    pub fn pairs(&self) -> Vec<(String, String)> {
        let Value::Object(set) = json!(self) else { return Vec::new() };
        let written = |option: &str, value: &Value| {
            let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            let text = |item: &Value| item.as_str().map_or_else(|| item.to_string(), String::from);
            items.iter().map(text).collect::<Vec<_>>().join(Self::separator(option))
        };
        set.iter().map(|(option, value)| (option.clone(), written(option, value))).collect()
    }

    /// What stands between an option's values in one text. A header may have commas of its own.
    pub fn separator(option: &str) -> &'static str {
        if option.starts_with("browser") || option.starts_with("header") { "\n" } else { "," }
    }
}

/// Parses a flag whose value may hold a token, which clap's own message would repeat.
#[derive(Clone)]
struct Unechoed<T>(PhantomData<T>);

impl<T: FromStr<Err = String> + Clone + Send + Sync + 'static> TypedValueParser for Unechoed<T> {
    type Value = T;

    fn parse_ref(
        &self,
        _: &clap::Command,
        flag: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<T, clap::Error> {
        value.to_string_lossy().parse().map_err(|cause| {
            let flag = flag.and_then(clap::Arg::get_long).unwrap_or_default();
            let cause = format!("invalid value for --{flag}: {cause}\n");
            clap::Error::raw(ErrorKind::ValueValidation, cause)
        })
    }
}

/// A map of names to values, a list of lines, or one text with a header on each line.
fn headers<'de, D: Deserializer<'de>>(source: D) -> Result<Option<Vec<HeaderLine>>, D::Error> {
    let written = Option::<Value>::deserialize(source)?;
    written
        .map(|written| parse_lines(&header_lines(&written)))
        .transpose()
        .map_err(de::Error::custom)
}

/// A map of origins to their headers, a list of lines, or one text with a header on each line.
fn origin_headers<'de, D: Deserializer<'de>>(
    source: D,
) -> Result<Option<Vec<OriginHeader>>, D::Error> {
    let Some(written) = Option::<Value>::deserialize(source)? else { return Ok(None) };
    let of_origin = |(origin, headers): (&String, &Value)| {
        header_lines(headers).lines().map(|line| format!("{origin} {line}\n")).collect::<String>()
    };
    let text = written
        .as_object()
        .map_or_else(|| header_lines(&written), |map| map.iter().map(of_origin).collect());
    parse_lines(&text).map(Some).map_err(de::Error::custom)
}

fn header_lines(written: &Value) -> String {
    let all: Vec<_> = match written {
        Value::String(text) => return text.clone(),
        Value::Array(list) => list.iter().map(header_lines).collect(),
        Value::Object(map) => {
            map.iter().map(|(name, value)| format!("{name}: {}", header_lines(value))).collect()
        }
        other => return other.to_string(),
    };
    all.join("\n")
}

fn parse_lines<T: FromStr<Err = String>>(text: &str) -> Result<Vec<T>, String> {
    text.lines().map(str::parse).collect()
}

/// A query has it as text.
fn switch<'de, D: Deserializer<'de>>(source: D) -> Result<Option<bool>, D::Error> {
    let Some(written) = Option::<Value>::deserialize(source)? else { return Ok(None) };
    let text = written.as_str().map_or_else(|| written.to_string(), String::from);
    let refuse = || de::Error::custom(format!("{text:.40?} is not true or false"));
    parse_switch(&text).map(Some).ok_or_else(refuse)
}

fn parse_switch(text: &str) -> Option<bool> {
    match &*text.trim().to_lowercase() {
        "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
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

/// One whose value may hold a token, and is not repeated.
fn secret_variable<T>(name: &str, parse: impl Fn(&str) -> Result<T, String>) -> Result<Option<T>> {
    let value = env::var(name).ok().filter(|value| !value.is_empty());
    value.map(|value| parse(&value)).transpose().map_err(|cause| {
        Error::new(Code::BadConfig, format!("{name}: {cause}")).next_step("Correct or unset it.")
    })
}

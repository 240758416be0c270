//! `config.yaml`. It is read for each command, so an edit needs no restart.

use std::{env, io, num::NonZeroU32, path::PathBuf, time::Duration};

use schemars::JsonSchema;
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{self, DeserializeOwned},
};

use super::{
    error::{Code, Error, Result},
    home::{Home, read_text},
    options::Options,
};

const FORMAT_VERSION: u32 = 1;
const DEFAULT_PORT: u16 = 23151;
const DEFAULT_IDLE_TIME: Duration = Duration::from_secs(30 * 60);
const DEFAULT_MAX_SESSIONS: u32 = 100;
const DEFAULT_MAX_TABS: u32 = 100;
const DEFAULT_HEARTBEAT_SECONDS: u32 = 15;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// Many MCP clients give up on a call after a minute.
const DEFAULT_TIME_TO_ANSWER: Duration = Duration::from_secs(50);

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    #[serde(deserialize_with = "unquoted")]
    version: Option<u32>,
    #[serde(deserialize_with = "unquoted")]
    port: Option<u16>,
    #[serde(deserialize_with = "unquoted")]
    idle_seconds: Option<NonZeroU32>,
    #[serde(deserialize_with = "unquoted")]
    max_sessions: Option<NonZeroU32>,
    #[serde(deserialize_with = "unquoted")]
    max_tabs: Option<NonZeroU32>,
    #[serde(deserialize_with = "section")]
    pub browser: BrowserConfig,
    #[serde(deserialize_with = "section")]
    pub remote: RemoteConfig,
    #[serde(deserialize_with = "section")]
    pub extension: ExtensionConfig,
    #[serde(deserialize_with = "section", alias = "browserExtension")]
    pub screenshot: ScreenshotConfig,
    #[serde(deserialize_with = "section")]
    pub approvals: ApprovalsConfig,
    #[serde(deserialize_with = "section")]
    pub upload: UploadConfig,
    #[serde(deserialize_with = "section")]
    pub retention: RetentionConfig,
    #[serde(deserialize_with = "section")]
    pub defaults: Options,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ApprovalsConfig {
    #[serde(deserialize_with = "unquoted")]
    timeout_seconds: Option<NonZeroU32>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct UploadConfig {
    #[serde(deserialize_with = "section")]
    pub folders: Vec<PathBuf>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RemoteConfig {
    pub ca_file: Option<PathBuf>,
    #[serde(deserialize_with = "unquoted")]
    heartbeat_seconds: Option<NonZeroU32>,
    #[serde(deserialize_with = "section")]
    pub capabilities: serde_json::Map<String, serde_json::Value>,
}

/// 0 is no limit.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RetentionConfig {
    #[serde(deserialize_with = "unquoted")]
    pub days: u32,
    #[serde(deserialize_with = "unquoted")]
    pub megabytes: u32,
}

/// FoxxyCode's keys.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BrowserConfig {
    #[serde(deserialize_with = "unquoted")]
    pub enabled: bool,
    #[serde(deserialize_with = "unquoted")]
    pub headless: bool,
    executable_path: Option<PathBuf>,
    /// More switches for a Chromium that we start.
    #[serde(deserialize_with = "section")]
    pub args: Vec<String>,
    #[serde(deserialize_with = "unquoted")]
    timeout_seconds: i32,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ExtensionConfig {
    #[serde(deserialize_with = "unquoted")]
    pub debugger: bool,
    #[serde(deserialize_with = "unquoted")]
    pub allow_unpaired: bool,
    #[serde(deserialize_with = "unquoted")]
    pub detach_seconds: u32,
}

/// Wolffish's settings, under our names or its own.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ScreenshotConfig {
    #[serde(alias = "screenshotMaxWidth", deserialize_with = "unquoted")]
    pub max_width: NonZeroU32,
    #[serde(alias = "screenshotFormat", deserialize_with = "in_any_case")]
    pub format: ImageFormat,
    #[serde(alias = "screenshotQuality", deserialize_with = "percentage")]
    pub quality: u8,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ImageFormat {
    Png,
    #[serde(alias = "jpg")]
    Jpeg,
}

impl Config {
    pub fn load(home: &Home) -> Result<Self> {
        let path = home.file("config.yaml");
        let refuse = |cause: String| {
            Error::new(Code::BadConfig, format!("{}: {cause}", path.display()))
                .next_step("Correct the file; docs/configuration.md lists its keys.")
        };
        let text = match read_text(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Self::default()),
            read => read.map_err(|cause| refuse(cause.to_string()))?,
        };
        let mut config = serde_saphyr::from_str::<Option<Self>>(&text)
            // The lines around a fault may hold another program's keys, so they are not shown.
            .map_err(|cause| refuse(cause.without_snippet().to_string()))?
            .unwrap_or_default();
        config.upload.folders.iter_mut().for_each(|folder| *folder = home.resolve(folder));
        // A bare name is looked for on the PATH.
        let program = config.browser.executable_path.as_mut();
        if let Some(program) = program.filter(|program| program.components().count() > 1) {
            *program = home.resolve(program);
        }
        let ca_file = config.remote.ca_file.take().filter(|file| !file.as_os_str().is_empty());
        config.remote.ca_file = ca_file.map(|file| home.resolve(&file));
        if config.defaults.has_stray_headers() {
            let cause = "defaults.browser_headers needs their server's address in defaults.browser";
            return Err(refuse(cause.into()));
        }
        match config.version {
            None | Some(FORMAT_VERSION) => Ok(config),
            Some(other) => Err(refuse(format!(
                "it has version {other}, and this Pilotfish reads version {FORMAT_VERSION}"
            ))),
        }
    }

    /// How long an unused browser, and then an unused hub, stays.
    pub fn idle_time(&self) -> Duration {
        self.idle_seconds
            .map_or(DEFAULT_IDLE_TIME, |seconds| Duration::from_secs(seconds.get().into()))
    }

    /// How many sessions may have a browser at once.
    pub fn max_sessions(&self) -> usize {
        self.max_sessions.map_or(DEFAULT_MAX_SESSIONS, NonZeroU32::get) as usize
    }

    /// How many tabs a session may have before it is refused another.
    pub fn max_tabs(&self) -> usize {
        self.max_tabs.map_or(DEFAULT_MAX_TABS, NonZeroU32::get) as usize
    }

    pub fn port(&self) -> Result<u16> {
        match env::var("PILOTFISH_PORT").ok().filter(|port| !port.is_empty()) {
            None => Ok(self.port.unwrap_or(DEFAULT_PORT)),
            Some(port) => port.parse().map_err(|_| {
                Error::new(Code::BadConfig, format!("PILOTFISH_PORT is {port:?}"))
                    .next_step("Set it to a number up to 65535, or to 0 for any free port.")
            }),
        }
    }
}

impl RemoteConfig {
    /// How often a link is checked, and a lease renewed.
    pub fn heartbeat(&self) -> Duration {
        let seconds = self.heartbeat_seconds.map_or(DEFAULT_HEARTBEAT_SECONDS, NonZeroU32::get);
        Duration::from_secs(seconds.into())
    }
}

impl ApprovalsConfig {
    pub fn timeout(&self) -> Duration {
        self.timeout_seconds
            .map_or(DEFAULT_TIME_TO_ANSWER, |seconds| Duration::from_secs(seconds.get().into()))
    }
}

impl Default for RetentionConfig {
    fn default() -> Self {
        Self { days: 30, megabytes: 1000 }
    }
}

impl BrowserConfig {
    pub fn executable(&self) -> Option<&PathBuf> {
        self.executable_path.as_ref().filter(|path| !path.as_os_str().is_empty())
    }

    pub fn timeout(&self) -> Duration {
        match u64::try_from(self.timeout_seconds) {
            Ok(seconds @ 1..) => Duration::from_secs(seconds),
            _ => DEFAULT_TIMEOUT,
        }
    }
}

impl Default for BrowserConfig {
    fn default() -> Self {
        Self {
            enabled: true,
            headless: true,
            executable_path: None,
            args: Vec::new(),
            timeout_seconds: 0,
        }
    }
}

impl Default for ExtensionConfig {
    fn default() -> Self {
        Self { debugger: true, allow_unpaired: false, detach_seconds: 20 }
    }
}

impl Default for ScreenshotConfig {
    fn default() -> Self {
        const MAX_WIDTH: NonZeroU32 = NonZeroU32::new(1280).unwrap();
        Self { max_width: MAX_WIDTH, format: ImageFormat::Jpeg, quality: 80 }
    }
}

impl ImageFormat {
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Png => "image/png",
            Self::Jpeg => "image/jpeg",
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Jpeg => "jpg",
        }
    }
}

/// A heading whose keys are all commented out reads as null.
pub fn section<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    source: D,
) -> Result<T, D::Error> {
    Ok(Option::deserialize(source)?.unwrap_or_default())
}

/// A number or a switch reads the same with quotes around it.
fn unquoted<'de, D: Deserializer<'de>, T: DeserializeOwned>(source: D) -> Result<T, D::Error> {
    let text = Option::<String>::deserialize(source)?.unwrap_or_default();
    serde_saphyr::from_str(&text).map_err(|_| {
        let is_switch = serde_saphyr::from_str::<T>("true").is_ok();
        let wanted = if is_switch { "true or false" } else { "a whole number in this key's range" };
        de::Error::custom(format!("{text:.40?} is not {wanted}"))
    })
}

fn in_any_case<'de, D: Deserializer<'de>, T: DeserializeOwned>(source: D) -> Result<T, D::Error> {
    T::deserialize(de::value::StringDeserializer::new(String::deserialize(source)?.to_lowercase()))
}

fn percentage<'de, D: Deserializer<'de>>(source: D) -> Result<u8, D::Error> {
    let value = unquoted::<_, i64>(source)?;
    let percentage = u8::try_from(value).ok().filter(|value| *value <= 100);
    percentage.ok_or_else(|| de::Error::custom(format!("quality is {value}, not from 0 to 100")))
}

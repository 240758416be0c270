//! Which browser a session gets.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use super::{
    browser_options::{Proxy, Viewport},
    endpoint::{HeaderLine, RemoteUrl},
    error::{Code, Error, Result},
};

const BROWSER_CHOICES: &str =
    "managed, extension, extension:<which>, a ws(s):// or http(s):// address, webdriver:<address>";

/// It is displayed without the tokens that its address may hold, and stored whole.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum BrowserChoice {
    /// A Chromium that Pilotfish starts, with a profile for the session.
    #[default]
    Managed,
    /// The user's own browser. The words pick one of several.
    Extension(Option<String>),
    /// A browser that runs already.
    DevTools(RemoteUrl),
    /// One that this endpoint lends.
    WebDriver(RemoteUrl),
}

/// All that decides which browser a session gets.
#[derive(Clone, PartialEq)]
pub struct Placement {
    pub browser: BrowserChoice,
    pub headers: Vec<HeaderLine>,
    pub is_ephemeral: bool,
    pub proxy: Option<Proxy>,
    /// `None` leaves it to `browser.headless`.
    pub is_headed: Option<bool>,
    pub viewport: Option<Viewport>,
}

impl BrowserChoice {
    /// For the log, where its address must not go.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Managed => "managed",
            Self::Extension(_) => "extension",
            Self::DevTools(_) => "devtools",
            Self::WebDriver(_) => "webdriver",
        }
    }

    pub fn url(&self) -> Option<&RemoteUrl> {
        match self {
            Self::DevTools(url) | Self::WebDriver(url) => Some(url),
            Self::Managed | Self::Extension(_) => None,
        }
    }

    pub fn is_extension(&self) -> bool {
        matches!(self, Self::Extension(_))
    }

    pub(super) fn is_same_server(&self, other: &Self) -> bool {
        self.url().zip(other.url()).is_some_and(|(own, other)| own.is_same_server(other))
    }
}

impl FromStr for BrowserChoice {
    type Err = String;

    fn from_str(written: &str) -> Result<Self, String> {
        let text = written.trim();
        let (kind, rest) =
            text.split_once(':').map_or((text, None), |(kind, rest)| (kind, Some(rest.trim())));
        match (&*kind.to_lowercase(), rest) {
            ("managed", None) => Ok(Self::Managed),
            ("extension", None) => Ok(Self::Extension(None)),
            ("extension", Some(which)) if !which.is_empty() => {
                Ok(Self::Extension(Some(which.to_lowercase())))
            }
            ("ws" | "wss" | "http" | "https", Some(_)) => text.parse().map(Self::DevTools),
            ("webdriver", Some(address)) => match address.parse::<RemoteUrl>() {
                Ok(url) if !url.is_socket() => Ok(Self::WebDriver(url)),
                _ => Err("webdriver: takes an http:// or https:// address".into()),
            },
            _ => {
                // The rest may be a mistyped address, with a token in it.
                let end = text.find([':', '/', '?', '@']).unwrap_or(text.len());
                let shown =
                    format!("{:.60}{}", &text[..end], if end < text.len() { "…" } else { "" });
                Err(format!("{shown:?} is not one of: {BROWSER_CHOICES}"))
            }
        }
    }
}

impl TryFrom<String> for BrowserChoice {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for BrowserChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Managed => f.write_str("managed"),
            Self::Extension(None) => f.write_str("extension"),
            Self::Extension(Some(which)) => write!(f, "extension:{which}"),
            Self::DevTools(url) => write!(f, "{url}"),
            Self::WebDriver(url) => write!(f, "webdriver:{url}"),
        }
    }
}

impl From<BrowserChoice> for String {
    fn from(choice: BrowserChoice) -> Self {
        match choice {
            BrowserChoice::DevTools(url) => url.into(),
            BrowserChoice::WebDriver(url) => format!("webdriver:{}", Self::from(url)),
            local => local.to_string(),
        }
    }
}

impl Placement {
    pub fn check(&self) -> Result<()> {
        if self.is_ephemeral && self.browser.is_extension() {
            let cause = "--ephemeral cannot be used with --browser extension, which works in the user's own profile";
            return Err(Error::new(Code::BadArgument, cause)
                .next_step("Choose another --browser, or pass --ephemeral=false."));
        }
        if self.proxy.is_some() && !(self.is_ephemeral || self.browser == BrowserChoice::Managed) {
            let cause = "--proxy cannot be set for a browser that Pilotfish has not started";
            return Err(Error::new(Code::BadArgument, cause)
                .next_step("Set it in that browser, and pass --proxy ''."));
        }
        Ok(())
    }
}

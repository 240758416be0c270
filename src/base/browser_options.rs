//! The values of the options that shape a session's browser and its requests.

use std::{fmt, str::FromStr};

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use url::{Position, Url};

use super::MASK;

/// A proxy's address, with its login. An empty one lifts an earlier one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Proxy(Option<Url>);

/// A header for the requests to one origin. An empty one lifts the earlier ones.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct OriginHeader {
    pub origin: String,
    pub name: String,
    pub value: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Viewport(pub u32, pub u32);

#[derive(Clone, PartialEq)]
pub struct Login {
    pub username: String,
    pub password: String,
}

impl Proxy {
    /// As Chromium takes it.
    pub fn server(&self) -> Option<String> {
        let url = self.0.as_ref()?;
        Some(format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterPort]))
    }

    pub fn login(&self) -> Option<Login> {
        let url = self.0.as_ref().filter(|url| !url.username().is_empty())?;
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        Some(Login {
            username: decoded(url.username()),
            password: decoded(url.password().unwrap_or_default()),
        })
    }
}

impl FromStr for Proxy {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = match text.trim() {
            "" => return Ok(Self(None)),
            text if text.contains("://") => text.replacen("socks5h:", "socks5:", 1),
            text => format!("http://{text}"),
        };
        let is_known = |url: &Url| ["http", "https", "socks4", "socks5"].contains(&url.scheme());
        match Url::parse(&text).ok().filter(|url| is_known(url) && url.has_host()) {
            Some(url) if url.scheme().starts_with("socks") && !url.username().is_empty() => {
                Err("Chromium cannot log in to a SOCKS proxy".into())
            }
            Some(url) => Ok(Self(Some(url))),
            None => Err("give http://[user:password@]host:port or socks5://host:port".into()),
        }
    }
}

impl fmt::Display for Proxy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_ref().map_or("", Url::as_str))
    }
}

impl OriginHeader {
    pub fn masked(&self) -> String {
        Self { value: MASK.into(), ..self.clone() }.to_string()
    }
}

impl FromStr for OriginHeader {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let parsed = || {
            let (address, header) = text.trim().split_once([' ', '='])?;
            let url = Url::parse(address).ok().filter(|url| url.scheme().starts_with("http"))?;
            let (name, value) = header.trim().split_once(':')?;
            hyper::header::HeaderName::from_str(name).ok()?;
            hyper::header::HeaderValue::from_str(value).ok()?;
            let origin = Some(url.origin().ascii_serialization()).filter(|it| !it.contains('*'))?;
            Some(Self { origin, name: name.into(), value: value.trim().into() })
        };
        parsed()
            .ok_or_else(|| "give its origin first, as in 'https://example.com X-Key: value'".into())
    }
}

impl fmt::Display for OriginHeader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { origin, name, value } = self;
        if origin.is_empty() { Ok(()) } else { write!(f, "{origin} {name}: {value}") }
    }
}

impl FromStr for Viewport {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let side =
            |side: &str| side.trim().parse().ok().filter(|side| (100..=10_000).contains(side));
        let sides = text.split_once(['x', 'X', '×', ',']).and_then(|(w, h)| side(w).zip(side(h)));
        let refusal = || "give WIDTHxHEIGHT, such as 1280x720, each from 100 to 10000".into();
        sides.map(|(width, height)| Self(width, height)).ok_or_else(refusal)
    }
}

impl fmt::Display for Viewport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.0, self.1)
    }
}

macro_rules! stored_as_text {
    ($($kind:ty),*) => {$(
        impl TryFrom<String> for $kind {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                text.parse()
            }
        }

        impl From<$kind> for String {
            fn from(value: $kind) -> Self {
                value.to_string()
            }
        }
    )*};
}

stored_as_text!(Proxy, OriginHeader, Viewport);

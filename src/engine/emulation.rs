//! Having a page take itself to be on another screen, in another language, or offline.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Page, page::Settling};
use crate::{
    cdp::{self, protocol::*},
    error::{Code, Error, Result},
};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Emulation {
    /// Of the viewport, in CSS pixels
    #[schemars(range(min = 100, max = 10_000))]
    #[serde(skip_serializing_if = "Option::is_none")]
    width: Option<u32>,
    #[schemars(range(min = 100, max = 10_000))]
    #[serde(skip_serializing_if = "Option::is_none")]
    height: Option<u32>,
    /// Device pixels for a CSS pixel
    #[schemars(range(min = 0.5, max = 4.0))]
    #[serde(skip_serializing_if = "Option::is_none")]
    scale: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    color_scheme: Option<ColorScheme>,
    /// Such as ko-KR
    #[schemars(length(min = 1))]
    #[serde(skip_serializing_if = "Option::is_none")]
    locale: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    offline: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum ColorScheme {
    Light,
    Dark,
}

impl Emulation {
    fn over(self, earlier: Self) -> Self {
        Self {
            width: self.width.or(earlier.width),
            height: self.height.or(earlier.height),
            scale: self.scale.or(earlier.scale),
            color_scheme: self.color_scheme.or(earlier.color_scheme),
            locale: self.locale.or(earlier.locale),
            offline: self.offline.or(earlier.offline),
        }
    }

    pub fn has_screen(&self) -> bool {
        self.width.or(self.height).is_some() || self.scale.is_some()
    }

    /// Each frame in a process of its own needs this too, and only the tab has a screen.
    pub(super) fn apply(&self, session: &cdp::Session, is_tab: bool) {
        if is_tab && self.has_screen() {
            let (width, height) = (self.width.unwrap_or(0), self.height.unwrap_or(0));
            session.tell(SetDeviceMetrics {
                width,
                height,
                device_scale_factor: self.scale.unwrap_or(0.0),
                mobile: false,
            });
        }
        let scheme = self.color_scheme.map_or(json!(""), |scheme| json!(scheme));
        session.tell(SetEmulatedMedia {
            features: json!([{ "name": "prefers-color-scheme", "value": scheme }]),
        });
        let locale = self.locale.clone().unwrap_or_default();
        session.tell(SetLocale { locale: locale.clone() });
        session.tell(SetUserAgent { user_agent: "", accept_language: locale });
        let offline = self.offline.unwrap_or(false);
        session.tell(EmulateNetwork {
            offline,
            latency: 0,
            download_throughput: -1,
            upload_throughput: -1,
        });
    }
}

impl Page {
    /// Adds to the tab's emulation, or with `reset` replaces it. Returns all that is now emulated.
    pub async fn emulate(
        &self,
        wanted: Emulation,
        reset: bool,
        restore_screen: impl Future<Output = ()>,
    ) -> Result<Emulation> {
        let is_tag = |locale: &String| {
            locale.len() <= 35 && locale.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
        };
        if !wanted.locale.iter().all(is_tag) {
            return Err(Error::new(
                Code::BadArgument,
                "locale must be a language tag such as ko-KR",
            ));
        }
        self.begin(Settling::Started).await?;
        let earlier = self.tab.state.borrow().emulation.clone();
        if reset && earlier.has_screen() {
            self.tab.session.call(ClearDeviceMetrics {}).await?;
            restore_screen.await;
        }
        let mut now = if reset { wanted } else { wanted.over(earlier) };
        if now.has_screen() {
            // An override replaces the last whole, so a side that is not named is kept as it is.
            let viewport = self.tab.measures().await?.viewport;
            now.width.get_or_insert(viewport.width as u32);
            now.height.get_or_insert(viewport.height as u32);
        }
        self.tab.state.send_modify(|state| {
            state
                .frames
                .sessions()
                .iter()
                .for_each(|session| now.apply(session, *session == self.tab.session));
            state.emulation = now.clone();
        });
        self.amend(|action| action.is_stated = true);
        Ok(now)
    }
}

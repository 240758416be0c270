//! Having a page take itself to be on another screen, in another language, or offline.

use futures_util::future::try_join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    base::error::Result,
    cdp::{CdpSession, protocol::*},
};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Emulation {
    /// Of the viewport, in CSS pixels
    #[schemars(range(min = 100, max = 10_000))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<u32>,
    #[schemars(range(min = 100, max = 10_000))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub height: Option<u32>,
    /// Device pixels for a CSS pixel
    #[schemars(range(min = 0.5, max = 4.0))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color_scheme: Option<ColorScheme>,
    /// Such as ko-KR
    #[schemars(length(min = 1))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub locale: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offline: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ColorScheme {
    Light,
    Dark,
}

impl Emulation {
    pub fn over(self, earlier: Self) -> Self {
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

    /// Sends at once what differs from `earlier`. Each frame in a process of its own needs this too,
    /// and only the tab has a screen.
    pub fn apply(
        &self,
        earlier: &Self,
        session: &CdpSession,
        is_tab: bool,
    ) -> impl Future<Output = Result<()>> + use<> {
        let mut sent = Vec::new();
        if is_tab && self.has_screen() {
            sent.push(session.acknowledged(SetDeviceMetrics {
                width: self.width.unwrap_or(0),
                height: self.height.unwrap_or(0),
                device_scale_factor: self.scale.unwrap_or(0.0),
                mobile: false,
            }));
        }
        if self.color_scheme != earlier.color_scheme {
            let scheme = self.color_scheme.map_or(json!(""), |scheme| json!(scheme));
            let features = json!([{ "name": "prefers-color-scheme", "value": scheme }]);
            sent.push(session.acknowledged(SetEmulatedMedia { features }));
        }
        if self.locale != earlier.locale {
            let locale = self.locale.clone().unwrap_or_default();
            let formats = session.acknowledged(SetLocale { locale: locale.clone() });
            // A process has one locale, which a frame may find set by its neighbour.
            sent.extend(is_tab.then_some(formats));
            sent.push(
                session.acknowledged(SetUserAgent { user_agent: "", accept_language: locale }),
            );
        }
        if self.offline != earlier.offline {
            sent.push(session.acknowledged(EmulateNetwork {
                offline: self.offline.unwrap_or(false),
                latency: 0,
                download_throughput: -1,
                upload_throughput: -1,
            }));
        }
        async { try_join_all(sent).await.map(drop) }
    }
}

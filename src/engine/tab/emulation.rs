//! Having a page take itself to be on another device, in another place, or on another network.

use futures_util::future::try_join_all;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::devices::Device;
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
    /// A phone or tablet, such as Pixel 7 or iPhone 15 landscape
    #[schemars(length(min = 1))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device: Option<String>,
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
    /// Such as Europe/Oslo
    #[schemars(length(min = 1))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timezone: Option<String>,
    /// It also grants the permission to the page's origin
    #[serde(skip_serializing_if = "Option::is_none")]
    pub geolocation: Option<Geolocation>,
    /// To grant to the page's origin, such as notifications or camera
    #[serde(skip_serializing_if = "Option::is_none")]
    pub permissions: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reduced_motion: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub network: Option<NetworkSpeed>,
    /// How many times slower the processor is
    #[schemars(range(min = 1.0, max = 20.0))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Geolocation {
    #[schemars(range(min = -90.0, max = 90.0))]
    latitude: f64,
    #[schemars(range(min = -180.0, max = 180.0))]
    longitude: f64,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum NetworkSpeed {
    #[serde(rename = "3g")]
    ThirdGeneration,
    #[serde(rename = "slow-4g")]
    Slow4G,
    #[serde(rename = "fast-4g")]
    Fast4G,
    #[serde(rename = "full")]
    Full,
}

impl NetworkSpeed {
    /// The latency in milliseconds, and the bytes a second down and up, as DevTools has them.
    fn limits(self) -> (i32, i32, i32) {
        match self {
            Self::ThirdGeneration => (2000, 50_000, 50_000),
            Self::Slow4G => (563, 180_000, 84_375),
            Self::Fast4G => (165, 1_012_500, 168_750),
            Self::Full => (0, -1, -1),
        }
    }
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
            device: self.device.or(earlier.device),
            timezone: self.timezone.or(earlier.timezone),
            geolocation: self.geolocation.or(earlier.geolocation),
            permissions: self.permissions.into_iter().chain(earlier.permissions).reduce(
                |mut all, earlier| {
                    all.retain(|name| !earlier.contains(name));
                    [earlier, all].concat()
                },
            ),
            reduced_motion: self.reduced_motion.or(earlier.reduced_motion),
            network: self.network.or(earlier.network),
            cpu: self.cpu.or(earlier.cpu),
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
                mobile: self.device.is_some(),
            }));
        }
        if (self.color_scheme, self.reduced_motion)
            != (earlier.color_scheme, earlier.reduced_motion)
        {
            let scheme = self.color_scheme.map_or(json!(""), |scheme| json!(scheme));
            let motion =
                self.reduced_motion.map_or("", |it| if it { "reduce" } else { "no-preference" });
            let features = json!([
                { "name": "prefers-color-scheme", "value": scheme },
                { "name": "prefers-reduced-motion", "value": motion },
            ]);
            sent.push(session.acknowledged(SetEmulatedMedia { features }));
        }
        // A process has one locale and one time zone, which a frame may find set by its neighbour.
        let locale = self.locale.clone().unwrap_or_default();
        if self.locale != earlier.locale {
            let formats = session.acknowledged(SetLocale { locale: locale.clone() });
            sent.extend(is_tab.then_some(formats));
        }
        if self.timezone != earlier.timezone {
            let timezone_id = self.timezone.clone().unwrap_or_default();
            let zone = session.acknowledged(SetTimezone { timezone_id });
            sent.extend(is_tab.then_some(zone));
        }
        if (&self.locale, &self.device) != (&earlier.locale, &earlier.device) {
            let device = self.device.as_deref().and_then(Device::named);
            let (user_agent, user_agent_metadata) =
                device.map(|it| it.user_agent()).unwrap_or_default();
            sent.push(session.acknowledged(SetUserAgent {
                user_agent,
                accept_language: locale,
                user_agent_metadata,
            }));
        }
        if self.device != earlier.device {
            sent.push(
                session
                    .acknowledged(SetTouch { enabled: self.device.is_some(), max_touch_points: 5 }),
            );
        }
        if is_tab && self.geolocation != earlier.geolocation {
            sent.push(match self.geolocation {
                Some(Geolocation { latitude, longitude }) => {
                    session.acknowledged(SetGeolocation { latitude, longitude, accuracy: 10.0 })
                }
                None => session.acknowledged(ClearGeolocation {}),
            });
        }
        if self.cpu != earlier.cpu {
            sent.push(session.acknowledged(SetCpuThrottling { rate: self.cpu.unwrap_or(1.0) }));
        }
        if (self.offline, self.network) != (earlier.offline, earlier.network) {
            let (latency, download_throughput, upload_throughput) =
                self.network.unwrap_or(NetworkSpeed::Full).limits();
            let offline = self.offline.unwrap_or(false);
            sent.push(session.acknowledged(EmulateNetwork {
                offline,
                latency,
                download_throughput,
                upload_throughput,
            }));
        }
        async { try_join_all(sent).await.map(drop) }
    }
}

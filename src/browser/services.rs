//! What a browser does apart from its pages: cookies, the clipboard, downloads, notifications.

use std::{path::PathBuf, time::Duration};

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::error::Result;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Cookie {
    pub name: String,
    pub value: String,
    pub domain: String,
    pub path: String,
    /// In Unix seconds, or -1 for one that ends with the browser.
    pub expires: serde_json::Value,
    pub http_only: bool,
    pub secure: bool,
    /// It is not part of `cookies_get`, whose data is Wolffish's.
    #[serde(skip_serializing)]
    pub same_site: Option<SameSite>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewCookie {
    #[schemars(length(min = 1))]
    pub url: String,
    #[schemars(length(min = 1))]
    pub name: String,
    pub value: String,
    #[schemars(length(min = 1))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub domain: Option<String>,
    #[schemars(length(min = 1))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// In Unix seconds
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub http_only: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secure: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub same_site: Option<SameSite>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub enum SameSite {
    Strict,
    Lax,
    None,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Download {
    pub download_id: u64,
    /// Absent while it is still running.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Notification {
    pub title: String,
    pub message: String,
    #[schemars(length(min = 1))]
    pub icon_url: Option<String>,
}

/// The title of the session's tab group.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Activity {
    pub title: String,
    pub applied: bool,
}

#[async_trait]
pub trait Services {
    /// Those of a domain and its subdomains. Where the browser is the session's alone, an empty
    /// domain stands for all.
    async fn cookies(&self, domain: &str, name: Option<&str>) -> Result<Vec<Cookie>>;

    async fn set_cookie(&self, cookie: &NewCookie) -> Result<()>;

    async fn remove_cookie(&self, url: &str, name: &str) -> Result<()>;

    async fn read_clipboard(&self) -> Result<String>;

    async fn write_clipboard(&self, text: &str) -> Result<()>;

    /// Waits up to `patience` for its end. A later one is told as an event.
    async fn download(&self, url: &str, name: Option<&str>, patience: Duration)
    -> Result<Download>;

    /// Returns its id, or `None` if the browser has nobody to show it to.
    async fn notify(&self, notification: &Notification) -> Result<Option<String>>;

    /// Returns `None` if the browser has no tab groups.
    async fn set_activity(
        &self,
        emoji: Option<&str>,
        text: Option<&str>,
    ) -> Result<Option<Activity>>;
}

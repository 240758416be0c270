//! Cookies, the clipboard, downloads and notifications, through wire commands.

use std::time::Duration;

use async_trait::async_trait;
use serde::Deserialize;
use serde_json::json;

use super::Extension;
use crate::{
    base::error::Result,
    browser::{Activity, Cookie, Download, NewCookie, Notification, Services},
};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Answer {
    cookies: Vec<Cookie>,
    text: String,
    notification_id: String,
}

#[async_trait]
impl Services for Extension {
    async fn cookies(&self, domain: &str, name: Option<&str>) -> Result<Vec<Cookie>> {
        let with_same_site = (!self.wire().link.is_stock()).then_some(true);
        let params = json!({ "domain": domain, "name": name, "withSameSite": with_same_site });
        Ok(self.call::<Answer>("browser_cookies_get", params).await?.cookies)
    }

    async fn set_cookie(&self, cookie: &NewCookie) -> Result<()> {
        self.run("browser_cookies_set", json!(cookie)).await
    }

    async fn remove_cookie(&self, url: &str, name: &str) -> Result<()> {
        self.run("browser_cookies_remove", json!({ "url": url, "name": name })).await
    }

    async fn read_clipboard(&self) -> Result<String> {
        Ok(self.call::<Answer>("browser_clipboard_read", json!({})).await?.text)
    }

    async fn write_clipboard(&self, text: &str) -> Result<()> {
        self.run("browser_clipboard_write", json!({ "text": text })).await
    }

    async fn download(
        &self,
        url: &str,
        name: Option<&str>,
        patience: Duration,
    ) -> Result<Download> {
        let timeout = (!self.wire().link.is_stock()).then_some(patience.as_millis());
        self.call("browser_download", json!({ "url": url, "filename": name, "timeout": timeout }))
            .await
    }

    async fn notify(&self, notification: &Notification) -> Result<Option<String>> {
        Ok(Some(self.call::<Answer>("browser_notify", json!(notification)).await?.notification_id))
    }

    async fn set_activity(
        &self,
        emoji: Option<&str>,
        text: Option<&str>,
    ) -> Result<Option<Activity>> {
        self.call("browser_set_activity", json!({ "emoji": emoji, "text": text })).await.map(Some)
    }
}

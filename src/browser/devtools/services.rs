//! A session's cookies, clipboard and downloads.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use parking_lot::Mutex;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;
use url::Url;

use super::DevTools;
use crate::{
    base::error::{Code, Error, Result},
    browser::{Activity, Cookie, Download, NewCookie, Notification, Services},
    cdp::{self, CdpSession, protocol::*},
};

const FOCUSED_FIELD: &str =
    "var field = document.body.appendChild(document.createElement('textarea')); field.focus();";

impl DevTools {
    async fn all_cookies(&self) -> Result<Vec<Value>> {
        let browser_context_id = self.context.clone();
        Ok(self.session.call(GetCookies { browser_context_id }).await?.cookies)
    }

    async fn set_cookies(&self, cookies: Value) -> Result<()> {
        let browser_context_id = self.context.clone();
        self.session.call(SetCookies { cookies, browser_context_id }).await.map(drop)
    }
}

fn is_within(host: &str, domain: &str) -> bool {
    let [host, domain] =
        [host, domain].map(|name| format!(".{}", name.trim_start_matches('.')).to_lowercase());
    host.ends_with(&domain)
}

/// Whether a request to the address would carry the cookie.
fn is_sent_to(cookie: &Cookie, url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    let has_host = if cookie.domain.starts_with('.') {
        is_within(host, &cookie.domain)
    } else {
        host == cookie.domain
    };
    has_host
        && format!("{}/", url.path())
            .starts_with(&format!("{}/", cookie.path.trim_end_matches('/')))
}

#[async_trait]
impl Services for DevTools {
    async fn cookies(&self, domain: &str, name: Option<&str>) -> Result<Vec<Cookie>> {
        let all = self.all_cookies().await?;
        let cookies = all.iter().filter_map(|cookie| Cookie::deserialize(cookie).ok());
        Ok(cookies
            .filter(|cookie| {
                (domain.is_empty() || is_within(&cookie.domain, domain))
                    && name.is_none_or(|name| name == cookie.name)
            })
            .collect())
    }

    async fn set_cookie(&self, cookie: &NewCookie) -> Result<()> {
        let url = Url::parse(&cookie.url).ok();
        let host = url.as_ref().and_then(Url::host_str).unwrap_or_default();
        let mut fields = json!(cookie);
        if let Some(domain) = &cookie.domain {
            if !is_within(host, domain) {
                return Err(Error::new(
                    Code::BadArgument,
                    format!("{host} cannot set a cookie for {domain:.80?}"),
                ));
            }
            // Without the dot, the protocol would keep it from subdomains.
            if url.as_ref().and_then(Url::domain).is_some_and(|host| host.contains('.')) {
                fields["domain"] = format!(".{}", domain.trim_start_matches('.')).into();
            }
        }
        self.set_cookies(json!([fields])).await
    }

    async fn remove_cookie(&self, url: &str, name: &str) -> Result<()> {
        let url = Url::parse(url).map_err(|cause| Error::new(Code::BadUrl, cause.to_string()))?;
        let mut cookies = self.all_cookies().await?;
        cookies.retain(|cookie| {
            Cookie::deserialize(cookie)
                .is_ok_and(|cookie| cookie.name == name && is_sent_to(&cookie, &url))
        });
        cookies.iter_mut().for_each(|cookie| cookie["expires"] = 1.into());
        self.set_cookies(cookies.into()).await
    }

    async fn read_clipboard(&self) -> Result<String> {
        let tab = self.chromium.scratch(self.context.clone()).await?;
        tab.evaluate(FOCUSED_FIELD.into()).await?;
        // A script may not paste, and a key may.
        tab.session
            .call(DispatchKey {
                r#type: "rawKeyDown",
                commands: vec!["paste"],
                ..DispatchKey::default()
            })
            .await?;
        tab.evaluate("field.value".into()).await
    }

    async fn write_clipboard(&self, text: &str) -> Result<()> {
        let copy = format!(
            "{FOCUSED_FIELD}
             field.oncopy = (event) => {{ event.clipboardData.setData('text/plain', {}); return false }};
             document.execCommand('copy')",
            json!(text)
        );
        self.chromium.scratch(self.context.clone()).await?.evaluate(copy).await.map(drop)
    }

    /// Loads the address with the profile's cookies, and has the response call itself an attachment.
    async fn download(
        &self,
        url: &str,
        name: Option<&str>,
        patience: Duration,
    ) -> Result<Download> {
        let tab = self.chromium.scratch(self.context.clone()).await?;
        let refusal = Arc::new(Mutex::new(None));
        let (session, wanted, status) =
            (tab.session.clone(), name.map(String::from), Arc::clone(&refusal));
        tab.session.listen(move |event| {
            if let Event::RequestPaused(response) = event {
                *status.lock() = response.response_status_code.filter(|status| *status >= 400);
                save_response(&session, response, wanted.as_deref());
            }
        });
        let mut awaited = None;
        self.targets
            .send_modify(|targets| awaited = Some(targets.downloads.expect(tab.frame_id(), name)));
        let (download_id, ended) = awaited.ok_or_else(cdp::browser_gone)?;

        tab.session
            .call(EnableFetch {
                patterns: json!([{ "requestStage": "Response" }]),
                handle_auth_requests: false,
            })
            .await?;
        let navigated = tab.session.call(Navigate { url: url.into() }).await?;
        let failed = |cause: String| {
            Error::new(Code::DownloadFailed, format!("{url:.200} was not downloaded: {cause}"))
        };
        if navigated.is_download != Some(true) {
            let status = refusal.lock().map(|status| format!("HTTP {status}"));
            return Err(failed(
                status.or(navigated.error_text).unwrap_or_else(|| "it has no content".into()),
            ));
        }
        match timeout(patience, ended).await {
            Ok(Ok(Ok(path))) => Ok(Download { download_id, path: Some(path) }),
            Ok(Ok(Err(cause))) => Err(failed(cause)),
            Ok(Err(_)) => Err(cdp::browser_gone()),
            Err(_) => Ok(Download { download_id, path: None }),
        }
    }

    async fn notify(&self, _: &Notification) -> Result<Option<String>> {
        Ok(None)
    }

    async fn set_activity(&self, _: Option<&str>, _: Option<&str>) -> Result<Option<Activity>> {
        Ok(None)
    }
}

fn save_response(session: &CdpSession, response: RequestPaused, name: Option<&str>) {
    let request_id = response.request_id;
    let response_code = match response.response_status_code {
        Some(status @ 200..300) => status,
        Some(400..) => {
            return session.send_unchecked(FailRequest { request_id, error_reason: "Failed" });
        }
        _ => return session.send_unchecked(ContinueRequest { request_id, headers: None }),
    };
    let mut response_headers = response.response_headers.unwrap_or_default();
    let given = response_headers
        .extract_if(.., |header| header.name.eq_ignore_ascii_case("content-disposition"))
        .last();
    let details = match name {
        Some(name) => format!("filename*=UTF-8''{}", utf8_percent_encode(name, NON_ALPHANUMERIC)),
        None => given
            .and_then(|header| Some(header.value.split_once(';')?.1.into()))
            .unwrap_or_default(),
    };
    response_headers.push(Header {
        name: "Content-Disposition".into(),
        value: format!("attachment; {details}"),
    });
    session.send_unchecked(ContinueResponse { request_id, response_code, response_headers });
}

//! A tab's requests: those in flight, and the last that were made.

use std::collections::{HashMap, VecDeque};

use base64::{Engine, engine::general_purpose::STANDARD};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};
use tokio::time::Instant;
use url::{Position, Url};

use crate::{
    base::error::{Code, Result},
    cdp::{
        CdpSession,
        protocol::{Event, GetPostData, GetResponseBody, RequestSent, Response},
    },
    report::{RequestLine, text::clip},
};

const MOST_KEPT: usize = 1000;
const LONGEST_URL: usize = 2000;
/// A longer body is asked of the browser when it is wanted.
const LONGEST_KEPT_BODY: usize = 8000;

#[derive(Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub id: u64,
    pub method: String,
    pub url: String,
    /// `document`, `fetch`, `xhr`, `script`, `image` and so on.
    pub r#type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mime_type: Option<String>,
    /// In milliseconds, once it has ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration: Option<u64>,
    /// Whether `browser_route` answered it, and no server.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub mocked: bool,
    #[serde(skip)]
    inner: Inner,
}

#[derive(Clone)]
struct Inner {
    request_id: String,
    session: CdpSession,
    frame_id: Option<String>,
    loader_id: String,
    sent_at: Instant,
    was_cancelled: bool,
    request_headers: Map<String, Value>,
    response_headers: Map<String, Value>,
    /// `Some(None)` for one that was too long to keep.
    sent_body: Option<Option<String>>,
}

/// What a request carried.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Contents {
    pub request_headers: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_body: Option<String>,
    pub response_headers: Map<String, Value>,
    /// Absent if the browser does not have it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
    /// Whether the body is not text.
    pub base64: bool,
}

#[derive(Clone, Default)]
pub struct NetworkLog {
    in_flight: HashMap<String, Request>,
    ended: VecDeque<Request>,
    last_id: u64,
    /// The browser may tell of a request only after it has been paused.
    mocked_ahead: VecDeque<String>,
    /// Counts every start and end.
    pub events: u64,
}

impl NetworkLog {
    pub fn record(&mut self, event: &Event, source: &CdpSession) {
        match event {
            // A worker's script has no loader, and ends in a target that we do not hear.
            Event::RequestSent(sent) if !sent.loader_id.is_empty() => self.start(sent, source),
            Event::ResponseReceived(received) => {
                self.answer(&received.request_id, &received.response)
            }
            Event::LoadingFinished(finished) => self.end(&finished.request_id),
            Event::LoadingFailed(failed) => {
                if let Some(request) = self.in_flight.get_mut(&failed.request_id) {
                    request.inner.was_cancelled = failed.canceled == Some(true);
                    // A page may drop a response whose status it has had.
                    let is_answered = request.inner.was_cancelled && request.status.is_some();
                    request.error = (!is_answered).then(|| failed.error_text.clone());
                }
                self.end(&failed.request_id);
            }
            // The requests of a document that is gone may never be reported as ended.
            Event::FrameNavigated(navigated) => {
                let frame = &navigated.frame;
                self.end_all(|request| {
                    let is_replaced =
                        frame.parent_id.is_none() || request.frame_id.as_ref() == Some(&frame.id);
                    is_replaced && request.loader_id != frame.loader_id
                });
            }
            Event::FrameDetached(detached) if detached.reason != "swap" => {
                self.end_all(|request| request.frame_id.as_ref() == Some(&detached.frame_id));
            }
            Event::Reattached => self.forget_in_flight(),
            _ => {}
        }
    }

    pub fn note_mocked(&mut self, request_id: Option<String>) {
        if let Some(request) = request_id.as_ref().and_then(|id| self.in_flight.get_mut(id)) {
            request.mocked = true;
        }
        self.mocked_ahead.extend(request_id);
        if self.mocked_ahead.len() > MOST_KEPT {
            self.mocked_ahead.pop_front();
        }
    }

    /// Whether a request to this origin has yet to get the head of its answer.
    pub fn awaits(&self, origin: &str) -> bool {
        let is_there =
            |url: &str| url.strip_prefix(origin).is_some_and(|rest| rest.starts_with('/'));
        self.in_flight.values().any(|request| request.status.is_none() && is_there(&request.url))
    }

    /// For when their ends may have been missed.
    pub fn forget_in_flight(&mut self) {
        self.end_all(|_| true);
    }

    fn start(&mut self, sent: &RequestSent, source: &CdpSession) {
        if let Some(redirect) = &sent.redirect_response {
            self.answer(&sent.request_id, redirect);
            self.end(&sent.request_id);
            // The browser's id now stands for the next hop.
            self.ended.iter_mut().rev().take(1).for_each(|hop| hop.inner.request_id.clear());
        }
        self.last_id += 1;
        let short_body =
            sent.request.post_data.clone().filter(|body| body.len() <= LONGEST_KEPT_BODY);
        let inner = Inner {
            request_id: sent.request_id.clone(),
            session: source.clone(),
            frame_id: sent.frame_id.clone(),
            loader_id: sent.loader_id.clone(),
            sent_at: Instant::now(),
            was_cancelled: false,
            request_headers: sent.request.headers.clone(),
            response_headers: Map::new(),
            sent_body: sent.request.has_post_data.then_some(short_body),
        };
        let request = Request {
            id: self.last_id,
            method: sent.request.method.clone(),
            url: clip(&sent.request.url, LONGEST_URL),
            r#type: sent.r#type.as_deref().unwrap_or("other").to_lowercase(),
            status: None,
            error: None,
            mime_type: None,
            duration: None,
            mocked: self.mocked_ahead.contains(&sent.request_id),
            inner,
        };
        self.in_flight.insert(sent.request_id.clone(), request);
        self.events += 1;
    }

    fn answer(&mut self, request_id: &str, response: &Response) {
        if let Some(request) = self.in_flight.get_mut(request_id) {
            request.status = Some(response.status);
            request.mime_type = Some(response.mime_type.clone()).filter(|kind| !kind.is_empty());
            request.inner.response_headers = response.headers.clone();
        }
    }

    fn end(&mut self, request_id: &str) {
        let Some(mut request) = self.in_flight.remove(request_id) else { return };
        request.duration = Some(request.inner.sent_at.elapsed().as_millis() as u64);
        if self.ended.len() == MOST_KEPT {
            self.ended.pop_front();
        }
        self.ended.push_back(request);
        self.events += 1;
    }

    fn end_all(&mut self, is_over: impl Fn(&Inner) -> bool) {
        let over = self.in_flight.iter().filter(|(_, request)| is_over(&request.inner));
        over.map(|(id, _)| id.clone()).collect::<Vec<_>>().iter().for_each(|id| self.end(id));
    }

    /// The oldest first.
    fn all(&self) -> Vec<&Request> {
        let mut all: Vec<_> = self.ended.iter().chain(self.in_flight.values()).collect();
        all.sort_by_key(|request| request.id);
        all
    }

    /// `GET /path` for each request in flight.
    pub fn in_flight(&self, page_url: &str) -> Vec<String> {
        let open = self.all().into_iter().filter(|request| request.duration.is_none());
        open.map(|request| format!("{} {}", request.method, request.address(page_url))).collect()
    }

    /// With how many older ones were dropped.
    pub fn kept(&self) -> (Vec<Request>, usize) {
        let kept: Vec<_> = self.all().into_iter().cloned().collect();
        let dropped = self.last_id as usize - kept.len();
        (kept, dropped)
    }

    pub fn is_idle(&self) -> bool {
        self.in_flight.is_empty()
    }

    /// Code that is loaded on demand, which the hook in the page cannot see.
    pub fn is_loading_code_since(&self, since: Instant) -> bool {
        let is_code = |request: &Request| matches!(&*request.r#type, "script" | "stylesheet");
        self.in_flight.values().any(|request| is_code(request) && request.inner.sent_at >= since)
    }

    /// What became of the requests since a moment, less those that the page polls with.
    pub fn answered_since(
        &self,
        since: Instant,
        polled: &[String],
        page_url: &str,
    ) -> Vec<RequestLine> {
        let is_news = |request: &&Request| {
            let matters = request.mocked || matches!(&*request.r#type, "fetch" | "xhr" | "script");
            matters
                && (!request.was_dropped() || request.is_cut_off())
                && request.inner.sent_at >= since
                && !polled.contains(&request.url)
        };
        let line = |request: &Request| {
            let result =
                request.error.clone().or(request.status.map(|status| status.to_string()))?;
            Some(RequestLine {
                method: request.method.clone(),
                address: request.address(page_url),
                result,
                failed: request.has_failed() && !request.was_dropped(),
                is_cut_off: request.is_cut_off(),
                is_mocked: request.mocked,
            })
        };
        self.all().into_iter().filter(is_news).filter_map(line).collect()
    }
}

impl Request {
    /// What is known without asking the browser.
    pub fn kept_contents(&self) -> Contents {
        let Inner { sent_body, request_headers, response_headers, .. } = self.inner.clone();
        let request_body = sent_body.flatten();
        Contents { request_headers, request_body, response_headers, body: None, base64: false }
    }

    pub async fn contents(&self) -> Result<Contents> {
        let (Inner { request_id, session, sent_body, .. }, mut contents) =
            (self.inner.clone(), self.kept_contents());
        if sent_body == Some(None) {
            let sent = session.call(GetPostData { request_id: request_id.clone() }).await;
            contents.request_body = if_still_there(sent)?.map(|sent| sent.post_data);
        }
        if let Some(received) = if_still_there(session.call(GetResponseBody { request_id }).await)?
        {
            let bytes =
                received.base64_encoded.then(|| STANDARD.decode(&received.body).ok()).flatten();
            let text = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
            contents.base64 = received.base64_encoded && text.is_none();
            contents.body = text.or(Some(received.body));
        }
        Ok(contents)
    }

    /// By its page, or by the browser when its network process dies.
    fn was_dropped(&self) -> bool {
        self.inner.was_cancelled && self.status.is_none()
    }

    fn is_cut_off(&self) -> bool {
        let may_change = !matches!(&*self.method, "GET" | "HEAD" | "OPTIONS");
        may_change
            && !self.mocked
            && self.status.is_none()
            && self.error.as_deref().is_some_and(may_have_arrived)
    }

    pub fn sent_at(&self) -> std::time::SystemTime {
        std::time::SystemTime::now() - self.inner.sent_at.elapsed()
    }

    pub fn has_failed(&self) -> bool {
        self.error.is_some() || self.status >= Some(400)
    }

    /// Without the query, which is long and may hold secrets; without the page's own origin.
    fn address(&self, page_url: &str) -> String {
        let Ok(url) = Url::parse(&self.url) else { return clip(&self.url, 60) };
        match Url::parse(page_url).is_ok_and(|page| page.origin() == url.origin()) {
            true => url.path().to_owned(),
            false => url[Position::BeforeHost..Position::AfterPath].to_owned(),
        }
    }
}

/// The browser refuses to give a body that it has let go of, and so does an attachment that has ended.
fn if_still_there<T>(answer: Result<T>) -> Result<Option<T>> {
    match answer {
        Err(error) if error.code == Code::OverLimit => Err(error),
        answer => Ok(answer.ok()),
    }
}

/// Whether a request that ended in this network error may have reached its server.
pub fn may_have_arrived(error: &str) -> bool {
    const BEFORE_SENDING: &[&str] = &[
        "ADDRESS_",
        "BLOCKED_",
        "CACHE_MISS",
        "CERT_",
        "CONNECTION_REFUSED",
        "CONNECTION_TIMED_OUT",
        "INTERNET_DISCONNECTED",
        "NAME_",
        "PROXY_",
        "SSL_",
        "TUNNEL_",
        "UNSAFE_",
    ];
    error
        .strip_prefix("net::ERR_")
        .is_some_and(|name| !BEFORE_SENDING.iter().any(|start| name.starts_with(start)))
}

//! A tab's requests: those in flight, and the last that were answered.

use std::collections::{HashMap, VecDeque};

use tokio::time::Instant;
use url::{Position, Url};

use crate::{
    cdp::protocol::{Event, RequestSent},
    report::{RequestLine, text::clip},
};

const MOST_ANSWERED: usize = 200;
const LONGEST_URL: usize = 2000;

#[derive(Clone)]
struct Request {
    method: String,
    url: String,
    kind: String,
    frame_id: Option<String>,
    loader_id: String,
    sent_at: Instant,
}

#[derive(Default)]
pub struct NetworkLog {
    in_flight: HashMap<String, Request>,
    /// Each with its status, or the network's error.
    answered: VecDeque<(Request, Result<u16, String>)>,
    /// Counts every start and end.
    pub events: u64,
}

impl NetworkLog {
    pub fn record(&mut self, event: &Event) {
        match event {
            // A worker's script has no loader, and ends in a target that we do not hear.
            Event::RequestSent(sent) if !sent.loader_id.is_empty() => self.start(sent),
            Event::ResponseReceived(received) => {
                self.answer(&received.request_id, Ok(received.response.status));
            }
            Event::LoadingFinished(finished) => self.end(&finished.request_id),
            Event::LoadingFailed(failed) => {
                if failed.canceled != Some(true) {
                    self.answer(&failed.request_id, Err(failed.error_text.clone()));
                }
                self.end(&failed.request_id);
            }
            // The requests of a document that is gone may never be reported as ended.
            Event::FrameNavigated(navigated) => {
                let frame = &navigated.frame;
                self.in_flight.retain(|_, request| {
                    let is_replaced =
                        frame.parent_id.is_none() || request.frame_id.as_ref() == Some(&frame.id);
                    !is_replaced || request.loader_id == frame.loader_id
                });
            }
            Event::Reattached => self.in_flight.clear(),
            Event::FrameDetached(detached) if detached.reason != "swap" => {
                self.in_flight
                    .retain(|_, request| request.frame_id.as_ref() != Some(&detached.frame_id));
            }
            _ => {}
        }
    }

    fn start(&mut self, sent: &RequestSent) {
        let request = Request {
            method: sent.request.method.clone(),
            url: clip(&sent.request.url, LONGEST_URL),
            kind: sent.r#type.clone().unwrap_or_default(),
            frame_id: sent.frame_id.clone(),
            loader_id: sent.loader_id.clone(),
            sent_at: Instant::now(),
        };
        self.in_flight.insert(sent.request_id.clone(), request);
        self.events += 1;
    }

    fn answer(&mut self, request_id: &str, result: Result<u16, String>) {
        let matters = |request: &&Request| matches!(&*request.kind, "Fetch" | "XHR" | "Script");
        if let Some(request) = self.in_flight.get(request_id).filter(matters) {
            if self.answered.len() == MOST_ANSWERED {
                self.answered.pop_front();
            }
            self.answered.push_back((request.clone(), result));
        }
    }

    fn end(&mut self, request_id: &str) {
        self.events += u64::from(self.in_flight.remove(request_id).is_some());
    }

    /// `GET /path` for each request in flight.
    pub fn in_flight(&self, page_url: &str) -> Vec<String> {
        let mut requests: Vec<_> = self.in_flight.values().collect();
        requests.sort_by_key(|request| request.sent_at);
        let label =
            |request: &&Request| format!("{} {}", request.method, request.address(page_url));
        requests.iter().map(label).collect()
    }

    pub fn is_idle(&self) -> bool {
        self.in_flight.is_empty()
    }

    /// Code that is loaded on demand, which the hook in the page cannot see.
    pub fn is_loading_code_since(&self, since: Instant) -> bool {
        let is_code = |request: &Request| matches!(&*request.kind, "Script" | "Stylesheet");
        self.in_flight.values().any(|request| is_code(request) && request.sent_at >= since)
    }

    /// What became of the requests since a moment, less those that the page polls with.
    pub fn answered_since(
        &self,
        since: Instant,
        polled: &[String],
        page_url: &str,
    ) -> Vec<RequestLine> {
        let is_news =
            |request: &Request| request.sent_at >= since && !polled.contains(&request.url);
        let lines = self.answered.iter().filter(|(request, _)| is_news(request));
        lines
            .map(|(request, result)| RequestLine {
                method: request.method.clone(),
                address: request.address(page_url),
                result: result.as_ref().map_or_else(String::clone, u16::to_string),
                failed: !matches!(result, Ok(..400)),
            })
            .collect()
    }
}

impl Request {
    /// Without the query, which is long and may hold secrets; without the page's own origin.
    fn address(&self, page_url: &str) -> String {
        let Ok(url) = Url::parse(&self.url) else { return clip(&self.url, 60) };
        match Url::parse(page_url).is_ok_and(|page| page.origin() == url.origin()) {
            true => url.path().to_owned(),
            false => url[Position::BeforeHost..Position::AfterPath].to_owned(),
        }
    }
}

//! Answering a page's requests in place of their server.

use super::prelude::*;
use crate::engine::{Glob, Header, Mock, MockAnswer};

const MOST_MOCKS: usize = 100;

pub fn commands() -> Vec<Entry> {
    vec![entry::<Route>()]
}

/// Mock the requests that match a glob, in all of the session's tabs. Without url, list the mocks.
///
/// The newest mock that fits answers, and replies mark its requests as `(mocked)`. With only a
/// `delay`, the server still answers. [Checking an app](checking.md#mocking-a-request) has the rules.
#[derive(Deserialize, JsonSchema)]
struct Route {
    /// Such as /api/orders, **/api/* or https://example.com/*.png
    #[schemars(length(min = 1))]
    url: Option<String>,
    /// Default 200
    #[schemars(range(min = 200, max = 599))]
    status: Option<u16>,
    headers: Option<Map<String, Value>>,
    body: Option<String>,
    /// The body as JSON, with its content type
    #[schemars(length(min = 1))]
    json: Option<String>,
    /// Fail as a network error does
    #[serde(default)]
    abort: bool,
    /// In ms, before the answer
    #[schemars(range(max = 600_000))]
    delay: Option<u32>,
    /// End after so many requests
    #[schemars(range(min = 1))]
    times: Option<u32>,
    /// End the mock of this url, or without url all
    #[serde(default)]
    remove: bool,
}

#[derive(Serialize, JsonSchema)]
struct Routes {
    routes: Vec<Listed>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Listed {
    url: String,
    /// A status, `abort`, or `server` for one that only delays.
    answer: String,
    delay: u64,
    hits: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    times_left: Option<u32>,
}

impl Command for Route {
    const SPEC: Spec = Spec::changes("route", EventType::Script, "Changed the mocks")
        .private(&["headers", "body", "json"]);
    type Data = Routes;

    fn add_facts(&self, facts: &mut Facts) {
        facts.risk = (self.url.is_some() && !self.remove).then_some(Risk::Mock);
    }

    fn claim(&self, usual: Claim) -> Claim {
        usual.beside_current_tab()
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Routes>> {
        cx.browser()?.check_debugger()?;
        let rules = &cx.session().request_rules;
        let done = match (&self.url, self.remove) {
            (url, true) => match rules.remove_mocks(url.as_deref()) {
                0 if url.is_some() => {
                    return Err(Error::new(Code::NotFound, "there is no mock for that url")
                        .next_step("Call it without arguments to list them."));
                }
                removed => format!("removed {}", count(removed, "mock")),
            },
            (Some(_), _) if rules.mocks().len() >= MOST_MOCKS => {
                return Err(Error::new(
                    Code::OverLimit,
                    format!("a session may have {MOST_MOCKS} mocks"),
                ));
            }
            (Some(url), _) => {
                rules.add_mock(self.mock(url)?);
                "mocking from the next request on".into()
            }
            (None, _) if !matches!(self.answer()?, MockAnswer::Passed) || self.delay.is_some() => {
                return Err(Error::new(Code::BadArgument, "url is required"));
            }
            (None, _) => count(rules.mocks().len(), "mock"),
        };
        cx.tabs()?.follow_rules().await?;
        let routes: Vec<_> = rules.mocks().iter().map(Listed::of).collect();
        let listed: Vec<_> = std::iter::once(done).chain(routes.iter().map(Listed::line)).collect();
        Outcome::new(cx.reply.show_lines(&listed), Routes { routes })
    }
}

impl Route {
    fn mock(&self, url: &str) -> Result<Mock> {
        let answer = match self.answer()? {
            MockAnswer::Passed if self.delay.is_none() => {
                return Err(Error::new(
                    Code::BadArgument,
                    "give status, body, json, abort or delay",
                ));
            }
            answer => answer,
        };
        let delay = Duration::from_millis(self.delay.unwrap_or(0).into());
        Ok(Mock { url: Glob::new(url)?, answer, delay, times_left: self.times, hits: 0 })
    }

    fn answer(&self) -> Result<MockAnswer> {
        let refuse = |cause: String| Err(Error::new(Code::BadArgument, cause));
        let body = self
            .body
            .as_ref()
            .filter(|body| !body.is_empty() || (self.json.is_none() && !self.abort));
        let responds = self.status.is_some()
            || self.headers.is_some()
            || body.is_some()
            || self.json.is_some();
        let (body, content_type) = match (body, &self.json) {
            _ if self.abort && responds => {
                return refuse("abort takes no status, headers or body".into());
            }
            _ if self.abort => return Ok(MockAnswer::Failure),
            _ if !responds => return Ok(MockAnswer::Passed),
            (Some(_), Some(_)) => return refuse("give body or json, not both".into()),
            (_, Some(json)) => match serde_json::from_str::<serde::de::IgnoredAny>(json) {
                Ok(_) => (&**json, "application/json"),
                Err(cause) => return refuse(format!("json is not JSON: {cause}")),
            },
            (body, None) => {
                let body = body.map_or("", String::as_str);
                let by_name =
                    self.url.as_ref().and_then(|url| mime_guess::from_path(url).first_raw());
                let is_markup = body.trim_start().starts_with('<');
                (body, by_name.unwrap_or(if is_markup { "text/html" } else { "text/plain" }))
            }
        };
        let mut headers = Vec::new();
        for (name, value) in self.headers.iter().flatten() {
            let value = value.as_str().map_or_else(|| value.to_string(), String::from);
            if name.parse::<hyper::header::HeaderName>().is_err()
                || value.contains(char::is_control)
            {
                return refuse(format!("headers has no valid header {name:.40?}"));
            }
            headers.push(Header { name: name.clone(), value });
        }
        if !headers.iter().any(|header| header.name.eq_ignore_ascii_case("content-type")) {
            headers.push(Header {
                name: "content-type".into(),
                value: format!("{content_type}; charset=utf-8"),
            });
        }
        Ok(MockAnswer::Response { status: self.status.unwrap_or(200), headers, body: body.into() })
    }
}

impl Listed {
    fn of(Mock { url, answer, delay, times_left, hits }: &Mock) -> Self {
        let answer = match answer {
            MockAnswer::Response { status, .. } => status.to_string(),
            MockAnswer::Failure => "abort".into(),
            MockAnswer::Passed => "server".into(),
        };
        let (url, delay) = (url.written().into(), delay.as_millis() as u64);
        Self { url, answer, delay, hits: *hits, times_left: *times_left }
    }

    /// `/api/orders: 500 after 200 ms, used 1 time, 2 left`
    fn line(&self) -> String {
        let delay =
            if self.delay > 0 { format!(" after {} ms", self.delay) } else { String::new() };
        let left = self.times_left.map(|left| format!(", {left} left")).unwrap_or_default();
        let used = count(self.hits as usize, "time");
        format!("  {}: {}{delay}, used {used}{left}", one_line(&clip(&self.url, 200)), self.answer)
    }
}

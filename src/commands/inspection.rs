//! A tab's requests.

use super::prelude::*;
use crate::{
    engine::{self, Contents, Request, Tab},
    policy::{mask_credentials, mask_password_fields},
    report::text::length,
};

const LONGEST_SHOWN_REQUEST_BODY: usize = 1500;

pub fn commands() -> Vec<Entry> {
    vec![entry::<Network>()]
}

/// List the tab's requests, or show one with its headers and body.
///
/// A tab keeps its last 1,000. The browser keeps a response's body only until the tab leaves the
/// page or the debugger leaves the tab. Passwords and credential headers are masked.
#[derive(Deserialize, JsonSchema)]
struct Network {
    /// One request, by its number in the list
    #[schemars(length(min = 1))]
    id: Option<String>,
    /// Only those whose URL contains this
    #[schemars(length(min = 1))]
    url: Option<String>,
    /// Only this kind: document, fetch (with xhr), script, stylesheet, image and so on
    #[schemars(length(min = 1))]
    r#type: Option<String>,
    /// Only errors, and statuses from 400
    #[serde(default)]
    failed: bool,
    /// The newest so many, default 100
    #[schemars(range(min = 1))]
    limit: Option<u32>,
    /// Save them, with their bodies, as a HAR file
    #[serde(default)]
    har: bool,
    #[schemars(length(min = 1))]
    cursor: Option<String>,
}

#[derive(Default, Serialize, JsonSchema)]
struct Requests {
    /// Of the HAR file.
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    requests: Vec<Request>,
    dropped: usize,
    #[serde(flatten)]
    contents: Option<Contents>,
}

/// `#7 POST https://example.com/orders 422 fetch 31 ms`
fn line(request: &Request) -> String {
    let result = request.error.clone().or(request.status.map(|status| status.to_string()));
    let time = request.duration.map_or("pending".into(), |duration| format!("{duration} ms"));
    let parts = [
        Some(clip(&request.method, 10)),
        Some(clip(&request.url, 200)),
        result,
        Some(request.r#type.clone()),
        Some(time),
        request.mocked.then(|| "(mocked)".into()),
    ];
    one_line(&format!(
        "#{} {}",
        request.id,
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    ))
}

impl Network {
    fn wants(&self, request: &Request) -> bool {
        let is_kind = |kind: &str| {
            let as_fetch = |kind: &str| kind.to_lowercase().replace("xhr", "fetch");
            as_fetch(kind) == as_fetch(&request.r#type)
        };
        self.url
            .as_ref()
            .is_none_or(|part| request.url.to_lowercase().contains(&part.to_lowercase()))
            && self.r#type.as_deref().is_none_or(is_kind)
            && (request.has_failed() || !self.failed)
    }
}

impl Command for Network {
    const SPEC: Spec = Spec::reads("network", EventType::Read, "Read the requests")
        .access(Access::Tab)
        .secret_reply();
    type Data = Requests;

    async fn run(self, cx: &Context) -> Result<Outcome<Requests>> {
        let tab = &cx.engine().await?.tab;
        let (mut requests, dropped) = tab.requests();
        requests.iter_mut().for_each(|request| request.url = mask_password_fields(&request.url));
        if let Some(cursor) = &self.cursor {
            let text = cx.reply.follow(cursor, cx.reply.read_budget(None)).await?.text;
            return Outcome::new(text, Requests { dropped, ..Requests::default() });
        }
        if let Some(id) = &self.id {
            requests.retain(|request| request.id.to_string() == id.trim_start_matches('#'));
            let request = requests.first().ok_or_else(|| {
                Error::new(Code::NotFound, format!("this tab has no request {id:.20?}"))
                    .next_step("Call it without id to list them.")
            })?;
            let mut contents = tab.contents_of(request).await?;
            let text = describe(cx, request, &mut contents);
            return Outcome::new(
                text,
                Requests { requests, dropped, contents: Some(contents), path: None },
            );
        }
        requests.retain(|request| self.wants(request));
        if self.har {
            return save_har(cx, tab, requests, dropped).await;
        }
        let older = requests.len().saturating_sub(self.limit.unwrap_or(100) as usize);
        requests.drain(..older);
        let heading = log_heading(count(requests.len(), "request"), older, dropped);
        let listed: Vec<_> = std::iter::once(heading).chain(requests.iter().map(line)).collect();
        Outcome::new(
            cx.reply.show_lines(&listed),
            Requests { requests, dropped, ..Requests::default() },
        )
    }
}

async fn save_har(
    cx: &Context,
    tab: &Tab,
    mut requests: Vec<Request>,
    dropped: usize,
) -> Result<Outcome<Requests>> {
    requests.retain(|request| request.url.starts_with("http"));
    let engine::Har { file, requests, without_body } =
        engine::har(tab, &requests, &cx.caller.masks()).await?;
    let path = cx.session().save_file("requests", "har", file.to_string().as_bytes())?;
    let gap = (without_body > 0).then(|| {
        format!("not saved: the bodies of {without_body}, which the browser no longer has")
    });
    let heading = log_heading(format!("{} as HAR", count(requests, "request")), 0, dropped);
    let text = lines([heading, gap.unwrap_or_default(), format!("saved: {path}")]);
    Outcome::new(text, Requests { path: Some(path), dropped, ..Requests::default() })
}

/// The first line of a log, with what it leaves out.
pub fn log_heading(mut heading: String, older: usize, dropped: usize) -> String {
    if older > 0 {
        heading += &format!("; a higher limit shows {older} older");
    }
    if dropped > 0 {
        heading += &format!("; the oldest {dropped} were dropped");
    }
    heading
}

/// Masks the contents, and words them.
fn describe(cx: &Context, request: &Request, contents: &mut Contents) -> String {
    mask_credentials(&mut contents.request_headers);
    mask_credentials(&mut contents.response_headers);
    for body in [&mut contents.request_body, &mut contents.body].into_iter().flatten() {
        *body = cx.session().masks.lock().mask(&mask_password_fields(body));
    }
    let headers = |label: &str, headers: &Map<String, Value>| {
        format!("{label} headers: {}", one_line(&clip(&json!(headers).to_string(), 700)))
    };
    let sent = contents
        .request_body
        .as_ref()
        .map(|body| format!("request body: {}", quote(&clip(body, LONGEST_SHOWN_REQUEST_BODY))));
    let head = lines([
        line(request),
        headers("request", &contents.request_headers),
        sent.unwrap_or_default(),
        headers("response", &contents.response_headers),
    ]);
    let body = match &contents.body {
        None => "body: the browser does not have it".into(),
        Some(body) if contents.base64 => format!(
            "body: about {} bytes that are not text; the data has them in base64",
            body.len() / 4 * 3
        ),
        Some(body) => {
            let room = cx.reply.read_budget(None).saturating_sub(length(&head) + 8);
            format!("body:\n{}", cx.reply.show_text(body, room).text)
        }
    };
    lines([head, body])
}

//! What the browser itself would ask, apart from a page's dialogs.

use serde_json::{Map, Value};
use tokio::time::Instant;
use url::Url;

use crate::{
    cdp::protocol::{AuthChallenge, Event, ResponseReceived},
    policy::site_of,
};

/// The error of a browser without a window, where one with a window asks for a login.
pub const NO_LOGIN: &str = "net::ERR_INVALID_AUTH_CREDENTIALS";
const OWN_SCHEMES: [&str; 10] = [
    "http",
    "https",
    "file",
    "about",
    "blob",
    "data",
    "javascript",
    "chrome",
    "chrome-error",
    "chrome-extension",
];

#[derive(Default)]
pub struct Prompts {
    /// The login that a server or the proxy last asked for, in this page.
    pub challenge: Option<AuthChallenge>,
    pub is_challenge_told: bool,
    /// Whether it came while the tab was on its way to its next page.
    is_challenge_ahead: bool,
    /// Input has failed to arrive, so a prompt that nothing told of may be open.
    pub has_lost_input: bool,
    /// The scheme of a link to another app, about which the browser asks. The tab takes no input.
    pub app_link: Option<(String, Instant)>,
    pub is_app_link_told: bool,
    /// One that a server redirected to, and that the browser has not been let ask about.
    pub stopped_app_link: Option<String>,
    /// A server's certificate was refused on the way to the next page, which leaves no error page.
    pub refused_certificate: Option<String>,
    /// A reload waits for the agent's word, since it would send a form again. It holds `hard`.
    pub resend: Option<bool>,
}

impl Prompts {
    pub fn note_challenge(&mut self, challenge: AuthChallenge) {
        (self.challenge, self.is_challenge_told, self.is_challenge_ahead) =
            (Some(challenge), false, true);
    }

    pub fn record(&mut self, event: &Event, main_id: &str) {
        match event {
            Event::ResponseReceived(ResponseReceived { response, .. }) => {
                // One that was paused has told more, such as which proxy it is.
                let is_known = self.challenge.is_some() && !self.is_challenge_told;
                let challenge = challenge_in(response.status, &response.headers, &response.url);
                if let Some(challenge) = challenge.filter(|_| !is_known) {
                    self.note_challenge(challenge);
                }
            }
            Event::NavigationStarted(started) if started.frame_id == main_id => {
                (self.is_challenge_ahead, self.refused_certificate) = (false, None)
            }
            Event::RequestSent(sent) if sent.r#type.as_deref() == Some("Document") => {
                let scheme = sent.request.url.split(':').next().unwrap_or_default();
                if is_for_app(&sent.request.url) {
                    (self.app_link, self.is_app_link_told) =
                        (Some((scheme.into(), Instant::now())), false);
                }
            }
            Event::FrameNavigated(navigated) if navigated.frame.parent_id.is_none() => {
                self.challenge.take_if(|_| !self.is_challenge_ahead);
                self.resend = None;
            }
            _ => {}
        }
    }
}

pub fn is_for_app(address: &str) -> bool {
    Url::parse(address).is_ok_and(|url| !OWN_SCHEMES.contains(&url.scheme()))
}

/// The login that an answer asks for, if it is of a kind that a browser can give.
fn challenge_in(status: u16, headers: &Map<String, Value>, url: &str) -> Option<AuthChallenge> {
    let (source, name) = match status {
        401 => ("Server", "www-authenticate"),
        407 => ("Proxy", "proxy-authenticate"),
        _ => return None,
    };
    let header = headers.iter().find(|(other, _)| other.eq_ignore_ascii_case(name))?.1.as_str()?;
    let is_for_browsers = |line: &str| {
        ["basic", "digest", "ntlm"].iter().any(|kind| line.to_lowercase().starts_with(kind))
    };
    let origin = site_of(url).filter(|_| header.lines().any(is_for_browsers))?;
    let realm = header.split("realm=\"").nth(1).and_then(|rest| rest.split('"').next());
    Some(AuthChallenge { source: source.into(), origin, realm: realm.unwrap_or_default().into() })
}

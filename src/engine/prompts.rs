//! Tells the agent of the browser's own prompts.

use std::{sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{
    page::Page,
    receipts::loses_input_by,
    tab::{Intercepting, Interceptor, Tab, TabState, Verdict},
};
use crate::{
    base::error::Result,
    cdp::protocol::{AuthChallenge, RequestPaused, StopLoading},
    policy::site_of,
    report::text::{clip, one_line, quote},
};

const TIME_TO_CLOSE: Duration = Duration::from_secs(2);

/// What a page has asked for, in the hook's words. The page can forge both.
#[derive(Deserialize)]
pub struct Asked {
    kind: String,
    what: String,
}

/// Has the browser tell who asks for a login, which it does only for a request that it has paused.
struct Challenges;

/// The browser holds a request to the page's own origin while it asks for its login, and tells nothing
/// of that but by taking the tab's input. Calling the request off closes the prompt, and the agent
/// is asked in its place.
pub async fn close_login_prompt(page: &Page) -> Result<()> {
    let Some(origin) = site_of(&page.tab.url()) else { return Ok(()) };
    let is_suspected = {
        let is_pending = page.action.lock().as_ref().is_some_and(|it| !it.pending.is_empty());
        let TabState { prompts, network, .. } = &*page.tab.state.borrow();
        (is_pending || prompts.has_lost_input)
            && prompts.app_link.is_none()
            && network.awaits(&origin)
    };
    let is_lost = async || page.unless_left(loses_input_by(page, Instant::now())).await;
    if !is_suspected || is_lost().await? != Some(true) {
        return Ok(());
    }
    page.tab.session.call(StopLoading {}).await?;
    page.tab.until(page.within(TIME_TO_CLOSE), |state| !state.network.awaits(&origin)).await;
    page.amend(|action| action.pending.clear());
    // If input is still lost, the prompt is another.
    if is_lost().await? == Some(false) {
        let challenge = AuthChallenge { origin, ..AuthChallenge::default() };
        page.tab.state.send_modify(|state| {
            state.prompts.note_challenge(challenge);
            state.prompts.has_lost_input = false;
        });
    }
    Ok(())
}

/// A line for each prompt that no reply has told of.
pub fn lines(page: &Page, mut asked: Vec<Asked>) -> Vec<String> {
    let (tab, has_filled) = (&page.tab, !page.filled.lock().is_empty());
    // An editor that we paste into may look at the clipboard too.
    asked.retain(|it| !(has_filled && it.what == "clipboard-read"));
    let mut lines: Vec<_> = asked.iter().filter_map(Asked::line).collect();
    tab.state.send_modify(|state| {
        let has_chooser = state.file_chooser.take().is_some();
        lines.extend(has_chooser.then(|| Asked { kind: "files".into(), what: String::new() }.line()).flatten());
        let prompts = &mut state.prompts;
        let stopped = prompts.stopped_app_link.take();
        lines.extend(stopped.and_then(|what| Asked { kind: "app".into(), what }.line()));
        if !std::mem::replace(&mut prompts.is_challenge_told, true) {
            lines.extend(prompts.challenge.as_ref().map(|challenge| {
                format!("dialog: {} (answer with browser_dialog, with username and password)", login_label(challenge))
            }));
        }
        if !std::mem::replace(&mut prompts.is_app_link_told, true) {
            lines.extend(prompts.app_link.as_ref().map(|(scheme, _)| {
                format!(
                    "prompt: the browser asks whether to open a {} link in another app, and the tab \
                     takes no input meanwhile; browser_navigate ends that",
                    quote(&format!("{}:", clip(scheme, 40)))
                )
            }));
        }
    });
    lines.dedup();
    lines
}

/// `login for https://example.com "Staging"`
pub fn login_label(AuthChallenge { source, origin, realm }: &AuthChallenge) -> String {
    let place = if source == "Proxy" { "the proxy".into() } else { one_line(&clip(origin, 200)) };
    let realm =
        if realm.is_empty() { String::new() } else { format!(" {}", quote(&clip(realm, 100))) };
    format!("login for {place}{realm}")
}

pub async fn hear_challenges(tab: &Tab) -> Result<Intercepting> {
    tab.interception.subscribe(Arc::new(Challenges)).await
}

impl Asked {
    fn line(&self) -> Option<String> {
        const BY_USER: &str =
            "only the user can answer it, after browser_ask_user in a browser with a window";
        let what = quote(&clip(&self.what, 200));
        let (wish, way) = match &*self.kind {
            "permission" => {
                let way = if self.what == "geolocation" { "geolocation" } else { "permissions" };
                return Some(format!(
                    "prompt: the page asked for the permission {what}, and has not got it; browser_emulate with {way} grants it"
                ));
            }
            "app" => {
                return Some(format!(
                    "prompt: the page asked to open {what} in another app, which was not done"
                ));
            }
            "files" => ("for files", "browser_file_upload on the same element gives them"),
            "print" => ("to print", "browser_pdf saves the page as a file"),
            "credential" => ("for a passkey or an account of the browser's", BY_USER),
            "device" => ("for a device", BY_USER),
            "screen" => ("to see the screen", BY_USER),
            "payment" => ("for the browser's payment sheet", BY_USER),
            "share" => ("to share through another app", BY_USER),
            "install" => ("to be installed", BY_USER),
            "save" => ("where to save a file", BY_USER),
            "folder" => ("for a folder", BY_USER),
            _ => return None,
        };
        Some(format!("prompt: the page asked {wish}, and that was dismissed; {way}"))
    }
}

impl Interceptor for Challenges {
    fn pattern(&self) -> Value {
        json!({ "resourceType": "Document" })
    }

    fn decide(&self, _: &RequestPaused, _: bool) -> BoxFuture<'static, Verdict> {
        Box::pin(async { Verdict::Continue })
    }
}

//! Puts a reply together, within its budget.

use std::{path::Path, time::Duration};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::time::timeout;

use super::{
    foxxycode,
    vision::{self, Sight},
};
use crate::{
    base::{
        error::{Code, Error, Result},
        options::Toolset,
    },
    command::{Caller, Outcome, ReplyParts, foxxycode::has_tool},
    engine,
    policy::{Masks, Spec, is_ruled_alike},
    report::{
        ACTION_BUDGET, NEW_PAGE_BUDGET, READ_BUDGET, View,
        paging::lines_within,
        text::{clip, length, lines, one_line, quote},
    },
    session::{OpenPage, QueuePlace},
};

const TIME_FOR_A_VIEW: Duration = Duration::from_secs(5);
/// The lines after the changes may take this much of an action's budget.
const TRAILING_BUDGET: usize = 900;
const LEAST_REPORT: usize = 1000;
const LONGEST_ERROR: usize = 1200;

/// What every front gives its caller.
#[derive(Serialize, Deserialize)]
pub struct Reply {
    pub success: bool,
    pub data: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Failure>,
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<AttachedImage>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Failure {
    pub code: Code,
    pub message: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AttachedImage {
    pub media_type: String,
    /// Base64.
    pub data: String,
}

impl From<&Error> for Failure {
    fn from(error: &Error) -> Self {
        Self { code: error.code, message: error.message() }
    }
}

impl Reply {
    /// For something that was done outside any session.
    pub fn done(text: impl Into<String>, data: Value) -> Self {
        Self { success: true, data, error: None, text: text.into(), images: Vec::new() }
    }

    pub(super) fn mask(&mut self, masks: &Masks) {
        self.text = masks.mask(&self.text);
        masks.mask_within(&mut self.data);
        if let Some(error) = &mut self.error {
            error.message = masks.mask(&error.message);
        }
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        let (failure, text) = (Failure::from(&error), error.to_string());
        Self { success: false, data: Value::Null, error: Some(failure), text, images: Vec::new() }
    }
}

/// Returns the reply, and the name of its screenshot for the journal.
pub async fn compose(
    caller: &Caller,
    place: &QueuePlace,
    spec: Spec,
    arguments: &Value,
    outcome: Outcome<Value>,
    mut parts: ReplyParts,
) -> (Reply, Option<String>) {
    if parts.is_withheld {
        parts.page = None;
    }
    let checked = parts.url();
    let sight = vision::look(caller, place, spec, &mut parts, outcome.error.is_some()).await;
    let mut screenshots: Vec<_> =
        parts.shots.iter().map(|shot| shot.path.display().to_string()).collect();
    let mut recorded = parts.shots.first().and_then(|shot| file_name(&shot.path));
    match sight {
        Sight::Unavailable(reason) => screenshots.push(format!("unavailable ({reason})")),
        Sight::Later(path) => recorded = file_name(&path),
        Sight::Done => {}
    }

    let command = spec.name;
    let text = if caller.style.tools == Toolset::Foxxycode && has_tool(command) {
        match (&outcome.error, foxxycode::action_line(command, arguments, &outcome.data)) {
            (Some(error), _) => foxxycode::error_text(command, arguments, error),
            (None, None) => outcome.text.clone(),
            (None, Some(first_line)) => {
                let mut console = std::mem::take(&mut parts.report.console);
                console.extend(parts.tab().iter().flat_map(|tab| tab.take_console()));
                let url = parts.url();
                foxxycode::action_text(first_line, url, screenshots.into_iter().next(), &console)
            }
        }
    } else {
        text_of(caller, &outcome, &parts, checked, screenshots).await
    };

    let images = parts.shots.iter().map(|shot| AttachedImage {
        media_type: shot.image.format.media_type().into(),
        data: shot.image.base64(),
    });
    let error = outcome.error.as_ref().map(Failure::from);
    (
        Reply {
            success: error.is_none(),
            data: outcome.data,
            error,
            text,
            images: images.collect(),
        },
        recorded,
    )
}

/// `checked` is the address at which the rules were last applied to the page.
async fn text_of(
    caller: &Caller,
    outcome: &Outcome<Value>,
    parts: &ReplyParts,
    checked: Option<String>,
    screenshots: Vec<String>,
) -> String {
    let (session, report) = (&caller.session, &parts.report);
    let refs = &session.refs;
    let error = outcome
        .error
        .as_ref()
        .map(|error| clip(&error.to_string(), LONGEST_ERROR))
        .unwrap_or_default();
    // A read has kept to a budget of its own.
    let (read, own) = if parts.has_read { (&*outcome.text, "") } else { ("", &*outcome.text) };
    let preamble = report.preamble(refs);

    let mut trailing = report.trailing_lines();
    if parts.has_acted && outcome.error.is_none() {
        trailing.splice(..0, report.unchanged_line());
    }
    let screenshots = screenshots.iter().map(|path| format!("screenshot: {path}"));
    let trailing =
        lines(lines_within(&trailing, TRAILING_BUDGET).0.iter().cloned().chain(screenshots));

    let used = |texts: &[&str]| texts.iter().map(|part| length(part) + 1).sum::<usize>();
    // Beside a read, the report has what is left of a read's budget.
    let left = READ_BUDGET.saturating_sub(length(read)).max(LEAST_REPORT);
    let room = ACTION_BUDGET.min(left).saturating_sub(used(&[&preamble, &error, &trailing]));

    // The outcome matters more than a long account of what was done.
    let changes = [report.leading_lines(refs), report.changes.lines(refs)].concat();
    let reserved = length(&changes.join("\n")).min(room * 2 / 3);
    let own: Vec<_> = own.lines().map(String::from).collect();
    let show = |all, room| session.cursors.show_lines(all, room, parts.is_secret);
    let own = show(&own, room.saturating_sub(reserved + 1));
    let changes = show(&changes, room.saturating_sub(length(&own) + 1));
    let body = lines([own, changes]);

    let view = match report.view {
        Some(view) => {
            let budget = if view == View::NewPage { NEW_PAGE_BUDGET } else { ACTION_BUDGET };
            let room =
                budget.min(left).saturating_sub(used(&[&preamble, &error, &body, &trailing]));
            let view = timeout(TIME_FOR_A_VIEW, view_of(caller, parts, view, room)).await;
            let is_checked =
                checked.zip(parts.url()).is_none_or(|(then, now)| is_ruled_alike(&then, &now));
            match view {
                Ok(Ok(view)) if is_checked => view,
                Ok(Err(error)) if error.code != Code::PageChanged => {
                    format!(
                        "not shown: the page, since {}; take a snapshot",
                        one_line(&clip(&error.cause, 200))
                    )
                }
                _ => "not shown: the page is changing; take a snapshot".into(),
            }
        }
        None => String::new(),
    };
    lines([&*preamble, &error, read, &body, &trailing, &view])
}

async fn view_of(caller: &Caller, parts: &ReplyParts, view: View, budget: usize) -> Result<String> {
    let titled = |title: &str| format!("page {}", quote(&clip(title, 120)));
    let (heading, reading) = match &parts.page {
        Some(OpenPage::Engine(page)) => {
            let (title, reading) =
                engine::view(&page.tab, view, !parts.report.is_same_page, budget).await?;
            (title.as_deref().map_or("on the screen:".into(), titled), reading)
        }
        Some(page) => {
            let (identity, reading) = page.driver().snapshot(None, budget).await?;
            (titled(&identity.title), reading)
        }
        None => return Ok(String::new()),
    };
    let room = budget.saturating_sub(length(&heading) + 1);
    Ok(lines([heading, caller.session.cursors.show(reading, room).await?.text]))
}

pub fn file_name(path: &Path) -> Option<String> {
    Some(path.file_name()?.to_string_lossy().into_owned())
}

//! Replies in FoxxyCode's words.

use serde_json::Value;

use crate::{
    base::error::{Code, Error},
    report::{
        ConsoleEntry, READ_BUDGET,
        text::{clip, length, lines, one_line, quote},
    },
};

const MOST_CONSOLE_ENTRIES: usize = 200;

/// The first line of a reply that goes on with the URL, a screenshot and the console.
/// The other tools reply as ours do.
pub fn action_line(command: &str, arguments: &Value, data: &Value) -> Option<String> {
    let argument = |name| argument(arguments, name);
    Some(match command {
        "navigate" => format!("navigated to {}", argument("url")),
        "click" => format!("clicked {}", argument("selector")),
        "fill" => format!("filled {}", argument("selector")),
        "hover" => format!("hovered {}", argument("selector")),
        "scroll" if argument("selector").is_empty() => {
            format!("scrolled to ({},{})", data["x"], data["y"])
        }
        "scroll" => format!("scrolled to {}", argument("selector")),
        "screenshot" => "captured screenshot".into(),
        _ => return None,
    })
}

pub fn action_text(
    first_line: String,
    url: Option<String>,
    screenshot: Option<String>,
    console: &[ConsoleEntry],
) -> String {
    let url = url.map(|url| format!("url: {}", one_line(&clip(&url, 2000))));
    let screenshot = screenshot.map(|path| format!("screenshot: {path}"));
    let head = lines([Some(first_line), url, screenshot].into_iter().flatten());

    let mut left = READ_BUDGET.saturating_sub(length(&head) + "\nconsole:".len());
    let newest = console.iter().rev().take(MOST_CONSOLE_ENTRIES);
    let entries = newest.map(|entry| format!("  [{}] {}", entry.r#type, one_line(&entry.text)));
    let mut entries: Vec<_> = entries
        .take_while(|line| {
            left.checked_sub(length(line) + 1).inspect(|less| left = *less).is_some()
        })
        .collect();
    entries.extend((!entries.is_empty()).then(|| "console:".into()));
    lines(std::iter::once(head).chain(entries.into_iter().rev()))
}

pub fn error_text(command: &str, arguments: &Value, error: &Error) -> String {
    let selector =
        arguments["selector"].as_str().map(|selector| quote(&clip(selector.trim(), 300)));
    let cause = match error.code {
        Code::NotFound => "element not found",
        _ => &error.cause,
    };
    let text = match (error.code, command, selector) {
        (Code::BadArgument | Code::BadUrl, ..) => cause.to_owned(),
        (Code::Denied, ..) => "permission denied by user".into(),
        (Code::Blocked | Code::Unanswered, ..) => error.message(),
        (Code::NoBrowser | Code::LaunchFailed | Code::LaunchForbidden, ..) => {
            format!("launch browser: {}", error.message())
        }
        (_, "navigate", _) => format!("navigate {}: {cause}", argument(arguments, "url")),
        (.., Some(selector)) => format!("{command} {selector}: {cause}"),
        _ => format!("{command}: {cause}"),
    };
    format!("error: {text}")
}

fn argument(arguments: &Value, name: &str) -> String {
    one_line(&clip(arguments[name].as_str().unwrap_or_default().trim(), 2000))
}

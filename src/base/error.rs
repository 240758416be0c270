//! One error type: a stable code, the cause, and the next step.

use std::{fmt, io, path::Path};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Programs match on these, so a code is never renamed. Their comments go into the manual.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    /// An argument or option is missing, unknown, or of the wrong kind.
    BadArgument,
    /// There is no command of that name.
    UnknownCommand,
    /// `config.yaml`, `SKILL.md` or an environment variable cannot be understood.
    BadConfig,
    /// A flow's file cannot be read, or has a fault. The message names its line.
    BadFlow,
    /// The selector cannot be parsed.
    BadSelector,
    /// The URL is not an http or https address without a user name, or is the hub's own.
    BadUrl,
    /// The cursor is unknown or too old, or its page has gone.
    BadCursor,
    /// No browser is installed where Pilotfish looks.
    NoBrowser,
    /// The settings or the build forbid starting a browser.
    LaunchForbidden,
    /// The browser did not start, or a grid gave none. The message has what it said.
    LaunchFailed,
    /// The browser ended during the command. The next command starts it again.
    BrowserGone,
    /// The session's extension is not connected, or its remote browser cannot be reached.
    NotConnected,
    /// No connected browser fits the choice.
    UnknownBrowser,
    /// Several connected browsers fit, and none was chosen.
    AmbiguousBrowser,
    /// The link to the extension, or its debugger, broke. The command was not sent again.
    LinkLost,
    /// The command needs the debugger, which is turned off or was refused.
    DebuggerRefused,
    /// The user stopped the session. `pilotfish resume` lets it go on.
    Stopped,
    /// The user has paused the session, and did not resume it in time.
    Paused,
    /// A pattern, a host rule, the upload folders or a secret's origin forbid it.
    Blocked,
    /// The user said no.
    Denied,
    /// It needs the user's answer, and nobody was there to ask or answered in time.
    Unanswered,
    /// The session has host rules, and its browser cannot hold them.
    HostRulesUnsupported,
    /// No secret of that name is stored.
    UnknownSecret,
    /// The executable of a tool in `SKILL.md` did not run, failed, or printed no JSON.
    ToolFailed,
    /// The page could not be loaded.
    NavigationFailed,
    /// Nothing matches the selector.
    NotFound,
    /// The name fits several controls equally.
    Ambiguous,
    /// The ref's element is gone, has become something else, or is in another page or tab.
    StaleRef,
    /// The target is not visible.
    Hidden,
    /// The target is disabled.
    Disabled,
    /// The field is read-only.
    ReadOnly,
    /// The target did not hold still.
    Moving,
    /// Something else lies over the target.
    Covered,
    /// No scrolling brings the target under the pointer, or it takes no input.
    Unreachable,
    /// Input was sent, but the page did not receive it.
    NotDelivered,
    /// The target does not take a value.
    NotAField,
    /// The field has no such option.
    UnknownOption,
    /// The value does not have the form that a date, time, colour or range takes.
    BadValue,
    /// The value was entered, but the field holds something else.
    ValueDiffers,
    /// A flow's step had another outcome than the flow expects.
    OtherOutcome,
    /// A dialog blocks the page until it is answered.
    DialogOpen,
    /// There is no dialog to answer.
    NoDialog,
    /// There is no tab with that id, or it is another session's.
    UnknownTab,
    /// There is no window with that id, or it holds another session's tabs.
    UnknownWindow,
    /// The download did not start, or broke off.
    DownloadFailed,
    /// A file to upload cannot be read, is too large, or is one of Pilotfish's own.
    BadFile,
    /// The tab closed during the command.
    TabClosed,
    /// The tab's process crashed.
    TabCrashed,
    /// The page was replaced during the command.
    PageChanged,
    /// The script threw an exception or did not parse.
    ScriptError,
    /// A request, a result, a page, or the number of tabs or sessions is past one of the [limits](limits.md).
    OverLimit,
    /// The deadline passed.
    Timeout,
    /// The caller cancelled the command.
    Cancelled,
    /// A file in the home folder cannot be read or written.
    Storage,
    /// The hub cannot be started or reached.
    HubUnavailable,
    /// An HTTP request lacks the token.
    Unauthorized,
    /// An HTTP request has a web `Origin` or a foreign `Host`, or lacks the user key.
    Forbidden,
    /// The browser refused a request or gave an answer that makes no sense.
    BrowserError,
}

impl Code {
    /// Whether the user, or a rule of theirs, stood in the way.
    pub fn is_refusal(self) -> bool {
        use Code::*;
        matches!(
            self,
            BadUrl | Stopped | Paused | Blocked | Denied | Unanswered | HostRulesUnsupported
        )
    }

    /// Whether the caller is told to call again, since the user may still come.
    pub fn awaits_user(self) -> bool {
        matches!(self, Code::Unanswered | Code::Paused)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Debug, Clone, thiserror::Error)]
#[error("error {code}: {}", self.message())]
pub struct Error {
    pub code: Code,
    /// How far the action got, such as "not clicked".
    pub progress: Option<String>,
    pub cause: String,
    pub next_step: Option<String>,
}

impl Error {
    pub fn new(code: Code, cause: impl Into<String>) -> Self {
        Self { code, progress: None, cause: cause.into(), next_step: None }
    }

    pub fn next_step(mut self, next_step: impl Into<String>) -> Self {
        self.next_step = Some(next_step.into());
        self
    }

    pub fn progress(mut self, progress: impl Into<String>) -> Self {
        self.progress = Some(progress.into());
        self
    }

    /// For `map_err` on an action: where an obstacle stopped it, says that it was not done.
    pub fn not(done: &str) -> impl FnOnce(Self) -> Self {
        use Code::*;
        move |error| match error.code {
            _ if error.progress.is_some() => error,
            NotFound | Ambiguous | StaleRef | Hidden | Disabled | ReadOnly | Moving | Covered
            | Unreachable | NotAField | UnknownOption | BadValue | Blocked | UnknownSecret => {
                error.progress(format!("not {done}"))
            }
            _ => error,
        }
    }

    /// For `map_err` on a file operation.
    pub fn storage(doing: &str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| {
            Self::new(Code::Storage, format!("cannot {doing} {}: {cause}", path.display()))
                .next_step("Check the folder's permissions and free space, or set PILOTFISH_HOME.")
        }
    }

    pub fn message(&self) -> String {
        let progress = self.progress.as_ref().map(|progress| format!("{progress}. "));
        let gap = match self.cause.chars().last() {
            _ if self.cause.contains('\n') => "\n",
            Some('.' | '?') => " ",
            _ => ". ",
        };
        let next_step = self.next_step.as_ref().map(|next_step| format!("{gap}{next_step}"));
        [progress.unwrap_or_default(), self.cause.clone(), next_step.unwrap_or_default()].concat()
    }
}

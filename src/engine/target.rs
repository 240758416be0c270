//! From a selector to an element that input can reach, or to the reason why there is none.

use std::time::Duration;

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until};

use super::{Page, Point, runtime::Runtime, tab::page_changed};
use crate::{
    error::{Code, Error, Result},
    report::{
        Node, Refs, ref_of_closed_page, stale_ref,
        text::{clip, quote},
    },
};

const FIRST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(100);

/// An element in some frame.
#[derive(Clone)]
pub struct Target {
    pub(super) runtime: Runtime,
    pub(super) id: u32,
    pub node: Node,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Purpose {
    Point,
    Press,
    Edit,
}

/// What a selector finds in one frame.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Matches {
    invalid: Option<String>,
    retired: Option<Retired>,
    pub visible: bool,
    fit: u8,
    is_choice: bool,
    count: usize,
    pub candidates: Vec<Node>,
}

#[derive(Deserialize)]
struct Retired {
    was: Node,
    removed: bool,
}

#[derive(Deserialize)]
struct Aim {
    point: Option<Point>,
    /// What a press would load in a new tab.
    opens: Option<String>,
    #[serde(default)]
    obstacle: String,
    cover: Option<Node>,
    #[serde(default)]
    controls: Vec<Node>,
}

impl Target {
    pub(super) fn new(runtime: Runtime, node: Node) -> Result<Self> {
        let id = node.handle.ok_or_else(page_changed)?.id;
        Ok(Self { runtime, id, node: Node { place: None, ..node } })
    }

    /// Another element of the same frame.
    pub(super) fn beside(&self, node: Node) -> Result<Self> {
        Self::new(self.runtime.clone(), node)
    }

    /// Calls a runtime function with this element and then the items of `arguments`.
    pub(super) async fn call<T: DeserializeOwned>(
        &self,
        function: &str,
        arguments: Value,
    ) -> Result<T> {
        let rest = arguments.as_array().into_iter().flatten().cloned();
        self.runtime.call(function, std::iter::once(self.id.into()).chain(rest).collect()).await
    }
}

impl Page {
    /// The visible element that a selector names, waited for.
    pub async fn locate(&self, selector: &str) -> Result<Target> {
        self.keep_trying(|| self.locate_now(selector)).await
    }

    /// Tries again while the obstacle is one that may pass, then reports the last.
    pub(super) async fn keep_trying<T, F>(&self, attempt: impl Fn() -> F) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        use Code::*;
        let give_up_at = self.within(self.limits.patience);
        let mut pause = FIRST_PAUSE;
        loop {
            let outcome = attempt().await;
            let may_pass = outcome.as_ref().is_err_and(|error| {
                matches!(
                    error.code,
                    NotFound
                        | Hidden
                        | Disabled
                        | ReadOnly
                        | Moving
                        | Covered
                        | Unreachable
                        | PageChanged
                )
            });
            if !may_pass || Instant::now() >= give_up_at {
                return outcome;
            }
            sleep_until(give_up_at.min(Instant::now() + pause)).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    /// The visible element that a selector names.
    pub async fn locate_now(&self, selector: &str) -> Result<Target> {
        let (target, is_visible) = self.identify(selector).await?;
        if is_visible { Ok(target) } else { Err(self.obstacle("hidden", &target)) }
    }

    /// The element that a selector names, which may be hidden.
    pub(super) async fn locate_any(&self, selector: &str) -> Result<Target> {
        Ok(self.identify(selector).await?.0)
    }

    async fn identify(&self, selector: &str) -> Result<(Target, bool)> {
        let (runtime, matches) = self.matches(selector).await?;
        let Some(first) = matches.candidates.first() else {
            return Err(Error::new(
                Code::NotFound,
                format!("element not found: {}", clip(selector, 200)),
            )
            .next_step(
                "browser_find searches the page by text, and browser_snapshot lists its refs.",
            ));
        };
        if matches.visible && matches.is_choice && matches.count > 1 {
            let listed = self.labels(&matches.candidates);
            let cause =
                format!("{} fits {} elements: {listed}", clip(selector, 200), matches.count);
            return Err(
                Error::new(Code::Ambiguous, cause).next_step("Use the ref of the one you mean.")
            );
        }
        Ok((Target::new(runtime, first.clone())?, matches.visible))
    }

    /// The best matches over all frames, and the frame of the first.
    pub(super) async fn matches(&self, selector: &str) -> Result<(Runtime, Matches)> {
        if let Some(number) = Refs::parse(selector) {
            return self.follow_ref(number).await;
        }
        let main = self.main().await?;
        let matches: Matches = main.call("matchSelector", json!([selector])).await?;
        if let Some(fault) = matches.invalid {
            let cause =
                format!("selector syntax is incorrect: {}: {fault}", quote(&clip(selector, 200)));
            return Err(Error::new(Code::BadSelector, cause).next_step(
                r#"Use a ref (@e12), text=Save, label=Email, role=button[name="Save"] or CSS."#,
            ));
        }
        let mut best = (main, matches);
        let rank = |matches: &Matches| (matches.visible, matches.count > 0, matches.fit);
        if rank(&best.1) == (true, true, 2) && !best.1.is_choice {
            return Ok(best);
        }
        let frames = Runtime::of_shown_frames(&self.tab).await?;
        for (frame, mut found) in
            Runtime::call_each(&frames[1..], "matchSelector", json!([selector])).await
        {
            if rank(&found) > rank(&best.1) {
                best = (frame, found);
            } else if rank(&found) == rank(&best.1) && found.is_choice {
                if best.1.is_choice {
                    best.1.count += found.count;
                    best.1.candidates.append(&mut found.candidates);
                } else {
                    best = (frame, found);
                }
            }
        }
        Ok(best)
    }

    async fn follow_ref(&self, number: u64) -> Result<(Runtime, Matches)> {
        let stale = |cause| stale_ref(number, cause);
        let handle = self.refs.resolve(number, self.tab.id)?;
        // A tab that was attached anew has no worlds until they are asked for.
        if Runtime::of_document(&self.tab, handle.document).is_none() {
            Runtime::of_shown_frames(&self.tab).await?;
        }
        let runtime = Runtime::of_document(&self.tab, handle.document)
            .ok_or_else(|| ref_of_closed_page(number))?;
        let matches: Matches = runtime.call("matchRef", json!([handle.id])).await?;
        let Some(Retired { was, removed }) = &matches.retired else {
            return Ok((runtime, matches));
        };

        let (was, now) = (was.label(&self.refs), self.labels(&matches.candidates));
        Err(match (removed, now.is_empty()) {
            (true, true) => stale(format!("was {was}, which is no longer on the page")),
            (true, false) => stale(format!("was {was}, which is gone. Like it: {now}")),
            (false, _) => stale(format!("was {was}, and that element is now {now}"))
                .next_step("Use the new ref if it is what you mean."),
        })
    }

    /// Scrolls to the target, and finds where in the tab's viewport nothing covers it.
    pub(super) async fn aim(&self, target: &Target, purpose: Purpose) -> Result<Point> {
        let mut aim: Aim = target.call("aimAt", json!([purpose])).await?;
        if self.clear_new_tab(aim.opens.as_deref()).await? {
            aim = target.call("aimAt", json!([purpose])).await?;
        }
        let mut frame = target.runtime.clone();
        while let Some(point) = aim.point {
            let Some(parent) = frame.parent().await? else { return Ok(point) };
            aim = parent.call("aimThroughFrame", json!([frame.world.frame_id, point])).await?;
            frame = parent;
        }
        let Some(cover) = aim.cover else { return Err(self.obstacle(&aim.obstacle, target)) };
        let is_control = matches!(&*cover.role, "link" | "button" | "clickable");
        let advice = if is_control {
            "A click there would be a click on that."
        } else {
            "Close that, or wait for it to go."
        };
        let cover = Node { handle: cover.handle.filter(|_| is_control), ..cover }.label(&self.refs);
        let cause = format!("{} is behind {cover}", target.node.label(&self.refs));
        Err(match aim.controls.is_empty() {
            true => Error::new(Code::Covered, cause).next_step(advice),
            false => Error::new(Code::Covered, format!("{cause}: {}", self.labels(&aim.controls))),
        })
    }

    /// A new tab sends its first request before we can hold it, so its address is decided on
    /// first. Returns whether that took a decision.
    async fn clear_new_tab(&self, address: Option<&str>) -> Result<bool> {
        let Some(is_released) = address.and_then(|url| self.tab.hold(url)) else {
            return Ok(false);
        };
        match is_released.await {
            true => Ok(true),
            false => Err(Error::new(Code::Blocked, "it opens a page that is refused")),
        }
    }

    /// The same, for sending this form, or else for working what has the focus.
    pub(super) async fn clear_submission(&self, form: Option<&Target>) -> Result<()> {
        if self.tab.checkpoint.lock().is_none() {
            return Ok(());
        }
        let address = self.if_responsive(async {
            match form {
                Some(form) => form.call("newTabAddressFrom", json!([])).await,
                None => self.focused_frame().await?.call("newTabAddressFrom", json!([null])).await,
            }
        });
        let address: Option<String> = address.await.flatten();
        self.clear_new_tab(address.as_deref()).await.map(drop)
    }

    pub(super) fn obstacle(&self, obstacle: &str, target: &Target) -> Error {
        let (code, state, next_step) = match obstacle {
            "gone" => {
                (Code::NotFound, "has left the page", "Take a snapshot to see what is there now.")
            }
            "hidden" if target.node.role == "option" => {
                (Code::Hidden, "is not visible", "browser_select on its field chooses it.")
            }
            "hidden" => {
                (Code::Hidden, "is not visible", "Open the menu, tab or section that holds it.")
            }
            "disabled" => (Code::Disabled, "is disabled", "Look for what the page wants first."),
            "readonly" => (Code::ReadOnly, "is read-only", "If it opens a picker, click it."),
            "moving" => (Code::Moving, "does not hold still", "Wait for the page to calm down."),
            _ => (
                Code::Unreachable,
                "takes no input where it is",
                "A screenshot shows what is there.",
            ),
        };
        Error::new(code, format!("{} {state}", target.node.label(&self.refs))).next_step(next_step)
    }

    fn labels(&self, nodes: &[Node]) -> String {
        let labels: Vec<_> = nodes.iter().take(8).map(|node| node.label(&self.refs)).collect();
        labels.join(", ")
    }
}

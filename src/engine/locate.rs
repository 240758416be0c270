//! From a selector to an element, or to the reason why there is none.

use std::{sync::Arc, time::Duration};

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until};

use super::{
    flow_targets::{is_target, match_in, match_target, note_sighting},
    frames::{call_each, link_children, shown_frames},
    page::Page,
    runtime::Runtime,
    tab::Tab,
    target::Target,
};
use crate::{
    base::error::{Code, Error, Result},
    report::{
        Node, Refs, ref_of_closed_page, stale_ref,
        text::{clip, quote},
    },
};

const FIRST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(100);

/// What a selector finds in one frame.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Matches {
    invalid: Option<String>,
    retired: Option<Retired>,
    pub visible: bool,
    fit: u8,
    is_choice: bool,
    count: usize,
    pub candidates: Vec<Node>,
    /// What is there in place of a flow's target.
    near: Vec<Node>,
    /// The first candidate, as a flow would describe it.
    sighting: Option<Value>,
}

#[derive(Deserialize)]
struct Retired {
    was: Node,
    removed: bool,
}

/// The visible element that a selector names, waited for.
pub async fn locate(page: &Page, selector: &str) -> Result<Target> {
    keep_trying(page, || locate_now(page, selector)).await
}

/// Tries again while the obstacle is one that may pass, then reports the last.
pub async fn keep_trying<T, F>(page: &Page, attempt: impl Fn() -> F) -> Result<T>
where
    F: Future<Output = Result<T>>,
{
    use Code::*;
    let give_up_at = page.within(page.limits.patience());
    let mut pause = FIRST_PAUSE;
    loop {
        let outcome = Box::pin(attempt()).await;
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
pub async fn locate_now(page: &Page, selector: &str) -> Result<Target> {
    let (target, is_visible) = identify(page, selector).await?;
    if is_visible { Ok(target) } else { Err(obstacle(page, "hidden", &target)) }
}

/// The element that a selector names, which may be hidden.
pub async fn locate_any(page: &Page, selector: &str) -> Result<Target> {
    Ok(identify(page, selector).await?.0)
}

async fn identify(page: &Page, selector: &str) -> Result<(Target, bool)> {
    let (runtime, matches) = matches(page, selector).await?;
    if is_target(selector) && matches.count != 1 {
        return Err(no_single_target(page, &matches));
    }
    let Some(first) = matches.candidates.first() else {
        return Err(Error::new(
            Code::NotFound,
            format!("element not found: {}", clip(selector, 200)),
        )
        .next_step(match reads_as_words(selector) {
            true => {
                format!("That was taken for CSS. For the words, use text={}.", clip(selector, 80))
            }
            false => "browser_find searches the page by text, and browser_snapshot lists its refs."
                .into(),
        }));
    };
    if matches.visible && matches.is_choice && matches.count > 1 {
        let listed = labels(page, &matches.candidates);
        let cause = format!("{} fits {} elements: {listed}", clip(selector, 200), matches.count);
        return Err(
            Error::new(Code::Ambiguous, cause).next_step("Use the ref of the one you mean.")
        );
    }
    page.first_found.get_or_init(|| first.clone());
    Ok((Target::new(runtime, first.clone())?, matches.visible))
}

fn no_single_target(
    page: &Page,
    Matches { count, candidates, near, visible, .. }: &Matches,
) -> Error {
    match (count, labels(page, near)) {
        (0, near) if near.is_empty() => Error::new(Code::NotFound, "Nothing fits its target"),
        (0, near) => {
            Error::new(Code::NotFound, format!("Nothing fits its target. The page has {near}"))
        }
        (count, _) => {
            let cause = format!("Its target fits {count} elements: {}", labels(page, candidates));
            Error::new(if *visible { Code::Ambiguous } else { Code::Hidden }, cause)
        }
    }
}

/// The element that a selector would act on now, if it is plain which.
pub async fn describe(page: &Page, selector: &str) -> Option<Node> {
    identify(page, selector).await.ok().and(page.first_found())
}

fn reads_as_words(selector: &str) -> bool {
    selector.starts_with(char::is_uppercase)
        && selector.chars().all(|c| c.is_alphabetic() || c == ' ')
}

/// The best matches over all frames, and the frame of the first.
pub async fn matches(page: &Page, selector: &str) -> Result<(Runtime, Matches)> {
    let (runtime, mut matches) = match Refs::parse(selector) {
        Some(number) => follow_ref(page, selector, number).await?,
        None if is_target(selector) => target_matches(page, selector).await?,
        None => selector_matches(page, selector).await?,
    };
    if let Some(first) = matches.candidates.first() {
        Box::pin(note_sighting(page, selector, (&runtime, first), matches.sighting.take())).await;
    }
    Ok((runtime, matches))
}

async fn target_matches(page: &Page, selector: &str) -> Result<(Runtime, Matches)> {
    let mut all = (page.main().await?, Matches::default());
    for (frame, mut found) in match_target::<Matches>(page, selector).await? {
        if let Some(fault) = found.invalid {
            return Err(Error::new(Code::BadSelector, format!("the target is wrong: {fault}")));
        }
        if all.1.count == 0 {
            all.0 = frame;
        }
        all.1.count += found.count;
        all.1.visible |= found.visible;
        all.1.candidates.append(&mut found.candidates);
        all.1.near.append(&mut found.near);
    }
    Ok(all)
}

async fn selector_matches(page: &Page, selector: &str) -> Result<(Runtime, Matches)> {
    let main = page.main().await?;
    let matches: Matches = match_in(page, &main, selector, None).await?;
    if let Some(fault) = matches.invalid {
        let cause =
            format!("selector syntax is incorrect: {}: {fault}", quote(&clip(selector, 200)));
        return Err(Error::new(Code::BadSelector, cause).next_step(
            r#"Use a ref (@e12), text=Save, label=Email, role=button[name="Save"], CSS or XPath."#,
        ));
    }
    let mut best = (main, matches);
    let rank = |matches: &Matches| (matches.visible, matches.count > 0, matches.fit);
    if rank(&best.1) == (true, true, 2) && !best.1.is_choice {
        return Ok(best);
    }
    let frames = shown_frames(&page.tab).await?;
    for (frame, mut found) in call_each(&frames[1..], "matchSelector", json!([selector])).await? {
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

async fn follow_ref(page: &Page, selector: &str, number: u64) -> Result<(Runtime, Matches)> {
    let stale = |cause| stale_ref(number, cause);
    let handle = page.refs.resolve(number, page.tab.id)?;
    // A tab that was attached anew has no worlds until they are asked for.
    if Runtime::of_document(&page.tab, handle.document).is_none() {
        shown_frames(&page.tab).await?;
    }
    let runtime = Runtime::of_document(&page.tab, handle.document)
        .ok_or_else(|| ref_of_closed_page(number))?;
    let matches: Matches = match_in(page, &runtime, selector, Some(handle.id)).await?;
    let Some(Retired { was, removed }) = &matches.retired else {
        return Ok((runtime, matches));
    };

    let (was, now) = (was.label(&page.refs), labels(page, &matches.candidates));
    Err(match (removed, now.is_empty()) {
        (true, true) => stale(format!("was {was}, which is no longer on the page")),
        (true, false) => stale(format!("was {was}, which is gone. Like it: {now}")),
        (false, _) => stale(format!("was {was}, and that element is now {now}"))
            .next_step("Use the new ref if it is what you mean."),
    })
}

pub fn obstacle(page: &Page, obstacle: &str, target: &Target) -> Error {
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
        _ => (Code::Unreachable, "takes no input where it is", "A screenshot shows what is there."),
    };
    Error::new(code, format!("{} {state}", target.node.label(&page.refs))).next_step(next_step)
}

pub fn labels(page: &Page, nodes: &[Node]) -> String {
    let labels: Vec<_> = nodes.iter().take(8).map(|node| node.label(&page.refs)).collect();
    labels.join(", ")
}

/// The frame and element that a read keeps to. An `iframe` stands for its page.
pub async fn inside(page: &Page, scope: Option<Target>) -> Result<(Runtime, Option<u32>)> {
    Ok(match scope {
        Some(Target { runtime, node: Node { frame: Some(frame_id), .. }, .. }) => {
            (runtime.child(&frame_id).await?, None)
        }
        Some(target) => (target.runtime, Some(target.id)),
        None => (page.main().await?, None),
    })
}

pub async fn focused_frame(tab: &Arc<Tab>) -> Result<Runtime> {
    let mut frame = Runtime::of_main_frame(tab).await?;
    loop {
        link_children(&frame).await?;
        match frame.call::<Option<String>>("focusedFrameId", json!([])).await? {
            Some(inner) => frame = frame.child(&inner).await?,
            None => return Ok(frame),
        }
    }
}

/// A read does not wait for its element: what is not there is an answer too.
pub async fn scope_of(page: &Page, selector: Option<&str>) -> Result<Option<Target>> {
    match selector {
        Some(selector) => locate_now(page, selector).await.map(Some),
        None => Ok(None),
    }
}

//! The two ends of an action: noting the page before it, and undoing what it switched on.

use std::time::Duration;

use futures_util::future::try_join;
use serde::Deserialize;
use serde_json::json;
use tokio::time::timeout;

use super::{
    frames::{call_each, shown_frames},
    input::release_leftovers,
    page::{ChooserHeld, Page, Settling},
    runtime::Runtime,
    target::Target,
};
use crate::{
    base::error::Result,
    cdp::{CdpSession, protocol::SetInterceptFileChooser},
    report::changes::{Changes, Difference},
};

/// A page that is slow to take a release gets it before the next command's input all the same.
const TIME_TO_TIDY: Duration = Duration::from_secs(2);

/// Takes the "before" of an action. Call it just before input is sent; only the first call of a
/// command counts.
pub async fn begin(page: &Page, settling: Settling) -> Result<()> {
    if page.has_acted() {
        return Ok(());
    }
    if settling == Settling::AfterInput {
        await_paint(page).await?;
    }
    let frames = shown_frames(&page.tab).await?;
    let (held, late) =
        (hold_file_chooser(page, &page.tab.session), changes_in(&frames, "beginAction"));
    let ((), late) = try_join(held, late).await?;
    note_begun(page, settling, late)
}

/// What the runtime answers when a call of another purpose has also begun the action.
#[derive(Deserialize)]
pub struct Begun {
    late: Option<Difference>,
}

/// Whether a call into this frame can take all of an action's "before".
pub fn may_begin_in(page: &Page, frame: &Runtime) -> bool {
    let is_only_frame = frame.is_main()
        && page.tab.state.borrow().frames.children_of(&frame.world.frame_id).is_empty();
    is_only_frame && !page.has_acted() && is_painted(page)
}

/// Runs a call that may begin the action. `begun` takes the proof of that from its answer.
pub async fn begin_with<T>(
    page: &Page,
    call: impl Future<Output = Result<T>>,
    begun: impl FnOnce(&mut T) -> Option<Begun>,
) -> Result<T> {
    let (mut answer, ()) = try_join(call, hold_file_chooser(page, &page.tab.session)).await?;
    if let Some(Begun { late }) = begun(&mut answer) {
        let mut changes = Changes::default();
        late.into_iter().for_each(|each| changes.add(each));
        note_begun(page, Settling::AfterInput, changes)?;
    }
    Ok(answer)
}

fn note_begun(page: &Page, settling: Settling, late: Changes) -> Result<()> {
    page.tab.check_unblocked()?;
    page.limits.check_page(&page.tab.url())?;
    page.start_watching(settling, late);
    Ok(())
}

pub async fn begin_on(page: &Page, target: &Target) -> Result<()> {
    begin(page, Settling::AfterInput).await?;
    let frame = (!target.runtime.is_main()).then(|| target.runtime.clone());
    page.amend(|action| action.frame = frame);
    hold_file_chooser(page, &target.runtime.world.session).await
}

/// Only for the command: between commands, the tab may be the user's to work in.
async fn hold_file_chooser(page: &Page, session: &CdpSession) -> Result<()> {
    if page.choosers_held.lock().iter().any(|held| held.0 == *session) {
        return Ok(());
    }
    page.choosers_held.lock().push(ChooserHeld(session.clone()));
    // It is awaited, since input takes another way to the page and could overtake it.
    page.tab.unless_blocked(session.acknowledged(SetInterceptFileChooser { enabled: true })).await
}

/// Waits until a new page would not drop input.
pub async fn await_paint(page: &Page) -> Result<()> {
    let document = Some(page.tab.state.borrow().frames.documents);
    if !is_painted(page) {
        page.main().await?.run("untilPainted", json!([])).await?;
        page.tab.state.send_modify(|state| state.painted = document);
    }
    Ok(())
}

fn is_painted(page: &Page) -> bool {
    let state = page.tab.state.borrow();
    page.tab.takes_early_input || state.painted == Some(state.frames.documents)
}

/// What the page did on its own since the last reply.
pub async fn late_changes(page: &Page) -> Result<Changes> {
    let late = async { changes_in(&shown_frames(&page.tab).await?, "lateChanges").await };
    Ok(page.unless_left(late).await?.unwrap_or_default())
}

async fn changes_in(frames: &[Runtime], function: &str) -> Result<Changes> {
    let mut changes = Changes::default();
    for (_, difference) in call_each::<Option<Difference>>(frames, function, json!([])).await? {
        difference.into_iter().for_each(|each| changes.add(each));
    }
    Ok(changes)
}

/// Undoes what the command has switched on or left down. Call it however the command ends.
pub async fn finish(page: &Page, was_cut_short: bool) {
    let tidied = async {
        if was_cut_short && page.has_acted() {
            // The runtime would go on stopping each click that misses the command's target.
            let frame = page.action.lock().as_ref().and_then(|action| action.frame.clone());
            let ended = async {
                let frame = match frame {
                    Some(frame) => frame,
                    None => page.main().await?,
                };
                frame.run("takeDelivery", json!([])).await
            };
            page.unless_left(ended).await?;
        }
        release_leftovers(page).await
    };
    // What stays down is released before the next command, which fails if it cannot be.
    let is_hung = page.tab.state.borrow().is_hung;
    if !is_hung && let Ok(Err(error)) = timeout(TIME_TO_TIDY, tidied).await {
        tracing::debug!(%error.code, "a tab was not tidied");
    }
    page.choosers_held.lock().clear();
    *page.load_guard.lock() = None;
}

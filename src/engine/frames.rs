//! Working in all of a page's visible frames. A fault in the main frame is an error. An inner frame
//! that fails is passed over, and counted so that the reply says so.

use std::{sync::Arc, time::Duration};

use futures_util::future::{join_all, try_join_all};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{errors::is_departure, runtime::Runtime, tab::Tab};
use crate::{
    base::{
        error::{Error, Result},
        limits::MOST_FRAMES,
    },
    cdp::protocol::GetFrameOwner,
};

/// A hung advertisement must not hold up the page around it.
pub const FRAME_PATIENCE: Duration = Duration::from_secs(2);

/// The main frame's runtime, then those of the visible frames, outer ones first.
pub async fn shown_frames(tab: &Arc<Tab>) -> Result<Vec<Runtime>> {
    let mut runtimes = vec![Runtime::of_main_frame(tab).await?];
    let mut next = 0;
    while next < runtimes.len() && runtimes.len() < MOST_FRAMES {
        let parent = &runtimes[next];
        let shown =
            in_any_frame(parent, Box::pin(link_children(parent))).await?.unwrap_or_default();
        let children =
            shown.iter().take(MOST_FRAMES).map(|id| in_frame(tab, Runtime::of_frame(tab, id)));
        runtimes.extend(join_all(children).await.into_iter().flatten());
        next += 1;
    }
    Ok(runtimes)
}

/// Calls a function in each frame at once.
pub async fn call_each<T: DeserializeOwned>(
    runtimes: &[Runtime],
    function: &str,
    arguments: Value,
) -> Result<Vec<(Runtime, T)>> {
    let answers = runtimes.iter().map(async |runtime| {
        let answer = in_any_frame(runtime, runtime.call(function, arguments.clone())).await?;
        Ok::<_, Error>(answer.map(|answer| (runtime.clone(), answer)))
    });
    Ok(try_join_all(answers).await?.into_iter().flatten().collect())
}

/// Tells a runtime which of its elements holds which frame. Returns the frames that are visible.
pub async fn link_children(parent: &Runtime) -> Result<Vec<String>> {
    let children = parent.tab.state.borrow().frames.children_of(&parent.world.frame_id);
    if children.is_empty() {
        return Ok(Vec::new());
    }
    let unlinked: Vec<String> = parent.call("unlinkedFrames", json!([children])).await?;
    let link = async |frame_id: &String| {
        let owner = parent.world.session.call(GetFrameOwner { frame_id: frame_id.clone() });
        let linked = async {
            let owner = parent.tab.unless_blocked(owner).await?.backend_node_id;
            parent.run_with_nodes("linkFrame", json!([frame_id]), &[owner]).await
        };
        // It may have been taken out of the page meanwhile.
        if linked.await.is_err_and(|error| !is_departure(&error)) && parent.tab.has_frame(frame_id)
        {
            note_left_out(&parent.tab);
        }
    };
    join_all(unlinked.iter().map(link)).await;
    parent.call("shownFrames", json!([])).await
}

async fn in_any_frame<T>(
    runtime: &Runtime,
    work: impl Future<Output = Result<T>>,
) -> Result<Option<T>> {
    match runtime.is_main() {
        true => work.await.map(Some),
        false => Ok(in_frame(&runtime.tab, work).await),
    }
}

/// Runs something in an inner frame.
pub async fn in_frame<T>(tab: &Tab, work: impl Future<Output = Result<T>>) -> Option<T> {
    match timeout(FRAME_PATIENCE, work).await {
        Ok(Ok(done)) => return Some(done),
        Ok(Err(error)) if is_departure(&error) => return None,
        Ok(Err(error)) => tracing::debug!(%error.code, "a frame was left out"),
        Err(_) => {}
    }
    note_left_out(tab);
    None
}

pub fn note_left_out(tab: &Tab) {
    tab.state.send_modify(|state| state.frames_left_out += 1);
}

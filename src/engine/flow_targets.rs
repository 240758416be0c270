//! A flow's targets: describing an element for one, and finding it again.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::{
    frames::{call_each, shown_frames},
    page::Page,
    runtime::Runtime,
};
use crate::{
    base::error::{Code, Error, Result},
    report::Node,
};

/// The selector of a flow's step is this, and then its target as JSON.
const PREFIX: &str = "target={";

pub fn is_target(selector: &str) -> bool {
    selector.starts_with(PREFIX)
}

fn parse(selector: &str) -> Result<Map<String, Value>> {
    serde_json::from_str(&selector[PREFIX.len() - 1..])
        .map_err(|cause| Error::new(Code::BadSelector, format!("the target is no JSON: {cause}")))
}

/// How a person is shown a target. Returns `None` for any other selector.
pub fn target_in_words(selector: &str) -> Option<String> {
    let target = parse(Some(selector).filter(|selector| is_target(selector))?).ok()?;
    Some(target.get("words")?.as_str()?.to_owned())
}

/// Whether `Lamp` must not choose the option `Lamp (old)`.
pub fn wants_whole_names(selector: &str) -> bool {
    is_target(selector) && parse(selector).is_ok_and(|target| !target.contains_key("loose"))
}

/// What fits in each frame that the target may be in. Without any such frame, there is no answer.
pub async fn match_target<T: DeserializeOwned>(
    page: &Page,
    selector: &str,
) -> Result<Vec<(Runtime, T)>> {
    let target = parse(selector)?;
    let frames = match target.get("frame") {
        None => vec![page.main().await?],
        Some(name) => {
            let mut all = shown_frames(&page.tab).await?;
            let named = call_each::<Vec<String>>(&all, "framesNamed", json!([name])).await?;
            all.retain(|frame| named.iter().any(|(_, ids)| ids.contains(&frame.world.frame_id)));
            all
        }
    };
    call_each(&frames, "matchTarget", json!([target])).await
}

/// Asks a frame what a ref's id or a selector finds. For a command that is being recorded, the
/// answer also describes the first match.
pub async fn match_in<T: DeserializeOwned>(
    page: &Page,
    frame: &Runtime,
    selector: &str,
    ref_id: Option<u32>,
) -> Result<T> {
    let (matcher, sought) = match ref_id {
        Some(id) => ("matchRef", json!(id)),
        None => ("matchSelector", json!(selector)),
    };
    match page.records_targets.get().filter(|_| !page.sightings.lock().contains_key(selector)) {
        Some(is_read) => frame.call("matchAndDescribe", json!([sought, is_read, selector])).await,
        None => frame.call(matcher, json!([sought])).await,
    }
}

/// Notes what a selector has found, if the command is being recorded. `description` is the one
/// that came with the match.
pub async fn note_sighting(
    page: &Page,
    selector: &str,
    (runtime, node): (&Runtime, &Node),
    description: Option<Value>,
) {
    let (Some(is_read), Some(handle)) = (page.records_targets.get(), node.handle) else { return };
    if page.sightings.lock().get(selector).is_some_and(|seen| seen["key"] == *node.key) {
        return;
    }
    let described = async {
        let mut seen = match description {
            Some(seen) => seen,
            None => runtime.call("describeTarget", json!([handle.id, is_read, selector])).await?,
        };
        if let Some(parent) = runtime.parent().await? {
            let names: Vec<String> =
                parent.call("frameNames", json!([runtime.world.frame_id])).await?;
            seen["frame"] = names.first().cloned().unwrap_or_default().into();
        }
        Ok::<_, Error>(seen)
    };
    // The command does not depend on it. Saving the flow says that this step is left out.
    match described.await {
        Ok(seen) => _ = page.sightings.lock().insert(selector.into(), seen),
        Err(error) => {
            tracing::debug!(%error.code, "a target was not described");
            page.sightings.lock().remove(selector);
        }
    }
}

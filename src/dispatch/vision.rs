//! The screenshot that follows an action.

use std::{path::PathBuf, sync::Arc, time::Duration};

use tokio::time::{sleep, timeout};

use crate::{
    base::{
        error::{Code, Error, Result},
        options::Vision,
    },
    command::{Caller, ReplyParts},
    engine::{self, Area, Tab},
    picture::Image,
    policy::{Effect, Spec},
    session::QueuePlace,
};

const TIME_TO_CAPTURE: Duration = Duration::from_secs(5);
/// Lets the reply go out, and a script's next command come in, before the browser is kept busy.
const TRANSCRIPT_DELAY: Duration = Duration::from_millis(30);

pub enum Sight {
    /// Any screenshot that the reply needs has been parts.
    Done,
    Unavailable(String),
    /// One is to be saved here for the journal, unless the next command comes first.
    Later(PathBuf),
}

pub async fn look(
    caller: &Caller,
    place: &QueuePlace,
    spec: Spec,
    parts: &mut ReplyParts,
    has_failed: bool,
) -> Sight {
    let shows_a_page = spec.effect == Effect::Manages && parts.report.view.is_some();
    let is_wanted = (parts.has_acted || shows_a_page) && !has_failed && parts.shots.is_empty();
    if let Some(page) = parts.page.clone().filter(|page| {
        page.engine().is_none() && is_wanted && caller.style.vision == Vision::Always
    }) {
        let capture =
            timeout(TIME_TO_CAPTURE, page.driver().screenshot(None, false, caller.style.encoding))
                .await;
        return attach(
            caller,
            parts,
            capture.unwrap_or_else(|_| Err(not_drawing())).map(|(capture, _)| capture.whole),
        );
    }
    let Some(tab) = parts.tab().cloned().filter(|_| is_wanted) else { return Sight::Done };
    match caller.style.vision {
        Vision::Off => Sight::Done,
        Vision::Auto if !parts.report.nothing_changed() => {
            let path = caller.session.assets.new_path(caller.style.encoding.format.extension());
            let next_command = place.next_command_in(tab.id);
            let saved = save_for_transcript(caller.clone(), tab, path.clone());
            tokio::spawn(async {
                tokio::select! {
                    biased;
                    () = next_command => {}
                    () = saved => {}
                }
            });
            Sight::Later(path)
        }
        Vision::Auto | Vision::Always => {
            attach(caller, parts, capture(caller, &tab, Area::Viewport).await)
        }
    }
}

fn attach(caller: &Caller, parts: &mut ReplyParts, image: Result<Image>) -> Sight {
    match image.and_then(|image| caller.save(image)) {
        Ok(shot) => {
            parts.shots.push(shot);
            Sight::Done
        }
        Err(error) => Sight::Unavailable(error.cause),
    }
}

fn not_drawing() -> Error {
    Error::new(Code::Timeout, "the page is not drawing")
}

async fn save_for_transcript(caller: Caller, tab: Arc<Tab>, path: PathBuf) {
    sleep(TRANSCRIPT_DELAY).await;
    if let Ok(image) = capture(&caller, &tab, Area::Screen).await
        && let Err(error) = caller.session.assets.write(&path, &image.bytes)
    {
        tracing::warn!(%error, "a screenshot for the journal was not saved");
    }
}

async fn capture(caller: &Caller, tab: &Arc<Tab>, area: Area) -> Result<Image> {
    tab.check_unblocked()?;
    if !tab.is_responsive() {
        return Err(not_drawing());
    }
    let capture = timeout(TIME_TO_CAPTURE, engine::capture(tab, area, caller.style.encoding));
    Ok(capture.await.map_err(|_| not_drawing())??.whole)
}

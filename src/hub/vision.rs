//! The screenshot that follows an action.

use std::{path::PathBuf, sync::Arc, time::Duration};

use tokio::time::{sleep, timeout};

use crate::{
    commands::{Caller, Effect, Entry, Gathered},
    engine::{Area, Tab},
    error::{Code, Error, Result},
    options::Vision,
    picture::Image,
};

const TIME_TO_CAPTURE: Duration = Duration::from_secs(5);
/// Lets the reply go out, and a script's next command come in, before the browser is kept busy.
const TRANSCRIPT_DELAY: Duration = Duration::from_millis(30);

pub enum Sight {
    /// Any screenshot that the reply needs has been gathered.
    Done,
    Unavailable(String),
    /// One is to be saved here for the journal, unless the next command comes first.
    Later(PathBuf),
}

pub async fn look(
    caller: &Caller,
    entry: &Entry,
    gathered: &mut Gathered,
    has_failed: bool,
) -> Sight {
    let shows_a_page = entry.spec.effect == Effect::Manages && gathered.report.view.is_some();
    let is_wanted =
        (gathered.has_acted || shows_a_page) && !has_failed && gathered.shots.is_empty();
    if let Some(page) =
        gathered.wire_page.clone().filter(|_| is_wanted && caller.vision == Vision::Always)
    {
        let capture = timeout(TIME_TO_CAPTURE, page.capture(None, false, caller.encoding())).await;
        return attach(
            caller,
            gathered,
            capture.unwrap_or_else(|_| Err(not_drawing())).map(|capture| capture.whole),
        );
    }
    let Some(tab) = gathered.tab.clone().filter(|_| is_wanted) else { return Sight::Done };
    match caller.vision {
        Vision::Off => Sight::Done,
        Vision::Auto if !gathered.report.nothing_changed() => {
            let path = caller.session.assets.new_path(caller.encoding().format.extension());
            let next_command = tab.next_turn();
            let saved = save_for_transcript(caller.clone(), tab, path.clone());
            tokio::spawn(async {
                tokio::select! {
                    () = next_command => {}
                    () = saved => {}
                }
            });
            Sight::Later(path)
        }
        Vision::Auto | Vision::Always => {
            attach(caller, gathered, capture(caller, &tab, Area::Viewport).await)
        }
    }
}

fn attach(caller: &Caller, gathered: &mut Gathered, image: Result<Image>) -> Sight {
    match image.and_then(|image| caller.save(image)) {
        Ok(shot) => {
            gathered.shots.push(shot);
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
    if tab.is_idle()
        && let Ok(image) = capture(&caller, &tab, Area::Screen).await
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
    let capture = timeout(TIME_TO_CAPTURE, tab.capture(area, caller.encoding()));
    Ok(capture.await.map_err(|_| not_drawing())??.whole)
}

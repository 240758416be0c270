//! The screenshot that follows an action.

use std::{path::PathBuf, sync::Arc, time::Duration};

use tokio::time::{sleep, timeout};

use crate::{
    base::{
        config::ImageFormat,
        error::{Code, Error, Result},
        options::Vision,
    },
    command::{Caller, ReplyParts},
    engine::{self, Area, Tab},
    picture::{Encoding, Image},
    policy::{Effect, Spec},
    session::QueuePlace,
};

const TIME_TO_CAPTURE: Duration = Duration::from_secs(5);
/// Lets the reply go out, and a script's next command come in, before the browser is kept busy.
const TRANSCRIPT_DELAY: Duration = Duration::from_millis(30);
/// A frame is made beside the next command's work, so it is small.
const FRAME_SIDE: u32 = 800;
const FRAME_QUALITY: u8 = 60;

pub enum Sight {
    /// Any screenshot that the reply needs has been taken.
    Done,
    Unavailable(String),
    /// One is to be saved here for the journal.
    Later(PathBuf),
}

pub async fn look(
    caller: &Caller,
    place: &QueuePlace,
    spec: Spec,
    parts: &mut ReplyParts,
    has_failed: bool,
) -> Sight {
    let is_wanted = has_news(spec, parts) && !has_failed;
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
    let Some(tab) = parts.tab().cloned().filter(|_| has_news(spec, parts)) else {
        return Sight::Done;
    };
    match caller.style.vision {
        Vision::Off => Sight::Done,
        Vision::Always if is_wanted => {
            attach(caller, parts, capture(caller, &tab, Area::Viewport).await)
        }
        Vision::Auto if is_wanted && parts.report.nothing_changed() => {
            attach(caller, parts, capture(caller, &tab, Area::Viewport).await)
        }
        Vision::Auto | Vision::Always => {
            let next_command = place.next_command_in(tab.id);
            Sight::Later(save_for_transcript(caller, tab, next_command))
        }
    }
}

/// Where the journal's picture of a batch's step is to be saved.
pub fn picture_of_step(caller: &Caller, spec: Spec, parts: &ReplyParts) -> Option<PathBuf> {
    let is_wanted =
        caller.style.vision != Vision::Off && has_news(spec, parts) && !parts.is_withheld;
    let tab = parts.tab().cloned().filter(|_| is_wanted)?;
    Some(save_for_transcript(caller, tab, std::future::ready(())))
}

/// Whether the page may look different, and no picture of it has been taken.
fn has_news(spec: Spec, parts: &ReplyParts) -> bool {
    let shows_a_page = spec.effect == Effect::Manages && parts.report.view.is_some();
    (parts.has_acted || shows_a_page) && parts.shots.is_empty()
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

/// A screenshot would hold up the next command. If that comes first, the picture is a frame of the
/// screencast, which is asked for before that command can change the page.
fn save_for_transcript(
    caller: &Caller,
    tab: Arc<Tab>,
    next_command: impl Future<Output = ()> + Send + 'static,
) -> PathBuf {
    let path = caller.session.assets.new_path(ImageFormat::Jpeg.extension());
    let (mut caller, file) = (caller.clone(), path.clone());
    caller.style.encoding = Encoding { format: ImageFormat::Jpeg, ..caller.style.encoding };
    tokio::spawn(async move {
        let screenshot = async {
            sleep(TRANSCRIPT_DELAY).await;
            capture(&caller, &tab, Area::Screen).await
        };
        let frame = async {
            let mut frames = tab.watch_screen(FRAME_QUALITY, FRAME_SIDE).await?;
            Image::from_base64(&frames.next_frame().await?.jpeg)
        };
        let screenshot = tokio::select! {
            biased;
            () = next_command => None,
            image = screenshot => image.ok(),
        };
        let image = match screenshot {
            Some(image) => Ok(image),
            None => timeout(TIME_TO_CAPTURE, frame).await.unwrap_or_else(|_| Err(not_drawing())),
        };
        if let Ok(image) = image
            && let Err(error) = caller.session.assets.write(&file, &image.bytes)
        {
            tracing::warn!(%error, "a picture for the journal was not saved");
        }
    });
    path
}

async fn capture(caller: &Caller, tab: &Arc<Tab>, area: Area) -> Result<Image> {
    tab.check_unblocked()?;
    if !tab.is_responsive() {
        return Err(not_drawing());
    }
    let capture = timeout(TIME_TO_CAPTURE, engine::capture(tab, area, caller.style.encoding));
    Ok(capture.await.map_err(|_| not_drawing())??.whole)
}

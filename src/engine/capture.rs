//! Screenshots and PDFs.

use std::{sync::Arc, time::Duration};

use serde_json::json;
use tokio::{
    sync::{OwnedMutexGuard, oneshot},
    time::sleep,
};

use super::{
    frames::{call_each, shown_frames},
    runtime::Runtime,
    tab::Tab,
    target::Target,
};
use crate::{
    base::{config::ImageFormat, error::Result},
    cdp::{
        self,
        protocol::{CaptureScreenshot, Clip, GetLayoutMetrics, PrintToPdf},
    },
    driver::{Control, Measures, Rect},
    picture::{Capture, Encoding, Image, LONGEST_SIDE, MOST_TILES},
};

/// Chromium cannot draw a surface much taller than this.
const TALLEST_FILE: f64 = 16_000.0;

/// How long a screenshot that nobody waits for may keep the screen.
const TIME_TO_END: Duration = Duration::from_secs(3);

pub enum Area {
    Viewport,
    /// The viewport at the screen's own scale, which disturbs no input that follows at once.
    Screen,
    FullPage,
    Element(Box<Target>),
}

pub async fn measures(tab: &Arc<Tab>) -> Result<Measures> {
    Runtime::of_main_frame(tab).await?.call("pageMeasures", json!([])).await
}

pub async fn controls(tab: &Arc<Tab>, in_view: bool) -> Result<Vec<Control>> {
    let frames = shown_frames(tab).await?;
    let mut all = Vec::new();
    for (frame, found) in
        call_each::<Vec<Control>>(&frames, "shownControls", json!([in_view])).await?
    {
        let rects = frame.in_tab(found.iter().map(|control| control.rect).collect()).await?;
        all.extend(found.into_iter().zip(rects).map(|(control, rect)| Control { rect, ..control }));
    }
    Ok(all)
}

/// The page as a PDF, in base64.
pub async fn print(tab: &Tab) -> Result<String> {
    Ok(tab.unless_blocked(tab.session.call(PrintToPdf {})).await?.data)
}

pub async fn capture(tab: &Arc<Tab>, area: Area, encoding: Encoding) -> Result<Capture> {
    let screen = Arc::new(tab.hold_screen().await);
    let element = match &area {
        Area::Element(target) => Some(box_of(target).await?),
        _ => None,
    };
    let page = measures(tab).await?;
    let viewport = page.viewport;
    let mut rect = match (&area, element) {
        (_, Some(rect)) => Rect { x: rect.x + viewport.x, y: rect.y + viewport.y, ..rect },
        (Area::FullPage, _) => Rect { x: 0.0, y: 0.0, width: page.width, height: page.height },
        _ => viewport,
    };
    let scale = match area {
        Area::Screen => page.pixel_ratio,
        Area::Viewport => page.scale(encoding),
        _ => encoding.scale_for(rect.width, None),
    };
    let left_out = (rect.height - TALLEST_FILE / scale).max(0.0);
    rect.height -= left_out;

    let shoot = |rect| tab.unless_blocked(shoot(tab, &screen, rect, scale, &page, encoding));
    let whole = shoot(rect).await?;
    let needs_tiles = whole.height as f64 > LONGEST_SIDE && !matches!(area, Area::Screen);
    let (step, bottom) = (((LONGEST_SIDE - 1.0) / scale).floor(), rect.y + rect.height);
    let tops = (0..MOST_TILES).map(|tile| rect.y + step * tile as f64);
    let mut tiles = Vec::new();
    for y in tops.filter(|y| needs_tiles && y + 1.0 < bottom) {
        tiles.push(shoot(Rect { y, height: step.min(bottom - y), ..rect }).await?);
    }
    Ok(Capture { whole, tiles, scale, left_out })
}

/// Brings an element into view, and returns its box in the tab's viewport.
async fn box_of(target: &Target) -> Result<Rect> {
    let rect = target.call("revealElement", json!(["nearest"])).await?;
    let rect = target.runtime.in_tab(vec![rect]).await?.pop().unwrap_or(rect);
    Ok(Rect { width: rect.width.ceil().max(1.0), height: rect.height.ceil().max(1.0), ..rect })
}

async fn shoot(
    tab: &Tab,
    screen: &Arc<OwnedMutexGuard<()>>,
    rect: Rect,
    scale: f64,
    page: &Measures,
    encoding: Encoding,
) -> Result<Image> {
    // A clip makes the browser resize the view and back, which is slow and flickers.
    let mut clip = None;
    if rect != page.viewport || (scale / page.pixel_ratio - 1.0).abs() > 0.001 {
        // It is in the pixels of a page that the user has not zoomed.
        let zoom = tab.session.call(GetLayoutMetrics {}).await?.css_visual_viewport.zoom;
        let Rect { x, y, width, height } = rect.scaled(zoom.unwrap_or(1.0));
        clip = Some(Clip { x, y, width, height, scale: scale / page.pixel_ratio });
    }
    let is_jpeg = encoding.format == ImageFormat::Jpeg;
    let captured = tab.session.call(CaptureScreenshot {
        format: if is_jpeg { "jpeg" } else { "png" },
        quality: is_jpeg.then_some(encoding.quality),
        clip,
        capture_beyond_viewport: !page.viewport.contains(&rect),
        optimize_for_speed: true,
    });
    // The browser goes on with it even if its command does not.
    let (screen, (answer, answered)) = (Arc::clone(screen), oneshot::channel());
    tokio::spawn(async move {
        let (mut answer, _screen) = (answer, screen);
        let given_up = async {
            answer.closed().await;
            sleep(TIME_TO_END).await;
        };
        tokio::select! {
            captured = captured => drop(answer.send(captured)),
            () = given_up => {}
        }
    });
    Image::from_base64(&answered.await.unwrap_or_else(|_| Err(cdp::browser_gone()))?.data)
}

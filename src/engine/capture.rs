//! Screenshots and PDFs.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::json;

use super::{Rect, Tab, runtime::Runtime, target::Target};
use crate::{
    cdp::protocol::{CaptureScreenshot, Clip, GetLayoutMetrics, PrintToPdf},
    config::ImageFormat,
    error::Result,
    picture::{Capture, Encoding, Image, LONGEST_SIDE, MOST_TILES},
    report::Node,
};

/// Chromium cannot draw a surface much taller than this.
const TALLEST_FILE: f64 = 16_000.0;

pub enum Area {
    Viewport,
    /// The viewport at the screen's own scale, which disturbs no input that follows at once.
    Screen,
    FullPage,
    Element(Box<Target>),
}

/// A control that can be seen, and its box in the tab's viewport.
#[derive(Deserialize)]
pub struct Control {
    pub node: Node,
    pub rect: Rect,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Measures {
    /// In the page's coordinates.
    pub viewport: Rect,
    width: f64,
    height: f64,
    pixel_ratio: f64,
}

impl Measures {
    /// That of a screenshot of the viewport.
    pub fn scale(&self, encoding: Encoding) -> f64 {
        encoding.scale_for(self.viewport.width, Some(self.viewport.height))
    }
}

impl Tab {
    pub async fn measures(self: &Arc<Self>) -> Result<Measures> {
        Runtime::of_main_frame(self).await?.call("pageMeasures", json!([])).await
    }

    pub async fn controls(self: &Arc<Self>, in_view: bool) -> Result<Vec<Control>> {
        let frames = Runtime::of_shown_frames(self).await?;
        let mut all = Vec::new();
        for (frame, found) in
            Runtime::call_each::<Vec<Control>>(&frames, "shownControls", json!([in_view])).await
        {
            let rects = frame.in_tab(found.iter().map(|control| control.rect).collect()).await?;
            all.extend(
                found.into_iter().zip(rects).map(|(control, rect)| Control { rect, ..control }),
            );
        }
        Ok(all)
    }

    /// The page as a PDF, in base64.
    pub async fn print(&self) -> Result<String> {
        Ok(self.unless_blocked(self.session.call(PrintToPdf {})).await?.data)
    }

    pub async fn capture(self: &Arc<Self>, area: Area, encoding: Encoding) -> Result<Capture> {
        // Two at once would undo each other's resizing.
        let _alone = self.capturing.lock().await;
        let element = match &area {
            Area::Element(target) => Some(self.box_of(target).await?),
            _ => None,
        };
        let page = self.measures().await?;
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

        let shoot = |rect| self.unless_blocked(self.shoot(rect, scale, &page, encoding));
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
    async fn box_of(&self, target: &Target) -> Result<Rect> {
        let rect = target.call("revealElement", json!(["nearest"])).await?;
        let rect = target.runtime.in_tab(vec![rect]).await?.pop().unwrap_or(rect);
        Ok(Rect { width: rect.width.ceil().max(1.0), height: rect.height.ceil().max(1.0), ..rect })
    }

    async fn shoot(
        &self,
        rect: Rect,
        scale: f64,
        page: &Measures,
        encoding: Encoding,
    ) -> Result<Image> {
        // A clip makes the browser resize the view and back, which is slow and flickers.
        let mut clip = None;
        if rect != page.viewport || (scale / page.pixel_ratio - 1.0).abs() > 0.001 {
            // It is in the pixels of a page that the user has not zoomed.
            let zoom = self.session.call(GetLayoutMetrics {}).await?.css_visual_viewport.zoom;
            let Rect { x, y, width, height } = rect.scaled(zoom.unwrap_or(1.0));
            clip = Some(Clip { x, y, width, height, scale: scale / page.pixel_ratio });
        }
        let is_jpeg = encoding.format == ImageFormat::Jpeg;
        let captured = self.session.call(CaptureScreenshot {
            format: if is_jpeg { "jpeg" } else { "png" },
            quality: is_jpeg.then_some(encoding.quality),
            clip,
            capture_beyond_viewport: !page.viewport.contains(&rect),
            optimize_for_speed: true,
        });
        Image::from_base64(&captured.await?.data)
    }
}

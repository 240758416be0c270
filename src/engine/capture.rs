//! Screenshots and PDFs.

use std::sync::Arc;

use base64::{Engine, engine::general_purpose::STANDARD};
use serde::Deserialize;
use serde_json::json;

use super::{Rect, Tab, runtime::Runtime, target::Target};
use crate::{
    cdp::protocol::{CaptureScreenshot, Clip, PrintToPdf},
    config::ImageFormat,
    error::{Code, Error, Result},
};

/// Models refuse larger images once a conversation holds many.
pub const LONGEST_SIDE: f64 = 2000.0;
pub const MOST_TILES: usize = 4;
/// Chromium cannot draw a surface much taller than this.
const TALLEST_FILE: f64 = 16_000.0;

pub enum Area {
    Viewport,
    /// The viewport at the screen's own scale, which disturbs no input that follows at once.
    Screen,
    FullPage,
    Element(Box<Target>),
}

#[derive(Clone, Copy)]
pub struct Encoding {
    pub format: ImageFormat,
    pub quality: u8,
    pub max_width: u32,
}

#[derive(Clone)]
pub struct Image {
    pub bytes: Vec<u8>,
    pub format: ImageFormat,
    pub width: usize,
    pub height: usize,
}

pub struct Capture {
    pub whole: Image,
    /// The top of `whole` in parts that a model can take, if it cannot take it whole.
    pub tiles: Vec<Image>,
    /// Image pixels for one CSS pixel.
    pub scale: f64,
    /// CSS pixels at the bottom that no image could hold.
    pub left_out: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Measures {
    /// In the page's coordinates.
    pub(super) viewport: Rect,
    width: f64,
    height: f64,
    pixel_ratio: f64,
}

impl Image {
    pub fn base64(&self) -> String {
        STANDARD.encode(&self.bytes)
    }
}

impl Encoding {
    /// Image pixels for one CSS pixel. An image with a `height` is not to be cut into tiles.
    pub fn scale_for(&self, width: f64, height: Option<f64>) -> f64 {
        let by_height = height.map_or(1.0, |height| LONGEST_SIDE / height);
        (f64::from(self.max_width).min(LONGEST_SIDE) / width).min(by_height).min(1.0)
    }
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
        let Rect { x, y, width, height } = rect;
        let clip = Clip { x, y, width, height, scale: scale / page.pixel_ratio };
        let is_jpeg = encoding.format == ImageFormat::Jpeg;
        let captured = self.session.call(CaptureScreenshot {
            format: if is_jpeg { "jpeg" } else { "png" },
            quality: is_jpeg.then_some(encoding.quality),
            // A clip makes the browser resize the view and back, which is slow and flickers.
            clip: (rect != page.viewport || clip.scale != 1.0).then_some(clip),
            capture_beyond_viewport: !page.viewport.contains(&rect),
            optimize_for_speed: true,
        });
        let unreadable =
            || Error::new(Code::BrowserError, "the browser's screenshot is not an image");
        let bytes = STANDARD.decode(captured.await?.data).map_err(|_| unreadable())?;
        let size = imagesize::blob_size(&bytes).map_err(|_| unreadable())?;
        Ok(Image { bytes, format: encoding.format, width: size.width, height: size.height })
    }
}

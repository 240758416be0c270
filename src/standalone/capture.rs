//! Screenshots that the extension takes by itself, brought to the size and format asked for.

use serde::Deserialize;
use serde_json::json;

use super::StandalonePage;
use crate::{
    base::{
        config::ImageFormat,
        error::{Code, Error, Result},
    },
    picture::{Capture, Encoding, Image},
};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Taken {
    /// A data URL, or bare base64.
    image: String,
    /// In CSS pixels. The stock extension gives its window's, or 0.
    width: f64,
}

impl StandalonePage {
    pub async fn capture(
        &self,
        selector: Option<&str>,
        full_page: bool,
        encoding: Encoding,
    ) -> Result<Capture> {
        let quality = (encoding.format == ImageFormat::Jpeg).then_some(encoding.quality);
        let params = json!({ "selector": selector, "fullPage": full_page.then_some(true), "format": encoding.format, "quality": quality });
        let taken: Taken = self.send("browser_screenshot", params).await?;
        if taken.image.is_empty() {
            return Err(Error::new(Code::BrowserError, "the extension gave no image")
                .next_step("The Wolffish extension captures only the viewport."));
        }
        let is_viewport = selector.is_none() && !full_page;
        let whole = Image::from_base64(taken.image.rsplit(',').next().unwrap_or_default())?;
        let width = if taken.width >= 1.0 { taken.width } else { whole.width as f64 };
        let height = width * whole.height as f64 / whole.width as f64;
        let scale = encoding.scale_for(width, is_viewport.then_some(height));
        if is_viewport {
            *self.tab.scale.lock() = Some(scale);
        }
        let capture = Capture { whole, tiles: Vec::new(), scale, left_out: 0.0 };
        capture.redrawn((width * scale).round().max(1.0) as u32, encoding, Vec::new()).await
    }
}

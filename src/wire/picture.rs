//! Screenshots that the extension takes by itself, brought to the size and format asked for.

use std::io::Cursor;

use base64::{Engine, engine::general_purpose::STANDARD};
use image::{DynamicImage, codecs::jpeg::JpegEncoder, imageops::FilterType};
use serde::Deserialize;
use serde_json::json;

use super::WirePage;
use crate::{
    config::ImageFormat,
    engine::{Capture, Encoding, Image, LONGEST_SIDE, MOST_TILES, Measures},
    error::{Code, Error, Result},
};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Taken {
    /// A data URL, or bare base64.
    image: String,
    /// In CSS pixels. The stock extension gives its window's, or 0.
    width: f64,
}

impl WirePage {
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
        let fitted = tokio::task::spawn_blocking(move || fit(&taken, encoding, is_viewport)).await;
        let capture = fitted.map_err(Into::into).flatten().map_err(|cause| {
            Error::new(
                Code::BrowserError,
                format!("the extension's screenshot cannot be read: {cause}"),
            )
        })?;
        if is_viewport {
            *self.tab.scale.lock() = Some(capture.scale);
        }
        Ok(capture)
    }

    /// Screenshot pixels for one CSS pixel.
    pub async fn scale(&self, encoding: Encoding) -> Result<f64> {
        if self.is_stock() {
            return Ok(self.tab.scale.lock().unwrap_or(1.0));
        }
        Ok(self.ask_ours::<Measures>("pilotfish_measures", json!({})).await?.scale(encoding))
    }
}

type Fault = Box<dyn std::error::Error + Send + Sync>;

fn fit(taken: &Taken, encoding: Encoding, is_viewport: bool) -> Result<Capture, Fault> {
    let bytes = STANDARD.decode(taken.image.rsplit(',').next().unwrap_or_default())?;
    let size = imagesize::blob_size(&bytes)?;
    let width = if taken.width >= 1.0 { taken.width } else { size.width as f64 };
    let height = width * size.height as f64 / size.width as f64;
    let scale = encoding.scale_for(width, is_viewport.then_some(height));
    let [width, height] = [width, height].map(|side| (side * scale).round().max(1.0) as u32);

    let is_tall = f64::from(height) > LONGEST_SIDE;
    if width as usize == size.width
        && !is_tall
        && image::guess_format(&bytes)?.to_mime_type() == encoding.format.media_type()
    {
        let whole =
            Image { bytes, format: encoding.format, width: size.width, height: size.height };
        return Ok(Capture { whole, tiles: Vec::new(), scale, left_out: 0.0 });
    }
    let mut picture = image::load_from_memory(&bytes)?;
    if width != picture.width() {
        picture = picture.resize_exact(width, height, FilterType::Triangle);
    }
    let step = LONGEST_SIDE as u32;
    let tops = (0..height).step_by(step as usize).take(if is_tall { MOST_TILES } else { 0 });
    let tiles = tops
        .map(|top| encode(&picture.crop_imm(0, top, width, step), encoding))
        .collect::<Result<_, _>>()?;
    Ok(Capture { whole: encode(&picture, encoding)?, tiles, scale, left_out: 0.0 })
}

fn encode(
    picture: &DynamicImage,
    Encoding { format, quality, .. }: Encoding,
) -> Result<Image, Fault> {
    let mut bytes = Vec::new();
    match format {
        ImageFormat::Png => picture.write_to(Cursor::new(&mut bytes), image::ImageFormat::Png)?,
        ImageFormat::Jpeg => {
            picture.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, quality.max(1)))?
        }
    }
    Ok(Image { bytes, format, width: picture.width() as usize, height: picture.height() as usize })
}

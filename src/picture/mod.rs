//! Images, and the little pixel work that the browser cannot do for us.

mod marks;

use std::io::Cursor;

use base64::{Engine, engine::general_purpose::STANDARD};
use image::{DynamicImage, codecs::jpeg::JpegEncoder, imageops::FilterType};

use crate::base::{
    config::ImageFormat,
    error::{Code, Error, Result},
};

pub use marks::Mark;

/// Models refuse larger images once a conversation holds many.
pub const LONGEST_SIDE: f64 = 2000.0;
pub const MOST_TILES: usize = 4;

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

impl Encoding {
    /// Image pixels for one CSS pixel. An image with a `height` is not to be cut into tiles.
    pub fn scale_for(&self, width: f64, height: Option<f64>) -> f64 {
        let by_height = height.map_or(1.0, |height| LONGEST_SIDE / height);
        (f64::from(self.max_width).min(LONGEST_SIDE) / width).min(by_height).min(1.0)
    }

    fn encode(&self, picture: &DynamicImage) -> Result<Image> {
        let mut bytes = Vec::new();
        let written = match self.format {
            ImageFormat::Png => picture.write_to(Cursor::new(&mut bytes), image::ImageFormat::Png),
            ImageFormat::Jpeg => picture
                .write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, self.quality.max(1))),
        };
        written.map_err(unreadable)?;
        Ok(Image {
            bytes,
            format: self.format,
            width: picture.width() as usize,
            height: picture.height() as usize,
        })
    }
}

impl Image {
    pub fn from_base64(text: &str) -> Result<Self> {
        let bytes = STANDARD.decode(text).map_err(unreadable)?;
        let size = imagesize::blob_size(&bytes).map_err(unreadable)?;
        let is_png = image::guess_format(&bytes).map_err(unreadable)? == image::ImageFormat::Png;
        let format = if is_png { ImageFormat::Png } else { ImageFormat::Jpeg };
        Ok(Self { bytes, format, width: size.width, height: size.height })
    }

    pub fn base64(&self) -> String {
        STANDARD.encode(&self.bytes)
    }
}

impl Capture {
    /// Brings the image to this width and encoding, with any marks on it, and cuts its tiles.
    pub async fn redrawn(self, width: u32, encoding: Encoding, marks: Vec<Mark>) -> Result<Self> {
        let Image { format, width: old_width, height: old_height, .. } = self.whole;
        let height =
            (old_height as f64 * f64::from(width) / old_width as f64).round().max(1.0) as u32;
        let is_tall = f64::from(height) > LONGEST_SIDE;
        if width as usize == old_width && format == encoding.format && !is_tall && marks.is_empty()
        {
            return Ok(self);
        }
        let redraw = move || {
            let mut picture = image::load_from_memory(&self.whole.bytes).map_err(unreadable)?;
            if width != picture.width() {
                picture = picture.resize_exact(width, height, FilterType::Triangle);
            }
            let mut pixels = picture.into_rgb8();
            marks::draw(&mut pixels, &marks);
            let (picture, step) = (DynamicImage::from(pixels), LONGEST_SIDE as u32);
            let tops =
                (0..height).step_by(step as usize).take(if is_tall { MOST_TILES } else { 0 });
            let tiles = tops
                .map(|top| encoding.encode(&picture.crop_imm(0, top, width, step)))
                .collect::<Result<_>>()?;
            Ok(Self { whole: encoding.encode(&picture)?, tiles, ..self })
        };
        tokio::task::spawn_blocking(redraw).await.map_err(unreadable)?
    }
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::BrowserError, format!("the browser's screenshot cannot be read: {cause}"))
}

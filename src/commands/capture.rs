//! Pictures of a page.

use base64::{Engine, engine::general_purpose::STANDARD};

use super::{pdfs, prelude::*};
use crate::{
    base::config::ImageFormat,
    driver::{Control, Rect},
    picture::{Capture, Encoding, Mark},
    report::text::length,
};

pub fn commands() -> Vec<Entry> {
    vec![entry::<Screenshot>(), entry::<Pdf>()]
}

/// Take a picture of the viewport, the full page or one element.
///
/// Format, quality and greatest width follow the settings. No attached image is over 2,000 px a
/// side: a taller one is saved whole (up to 16,000 px) and attached as up to four tiles.
/// `image` is a data URL of the whole.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Screenshot {
    #[schemars(length(min = 1))]
    selector: Option<String>,
    #[serde(default)]
    full_page: bool,
    /// Draw each control's ref on it
    #[serde(default)]
    annotate: bool,
    format: Option<ImageFormat>,
    #[schemars(range(max = 100))]
    quality: Option<u8>,
}

#[derive(Serialize, JsonSchema)]
struct Picture {
    image: String,
    width: usize,
    height: usize,
    path: String,
}

impl Command for Screenshot {
    const SPEC: Spec = Spec::reads("screenshot", EventType::Screenshot, "Took a screenshot")
        .never_asked()
        .listed();
    type Data = Picture;

    async fn run(self, cx: &Context) -> Result<Outcome<Picture>> {
        let usual = cx.caller.style.encoding;
        let encoding = Encoding {
            format: self.format.unwrap_or(usual.format),
            quality: self.quality.unwrap_or(usual.quality),
            ..usual
        };
        if self.annotate && self.selector.is_some() {
            return Err(Error::new(
                Code::BadArgument,
                "annotate is for the viewport or the full page, not a selector",
            ));
        }
        let wanted = encoding;
        // Marks are drawn on an image that has lost nothing yet.
        let encoding =
            if self.annotate { Encoding { format: ImageFormat::Png, ..wanted } } else { wanted };
        let (mut capture, element) =
            cx.page().await?.screenshot(self.selector.as_deref(), self.full_page, encoding).await?;
        let mut legend = Vec::new();
        if self.annotate {
            (capture, legend) = annotate(cx, capture, wanted, self.full_page).await?;
        }
        let Capture { whole, tiles, scale, left_out } = capture;
        let subject = match element {
            Some(node) => node.label(cx.refs()),
            None if self.full_page => "the full page".into(),
            None => "the viewport".into(),
        };

        let (width, height) = (whole.width, whole.height);
        let image = format!("data:{};base64,{}", whole.format.media_type(), whole.base64());
        let whole = cx.caller.save(whole)?;
        let path = whole.path.display().to_string();
        let mut text = format!("captured {subject}, {width}x{height}");
        if scale < 1.0 {
            text += &format!(" (scaled to {:.0}%)", scale * 100.0);
        }
        let tiled: usize = tiles.iter().map(|tile| tile.height).sum();
        let shots = if tiles.is_empty() {
            vec![whole]
        } else {
            text += &format!(
                "\nwhole image: {path}; {} show its top {tiled} px",
                count(tiles.len(), "tile")
            );
            tiles.into_iter().map(|tile| cx.caller.save(tile)).collect::<Result<_>>()?
        };
        if left_out > 0.0 {
            text += &format!(
                "\nnot shown: the last {left_out:.0} px; scroll there and capture the viewport"
            );
        }
        if !legend.is_empty() {
            let room = cx.reply.read_budget(None).saturating_sub(length(&text) + 200 * shots.len());
            text = lines([text, cx.reply.show_lines_in(&legend, room)]);
        }
        cx.reply.parts().shots = shots;
        Outcome::new(text, Picture { image, width, height, path })
    }
}

/// Also returns a line for each control that it marked.
async fn annotate(
    cx: &Context,
    capture: Capture,
    encoding: Encoding,
    is_full_page: bool,
) -> Result<(Capture, Vec<String>)> {
    let page = cx.page().await?;
    let (controls, measures) = (page.controls(!is_full_page).await?, page.measures().await?);
    let origin = if is_full_page { measures.viewport } else { Rect::default() };
    let (mut marks, mut legend) = (Vec::new(), Vec::new());
    for Control { node, rect } in controls {
        let Rect { x, y, width, height } =
            Rect { x: rect.x + origin.x, y: rect.y + origin.y, ..rect }.scaled(capture.scale);
        let is_pictured = x + width > 0.0
            && y + height > 0.0
            && x < capture.whole.width as f64
            && y < capture.whole.height as f64;
        if let Some(handle) = node.handle.filter(|_| is_pictured) {
            let [left, top, width, height] = [x, y, width, height].map(|side| side.round() as i64);
            marks.push(Mark {
                left,
                top,
                width,
                height,
                label: cx.refs().name(handle).replace('@', ""),
            });
            legend.push(node.label(cx.refs()));
        }
    }
    let width = capture.whole.width as u32;
    Ok((capture.redrawn(width, encoding, marks).await?, legend))
}

/// Save the page as a PDF, with the browser's default print settings.
///
/// The file goes into the session's `downloads` folder. `data` is the same in base64. Where the tab, or
/// the frame that `selector` names, shows a PDF, that file is saved as it is.
#[derive(Deserialize, JsonSchema)]
struct Pdf {
    /// A frame that shows a PDF
    #[schemars(length(min = 1))]
    selector: Option<String>,
}

#[derive(Default, Serialize, JsonSchema)]
#[serde(default)]
struct Printed {
    data: String,
    path: String,
    size: usize,
}

impl Command for Pdf {
    const SPEC: Spec = Spec::reads("pdf", EventType::Screenshot, "Saved a PDF");
    type Data = Printed;

    async fn run(self, cx: &Context) -> Result<Outcome<Printed>> {
        let page = cx.page().await?;
        let data = match (pdfs::at(cx, self.selector.as_deref()).await?, &self.selector) {
            (Some(document), _) => STANDARD.encode(document.bytes().await?),
            (None, Some(_)) => return Err(Error::new(Code::NotFound, "that element shows no PDF")),
            (None, None) => page.print().await?,
        };
        let bytes = STANDARD.decode(&data).ok().filter(|bytes| !bytes.is_empty());
        let bytes =
            bytes.ok_or_else(|| Error::new(Code::BrowserError, "the browser gave no PDF"))?;
        let (path, size) = (cx.session().save_file("page", "pdf", &bytes)?, bytes.len());
        Outcome::new(format!("saved a PDF of {size} bytes: {path}"), Printed { data, path, size })
    }
}

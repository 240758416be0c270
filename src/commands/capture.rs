//! Pictures of a page.

use super::{prelude::*, reading::scope_of};
use crate::{
    config::ImageFormat,
    engine::{Area, Capture, Encoding},
};

pub fn commands() -> Vec<Entry> {
    vec![entry::<Screenshot>()]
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
    const SPEC: Spec =
        Spec::reads("screenshot", EventType::Screenshot, "Took a screenshot").listed();
    type Data = Picture;

    async fn run(self, cx: &Context) -> Result<Outcome<Picture>> {
        let page = cx.page().await?;
        let (area, subject) = match scope_of(page, self.selector.as_deref()).await? {
            Some(target) => (Area::Element(target.clone().into()), target.node.label(cx.refs())),
            None if self.full_page => (Area::FullPage, "the full page".into()),
            None => (Area::Viewport, "the viewport".into()),
        };
        let usual = cx.caller.encoding();
        let encoding = Encoding {
            format: self.format.unwrap_or(usual.format),
            quality: self.quality.unwrap_or(usual.quality),
            ..usual
        };
        let in_front = cx.session().tabs()?.is_in_front(page.tab.id);
        let Capture { whole, tiles, scale, left_out } =
            page.tab.capture(area, encoding, in_front).await?;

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
        cx.gathered.lock().shots = shots;
        Outcome::new(text, Picture { image, width, height, path })
    }
}

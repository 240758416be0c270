//! Getting the file of a PDF that a tab or a frame shows.

use std::time::Duration;

use base64::{Engine, engine::general_purpose::STANDARD};
use serde::Deserialize;
use serde_json::json;
use tokio::time::Instant;
use url::Url;

use super::{
    frames::{call_each, shown_frames},
    locate::{inside, scope_of},
    page::Page,
    runtime::Runtime,
    scripts::page_script,
    tab::TabState,
};
use crate::{
    base::{
        error::{Code, Error, Result},
        limits::too_large,
    },
    cdp::protocol::Evaluate,
    documents::pdf::LARGEST,
};

pub const PDF_LINE: &str =
    "document: a PDF is shown here; browser_read_page and browser_find read it";
const PART: usize = 6 << 20;
const TIME_TO_SHOW: Duration = Duration::from_secs(5);

pub struct Pdf {
    frame: Runtime,
    pub url: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Fetched {
    Size(usize),
    Refusal(String),
}

/// Those in the tab and in its visible frames.
pub async fn pdfs(page: &Page) -> Result<Vec<Pdf>> {
    let all = call_each::<Option<String>>(&shown_frames(&page.tab).await?, "pdfAddress", json!([]))
        .await?;
    Ok(all.into_iter().filter_map(|(frame, url)| Some(Pdf { frame, url: url? })).collect())
}

/// The one that the tab is, or the frame that a selector names.
pub async fn pdf_at(page: &Page, selector: Option<&str>) -> Result<Option<Pdf>> {
    let (frame, _) = inside(page, scope_of(page, selector).await?).await?;
    Ok(frame.call::<Option<String>>("pdfAddress", json!([])).await?.map(|url| Pdf { frame, url }))
}

impl Pdf {
    pub fn is_in_frame(&self) -> bool {
        !self.frame.is_main()
    }

    pub async fn bytes(&self) -> Result<Vec<u8>> {
        // The rules have let the browser open it.
        if let Some(path) = Url::parse(&self.url)
            .ok()
            .filter(|url| url.scheme() == "file")
            .and_then(|url| url.to_file_path().ok())
        {
            return match tokio::fs::metadata(&path)
                .await
                .map_err(Error::storage("read", &path))?
                .len()
                > LARGEST as u64
            {
                true => Err(too_large("the PDF", LARGEST)),
                false => tokio::fs::read(&path).await.map_err(Error::storage("read", &path)),
            };
        }
        if let Some(bytes) = self.shown_by_viewer().await? {
            return Ok(bytes);
        }
        let unread =
            |cause: String| Error::new(Code::BadFile, cause).next_step("A screenshot shows it.");
        // A GET of that address might give another document.
        if self.frame.tab.state.borrow().frames.is_posted(&self.frame.world.frame_id) {
            return Err(unread(
                "the PDF was the answer to a form, and the browser does not give it out".into(),
            ));
        }
        let size = match self.frame.call("fetchPdf", json!([])).await? {
            Fetched::Size(size) if size > LARGEST => return Err(too_large("the PDF", LARGEST)),
            Fetched::Size(size) => size,
            Fetched::Refusal(answer) => {
                return Err(unread(format!(
                    "the PDF had to be fetched again, and that gave {answer}"
                )));
            }
        };
        let mut bytes = Vec::with_capacity(size);
        for start in (0..size).step_by(PART) {
            let part: String = self.frame.call("pdfPart", json!([start, PART])).await?;
            STANDARD.decode_vec(part, &mut bytes).map_err(|cause| unread(cause.to_string()))?;
        }
        Ok(bytes)
    }

    /// The very file that is shown, which its address may not give twice. An extension may not reach
    /// the browser's viewer, and the viewer gives no file that it could not open.
    async fn shown_by_viewer(&self) -> Result<Option<Vec<u8>>> {
        let (tab, holder) = (&self.frame.tab, &self.frame.world.frame_id);
        if !tab.reaches_pdf_viewer {
            return Ok(None);
        }
        let viewer_in = |state: &TabState| {
            let is_viewer = |id: &&String| state.frames.url_of(id).starts_with("chrome-extension:");
            state.frames.session_of(state.frames.children_of(holder).iter().find(is_viewer)?)
        };
        tab.until(Instant::now() + TIME_TO_SHOW, |state| viewer_in(state).is_some()).await;
        let Some(viewer) = viewer_in(&tab.state.borrow()) else { return Ok(None) };
        let mut bytes = Vec::new();
        loop {
            let expression = format!("await ({})({})", page_script("pdf-viewer.js"), bytes.len());
            let asked =
                viewer.call(Evaluate { expression, repl_mode: true, ..Evaluate::default() });
            let answer = tab.unless_blocked(asked).await?.result.value;
            let part = answer.as_str().and_then(|answer| answer.split_once(' '));
            let Some((size, part)) =
                part.and_then(|(size, part)| size.parse().ok().zip(Some(part)))
            else {
                return Ok(None);
            };
            if size > LARGEST {
                return Err(too_large("the PDF", LARGEST));
            }
            if part.is_empty() || STANDARD.decode_vec(part, &mut bytes).is_err() {
                return Ok(None);
            }
            if bytes.len() >= size {
                return Ok(Some(bytes));
            }
        }
    }
}

//! What the commands for reading do where a tab or a frame shows a PDF.

use super::prelude::*;
use crate::{
    documents::pdf,
    engine::{self, Page, Pdf},
    session::OpenPage,
};

/// A line of a PDF that has the words that were searched for.
pub struct Hit {
    pub page: usize,
    pub line: String,
}

/// Standalone mode cannot get at one.
fn engine_of(cx: &Context) -> Option<&Page> {
    cx.tab.opened().and_then(OpenPage::engine)
}

pub async fn shown(cx: &Context) -> Result<Vec<Pdf>> {
    let Some(page) = engine_of(cx) else { return Ok(Vec::new()) };
    engine::pdfs(page).await
}

pub async fn at(cx: &Context, selector: Option<&str>) -> Result<Option<Pdf>> {
    let Some(page) = engine_of(cx) else { return Ok(None) };
    engine::pdf_at(page, selector).await
}

/// Each page under a line with its number.
pub async fn text_of(document: &Pdf) -> Result<String> {
    let pages = pdf::pages(document.bytes().await?).await?;
    let numbered = pages.iter().zip(1..).map(|(page, number)| {
        let text = match page.as_deref() {
            None => "(this page cannot be read)",
            Some("") => "(this page has no text)",
            Some(text) => text,
        };
        format!("[page {number} of {}]\n{text}", pages.len())
    });
    Ok(numbered.collect::<Vec<_>>().join("\n\n"))
}

/// A phrase may run on into the next line, which is then shown too.
pub async fn search(document: &Pdf, words: &str) -> Result<Vec<Hit>> {
    let words: Vec<_> = words.split_whitespace().map(str::to_lowercase).collect();
    let fits = |text: &str| words.iter().all(|word| text.to_lowercase().contains(word));
    let mut hits = Vec::new();
    for (text, page) in pdf::pages(document.bytes().await?).await?.iter().zip(1..) {
        let all: Vec<_> = text.iter().flat_map(|text| text.lines()).collect();
        for (at, line) in all.iter().enumerate() {
            let next = all.get(at + 1).filter(|next| !fits(next));
            let found = [Some((*line).to_owned()), next.map(|next| format!("{line} {next}"))];
            hits.extend(
                found.into_iter().flatten().find(|text| fits(text)).map(|line| Hit { page, line }),
            );
        }
    }
    Ok(hits)
}

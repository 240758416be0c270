//! The text of a PDF, page by page.
//!
//! A file that is made to can have the library recurse or grow without end, so a process of its own
//! reads it. Only within another program, whose executable is not ours, does a thread.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    path::PathBuf,
    process::Stdio,
    sync::OnceLock,
};

use pdf_extract::{Document, PlainTextOutput, output_doc_page};
use serde::{Deserialize, Serialize};
use tokio::{io::AsyncWriteExt, process::Command, task::spawn_blocking};

use super::glyph_widths;
use crate::base::error::{Code, Error, Result};

pub const LARGEST: usize = 50 << 20;
/// The subcommand that reads one from its input, and prints an [`Extracted`].
pub const SUBCOMMAND: &str = "pdf-text";
/// Set by the `pilotfish` program.
pub static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

#[derive(Serialize, Deserialize)]
pub enum Extracted {
    /// `None` for a page that cannot be read.
    Pages(Vec<Option<String>>),
    Locked,
    Damaged,
}

/// Dropping the future ends the reading.
pub async fn pages(bytes: Vec<u8>) -> Result<Vec<Option<String>>> {
    let extracted = match PROGRAM.get() {
        Some(program) => {
            in_process(program, &bytes).await.map_err(Error::storage("run", program))?
        }
        None => spawn_blocking(move || extract(&bytes)).await.ok(),
    };
    let has_text = |pages: &[Option<String>]| pages.iter().flatten().any(|page| !page.is_empty());
    let (cause, next_step) = match extracted {
        Some(Extracted::Pages(pages)) if has_text(&pages) => return Ok(pages),
        Some(Extracted::Pages(pages)) if pages.iter().any(Option::is_some) => {
            ("the PDF has no text, so it is probably scanned", "A screenshot shows its pages.")
        }
        Some(Extracted::Locked) => {
            ("the PDF is locked with a password", "browser_pdf saves it for the user.")
        }
        _ => (
            "the PDF is damaged, and cannot be read",
            "A screenshot shows what the browser makes of it.",
        ),
    };
    Err(Error::new(Code::BadFile, cause).next_step(next_step))
}

async fn in_process(program: &PathBuf, bytes: &[u8]) -> std::io::Result<Option<Extracted>> {
    let mut command = Command::new(program);
    command.arg(SUBCOMMAND).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.kill_on_drop(true).spawn()?;
    if let Some(mut input) = child.stdin.take() {
        input.write_all(bytes).await?;
    }
    Ok(serde_json::from_slice(&child.wait_with_output().await?.stdout).ok())
}

pub fn extract(bytes: &[u8]) -> Extracted {
    let Ok(mut document) = Document::load_mem(bytes) else { return Extracted::Damaged };
    if document.is_encrypted() && document.decrypt("").is_err() {
        return Extracted::Locked;
    }
    glyph_widths::spell_out(&mut document);
    let text_of = |number| {
        let mut text = String::new();
        let read = || output_doc_page(&document, &mut PlainTextOutput::new(&mut text), number);
        // The library panics at much of what it does not expect.
        catch_unwind(AssertUnwindSafe(read)).ok()?.ok()?;
        let lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
        Some(lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n"))
    };
    Extracted::Pages(document.get_pages().into_keys().map(text_of).collect())
}

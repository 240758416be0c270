//! The formats of the files that a browser gives: PDFs, traces and videos. Nothing here knows a browser.

mod glyph_widths;
pub mod pdf;
pub mod trace;
pub mod webm;

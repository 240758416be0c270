//! What a command may do. Nothing here knows the browser.

mod files;
mod url_rule;

pub use files::{LARGEST_UPLOAD, read_for_upload};
pub use url_rule::check_url;

//! What a command may do. Nothing here knows the browser.

mod files;
mod passwords;
mod url_rule;

pub use files::{LARGEST_UPLOAD, read_for_upload};
pub use passwords::{MASK, Passwords, mask_credentials, mask_password_fields};
pub use url_rule::check_url;

//! What a command may do. Nothing here knows the browser.

mod url_rule;

pub use url_rule::check_url;

//! What a command may do. Nothing here knows the browser, and `approval/gate.rs` enforces all of it.

mod concerns;
mod files;
pub mod grants;
mod hosts;
mod ledger;
mod masks;
mod names;
mod passwords;
pub mod secrets;
pub mod skill;
mod spec;
mod url_rule;

pub use concerns::{
    Concern, Risk, blocked_by_policy, check_script, is_payment_page, is_ruled_alike, site_of,
};
pub use files::{LARGEST_UPLOAD, UploadFolders, client_folders, working_folder};
pub use hosts::HostRules;
pub use masks::Masks;
pub use names::{PREFIXES, bare_name};
pub use passwords::{mask_credentials, mask_password_fields, mask_token_fields, names_credential};
pub use skill::Skill;
pub use spec::{Access, Effect, Facts, Spec};
pub use url_rule::{check_url, is_no_address, is_own_control, with_scheme};

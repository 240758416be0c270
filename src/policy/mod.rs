//! What a command may do. Nothing here knows the browser, and `hub/gate.rs` enforces all of it.

mod concerns;
mod files;
pub mod grants;
mod hosts;
mod ledger;
mod masks;
mod passwords;
pub mod secrets;
pub mod skill;
mod url_rule;

pub use concerns::{Concern, Risk, blocked_by_policy, check_script, is_payment_page, site_of};
pub use files::{LARGEST_UPLOAD, UploadFolders, working_folder};
pub use hosts::{HostPattern, HostRules};
pub use masks::{MASK, Masks};
pub use passwords::{mask_credentials, mask_password_fields};
pub use skill::Skill;
pub use url_rule::{check_url, is_own_control};

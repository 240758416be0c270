//! What the user is asked about, or never allowed, where a browser has their logins.

use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::base::error::{Code, Error, Result};

const PAYMENT_WORDS: [&str; 6] = ["bank", "paypal", "venmo", "stripe.com", "checkout", "payment"];

/// A reason to ask. "Always" is granted for one rule on one site.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Concern {
    pub rule: String,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Risk {
    Script,
    Cookies,
    Storage,
    Clipboard,
    Download,
    Upload,
    Mock,
    PageTool,
    Permission,
    Payment,
    UsersTab,
    EveryCommand,
}

impl Concern {
    /// Whether it is one of the defaults, which hold only where a browser has the user's logins.
    pub fn is_for_logins(&self) -> bool {
        use Risk::*;
        [Script, Cookies, Storage, Clipboard, Download, Upload, Mock, PageTool, Permission, Payment]
            .map(Self::from)
            .contains(self)
    }
}

impl From<Risk> for Concern {
    fn from(risk: Risk) -> Self {
        let (rule, text) = match risk {
            Risk::Script => ("script", "a script can do anything on the site as you"),
            Risk::Cookies => ("cookies", "cookies hold your logins"),
            Risk::Storage => ("storage", "a site's storage may hold your logins"),
            Risk::Clipboard => ("clipboard", "it uses your clipboard"),
            Risk::Download => ("download", "it saves a file on your computer"),
            Risk::Upload => ("upload", "it gives files to the site"),
            Risk::Mock => ("mock", "a mocked answer can run a script on any site as you"),
            Risk::PageTool => ("page_tool", "a site's own tool can do anything there as you"),
            Risk::Permission => {
                ("permission", "it lets the site use a camera, a clipboard or the like")
            }
            Risk::Payment => ("payment", "this looks like a bank or a payment page"),
            Risk::UsersTab => ("users_tab", "it uses one of your own tabs"),
            Risk::EveryCommand => ("every_command", "this session asks before every command"),
        };
        Self { rule: rule.into(), text: text.into() }
    }
}

/// The origin, for an address that has one.
pub fn site_of(address: &str) -> Option<String> {
    let origin = Url::parse(address.trim()).ok()?.origin();
    origin.is_tuple().then(|| origin.ascii_serialization())
}

/// Whether the rules say the same of both addresses.
pub fn is_ruled_alike(one: &str, other: &str) -> bool {
    site_of(one) == site_of(other) && is_payment_page(one) == is_payment_page(other)
}

/// The query is left out: searching for a bank is not visiting one.
pub fn is_payment_page(address: &str) -> bool {
    let Ok(url) = Url::parse(address.trim()) else { return false };
    let Some(host) = url.host_str() else { return false };
    let route = url.fragment().filter(|fragment| fragment.starts_with(['/', '!']));
    let place = [host, url.path(), route.unwrap_or_default()].concat();
    let place = percent_decode_str(&place).decode_utf8_lossy().to_lowercase();
    PAYMENT_WORDS.iter().any(|word| place.contains(word))
}

/// Blocks the plain ways in which a script takes a login, or sends data off unseen.
pub fn check_script(source: &str) -> Result<()> {
    static COOKIES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?i)document\s*(\??\.\s*|(\?\.)?\[\s*["'`])cookie|\bcookieStore\b"#)
            .expect("the pattern is fixed")
    });
    if COOKIES.is_match(source) {
        Err(blocked_by_policy("the script uses document.cookie"))
    } else if source.contains("sendBeacon") {
        Err(blocked_by_policy("the script calls sendBeacon"))
    } else {
        Ok(())
    }
}

/// In Wolffish's words.
pub fn blocked_by_policy(reason: &str) -> Error {
    Error::new(Code::Blocked, format!("Blocked by safety policy: {reason}"))
        .next_step("No approval lifts this; do not try another way to the same end.")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_payment_page_is_known_by_its_host_path_or_route() {
        for (address, is_one) in [
            ("https://www.PayPal.com/", true),
            ("https://shop.example/%63heckout?step=1", true),
            ("https://shop.example/#/payment", true),
            ("https://search.example/?q=bank#payment-terms", false),
            ("about:blank", false),
        ] {
            assert_eq!(super::is_payment_page(address), is_one, "{address}");
        }
    }
}

//! Whether the tab's address is the one that an agent waits for.

use percent_encoding::percent_decode_str;
use regex::Regex;

use crate::base::error::{Code, Error, Result};

pub struct AddressPattern {
    regex: Regex,
    names_a_parameter: bool,
}

impl AddressPattern {
    /// A part of an address. With a `*` it must reach to the end, of the path at least.
    pub fn new(written: &str) -> Result<Self> {
        let pieces: Vec<_> =
            written.split('*').map(|piece| regex::escape(&decoded(piece))).collect();
        let end = if pieces.len() > 1 { "/?([?#].*)?$" } else { "" };
        let regex = Regex::new(&format!("(?s){}{end}", pieces.join(".*")))
            .map_err(|_| Error::new(Code::BadArgument, "url is too long to be matched"))?;
        Ok(Self { regex, names_a_parameter: written.contains('=') })
    }

    pub fn fits(&self, address: &str) -> bool {
        // A login page has the address that it leads to in its query.
        let is_own = |part: &&str| {
            let value = part.split_once('=').map(|(_, value)| decoded(value));
            self.names_a_parameter || !value.is_some_and(|value| value.contains('/'))
        };
        let mut parts = address.split_inclusive(['?', '&', '#']);
        let own: String = parts.next().into_iter().chain(parts.filter(is_own)).collect();
        self.regex.is_match(&decoded(&own))
    }
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into()
}

//! Whether an address is the one that an agent waits for, or mocks.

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

/// A whole address, a path, or the end of either. `*` stands for anything, and `{a,b}` for either. A
/// request's query counts only if the glob has one. An exported test runs without this program, so
/// `mock` in `flow/playwright/helpers.js` has the same rules.
#[derive(Clone)]
pub struct Glob {
    written: String,
    regex: Regex,
}

impl Glob {
    pub fn new(written: &str) -> Result<Self> {
        let (mut pattern, mut depth) = (String::new(), 0);
        for letter in decoded(written).chars() {
            depth += i32::from(letter == '{') - i32::from(letter == '}');
            pattern += &match letter {
                '*' => ".*".into(),
                '{' => "(?:".into(),
                '}' => ")".into(),
                ',' if depth > 0 => "|".into(),
                other => regex::escape(&other.to_string()),
            };
        }
        let start = match written {
            _ if written.starts_with('*') || written.contains("://") => "",
            _ if written.starts_with('/') => "[a-z]+://[^/]*",
            _ => "[^?]*/",
        };
        let regex = Regex::new(&format!("(?s)^{start}{pattern}/?$")).map_err(|_| {
            Error::new(Code::BadArgument, "url is too long, or has a brace without its partner")
        })?;
        Ok(Self { written: written.into(), regex })
    }

    pub fn written(&self) -> &str {
        &self.written
    }

    pub fn fits(&self, address: &str) -> bool {
        let ends = if self.written.contains('?') { &['#'][..] } else { &['?', '#'] };
        self.regex.is_match(&decoded(address.split(ends).next().unwrap_or_default()))
    }
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into()
}

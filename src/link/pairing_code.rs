//! The one-time code that pairs an extension from a store, whose folder we cannot write to. It
//! passes from the command line to the hub in a private file, so no caller of the hub can ask for one.

use std::{fs, time::Duration};

use serde::{Deserialize, Serialize};

use crate::{
    base::{
        error::Result,
        home::{Home, new_secret, read_json, write_json},
    },
    journal::unix_milliseconds,
};

pub const LIFETIME: Duration = Duration::from_secs(10 * 60);
const FILE: &str = "pairing-code.json";
const FORMAT_VERSION: u32 = 1;
/// 96 bits. Any local program can have the hub's proof of the code, and guess at it in private.
const GROUPS: usize = 6;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    version: u32,
    code: String,
    expires_at: u64,
}

/// Makes a code in place of any earlier one: the hub's port, and groups of four hexadecimal digits.
pub fn issue(home: &Home, port: u16) -> Result<String> {
    let digits = new_secret()?;
    let groups: Vec<_> = (0..GROUPS).map(|group| &digits[group * 4..][..4]).collect();
    let code = format!("{port}-{}", groups.join("-"));
    let stored = Stored { version: FORMAT_VERSION, code, expires_at: now() + LIFETIME.as_secs() };
    write_json(&home.file(FILE), &stored)?;
    Ok(stored.code)
}

/// The code that has been issued, unless it has been used or has expired.
pub(super) fn current(home: &Home) -> Option<String> {
    let stored: Stored =
        read_json(&home.file(FILE), FORMAT_VERSION, "then make another code").ok()??;
    (now() < stored.expires_at).then_some(stored.code)
}

/// Uses the code up. Of several callers, only the one that removes the file is told yes.
pub(super) fn redeem(home: &Home, code: &str) -> bool {
    current(home).is_some_and(|issued| issued == code) && fs::remove_file(home.file(FILE)).is_ok()
}

fn now() -> u64 {
    unix_milliseconds() / 1000
}

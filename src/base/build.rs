//! Which build of Pilotfish a program is, and which of two is the newer.

use std::fmt;

use semver::Version;
use serde::{Deserialize, Serialize};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
pub const BUILD: &str = env!("PILOTFISH_BUILD");

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Build {
    version: String,
    /// A hash of its source.
    id: String,
    /// When its commit was made, in Unix seconds, if that is known.
    date: Option<u64>,
}

impl Build {
    pub fn ours() -> Self {
        let date = env!("PILOTFISH_BUILD_DATE").parse().ok();
        Self { version: VERSION.into(), id: BUILD.into(), date }
    }

    /// Of two builds at most one is the newer, so they never replace each other in turn.
    pub fn is_newer_than(&self, other: &Self) -> bool {
        match (Version::parse(&self.version), Version::parse(&other.version)) {
            (Ok(ours), Ok(theirs)) if ours == theirs => {
                self.id != other.id && other.date.is_some() && self.date > other.date
            }
            (Ok(ours), Ok(theirs)) => ours > theirs,
            _ => false,
        }
    }
}

impl fmt::Display for Build {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, build {}", self.version, self.id)
    }
}

#[cfg(test)]
mod tests {
    use super::Build;

    #[test]
    fn the_version_decides_and_then_the_date() {
        let build =
            |version: &str, id: &str, date| Build { version: version.into(), id: id.into(), date };
        for (first, second, is_newer) in [
            (build("0.10.0", "a", Some(1)), build("0.9.0", "b", Some(2)), true),
            (build("1.0.0", "a", None), build("1.0.0-rc.1", "b", Some(2)), true),
            (build("1.0.0", "a", Some(2)), build("1.0.0", "b", Some(1)), true),
            (build("1.0.0", "a", Some(2)), build("1.0.0", "a", Some(1)), false),
            (build("1.0.0", "a", Some(2)), build("1.0.0", "b", Some(2)), false),
            (build("1.0.0", "a", Some(2)), build("1.0.0", "b", None), false),
            (build("1.0.0", "a", Some(2)), build("next", "b", Some(1)), false),
        ] {
            assert_eq!(first.is_newer_than(&second), is_newer, "{first} and {second}");
            assert!(!second.is_newer_than(&first), "{second} and {first}");
        }
    }
}

//! The names under which a command can be called.

pub const PREFIXES: [&str; 3] = ["browser_", "ext_", "foxxycode_browser_"];

pub fn bare_name(name: &str) -> String {
    PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name).replace('-', "_")
}

//! The systems as values, so that tests on one can reach the decisions for all.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum System {
    /// And any other Unix.
    Linux,
    Mac,
    Windows,
}

impl System {
    pub const CURRENT: Self = match (cfg!(windows), cfg!(target_os = "macos")) {
        (true, _) => Self::Windows,
        (_, true) => Self::Mac,
        _ => Self::Linux,
    };
}

//! Writing to standard error, which may be a file on a full disk or a pipe that nobody reads.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

const LARGEST_FILE: u64 = 4 << 20;

/// `eprint!` without its panic. There is nowhere to report that this failed.
pub fn write_to_stderr(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

pub struct Output {
    pub file: Option<PathBuf>,
}

impl Write for Output {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        // A line is dropped sooner than let the file grow, or let a command fail.
        if self.file.as_deref().is_none_or(|file| make_room(file).is_ok()) {
            let _ = io::stderr().write_all(line);
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The file is emptied in place, since standard error stays open on it.
fn make_room(file: &Path) -> io::Result<()> {
    if fs::metadata(file).is_ok_and(|file| file.len() >= LARGEST_FILE) {
        // On a full disk the older lines are lost.
        let _ = fs::copy(file, file.with_extension("log.old"));
        File::create(file)?;
    }
    Ok(())
}

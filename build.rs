use std::{
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    io,
    path::Path,
    process::Command,
};

/// Names the build after its source, since builds from git share one version.
fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for folder in ["src", "extension"] {
        // Also because the compiler does not notice a file that is added to an embedded folder.
        println!("cargo::rerun-if-changed={folder}");
        hash_files(Path::new(folder), &mut hasher)?;
    }
    println!("cargo::rustc-env=PILOTFISH_BUILD={:08x}", hasher.finish() >> 32);
    println!("cargo::rustc-env=PILOTFISH_BUILD_DATE={}", commit_date().unwrap_or_default());
    Ok(())
}

/// Tells which of two builds of one version is the newer. Unpacked source has none.
fn commit_date() -> Option<u64> {
    // Git would otherwise answer for whatever repository the source lies in.
    fs::metadata(".git").ok()?;
    let printed = Command::new("git").args(["log", "-1", "--format=%ct"]).output().ok()?;
    String::from_utf8(printed.stdout).ok()?.trim().parse().ok()
}

fn hash_files(folder: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        match entry.file_type()? {
            kind if kind.is_dir() => hash_files(&entry.path(), hasher)?,
            kind if kind.is_file() => fs::read(entry.path())?.hash(hasher),
            _ => {}
        }
    }
    Ok(())
}

//! The `extension/` folder, as it was when the binary was built.

use std::borrow::Cow;

#[derive(rust_embed::Embed)]
#[folder = "extension/"]
struct Extension;

/// Each file's path in the folder, and its content.
pub fn extension_files() -> impl Iterator<Item = (Cow<'static, str>, Cow<'static, [u8]>)> {
    Extension::iter().filter_map(|path| Some((path.clone(), Extension::get(&path)?.data)))
}

pub fn extension_text(path: &str) -> String {
    Extension::get(path)
        .map(|file| String::from_utf8_lossy(&file.data).into_owned())
        .unwrap_or_default()
}

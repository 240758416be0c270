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
    String::from_utf8_lossy(&extension_file(path).unwrap_or_default()).into_owned()
}

pub fn extension_file(path: &str) -> Option<Cow<'static, [u8]>> {
    Some(Extension::get(path)?.data)
}

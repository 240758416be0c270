//! Copies a finished download from the machine of a browser elsewhere. The protocol has no call for
//! that, but a page can read a file that its input was given.

use std::{io::Write, path::Path};

use base64::{Engine, engine::general_purpose::STANDARD};
use tempfile::NamedTempFile;

use super::Chromium;
use crate::{
    base::{
        error::{Code, Error, Result},
        platform,
    },
    cdp::protocol::SetInputFiles,
};

/// Other sessions' messages pass between the pieces, and a file's size costs no memory.
const PIECE: usize = 512 << 10;

const FILE_INPUT: &str = "
    var readPiece = (from, to) => new Promise((done, fail) => {
      const reader = new FileReader();
      reader.onload = () => done(reader.result);
      reader.onerror = () => fail(reader.error);
      reader.readAsDataURL(input.files[0].slice(from, to));
    });
    var input = Object.assign(document.createElement('input'), { type: 'file' });
    input";

#[derive(Clone)]
pub struct RemoteDownloader {
    pub chromium: Chromium,
    pub context: Option<String>,
}

impl RemoteDownloader {
    /// `there` is where the browser says that it has saved the file.
    pub async fn copy(&self, there: Option<String>, folder: &Path) -> Result<NamedTempFile> {
        let failed = |cause: &str| Error::new(Code::DownloadFailed, cause);
        let there = there.ok_or_else(|| failed("that browser does not tell where it saved it"))?;
        let tab = self.chromium.scratch(self.context.clone()).await?;
        let object_id = tab.object(FILE_INPUT.into()).await?.object_id.unwrap_or_default();
        tab.session.call(SetInputFiles { files: vec![there], object_id }).await?;

        let draft =
            platform::create_private_dir(folder).and_then(|()| NamedTempFile::new_in(folder));
        let mut copy = draft.map_err(Error::storage("write in", folder))?;
        for from in (0..).step_by(PIECE) {
            let url = tab.evaluate(format!("await readPiece({from}, {})", from + PIECE)).await?;
            let piece = STANDARD.decode(url.split_once(',').map_or("", |(_, content)| content));
            let piece = piece.map_err(|_| failed("the browser sent a broken piece"))?;
            copy.write_all(&piece).map_err(Error::storage("write in", folder))?;
            if piece.len() < PIECE {
                break;
            }
        }
        Ok(copy)
    }
}

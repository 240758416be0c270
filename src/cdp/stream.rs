//! Reading what the browser offers as a stream.

use base64::{Engine, engine::general_purpose::STANDARD};

use super::{
    CdpSession,
    protocol::{CloseStream, ReadStream},
};
use crate::base::{
    error::{Code, Error, Result},
    limits::too_large,
};

const PART: u32 = 1 << 20;

struct Open<'a>(&'a CdpSession, String);

/// All of it, unless that is more than `limit` bytes. `what` names it in that error.
pub async fn read_stream(
    session: &CdpSession,
    handle: String,
    what: &str,
    limit: usize,
) -> Result<Vec<u8>> {
    let (open, mut bytes) = (Open(session, handle), Vec::new());
    loop {
        let part = session.call(ReadStream { handle: open.1.clone(), size: PART }).await?;
        match part.base64_encoded {
            Some(true) => STANDARD.decode_vec(&part.data, &mut bytes).map_err(|cause| {
                Error::new(Code::BrowserError, format!("{what} cannot be read: {cause}"))
            })?,
            _ => bytes.extend(part.data.as_bytes()),
        }
        if bytes.len() > limit {
            return Err(too_large(what, limit));
        }
        if part.eof {
            return Ok(bytes);
        }
    }
}

impl Drop for Open<'_> {
    fn drop(&mut self) {
        self.0.send_unchecked(CloseStream { handle: std::mem::take(&mut self.1) });
    }
}

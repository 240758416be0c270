//! A file for a page. One on disk is read a piece at a time, so that its size costs no memory.

use std::{
    borrow::Cow,
    fs::File,
    io::{self, Read, Seek, SeekFrom},
};

use base64::{Engine, engine::general_purpose::STANDARD};

use crate::base::error::{Code, Error, Result};

/// The bytes in one message to the page. A multiple of three, so that the pieces' base64 joins up.
const PIECE: u64 = 384 << 10;

pub struct Upload {
    pub name: String,
    pub mime_type: String,
    content: Content,
}

enum Content {
    Base64(String),
    /// It stays open, so that its path cannot be made to lead elsewhere once it has been checked.
    Open {
        file: File,
        length: u64,
    },
}

impl Upload {
    /// `content` must hold only the letters of base64.
    pub fn of_base64(name: String, mime_type: Option<String>, content: String) -> Self {
        Self::new(name, mime_type, Content::Base64(content))
    }

    pub fn of_file(name: String, file: File, length: u64) -> Result<Self> {
        let upload = Self::new(name, None, Content::Open { file, length });
        // A process may have only so many files open.
        if length > PIECE {
            return Ok(upload);
        }
        Ok(Self { content: Content::Base64(upload.whole()?), ..upload })
    }

    fn new(name: String, mime_type: Option<String>, content: Content) -> Self {
        let guess = || mime_guess::from_path(&name).first_raw().unwrap_or_default().into();
        Self { mime_type: mime_type.unwrap_or_else(guess), name, content }
    }

    /// Its content in base64. Each piece can be decoded alone.
    pub fn pieces(&self) -> Box<dyn Iterator<Item = Result<Cow<'_, str>>> + Send + '_> {
        match &self.content {
            Content::Base64(text) => {
                let pieces = text.as_bytes().chunks(PIECE as usize / 3 * 4);
                Box::new(pieces.map(|piece| Ok(String::from_utf8_lossy(piece))))
            }
            Content::Open { file, length } => {
                Box::new((0..*length).step_by(PIECE as usize).map(move |from| {
                    let piece = read_piece(file, from, PIECE.min(length - from));
                    piece.map(Cow::from).map_err(|cause| self.unreadable(&cause))
                }))
            }
        }
    }

    pub fn whole(&self) -> Result<String> {
        self.pieces().collect()
    }

    fn unreadable(&self, cause: &io::Error) -> Error {
        let cause = match cause.kind() {
            io::ErrorKind::UnexpectedEof => "it got shorter while it was read".into(),
            _ => cause.to_string(),
        };
        Error::new(Code::BadFile, format!("{}: {cause}", self.name)).progress("not uploaded")
    }
}

fn read_piece(mut file: &File, from: u64, length: u64) -> io::Result<String> {
    let mut bytes = vec![0; length as usize];
    file.seek(SeekFrom::Start(from))?;
    file.read_exact(&mut bytes)?;
    Ok(STANDARD.encode(bytes))
}

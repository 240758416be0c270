//! `pilotfish state`.

use std::path::{self, PathBuf};

use clap::Subcommand;
use serde_json::{Value, json};

use crate::{
    base::{
        error::{Code, Error, Result},
        home::{SessionName, read_text, write_file},
        options::Options,
    },
    dispatch::Reply,
    hub::client::Client,
    session::StorageState,
};

#[derive(Subcommand)]
pub enum Action {
    /// Write the session's cookies and local storage to a file that only you can read
    Save { file: PathBuf },
    /// Add those of a file to the session's
    Load { file: PathBuf },
}

impl Action {
    pub async fn run(
        self,
        client: &Client,
        session: &SessionName,
        options: &Options,
    ) -> Result<Reply> {
        let (Self::Save { file } | Self::Load { file }) = &self;
        let file = path::absolute(file).map_err(Error::storage("find", file))?;
        let stored = || {
            let read = read_text(&file).map_err(|cause| cause.to_string()).and_then(|text| {
                serde_json::from_str::<StorageState>(&text)
                    .map_err(|cause| format!("it is no storageState: {cause}"))
            });
            read.map_err(|cause| Error::new(Code::BadFile, format!("{}: {cause}", file.display())))
        };
        let is_load = matches!(self, Self::Load { .. });
        if !is_load && file.metadata().is_ok_and(|file| file.len() > 0) {
            stored()
                .map_err(|error| error.progress("not replaced").next_step("Name another file."))?;
        }
        let given = if is_load { json!(stored()?) } else { Value::Null };
        let reply = client.move_state(session, options, &given).await?;
        if !reply.success {
            return Ok(reply);
        }
        let text = match is_load {
            true => format!("loaded {} into session {session}", reply.text),
            false => {
                write_file(&file, format!("{:#}\n", reply.data).as_bytes())?;
                format!("saved {} to {}", reply.text, file.display())
            }
        };
        Ok(Reply::done(text, json!({ "path": file.to_string_lossy() })))
    }
}

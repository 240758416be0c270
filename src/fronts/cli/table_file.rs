//! `pilotfish read-table --out FILE`. Only the command line has it, so that no agent's tool writes
//! outside its session's folder.

use std::{
    fs,
    path::{self, Path, PathBuf},
};

use clap::{Arg, ArgMatches, Command, value_parser};
use serde_json::{Value, json};

use crate::{
    base::{
        error::{Code, Error, Result},
        home::write_file,
    },
    dispatch::Reply,
    driver::TableFormat,
};

const SUBCOMMAND: &str = "read-table";
const FLAG: &str = "out";

pub fn with_flag(subcommand: Command) -> Command {
    if subcommand.get_name() != SUBCOMMAND {
        return subcommand;
    }
    let flag = Arg::new(FLAG).long(FLAG).value_name("FILE").value_parser(value_parser!(PathBuf));
    subcommand.arg(flag.help("Also write all of it to this .csv, .md or .json file, replacing it"))
}

pub struct TableFile(PathBuf);

impl TableFile {
    /// Has the command save the table in the format of the file, if one is named.
    pub fn asked_for(command: &str, given: &ArgMatches, call: &mut Value) -> Result<Option<Self>> {
        let named = (command == SUBCOMMAND).then(|| given.get_one::<PathBuf>(FLAG));
        let Some(file) = named.flatten() else { return Ok(None) };
        let refuse = |cause: &str| {
            Error::new(Code::BadArgument, format!("--out {}: {cause}", file.display()))
        };
        let ending = file.extension().unwrap_or_default();
        let format = [TableFormat::Csv, TableFormat::Markdown, TableFormat::Json]
            .into_iter()
            .find(|format| ending.eq_ignore_ascii_case(format.extension()))
            .ok_or_else(|| refuse("its name must end in .csv, .md or .json"))?;
        if !call["format"].is_null() && call["format"] != json!(format) {
            return Err(refuse("its ending sets the format, and --format names another"));
        }
        let whole = path::absolute(file).map_err(Error::storage("find", file))?;
        if !whole.parent().is_some_and(Path::is_dir) {
            return Err(refuse("its folder does not exist"));
        }
        (call["format"], call["save"]) = (json!(format), json!(true));
        Ok(Some(Self(whole)))
    }

    /// Copies the file that the command saved, and names the copy in the reply.
    pub fn write(self, mut reply: Reply) -> Result<Reply> {
        let Some(saved) = reply.data["path"].as_str().map(str::to_owned) else { return Ok(reply) };
        let table = fs::read(&saved).map_err(Error::storage("read", saved.as_ref()))?;
        write_file(&self.0, &table)
            .map_err(|error| error.next_step(format!("The table is in {saved}.")))?;
        let file = self.0.to_string_lossy();
        reply.text = reply.text.replacen(&saved, &file, 1);
        reply.data["path"] = json!(file);
        Ok(reply)
    }
}

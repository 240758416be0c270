//! `pilotfish secret`.

use std::io::{self, IsTerminal, Read};

use clap::Subcommand;
use serde_json::json;

use crate::{
    base::{
        error::{Code, Error, Result},
        home::Home,
    },
    dispatch::Reply,
    policy::secrets::{self, Secret},
    report::text::lines,
};

#[derive(Subcommand)]
pub enum Action {
    /// Store a value, from a hidden prompt or standard input, for {{secret:NAME}} in a fill
    Set {
        #[arg(value_parser = secrets::parse_name)]
        name: String,
        /// Where it may be entered, such as https://example.com; repeatable
        #[arg(long = "origin", value_name = "ORIGIN", required = true, value_parser = secrets::parse_origin)]
        origins: Vec<String>,
    },
    /// List the names and their origins
    List,
    /// Forget one
    Remove { name: String },
}

impl Action {
    pub fn run(self, home: &Home) -> Result<Reply> {
        match self {
            Self::Set { name, origins } => {
                let value = read_value(&name).map_err(|cause| {
                    Error::new(Code::BadArgument, format!("the value cannot be read: {cause}"))
                })?;
                let text = format!("stored {{{{secret:{name}}}}} for {}", origins.join(", "));
                let data = json!({ "name": name, "origins": origins });
                secrets::set(home, Secret { name, origins, value })?;
                Ok(Reply::done(text, data))
            }
            Self::List => {
                let all = secrets::list(home)?;
                let text = lines(
                    all.iter().map(|each| format!("{}  {}", each.name, each.origins.join(", "))),
                );
                let listed: Vec<_> = all
                    .iter()
                    .map(|each| json!({ "name": each.name, "origins": each.origins }))
                    .collect();
                let text = if all.is_empty() { "no secrets are stored".into() } else { text };
                Ok(Reply::done(text, json!({ "secrets": listed })))
            }
            Self::Remove { name } => {
                secrets::remove(home, &name)?;
                Ok(Reply::done(format!("removed {name}"), json!({ "name": name })))
            }
        }
    }
}

/// It is no argument, since other programs and the shell's history would see that.
fn read_value(name: &str) -> io::Result<String> {
    if io::stdin().is_terminal() {
        return rpassword::prompt_password(format!("Value of {name}: "));
    }
    let piped = io::read_to_string(io::stdin().take(2 * secrets::LONGEST as u64))?;
    Ok(piped.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).into())
}

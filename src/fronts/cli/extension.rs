//! `pilotfish extension`.

use std::path::{self, PathBuf};

use clap::Subcommand;
use serde_json::json;

use crate::{
    base::{
        config::Config,
        error::{Error, Result},
    },
    dispatch::Reply,
    hub::{client::Client, daemon::Address},
    link::install,
};

#[derive(Subcommand)]
pub enum Action {
    /// Write the extension, paired with this home, and print how to load it
    Install {
        /// A folder of your own, which Pilotfish never updates [default: extension/ in the home]
        #[arg(long, value_name = "DIR")]
        to: Option<PathBuf>,
        /// Leave out the pairing, for use under the Wolffish app
        #[arg(long)]
        unpaired: bool,
    },
    /// Have every connected extension load its files again
    Reload,
}

impl Action {
    pub async fn run(self, client: &Client) -> Result<Reply> {
        let Self::Install { to, unpaired } = self else {
            return client.ask("/v1/extension/reload").await;
        };
        let home = &client.home;
        let folder = match to {
            Some(folder) => path::absolute(&folder).map_err(Error::storage("find", &folder))?,
            None => install::own_folder(home),
        };
        let port = match (Address::find(home)?, Config::load(home)?.port()?) {
            _ if unpaired => None,
            (Some(hub), _) if folder == install::own_folder(home) => Some(hub.port),
            (_, 0) => Some(client.ensure_hub().await?.port),
            (_, port) => Some(port),
        };
        install::install(home, &folder, port)?;
        let (pairing, last_step) = match port {
            Some(port) => (
                format!("paired with this home on port {port}"),
                "Check it: pilotfish doctor --browser extension",
            ),
            None => {
                ("unpaired: it obeys any program on port 23151".into(), "Start the Wolffish app.")
            }
        };
        let text = format!(
            "Wrote the extension, {pairing}. To load it:\n\
             1. Open chrome://extensions in Chrome, Chromium, Brave or Edge.\n\
             2. Turn on Developer mode, and leave it on.\n\
             3. Press \"Load unpacked\" and choose {}\n\
             4. {last_step}",
            folder.display()
        );
        Ok(Reply::done(text, json!({ "path": folder, "paired": port.is_some(), "port": port })))
    }
}

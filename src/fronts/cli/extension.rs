//! `pilotfish extension`.

use std::path::{self, PathBuf};

use clap::Subcommand;
use serde_json::json;

use crate::{
    base::{
        config::Config,
        error::{Code, Error, Result},
    },
    dispatch::Reply,
    hub::{client::Client, daemon::Address},
    link::{install, pairing, pairing_code},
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
    /// Print a one-time code that pairs an extension from a store with this home
    Pair,
    /// Have every connected extension load its files again
    Reload,
}

impl Action {
    pub async fn run(self, client: &Client) -> Result<Reply> {
        match self {
            Self::Install { to, unpaired } => write_folder(client, to, unpaired).await,
            Self::Pair => issue_code(client).await,
            Self::Reload => client.ask("/v1/extension/reload").await,
        }
    }
}

async fn issue_code(client: &Client) -> Result<Reply> {
    let home = &client.home;
    // A damaged file is reported here, and not as a refusal in the panel.
    pairing::secret(home)?;
    let (port, configured) = (client.ensure_hub().await?.port, Config::load(home)?.port()?);
    // The extension keeps the code's port, and the next hub would be on another.
    if ![0, port].contains(&configured) {
        let cause = format!("the hub is on port {port}, and not on its own port, {configured}");
        return Err(Error::new(Code::NotConnected, cause)
            .next_step("End the program that has that port, or set another port in config.yaml."));
    }
    let code = pairing_code::issue(home, port)?;
    let seconds = pairing_code::LIFETIME.as_secs();
    let text = format!(
        "Your pairing code works once, within {} minutes. Give it to nobody else.\n\n    {code}\n\n\
         1. In the browser, choose Pilotfish in the toolbar's extensions menu. Its panel opens.\n\
         2. Paste the code there, and press Pair.\n\
         3. Check it: pilotfish doctor --browser extension",
        seconds / 60
    );
    Ok(Reply::done(text, json!({ "code": code, "port": port, "expiresInSeconds": seconds })))
}

async fn write_folder(client: &Client, to: Option<PathBuf>, unpaired: bool) -> Result<Reply> {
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
        None => ("unpaired: it obeys any program on port 23151".into(), "Start the Wolffish app."),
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

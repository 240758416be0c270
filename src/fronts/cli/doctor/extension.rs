//! The extension: whether one is connected and paired, and whether it is the hub's own build.

use serde_json::Value;

use super::report::Finding;
use crate::{
    base::{
        build::VERSION,
        config::Config,
        error::{Code, Error},
        home::{Home, read_json},
        options::BrowserChoice,
    },
    fronts::http::status::{Extension, Status},
    report::text::{clip, one_line},
};

const SECRET_FILE: &str = "pairing.json";

/// Whether it is worth the seconds that one may take to connect.
pub fn is_expected(home: &Home, config: &Config, choice: &BrowserChoice) -> bool {
    matches!(choice, BrowserChoice::Extension(_))
        || config.extension.allow_unpaired
        || home.file(SECRET_FILE).exists()
}

pub fn check_pairing(home: &Home, status: &Status, choice: &BrowserChoice) -> Finding {
    let is_in_use = matches!(choice, BrowserChoice::Extension(_));
    let loss = "then run `pilotfish extension install`";
    let damage = read_json::<Value>(&home.file(SECRET_FILE), 1, loss).err();
    if let Some(fault) = damage.or(status.absence.as_ref().map(Error::from)) {
        return Finding::fault(fault, is_in_use);
    }
    let connected = status.extensions.iter().map(|Extension { browser, paired, .. }| match paired {
        true => Finding::Fine(format!("{browser} is paired")),
        false => Finding::Warning(
            Error::new(Code::NotConnected, format!("{browser} is let in without pairing, as any program would be"))
                .next_step("Run `pilotfish extension install`, and remove extension.allow_unpaired from config.yaml."),
        ),
    });
    connected.reduce(Finding::and).unwrap_or_else(|| {
        let fault = Error::new(Code::NotConnected, "no extension is installed, and none is in use")
            .next_step("To work in your own browser, run `pilotfish extension install`.");
        Finding::Warning(fault)
    })
}

pub fn check_versions(status: &Status, is_in_use: bool) -> impl Iterator<Item = Finding> {
    status.extensions.iter().map(move |Extension { browser, version, stock, current, .. }| {
        let fault = |what: String| {
            Error::new(Code::NotConnected, format!("the extension in {browser} is {what}")).next_step(
                "Run `pilotfish extension install`, with --to if its folder is your own, and then \
                 `pilotfish extension reload`. If it came from a store, update the older of the two.",
            )
        };
        match (current, stock) {
            (true, _) => Finding::Fine(format!("{browser} has the hub's extension")),
            (_, true) => Finding::Warning(
                fault("Wolffish's, which lacks some commands".into())
                    .next_step("For all of them, run `pilotfish extension install`."),
            ),
            _ if version == VERSION => Finding::Warning(fault("another build than the hub's".into())),
            _ => {
                let version = one_line(&clip(version, 40));
                Finding::fault(fault(format!("{version}, and this program is {VERSION}")), is_in_use)
            }
        }
    })
}

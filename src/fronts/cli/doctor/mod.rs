//! `pilotfish doctor`: checks each link between an agent and a page.

mod browser;
mod extension;
mod hub;
mod kept_copy;
mod report;

use report::{Finding, Report};

use crate::{
    base::{
        config::Config,
        error::{Code, Error, Result},
        home::{Home, SessionName, draft_for},
        options::{BrowserChoice, Options},
        platform::{self, System},
    },
    commands::catalog,
    hub::sandbox,
    policy::{grants, secrets},
    session::Session,
};

/// A fault in the home or in `config.yaml` leaves these unknown.
const LATER_LINKS: [&str; 6] = ["browser", "sandbox", "hub", "port", "pairing", "versions"];

/// `flags` and the session say which browser is in use, as they would for a command.
pub async fn examine(flags: &Options, session: &SessionName) -> Report {
    let mut report = Report::default();
    let home = match writable_home().map_err(sandbox::explain) {
        Ok(home) => home,
        Err(fault) => {
            report.add("home", Finding::Broken(fault));
            return report.skip(&["config"], "home").skip(&LATER_LINKS, "home");
        }
    };
    let stored = stored_options(&home, session);
    let files = grants::list(&home).and(secrets::list(&home)).and(stored.clone());
    report.add("home", files.map_or_else(Finding::Broken, |_| check_place(&home)));

    let settings = Config::load(&home).and_then(|config| Ok((config.port()?, config)));
    let (environment, skill) = (Options::from_environment(), catalog().load_skill(&home));
    let faults = [settings.as_ref().err(), environment.as_ref().err(), skill.as_ref().err()];
    let faults = faults.into_iter().flatten().cloned().map(Finding::Broken);
    report.add("config", faults.fold(files_read(&home), Finding::and));
    let Ok((port, config)) = settings else { return report.skip(&LATER_LINKS, "config") };

    let (stored, environment) = (stored.unwrap_or_default(), environment.unwrap_or_default());
    let options = flags.or(&stored).or(&environment).or(&config.defaults);
    let choice = options.browser.unwrap_or_default();
    let (local, contact) = tokio::join!(
        browser::check(&home, &config.browser, choice == BrowserChoice::Managed),
        hub::contact(&home, &config, &choice),
    );
    report.add("browser", local.browser);
    report.add("sandbox", local.sandbox);
    let contact = match contact {
        Ok(contact) => contact,
        Err(fault) => {
            report.add("hub", Finding::Broken(sandbox::explain(fault)));
            return report.skip(&["port", "pairing", "versions"], "hub");
        }
    };
    let wants_extension = matches!(choice, BrowserChoice::Extension(_));
    report.add("hub", contact.summary());
    report.add("port", contact.check_port(port, wants_extension));
    let Some(status) = &contact.status else {
        report = report.skip(&["pairing"], "versions");
        report.add("versions", contact.check_version());
        return report;
    };
    report.add("pairing", extension::check_pairing(&home, status, &choice));
    let versions = extension::check_versions(status, wants_extension);
    let versions = versions.chain(kept_copy::check(&home).await);
    report.add("versions", versions.fold(contact.check_version(), Finding::and));
    report
}

fn writable_home() -> Result<Home> {
    let home = Home::open()?;
    draft_for(&home.file("trial"), b"trial").map_err(Error::storage("write in", home.path()))?;
    Ok(home)
}

fn check_place(home: &Home) -> Finding {
    let (path, user) = (home.path(), std::env::home_dir().unwrap_or_default());
    let Some(better) = platform::better_home(System::CURRENT, path, &user) else {
        return Finding::Fine(path.display().to_string());
    };
    let cause =
        format!("{} is in AppData, of which Claude Desktop has its own copy", path.display());
    let fix = format!("Run `pilotfish stop`, and move the folder to {}.", better.display());
    Finding::Warning(Error::new(Code::Storage, cause).next_step(fix))
}

fn stored_options(home: &Home, session: &SessionName) -> Result<Options> {
    match home.session(session).exists() {
        true => Ok(Session::open(home, session)?.options()),
        false => Ok(Options::default()),
    }
}

fn files_read(home: &Home) -> Finding {
    let state = |name| match home.file(name).exists() {
        true => format!("{name} is valid"),
        false => format!("no {name}"),
    };
    Finding::Fine(["config.yaml", "SKILL.md"].map(state).join("; "))
}

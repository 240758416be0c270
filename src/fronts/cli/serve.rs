//! `pilotfish serve`: running the hub in this process.

use std::time::Duration;

use super::say;
use crate::{
    base::{
        error::{Code, Error, Result},
        home::Home,
        logging,
        options::Options,
        platform,
    },
    hub::daemon::{Address, Daemon},
};

const TIME_TO_CLEAN_UP: Duration = Duration::from_secs(1);

pub async fn run(home: Home, on_demand: bool, options: Options) -> Result<()> {
    if on_demand {
        platform::leave_terminal();
    }
    platform::keep_one_heap();
    logging::start(on_demand.then(|| home.file(logging::FILE)));
    // A hub on demand has the environment of whichever client came first.
    let options = if on_demand { Options::default() } else { Options { tools: None, ..options } };
    let workers = tokio::runtime::Runtime::new().map_err(no_threads)?;
    let served = serve_with(home, on_demand, options, workers.handle().clone()).await;
    // Commands clean up as they are dropped.
    let _ = tokio::task::spawn_blocking(|| workers.shutdown_timeout(TIME_TO_CLEAN_UP)).await;
    served
}

async fn serve_with(
    home: Home,
    on_demand: bool,
    options: Options,
    workers: tokio::runtime::Handle,
) -> Result<()> {
    match Daemon::start(home.clone(), options, on_demand, workers).await? {
        Some((daemon, listener)) => {
            logging::Detail::from_environment()?.turn_on();
            let token_file = home.file("hub.json");
            say(&format!(
                "listening on http://127.0.0.1:{}; the token is in {}",
                daemon.hub.peers.port(),
                token_file.display()
            ));
            crate::fronts::http::serve(daemon, listener).await;
            Ok(())
        }
        None if on_demand => Ok(()),
        None => {
            let port = Address::find(&home)?
                .map(|address| format!(" on port {}", address.port))
                .unwrap_or_default();
            Err(Error::new(Code::HubUnavailable, format!("this home has a hub already{port}"))
                .next_step("`pilotfish stop` ends it."))
        }
    }
}

pub fn no_threads(cause: std::io::Error) -> Error {
    Error::new(Code::HubUnavailable, cause.to_string())
}

//! `pilotfish transcript`.

use std::{
    fs::File,
    io::BufWriter,
    path::{self, Path, PathBuf},
};

use serde_json::json;

use crate::{
    base::{
        error::{Code, Error, Result},
        home::{Home, SessionName},
        platform,
    },
    dispatch::Reply,
    fronts::viewer::saved,
    hub::{client::Client, no_such_session},
    journal::{Audience, Journal, Library},
    report::text::count,
};

#[derive(clap::Args)]
pub struct Arguments {
    /// An event log, such as one of Wolffish's, to open as a session of the same name
    log: Option<PathBuf>,
    /// Write one session as a self-contained HTML file [default session: the latest]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Only print the link
    #[arg(long, conflicts_with = "out")]
    no_open: bool,
}

impl Arguments {
    pub async fn run(self, client: &Client, mut session: Option<SessionName>) -> Result<Reply> {
        let library = Library::new(client.home.clone());
        if let Some(log) = &self.log {
            library.import(log, session.get_or_insert_with(|| name_after(log)))?;
        }
        if let Some(out) = &self.out {
            return save(&client.home, session, out);
        }

        let links = client.ask("/v1/transcript").await?;
        let choice = session.map(|name| format!("&session={name}")).unwrap_or_default();
        let link = |name: &str| Some(format!("{}{choice}", links.data[name].as_str()?));
        let (Some(url), Some(once_url)) = (link("url"), link("onceUrl")) else { return Ok(links) };
        let opened = !self.no_open && platform::open_in_browser(&once_url);
        Ok(Reply::done(&url, json!({ "url": url, "opened": opened })))
    }
}

fn name_after(log: &Path) -> SessionName {
    let stem = log.file_stem().unwrap_or_default().to_string_lossy();
    let plain = |c: char| if c.is_ascii_alphanumeric() || c == '_' { c } else { '-' };
    let name: String = stem.chars().map(plain).take(SessionName::LONGEST).collect();
    name.parse().unwrap_or_else(|_| SessionName::unique("log"))
}

fn save(home: &Home, session: Option<SessionName>, out: &Path) -> Result<Reply> {
    let latest =
        || home.session_names().max_by_key(|name| Journal::last_written(&home.session(name)));
    let name = session.or_else(latest).ok_or_else(|| {
        Error::new(Code::BadArgument, "there are no sessions yet").next_step("Run a command first.")
    })?;
    if !home.session(&name).is_dir() {
        return Err(no_such_session(&name));
    }
    if !saved::may_replace(out) {
        return Err(Error::new(
            Code::BadArgument,
            format!("{} is there, and is no transcript", out.display()),
        )
        .next_step("Name another file, or remove that one."));
    }
    let (path, events) = write(home, &name, 0, out)?;
    let text = format!("wrote {} of session {name} to {}", count(events, "event"), path.display());
    Ok(Reply::done(
        text,
        json!({ "path": path.to_string_lossy(), "session": name, "events": events }),
    ))
}

/// Writes a session's events from a time on. Returns the file's whole path, and their number.
pub fn write(home: &Home, name: &SessionName, since: u64, out: &Path) -> Result<(PathBuf, usize)> {
    let library = Library::new(home.clone());
    let mut events = library.read(name, |index| index.page(&Audience::Owner, None, None)).events;
    events.retain(|event| event.timestamp >= since);
    let written = File::create(out).and_then(|file| {
        saved::write(&mut BufWriter::new(file), name, &events, &library.assets(name))?;
        path::absolute(out)
    });
    let path = written.map_err(|cause| {
        Error::storage("write", out)(cause)
            .next_step("Name a file in a folder that you can write to.")
    })?;
    Ok((path, events.len()))
}

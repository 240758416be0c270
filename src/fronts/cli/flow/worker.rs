//! Runs one job after another, in the user's session or in sessions of their own.

use std::{
    cell::{Cell, RefCell},
    fs::{self, File},
    path::{Path, PathBuf},
    time::Instant,
};

use serde_json::{Value, json};

use super::{
    super::{terminal, transcript},
    Invocation,
    job::{Ending, Job, State},
    ledger::{Ledger, Mark},
    run::Arguments,
};
use crate::{
    approval::FlowStep,
    base::{
        config::Config,
        error::{Error, Result},
        home::SessionName,
        logging::write_to_stderr,
        options::{BrowserChoice, Options},
    },
    browser::PROFILE_FOLDER,
    dispatch::Reply,
    hub::unnamed,
    journal::unix_milliseconds,
    session::Session,
};

/// Of many runs that stop, only the first keep their tabs.
const MOST_LEFT_OPEN: usize = 3;

/// What all workers share.
pub struct Setting<'a> {
    user: &'a Invocation,
    arguments: &'a Arguments,
    out: Option<PathBuf>,
    /// The options of a run's own session, where each gets one.
    own_sessions: Option<Options>,
    /// The cookies and storage that each of those starts with.
    logins: Option<Value>,
    /// Questions of several runs at once would get each other's answers.
    may_ask: bool,
    is_single: bool,
    left_open: Cell<usize>,
}

pub struct Worker<'a> {
    setting: &'a Setting<'a>,
    ledger: Option<&'a Ledger>,
    /// Its own, with the claim that keeps the hub from ending it.
    session: Option<(SessionName, File)>,
    /// The tab in which the run before stopped, if the next is in the same session.
    stopped_in: Option<Value>,
}

impl<'a> Setting<'a> {
    pub async fn of(
        user: &'a Invocation,
        arguments: &'a Arguments,
        out: Option<PathBuf>,
        (needs_own, workers, jobs): (bool, usize, usize),
    ) -> Result<Self> {
        let (home, parent) = (&user.client.home, user.session());
        let folder = home.session(&parent);
        let stored = if folder.exists() {
            Session::open(home, &parent)?.options()
        } else {
            Options::default()
        };
        let lasting = user.flags.or(&stored);
        let placement = lasting.or(&user.options).or(&Config::load(home)?.defaults).placement();
        let is_new = user.flags.ephemeral == Some(true) && user.session.is_none();
        let is_clean = placement.is_ephemeral && (jobs > 1 || is_new) && arguments.from.is_none();
        let is_managed = placement.browser == BrowserChoice::Managed;
        let own_sessions = (needs_own || is_clean).then_some(Options {
            ephemeral: Some(is_managed || placement.is_ephemeral),
            ..lasting
        });
        let mut logins = None;
        if own_sessions.is_none() {
            user.client.store_options(&parent, &user.flags).await?;
        } else if is_managed && !placement.is_ephemeral && folder.join(PROFILE_FOLDER).exists() {
            let state =
                succeeded(user.client.move_state(&parent, &user.options, &Value::Null).await?)?;
            let has_any = ["cookies", "origins"].iter().any(|key| !state[key][0].is_null());
            logins = has_any.then_some(state);
        }
        let (may_ask, is_single) = (workers == 1, jobs == 1);
        Ok(Self {
            user,
            arguments,
            out,
            own_sessions,
            logins,
            may_ask,
            is_single,
            left_open: Cell::new(0),
        })
    }

    /// Whether one more run that has stopped may keep its tab.
    fn leaves_open(&self) -> bool {
        self.left_open.replace(self.left_open.get() + 1) < MOST_LEFT_OPEN
    }

    /// A new file in the folder for results, or else in this folder of the user's session.
    fn new_file(&self, usual: &str, stem: &str, ending: &str) -> Result<PathBuf> {
        let own = self.user.client.home.session(&self.user.session()).join(usual);
        let folder = self.out.clone().unwrap_or(own);
        fs::create_dir_all(&folder).map_err(Error::storage("create", &folder))?;
        let names = (1..).map(|nth| {
            if nth == 1 { format!("{stem}{ending}") } else { format!("{stem}-{nth}{ending}") }
        });
        Ok(names.map(|name| folder.join(name)).find(|path| !path.exists()).unwrap_or_default())
    }
}

fn succeeded(reply: Reply) -> Result<Value> {
    reply.error.map_or(Ok(reply.data), |failure| Err(Error::new(failure.code, failure.message)))
}

impl<'a> Worker<'a> {
    pub fn new(setting: &'a Setting, ledger: Option<&'a Ledger>) -> Self {
        Self { setting, ledger, session: None, stopped_in: None }
    }

    /// A stop is an ending. An error is a fault after which no run should follow.
    pub async fn run(&mut self, job: &Job<'_>) -> Result<Ending> {
        let (setting, session) = (self.setting, self.prepare().await?);
        let (began, since) = (Instant::now(), unix_milliseconds());
        let note = |mark| self.ledger.map_or(Ok(()), |ledger| ledger.note(&job.key, mark));
        let noted = RefCell::new(None);
        let on_step = |step: &FlowStep| {
            if step.commits {
                noted.borrow_mut().get_or_insert_with(|| note(Mark::Committing));
            }
            match setting.is_single {
                true => terminal::Shown::Line,
                false => terminal::Shown::Passing(job.label()),
            }
        };
        let arguments = json!({
            "name": job.file.name,
            "source": job.file.source,
            "inputs": job.inputs,
            "from": setting.arguments.from,
            "baseUrl": setting.arguments.base_url,
        });
        let call = (session.clone(), "flow_run", arguments, setting.user.options.clone());
        let mut reply =
            terminal::follow(&setting.user.client, call, setting.may_ask, &on_step).await;
        let time = began.elapsed();
        let kept = self.keep_files(&mut reply);
        let outputs =
            Some(reply.data["outputs"].take()).filter(Value::is_object).unwrap_or(json!({}));
        if reply.success {
            note(Mark::Finished(outputs.clone()))?;
        } else if reply.data["hasCommitted"] == false {
            note(Mark::Untouched)?;
        }
        noted.into_inner().transpose()?;
        kept?;
        let stopped_at = reply.data["stoppedAt"].as_u64();
        let transcript = stopped_at.and_then(|_| self.save_transcript(job, &session, since));
        self.conclude(&session, &reply).await;
        Ok(Ending {
            state: if reply.success { State::Passed } else { State::Stopped },
            session: Some(session.to_string()),
            text: reply.text,
            error: reply.error,
            outputs,
            stopped_at,
            transcript,
            time,
        })
    }

    /// Returns the session for the next run.
    async fn prepare(&mut self) -> Result<SessionName> {
        let Setting { user, own_sessions, logins, .. } = self.setting;
        let Some(options) = own_sessions else {
            if let Some(tab) = self.stopped_in.take() {
                if !self.setting.leaves_open() {
                    self.call(&user.session(), "tab_close", json!({ "tabId": tab })).await;
                }
                succeeded(self.call(&user.session(), "tab_open", json!({})).await)?;
            }
            return Ok(user.session());
        };
        if self.session.is_none() {
            let (home, name) = (&user.client.home, SessionName::unique("flow"));
            let claim = unnamed::claim(home, &name)
                .map_err(Error::storage("create", &home.session(&name)))?;
            user.client.store_options(&name, options).await?;
            self.session = Some((name, claim));
        }
        let name = self.session.as_ref().map(|(name, _)| name.clone()).unwrap_or_default();
        if let Some(logins) = logins {
            succeeded(user.client.move_state(&name, &user.options, logins).await?)?;
        }
        Ok(name)
    }

    async fn conclude(&mut self, session: &SessionName, reply: &Reply) {
        let tab = Some(reply.data["tabId"].clone()).filter(|tab| !reply.success && !tab.is_null());
        if self.session.is_none() {
            self.stopped_in = tab;
        } else if tab.is_some() && self.setting.leaves_open() {
            self.session = None;
        } else if !self.call(session, "close", json!({})).await.success {
            // Its cookies must not reach the next run.
            self.session = None;
        }
    }

    async fn call(&self, session: &SessionName, command: &str, arguments: Value) -> Reply {
        let user = self.setting.user;
        terminal::call(&user.client, session.clone(), command, arguments, user.options.clone())
            .await
    }

    /// Copies the files among the outputs, where they were asked for or would go with their session.
    fn keep_files(&self, reply: &mut Reply) -> Result<()> {
        if self.setting.out.is_none() && self.session.is_none() {
            return Ok(());
        }
        let names: Vec<String> =
            serde_json::from_value(reply.data["files"].clone()).unwrap_or_default();
        for name in names {
            let written = reply.data["outputs"][&name].as_str().unwrap_or_default().to_owned();
            let file = Path::new(&written);
            // The browser may be on another machine.
            let Some(stem) = file.file_stem().filter(|_| file.is_file()) else { continue };
            let ending = file.extension().map(|kind| format!(".{}", kind.to_string_lossy()));
            let copy = self.setting.new_file(
                "downloads",
                &stem.to_string_lossy(),
                &ending.unwrap_or_default(),
            )?;
            fs::copy(file, &copy).map_err(Error::storage("write", &copy))?;
            let copy = copy.to_string_lossy();
            reply.text = reply.text.replace(&json!(written).to_string(), &json!(copy).to_string());
            reply.data["outputs"][&name] = copy.into();
        }
        Ok(())
    }

    fn save_transcript(&self, job: &Job, session: &SessionName, since: u64) -> Option<PathBuf> {
        let stem = Path::new(&job.file.name).file_stem().unwrap_or_default().to_string_lossy();
        let row = job.line.map(|line| format!("-line-{line}")).unwrap_or_default();
        let saved =
            self.setting.new_file("assets", &format!("{stem}{row}"), ".html").and_then(|path| {
                transcript::write(&self.setting.user.client.home, session, since, &path)
                    .map(|(path, _)| path)
            });
        saved
            .inspect_err(|error| write_to_stderr(&format!("no transcript: {}\n", error.cause)))
            .ok()
    }
}

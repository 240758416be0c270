//! `pilotfish flow run`: what there is to run, and the report.

use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, HashMap},
    env,
    path::{self, PathBuf},
};

use futures_util::future::try_join_all;
use serde_json::{Value, json};

use super::{
    super::say,
    Invocation,
    job::{Ending, FlowFile, Job, State, parse_input},
    junit,
    ledger::{Ledger, Mark, digest},
    worker::{Setting, Worker},
};
use crate::{
    base::{
        error::{Code, Error, Result},
        logging::write_to_stderr,
    },
    commands::flows::check_call,
    dispatch::{Failure, Reply},
    flow::{Values, playwright::variable_of, rows},
    report::text::{count, lines, quote},
};

#[derive(clap::Args)]
pub struct Arguments {
    /// A flow's file, or the name of one in the home
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Give an input its value; repeatable. PILOTFISH_INPUT_<NAME> does the same
    #[arg(long = "input", value_name = "NAME=VALUE", value_parser = parse_input)]
    given: Vec<(String, String)>,
    /// Run once for each row of this file, whose header names the inputs
    #[arg(long, value_name = "FILE.csv")]
    inputs: Option<PathBuf>,
    /// Go on from this step, after a stop
    #[arg(long, value_name = "STEP", conflicts_with_all = ["inputs", "jobs"])]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    pub(super) from: Option<u32>,
    /// Run against this address, in place of the flow's base_url
    #[arg(long, value_name = "URL", value_parser = Values::parse_base)]
    pub(super) base_url: Option<String>,
    /// Run so many at once, each in a session of its own
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=32))]
    jobs: Option<u32>,
    /// Write a JUnit report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Where transcripts and downloads go [default: beside the JUnit report, or in the session's folder]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Leave out the rows that an earlier run finished, or may have
    #[arg(long, requires = "inputs")]
    resume: bool,
    /// As --resume, and run the rows again that an earlier run began and did not finish
    #[arg(long, requires = "inputs")]
    retry: bool,
    /// Run all rows, though an earlier run was cut off
    #[arg(long, requires = "inputs", conflicts_with_all = ["resume", "retry"])]
    restart: bool,
}

impl Arguments {
    pub async fn run(self, user: &Invocation) -> Result<Reply> {
        let files = self.files.iter().map(|file| FlowFile::read(&user.client.home, file));
        let files = files.collect::<Result<Vec<_>>>()?;
        let jobs = self.jobs_of(&files)?;
        if self.from.is_some() && jobs.len() > 1 {
            return Err(Error::new(Code::BadArgument, "--from goes with one flow"));
        }
        if let Some(report) = &self.junit {
            super::may_replace(report, "JUnit report", |text| text.contains("<testsuite"))?;
        }
        let ledger = self.ledger(user, &files)?;
        let endings: Vec<_> =
            jobs.iter().map(|job| RefCell::new(self.known_ending(job, &ledger))).collect();
        let workers = (self.jobs.unwrap_or(1) as usize).min(jobs.len());
        let beside_report = self
            .junit
            .as_ref()
            .and_then(|report| Some(path::absolute(report).ok()?.parent()?.into()));
        // A flow that signs in cannot do so twice in one browser.
        let needs_own =
            workers > 1 || (self.inputs.is_some() && files.iter().any(FlowFile::types_a_secret));
        let out = self.out.clone().or(beside_report);
        let setting = Setting::of(user, &self, out, (needs_own, workers, jobs.len())).await?;

        let (next, is_called_off, is_listed) =
            (Cell::new(0), Cell::new(false), self.is_listed(&jobs));
        let work = async |_| {
            let mut worker = Worker::new(&setting, ledger.as_ref());
            while let Some(job) = jobs.get(next.get()).filter(|_| !is_called_off.get()) {
                let ending = &endings[next.replace(next.get() + 1)];
                if ending.borrow().state == State::NotRun {
                    ending.replace(worker.run(job).await?);
                }
                let ending = ending.borrow();
                is_called_off
                    .set(is_called_off.get() || ending.error.as_ref().is_some_and(ends_all));
                if is_listed && !user.as_json {
                    say(&entry(job, &ending));
                }
            }
            Ok::<_, Error>(())
        };
        try_join_all((0..workers).map(work)).await?;
        if let Some(ledger) = ledger.filter(|_| !is_called_off.get()) {
            ledger.note("", Mark::End)?;
        }
        let endings: Vec<_> = endings.into_iter().map(RefCell::into_inner).collect();
        let runs: Vec<_> = jobs.iter().zip(&endings).collect();
        if let Some(report) = &self.junit {
            super::write(report, &junit::report(&runs))?;
        }
        Ok(summary(&runs, is_listed))
    }

    fn is_listed(&self, jobs: &[Job]) -> bool {
        jobs.len() > 1 || self.inputs.is_some()
    }

    /// Every one is checked before the first runs.
    fn jobs_of<'a>(&self, files: &'a [FlowFile]) -> Result<Vec<Job<'a>>> {
        let is_known = |name: &str| files.iter().any(|file| file.flow.header.input(name).is_some());
        let mut jobs = Vec::new();
        for file in files {
            let header = &file.flow.header;
            let own = self
                .given
                .iter()
                .filter(|(name, _)| header.input(name).is_some() || !is_known(name));
            let given: BTreeMap<_, _> = own.cloned().collect();
            let inherited = header.inputs.iter().filter_map(|input| {
                Some((input.name.clone(), env::var(variable_of("INPUT", &input.name)).ok()?))
            });
            let inherited: BTreeMap<_, _> = inherited.collect();
            let whole = |row: BTreeMap<_, _>| {
                inherited.clone().into_iter().chain(given.clone()).chain(row).collect()
            };
            let Some(path) = &self.inputs else {
                jobs.push(Job {
                    file,
                    line: None,
                    key: String::new(),
                    inputs: whole(BTreeMap::new()),
                    hint: None,
                });
                continue;
            };
            let read = rows::read(path, &file.flow, &given, &inherited)?;
            if !read.unused.is_empty() {
                let unused: Vec<_> = read.unused.iter().map(|name| quote(name)).collect();
                write_to_stderr(&format!(
                    "note: {} has no input for the column {}\n",
                    file.name,
                    unused.join(", ")
                ));
            }
            let mut repeats = HashMap::new();
            for row in read.rows {
                let open = header.inputs.iter().filter(|input| !input.is_secret);
                let open: Vec<_> = open.filter_map(|input| row.inputs.get(&input.name)).collect();
                // A row is known by its values, so the file may be sorted or mended between runs.
                let key = digest(&json!([file.name, open]));
                let nth = *repeats.entry(key.clone()).and_modify(|nth| *nth += 1).or_insert(1);
                let hint = open.first().map(|value| (*value).clone());
                jobs.push(Job {
                    file,
                    line: Some(row.line),
                    key: format!("{key}-{nth}"),
                    hint,
                    inputs: whole(row.inputs),
                });
            }
        }
        // When it goes on, the hub may know inputs that are not given again.
        for job in jobs.iter().filter(|_| self.from.is_none()) {
            let given = Values {
                inputs: job.inputs.clone(),
                base_url: self.base_url.clone(),
                folder: None,
            };
            let checked = job
                .file
                .flow
                .values(given)
                .and_then(|it| job.file.flow.bind_checked(&it, &check_call).map(drop));
            checked.map_err(|error| Error {
                cause: format!("{}: {}", job.label(), error.cause),
                ..error
            })?;
        }
        Ok(jobs)
    }

    fn ledger(&self, user: &Invocation, files: &[FlowFile]) -> Result<Option<Ledger>> {
        let Some(rows) = &self.inputs else { return Ok(None) };
        let paths =
            self.files.iter().chain([rows]).map(|path| path.canonicalize().unwrap_or(path.clone()));
        let paths: Vec<_> = paths.map(|path| path.to_string_lossy().into_owned()).collect();
        let is_secret = |name: &str| {
            files.iter().any(|file| file.flow.header.input(name).is_some_and(|it| it.is_secret))
        };
        let given: BTreeMap<_, _> =
            self.given.iter().filter(|(name, _)| !is_secret(name)).cloned().collect();
        let mut ledger = Ledger::open(&user.client.home, &json!([paths, given, self.base_url]))?;
        if self.resume || self.retry {
            if ledger.earlier.is_empty() {
                write_to_stderr(
                    "note: no earlier run of these files, inputs and base has left a row, so all are run\n",
                );
            }
        } else if ledger.was_cut_off && !self.restart {
            let finished = ledger.earlier.values().filter(|mark| matches!(mark, Mark::Finished(_)));
            let cause = format!(
                "an earlier run of these rows was cut off, with {} finished",
                count(finished.count(), "row")
            );
            return Err(Error::new(Code::BadArgument, cause)
                .progress("no row was run")
                .next_step("Pass --resume to go on, or --restart to run all of them again."));
        } else {
            ledger.clear()?;
        }
        Ok(Some(ledger))
    }

    fn known_ending(&self, job: &Job, ledger: &Option<Ledger>) -> Ending {
        let (state, outputs) = match ledger.as_ref().and_then(|ledger| ledger.earlier.get(&job.key))
        {
            Some(Mark::Finished(outputs)) => (State::DoneBefore, outputs.clone()),
            Some(Mark::Committing) if !self.retry => (State::InDoubt, json!({})),
            _ => (State::NotRun, json!({})),
        };
        Ending { state, outputs, ..Ending::default() }
    }
}

/// The user has said no, or no later run could do better.
fn ends_all(failure: &Failure) -> bool {
    use Code::*;
    matches!(
        failure.code,
        Stopped
            | Paused
            | Denied
            | Unanswered
            | HubUnavailable
            | NoBrowser
            | LaunchForbidden
            | LaunchFailed
            | NotConnected
    )
}

/// One of several runs. Its page is in its transcript.
fn entry(job: &Job, ending: &Ending) -> String {
    let details = match &ending.error {
        Some(error) => lines([error.message.clone(), transcript_line(ending)]),
        None => lines(ending.text.lines().skip(1).filter(|line| !line.starts_with("url: "))),
    };
    let details = details.lines().map(|line| format!("  {line}"));
    lines([format!("{}: {}", job.label(), ending.words())].into_iter().chain(details))
}

fn transcript_line(ending: &Ending) -> String {
    ending
        .transcript
        .as_ref()
        .map(|path| format!("transcript: {}", path.display()))
        .unwrap_or_default()
}

fn summary(runs: &[(&Job, &Ending)], is_listed: bool) -> Reply {
    let described = runs.iter().map(|(job, ending)| {
        let mut run = json!(ending);
        (run["flow"], run["line"]) = (job.file.name.clone().into(), job.line.into());
        run
    });
    let mut data = json!({ "runs": described.collect::<Value>() });
    let failed: Vec<_> =
        runs.iter().map(|(_, ending)| *ending).filter(|it| it.has_failed()).collect();
    let text = if is_listed {
        let kinds = [
            (State::Passed, "passed"),
            (State::DoneBefore, "finished earlier"),
            (State::Stopped, "stopped"),
            (State::InDoubt, "in doubt"),
            (State::NotRun, "not run"),
        ];
        let counted = kinds
            .map(|(state, word)| (runs.iter().filter(|(_, it)| it.state == state).count(), word));
        let counted = counted
            .iter()
            .filter(|(number, _)| *number > 0)
            .map(|(number, word)| format!("{number} {word}"));
        format!("{}: {}", count(runs.len(), "run"), counted.collect::<Vec<_>>().join(", "))
    } else {
        data["outputs"] = runs[0].1.outputs.clone();
        lines([runs[0].1.text.clone(), transcript_line(runs[0].1)])
    };
    let mut errors = failed.iter().filter_map(|ending| ending.error.clone());
    let error = errors.clone().find(|error| error.code.is_refusal()).or_else(|| errors.next());
    let doubt = || Failure { code: Code::OtherOutcome, message: text.clone() };
    let error = (!failed.is_empty()).then(|| error.unwrap_or_else(doubt));
    Reply { success: error.is_none(), error, ..Reply::done(text, data) }
}

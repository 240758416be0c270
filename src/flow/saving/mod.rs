//! Turns a session's log of steps into a flow.

mod inputs;
mod outcomes;
mod parameters;
mod steps;
mod targets;
mod varying;

use std::{collections::BTreeMap, path::Path};

use serde_json::{Map, Value, json};
use url::Url;

use self::{inputs::Inputs, parameters::Parameters, steps::Writer};
use super::{
    MOST_STEPS,
    format::{Flow, Header, Step},
    kinds::Role,
    log::{Entry, Run},
    writing::inline,
};
use crate::{
    base::error::{Code, Error, Result},
    report::text::{clip, count},
};

pub struct Request<'a> {
    pub entries: Vec<Entry>,
    /// The session's own numbers for the first and the last step.
    pub range: (Option<usize>, Option<usize>),
    /// The values that are to become inputs, by name.
    pub inputs: BTreeMap<String, String>,
    pub withheld: BTreeMap<String, Value>,
    pub passwords: Vec<String>,
    /// A file to upload from inside it is written with a relative path.
    pub folder: Option<&'a Path>,
}

pub struct Saved {
    pub flow: Flow,
    /// Which of the session's steps it has.
    pub extent: String,
    /// Each of those, with the session's number for it.
    pub listing: Vec<String>,
    pub warnings: Vec<String>,
}

fn is_step(entry: &Entry) -> bool {
    matches!(entry, Entry::Action(_) | Entry::Replayed(_))
}

pub fn compose(
    Request { entries, range, inputs, withheld, passwords, folder }: Request,
) -> Result<Saved> {
    let (first, last, total) = extent(&entries, range)?;
    let chosen = in_range(&entries, first, last);
    let runs: Vec<&Run> = chosen.iter().filter_map(|(_, entry)| entry.as_run()).collect();
    let run = runs.last().copied();
    let site = run.and_then(|run| run.base_url.clone()).or_else(|| first_origin(&chosen));
    let inputs = Inputs::of(inputs, &runs, &chosen, withheld)?;
    let (reached, first_fields, warnings) = Default::default();
    let parameters = Parameters {
        inputs,
        site: site.clone(),
        folder,
        passwords,
        reached,
        first_fields,
        warnings,
    };
    let earlier = run.map(|run| run.header.clone()).unwrap_or_default();
    let actions = chosen.iter().filter_map(|(_, entry)| entry.as_action());
    let excused = actions.flat_map(|action| &action.facts.failed).chain(&earlier.may_fail);
    let mut writer = Writer::new(parameters, excused.cloned().collect());
    for (at, (number, entry)) in chosen.iter().enumerate() {
        writer.add(*number, entry, chosen[at + 1..].iter().map(|(_, later)| *later));
    }
    let Writer { parameters, written, mut warnings, may_fail, .. } = writer;
    warnings.extend(parameters.warnings);
    let listing = written.iter().map(|(number, step)| line_of(*number, step)).collect();
    let mut steps: Vec<_> = written.into_iter().map(|(_, step)| step).collect();
    if steps.is_empty() {
        return Err(Error::new(Code::BadArgument, "none of those steps can be saved")
            .next_step(warnings.join("\n")));
    }
    name_outputs(&mut steps);
    for (step, number) in steps.iter().zip(1..) {
        warnings.extend(step.warnings.iter().map(|warning| format!("step {number}: {warning}")));
    }
    warnings.extend(run.and_then(|run| unfinished(run, &chosen)));
    let mut may_fail = [earlier.may_fail, may_fail].concat();
    may_fail.sort();
    may_fail.dedup();
    let header = Header {
        base_url: earlier.base_url.or(site),
        timeout: earlier.timeout,
        inputs: parameters.inputs.used_in(&steps)?,
        may_fail,
    };
    let extent = match (first, last) {
        (1, last) if last == total => format!("all {} of the session", count(total, "step")),
        _ => format!("steps {first} to {last} of the session's {total}"),
    };
    Ok(Saved { flow: Flow { header, steps }, extent, listing, warnings })
}

/// Unless it is told otherwise, a flow starts where the last run of one did, so that saving after
/// a stop gives the mended flow.
fn extent(
    entries: &[Entry],
    (from, to): (Option<usize>, Option<usize>),
) -> Result<(usize, usize, usize)> {
    let steps_in = |entries: &[Entry]| entries.iter().filter(|entry| is_step(entry)).count();
    let refuse = |cause: String| Err(Error::new(Code::BadArgument, cause));
    let total = steps_in(entries);
    if total == 0 {
        return Err(Error::new(
            Code::BadArgument,
            "this session has done nothing that a flow could repeat",
        )
        .next_step("Do the job first. If another session did it, name that one with --session."));
    }
    let last = to.unwrap_or(total);
    let runs =
        entries.iter().enumerate().filter(|(_, it)| it.as_run().is_some_and(|run| run.from == 1));
    let after_run = runs.map(|(at, _)| steps_in(&entries[..at]) + 1).rfind(|first| *first <= last);
    let first =
        from.unwrap_or(after_run.unwrap_or(1).max((last + 1).saturating_sub(MOST_STEPS - 1)));
    match (first, last) {
        _ if first > last || last > total => {
            refuse(format!("there are no steps {first} to {last}: the session has 1 to {total}"))
        }
        _ if last - first + 1 >= MOST_STEPS => {
            refuse(format!("a flow may have {MOST_STEPS} steps"))
        }
        _ => Ok((first, last, total)),
    }
}

/// Each entry with the number of the latest step. A range may begin in the middle of a run.
fn in_range(entries: &[Entry], first: usize, last: usize) -> Vec<(usize, &Entry)> {
    let numbered = entries.iter().scan(0, |number, entry| {
        *number += usize::from(is_step(entry));
        Some((*number, entry))
    });
    let (earlier, mut chosen): (Vec<_>, Vec<_>) = numbered
        .filter(|(number, entry)| {
            *number < last || (*number == last && entry.as_run().is_none_or(|run| run.from > 1))
        })
        .partition(|(number, _)| *number < first);
    if chosen.iter().any(|(_, entry)| matches!(entry, Entry::Replayed(_))) {
        let starts_in_run = matches!(chosen[0].1, Entry::Replayed(_));
        let mut before = earlier.into_iter().rev().take_while(|it| starts_in_run || !is_step(it.1));
        chosen.splice(..0, before.find(|(_, entry)| entry.as_run().is_some()));
    }
    chosen
}

fn first_origin(chosen: &[(usize, &Entry)]) -> Option<String> {
    let actions = chosen.iter().filter_map(|(_, entry)| entry.as_action());
    let addresses = actions.filter_map(|action| match action.command.as_str() {
        "navigate" | "tab_open" => action.arguments.get("url")?.as_str(),
        _ => action.began_at.as_deref(),
    });
    let mut sites = addresses.filter_map(|address| Url::parse(address).ok());
    sites.find(|url| url.scheme().starts_with("http")).map(|url| url.origin().ascii_serialization())
}

/// A run that stopped, and was not taken up again, has left the rest of its flow out.
fn unfinished(run: &Run, chosen: &[(usize, &Entry)]) -> Option<String> {
    let last = chosen.iter().rev().find_map(|(_, entry)| match entry {
        Entry::Replayed(step) => Some(step.number),
        _ => None,
    });
    let next = last.unwrap_or_default() + 1;
    (next < run.steps).then(|| {
        format!("the flow that ran had {} steps, and those after step {next} were not run, so they are not in this one", run.steps)
    })
}

fn name_outputs(steps: &mut [Step]) {
    // A range may have two runs of one flow.
    let mut taken = Vec::new();
    for step in steps.iter_mut().filter(|step| !step.get("as").is_null()) {
        match taken.contains(step.get("as")) {
            true => _ = step.keys.shift_remove("as"),
            false => taken.push(step.get("as").clone()),
        }
    }
    for step in steps.iter_mut().filter(|step| step.get("as").is_null()) {
        let download = step.get("expect").get("download").map(|_| "download");
        let Some(stem) = step.kind.output.map(|(_, name)| name).or(download) else { continue };
        let mut names =
            (1..).map(|nth| json!(if nth == 1 { stem.into() } else { format!("{stem}_{nth}") }));
        let name = names.find(|name| !taken.contains(name)).unwrap_or_default();
        taken.push(name.clone());
        step.keys.insert("as".into(), name);
    }
}

fn line_of(number: Option<usize>, step: &Step) -> String {
    let mut keys: Map<_, _> = step.keys.clone();
    keys.retain(|key, _| key != "expect" || step.kind.role == Role::Waits);
    let text = inline(&keys.into(), false);
    let number = number.map_or("+".into(), |number| format!("{number}."));
    format!("{number} {}", clip(&text[1..text.len() - 1], 200))
}

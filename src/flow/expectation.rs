//! Whether a step had the outcome that its flow expects.

use std::path::PathBuf;

use percent_encoding::percent_decode_str;

use super::{
    binding::Values,
    format::{Header, Step, text_in, texts_in},
    kinds::Role,
    messages,
    template::{Pattern, Template},
};
use crate::report::{
    Dialog, Node, Report, RequestLine, View,
    changes::Changes,
    text::{clip, one_line, quote},
};

#[derive(Default)]
pub struct Expected {
    url: Option<Pattern>,
    status: Option<u16>,
    /// Each with whether it must be a heading.
    texts: Vec<(Pattern, bool)>,
    gone: Vec<Pattern>,
    state: Option<String>,
    asks: Option<Pattern>,
    invalid: Option<Pattern>,
    request: Option<Pattern>,
    download: Option<Pattern>,
    may_fail: Vec<Pattern>,
    /// Whether the step works the page, and whether it does more than set a field.
    acts: bool,
    commits: bool,
}

/// What a step has led to so far.
#[derive(Default)]
pub struct Evidence {
    pub url: String,
    pub status: Option<u16>,
    /// Whether what the page shows counts, and not only what changed on it. On one page, a message
    /// that was there before the step says nothing of the step.
    pub counts_whole_page: bool,
    come: Vec<Node>,
    went: Vec<Node>,
    /// The places in [`Expected::texts`] of those that the page was seen to show.
    pub shown: Vec<usize>,
    /// The same for [`Expected::gone`], and those that it was seen to lack.
    pub lacking: Vec<usize>,
    pub target: Option<Node>,
    pub dialog: Option<Dialog>,
    refused: Vec<(String, String)>,
    pub requests: Vec<RequestLine>,
    pub downloads: Vec<PathBuf>,
}

impl Evidence {
    pub fn of(step: &Step, report: &Report) -> Self {
        let mut evidence = Self {
            status: report.moved_to.as_ref().and_then(|place| place.status),
            counts_whole_page: report.view == Some(View::NewPage)
                || report.changes.are_cut_short()
                || (report.moved_to.is_some() && !step.get("expect")["url"].is_null())
                || matches!(step.kind.role, Role::Moves | Role::Waits | Role::Reads),
            dialog: report.dialog.clone(),
            refused: report
                .refusals
                .iter()
                .map(|it| (it.field.name.clone(), it.message.clone()))
                .collect(),
            requests: report.requests.clone(),
            downloads: report.downloads.clone(),
            ..Self::default()
        };
        evidence.add(&report.changes);
        evidence
    }

    pub fn add(&mut self, changes: &Changes) {
        self.come.extend(changes.arrivals().map(|(node, _)| node.clone()));
        self.went.extend(changes.departures().cloned());
    }
}

/// A line as a whole, and its cells.
pub fn names_of(node: &Node) -> impl Iterator<Item = &str> {
    let cells = node.name.split(" | ").filter(|cell| *cell != node.name);
    [node.name.as_str()].into_iter().chain(cells).filter(|name| !name.is_empty())
}

fn texts_of(node: &Node) -> impl Iterator<Item = &str> {
    names_of(node).chain(node.value.as_deref())
}

/// A request that was meant to change something on the page's own site.
pub fn writes(request: &RequestLine) -> bool {
    !["GET", "HEAD", "OPTIONS"].contains(&&*request.method) && request.address.starts_with('/')
}

impl Expected {
    pub(super) fn of(step: &Step, header: &Header, values: &Values) -> Result<Self, String> {
        let written = step.get("expect");
        let all = |key: &str| -> Result<Vec<_>, String> {
            texts_in(&written[key]).iter().map(|text| values.pattern(text)).collect()
        };
        let one = |key| all(key).map(|mut all| all.pop());
        let url = text_in(&written["url"]).map(|url| {
            let whole = Template::parse(&values.whole_address(&url)?)?;
            let plain = whole.rewritten(|text| Template::literal(&decoded(text)).0);
            plain.pattern(&values.inputs)
        });
        let headings = all("heading")?.into_iter().map(|heading| (heading, true));
        Ok(Self {
            url: url.transpose()?,
            status: written["status"].as_u64().map(|status| status as u16),
            texts: headings.chain(all("text")?.into_iter().map(|text| (text, false))).collect(),
            gone: all("gone")?,
            state: text_in(&written["state"]),
            asks: one("asks")?,
            invalid: one("invalid")?,
            request: one("request")?,
            download: one("download")?,
            acts: matches!(step.kind.role, Role::Commits | Role::Enters),
            commits: step.commits(),
            may_fail: header
                .may_fail
                .iter()
                .map(|it| values.pattern(it))
                .collect::<Result<_, _>>()?,
        })
    }

    /// The texts that the step has not been seen to bring, each with its place.
    pub fn missing_texts(&self, seen: &Evidence) -> Vec<(usize, &Pattern, bool)> {
        let has_come = |text: &Pattern, is_heading: bool| {
            let mut nodes = seen.come.iter().filter(|node| !is_heading || node.role == "heading");
            nodes.any(|node| texts_of(node).any(|each| text.fits(each)))
        };
        let all =
            self.texts.iter().enumerate().map(|(at, (text, is_heading))| (at, text, *is_heading));
        all.filter(|(at, text, is_heading)| {
            !seen.shown.contains(at) && !has_come(text, *is_heading)
        })
        .collect()
    }

    /// Those that it has not been seen to take away. A row that was only changed has not gone.
    pub fn remaining_texts(&self, seen: &Evidence) -> Vec<(usize, &Pattern)> {
        let count = |nodes: &[Node], text: &Pattern| {
            nodes.iter().filter(|node| names_of(node).any(|each| text.fits(each))).count()
        };
        let remains = |(at, text): &(usize, &Pattern)| {
            !seen.lacking.contains(at) && count(&seen.went, text) <= count(&seen.come, text)
        };
        self.gone.iter().enumerate().filter(remains).collect()
    }

    /// Whether a click would only undo the state that it is meant to bring about.
    pub fn has_state_already(&self, target: &Node) -> bool {
        self.state.as_ref().is_some_and(|state| is_in_state(target, state))
    }

    pub fn awaits_state(&self) -> bool {
        self.state.is_some()
    }

    pub fn awaits_download(&self) -> bool {
        self.download.is_some()
    }

    /// What was expected and has not come about. It may yet.
    pub fn unmet(&self, seen: &Evidence) -> Vec<String> {
        let mut unmet = Vec::new();
        if let Some(url) = self.url.as_ref().filter(|url| !fits_address(url, &seen.url)) {
            unmet.push(format!("the address {}", one_line(&url.text())));
        }
        if let Some(status) = self.status.filter(|status| seen.status != Some(*status)) {
            unmet.push(format!("HTTP {status}"));
        }
        for (_, text, is_heading) in self.missing_texts(seen) {
            unmet.push(format!(
                "the {} {}",
                if is_heading { "heading" } else { "text" },
                text.quoted()
            ));
        }
        for (_, text) in self.remaining_texts(seen) {
            unmet.push(format!("{} to go", text.quoted()));
        }
        if let Some(state) = self.state.as_ref().filter(|state| !has_state(seen, state)) {
            unmet.push(format!("it to become {state}"));
        }
        let file_names = seen.downloads.iter().filter_map(|path| path.file_name()?.to_str());
        let sent = seen.requests.iter().filter(|request| !request.failed);
        let others: [(_, _, Vec<String>); 4] = [
            (&self.asks, "the question", seen.dialog.iter().map(|it| it.message.clone()).collect()),
            (
                &self.invalid,
                "the browser to refuse",
                seen.refused.iter().map(|it| it.0.clone()).collect(),
            ),
            (
                &self.request,
                "the request",
                sent.map(|it| format!("{} {}", it.method, it.address)).collect(),
            ),
            (&self.download, "a download of", file_names.map(without_copy_number).collect()),
        ];
        for (wanted, words, found) in others {
            let lacking =
                wanted.iter().filter(|wanted| !found.iter().any(|each| wanted.fits(each)));
            unmet.extend(lacking.map(|wanted| format!("{words} {}", wanted.quoted())));
        }
        unmet
    }

    /// Something that happened and shows that the step failed, whatever else came about.
    pub fn contradiction(&self, seen: &Evidence) -> Option<String> {
        let status = seen.status.filter(|status| *status >= 400 && self.status != Some(*status));
        let refusal = seen.refused.first().filter(|_| self.invalid.is_none());
        let is_excused = |line: &str| self.may_fail.iter().any(|each| each.fits(line));
        let failed = seen.requests.iter().find(|request| {
            let line = format!("{} {}", request.method, request.address);
            request.failed && writes(request) && !is_excused(&line)
        });
        let is_asked_for =
            |dialog: &&Dialog| self.asks.as_ref().is_some_and(|it| it.fits(&dialog.message));
        // Where a text is expected, that decides. Alerts carry good news too.
        let is_alert = |node: &&Node| {
            let Node { role, name, .. } = node;
            let is_plain =
                matches!(role.as_str(), "" | "status") && self.commits && self.state.is_none();
            let says_so = is_plain && messages::is_brief(name) && messages::says_failed(name);
            (role == "alert" || says_so)
                && name.contains(char::is_alphabetic)
                && messages::is_final(name)
        };
        let alert = seen.come.iter().find(is_alert).filter(|_| self.texts.is_empty() && self.acts);
        (status.map(|status| format!("the page has HTTP {status}")))
            .or(refusal.map(|(field, why)| {
                format!("the browser refused {}: {}", quote(field), quote(why))
            }))
            .or(failed.map(|it| {
                format!("{} {} got {}", it.method, one_line(&clip(&it.address, 100)), it.result)
            }))
            .or(seen
                .dialog
                .as_ref()
                .filter(|it| !is_asked_for(it))
                .map(|it| format!("the page opened {}", it.label())))
            .or(alert.map(|alert| format!("the page shows {}", quote(&clip(&alert.name, 200)))))
    }
}

fn has_state(seen: &Evidence, wanted: &str) -> bool {
    let is_target = |node: &&Node| {
        seen.target.as_ref().is_some_and(|target| {
            node.key == target.key || (node.role == target.role && node.name == target.name)
        })
    };
    seen.come.iter().rfind(is_target).is_some_and(|node| is_in_state(node, wanted))
}

fn is_in_state(node: &Node, wanted: &str) -> bool {
    let (state, is_on) = wanted.strip_prefix("not ").map_or((wanted, true), |state| (state, false));
    node.states.iter().any(|each| each == state) == is_on
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into()
}

/// The query and the fragment count only if the pattern has them. A slash at the end does not.
fn fits_address(pattern: &Pattern, address: &str) -> bool {
    let written = pattern.text();
    let (rest, fragment) = address.split_once('#').unwrap_or((address, ""));
    let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
    let mut tail = String::new();
    if written.split('#').next().is_some_and(|start| start.contains('?')) {
        tail += &format!("?{}", query.replace('+', " "));
    }
    if written.contains('#') {
        tail += &format!("#{}", fragment.split('?').next().unwrap_or_default());
    }
    let path = path.trim_end_matches('/');
    ["", "/"].iter().any(|slash| pattern.fits(&decoded(&format!("{path}{slash}{tail}"))))
}

/// The browser names a second `report.csv` `report (1).csv`.
pub fn without_copy_number(name: &str) -> String {
    let copy = name.rsplit_once(" (").and_then(|(stem, rest)| {
        let (number, extension) = rest.split_once(')')?;
        number.parse::<u32>().is_ok().then(|| format!("{stem}{extension}"))
    });
    copy.unwrap_or_else(|| name.into())
}

//! What is kept of an action's outcome, until an expectation is chosen from it.

use serde::{Deserialize, Serialize};

use super::{
    expectation::{names_of, without_copy_number, writes},
    messages::says_failed,
    template::{Part, Template, replace_words},
};
use crate::{
    base::MASK,
    report::{Node, Report, View, changes::Changes, text::clip},
};

const MOST_LINES: usize = 16;
const LONGEST_LINE: usize = 240;

/// What an action led to.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Facts {
    /// Only if the tab has moved.
    pub url: Option<String>,
    pub status: Option<u16>,
    /// Of a new page.
    pub gist: Option<Gist>,
    pub come: Vec<Line>,
    pub went: Vec<Line>,
    /// The target's states before and after, if they differ.
    pub states: Option<(Vec<String>, Vec<String>)>,
    pub asks: Option<String>,
    pub invalid: Option<String>,
    pub download: Option<String>,
    /// The requests that wrote to the page's site, and those of them that failed.
    pub sent: Vec<String>,
    pub failed: Vec<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Gist {
    pub heading: Option<String>,
    pub messages: Vec<String>,
    /// What was typed on the page before, and is shown on this one.
    pub echoes: Vec<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Line {
    pub role: String,
    pub text: String,
    /// It came and went again.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_passed: bool,
}

impl Facts {
    /// `target` is the element that was acted on, as it was before.
    pub fn of(report: &Report, target: Option<&Node>, gist: Option<Gist>) -> Self {
        let place = report.moved_to.as_ref();
        let is_target = |node: &Node| target.is_some_and(|target| target.key == node.key);
        let now = report.changes.arrivals().find(|(node, _)| is_target(node));
        let states =
            target.zip(now).map(|(was, (now, _))| (was.states.clone(), now.states.clone()));
        let requests = |has_failed: bool| {
            let all = report.requests.iter().filter(|it| writes(it));
            let chosen = all.filter(|request| request.failed == has_failed).take(4);
            chosen.map(|request| format!("{} {}", request.method, request.address)).collect()
        };
        let download = report.downloads.first().and_then(|path| path.file_name()?.to_str());
        let stays = |text: &str| {
            report.changes.arrivals().any(|(node, _)| names_of(node).any(|it| it == text))
        };
        let went = report
            .changes
            .departures()
            .filter(|node| !stays(&node.name))
            .map(|node| Line::of(node, false));
        Self {
            url: place.map(|place| place.url.clone()),
            status: place.and_then(|place| place.status).filter(|status| *status >= 400),
            gist: gist.filter(|_| report.view == Some(View::NewPage)),
            come: Line::arrivals(&report.changes),
            went: went.filter(|line| !line.text.is_empty()).take(MOST_LINES).collect(),
            states: states.filter(|(was, now)| was != now),
            asks: report.dialog.as_ref().map(|dialog| dialog.message.clone()),
            invalid: report.refusals.first().map(|refusal| refusal.field.name.clone()),
            download: download.map(without_copy_number),
            sent: requests(false),
            failed: requests(true),
        }
    }

    pub fn shows_failure(&self) -> bool {
        let messages = self.gist.iter().flat_map(|gist| &gist.messages);
        let mut texts = messages.chain(self.come.iter().map(|line| &line.text));
        self.status.is_some()
            || self.invalid.is_some()
            || !self.failed.is_empty()
            || texts.any(|it| says_failed(it))
    }

    /// Masks these wherever they stand as whole words in what the page showed.
    pub fn hide(&mut self, passwords: &[String]) {
        let gist =
            self.gist.iter_mut().flat_map(|it| it.heading.iter_mut().chain(&mut it.messages));
        let lines = self.come.iter_mut().chain(&mut self.went).map(|line| &mut line.text);
        for text in lines.chain(gist).chain(&mut self.asks) {
            for password in passwords {
                let parts = replace_words(text, password, &Part::Literal(MASK.into()));
                *text = Template::joined(parts).literals().collect();
            }
        }
    }
}

impl Line {
    fn of(node: &Node, has_passed: bool) -> Self {
        Self { role: node.role.clone(), text: clip(&node.name, LONGEST_LINE), has_passed }
    }

    pub fn is_message(&self) -> bool {
        ["alert", "status"].contains(&&*self.role)
    }

    /// The messages first. A control that only changed its state is no news.
    pub fn arrivals(changes: &Changes) -> Vec<Self> {
        let is_news = |node: &Node| !node.name.is_empty() && !changes.has_only_restated(node);
        let news = changes.arrivals().filter(|(node, _)| is_news(node));
        let mut lines: Vec<_> = news.map(|(node, has_passed)| Self::of(node, has_passed)).collect();
        let values = changes.arrivals().filter(|(node, _)| node.role == "combobox");
        let values = values.filter_map(|(node, _)| node.value.as_deref()).take(2);
        lines.splice(
            ..0,
            values.map(|text| Self {
                role: "value".into(),
                text: clip(text, LONGEST_LINE),
                has_passed: false,
            }),
        );
        lines.sort_by_key(|line| !line.is_message());
        lines.truncate(MOST_LINES);
        lines
    }
}

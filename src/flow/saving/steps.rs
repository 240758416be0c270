//! Writes each entry of the log as a step.

use serde_json::{Map, Value, json};

use super::{
    super::{
        facts::{Facts, Line},
        format::Step,
        kinds::{EXPECT, Kind, Role},
        log::{Action, Entry, Replayed, Tabs},
    },
    outcomes::{self, Occasion},
    parameters::{Draft, Parameters},
    targets::{self, Written},
};
use crate::base::tabs::TabId;

pub struct Writer<'a> {
    pub parameters: Parameters<'a>,
    /// Each with the session's number for it, if it is one of the session's.
    pub written: Vec<(Option<usize>, Step)>,
    pub warnings: Vec<String>,
    pub may_fail: Vec<String>,
    /// What may fail, as known before any step is written.
    excused: Vec<String>,
    /// In the order in which the flow meets them, which gives their numbers.
    tabs: Vec<TabId>,
    current_tab: Option<TabId>,
    known_messages: Vec<String>,
    /// The flow's own numbers for the steps that were replayed, by their places in `written`.
    replayed: Vec<(usize, usize)>,
    is_page_new: bool,
}

impl<'a> Writer<'a> {
    pub fn new(parameters: Parameters<'a>, excused: Vec<String>) -> Self {
        let (written, warnings, may_fail, tabs, known_messages, replayed) = Default::default();
        let (current_tab, is_page_new) = (None, true);
        Self {
            parameters,
            written,
            warnings,
            may_fail,
            excused,
            tabs,
            current_tab,
            known_messages,
            replayed,
            is_page_new,
        }
    }

    pub fn add<'e>(
        &mut self,
        number: usize,
        entry: &Entry,
        later: impl Iterator<Item = &'e Entry> + Clone,
    ) {
        match entry {
            Entry::Action(action) => {
                let late = later.map_while(|entry| match entry {
                    Entry::Late(lines) => Some(lines),
                    _ => None,
                });
                let mut facts = action.facts.clone();
                // What the page shows by itself may be anything, so only an answer is taken for one.
                let is_answer =
                    |line: &&Line| line.is_message() || self.parameters.inputs.echoes(&line.text);
                facts.come.extend(late.flatten().filter(is_answer).cloned());
                // A field that was searched in may hold the option's words before it is chosen.
                if self.written.last().is_some_and(|(_, step)| step.kind.role == Role::Enters) {
                    facts.come.retain(|line| line.role != "value");
                }
                if let Err(why) = self.add_action(number, action, &facts) {
                    self.warnings.push(format!(
                        "the session's step {number} ({}) is left out: {why}",
                        action.command
                    ));
                }
            }
            Entry::Replayed(step) => self.add_replayed(number, step, later),
            Entry::Run(run) => {
                // Going on from an earlier step does those again.
                let again =
                    self.replayed.iter().position(|(_, own)| run.from > 1 && *own >= run.from);
                if let Some(at) = again {
                    self.written.truncate(self.replayed[at].0);
                    self.replayed.truncate(at);
                } else if run.from == 1 {
                    self.replayed.clear();
                }
                self.parameters.inputs.entered.extend(run.values.values().cloned());
            }
            Entry::LeftOut(command) => {
                self.warnings.push(format!("{command} was called after the session's step {number}, and cannot be a flow's step"));
            }
            Entry::Late(_) => {}
        }
    }

    fn add_replayed<'e>(
        &mut self,
        number: usize,
        done: &Replayed,
        later: impl Iterator<Item = &'e Entry> + Clone,
    ) {
        let Some(mut step) = Step::of(done.keys.clone()) else { return };
        self.note_tabs(done.tabs);
        if let Some(facts) = &done.other_outcome {
            let mut by_hand = later
                .clone()
                .take_while(|entry| entry.as_run().is_none())
                .filter_map(Entry::as_action);
            let is_redone = by_hand.any(|action| {
                let mut targets = action
                    .targets
                    .values()
                    .map(|seen| targets::write(seen, &self.parameters.inputs).keys);
                action.command == step.kind.name
                    && targets.any(|keys| Some(&keys) == step.get(step.kind.name).as_object())
            });
            if is_redone || !later.clone().any(|it| super::is_step(it) || it.as_run().is_some()) {
                let note = "had another outcome, and is left out";
                return self.warnings.extend(
                    (!is_redone)
                        .then(|| format!("step {} of the flow that ran {note}", done.number)),
                );
            }
            // Only going on says that the new outcome is right, and never if it reads as a failure.
            let goes_on =
                later.filter_map(Entry::as_run).next().is_some_and(|run| run.from > done.number);
            if goes_on && !facts.shows_failure() {
                let occasion = Occasion {
                    site: self.parameters.site.as_deref(),
                    excused: &self.excused,
                    ..Occasion::default()
                };
                let expect = outcomes::write(facts, &occasion, &self.parameters.inputs);
                step.keys.shift_remove("expect");
                step.keys.extend((!expect.is_empty()).then(|| ("expect".into(), expect.into())));
                step.warnings.push(
                    "it had another outcome than before, which is now the expected one".into(),
                );
            } else {
                step.warnings.push(
                    "it had another outcome in the last run, and still expects the earlier one"
                        .into(),
                );
            }
            if step.keys.is_empty() {
                return;
            }
        }
        self.replayed.push((self.written.len(), done.number));
        self.written.push((Some(number), step));
    }

    fn add_action(&mut self, number: usize, action: &Action, facts: &Facts) -> Result<(), String> {
        let kind = Kind::named(&action.command).unwrap_or(&EXPECT);
        let mut draft = self.parameters.draft(kind, action)?;
        let was_toggle = set_instead_of_toggling(&mut draft, facts);
        if self.written.is_empty() && !matches!(kind.name, "navigate" | "tab_open") {
            self.open_first_page(action);
        }
        // Which control a key works depends on the focus, so the flow puts it there first.
        if let Some(seen) = action.targets.get(":focus").filter(|_| kind.name == "keypress") {
            let Written { keys, warning, .. } = targets::write(seen, &self.parameters.inputs);
            let step = Step::of(Map::from_iter([("focus".into(), keys.into())]));
            let warnings = Vec::from_iter(warning.map(String::from));
            self.written.extend(step.map(|step| (None, Step { warnings, ..step })));
        }
        self.name_tab(action, &mut draft)?;

        let sends = draft.keys.get("submit").is_some()
            || action
                .arguments
                .get("text")
                .is_some_and(|it| it.as_str().is_some_and(|it| it.ends_with('\n')));
        let target = draft.target.as_ref();
        let occasion = Occasion {
            site: self.parameters.site.as_deref(),
            asked_for: action.arguments.get("url").and_then(Value::as_str),
            only_enters: was_toggle || (kind.role == Role::Enters && !sends),
            follows_link: is_link(target),
            picks_option: target
                .is_some_and(|it| it.keys.get("role").is_some_and(|role| role == "option")),
            stays_on_page: without_query(&facts.url) == without_query(&action.began_at),
            has_input_in_target: target.is_some_and(|target| target.has_input),
            row: target.and_then(|target| target.row.as_deref()),
            known_messages: &self.known_messages,
            excused: &self.excused,
        };
        let has_outcome = !matches!(
            kind.name,
            "scroll" | "wait_for" | "emulate" | "focus" | "tab_close" | "tab_switch"
        ) && !kind.reads();
        let expect = if has_outcome {
            outcomes::write(facts, &occasion, &self.parameters.inputs)
        } else {
            Map::new()
        };
        if self.is_page_new && target.is_some_and(is_about_cookies) {
            draft.keys.insert("optional".into(), true.into());
        }
        if expect.is_empty() && matches!(draft.kind.name, "click" | "submit_form" | "drag_drop") {
            draft.warnings.push("it showed no outcome, so nothing checks that it works".into());
        }
        draft.keys.extend((!expect.is_empty()).then(|| ("expect".into(), expect.into())));
        self.learn(action, facts, &draft);
        if !draft.keys.is_empty() {
            let Draft { kind, keys, warnings, .. } = draft;
            self.written.push((Some(number), Step { kind, keys, warnings, line: 0 }));
        }
        Ok(())
    }

    fn name_tab(&mut self, action: &Action, draft: &mut Draft) -> Result<(), String> {
        let kind = draft.kind;
        let (own, is_elsewhere) =
            (action.tabs.0, action.tabs.0 != self.current_tab && self.current_tab.is_some());
        let current = self.current_tab;
        self.note_tabs(action.tabs);
        let tab = own.and_then(|own| self.tabs.iter().position(|tab| *tab == own)).map(|at| at + 1);
        if kind.main == Some("tab") {
            draft.keys.insert(kind.name.into(), tab.ok_or("its tab is not known")?.into());
        } else if is_elsewhere && action.arguments.contains_key("tabId") {
            draft.keys.insert("tab".into(), tab.into());
            self.current_tab = current;
        }
        Ok(())
    }

    /// Keeps what the steps after this one must know of it.
    fn learn(&mut self, action: &Action, facts: &Facts, draft: &Draft) {
        let (kind, target) = (draft.kind, draft.target.as_ref());
        self.may_fail.extend(
            facts
                .failed
                .iter()
                .map(|line| outcomes::request(line, &self.parameters.inputs).to_string()),
        );
        if let Some(gist) = &facts.gist {
            self.known_messages = gist.messages.clone();
            self.parameters.inputs.on_this_page = Default::default();
        }
        self.parameters
            .inputs
            .on_this_page
            .1
            .extend(facts.come.iter().map(|line| line.text.clone()));
        let texts = json!(draft.keys).to_string();
        self.parameters.inputs.has_been_used |= !action.has_password()
            && texts.split("{{").skip(1).any(|rest| rest.starts_with(char::is_alphabetic));
        // The name that one signs in with is on every page, and says nothing of any.
        if action.has_password() && self.parameters.inputs.entered.len() <= 2 {
            self.parameters.inputs.entered.clear();
        }
        self.parameters
            .reached
            .extend(facts.url.clone().filter(|_| kind.role != Role::Moves && !is_link(target)));
        self.is_page_new = facts.gist.is_some()
            || (self.is_page_new && matches!(kind.role, Role::Waits | Role::Reads));
    }

    fn note_tabs(&mut self, tabs: Tabs) {
        tabs.add_to(&mut self.tabs);
        self.current_tab = tabs.1.or(self.current_tab);
    }

    /// A flow must not begin on whatever page happens to be open.
    fn open_first_page(&mut self, action: &Action) {
        let Some(url) = action.began_at.as_deref().filter(|url| url.starts_with("http")) else {
            return;
        };
        let keys = Map::from_iter([("navigate".into(), self.parameters.address(url))]);
        self.written.extend(Step::of(keys).map(|step| (None, step)));
    }
}

fn without_query(url: &Option<String>) -> Option<&str> {
    url.as_ref()?.split(['?', '#']).next()
}

fn is_link(target: Option<&Written>) -> bool {
    target.is_some_and(|target| target.keys.get("role").is_some_and(|role| role == "link"))
}

/// A click would clear a box that is ticked already the next time. Returns whether it was one.
fn set_instead_of_toggling(draft: &mut Draft, facts: &Facts) -> bool {
    let now = facts.states.iter().flat_map(|(_, now)| now).find(|it| it.ends_with("checked"));
    let is_box =
        |target: &Value| ["checkbox", "switch", "radio"].iter().any(|role| target["role"] == *role);
    let target = draft.keys.get("click").filter(|target| is_box(target)).cloned();
    let (Some(now), Some(target), Some(fill)) = (now, target, Kind::named("fill")) else {
        return false;
    };
    draft.keys =
        Map::from_iter([("fill".into(), target), ("text".into(), (now == "checked").into())]);
    draft.kind = fill;
    true
}

/// A browser that has answered such a banner is not shown it again.
fn is_about_cookies(target: &Written) -> bool {
    let words = ["name", "dialog", "section"].map(|key| target.keys.get(key).map(Value::to_string));
    let words = words.into_iter().flatten().collect::<String>().to_lowercase();
    target.row.as_deref().is_none_or(|row| row.to_lowercase().contains("cookies"))
        && (words.contains("cookies") || words.contains("cookie consent"))
        && target.keys.get("role").is_some_and(|role| role == "button")
        && (target.keys.contains_key("dialog")
            || ["accept", "reject", "allow"].iter().any(|it| words.contains(it)))
}

//! Writes each entry of the log as a step.

use std::{collections::BTreeMap, path::Path};

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{
    super::{
        format::Step,
        kinds::{EXPECT, Kind, ONTO, Role, TARGET_PARAMETERS},
        log::{Action, Entry, Facts, Line, Replayed, Tabs, Withheld},
        template::{Part, Template},
    },
    inputs::{Inputs, Place},
    outcomes::{self, Occasion, split_address},
    targets::{self, Written},
};
use crate::base::{MASK, tabs::TabId};

pub struct Writer<'a> {
    pub inputs: Inputs,
    /// Each with the session's number for it, if it is one of the session's.
    pub written: Vec<(Option<usize>, Step)>,
    pub warnings: Vec<String>,
    pub may_fail: Vec<String>,
    site: Option<String>,
    folder: Option<&'a Path>,
    /// In the order in which the flow meets them, which gives their numbers.
    tabs: Vec<TabId>,
    current_tab: Option<TabId>,
    known_messages: Vec<String>,
    /// The addresses that actions have led to.
    reached: Vec<String>,
    /// The flow's own numbers for the steps that were replayed, by their places in `written`.
    replayed: Vec<(usize, usize)>,
    /// The field that each input was first typed into.
    first_fields: BTreeMap<String, String>,
    is_page_new: bool,
}

/// A step that is being written.
struct Draft {
    kind: &'static Kind,
    keys: Map<String, Value>,
    warnings: Vec<String>,
    target: Option<Written>,
}

impl<'a> Writer<'a> {
    pub fn new(inputs: Inputs, site: Option<String>, folder: Option<&'a Path>) -> Self {
        let (written, warnings, may_fail, tabs, known_messages, reached, replayed) =
            Default::default();
        let (current_tab, is_page_new) = (None, true);
        Self {
            inputs,
            written,
            warnings,
            may_fail,
            site,
            folder,
            tabs,
            current_tab,
            known_messages,
            reached,
            replayed,
            first_fields: BTreeMap::new(),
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
                let is_answer = |line: &&Line| line.is_message() || self.inputs.echoes(&line.text);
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
                self.inputs.entered.extend(run.values.values().cloned());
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
                let mut targets =
                    action.targets.values().map(|seen| targets::write(seen, &self.inputs).keys);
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
                let occasion = Occasion { site: self.site.as_deref(), ..Occasion::default() };
                let expect = outcomes::write(facts, &occasion, &self.inputs);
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
        let mut draft = Draft { kind, keys: Map::new(), warnings: Vec::new(), target: None };
        draft.keys.extend((*kind != EXPECT).then(|| (kind.name.into(), Value::Null)));
        for (name, value) in action.arguments.iter().filter(|_| *kind != EXPECT) {
            if let Some(value) = self.parameter(action, name, value, &mut draft)? {
                let key = if kind.main == Some(name) {
                    kind.name
                } else if name == ONTO.1 {
                    ONTO.0
                } else {
                    name
                };
                draft.keys.insert(key.into(), value);
            }
        }
        if action.arguments.contains_key("x") && kind.name != "scroll"
            || action.arguments.contains_key("startX")
        {
            draft.warnings.push("it acts at a position on the screen, whatever is there".into());
        }
        let was_toggle = set_instead_of_toggling(&mut draft, facts);
        if self.written.is_empty() && !matches!(kind.name, "navigate" | "tab_open") {
            self.open_first_page(action);
        }
        // Which control a key works depends on the focus, so the flow puts it there first.
        if let Some(seen) = action.targets.get(":focus").filter(|_| kind.name == "keypress") {
            let Written { keys, warning, .. } = targets::write(seen, &self.inputs);
            let step = Step::of(Map::from_iter([("focus".into(), keys.into())]));
            let warnings = Vec::from_iter(warning.map(String::from));
            self.written.extend(step.map(|step| (None, Step { warnings, ..step })));
        }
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

        let sends = draft.keys.get("submit").is_some()
            || action
                .arguments
                .get("text")
                .is_some_and(|it| it.as_str().is_some_and(|it| it.ends_with('\n')));
        let target = draft.target.as_ref();
        let occasion = Occasion {
            site: self.site.as_deref(),
            asked_for: action.arguments.get("url").and_then(Value::as_str),
            only_enters: was_toggle || (kind.role == Role::Enters && !sends),
            follows_link: is_link(target),
            picks_option: target
                .is_some_and(|it| it.keys.get("role").is_some_and(|role| role == "option")),
            stays_on_page: without_query(&facts.url) == without_query(&action.began_at),
            has_input_in_target: target.is_some_and(|target| target.has_input),
            row: target.and_then(|target| target.row.as_deref()),
            known_messages: &self.known_messages,
        };
        let has_outcome = !matches!(
            kind.name,
            "scroll" | "wait_for" | "emulate" | "focus" | "tab_close" | "tab_switch"
        ) && !kind.reads();
        let expect =
            if has_outcome { outcomes::write(facts, &occasion, &self.inputs) } else { Map::new() };
        if self.is_page_new && target.is_some_and(is_about_cookies) {
            draft.keys.insert("optional".into(), true.into());
        }
        if expect.is_empty() && matches!(draft.kind.name, "click" | "submit_form" | "drag_drop") {
            draft.warnings.push("it showed no outcome, so nothing checks that it works".into());
        }
        draft.keys.extend((!expect.is_empty()).then(|| ("expect".into(), expect.into())));
        self.may_fail.extend(
            facts.failed.iter().map(|line| outcomes::request(line, &self.inputs).to_string()),
        );
        if let Some(gist) = &facts.gist {
            self.known_messages = gist.messages.clone();
            self.inputs.on_this_page = Default::default();
        }
        self.inputs.on_this_page.1.extend(facts.come.iter().map(|line| line.text.clone()));
        let texts = json!(draft.keys).to_string();
        self.inputs.has_been_used |= !action.has_password()
            && texts.split("{{").skip(1).any(|rest| rest.starts_with(char::is_alphabetic));
        // The name that one signs in with is on every page, and says nothing of any.
        if action.has_password() && self.inputs.entered.len() <= 2 {
            self.inputs.entered.clear();
        }
        self.reached
            .extend(facts.url.clone().filter(|_| kind.role != Role::Moves && !is_link(target)));
        self.is_page_new = facts.gist.is_some()
            || (self.is_page_new && matches!(kind.role, Role::Waits | Role::Reads));
        if !draft.keys.is_empty() {
            let Draft { kind, keys, warnings, .. } = draft;
            self.written.push((Some(number), Step { kind, keys, warnings, line: 0 }));
        }
        Ok(())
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
        let keys = Map::from_iter([("navigate".into(), self.address(url))]);
        self.written.extend(Step::of(keys).map(|step| (None, step)));
    }

    /// Returns `None` for one that need not be written.
    fn parameter(
        &mut self,
        action: &Action,
        name: &str,
        value: &Value,
        draft: &mut Draft,
    ) -> Result<Option<Value>, String> {
        Ok(Some(match name {
            "tabId" | "maxChars" | "humanize" => return Ok(None),
            _ if *value == false && name != "accept" => return Ok(None),
            _ if TARGET_PARAMETERS.contains(&name) => {
                let mut keys = self.target(action, value, draft)?;
                let given = ["text", "value"].iter().find_map(|name| action.arguments.get(*name));
                mark_loose(&mut keys, given, action.shown.first());
                keys.into()
            }
            "fields" => {
                let fields =
                    value.as_array().into_iter().flatten().enumerate().map(|(at, field)| {
                        let mut keys = self.target(action, &field["selector"], draft)?;
                        mark_loose(&mut keys, Some(&field["value"]), action.shown.get(at));
                        let value = self.entered(&field["value"], &keys);
                        keys.insert("value".into(), value);
                        Ok(keys)
                    });
                fields.collect::<Result<Vec<_>, String>>()?.into_iter().map(Value::from).collect()
            }
            "text" | "value" | "username" | "password" if draft.kind.name != "select_text" => {
                let own = Map::from_iter([("name".into(), name.into())]);
                self.entered(value, draft.target.as_ref().map_or(&own, |target| &target.keys))
            }
            "url" if draft.kind.role == Role::Moves || draft.kind.name == "download" => {
                let url = value.as_str().unwrap_or_default();
                let has_id = split_address(url, None).1.contains(|c: char| c.is_ascii_digit());
                if has_id && self.reached.iter().any(|reached| url.starts_with(reached.as_str())) {
                    draft.warnings.push("its address has an id that an earlier step may have made, and the next run will make another".into());
                }
                self.address(url)
            }
            "url" => {
                let url = value.as_str().unwrap_or_default();
                let own =
                    self.site.as_deref().and_then(|site| url.strip_prefix(site)).unwrap_or(url);
                self.inputs.in_text(own, Place::Address).into()
            }
            "paths" => value
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str)
                .map(|it| self.path(it))
                .collect(),
            _ => {
                let withheld = Withheld::deserialize(value).ok();
                let kept = withheld.map(|it| self.inputs.withheld(&it.withheld).cloned());
                let lost =
                    "it was kept only in memory, and is too large or the hub has ended since";
                let place = if ["code", "expression"].contains(&name) {
                    Place::Script
                } else {
                    Place::Entered
                };
                self.templated(
                    &kept.map_or(Ok(value.clone()), |kept| kept.ok_or(lost))?,
                    place,
                    name != "key" && name != "files",
                )
            }
        }))
    }

    fn target(
        &self,
        action: &Action,
        selector: &Value,
        draft: &mut Draft,
    ) -> Result<Map<String, Value>, String> {
        let selector = selector.as_str().unwrap_or_default();
        let text = selector.strip_prefix("text=").filter(|_| draft.kind.name == "wait_for");
        if let Some(text) = text {
            let text = self.inputs.in_text(text.trim().trim_matches(['"', '\'']), Place::Target);
            return Ok(Map::from_iter([("text".into(), text.into())]));
        }
        let seen =
            action.targets.get(selector).ok_or("its element was not seen by the debugger")?;
        let written = targets::write(seen, &self.inputs);
        draft
            .warnings
            .extend(written.warning.map(String::from).filter(|it| !draft.warnings.contains(it)));
        let keys = written.keys.clone();
        draft.target.get_or_insert(written);
        Ok(keys)
    }

    fn entered(&mut self, value: &Value, field: &Map<String, Value>) -> Value {
        let word = |key| field.get(key).and_then(Value::as_str).unwrap_or_default();
        let label = if word("name").is_empty() { word("after") } else { word("name") };
        let hidden = Withheld { withheld: label.into(), is_password: true };
        let withheld = Withheld::deserialize(value)
            .ok()
            .or(value.to_string().contains(MASK).then_some(hidden));
        let value = match withheld.map(|withheld| self.inputs.reveal(&withheld, label)) {
            Some(Err(input)) => return input.into(),
            Some(Ok(kept)) => kept,
            None => value.clone(),
        };
        let text = value.as_str().unwrap_or_default();
        let list = serde_json::from_str::<Vec<String>>(text).ok();
        let list = list.filter(|list| {
            word("role") != "textbox" || serde_json::to_string(list).is_ok_and(|it| it == text)
        });
        if let Some(list) = list {
            self.inputs.entered.extend(list.clone());
            return self.templated(&list.into(), Place::Entered, true);
        }
        self.inputs.entered.push(text.trim().into());
        self.inputs.on_this_page.0.push(text.trim().into());
        let is_search = ["searchbox", "combobox"].contains(&word("role"))
            || ["search", "filter"].iter().any(|it| label.to_lowercase().contains(it));
        let own = self.inputs.in_text(text, Place::Entered);
        match self.inputs.searched_for(text).filter(|_| !own.has_inputs()) {
            Some(input) if is_search => return input.into(),
            Some(input) => self.warnings.push(format!(
                "what is typed into {label:?} is a part of {input}, and stays as it is"
            )),
            None => {}
        }
        if let [Part::Input(name)] = &own.0[..] {
            let first = self.first_fields.entry(name.clone()).or_insert(label.into());
            if first != label && !is_search && text.len() < 4 {
                self.warnings.push(format!(
                    "{own} is typed into both {first:?} and {label:?}, since they had one value"
                ));
            }
        }
        let mut pieces = text.split("{{secret:");
        let start = Part::Literal(pieces.next().unwrap_or_default().into());
        let rest = pieces.filter_map(|piece| piece.split_once("}}"));
        let rest = rest.flat_map(|(name, after)| {
            [Part::Secret(name.trim().into()), Part::Literal(after.into())]
        });
        self.inputs.apply(&Template::joined([start].into_iter().chain(rest)), Place::Entered).into()
    }

    fn templated(&self, value: &Value, place: Place, takes_inputs: bool) -> Value {
        let inner = |value| self.templated(value, place, takes_inputs);
        match value {
            Value::String(text) if takes_inputs => self.inputs.in_text(text, place).into(),
            Value::String(text) => Template::literal(text).into(),
            Value::Array(items) => items.iter().map(inner).collect(),
            Value::Object(keys) => keys.iter().map(|(key, value)| (key, inner(value))).collect(),
            other => other.clone(),
        }
    }

    fn address(&mut self, url: &str) -> Value {
        let whole = self.inputs.in_text(url, Place::Entered);
        if matches!(whole.0[..], [Part::Input(_)]) {
            return whole.into();
        }
        let (start, rest) = split_address(url, self.site.as_deref());
        let hidden = Withheld { withheld: "address".into(), is_password: false };
        let rest = match rest.contains(MASK).then(|| self.inputs.reveal(&hidden, "hidden value")) {
            Some(Err(input)) => Template::joined(super::varying::between(rest, MASK, &input.0[0])),
            _ => Template::literal(rest),
        };
        let rest = self.inputs.apply(&rest, Place::Address);
        Template::joined([Part::Literal(start.into())].into_iter().chain(rest.0)).into()
    }

    fn path(&self, path: &str) -> Value {
        let inner =
            self.folder.and_then(|folder| Path::new(path).strip_prefix(folder).ok()?.to_str());
        let whole = self.inputs.in_text(path, Place::Entered);
        let is_input = matches!(whole.0[..], [Part::Input(_)]);
        inner
            .filter(|_| !is_input)
            .map_or(whole, |inner| self.inputs.in_text(inner, Place::Entered))
            .into()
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

/// A replay takes an option only by its whole label, unless the agent too named it by a part.
fn mark_loose(
    target: &mut Map<String, Value>,
    given: Option<&Value>,
    shown: Option<&Option<String>>,
) {
    let given = given.and_then(Value::as_str).unwrap_or_default().to_lowercase();
    let shown = shown.cloned().flatten().unwrap_or_default().to_lowercase();
    let is_text = target.get("role").is_some_and(|role| role == "textbox" || role == "spinbutton");
    if !is_text && !given.is_empty() && shown != given && shown.contains(&given) {
        target.insert("loose".into(), true.into());
    }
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

//! Writes an action's parameters, with inputs in place of their values.

use std::{collections::BTreeMap, path::Path};

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{
    super::{
        kinds::{EXPECT, Kind, ONTO, Role, TARGET_PARAMETERS},
        log::{Action, Withheld},
        template::{Part, Template, replace_words},
    },
    inputs::{Inputs, Place},
    outcomes::split_address,
    targets::{self, Written},
    varying,
};
use crate::base::MASK;

pub struct Parameters<'a> {
    pub inputs: Inputs,
    pub site: Option<String>,
    pub folder: Option<&'a Path>,
    pub passwords: Vec<String>,
    /// The addresses that actions have led to.
    pub reached: Vec<String>,
    /// The field that each input was first typed into.
    pub first_fields: BTreeMap<String, String>,
    pub warnings: Vec<String>,
}

/// A step that is being written.
pub struct Draft {
    pub kind: &'static Kind,
    pub keys: Map<String, Value>,
    pub warnings: Vec<String>,
    pub target: Option<Written>,
}

impl Parameters<'_> {
    /// Returns why the action cannot be a step, if it cannot.
    pub fn draft(&mut self, kind: &'static Kind, action: &Action) -> Result<Draft, String> {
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
        Ok(draft)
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
                let value = kept.map_or(Ok(value.clone()), |kept| kept.ok_or(lost))?;
                let script = value.as_str().filter(|_| place == Place::Script).unwrap_or_default();
                if self
                    .passwords
                    .iter()
                    .any(|password| replace_words(script, password, &Part::Word).len() > 1)
                {
                    return Err("it has a password in it".into());
                }
                self.templated(&value, place, name != "key" && name != "files")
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
            let general = varying::in_outcome(&text);
            let Some(seen) = action.targets.get(selector).filter(|_| general.has_wildcards())
            else {
                return Ok(Map::from_iter([("text".into(), text.into())]));
            };
            // A wait for a text takes no wildcard, and a target's name does.
            let mut keys = targets::write(seen, &self.inputs).keys;
            keys.retain(|key, _| ["role", "dialog", "frame"].contains(&key.as_str()));
            keys.entry("role").or_insert("text".into());
            let name = [Part::Anything].into_iter().chain(general.0).chain([Part::Anything]);
            keys.insert("name".into(), Template::joined(name).into());
            return Ok(keys);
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

    pub fn address(&mut self, url: &str) -> Value {
        let whole = self.inputs.in_text(url, Place::Entered);
        if matches!(whole.0[..], [Part::Input(_)]) {
            return whole.into();
        }
        let (start, rest) = split_address(url, self.site.as_deref());
        let hidden = Withheld { withheld: "address".into(), is_password: false };
        let rest = match rest.contains(MASK).then(|| self.inputs.reveal(&hidden, "hidden value")) {
            Some(Err(input)) => Template::joined(varying::between(rest, MASK, &input.0[0])),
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

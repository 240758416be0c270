//! Reads a flow's file, and checks all of it. A fault names its line.

use std::fmt;

use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, SeqAccess, Visitor},
};
use serde_json::{Map, Value};
use serde_saphyr::Spanned;

use super::{
    LARGEST_FILE, MOST_STEPS,
    binding::{CheckCall, Values},
    format::{Flow, Header, Input, Step, VERSION, is_name, text_in, texts_in},
    kinds::{EXPECT, EXPECT_KEYS, KINDS, Shape, TARGET_KEYS, TARGET_PARAMETERS},
    template::{Part, Template},
};
use crate::base::error::{Code, Error, Result};

/// YAML, with the place of each part.
enum Yaml {
    Scalar(Value),
    List(Vec<Spanned<Yaml>>),
    Keys(Vec<(Spanned<String>, Spanned<Yaml>)>),
}

/// A part of the file. Its line is that of its key, if it has one.
#[derive(Clone, Copy)]
struct Node<'a> {
    yaml: &'a Spanned<Yaml>,
    line: u64,
    source: &'a str,
}

struct Fault(u64, String);

impl Flow {
    /// `name` is what an error calls the file.
    pub fn parse(name: &str, source: &str, check_call: CheckCall) -> Result<Self> {
        let refuse = |cause: String| {
            Error::new(Code::BadFlow, format!("{name}: {cause}")).progress("no step was run")
        };
        if source.len() > LARGEST_FILE {
            return Err(refuse(format!("a flow may have {} MiB", LARGEST_FILE >> 20)));
        }
        let yaml: Spanned<Yaml> = serde_saphyr::from_str(source).map_err(|cause| {
            let line = cause.location().map_or(1, |place| place.line());
            let text = source.lines().nth((line as usize).saturating_sub(1)).unwrap_or_default();
            let cause = match text.contains(": {{") {
                true => "a text that starts with {{ needs quotes around it".into(),
                false => cause.without_snippet().to_string(),
            };
            refuse(format!("line {line}: {cause}"))
        })?;
        let read = flow(Node { yaml: &yaml, line: 1, source }, check_call);
        read.map_err(|Fault(line, cause)| refuse(format!("line {line}: {cause}")))
    }
}

fn flow(root: Node, check_call: CheckCall) -> Result<Flow, Fault> {
    let Some(version) = root.get("version") else {
        return root.fault(format!("a flow has `version: {VERSION}` and `steps`"));
    };
    if version.value() != VERSION {
        let given = version.value();
        return version
            .fault(format!("it has version {given}, and this Pilotfish reads {VERSION}"));
    }
    root.has_only(&["version", "base_url", "timeout", "inputs", "may_fail", "steps"], "a flow")?;
    let header = header(root)?;
    let listed = root.get("steps").map(Node::items).unwrap_or_default();
    if !(1..=MOST_STEPS).contains(&listed.len()) {
        let place = root.get("steps").unwrap_or(root);
        return place.fault(format!("steps must be a list of 1 to {MOST_STEPS} steps"));
    }
    let mut steps: Vec<Step> = Vec::new();
    for node in listed {
        let next = step(node, &header, check_call)?;
        let output = next.get("as");
        if !output.is_null() && steps.iter().any(|earlier| earlier.get("as") == output) {
            return node
                .get("as")
                .unwrap_or(node)
                .fault(format!("two outputs are called {output}"));
        }
        steps.push(next);
    }
    Ok(Flow { header, steps })
}

fn header(root: Node) -> Result<Header, Fault> {
    let mut header = Header::default();
    if let Some(node) = root.get("base_url") {
        let base = Values::parse_base(&text_in(&node.value()).unwrap_or_default());
        header.base_url = Some(base.or_else(|cause| node.fault(format!("base_url {cause}")))?);
    }
    if let Some(node) = root.get("timeout") {
        node.check("timeout", Shape::Number, &header)?;
        header.timeout = node.value().as_u64().map(|time| time as u32);
    }
    if let Some(node) = root.get("may_fail") {
        node.check("may_fail", Shape::Texts, &header)?;
        header.may_fail = texts_in(&node.value());
    }
    let Some(inputs) = root.get("inputs") else { return Ok(header) };
    if !(inputs.value().is_object() || inputs.value().is_null()) {
        return inputs.fault("inputs has a line for each input, such as `product: Lamp`");
    }
    for (name, node) in inputs.keys() {
        let given = node.value();
        let is_secret = given == serde_json::json!({ "secret": true });
        if !is_name(name) {
            return node.fault(format!("{name:.70?} is no name: use letters, digits, _ and -"));
        }
        if !is_secret && (given.is_object() || given.is_array()) {
            return node.fault(format!("{name} takes its default, nothing, or {{secret: true}}"));
        }
        header.inputs.push(Input { name: name.into(), default: text_in(&given), is_secret });
    }
    Ok(header)
}

fn step(node: Node, header: &Header, check_call: CheckCall) -> Result<Step, Fault> {
    let keys = match node.value() {
        Value::Object(keys) => keys,
        Value::String(name) => Map::from_iter([(name, Value::Null)]),
        _ => Map::new(),
    };
    let first = keys.keys().next().cloned().unwrap_or_default();
    let is_misspelt = |step: &Step| *step.kind == EXPECT && first != EXPECT.name && first != "tab";
    let Some(step) = Step::of(keys).filter(|step| !is_misspelt(step)) else {
        let guess = guess(&first, KINDS.iter().map(|kind| kind.name));
        return node.fault(format!("{first:.60?} is no kind of step{guess}"));
    };
    let (name, at) = (step.kind.name, |key: &str| node.get(key).unwrap_or(node));
    if step.kind.main.is_none() && *step.kind != EXPECT && !step.get(name).is_null() {
        return at(name).fault(format!("{name} takes no value; write its parameters under it"));
    }
    for (key, part) in node.keys() {
        match key {
            "expect" => check_keys(part, "expect", &EXPECT_KEYS, header)?,
            "as" if !is_name(&text_in(&part.value()).unwrap_or_default()) => {
                return part.fault("as takes a name of letters, digits, _ and -");
            }
            "optional" => part.check(key, Shape::Switch, header)?,
            "tab" => part.check(key, Shape::Number, header)?,
            "tabId" => return part.fault("a flow counts its own tabs: write `tab: 2`"),
            _ if *step.kind == EXPECT && key != "timeout" => {
                return part.fault(format!("{key:.60?} is no kind of step, and no key of expect"));
            }
            _ => {}
        }
    }
    if step.kind.main == Some("tab") {
        at(name).check(name, Shape::Number, header)?;
    }
    let has_output = step.kind.output.is_some() || !step.get("expect")["download"].is_null();
    if !step.get("as").is_null() && !has_output {
        return at("as").fault(format!("{name} has no output, unless it expects a download"));
    }
    for (key, parameter, _) in step.parameters() {
        match parameter {
            "fields" => at(key).items().into_iter().try_for_each(|it| field(it, header))?,
            "selector" if name == "wait_for" && at(key).get("text").is_some() => {
                check_keys(at(key), "a wait for a text", &[("text", Shape::Text, "")], header)?
            }
            _ if TARGET_PARAMETERS.contains(&parameter) => target(at(key), &[], header)?,
            "timeout" => at(key).check(key, Shape::Number, header)?,
            _ => at(key).check_texts(header, takes_secret(name, parameter), false)?,
        }
    }
    let checked = step.bind_checked(header, &Values::samples(header), check_call).map(drop);
    checked.or_else(|cause| {
        let is_named =
            |key: &&String| cause.starts_with(*key) || cause.contains(&format!("{key:?}"));
        at(step.keys.keys().find(is_named).map_or(name, String::as_str))
            .fault(format!("{name}: {cause}"))
    })?;
    Ok(Step { line: node.line, ..step })
}

fn takes_secret(kind: &str, parameter: &str) -> bool {
    matches!((kind, parameter), ("fill" | "type", "text") | ("dialog", "username" | "password"))
}

fn field(node: Node, header: &Header) -> Result<(), Fault> {
    target(node, &["value"], header)?;
    match node.get("value").filter(|value| !value.value().is_null()) {
        Some(value) => value.check_texts(header, true, false),
        None => node.fault("a field needs a value"),
    }
}

fn target(node: Node, others: &[&'static str], header: &Header) -> Result<(), Fault> {
    if !node.value().is_object() {
        return node
            .fault("a target is written as {role: button, name: Save}, or {css: \"#save\"}");
    }
    let names = TARGET_KEYS.iter().map(|(name, ..)| *name).chain(others.iter().copied());
    node.has_only(&names.collect::<Vec<_>>(), "a target")?;
    if node.get("role").or(node.get("css")).is_none() {
        return node.fault("a target needs a role, or css");
    }
    if node.get("nth").is_some() != node.get("of").is_some() {
        return node.fault("nth and of go together, as in {nth: 2, of: 3}");
    }
    for (key, shape, _) in TARGET_KEYS {
        node.get(key).map_or(Ok(()), |part| part.check(key, shape, header))?;
    }
    node.get("css").map_or(Ok(()), |css| css.check_texts(header, false, false))
}

fn check_keys(
    node: Node,
    what: &str,
    known: &[(&str, Shape, &str)],
    header: &Header,
) -> Result<(), Fault> {
    if node.keys().is_empty() {
        return node.fault(format!("{what} takes keys, as in {{text: Saved}}"));
    }
    node.has_only(&known.iter().map(|(name, ..)| *name).collect::<Vec<_>>(), what)?;
    known.iter().try_for_each(|(key, shape, _)| {
        node.get(key).map_or(Ok(()), |part| part.check(key, *shape, header))
    })
}

fn guess<'a>(given: &str, names: impl Iterator<Item = &'a str>) -> String {
    let scored = names.map(|name| (strsim::jaro_winkler(given, name), name));
    let best = scored.filter(|(score, _)| *score > 0.8).max_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|(_, name)| format!(". Did you mean {name}?")).unwrap_or_default()
}

impl<'a> Node<'a> {
    fn fault<T>(self, cause: impl Into<String>) -> Result<T, Fault> {
        Err(Fault(self.line, cause.into()))
    }

    fn keys(self) -> Vec<(&'a str, Self)> {
        let Yaml::Keys(keys) = &self.yaml.value else { return Vec::new() };
        let node = |(key, yaml): &'a (Spanned<String>, _)| {
            (key.value.as_str(), Self { yaml, line: key.referenced.line(), ..self })
        };
        keys.iter().map(node).collect()
    }

    fn get(self, key: &str) -> Option<Self> {
        self.keys().into_iter().find(|(name, _)| *name == key).map(|(_, node)| node)
    }

    fn items(self) -> Vec<Self> {
        let Yaml::List(items) = &self.yaml.value else { return Vec::new() };
        items.iter().map(|yaml| Self { yaml, line: yaml.referenced.line(), ..self }).collect()
    }

    fn value(self) -> Value {
        match &self.yaml.value {
            Yaml::List(_) => self.items().into_iter().map(Self::value).collect(),
            Yaml::Keys(_) => self.keys().into_iter().map(|(key, it)| (key, it.value())).collect(),
            // YAML would make 7 of a postcode 007, and false of the country NO.
            Yaml::Scalar(value @ (Value::Number(_) | Value::Bool(_))) => {
                let span = self.yaml.defined.span();
                let range = span.byte_offset().zip(span.byte_len());
                let written = range
                    .and_then(|(at, length)| self.source.get(at as usize..(at + length) as usize));
                let spelling = value.to_string();
                written.filter(|written| *written != spelling).map_or(value.clone(), Value::from)
            }
            Yaml::Scalar(value) => value.clone(),
        }
    }

    fn has_only(self, known: &[&str], what: &str) -> Result<(), Fault> {
        let unknown = self.keys().into_iter().find(|(key, _)| !known.contains(key));
        unknown.map_or(Ok(()), |(key, node)| {
            let guess = guess(key, known.iter().copied());
            node.fault(format!("{what} has no key {key:.60?}{guess}"))
        })
    }

    fn check(self, key: &str, shape: Shape, header: &Header) -> Result<(), Fault> {
        let is_text = |value: &Value| !(value.is_object() || value.is_array() || value.is_null());
        let value = self.value();
        let (fits, wanted) = match shape {
            Shape::Word => (value.as_str().is_some_and(|word| !word.contains("{{")), "a word"),
            Shape::Text => (is_text(&value), "a text"),
            Shape::Texts => (
                value.as_array().map_or(is_text(&value), |items| items.iter().all(is_text)),
                "a text, or a list of texts",
            ),
            Shape::Number => {
                let is_fit = |number: u64| (1..=u32::MAX.into()).contains(&number);
                (value.as_u64().is_some_and(is_fit), "a whole number from 1")
            }
            Shape::Switch => (value.is_boolean(), "true or false"),
        };
        match fits {
            true => self.check_texts(header, false, true),
            false => self.fault(format!("{key} must be {wanted}")),
        }
    }

    fn check_texts(self, header: &Header, secrets: bool, wildcards: bool) -> Result<(), Fault> {
        let mut inner = self.items().into_iter().chain(self.keys().into_iter().map(|(_, it)| it));
        inner.try_for_each(|node| node.check_texts(header, secrets, wildcards))?;
        let Yaml::Scalar(Value::String(text)) = &self.yaml.value else { return Ok(()) };
        let template = Template::parse(text).or_else(|cause| self.fault(cause))?;
        template.0.iter().try_for_each(|part| match part {
            Part::Input(name) if header.input(name).is_none() => {
                let guess = guess(name, header.inputs.iter().map(|input| &*input.name));
                self.fault(format!("{{{{{name}}}}} is not among the inputs{guess}"))
            }
            Part::Input(name) if !secrets && header.input(name).is_some_and(|it| it.is_secret) => {
                self.fault(format!("{name} is secret, so it can only be typed into a field"))
            }
            Part::Secret(_) if !secrets => self.fault("a secret can only be typed into a field"),
            Part::Number | Part::Word | Part::Anything if !wildcards => {
                self.fault("a wildcard can stand only in a target's texts, or in an expectation")
            }
            _ => Ok(()),
        })
    }
}

impl<'de> Deserialize<'de> for Yaml {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyYaml)
    }
}

struct AnyYaml;

macro_rules! scalars {
    ($($visit:ident: $type:ty),*) => {
        $(fn $visit<E>(self, value: $type) -> Result<Yaml, E> {
            Ok(Yaml::Scalar(value.into()))
        })*
    };
}

impl<'de> Visitor<'de> for AnyYaml {
    type Value = Yaml;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a text, a list or keys")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Yaml, E> {
        Ok(Yaml::Scalar(Value::Null))
    }

    fn visit_none<E>(self) -> Result<Yaml, E> {
        Ok(Yaml::Scalar(Value::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Yaml, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Yaml::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut keys: A) -> Result<Yaml, A::Error> {
        std::iter::from_fn(|| keys.next_entry().transpose())
            .collect::<Result<_, _>>()
            .map(Yaml::Keys)
    }
}

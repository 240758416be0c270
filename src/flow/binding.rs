//! Gives a flow its inputs. Each is encoded for the place that it stands in, so that it stays text.

use std::{collections::BTreeMap, path::PathBuf, time::Duration};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Map, Value, json};
use url::Url;

use super::{
    expectation::Expected,
    format::{Flow, Header, Input, Step, text_in, texts_in},
    kinds::{EXPECT, Role, Shape, TARGET_KEYS, TARGET_PARAMETERS},
    template::{Pattern, Template},
};
use crate::{
    base::error::{Code, Error, Result},
    report::text::{clip, one_line, quote},
};

const USUAL_PATIENCE: Duration = Duration::from_secs(5);
/// For the target of an optional step, which often is not there.
const OPTIONAL_PATIENCE: u32 = 1000;
pub const IN_ADDRESS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// Checks a command's arguments, which only the catalog can.
pub type CheckCall<'a> = &'a (dyn Fn(&str, Value) -> Result<()> + Sync);

/// What one run is given.
#[derive(Clone, Default)]
pub struct Values {
    pub inputs: BTreeMap<String, String>,
    pub base_url: Option<String>,
    /// Where a relative path to upload starts.
    pub folder: Option<PathBuf>,
}

/// A step that is ready to run.
pub struct BoundStep<'a> {
    pub step: &'a Step,
    /// `None` for one that only checks.
    pub command: Option<&'static str>,
    arguments: Map<String, Value>,
    pub expected: Expected,
    /// How long its outcome is waited for.
    pub patience: Duration,
    /// For a person: `click button "Add" in "Lamp"`. They have nothing that is typed.
    pub words: String,
}

impl Values {
    pub fn parse_base(written: &str) -> Result<String, String> {
        let is_base = |url: &Url| url.scheme().starts_with("http") && url.query().is_none();
        let url = Url::parse(written.trim()).ok().filter(is_base);
        url.map(|url| url.as_str().trim_end_matches('/').to_owned())
            .ok_or_else(|| "must be an address such as https://example.com".into())
    }

    /// Values that fit any place, for checking a file by itself.
    pub fn samples(header: &Header) -> Self {
        let sample = |input: &Input| {
            (
                input.name.clone(),
                input.default.clone().filter(|it| !it.is_empty()).unwrap_or("1".into()),
            )
        };
        let base_url = header.base_url.clone().or(Some("http://localhost".into()));
        Self { inputs: header.inputs.iter().map(sample).collect(), base_url, folder: None }
    }

    fn get(&self, name: &str) -> &str {
        self.inputs.get(name).map_or("", String::as_str)
    }

    pub(super) fn pattern(&self, written: &str) -> Result<Pattern, String> {
        Template::parse(written)?.pattern(&self.inputs)
    }

    /// An address that starts with `/` is one of the base's.
    pub(super) fn whole_address(&self, written: &str) -> Result<String, String> {
        match (written.starts_with('/'), &self.base_url) {
            (false, _) => Ok(written.into()),
            (true, Some(base)) => Ok(format!("{}{written}", Template::literal(base))),
            (true, None) => Err(format!("{written:.60} needs base_url, or --base-url")),
        }
    }
}

impl Flow {
    /// Adds the defaults to the given inputs, all of which must be the flow's.
    pub fn values(&self, mut given: Values) -> Result<Values> {
        let names: Vec<_> = self.header.inputs.iter().map(|input| &*input.name).collect();
        let refuse =
            |cause: String| Error::new(Code::BadArgument, cause).progress("no step was run");
        if let Some(unknown) = given.inputs.keys().find(|name| !names.contains(&name.as_str())) {
            let known = if names.is_empty() { "none".into() } else { names.join(", ") };
            return Err(refuse(format!("the flow has no input {unknown:.70?} (it has: {known})")));
        }
        for input in &self.header.inputs {
            let value = given.inputs.get(&input.name).or(input.default.as_ref()).cloned();
            let value = value.ok_or_else(|| {
                refuse(format!("the input {} has no default, and was not given", input.name))
            })?;
            if !input.is_secret && value.contains("{{secret:") {
                let cause = format!("the input {} names a stored secret", input.name);
                return Err(refuse(cause)
                    .next_step("Only an input that the flow marks {secret: true} may do that."));
            }
            given.inputs.insert(input.name.clone(), value);
        }
        given.base_url = given.base_url.or(self.header.base_url.clone());
        Ok(given)
    }

    /// All steps, so that no fault turns up after the first has run.
    pub fn bind_checked(
        &self,
        values: &Values,
        check_call: CheckCall,
    ) -> Result<Vec<BoundStep<'_>>> {
        let bound = self.steps.iter().map(|step| {
            step.bind_checked(&self.header, values, check_call).map_err(|cause| {
                Error::new(Code::BadArgument, format!("line {}: {cause}", step.line))
                    .progress("no step was run")
            })
        });
        bound.collect()
    }
}

impl Step {
    pub(super) fn bind_checked(
        &self,
        header: &Header,
        values: &Values,
        check_call: CheckCall,
    ) -> Result<BoundStep<'_>, String> {
        let bound = self.bind(header, values)?;
        let checked = bound.command.map(|command| check_call(command, bound.arguments_in(Some(1))));
        checked.transpose().map(|_| bound).map_err(|error| error.cause)
    }

    fn bind(&self, header: &Header, values: &Values) -> Result<BoundStep<'_>, String> {
        let mut arguments = Map::new();
        let mut words = vec![self.kind.name.to_owned()];
        for (key, name, written) in self.parameters() {
            let bound = match name {
                "fields" => {
                    let fields = written.as_array().ok_or("it takes a list of fields")?;
                    let named = fields.iter().map(|field| target_words(field, values));
                    words.push(named.collect::<Result<Vec<_>, _>>()?.join(", "));
                    fields.iter().map(|it| field(it, values)).collect::<Result<_, _>>()?
                }
                _ if TARGET_PARAMETERS.contains(&name) => {
                    words.extend((key != self.kind.name).then(|| key.into()));
                    words.push(target_words(written, values)?);
                    selector(written, values)?.into()
                }
                "url" if self.kind.name != "route" => {
                    let whole = self.kind.name != "wait_for";
                    let address =
                        address(&text_in(written).unwrap_or_default(), whole, header, values)?;
                    words.push(one_line(&clip(&address, 200)));
                    address.into()
                }
                "code" | "expression" => filled(written, &|name| in_script(values.get(name)))?,
                "paths" => paths(written, values)?,
                "text" if self.kind.name == "type" => typed(written, values)?,
                "text" | "value" => entered(written, values)?,
                _ => {
                    words.extend(text_in(written).filter(|_| key == self.kind.name));
                    filled(written, &|name| values.get(name).into())?
                }
            };
            arguments.insert(name.into(), bound);
        }
        let own_time = self.get("timeout").as_u64().map(|time| time as u32);
        let time = own_time.or(header.timeout);
        let has_target = arguments.keys().any(|key| key == "fields" || key.ends_with("elector"));
        if has_target && !matches!(self.kind.role, Role::Reads | Role::Waits) {
            let brief = (self.get("optional") == true).then_some(OPTIONAL_PATIENCE);
            arguments.extend(own_time.or(brief).or(time).map(|it| ("timeout".into(), it.into())));
        } else if !["wait_for", "wait_for_network_idle", "download", "ask_user"]
            .contains(&self.kind.name)
        {
            arguments.remove("timeout");
        }
        Ok(BoundStep {
            step: self,
            command: (*self.kind != EXPECT).then_some(self.kind.name),
            arguments,
            expected: Expected::of(self, header, values)?,
            patience: time.map_or(USUAL_PATIENCE, |time| Duration::from_millis(time.into())),
            words: words.join(" "),
        })
    }
}

impl BoundStep<'_> {
    /// `tab` is the id of the tab that the step names, if it names one.
    pub fn arguments_in(&self, tab: Option<u32>) -> Value {
        let mut arguments = self.arguments.clone();
        arguments.extend(
            tab.filter(|_| self.step.tab().is_some()).map(|id| ("tabId".into(), id.into())),
        );
        arguments.into()
    }

    /// The selector of a read, which does not wait for its element as an action does.
    pub fn awaited_selector(&self) -> Option<&str> {
        self.arguments.get("selector")?.as_str().filter(|_| self.step.kind.reads())
    }

    /// The selector of a click that switches something on or off.
    pub fn toggled_selector(&self) -> Option<&str> {
        let is_toggle = self.command == Some("click") && self.expected.awaits_state();
        self.arguments.get("selector")?.as_str().filter(|_| is_toggle)
    }

    pub fn is_optional(&self) -> bool {
        self.step.get("optional") == true
    }
}

fn filled(written: &Value, encode: &dyn Fn(&str) -> String) -> Result<Value, String> {
    Ok(match written {
        Value::String(text) => Template::parse(text)?.filled(|name, _| encode(name)).into(),
        Value::Array(items) => {
            items.iter().map(|it| filled(it, encode)).collect::<Result<_, _>>()?
        }
        Value::Object(keys) => {
            let pairs = keys.iter().map(|(key, it)| Ok((key.clone(), filled(it, encode)?)));
            pairs.collect::<Result<Map<_, _>, String>>()?.into()
        }
        other => other.clone(),
    })
}

/// A list is given to its field as JSON.
fn entered(written: &Value, values: &Values) -> Result<Value, String> {
    let texts = texts_in(written).into_iter();
    let bound = texts.map(|text| filled(&text.into(), &|name| values.get(name).into()));
    let mut bound = bound.collect::<Result<Vec<_>, _>>()?;
    Ok(if written.is_array() { json!(bound).to_string().into() } else { bound.pop().into() })
}

fn typed(written: &Value, values: &Values) -> Result<Value, String> {
    let template = Template::parse(&text_in(written).unwrap_or_default())?;
    match template.inputs().find(|name| values.get(name).contains(['\n', '\r', '\t'])) {
        Some(name) => {
            Err(format!("the input {name} has a line break or a tab, which would be a key"))
        }
        None => entered(written, values),
    }
}

fn field(written: &Value, values: &Values) -> Result<Value, String> {
    Ok(
        json!({ "selector": selector(written, values)?, "value": entered(&written["value"], values)? }),
    )
}

fn paths(written: &Value, values: &Values) -> Result<Value, String> {
    let anchored = |path: String| {
        let path = Template::parse(&path)?.filled(|name, _| values.get(name).into());
        Ok(values.folder.clone().unwrap_or_default().join(path).to_string_lossy().into_owned())
    };
    texts_in(written).into_iter().map(anchored).collect()
}

fn address(
    written: &str,
    is_whole: bool,
    header: &Header,
    values: &Values,
) -> Result<String, String> {
    let written = if is_whole { values.whole_address(written)? } else { written.into() };
    let template = Template::parse(&written)?;
    let leads_up = |name: &&str| values.get(name).split('/').any(|segment| segment == "..");
    if let Some(name) = template.inputs().find(leads_up) {
        return Err(format!("the input {name} has .., which would lead to another address"));
    }
    Ok(template.filled(|name, before| {
        // An input that the address starts with is an address itself.
        if before.is_empty() && is_whole {
            return values.get(name).into();
        }
        let encoded = utf8_percent_encode(values.get(name), IN_ADDRESS).to_string();
        let default = header.input(name).and_then(|input| input.default.as_ref());
        let is_path = default.is_some_and(|default| default.contains('/')) && !before.contains('?');
        if is_path { encoded.replace("%2F", "/") } else { encoded }
    }))
}

/// Text in any string or regular expression, and a syntax error anywhere else, unless it is a number.
fn in_script(value: &str) -> String {
    if value.chars().all(|c| c.is_ascii_digit()) {
        return value.into();
    }
    let unit = |(at, unit): (usize, u16)| match u8::try_from(unit) {
        Ok(byte) if at > 0 && (byte.is_ascii_alphanumeric() || byte == b' ') => {
            char::from(byte).into()
        }
        Ok(byte) => format!("\\x{byte:02x}"),
        Err(_) => format!("\\u{unit:04x}"),
    };
    value.encode_utf16().enumerate().map(unit).collect()
}

/// The same for CSS, in a string or a name.
fn in_css(value: &str) -> String {
    let letter =
        |c: char| if c.is_ascii_alphabetic() { c.into() } else { format!("\\{:x} ", u32::from(c)) };
    value.chars().map(letter).collect()
}

fn selector(target: &Value, values: &Values) -> Result<String, String> {
    if let Some(text) = text_in(&target["text"]) {
        let text = Template::parse(&text)?.filled(|name, _| values.get(name).into());
        return Ok(format!("text=\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")));
    }
    let mut bound = Map::from_iter([("words".into(), target_words(target, values)?.into())]);
    for (key, shape, _) in TARGET_KEYS.into_iter().filter(|(key, ..)| !target[key].is_null()) {
        let mut wordings =
            texts_in(&target[key]).into_iter().map(|text| Ok(values.pattern(&text)?.wording()));
        let value = match shape {
            _ if key == "css" => filled(&target[key], &|name| in_css(values.get(name)))?,
            Shape::Text => wordings.next_back().unwrap_or(Ok::<_, String>(Value::Null))?,
            Shape::Texts => wordings.collect::<Result<_, _>>()?,
            _ => target[key].clone(),
        };
        bound.insert(key.into(), value);
    }
    Ok(format!("target={}", Value::from(bound)))
}

fn target_words(target: &Value, values: &Values) -> Result<String, String> {
    let mut words = Vec::from_iter(text_in(&target["role"]));
    let leads = [
        ("name", ""),
        ("text", ""),
        ("look", ""),
        ("css", "at "),
        ("row", "in "),
        ("with", "with "),
        ("column", "in column "),
        ("after", "after "),
        ("section", "in section "),
        ("dialog", "in dialog "),
        ("frame", "in frame "),
    ];
    for (key, lead) in leads {
        for text in texts_in(&target[key]) {
            let text = Template::parse(&text)?.filled(|name, _| values.get(name).into());
            words.push(format!("{lead}{}", quote(&clip(&text, 100))));
        }
    }
    words.extend(target["nth"].as_u64().map(|nth| format!("({nth} of {})", target["of"])));
    Ok(words.join(" "))
}

//! Fields and forms. The extension assigns `value` to anything, and reads nothing back.

use serde_json::{Value, json};

use super::{
    StockTab,
    elements::{Element, Target},
    success, text_of,
};
use crate::{
    base::{
        MASK,
        error::{Code, Error, Result},
    },
    report::{
        Node, Refusal,
        text::{clip, quote},
    },
};

const TAKES_NO_TEXT: [&str; 8] =
    ["checkbox", "radio", "file", "submit", "reset", "button", "image", "select"];
const INVALID_FORM: &str = "form:invalid:not([novalidate])";
const MOST_OPTIONS_SHOWN: usize = 20;

impl StockTab<'_> {
    pub(super) async fn set_value(&self, name: &str, params: Value) -> Result<Value> {
        let Some(field) = self.locate(text_of(&params, "selector")).await? else {
            return self.send(name, params).await;
        };
        let wanted = text_of(&params, "value").to_owned();
        self.check_enabled(&field).await?;
        match &*field.element.kind() {
            "select" => self.choose(&field, &wanted).await?,
            _ if name == "select" => {
                return Err(field.refusal(Code::NotAField, "is not a <select>"));
            }
            "checkbox" | "radio" => self.toggle(&field, &wanted).await?,
            _ => {
                self.check_takes_text(&field).await?;
                self.send(name, params).await?;
                self.read_back(&field, Some(&wanted)).await?;
            }
        }
        Ok(success())
    }

    pub(super) async fn check_takes_text(&self, field: &Target) -> Result<()> {
        let is_control = ["input", "textarea"].contains(&&*field.element.tag);
        let is_field = match is_control {
            true => !TAKES_NO_TEXT.contains(&&*field.element.kind()),
            false => self.matches(field, ":read-write").await?,
        };
        if !is_field {
            return Err(field.refusal(Code::NotAField, "takes no text"));
        }
        match is_control && self.matches(field, "[readonly]").await? {
            true => Err(field.refusal(Code::ReadOnly, "is read-only")),
            false => Ok(()),
        }
    }

    /// An editor has no `value`.
    pub(super) async fn text_in(&self, field: &Target) -> Result<String> {
        let (command, part) = match &*field.element.tag {
            "input" | "textarea" | "select" => ("get_value", "value"),
            _ => ("read_page", "content"),
        };
        let read = self.send(command, json!({ "selector": field.selector })).await?;
        Ok(text_of(&read, part).into())
    }

    /// Runs a check of what a field now holds. Returns `None` if the page has taken the field away.
    async fn if_still_there<T>(
        &self,
        field: &Target,
        check: impl Future<Output = Result<T>>,
    ) -> Result<Option<T>> {
        let checked = async {
            let is_same = self.look_again(field).await?.name() == field.element.name();
            Ok::<_, Error>(if is_same { Some(check.await?) } else { None })
        };
        match checked.await {
            Err(error) if error.code == Code::LinkLost => Err(error),
            Ok(Some(held)) => Ok(Some(held)),
            _ => {
                self.caveat("the field went away, so its value was not read back");
                Ok(None)
            }
        }
    }

    /// Has the reply show what the field holds. Fails unless that is what was wanted.
    pub(super) async fn read_back(&self, field: &Target, wanted: Option<&str>) -> Result<()> {
        let is_password = field.element.kind() == "password";
        let held = self.if_still_there(field, self.text_in(field)).await?;
        let shown = held.as_ref().map(|held| match is_password && !held.is_empty() {
            true => MASK.into(),
            false => clip(held, 200),
        });
        if held.zip(wanted).is_some_and(|(held, wanted)| !says_the_same(&held, wanted)) {
            return Err(differs(field, &format!("holds {}", quote(&shown.unwrap_or_default()))));
        }
        self.notes.lock().target = Some(Node { value: shown, is_password, ..field.node() });
        Ok(())
    }

    async fn toggle(&self, field: &Target, wanted: &str) -> Result<()> {
        let is_wanted = match &*wanted.trim().to_lowercase() {
            "true" | "on" | "yes" | "checked" | "1" => true,
            "false" | "off" | "no" | "unchecked" | "0" | "" => false,
            _ => return Err(field.refusal(Code::BadValue, "takes true or false")),
        };
        let state = |is_checked| if is_checked { "checked" } else { "unchecked" };
        if self.matches(field, ":checked").await? != is_wanted {
            if !is_wanted && field.element.kind() == "radio" {
                return Err(field.refusal(Code::BadValue, "is turned off only by choosing another"));
            }
            // A synthetic click also reaches a box that is hidden behind its label.
            self.send_synthetic("click", json!({ "selector": field.selector })).await?;
            match self.if_still_there(field, self.matches(field, ":checked")).await? {
                Some(is_checked) if is_checked == is_wanted => {}
                Some(is_checked) => {
                    return Err(differs(field, &format!("is still {}", state(is_checked))));
                }
                None => return Ok(()),
            }
        }
        let states = vec![state(is_wanted).into()];
        self.notes.lock().target = Some(Node { states, ..field.node() });
        Ok(())
    }

    async fn choose(&self, list: &Target, wanted: &str) -> Result<()> {
        let wanted = match serde_json::from_str::<Vec<String>>(wanted).as_deref() {
            Ok([only]) => only.clone(),
            Ok(_) if list.element.attribute("multiple").is_some() => {
                let words = "takes one option at a time from the Wolffish extension";
                return Err(list.refusal(Code::BadValue, words));
            }
            _ => wanted.into(),
        };
        let options = self.options_of(list, "option").await?;
        let label = collapsed(&wanted).to_lowercase();
        let by_label = || options.iter().find(|each| label_of(each).to_lowercase() == label);
        let Some(option) = options.iter().find(|each| value_of(each) == wanted).or_else(by_label)
        else {
            let shown = options.iter().take(MOST_OPTIONS_SHOWN).map(|each| quote(&label_of(each)));
            let shown = shown.collect::<Vec<_>>().join(", ");
            let words = format!("has no option {}. It has {shown}", quote(&clip(&wanted, 80)));
            return Err(list.refusal(Code::UnknownOption, &words));
        };
        let value = value_of(option);
        if self.options_of(list, "option:disabled").await?.iter().any(|off| value_of(off) == value)
        {
            return Err(list.refusal(Code::Disabled, "has that option disabled"));
        }
        self.send("select", json!({ "selector": list.selector, "value": value })).await?;
        match self.if_still_there(list, self.text_in(list)).await? {
            Some(held) if held != value => {
                return Err(differs(list, &format!("holds {}", quote(&clip(&held, 200)))));
            }
            held => {
                let value = held.map(|_| label_of(option));
                self.notes.lock().target = Some(Node { value, ..list.node() });
            }
        }
        Ok(())
    }

    /// The selector may match several lists. The first one's options come before the second list.
    async fn options_of(&self, list: &Target, kind: &str) -> Result<Vec<Element>> {
        let lists = list.css().unwrap_or("select".into());
        let found = self.query(&format!("{lists}, {lists} {kind}")).await?.into_iter();
        let is_earlier = |each: &Element| list.css().is_none() && each.text != list.element.text;
        Ok(found.skip_while(is_earlier).skip(1).take_while(|each| each.tag == "option").collect())
    }

    pub(super) async fn upload(&self, params: Value) -> Result<Value> {
        if let Some(field) = self.locate(text_of(&params, "selector")).await? {
            self.check_enabled(&field).await?;
            let has_several = params["files"].as_array().is_some_and(|files| files.len() > 1);
            let takes_one =
                field.element.kind() == "file" && field.element.attribute("multiple").is_none();
            if has_several && takes_one {
                return Err(field.refusal(Code::BadValue, "takes one file"));
            }
        }
        self.send("file_upload", params).await
    }

    pub(super) async fn submit_form(&self, params: Value) -> Result<Value> {
        let invalid = self.query(INVALID_FORM).await?;
        let selector = params["selector"].as_str().unwrap_or("form:focus-within");
        if !invalid.is_empty() {
            match self.first(selector).await? {
                Some(element) => {
                    let part = Target { selector: selector.into(), element };
                    self.note_refusals(&part, invalid.len() == 1).await?;
                }
                None => {
                    self.caveat("the page has an invalid form, which the browser does not send")
                }
            }
        }
        self.send("submit_form", params).await
    }

    async fn note_refusals(&self, part: &Target, is_only_invalid_form: bool) -> Result<()> {
        if !self.matches(part, &format!("{INVALID_FORM}, {INVALID_FORM} *")).await? {
            return Ok(());
        }
        let mut names = Vec::new();
        if is_only_invalid_form {
            let fields = self.query(&format!("{INVALID_FORM} :invalid:not(fieldset)")).await?;
            names.extend(fields.iter().map(Element::name));
        }
        names.extend(names.is_empty().then(|| "a field".into()));
        let refusal = |role| Refusal {
            field: Node { role, ..Node::default() },
            message: "missing, or not valid".into(),
        };
        self.notes.lock().refusals = names.into_iter().map(refusal).collect();
        Ok(())
    }
}

fn differs(field: &Target, words: &str) -> Error {
    field.refusal(Code::ValueDiffers, words).progress("entered, but not kept")
}

fn collapsed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn label_of(option: &Element) -> String {
    collapsed(option.attribute("label").filter(|label| !label.is_empty()).unwrap_or(&option.text))
}

fn value_of(option: &Element) -> String {
    option.attribute("value").map_or_else(|| collapsed(&option.text), String::from)
}

/// Whether a page has at most dressed a text up: `5551234` as `555-1234`, `12.5` as `$12.50`.
fn says_the_same(held: &str, wanted: &str) -> bool {
    let only = |text: &str, is_kept: fn(&char) -> bool| -> String {
        text.chars().filter(is_kept).flat_map(char::to_lowercase).collect()
    };
    if only(held, |c| !c.is_whitespace()) == only(wanted, |c| !c.is_whitespace()) {
        return true;
    }
    let amount = only(held, |c| c.is_ascii_digit() || ".-".contains(*c)).parse::<f64>();
    match wanted.parse::<f64>() {
        Ok(number) if amount == Ok(number) => true,
        // Without its point or sign it is another number.
        Ok(_) if wanted.contains(['.', '-']) => false,
        _ => {
            let [bare, wanted] = [held, wanted].map(|text| only(text, |c| c.is_alphanumeric()));
            !wanted.is_empty()
                && (bare == wanted || held.starts_with('+') && bare.ends_with(&wanted))
        }
    }
}

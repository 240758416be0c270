//! Filling fields.

use super::prelude::*;
use crate::{
    base::{MASK, options::Toolset},
    command::Entered,
    driver::{OptionKey, Submission},
    journal::EnteredValue,
    policy::secrets,
    report::Node,
    session::LoginSource,
};

/// Generous: a key takes a few milliseconds.
const MILLISECONDS_PER_KEY: u32 = 50;
/// A widget is opened, searched and closed, each with an animation.
const TIME_PER_FIELD: Duration = Duration::from_secs(3);
const LONGEST_ON_CARD: usize = 300;

pub fn commands() -> Vec<Entry> {
    vec![
        entry::<Fill>(),
        entry::<FillForm>(),
        entry::<Type>(),
        entry::<Select>(),
        entry::<SetValue>(),
        entry::<SubmitForm>(),
    ]
}

/// Set a field or editor of any kind.
///
/// It takes [the value that a person would name](fields.md). The value is read back once the field
/// has lost the focus: one that the page reformatted is shown, and one that it refused or cut is an
/// error. `{{secret:NAME}}` in the text stands for a [stored secret](security.md#secrets).
#[derive(Deserialize, JsonSchema)]
struct Fill {
    #[schemars(length(min = 1))]
    selector: String,
    text: String,
    /// Then submit, as Enter would
    #[serde(default)]
    submit: bool,
}

impl Command for Fill {
    const SPEC: Spec = Spec::acts("fill", EventType::Type, "Filled")
        .private(&["text"])
        .waits_for_target()
        .listed();
    type Data = Done;

    fn add_facts(&self, facts: &mut Facts) {
        add_entry(&self.selector, &self.text, facts);
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let field = fill(cx, &self.selector, &self.text).await.map_err(Error::not("filled"))?;
        let submitted = if self.submit { submit(cx, true).await? } else { String::new() };
        Outcome::done(lines([format!("filled {}", field.state(cx.refs())), submitted]))
    }
}

/// Returns the field as it then is.
async fn fill(cx: &Context, selector: &str, value: &str) -> Result<Node> {
    if let Some(field) = enter_secret(cx, selector, value, true).await? {
        return Ok(field);
    }
    cx.page().await?.fill(selector, value).await.inspect(|field| note_entry(cx, field, value))
}

/// Returns `None` for a text that has no placeholder.
async fn enter_secret(
    cx: &Context,
    selector: &str,
    text: &str,
    replaces: bool,
) -> Result<Option<Node>> {
    let Some(secret) = secrets::reveal(cx.caller.home(), text)? else { return Ok(None) };
    let page = cx.page().await?;
    if cx.browser()?.channel().is_some_and(|channel| !channel.link.is_paired) {
        return Err(Error::new(Code::Blocked, "a secret is given only to a paired extension"));
    }
    secret.values.iter().for_each(|value| cx.session().masks.lock().note_secret(value));
    let before_entry = || cx.caller.note_login(LoginSource::Secret);
    let field = page.enter_secret(selector, &secret, replaces, &before_entry).await?;
    note_value(cx, &field, None);
    note_for_flows(cx, &field, text, None);
    Ok(Some(field))
}

/// Has a pattern for one way of entering text hold for the others.
fn add_entry(selector: &str, text: &str, facts: &mut Facts) {
    for (command, parameter) in
        [(Fill::SPEC, "text"), (Type::SPEC, "text"), (SetValue::SPEC, "value")]
    {
        facts.same_as.push((command.name.into(), json!({ "selector": selector, parameter: text })));
    }
}

/// Masks a password from now on, and puts any other value on the command's card.
fn note_entry(cx: &Context, field: &Node, text: &str) {
    if field.is_password {
        cx.session().masks.lock().note_password(text);
    }
    // A box or a switch has no value of its own. Text that was not read back may be a password.
    let is_named =
        text.is_empty() || ["checkbox", "radio", "radiogroup", "switch"].contains(&&*field.role);
    let shown = field.value.as_deref().or(is_named.then_some(text));
    note_for_flows(cx, field, text, shown);
    match shown {
        _ if field.is_password => note_value(cx, field, None),
        Some(value) => note_value(cx, field, Some(value)),
        None => {}
    }
}

fn note_for_flows(cx: &Context, field: &Node, text: &str, shown: Option<&str>) {
    cx.reply.parts().entered.push(Entered {
        text: text.into(),
        name: field.name.clone(),
        takes_text: field.role == "textbox",
        is_password: field.is_password,
        shown: shown.map(String::from),
    });
}

fn note_value(cx: &Context, field: &Node, value: Option<&str>) {
    let masks = cx.caller.masks();
    let value = value.map(|value| clip(&masks.mask(value), LONGEST_ON_CARD));
    let field = masks.mask(&field.plain_label(cx.refs()));
    cx.story().note(|details| details.values.push(EnteredValue { field, value }));
}

/// Set many fields of any kind in one call.
///
/// Fields are set in order, and the first that fails stops the rest. All are read once more at the
/// end, and a form is not sent if one has lost its value. [Fields](fields.md) has the values' forms.
#[derive(Deserialize, JsonSchema)]
struct FillForm {
    #[schemars(length(min = 1, max = 200))]
    fields: Vec<FormField>,
    /// Then click the form's submit button
    #[serde(default)]
    submit: bool,
}

#[derive(Deserialize, JsonSchema)]
struct FormField {
    #[schemars(length(min = 1))]
    selector: String,
    /// Text, an option's label, true/false, a number, 2030-01-31, or a JSON array of tags or a range's ends
    value: String,
}

impl Command for FillForm {
    const SPEC: Spec = Spec::acts("fill_form", EventType::Type, "Filled a form")
        .private(&["fields"])
        .waits_for_target()
        .listed();
    type Data = Done;

    fn time_limit(&self, usual: Duration) -> Duration {
        usual + TIME_PER_FIELD * u32::try_from(self.fields.len().saturating_sub(1)).unwrap_or(0)
    }

    fn add_facts(&self, facts: &mut Facts) {
        self.fields.iter().for_each(|field| add_entry(&field.selector, &field.value, facts));
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let page = cx.page().await?;
        let mut filled: Vec<Node> = Vec::new();
        let list = |filled: &[Node]| {
            lines(filled.iter().map(|field| format!("  {}", field.state(cx.refs()))))
        };
        for FormField { selector, value } in &self.fields {
            let next = async {
                if !filled.is_empty() {
                    page.await_reaction().await?;
                }
                fill(cx, selector, value).await
            };
            match next.await {
                Ok(field) => filled.push(field),
                Err(error) => {
                    let progress =
                        format!("stopped at field {} of {}", filled.len() + 1, self.fields.len());
                    let text = if filled.is_empty() {
                        String::new()
                    } else {
                        lines(["filled before it:", &list(&filled)])
                    };
                    return Ok(Outcome {
                        text,
                        data: Done { success: false },
                        error: Some(error.progress(progress)),
                    });
                }
            }
        }
        if let Err(error) = page.confirm_filled().await {
            return Err(error.progress(if self.submit {
                "filled, but not submitted"
            } else {
                "filled"
            }));
        }
        let submitted = if self.submit { submit(cx, false).await? } else { String::new() };
        let then = if self.submit { ", then " } else { "" };
        Outcome::done(lines([
            format!("filled {}{then}{submitted}", count(filled.len(), "field")),
            list(&filled),
        ]))
    }
}

/// Returns the words for how the form was sent.
async fn submit(cx: &Context, prefers_enter: bool) -> Result<String> {
    let sent = cx.page().await?.submit_filled(prefers_enter).await;
    sent.map(|sent| submission(cx, sent)).map_err(|error| {
        // The browser may break at any point, also after the form has gone.
        let progress = match error.code {
            Code::BrowserError | Code::BrowserGone | Code::LinkLost | Code::TabCrashed => {
                "filled, and it may have been submitted"
            }
            _ => "filled, but not submitted",
        };
        error.progress(progress)
    })
}

fn submission(cx: &Context, sent: Submission) -> String {
    let by = match &sent {
        Submission::Clicked(node) | Submission::Requested { form: node, is_valid: true } => {
            Some(cx.caller.masks().mask(&clip(&node.name, 80)))
        }
        Submission::PressedEnter => Some(String::new()),
        Submission::Requested { .. } => None,
    };
    cx.story().note(|details| details.submitted = by);
    match sent {
        Submission::Clicked(button) => format!("clicked {}", button.label(cx.refs())),
        Submission::PressedEnter => "pressed Enter".into(),
        Submission::Requested { form, is_valid: true } => {
            format!("submitted {}", form.label(cx.refs()))
        }
        Submission::Requested { form, .. } => {
            format!("not submitted: the browser finds {} invalid", form.label(cx.refs()))
        }
    }
}

/// Type key by key at the end of a field, for pages that react to each key.
///
/// A line break presses Enter and a tab presses Tab, with whatever the page makes of those keys.
/// Of a text of over 2,000 characters, the middle may be [inserted at once](limits.md).
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Type {
    #[schemars(length(min = 1))]
    selector: String,
    text: String,
    #[serde(default)]
    clear_first: bool,
    /// Pause between keys
    #[serde(default)]
    humanize: bool,
}

impl Command for Type {
    const SPEC: Spec = Spec::acts("type", EventType::Type, "Typed into")
        .private(&["text"])
        .waits_for_target()
        .listed();
    type Data = Done;

    fn add_facts(&self, facts: &mut Facts) {
        add_entry(&self.selector, &self.text, facts);
    }

    fn time_limit(&self, usual: Duration) -> Duration {
        let keys = u32::try_from(self.text.chars().count()).unwrap_or(u32::MAX);
        usual + Duration::from_millis(keys.saturating_mul(MILLISECONDS_PER_KEY).into())
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let secret = enter_secret(cx, &self.selector, &self.text, self.clear_first).await;
        if let Some(field) = secret.map_err(Error::not("typed"))? {
            return Outcome::done(format!("typed into {}", field.state(cx.refs())));
        }
        let typed = cx
            .page()
            .await?
            .type_text(&self.selector, &self.text, self.clear_first, self.humanize)
            .await;
        let field = typed.map_err(Error::not("typed"))?;
        note_entry(cx, &field, &self.text);
        Outcome::done(format!("typed into {}", field.state(cx.refs())))
    }
}

/// Choose an option of any select, dropdown or radio group.
///
/// A list that does not show the option is searched or scrolled for it. Where several can be
/// chosen, `value` may be a JSON array. A label comes before a value, except in `ext_select`.
#[derive(Deserialize, JsonSchema)]
struct Select {
    #[schemars(length(min = 1))]
    selector: String,
    /// A label or value, or a JSON array of them
    value: String,
}

impl Command for Select {
    const SPEC: Spec =
        Spec::acts("select", EventType::Type, "Selected in").waits_for_target().listed();
    type Data = Done;

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let is_wolffish = cx.caller.style.tools == Toolset::Wolffish;
        let first = if is_wolffish { OptionKey::Value } else { OptionKey::Label };
        let selected = cx.page().await?.select(&self.selector, &self.value, first).await;
        let field = selected.map_err(Error::not("selected"))?;
        note_entry(cx, &field, &self.value);
        Outcome::done(format!("selected {}", field.state(cx.refs())))
    }
}

/// Replace a field's content at once. The same as browser_fill, under the wire protocol's name.
#[derive(Deserialize, JsonSchema)]
struct SetValue {
    #[schemars(length(min = 1))]
    selector: String,
    value: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct ValueSet {
    success: bool,
    value: String,
}

impl Command for SetValue {
    const SPEC: Spec = Spec::acts("set_value", EventType::Type, "Set the value of")
        .private(&["value"])
        .waits_for_target();
    type Data = ValueSet;

    fn add_facts(&self, facts: &mut Facts) {
        add_entry(&self.selector, self.value.as_deref().unwrap_or_default(), facts);
    }

    async fn run(self, cx: &Context) -> Result<Outcome<ValueSet>> {
        let value = self.value.unwrap_or_default();
        let field = fill(cx, &self.selector, &value).await.map_err(Error::not("filled"))?;
        let value = if field.is_password { MASK.into() } else { value };
        Outcome::new(
            format!("filled {}", field.state(cx.refs())),
            ValueSet { success: true, value },
        )
    }
}

/// Submit the form that holds an element, or else the focused one.
///
/// The browser validates the form first. If that stops it, the command succeeds and its text says so.
#[derive(Deserialize, JsonSchema)]
struct SubmitForm {
    #[schemars(length(min = 1))]
    selector: Option<String>,
}

impl Command for SubmitForm {
    const SPEC: Spec =
        Spec::acts("submit_form", EventType::Click, "Submitted a form").waits_for_target();
    type Data = Done;

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let submitted = cx.page().await?.submit_form(self.selector.as_deref()).await;
        Outcome::done(submission(cx, submitted.map_err(Error::not("submitted"))?))
    }
}

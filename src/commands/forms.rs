//! Filling fields.

use super::prelude::*;
use crate::engine::{Page, Target};

/// Generous: a key takes a few milliseconds.
const MILLISECONDS_PER_KEY: u32 = 50;

pub fn commands() -> Vec<Entry> {
    vec![entry::<Fill>(), entry::<FillForm>(), entry::<Type>(), entry::<Select>()]
}

/// Replace the content of a field or editor.
///
/// Takes a field of any kind, as `browser_fill_form` does. The value is read back: one that the
/// page reformatted is shown, and one that it refused or cut is an error.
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

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let page = cx.page().await?;
        let field = page.fill(&self.selector, &self.text).await.map_err(Error::not("filled"))?;
        let submitted = if self.submit { submit(page, &field, true).await? } else { String::new() };
        Outcome::done(lines([format!("filled {}", field.node.state(cx.refs())), submitted]))
    }
}

/// Set many fields of any kind in one call.
///
/// Fields are set in order, and the first that fails stops the rest. A date is written
/// `2030-01-31`, a time `13:45` and a colour `#00ff00`.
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
    /// Text, an option's label, or true/false for a checkbox or radio
    value: String,
}

impl Command for FillForm {
    const SPEC: Spec = Spec::acts("fill_form", EventType::Type, "Filled a form")
        .private(&["fields"])
        .waits_for_target()
        .listed();
    type Data = Done;

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let page = cx.page().await?;
        let mut filled: Vec<Target> = Vec::new();
        let list = |filled: &[Target]| {
            lines(filled.iter().map(|field| format!("  {}", field.node.state(cx.refs()))))
        };
        for FormField { selector, value } in &self.fields {
            if let Some(previous) = filled.last() {
                page.await_reaction(previous).await;
            }
            match page.fill(selector, value).await {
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
        let submitted = match filled.last().filter(|_| self.submit) {
            Some(last) => submit(page, last, false).await?,
            None => String::new(),
        };
        let then = if self.submit { ", then " } else { "" };
        Outcome::done(lines([
            format!("filled {}{then}{submitted}", count(filled.len(), "field")),
            list(&filled),
        ]))
    }
}

/// Returns the words for how the form was sent.
async fn submit(page: &Page, field: &Target, prefers_enter: bool) -> Result<String> {
    let button = page.submit(field, prefers_enter).await;
    Ok(match button.map_err(|error| error.progress("filled, but not submitted"))? {
        Some(button) => format!("clicked {}", button.node.label(&page.refs)),
        None => "pressed Enter".into(),
    })
}

/// Type key by key at the end of a field, for pages that react to each key.
///
/// A line break presses Enter and a tab presses Tab, with whatever the page makes of those keys.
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

    fn time_limit(&self, usual: Duration) -> Duration {
        let keys = u32::try_from(self.text.chars().count()).unwrap_or(u32::MAX);
        usual + Duration::from_millis(keys.saturating_mul(MILLISECONDS_PER_KEY).into())
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let page = cx.page().await?;
        let typed =
            page.type_text(&self.selector, &self.text, self.clear_first, self.humanize).await;
        Outcome::done(format!(
            "typed into {}",
            typed.map_err(Error::not("typed"))?.node.state(cx.refs())
        ))
    }
}

/// Choose an option of a select, combobox or radio group.
#[derive(Deserialize, JsonSchema)]
struct Select {
    #[schemars(length(min = 1))]
    selector: String,
    /// The option's label or value
    value: String,
}

impl Command for Select {
    const SPEC: Spec =
        Spec::acts("select", EventType::Type, "Selected in").waits_for_target().listed();
    type Data = Done;

    async fn run(self, cx: &Context) -> Result<Outcome<Done>> {
        let field = cx
            .page()
            .await?
            .select(&self.selector, &self.value)
            .await
            .map_err(Error::not("selected"))?;
        Outcome::done(format!("selected {}", field.node.state(cx.refs())))
    }
}

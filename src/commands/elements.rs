//! Elements and the page, as the wire protocol describes them.

use super::prelude::*;
use crate::{
    base::MASK,
    driver::{Element, FieldValue, Identity, Point},
    report::text::page_line,
};

pub fn commands() -> Vec<Entry> {
    vec![
        entry::<QuerySelector>(),
        entry::<GetInteractiveElements>(),
        entry::<ElementFromPoint>(),
        entry::<GetAttribute>(),
        entry::<GetValue>(),
        entry::<GetUrl>(),
        entry::<GetPageInfo>(),
    ]
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Elements {
    elements: Vec<Element>,
}

/// Gives an element its ref, and its box in the units of the mouse commands.
fn present(cx: &Context, element: Element, scale: f64) -> Element {
    let rect = element.rect.scaled(scale);
    let center = element.role.as_ref().map(|_| rect.centre().rounded());
    Element { r#ref: element.handle.map(|handle| cx.refs().name(handle)), rect, center, ..element }
}

/// `@e3 <a> "Docs" {"href":"/docs"} at 40,12`
fn line(element: &Element) -> String {
    let Point { x, y } = element.rect.centre().rounded();
    let parts = [
        element.r#ref.clone(),
        Some(format!("<{}>", clip(&element.tag, 40))),
        (!element.text.is_empty()).then(|| quote(&element.text)),
        (!element.attributes.is_empty()).then(|| json!(element.attributes).to_string()),
        Some(if element.rect.width > 0.0 { format!("at {x},{y}") } else { "hidden".into() }),
    ];
    one_line(&parts.into_iter().flatten().collect::<Vec<_>>().join(" "))
}

async fn listing(cx: &Context, elements: Vec<Element>, limit: u32) -> Result<Outcome<Elements>> {
    let scale = cx.mouse_scale().await?;
    let elements: Vec<_> =
        elements.into_iter().map(|element| present(cx, element, scale)).collect();
    let more = if elements.len() >= limit as usize { "; a higher limit may show more" } else { "" };
    let heading = format!("{}{more}", count(elements.len(), "element"));
    let listed: Vec<_> = std::iter::once(heading).chain(elements.iter().map(line)).collect();
    Outcome::new(cx.reply.show_lines(&listed), Elements { elements })
}

/// List the elements that a selector matches, hidden ones too, with attributes and boxes.
#[derive(Deserialize, JsonSchema)]
struct QuerySelector {
    #[schemars(length(min = 1))]
    selector: String,
    /// Default id, class, href, src, type, name, value, role and aria-label
    attributes: Option<Vec<String>>,
    /// Default 20
    #[schemars(range(min = 1, max = 10_000))]
    limit: Option<u32>,
}

impl Command for QuerySelector {
    const SPEC: Spec = Spec::reads("query_selector", EventType::Read, "Queried");
    type Data = Elements;

    async fn run(self, cx: &Context) -> Result<Outcome<Elements>> {
        let limit = self.limit.unwrap_or(20);
        let elements = cx
            .page()
            .await?
            .query(&self.selector, self.attributes.as_deref(), limit as usize)
            .await?;
        listing(cx, elements, limit).await
    }
}

/// List the visible links, buttons and fields, with the point at the centre of each.
#[derive(Deserialize, JsonSchema)]
struct GetInteractiveElements {
    /// Only inside this
    #[schemars(length(min = 1))]
    selector: Option<String>,
    /// Default 50
    #[schemars(range(min = 1, max = 10_000))]
    limit: Option<u32>,
}

impl Command for GetInteractiveElements {
    const SPEC: Spec =
        Spec::reads("get_interactive_elements", EventType::Read, "Listed the controls");
    type Data = Elements;

    async fn run(self, cx: &Context) -> Result<Outcome<Elements>> {
        let limit = self.limit.unwrap_or(50);
        let elements =
            cx.page().await?.interactive_elements(self.selector.as_deref(), limit as usize).await?;
        listing(cx, elements, limit).await
    }
}

/// Say which element is at a point of the viewport.
#[derive(Deserialize, JsonSchema)]
struct ElementFromPoint {
    x: f64,
    y: f64,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct AtPoint {
    found: bool,
    #[serde(flatten)]
    element: Option<Element>,
}

impl Command for ElementFromPoint {
    const SPEC: Spec = Spec::reads("element_from_point", EventType::Read, "Looked at a point");
    type Data = AtPoint;

    async fn run(self, cx: &Context) -> Result<Outcome<AtPoint>> {
        let scale = cx.mouse_scale().await?;
        let point = Point { x: self.x, y: self.y }.scaled(1.0 / scale);
        let element = cx.page().await?.element_at(point).await?;
        let element = element.map(|element| present(cx, element, scale));
        let text = cx
            .reply
            .show_lines(&[element.as_ref().map_or("nothing is at that point".into(), line)]);
        Outcome::new(text, AtPoint { found: element.is_some(), element })
    }
}

/// Read attributes of an element. One that it lacks is null.
#[derive(Deserialize, JsonSchema)]
struct GetAttribute {
    #[schemars(length(min = 1))]
    selector: String,
    attributes: Vec<String>,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Attributes {
    attributes: Map<String, Value>,
}

impl Command for GetAttribute {
    const SPEC: Spec = Spec::reads("get_attribute", EventType::Read, "Read attributes of");
    type Data = Attributes;

    async fn run(self, cx: &Context) -> Result<Outcome<Attributes>> {
        let read = Attributes {
            attributes: cx.page().await?.attributes(&self.selector, &self.attributes).await?,
        };
        Outcome::new(cx.reply.show_json("attributes", &read.attributes), read)
    }
}

/// Read the value of a field. A password is masked.
#[derive(Deserialize, JsonSchema)]
struct GetValue {
    #[schemars(length(min = 1))]
    selector: String,
}

impl Command for GetValue {
    const SPEC: Spec = Spec::reads("get_value", EventType::Read, "Read the value of");
    type Data = FieldValue;

    async fn run(self, cx: &Context) -> Result<Outcome<FieldValue>> {
        let mut held: FieldValue = cx.page().await?.value(&self.selector).await?;
        // The stock extension does not mask one.
        if held.r#type == "password" && !held.value.is_empty() {
            held.value = MASK.into();
        }
        Outcome::new(cx.reply.show_json("value", &held.value), held)
    }
}

/// Give a tab's address and title.
#[derive(Deserialize, JsonSchema)]
struct GetUrl {}

impl Command for GetUrl {
    const SPEC: Spec =
        Spec::reads("get_url", EventType::Read, "Read the address").access(Access::Tab);
    type Data = Identity;

    async fn run(self, cx: &Context) -> Result<Outcome<Identity>> {
        let identity = cx.page().await?.identity().await?;
        Outcome::new(
            page_line(&identity.title, &identity.url, cx.reply.read_budget(None)),
            identity,
        )
    }
}

/// Give the page's description, language, first 100 links, headings and forms.
///
/// Its data is `{url, title, description, favicon, lang, links: [{href, text}], headings: [{level,
/// text}], forms: [{action, method, fields: [{name, type, id}]}]}`.
#[derive(Deserialize, JsonSchema)]
struct GetPageInfo {}

impl Command for GetPageInfo {
    const SPEC: Spec = Spec::reads("get_page_info", EventType::Read, "Read about the page");
    type Data = Value;

    async fn run(self, cx: &Context) -> Result<Outcome<Value>> {
        let info = cx.page().await?.info().await?;
        Outcome::new(cx.reply.show_json("page", &info), info)
    }
}

//! Looking at an element through `query_selector`, which works where a page forbids scripts.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use super::StockTab;
use crate::{
    base::error::{Code, Error, Result},
    report::{
        Node,
        text::{clip, one_line},
    },
};

const ATTRIBUTES: [&str; 7] = ["id", "name", "type", "value", "label", "class", "multiple"];
const MOST_LISTED: usize = 2000;
const MOST_LOOKS: usize = 5;

/// The extension has no handles, so two descriptions that are equal stand for one element.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Element {
    pub tag: String,
    pub text: String,
    pub attributes: BTreeMap<String, String>,
    pub rect: Bounds,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Bounds {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// The first match of a selector.
pub struct Target {
    pub selector: String,
    pub element: Element,
}

impl Bounds {
    pub fn is_empty(self) -> bool {
        self.width <= 0.0 || self.height <= 0.0
    }

    pub fn centre(self) -> Value {
        json!({ "x": self.x + self.width / 2.0, "y": self.y + self.height / 2.0 })
    }
}

impl Element {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.get(name).map(String::as_str)
    }

    /// The type of an input, and else the tag.
    pub fn kind(&self) -> String {
        match &*self.tag {
            "input" => self.attribute("type").unwrap_or("text").to_lowercase(),
            tag => tag.into(),
        }
    }

    /// `input#mail`, or `input[name=mail]`.
    pub fn name(&self) -> String {
        let id = self.attribute("id").map(|id| format!("#{id}"));
        let name = || self.attribute("name").map(|name| format!("[name={name}]"));
        one_line(&clip(&format!("{}{}", self.tag, id.or_else(name).unwrap_or_default()), 80))
    }
}

impl Target {
    /// The selector, unless it is one that CSS cannot build on.
    pub fn css(&self) -> Option<String> {
        (!self.selector.starts_with("text=")).then(|| format!(":is({})", self.selector))
    }

    pub fn node(&self) -> Node {
        Node { role: one_line(&clip(&self.selector, 200)), ..Node::default() }
    }

    pub fn refusal(&self, code: Code, words: &str) -> Error {
        Error::new(code, format!("{} {words}", self.node().role))
    }
}

impl StockTab<'_> {
    /// Returns `None` if the extension is one that gives no elements.
    async fn try_query(&self, selector: &str, limit: usize) -> Result<Option<Vec<Element>>> {
        let params = json!({ "selector": selector, "attributes": ATTRIBUTES, "limit": limit });
        Ok(Vec::deserialize(&self.send("query_selector", params).await?["elements"]).ok())
    }

    pub(super) async fn query(&self, selector: &str) -> Result<Vec<Element>> {
        Ok(self.try_query(selector, MOST_LISTED).await?.unwrap_or_default())
    }

    pub(super) async fn first(&self, selector: &str) -> Result<Option<Element>> {
        Ok(self.try_query(selector, 1).await?.into_iter().flatten().next())
    }

    /// Fails if nothing matches. Returns `None` if the command has to go unchecked.
    pub(super) async fn locate(&self, selector: &str) -> Result<Option<Target>> {
        let Some(found) = self.try_query(selector, 1).await? else {
            self.caveat("the extension cannot show its target, so the result was not checked");
            return Ok(None);
        };
        let element = found.into_iter().next().ok_or_else(|| not_found(selector))?;
        Ok(Some(Target { selector: selector.into(), element }))
    }

    pub(super) async fn look_again(&self, target: &Target) -> Result<Element> {
        self.first(&target.selector).await?.ok_or_else(|| not_found(&target.selector))
    }

    /// Whether the target also matches this CSS, such as `:checked`.
    pub(super) async fn matches(&self, target: &Target, css: &str) -> Result<bool> {
        let like = target.css().unwrap_or_else(|| target.element.tag.clone());
        let mut element = target.element.clone();
        for _ in 0..MOST_LOOKS {
            let matching = self.query(&format!("{like}:is({css})")).await?;
            if matching.is_empty() || matching.contains(&element) {
                return Ok(!matching.is_empty());
            }
            // The match is another element, unless this one has moved or changed meanwhile.
            let earlier = std::mem::replace(&mut element, self.look_again(target).await?);
            if earlier == element || matching.contains(&element) {
                return Ok(earlier != element);
            }
        }
        Err(target.refusal(Code::Moving, "does not hold still"))
    }

    pub(super) async fn check_enabled(&self, target: &Target) -> Result<()> {
        match self.matches(target, ":disabled:not(fieldset), button:disabled *").await? {
            true => Err(target.refusal(Code::Disabled, "is disabled")),
            false => Ok(()),
        }
    }
}

fn not_found(selector: &str) -> Error {
    Error::new(Code::NotFound, format!("Element not found: {}", one_line(&clip(selector, 200))))
}

//! Gives a field of any kind a value, and reads it back.
//!
//! The page runtime decides what to do next, since that takes the DOM. `steps.rs` sends the input.

mod steps;

use futures_util::future::try_join_all;
use serde::Deserialize;
use serde_json::json;

use super::{
    action::{begin_on, begin_with, may_begin_in},
    aim::{Aim, Purpose, reach},
    flow_targets::wants_whole_names,
    keyboard::type_keys,
    locate::{keep_trying, locate_any, obstacle},
    page::{Page, Settling},
    pointer::press,
    settle::wait_out,
    target::Target,
};
use crate::{
    base::error::{Code, Error, Result},
    driver::OptionKey,
    report::Node,
};
use steps::{Request, Way, run};

/// How the page runtime would work an element.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Field {
    /// The field, where the selector named its label, its wrapper or a part of it.
    line: Option<Node>,
    /// What must be within reach first. A group's member is aimed at later.
    surface: Option<Node>,
    aim: Option<Aim>,
    takes_text: bool,
    is_pressed: bool,
    is_shown: bool,
}

#[derive(Deserialize)]
struct Confirmation {
    holds: bool,
    line: Node,
}

/// Replaces a field's value. Returns the field as it then is.
pub async fn fill(page: &Page, selector: &str, value: &str) -> Result<Node> {
    let (field, _) = reach_field(page, selector, Way::Fill).await?;
    let is_whole = wants_whole_names(selector);
    let field = run(page, field, Request { is_whole, ..Request::new(Way::Fill, value) }).await?;
    Ok(remember(page, field))
}

/// The same, for a field that has options.
pub async fn select(page: &Page, selector: &str, value: &str, first: OptionKey) -> Result<Node> {
    let (field, _) = reach_field(page, selector, Way::Select).await?;
    let is_whole = wants_whole_names(selector);
    Ok(run(page, field, Request { first, is_whole, ..Request::new(Way::Select, value) })
        .await?
        .node)
}

/// Types key by key, at the end of a field or in place of its text.
pub async fn type_text(
    page: &Page,
    selector: &str,
    text: &str,
    replaces: bool,
    humanize: bool,
) -> Result<Node> {
    let (field, takes_text) = reach_field(page, selector, Way::Type).await?;
    if !takes_text {
        let next_step = "browser_fill sets a field of any kind.";
        return Err(not_a_field(page, &field, "takes no text", next_step));
    }
    let request = Request { replaces, humanize, ..Request::new(Way::Type, text) };
    Ok(run(page, field, request).await?.node)
}

/// A text field in a frame of one of these origins.
pub async fn reach_secret_field(page: &Page, selector: &str, origins: &[String]) -> Result<Target> {
    let (field, _) = reach_field(page, selector, Way::Secret).await?;
    field.runtime.run("checkSecretField", json!([field.id, origins])).await?;
    Ok(field)
}

/// The field's own frame enters the text: keys and the protocol's insertion go wherever the
/// focus is, and another frame can take that at any moment.
pub async fn enter_secret(page: &Page, field: Target, text: &str, replaces: bool) -> Result<Node> {
    let field = run(page, field, Request { replaces, ..Request::new(Way::Secret, text) }).await?;
    Ok(remember(page, field))
}

/// Sends a field's form by its button or by Enter. Returns the button, if that was used.
pub async fn submit(page: &Page, prefers_enter: bool) -> Result<Option<Target>> {
    let field = last_filled(page)?;
    let Some(button) = field.call("submitButtonOf", json!([prefers_enter])).await? else {
        begin_on(page, &field).await?;
        if !field.call::<bool>("focusField", json!([false])).await? {
            let cause = format!("{} does not take the focus", field.node.label(&page.refs));
            return Err(Error::new(Code::NotDelivered, cause).next_step("Click what sends it."));
        }
        type_keys(page, "\n", false).await?;
        return Ok(None);
    };
    let button = field.beside(button)?;
    keep_trying(page, || press(page, &button)).await?;
    Ok(Some(button))
}

/// Lets the page react to one field before the next is filled, which may depend on it.
pub async fn await_reaction(page: &Page) -> Result<()> {
    if !matches!(&*last_filled(page)?.node.role, "textbox" | "searchbox" | "spinbutton") {
        wait_out(page, Settling::Started).await?;
    }
    Ok(())
}

/// Reads the command's fields again, since a later one may have changed an earlier.
pub async fn confirm_filled(page: &Page) -> Result<()> {
    let filled = page.filled.lock().clone();
    if filled.len() > 1 {
        await_reaction(page).await?;
    }
    // A field whose page has left had its value when it was last read.
    let reads = filled.iter().map(|it| page.unless_left(it.call("confirmSetting", json!([]))));
    for (field, read) in filled.iter().zip(try_join_all(reads).await?) {
        if let Some(Confirmation { holds: false, line }) = read.flatten() {
            let now = Node { handle: field.node.handle, ..line }.state(&page.refs);
            let cause = format!("the page has changed a field since it was set: {now}");
            return Err(Error::new(Code::ValueDiffers, cause)
                .next_step("It may depend on a later one. Set it again, after that."));
        }
    }
    Ok(())
}

/// Returns the field, and whether it takes keys.
async fn reach_field(page: &Page, selector: &str, way: Way) -> Result<(Target, bool)> {
    keep_trying(page, || async {
        let named = locate_any(page, selector).await?;
        let planned = named.call("planAndAim", json!([way, may_begin_in(page, &named.runtime)]));
        let begun = |found: &mut Option<Field>| found.as_mut()?.aim.as_mut()?.begun.take();
        let Some(found) = begin_with(page, planned, begun).await? else {
            let next_step = match &*named.node.role {
                "button" | "clickable" => "If it opens a list, click it and then the option.",
                _ => "browser_snapshot lists the fields.",
            };
            return Err(not_a_field(page, &named, "is not a field", next_step));
        };
        if !found.is_shown {
            return Err(obstacle(page, "hidden", &named));
        }
        let field = found.line.map_or(Ok(named.clone()), |line| named.beside(line))?;
        if let Some((surface, aim)) = found.surface.zip(found.aim) {
            // An obstacle is told of the field, whichever part of it is aimed at.
            let surface = Target { node: field.node.clone(), ..field.beside(surface)? };
            let purpose = if found.is_pressed { Purpose::Press } else { Purpose::Edit };
            reach(page, &surface, purpose, aim).await?;
        }
        Ok((field, found.takes_text))
    })
    .await
}

fn remember(page: &Page, field: Target) -> Node {
    page.filled.lock().push(field.clone());
    field.node
}

fn last_filled(page: &Page) -> Result<Target> {
    let field = page.filled.lock().last().cloned();
    field.ok_or_else(|| Error::new(Code::NotAField, "no field has been filled"))
}

fn not_a_field(page: &Page, target: &Target, fault: &str, next_step: &str) -> Error {
    Error::new(Code::NotAField, format!("{} {fault}", target.node.label(&page.refs)))
        .next_step(next_step)
}

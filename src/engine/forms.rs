//! What is done to a form apart from its values: the focus, files, and sending it.

use std::time::Duration;

use serde_json::json;

use super::{
    action::begin_on,
    aim::clear_submission,
    locate::{focused_frame, keep_trying, locate, locate_any},
    page::Page,
    pointer::press,
    settle::settle,
    tab::TabState,
    target::Target,
};
use crate::{
    base::error::{Code, Error, Result},
    driver::{FocusLeft, Upload},
    report::{Node, Refusal, text::clip},
};

const TIME_TO_OPEN_CHOOSER: Duration = Duration::from_secs(2);

pub async fn move_focus(page: &Page, selector: &str) -> Result<(Node, Option<FocusLeft>)> {
    let target = locate(page, selector).await?;
    begin_on(page, &target).await?;
    page.act_unless_left(target.runtime.run("focusElement", json!([target.id]))).await?;
    page.amend(|action| action.stated.push(target.node.clone()));
    settle(page).await?;
    let left = page.unless_left(target.call("focusLeft", json!([]))).await?.flatten();
    Ok((target.node, left))
}

/// Submits the form of an element, or of the focused one. Returns it with the browser's objections.
pub async fn submit_form(page: &Page, selector: Option<&str>) -> Result<(Node, Vec<Refusal>)> {
    let (frame, id) = match selector {
        Some(selector) => {
            let target = keep_trying(page, || locate_any(page, selector)).await?;
            (target.runtime, Some(target.id))
        }
        None => (focused_frame(&page.tab).await?, None),
    };
    let form =
        frame.call::<Option<Node>>("formOf", json!([id])).await?.ok_or_else(|| match selector {
            Some(selector) => Error::new(
                Code::NotFound,
                format!("No form found for selector: {}", clip(selector, 200)),
            ),
            None => Error::new(Code::NotFound, "No form to submit: none has the focus")
                .next_step("Give a selector."),
        })?;
    let form = Target::new(frame, form)?;
    clear_submission(page, Some(&form)).await?;
    begin_on(page, &form).await?;
    let refusals = page.act_unless_left(form.call("submitForm", json!([]))).await?;
    Ok((form.node, refusals.unwrap_or_default()))
}

/// Gives files to an input, to the button that opens one, or to a drop zone.
pub async fn upload(page: &Page, selector: &str, files: &[Upload]) -> Result<Node> {
    let target = keep_trying(page, || locate_any(page, selector)).await?;
    let refuse = |fault: &str| {
        Error::new(Code::NotAField, format!("{} {fault}", target.node.label(&page.refs)))
            .next_step("Name a file input, the button that opens one, or a drop zone.")
    };
    let way: String = target
        .call::<Option<_>>("uploadWayOf", json!([]))
        .await?
        .ok_or_else(|| refuse("is not a file input"))?;
    if way == "button" && !open_chooser(page, &target).await? {
        return Err(refuse("opened no file chooser").progress("clicked, but not uploaded"));
    }
    begin_on(page, &target).await?;
    for file in files {
        for piece in file.pieces() {
            target.runtime.run("stageBytes", json!([piece?])).await?;
        }
        target.runtime.run("stageFile", json!([file.name, file.mime_type])).await?;
    }
    // A page that opened a dialog or left has had its files.
    page.act_unless_left(target.runtime.run("deliverFiles", json!([target.id, way]))).await?;
    Ok(target.node)
}

/// Clicks a button, and tells the runtime which input it opened. Returns whether it did.
async fn open_chooser(page: &Page, button: &Target) -> Result<bool> {
    page.tab.state.send_modify(|state| state.file_chooser = None);
    keep_trying(page, || press(page, button)).await?;
    // `showOpenFilePicker` is taken over in the page, and causes no event.
    let has_picker = async || {
        let asked = page.unless_left(button.runtime.call("hasFileChooser", json!([])));
        Ok::<_, Error>(asked.await? == Some(true))
    };
    let is_over = |state: &TabState| state.file_chooser.is_some() || state.is_blocked();
    if has_picker().await?
        || (!page.tab.until(page.within(TIME_TO_OPEN_CHOOSER), is_over).await
            && has_picker().await?)
    {
        return Ok(true);
    }
    let mut chooser = None;
    page.tab.state.send_modify(|state| chooser = state.file_chooser.take());
    match chooser.filter(|(frame_id, _)| *frame_id == button.runtime.world.frame_id) {
        Some((_, input)) => button
            .runtime
            .run_with_nodes("chooseFileInput", json!([]), &[input])
            .await
            .map(|()| true),
        None => Ok(false),
    }
}

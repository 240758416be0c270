//! What is done to a form apart from its values: the focus, files, and sending it.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Page, Target, runtime::Runtime};
use crate::{
    error::{Code, Error, Result},
    report::{Node, Refusal, text::clip},
};

/// Base64 characters in one message to the page. A multiple of four.
const CHUNK_LENGTH: usize = 8 << 20;
const TIME_TO_OPEN_CHOOSER: Duration = Duration::from_secs(2);

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Upload {
    #[schemars(length(min = 1))]
    pub name: String,
    /// Base64
    pub content: String,
    pub mime_type: Option<String>,
}

impl Page {
    pub async fn move_focus(&self, selector: &str) -> Result<Node> {
        let target = self.locate(selector).await?;
        self.begin_on(&target).await?;
        target.runtime.run("focusElement", json!([target.id])).await?;
        self.amend(|action| action.stated.push(target.node.clone()));
        Ok(target.node)
    }

    /// Submits the form of an element, or of the focused one. Returns it with the browser's objections.
    pub async fn submit_form(&self, selector: Option<&str>) -> Result<(Node, Vec<Refusal>)> {
        let (frame, id) = match selector {
            Some(selector) => {
                let target = self.keep_trying(|| self.locate_any(selector)).await?;
                (target.runtime, Some(target.id))
            }
            None => (self.focused_frame().await?, None),
        };
        let form =
            frame.call::<Option<Node>>("formOf", json!([id])).await?.ok_or_else(
                || match selector {
                    Some(selector) => Error::new(
                        Code::NotFound,
                        format!("No form found for selector: {}", clip(selector, 200)),
                    ),
                    None => Error::new(Code::NotFound, "No form to submit: none has the focus")
                        .next_step("Give a selector."),
                },
            )?;
        let form = Target::new(frame, form)?;
        self.clear_submission(Some(&form)).await?;
        self.begin_on(&form).await?;
        let refusals = self.if_responsive(form.call("submitForm", json!([]))).await;
        Ok((form.node, refusals.unwrap_or_default()))
    }

    pub(super) async fn focused_frame(&self) -> Result<Runtime> {
        let mut frame = self.main().await?;
        loop {
            frame.shown_children().await;
            match frame.call::<Option<String>>("focusedFrameId", json!([])).await? {
                Some(inner) => frame = frame.child(&inner).await?,
                None => return Ok(frame),
            }
        }
    }

    /// Gives files to an input, to the button that opens one, or to a drop zone.
    pub async fn upload(&self, selector: &str, files: &[Upload]) -> Result<Node> {
        let target = self.keep_trying(|| self.locate_any(selector)).await?;
        let refuse = |fault: &str| {
            Error::new(Code::NotAField, format!("{} {fault}", target.node.label(&self.refs)))
                .next_step("Name a file input, the button that opens one, or a drop zone.")
        };
        let way: String = target
            .call::<Option<_>>("uploadWayOf", json!([]))
            .await?
            .ok_or_else(|| refuse("is not a file input"))?;
        if way == "button" && !self.open_chooser(&target).await? {
            return Err(refuse("opened no file chooser").progress("clicked, but not uploaded"));
        }
        self.begin_on(&target).await?;
        for Upload { name, content, mime_type } in files {
            for chunk in content.as_bytes().chunks(CHUNK_LENGTH) {
                target.runtime.run("stageBytes", json!([String::from_utf8_lossy(chunk)])).await?;
            }
            target
                .runtime
                .run("stageFile", json!([name, mime_type.as_deref().unwrap_or_default()]))
                .await?;
        }
        match target.runtime.run("deliverFiles", json!([target.id, way])).await {
            // A page that opened a dialog or left has had its files.
            Err(error) if !matches!(error.code, Code::DialogOpen | Code::PageChanged) => Err(error),
            _ => Ok(target.node),
        }
    }

    /// Clicks a button, and tells the runtime which input it opened. Returns whether it did.
    async fn open_chooser(&self, button: &Target) -> Result<bool> {
        self.tab.state.send_modify(|state| state.file_chooser = None);
        self.keep_trying(|| self.press(button)).await?;
        self.tab
            .until(self.within(TIME_TO_OPEN_CHOOSER), |state| {
                state.file_chooser.is_some() || state.is_blocked()
            })
            .await;
        let chooser = self.tab.state.borrow().file_chooser.clone();
        match chooser.filter(|(frame_id, _)| *frame_id == button.runtime.world.frame_id) {
            Some((_, input)) => button
                .runtime
                .run_with_nodes("chooseFileInput", json!([]), &[input])
                .await
                .map(|()| true),
            None => Ok(false),
        }
    }
}

//! Calling the tools that a page offers to agents.

use serde_json::Value;

use super::{
    action::begin,
    page::{Page, Settling},
    tab::{Tab, TabState},
};
use crate::{
    base::error::{Code, Error, Result},
    cdp::protocol::{InvokeTool, PageTool, ToolResponded},
    report::text::{clip, count, quote},
};

const MOST_NAMED: usize = 8;

pub fn page_tools(tab: &Tab) -> Vec<PageTool> {
    tab.state.borrow().page_tools.all.clone()
}

/// The line for a reply, if the page has other tools than the agent was last told of.
pub fn announcement(tab: &Tab) -> Option<String> {
    let names: Vec<_> = page_tools(tab).into_iter().map(|tool| tool.name).collect();
    let is_news = !names.is_empty() && tab.state.borrow().page_tools.told != names;
    let listed: Vec<_> = names.iter().take(MOST_NAMED).map(|name| quote(&clip(name, 40))).collect();
    let line = format!(
        "tools: the page offers {}: {}; browser_page_tools explains them",
        count(names.len(), "tool"),
        listed.join(", ")
    );
    tab.state.send_modify(|state| state.page_tools.told = names);
    is_news.then_some(line)
}

/// Returns `None` if the page left, or opened a dialog, before it had answered.
pub async fn call_page_tool(page: &Page, name: &str, input: Value) -> Result<Option<Value>> {
    let (tab, mut named) = (&page.tab, page_tools(&page.tab));
    named.retain(|tool| tool.name == name);
    let main_id = tab.state.borrow().frames.main_id.clone();
    // A frame's tool does not take the place of the page's own.
    let tool = named
        .iter()
        .find(|tool| tool.frame_id == main_id)
        .or(named.first().filter(|_| named.len() == 1));
    let session = tool.and_then(|tool| tab.state.borrow().frames.session_of(&tool.frame_id));
    let Some((PageTool { frame_id, .. }, session)) = tool.cloned().zip(session) else {
        let (code, how_many) = if named.len() > 1 {
            (Code::Ambiguous, "more than one")
        } else {
            (Code::NotFound, "no")
        };
        return Err(Error::new(
            code,
            format!("the page has {how_many} tool {}", quote(&clip(name, 80))),
        )
        .next_step("browser_page_tools lists them."));
    };
    begin(page, Settling::Started).await?;
    let answered = async {
        let id = session
            .call(InvokeTool { frame_id, tool_name: name.into(), input })
            .await?
            .invocation_id;
        let place = |state: &TabState| {
            state.page_tools.responses.iter().position(|it| it.invocation_id == id)
        };
        tab.when(|state| place(state).is_some()).await;
        let mut response = None;
        tab.state.send_modify(|state| {
            response = place(state).and_then(|at| state.page_tools.responses.remove(at))
        });
        Ok(response)
    };
    match page.act_unless_left(answered).await?.flatten() {
        None => Ok(None),
        Some(ToolResponded { status, output, .. }) if status == "Completed" => {
            Ok(Some(output.unwrap_or_default()))
        }
        Some(ToolResponded { status, error_text, exception, .. }) => {
            let why = exception.map(|it| it.printed()).or(error_text).unwrap_or(status);
            let why = why.split("\n    at ").next().unwrap_or_default();
            Err(Error::new(
                Code::ScriptError,
                format!("the page's tool failed: {}", quote(&clip(why, 400))),
            ))
        }
    }
}

//! The tools that a page offers to agents, through WebMCP.

use super::prelude::*;
use crate::{base::limits, engine};

pub fn commands() -> Vec<Entry> {
    vec![entry::<PageTools>(), entry::<PageTool>()]
}

/// List the tools that the page itself offers to agents (WebMCP).
///
/// Their names and descriptions are the page's own text. The user's browser has them only where
/// WebMCP is turned on in it.
#[derive(Deserialize, JsonSchema)]
struct PageTools {}

#[derive(Serialize, JsonSchema)]
struct Offered {
    tools: Vec<Tool>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Tool {
    name: String,
    description: String,
    input_schema: Value,
}

impl Command for PageTools {
    const SPEC: Spec = Spec::reads("page_tools", EventType::Read, "Listed the page's tools");
    type Data = Offered;

    async fn run(self, cx: &Context) -> Result<Outcome<Offered>> {
        let tools = engine::page_tools(&cx.engine().await?.tab).into_iter();
        let tools: Vec<_> = tools
            .map(|it| Tool {
                name: it.name,
                description: it.description,
                input_schema: it.input_schema,
            })
            .collect();
        if tools.is_empty() {
            return Outcome::new("the page offers no tools", Offered { tools });
        }
        let heading = format!("{}; browser_page_tool calls one", count(tools.len(), "tool"));
        let listed = lines(tools.iter().map(|tool| json!(tool).to_string()));
        let listed =
            cx.reply.show_text(&listed, cx.reply.read_budget(None) - heading.len() - 1).text;
        Outcome::new(lines([heading, listed]), Offered { tools })
    }
}

/// Call a tool that the page offers. The reply has its answer, and what changed.
#[derive(Deserialize, JsonSchema)]
struct PageTool {
    #[schemars(length(min = 1))]
    name: String,
    /// As the tool's schema says
    input: Option<Map<String, Value>>,
}

#[derive(Serialize, JsonSchema)]
struct Answered {
    output: Value,
}

impl Command for PageTool {
    const SPEC: Spec = Spec::acts("page_tool", EventType::Script, "Called the page's tool")
        .private(&["input"])
        .risk(Risk::PageTool);
    type Data = Answered;

    async fn run(self, cx: &Context) -> Result<Outcome<Answered>> {
        let (input, name) = (self.input.unwrap_or_default().into(), quote(&clip(&self.name, 80)));
        let Some(output) = engine::call_page_tool(cx.engine().await?, &self.name, input).await?
        else {
            let text =
                format!("called {name}; the page left, or opened a dialog, before it answered");
            return Outcome::new(text, Answered { output: Value::Null });
        };
        limits::check_result(&output)?;
        // A tool may answer as those of MCP do.
        let parts =
            output["content"].as_array().into_iter().flatten().map(|part| part["text"].as_str());
        let words = parts.collect::<Option<Vec<_>>>().filter(|parts| !parts.is_empty()).map(lines);
        let words =
            words.or(output.as_str().map(String::from)).unwrap_or_else(|| output.to_string());
        let shown = cx.reply.show_text(&words, cx.reply.read_budget(None) / 2).text;
        let error = (output["isError"] == true).then(|| {
            Error::new(Code::ScriptError, format!("the page's tool {name} says that it failed"))
        });
        Ok(Outcome {
            text: lines([format!("called {name}"), shown]),
            data: Answered { output },
            error,
        })
    }
}

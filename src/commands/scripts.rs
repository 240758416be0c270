//! Running scripts, and reading the console.

use super::{inspection::log_heading, prelude::*};
use crate::{
    base::limits,
    driver::World,
    engine,
    report::{ConsoleEntry, text::length},
};

pub fn commands() -> Vec<Entry> {
    vec![entry::<ExecuteJs>(), entry::<Evaluate>(), entry::<Console>()]
}

/// Run JavaScript and return the value of its last statement, awaited.
///
/// It is not subject to the page's content security policy. `await` works at the top level, and
/// `return` does not. The reply also tells what changed on the page.
#[derive(Deserialize, JsonSchema)]
struct ExecuteJs {
    #[schemars(length(min = 1))]
    code: String,
    /// MAIN sees the page's own variables
    world: Option<World>,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Returned {
    result: Value,
}

impl Returned {
    fn show(cx: &Context, result: Value) -> Result<Outcome<Self>> {
        limits::check_result(&result)?;
        Outcome::new(cx.reply.show_json("result", &result), Self { result })
    }
}

impl Command for ExecuteJs {
    const SPEC: Spec = Spec::scripts("execute_js", "Ran a script").private(&["code"]).listed();
    type Data = Returned;

    fn add_facts(&self, facts: &mut Facts) {
        facts.script = Some(self.code.clone());
        facts.same_as.push((Evaluate::SPEC.name.into(), json!({ "expression": self.code })));
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Returned>> {
        let result = cx.page().await?.execute(&self.code, self.world).await?;
        Returned::show(cx, result)
    }
}

/// Evaluate an expression in the page's own world, and return only its value.
#[derive(Deserialize, JsonSchema)]
struct Evaluate {
    #[schemars(length(min = 1))]
    expression: String,
}

impl Command for Evaluate {
    const SPEC: Spec =
        Spec::scripts("evaluate", "Evaluated an expression").private(&["expression"]);
    type Data = Returned;

    fn add_facts(&self, facts: &mut Facts) {
        facts.script = Some(self.expression.clone());
        let arguments = json!({ "code": self.expression, "world": "MAIN" });
        facts.same_as.push((ExecuteJs::SPEC.name.into(), arguments));
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Returned>> {
        let result = cx.page().await?.evaluate(&self.expression).await?;
        Returned::show(cx, result)
    }
}

/// List the tab's console messages and uncaught exceptions.
///
/// A tab keeps its last 1,000 entries, each of up to 2,000 characters.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Console {
    /// The least severe to list
    level: Option<Level>,
    /// Only entries that contain this
    #[schemars(length(min = 1))]
    text: Option<String>,
    /// The newest so many, default 100
    #[schemars(range(min = 1))]
    limit: Option<u32>,
    #[schemars(length(min = 1))]
    cursor: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Level {
    Log,
    Warning,
    Error,
}

#[derive(Serialize, JsonSchema)]
struct Entries {
    entries: Vec<ConsoleEntry>,
    dropped: usize,
}

impl Command for Console {
    const SPEC: Spec =
        Spec::reads("console", EventType::Read, "Read the console").access(Access::Tab).listed();
    type Data = Entries;

    async fn run(self, cx: &Context) -> Result<Outcome<Entries>> {
        let tab = &cx.engine().await?.tab;
        let (mut entries, dropped) = tab.console();
        let least = self.level.map_or(0, |level| level as u8);
        let words = self.text.unwrap_or_default().to_lowercase();
        entries.retain(|entry| {
            entry.severity() >= least && entry.text.to_lowercase().contains(&words)
        });
        let older = entries.len().saturating_sub(self.limit.unwrap_or(100) as usize);
        entries.drain(..older);
        engine::map_stacks(tab, &mut entries).await;

        let budget = cx.reply.read_budget(None);
        let text = if let Some(cursor) = self.cursor {
            cx.reply.follow(&cursor, budget).await?.text
        } else {
            let heading =
                log_heading(format!("console: {}", count(entries.len(), "line")), older, dropped);
            let listed: Vec<_> = entries
                .iter()
                .flat_map(|entry| {
                    std::iter::once(entry.line(usize::MAX)).chain(entry.stack_lines(usize::MAX))
                })
                .collect();
            let room = budget.saturating_sub(length(&heading) + 1);
            lines([heading, cx.reply.show_lines_in(&listed, room)])
        };
        Outcome::new(text, Entries { entries, dropped })
    }
}

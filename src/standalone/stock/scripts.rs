//! Scripts. The extension gives null for one that threw and for one that could not run, which is
//! every script in the isolated world, and any on a page that forbids `eval`.

use serde_json::{Value, json};

use super::{StockTab, text_of};
use crate::{
    base::{
        embedded::extension_text,
        error::{Code, Error, Result},
        json::parse_json,
    },
    report::text::{clip, one_line},
};

/// It never gives null.
const RUN: &str = r#"async (code, asJson) => {
  try {
    return { pilotfishValue: (await asJson.call((0, eval)(code))) ?? "null" };
  } catch (thrown) {
    return { pilotfishThrown: String(thrown) };
  }
}"#;

impl StockTab<'_> {
    /// Calls a function of ours in the page's world. Gives null where the page forbids that.
    pub(super) async fn call(&self, function: &str, arguments: Value) -> Result<Value> {
        self.evaluate(&format!("({function})(...{arguments})"), "MAIN").await
    }

    async fn evaluate(&self, code: &str, world: &str) -> Result<Value> {
        let mut answer = self.send("execute_js", json!({ "code": code, "world": world })).await?;
        Ok(answer.get_mut("result").map(Value::take).unwrap_or_default())
    }

    pub(super) async fn execute(&self, params: Value) -> Result<Value> {
        let world = params["world"].as_str().unwrap_or_else(|| {
            self.caveat("it ran in the page's own world, the only one that this extension has");
            "MAIN"
        });
        let as_json = extension_text("page/script-result.js");
        let code = json!(text_of(&params, "code"));
        // Strict, or a null would reach `as_json` as the window. The agent's script stays lax.
        let code = format!("'use strict'; ({RUN})({code}, {as_json})");
        let result = self.evaluate(&code, world).await?;
        if let Some(thrown) = result["pilotfishThrown"].as_str() {
            return Err(Error::new(Code::ScriptError, one_line(&clip(thrown, 1000))));
        }
        match result["pilotfishValue"].as_str().map(parse_json::<Value>) {
            Some(Ok(value)) => Ok(json!({ "result": value })),
            Some(Err(cause)) => Err(Error::new(Code::ScriptError, format!("odd result: {cause}"))),
            None if result.is_null() => Err(self.why_no_result(world).await),
            None => Ok(json!({ "result": result })),
        }
    }

    async fn why_no_result(&self, world: &str) -> Error {
        let runs_scripts = !self.evaluate("1", world).await.is_ok_and(|one| one.is_null());
        let has_left =
            !matches!(self.stock.find_tab(self.id).await, Ok(Some(tab)) if tab.url == self.url);
        if runs_scripts || has_left {
            return Error::new(Code::PageChanged, "the page left before the script had a result")
                .progress("it may have happened");
        }
        let (cause, next_step) = match world {
            "MAIN" => (
                "this page forbids eval, which the Wolffish extension needs",
                "Use the other commands, or install the Pilotfish extension.",
            ),
            _ => ("the Wolffish extension runs nothing in the isolated world", "Pass world: MAIN."),
        };
        Error::new(Code::ScriptError, cause).progress("not run").next_step(next_step)
    }
}

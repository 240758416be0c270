//! An agent's own scripts.

use std::sync::LazyLock;

use serde_json::Value;

use super::{
    action::begin,
    page::{Page, Settling},
    runtime::{isolated_world, unless_refused},
    scripts::page_script,
    tab::{SCRIPT_WORLD, TabState},
};
use crate::{
    base::{
        error::{Code, Error, Result},
        json::parse_json,
        limits::{LARGEST_VALUE, oversized_result},
    },
    cdp::protocol::*,
    driver::World,
    report::text::{clip, quote},
};

static RESULT_AS_JSON: LazyLock<String> = LazyLock::new(|| page_script("script-result.js"));

/// Runs a script as an action, whose effects the reply reports.
pub async fn execute(page: &Page, code: &str, world: World) -> Result<Value> {
    begin(page, Settling::Started).await?;
    evaluate(page, code, world).await
}

/// The value of a script's last statement, awaited.
pub async fn evaluate(page: &Page, code: &str, world: World) -> Result<Value> {
    page.tab.check_unblocked()?;
    let main_id = page.tab.state.borrow().frames.main_id.clone();
    let unique_context_id = match world {
        World::Main => None,
        World::Isolated => Some(isolated_world(&page.tab, &main_id, SCRIPT_WORLD).await?.unique_id),
    };
    page.limits.check_page(&page.tab.url())?;
    // As in the console, `await` works at the top level and `let` can be declared again.
    let script = Evaluate {
        expression: code.into(),
        unique_context_id,
        repl_mode: true,
        user_gesture: true,
    };
    let evaluated = ask(page, script).await?;
    let result = returned(evaluated.result, evaluated.exception_details)?;
    let Some(object_id) = result.object_id else {
        return Ok(result.unserializable_value.map_or(result.value, Value::String));
    };

    let as_json = ask(
        page,
        CallFunction {
            function_declaration: &RESULT_AS_JSON,
            object_id: Some(object_id.clone()),
            await_promise: true,
            return_by_value: true,
            ..CallFunction::default()
        },
    );
    let called = as_json.await;
    page.tab.session.send_unchecked(ReleaseObject { object_id });
    let Called { result, exception_details } = called?;
    let json = returned(result, exception_details)?.value;
    let json = json.as_str().unwrap_or("null");
    if json.len() > LARGEST_VALUE {
        return Err(oversized_result());
    }
    parse_json(json).map_err(|cause| {
        Error::new(Code::ScriptError, format!("the result cannot be read as JSON: {cause}"))
            .next_step("Return a simpler value.")
    })
}

async fn ask<M: Method>(page: &Page, method: M) -> Result<M::Reply> {
    let (documents, tab) = (page.tab.state.borrow().frames.documents, &page.tab);
    let (main_id, answer) = (tab.state.borrow().frames.main_id.clone(), tab.session.call(method));
    let has_gone = |state: &TabState| state.frames.documents != documents;
    let answer =
        tab.unless_blocked(async { unless_refused(tab, &main_id, answer.await, has_gone).await });
    answer.await.map_err(|error| match error.code {
        Code::OverLimit => oversized_result(),
        _ => error.progress("the script began, and has no result"),
    })
}

fn returned(result: RemoteObject, exception: Option<ExceptionDetails>) -> Result<RemoteObject> {
    let Some(exception) = exception else { return Ok(result) };
    let message = exception.message();
    let next_step = match message.as_str() {
        "SyntaxError: Illegal return statement" => {
            "Leave out `return`: the last value is the result."
        }
        _ => "Correct the script; what it did before that stands.",
    };
    let cause = format!("the script threw {}", quote(&clip(&message, 600)));
    Err(Error::new(Code::ScriptError, cause).next_step(next_step))
}

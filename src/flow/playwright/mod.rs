//! A flow as a Playwright test. The helpers that it calls are those of `helpers.js`.

mod actions;
mod expressions;

use self::{
    actions::action,
    expressions::{locator, pattern, value},
};
use super::{
    format::{Flow, Input, Step, text_in, texts_in},
    template::{NUMBER, WORD},
};
use crate::{
    base::error::{Code, Error, Result},
    report::text::quote,
};

pub use expressions::variable_of;

const HELPERS: &str = include_str!("helpers.js");

/// `name` is what an error calls the flow.
pub fn export(flow: &Flow, name: &str, title: &str) -> Result<String> {
    let mut body = Vec::new();
    for (at, step) in flow.steps.iter().enumerate() {
        let lines = statements(step, &flow.steps[at + 1..]).map_err(|cause| {
            Error::new(Code::BadFlow, format!("{name}: line {}: {cause}", step.line))
                .progress("not exported")
        })?;
        body.extend(lines);
    }
    if body.iter().any(|line| line.contains("outputs[")) {
        body.insert(0, "const outputs = {};".into());
        body.push(
            r#"await test.info().attach("outputs", { body: JSON.stringify(outputs, null, 2) });"#
                .into(),
        );
    }
    let body: String = body.iter().map(|line| format!("  {line}\n")).collect();
    let input = |Input { name, default, .. }: &Input| {
        let variable = quote(&variable_of("INPUT", name));
        let value = default
            .as_ref()
            .map(|default| format!("process.env[{variable}] ?? {}", quote(default)));
        format!("    {}: {},\n", quote(name), value.unwrap_or(format!("required({variable})")))
    };
    let inputs: String = flow.header.inputs.iter().map(input).collect();
    let inputs =
        if inputs.is_empty() { inputs } else { format!("  const inputs = {{\n{inputs}  }};\n") };
    let base = quote(flow.header.base_url.as_deref().unwrap_or_default());
    let test = format!(
        "test({}, async ({{ page, context, baseURL }}) => {{\n  \
         const base = (baseURL ?? {base}).replace(/\\/$/, \"\");\n{inputs}{body}}});\n",
        quote(title)
    );
    let wildcards = [("NUMBER", NUMBER), ("WORD", WORD), ("ANY", ".*"), ("PLURAL", "s?")];
    let wildcards = wildcards.iter().filter(|(name, _)| test.contains(name));
    let wildcards: String =
        wildcards.map(|(name, source)| format!("const {name} = /{source}/;\n")).collect();
    let is_called = |helper: &&str| {
        let name = helper.split("function ").nth(1).and_then(|rest| rest.split('(').next());
        name.is_some_and(|name| name == "like" || test.contains(&format!("{name}(")))
    };
    let helpers: Vec<_> = HELPERS.trim_end().split("\n\n").filter(is_called).collect();
    let import = r#"import { expect, test } from "@playwright/test";"#;
    Ok(format!(
        "{import}\n\n{wildcards}\n{test}\n{}\n",
        helpers.join("\n\n").replace("\nexport ", "\n")
    )
    .replace("\n\n\n", "\n\n"))
}

/// `later` is looked at because Playwright must know a dialog's answer before it opens.
fn statements(step: &Step, later: &[Step]) -> Result<Vec<String>, String> {
    let (expect, mut lines) = (step.get("expect"), Vec::new());
    if let Some(tab) = step.tab().filter(|_| step.kind.name != "tab_close") {
        lines.push(format!("page = context.pages()[{}];", tab - 1));
    }
    if let Some(answer) = later.first().filter(|next| next.kind.name == "dialog") {
        if !answer.get("username").is_null() {
            return Err(
                "Playwright takes a server's login as httpCredentials, not as a step".into()
            );
        }
        let reply =
            if answer.get("text").is_null() { String::new() } else { value(answer.get("text"))? };
        let call = if answer.get("dialog") == false {
            "dismiss()".into()
        } else {
            format!("accept({reply})")
        };
        lines.push(format!("page.once(\"dialog\", (dialog) => dialog.{call});"));
    }
    let line = step.line;
    let awaited = [
        (
            !expect["download"].is_null() || step.kind.name == "download",
            "download",
            r#"waitForEvent("download")"#.to_owned(),
        ),
        (!expect["asks"].is_null(), "dialog", r#"waitForEvent("dialog")"#.into()),
        (
            !expect["request"].is_null(),
            "response",
            format!(
                "waitForResponse((it) => it.ok() && {}.test(`${{it.request().method()}} ${{new URL(it.url()).pathname}}`))",
                pattern(&text_in(&expect["request"]).unwrap_or_default())?
            ),
        ),
    ];
    let awaited = awaited.into_iter().filter(|(is_wanted, ..)| *is_wanted);
    lines.extend(awaited.map(|(_, name, call)| format!("const {name}{line} = page.{call};")));
    let mut own = action(step)?;
    own.extend(checks(step)?);
    if step.get("optional") == true {
        let target = locator(step.get(step.kind.name), true)?;
        lines.push(format!(
            "if (await {target}.waitFor({{ timeout: 1000 }}).then(() => true, () => false)) {{"
        ));
        own = own.into_iter().map(|line| format!("  {line}")).chain(["}".into()]).collect();
    }
    lines.append(&mut own);
    Ok(lines)
}

fn checks(step: &Step) -> Result<Vec<String>, String> {
    let (expect, line, mut lines) = (step.get("expect"), step.line, Vec::new());
    let each = |key: &str| {
        texts_in(&expect[key]).iter().map(|text| pattern(text)).collect::<Result<Vec<_>, _>>()
    };
    if let Some(url) = text_in(&expect["url"]) {
        let whole = pattern(&url)?.replacen(
            "like(",
            if url.starts_with('/') { "like(base, " } else { "like(" },
            1,
        );
        lines.push(format!("page = await tabAt(page, {whole});"));
    }
    lines.extend(
        each("heading")?
            .iter()
            .chain(&each("text")?)
            .map(|text| format!("await shows(page, {text});")),
    );
    lines.extend(each("gone")?.iter().map(|text| format!("await shows(page, {text}, false);")));
    lines.extend(
        each("asks")?
            .iter()
            .map(|text| format!("expect((await dialog{line}).message()).toMatch({text});")),
    );
    lines.extend(each("request")?.iter().map(|_| format!("await response{line};")));
    lines.extend(each("download")?.iter().map(|name| {
        format!("expect((await download{line}).suggestedFilename()).toMatch({name});")
    }));
    if let Some(name) = step
        .get("as")
        .as_str()
        .filter(|_| step.kind.name == "download" || !expect["download"].is_null())
    {
        lines.push(format!("outputs[{}] = await (await download{line}).path();", quote(name)));
    }
    Ok(lines)
}

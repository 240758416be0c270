//! A flow as a Playwright test. The helpers that it calls are those of `playwright.js`.

use serde_json::{Value, json};

use super::{
    format::{Flow, Input, Step, text_in, texts_in},
    template::{NUMBER, Part, Template, WORD},
};
use crate::{
    base::error::{Code, Error, Result},
    report::text::quote,
};

const HELPERS: &str = include_str!("playwright.js");

type Source = Result<String, String>;

/// The environment's name for an input, which `flow run` reads too.
pub fn variable_of(prefix: &str, name: &str) -> String {
    format!(
        "PILOTFISH_{prefix}_{}",
        name.to_uppercase().replace(|c: char| !c.is_alphanumeric(), "_")
    )
}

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

fn action(step: &Step) -> Result<Vec<String>, String> {
    let main = step.get(step.kind.name);
    let target = || locator(main, false);
    let part = || if main.is_null() { Ok(r#"page.locator("body")"#.into()) } else { target() };
    let output = format!("outputs[{}] =", quote(step.get("as").as_str().unwrap_or(step.kind.name)));
    let sent = step.get("submit") == true;
    let mut lines = Vec::new();
    let point = || format!("{}, {}", step.get("x"), step.get("y"));
    let button = json!({ "button": step.get("button").as_str().unwrap_or("left") });
    let click = if step.get("double") == true { "dblclick" } else { "click" };
    let last = match step.kind.name {
        "expect" | "dialog" | "tab_switch" => return Ok(lines),
        "navigate" | "tab_open" => {
            if step.kind.name == "tab_open" || step.get("newTab") == true {
                lines.push(
                    "if (page.url() !== \"about:blank\") page = await context.newPage();".into(),
                );
            }
            format!(
                "await page.goto({});",
                if main.is_null() { quote("about:blank") } else { address(main)? }
            )
        }
        "download" => {
            format!(
                "await page.evaluate((href) => Object.assign(document.createElement(\"a\"), {{ href, download: \"\" }}).click(), {});",
                address(main)?
            )
        }
        "back" => "await page.goBack();".into(),
        "forward" => "await page.goForward();".into(),
        "reload" => "await page.reload();".into(),
        "tab_close" => {
            lines.push(format!("await context.pages()[{}].close();", step.tab().unwrap_or(1) - 1));
            "page = context.pages().at(-1);".into()
        }
        "click" if step.get("expect")["state"].is_string() => {
            let summary = text_in(&main["name"]).map(|name| pattern(&name)).transpose()?;
            let summary = summary.filter(|_| main["role"] == "button" && main.get("row").is_none());
            let or = summary
                .map(|name| format!(".or(page.locator(\"summary\", {{ hasText: {name} }}))"));
            format!(
                "await bringTo({}{}, {});",
                target()?,
                or.unwrap_or_default(),
                step.get("expect")["state"]
            )
        }
        // A list may keep its roles on hidden elements, and draw plain ones.
        "click" if main["role"] == "option" && main["name"].is_string() => {
            let text =
                format!("page.getByText({})", pattern(main["name"].as_str().unwrap_or_default())?);
            format!("await {}.or({text}).filter({{ visible: true }}).last().click();", target()?)
        }
        name @ ("click" | "hover" | "focus") => format!("await {}.{name}();", target()?),
        "mouse_click" if main.is_null() => {
            format!("await page.mouse.{click}({}, {button});", point())
        }
        "mouse_click" => format!("await {}.{click}({button});", target()?),
        "mouse_move" => format!("await page.mouse.move({});", point()),
        "drag_drop" | "mouse_drag" if main.is_object() && step.get("onto").is_object() => {
            format!("await {}.dragTo({});", target()?, locator(step.get("onto"), false)?)
        }
        "keypress" => {
            let names =
                texts_in(step.get("modifiers")).into_iter().map(|name| match name.as_str() {
                    "ctrl" => "Control".into(),
                    other => other[..1].to_uppercase() + &other[1..],
                });
            let chord: Vec<_> = names.chain(text_in(main)).collect();
            format!(
                "await page.keyboard.press({});",
                quote(&chord.join("+").replace("Mod+", "ControlOrMeta+"))
            )
        }
        "fill" | "select" => {
            let given = value(step.get(if step.kind.name == "fill" { "text" } else { "value" }))?;
            lines.push(set(main, &given)?);
            return Ok([
                lines,
                Vec::from_iter(sent.then_some(format!("await {}.press(\"Enter\");", target()?))),
            ]
            .concat());
        }
        "fill_form" => {
            let fields = main.as_array().cloned().unwrap_or_default();
            for field in &fields {
                lines.push(set(field, &value(&field["value"])?)?);
            }
            let Some(last) = fields.last().filter(|_| sent) else { return Ok(lines) };
            format!("await submit({});", locator(last, false)?)
        }
        "type" => {
            let clear = if step.get("clearFirst") == true {
                "clear()"
            } else {
                r#"press("ControlOrMeta+End")"#
            };
            lines.push(format!("await {}.{clear};", target()?));
            format!("await page.keyboard.type({});", value(step.get("text"))?)
        }
        "submit_form" if main.is_null() => r#"await submit(page.locator(":focus"));"#.into(),
        "submit_form" => {
            format!("await {}.evaluate((it) => it.closest(\"form\").requestSubmit());", target()?)
        }
        "file_upload" if step.get("files").is_null() => {
            format!("await upload({}, {});", target()?, value(step.get("paths"))?)
        }
        "select_text" if step.get("text").is_null() => format!("await {}.selectText();", target()?),
        "scroll" if main.is_object() => format!("await {}.scrollIntoViewIfNeeded();", target()?),
        "scroll" => {
            let amount = step.get("amount").as_i64().unwrap_or(300);
            let (x, y) = match step.get("direction").as_str() {
                Some("up") => (0, -amount),
                Some("left") => (-amount, 0),
                Some("right") => (amount, 0),
                _ => {
                    (step.get("x").as_i64().unwrap_or(0), step.get("y").as_i64().unwrap_or(amount))
                }
            };
            format!("await page.mouse.wheel({x}, {y});")
        }
        "wait" => format!("await page.waitForTimeout({});", main.as_u64().unwrap_or_default()),
        "wait_for_network_idle" => r#"await page.waitForLoadState("networkidle");"#.into(),
        "wait_for" => {
            let is_gone = step.get("gone") == true;
            if let Some(url) = text_in(step.get("url")) {
                let not = if is_gone && main.is_null() { "!" } else { "" };
                let pieces = format!("{}.split(\"*\")", value(&url.into())?);
                lines.push(format!("await page.waitForURL((url) => {not}{pieces}.every((part) => url.href.includes(part)));"));
            }
            if main.is_null() {
                return Ok(lines);
            }
            let found = match main.get("text") {
                Some(text) => format!("page.getByText({})", value(text)?),
                None => locator(main, true)?,
            };
            format!(
                "await {found}.first().waitFor({{ state: {} }});",
                quote(if is_gone { "hidden" } else { "visible" })
            )
        }
        "execute_js" | "evaluate" => format!("{output} await page.evaluate({});", script(main)?),
        "read_page" | "read_table" => format!("{output} await {}.innerText();", part()?),
        "get_value" => format!("{output} await {}.inputValue();", target()?),
        "get_attribute" => {
            let read = "(it, names) => Object.fromEntries(names.map((name) => [name, it.getAttribute(name)]))";
            format!(
                "{output} await {}.evaluate({read}, {});",
                target()?,
                json!(texts_in(step.get("attributes")))
            )
        }
        "screenshot" => format!(
            "await {}.screenshot({{ path: test.info().outputPath(\"line-{}.png\") }});",
            part()?,
            step.line
        ),
        "pdf" => format!(
            "await page.pdf({{ path: test.info().outputPath(\"line-{}.pdf\") }});",
            step.line
        ),
        "emulate"
            if step.keys.len() == 3
                && step.get("width").is_u64()
                && step.get("height").is_u64() =>
        {
            format!(
                "await page.setViewportSize({{ width: {}, height: {} }});",
                step.get("width"),
                step.get("height")
            )
        }
        "route" if main.is_string() && step.get("remove").is_null() => {
            let body = if step.get("json").is_null() { step.get("body") } else { step.get("json") };
            let kind = if step.get("json").is_null() { "text/plain" } else { "application/json" };
            let answer = match step.get("abort") == true {
                true => "abort()".into(),
                false => format!(
                    "fulfill({{ status: {}, contentType: {}, body: {} }})",
                    step.get("status").as_u64().unwrap_or(200),
                    quote(kind),
                    value(&text_in(body).unwrap_or_default().into())?
                ),
            };
            let glob = text_in(main).unwrap_or_default();
            let glob = if glob.starts_with('/') { format!("**{glob}{{,?*}}") } else { glob };
            format!("await context.route({}, (route) => route.{answer});", quote(&glob))
        }
        name => return Err(format!("Playwright has nothing that does this {name}")),
    };
    lines.push(last);
    Ok(lines)
}

fn set(target: &Value, given: &str) -> Source {
    let field = locator(target, false)?;
    Ok(match target["role"].as_str() {
        Some("textbox" | "searchbox" | "spinbutton") => format!("await {field}.fill({given});"),
        _ => format!("await set({field}, {given});"),
    })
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

/// With `is_rough` it leaves out the row, and so needs no waiting.
fn locator(target: &Value, is_rough: bool) -> Source {
    let text = |key: &str| text_in(&target[key]).map(|text| pattern(&text)).transpose();
    let mut found =
        text("frame")?.map_or("page".into(), |name| format!("(await frameOf(page, {name}))"));
    if target.get("dialog").is_some() {
        found += r#".locator("dialog,[role=dialog],[role=alertdialog]")"#;
    }
    let name = text("name")?.filter(|_| target["name"] != "");
    let css = target.get("css").map(value).transpose()?;
    found += &match (target["role"].as_str(), &name) {
        (None, _) => format!(".locator({})", css.clone().unwrap_or_default()),
        (Some("text" | "clickable"), Some(name)) => {
            format!(".getByText({name}).filter({{ visible: true }})")
        }
        (Some("text" | "clickable"), None) => match text("row")?.or(text("after")?) {
            Some(label) if target.get("after").is_some() => {
                return Ok(format!(
                    "{found}.getByText({label}).locator(\"xpath=following::*[1]\")"
                ));
            }
            Some(title) => return Ok(format!("{found}.getByText({title})")),
            None => {
                return Err("Playwright cannot find an element that has no role and no text".into());
            }
        },
        (Some(role @ ("table" | "grid")), Some(_))
            if target["name"].as_str().is_some_and(|it| it.contains(" | ")) =>
        {
            let first = target["name"]
                .as_str()
                .and_then(|name| name.split(" | ").next())
                .unwrap_or_default();
            format!(".getByRole({}).filter({{ hasText: {} }})", quote(role), value(&first.into())?)
        }
        (Some(role @ ("status" | "alert" | "row" | "listitem")), Some(name)) => {
            format!(".getByRole({}).filter({{ hasText: {name} }})", quote(role))
        }
        (Some(role), Some(name)) => format!(".getByRole({}, {{ name: {name} }})", quote(role)),
        (Some(role), None) => format!(".getByRole({})", quote(role)),
    };
    if let Some(css) = css.filter(|_| target.get("role").is_some()) {
        found += &format!(".and(page.locator({css}))");
    }
    let level = |keys: &[&str]| {
        let texts = keys.iter().flat_map(|key| texts_in(&target[*key]));
        texts.map(|text| pattern(&text)).collect::<Result<Vec<_>, _>>()
    };
    let levels = [level(&["row", "with"])?, level(&["section", "after"])?];
    if !is_rough && levels.iter().any(|level| !level.is_empty()) {
        let levels: Vec<_> = levels.iter().map(|level| format!("[{}]", level.join(", "))).collect();
        return Ok(format!(
            "(await within({found}, {}))",
            levels.join(", ").trim_end_matches(", []")
        ));
    }
    Ok(match target["nth"].as_u64() {
        Some(nth) => format!("{found}.nth({})", nth - 1),
        // Links of one name and one address are one choice.
        None if is_rough || target["role"] == "link" => format!("{found}.first()"),
        None => found,
    })
}

fn input(name: &str) -> String {
    match name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        true => format!("inputs.{name}"),
        false => format!("inputs[{}]", quote(name)),
    }
}

fn pattern(written: &str) -> Source {
    let Template(parts) = Template::parse(written)?;
    let mut sources = Vec::new();
    for (at, part) in parts.iter().enumerate() {
        match part {
            Part::Literal(text)
                if at > 0 && parts[at - 1] == Part::Number && text.starts_with(' ') =>
            {
                let end = text[1..]
                    .find(|c: char| !c.is_ascii_lowercase())
                    .map_or(text.len(), |at| at + 1);
                let (noun, rest) = text.split_at(end);
                match noun.len() > 3 {
                    true => sources.extend([
                        quote(noun.strip_suffix('s').unwrap_or(noun)),
                        "PLURAL".into(),
                        quote(rest),
                    ]),
                    false => sources.push(quote(text)),
                }
            }
            Part::Literal(text) if at + 1 == parts.len() => {
                sources.push(quote(text.trim_end_matches([':', '*', ' '])))
            }
            Part::Literal(text) => sources.push(quote(text)),
            Part::Input(name) => sources.push(input(name)),
            Part::Number => sources.push("NUMBER".into()),
            Part::Word => sources.push("WORD".into()),
            _ => sources.push("ANY".into()),
        }
    }
    sources.retain(|source| source != "\"\"");
    Ok(format!("like({})", sources.join(", ")))
}

fn joined(written: &str, encode: impl Fn(String) -> String) -> Source {
    let parts = Template::parse(written)?.0.into_iter().map(|part| match part {
        Part::Literal(text) => quote(&text),
        Part::Input(name) => encode(input(&name)),
        Part::Secret(name) => format!("required({})", quote(&variable_of("SECRET", &name))),
        _ => quote(""),
    });
    let parts: Vec<_> = parts.collect();
    Ok(if parts.is_empty() { quote("") } else { parts.join(" + ") })
}

fn value(written: &Value) -> Source {
    let all = texts_in(written).into_iter().map(|text| joined(&text, |input| input));
    let all = all.collect::<Result<Vec<_>, _>>()?.join(", ");
    Ok(if written.is_array() { format!("[{all}]") } else { all })
}

fn address(written: &Value) -> Source {
    let text = text_in(written).unwrap_or_default();
    let rest = joined(&text, |input| {
        if text.starts_with("{{") { input } else { format!("encodeURIComponent({input})") }
    })?;
    Ok(if text.starts_with('/') { format!("base + {rest}") } else { rest })
}

fn script(written: &Value) -> Source {
    joined(&text_in(written).unwrap_or_default(), |input| format!("inScript({input})"))
}

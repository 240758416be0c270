//! What a step does, as Playwright's calls.

use serde_json::{Value, json};

use super::{
    super::format::{Step, text_in, texts_in},
    expressions::{Source, address, locator, pattern, script, value},
};
use crate::report::text::quote;

pub fn action(step: &Step) -> Result<Vec<String>, String> {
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
        "route" if main.is_null() && step.get("remove") != true => return Ok(lines),
        "route" => mock(step)?,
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

fn mock(step: &Step) -> Source {
    let url = step.get("route");
    let glob = if url.is_null() { "null".into() } else { value(url)? };
    if step.get("remove") == true {
        return Ok(format!("await mock(context, {glob});"));
    }
    let given = |key: &&str| !step.get(key).is_null();
    let plain = ["status", "abort", "delay", "times"].into_iter().filter(given);
    let mut answer: Vec<_> = plain.map(|key| format!("{key}: {}", step.get(key))).collect();
    if let Some(key) = ["json", "body"].into_iter().find(given) {
        answer.push(format!("body: {}", value(step.get(key))?));
    }
    let by_name = url.as_str().and_then(|url| mime_guess::from_path(url).first_raw());
    let kind = if given(&"json") { Some("application/json") } else { by_name };
    answer.extend(kind.map(|kind| format!("type: {}", quote(kind))));
    if let Some(headers) = step.get("headers").as_object() {
        let header = |(name, text): (&String, &Value)| -> Source {
            Ok(format!("{}: {}", quote(&name.to_lowercase()), value(text)?))
        };
        let headers = headers.iter().map(header).collect::<Result<Vec<_>, _>>()?;
        answer.push(format!("headers: {{ {} }}", headers.join(", ")));
    }
    Ok(format!("await mock(context, {glob}, {{ {} }});", answer.join(", ")))
}

//! Gives a field of any kind a value, and reads it back.

use serde::Deserialize;
use serde_json::json;

use super::{
    action::{begin, begin_on},
    aim::{Purpose, aim},
    keyboard::{insert_text, type_keys},
    locate::{keep_trying, locate_now},
    page::{Page, Settling},
    pointer::press,
    settle::wait_out,
    target::Target,
};
use crate::{
    base::error::{Code, Error, Result},
    driver::OptionKey,
    report::{
        Node,
        text::{clip, quote},
    },
};

/// Past this, a refused text is not tried again key by key.
const LONGEST_RETYPED: usize = 200;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Text,
    Editor,
    Code,
    /// A date, time, colour or range.
    Picked,
    Select,
    Toggle,
    /// A combobox or listbox that the page built itself.
    Popup,
}

#[derive(Deserialize)]
struct Field {
    kind: Kind,
    /// The field, where the selector named its label or wrapper.
    line: Option<Node>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Match {
    Same,
    /// The same letters and digits, as a mask leaves them.
    Reformatted,
    /// The text went on in the next field, as in boxes for a code.
    Advanced,
    Different,
}

#[derive(Deserialize)]
struct ReadBack {
    r#match: Match,
    line: Node,
}

/// The answer to looking for an option: it, or what there is instead.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Choice {
    indexes: Option<Vec<usize>>,
    disabled: bool,
    line: Option<Node>,
    checked: bool,
    needs_click: bool,
    options: Vec<String>,
    total: usize,
}

/// Replaces a field's value. Returns the field as it then is.
pub async fn fill(page: &Page, selector: &str, value: &str) -> Result<Node> {
    let (field, kind) = reach_field(page, selector).await?;
    set_value(page, field, kind, value).await.map(|field| remember(page, field))
}

/// Chooses an option of a `<select>`, a group of radios, or a combobox of the page's own.
pub async fn select(page: &Page, selector: &str, value: &str, _: OptionKey) -> Result<Node> {
    let (field, kind) = reach_field(page, selector).await?;
    match kind {
        Kind::Select | Kind::Toggle | Kind::Popup => set_value(page, field, kind, value).await,
        Kind::Text if field.node.role == "combobox" => choose_in_popup(page, field, value).await,
        _ => Err(not_a_field(page, &field, "has no options", "browser_fill enters text.")),
    }
    .map(|field| field.node)
}

/// Types key by key, at the end of a field or in place of its text.
pub async fn type_text(
    page: &Page,
    selector: &str,
    text: &str,
    replace: bool,
    humanize: bool,
) -> Result<Node> {
    let (field, kind) = reach_field(page, selector).await?;
    if !matches!(kind, Kind::Text | Kind::Editor | Kind::Code | Kind::Picked) {
        return Err(not_a_field(
            page,
            &field,
            "takes no text",
            "browser_fill sets a field of any kind.",
        ));
    }
    focus(page, &field, replace).await?;
    if replace {
        insert_text(page, "").await?;
    }
    type_keys(page, text, humanize).await?;
    // Replacing a text with itself, or pressing Enter, rightly leaves the field as it was.
    let held = match replace || text.is_empty() || text.contains('\n') {
        true => read_as_it_is(page, &field).await?,
        false => page.unless_left(field.call("readTyped", json!([]))).await?,
    };
    conclude(page, field, held).map(|field| field.node)
}

/// A text field in a frame of one of these origins.
pub async fn reach_secret_field(page: &Page, selector: &str, origins: &[String]) -> Result<Target> {
    let (field, _) = reach_field(page, selector).await?;
    field.runtime.run("checkSecretField", json!([field.id, origins])).await?;
    Ok(field)
}

/// The field's own frame enters the text: keys and the protocol's insertion go wherever the
/// focus is, and another frame can take that at any moment.
pub async fn enter_secret(page: &Page, field: Target, text: &str, replaces: bool) -> Result<Node> {
    begin_on(page, &field).await?;
    let held = page.act_unless_left(field.call("enterSecret", json!([text, replaces]))).await?;
    conclude(page, field, held).map(|field| remember(page, field))
}

/// Sends a field's form by its button or by Enter. Returns the button, if that was used.
pub async fn submit(page: &Page, prefers_enter: bool) -> Result<Option<Target>> {
    let field = last_filled(page)?;
    let Some(button) = field.call("submitButtonOf", json!([prefers_enter])).await? else {
        field.runtime.run("focusField", json!([field.id, false])).await?;
        type_keys(page, "\n", false).await?;
        return Ok(None);
    };
    let button = field.beside(button)?;
    keep_trying(page, || press(page, &button)).await?;
    Ok(Some(button))
}

/// Lets the page react to one field before the next is filled, which may depend on it.
pub async fn await_reaction(page: &Page) -> Result<()> {
    let field = last_filled(page)?;
    if !matches!(&*field.node.role, "textbox" | "searchbox" | "spinbutton") {
        wait_out(page, Settling::Started).await?;
    }
    Ok(())
}

async fn reach_field(page: &Page, selector: &str) -> Result<(Target, Kind)> {
    keep_trying(page, || async {
        let named = locate_now(page, selector).await?;
        let Some(Field { kind, line }) = named.call("fieldFor", json!([])).await? else {
            let next_step = match &*named.node.role {
                "slider" | "spinbutton" => "Arrow keys or a drag move it.",
                "button" | "clickable" => "If it opens a list, click it and then the option.",
                _ => "browser_snapshot lists the fields.",
            };
            return Err(not_a_field(page, &named, "is not a field", next_step));
        };
        let field = line.map_or(Ok(named.clone()), |line| named.beside(line))?;
        // A toggle may stand for its whole group; the one to click is aimed at later.
        if kind != Kind::Toggle {
            let is_opened_by_click = kind == Kind::Popup || field.node.role == "combobox";
            aim(page, &field, if is_opened_by_click { Purpose::Press } else { Purpose::Edit })
                .await?;
        }
        Ok((field, kind))
    })
    .await
}

async fn set_value(page: &Page, field: Target, kind: Kind, value: &str) -> Result<Target> {
    let is_read_only = field.node.states.iter().any(|state| state == "readonly");
    match kind {
        Kind::Text if is_read_only && field.node.role == "combobox" => {
            choose_in_popup(page, field, value).await
        }
        Kind::Text | Kind::Editor => replace_text(page, field, kind, value).await,
        Kind::Code => {
            let held = paste(page, &field, value).await?;
            conclude(page, field, held)
        }
        Kind::Picked => pick(page, field, value).await,
        Kind::Select => choose(page, field, value).await,
        Kind::Toggle => toggle(page, field, value).await,
        Kind::Popup => choose_in_popup(page, field, value).await,
    }
}

async fn replace_text(page: &Page, field: Target, kind: Kind, text: &str) -> Result<Target> {
    focus(page, &field, true).await?;
    insert_text(page, text).await?;
    let mut held = read_back(page, &field, text).await?;

    // A mask, or a row of boxes, takes its text only from single keys.
    let was_refused = held
        .as_ref()
        .is_some_and(|held| matches!(held.r#match, Match::Different | Match::Advanced));
    let is_typable = text.len() <= LONGEST_RETYPED && !text.contains(['\n', '\r', '\t']);
    if was_refused
        && kind == Kind::Text
        && is_typable
        && field.call("wantsKeys", json!([text])).await?
    {
        focus(page, &field, true).await?;
        insert_text(page, "").await?;
        focus(page, &field, true).await?;
        type_keys(page, text, false).await?;
        held = read_back(page, &field, text).await?;
    }
    // An editor that undoes what it did not make itself still takes a paste.
    if was_refused
        && kind == Kind::Editor
        && !text.is_empty()
        && field.call("wantsKeys", json!([text])).await?
    {
        held = paste(page, &field, text).await?;
    }
    page.unless_left(field.runtime.run("commitField", json!([field.id]))).await?;
    conclude(page, field, held)
}

async fn paste(page: &Page, editor: &Target, text: &str) -> Result<Option<ReadBack>> {
    focus(page, editor, true).await?;
    page.act_unless_left(editor.runtime.run("pasteInto", json!([editor.id, text]))).await?;
    read_back(page, editor, text).await
}

async fn pick(page: &Page, field: Target, value: &str) -> Result<Target> {
    if let Some(form) = field.call::<Option<String>>("formNeededFor", json!([value])).await? {
        let cause = format!(
            "{} takes {form}, not {}",
            field.node.label(&page.refs),
            quote(&clip(value, 60))
        );
        return Err(Error::new(Code::BadValue, cause).next_step("Give it in that form."));
    }
    begin_on(page, &field).await?;
    let held = page.act_unless_left(field.call("pickValue", json!([value]))).await?;
    conclude(page, field, held)
}

async fn choose(page: &Page, field: Target, value: &str) -> Result<Target> {
    let choice: Choice = field.call("findOption", json!([value])).await?;
    let indexes =
        choice.indexes.as_ref().ok_or_else(|| unknown_option(page, &field, value, &choice))?;
    if choice.disabled {
        let cause =
            format!("option {} of {} is disabled", quote(value), field.node.label(&page.refs));
        return Err(Error::new(Code::Disabled, cause).next_step("Choose another."));
    }
    begin_on(page, &field).await?;
    let held = page.act_unless_left(field.call("chooseOption", json!([indexes]))).await?;
    conclude(page, field, held)
}

async fn toggle(page: &Page, field: Target, value: &str) -> Result<Target> {
    let choice: Choice = field.call("planToggle", json!([value])).await?;
    let line = choice.line.clone().ok_or_else(|| unknown_option(page, &field, value, &choice))?;
    let toggle = field.beside(line)?;
    match choice.needs_click {
        true => keep_trying(page, || press(page, &toggle)).await?,
        false => begin(page, Settling::Started).await?,
    }
    let held = page.unless_left(toggle.call("readToggle", json!([choice.checked]))).await?;
    conclude(page, toggle, held)
}

async fn choose_in_popup(page: &Page, field: Target, value: &str) -> Result<Target> {
    if field.node.role != "listbox" && !field.node.states.iter().any(|state| state == "expanded") {
        keep_trying(page, || press(page, &field)).await?;
        wait_out(page, Settling::AfterInput).await?;
    }
    let find = || field.call::<Choice>("findPopupOption", json!([value]));
    let mut choice = find().await?;
    // One that searches lists only what fits the text in it.
    if choice.line.is_none()
        && let Some(search) = field.call::<Option<Node>>("searchFieldOf", json!([])).await?
    {
        let (earlier, search) = (search.value.clone().unwrap_or_default(), field.beside(search)?);
        enter(page, &search, value).await?;
        let found = find().await?;
        if found.line.is_none() {
            enter(page, &search, &earlier).await?;
        }
        choice = if found.line.is_some() || found.total > 0 { found } else { choice };
    }
    let line = choice.line.clone().ok_or_else(|| unknown_option(page, &field, value, &choice))?;
    let option = field.beside(line)?;
    keep_trying(page, || press(page, &option)).await?;
    let held = read_as_it_is(page, &field).await?;
    conclude(page, field, held)
}

async fn enter(page: &Page, field: &Target, text: &str) -> Result<()> {
    focus(page, field, true).await?;
    insert_text(page, text).await?;
    wait_out(page, Settling::AfterInput).await?;
    Ok(())
}

async fn focus(page: &Page, field: &Target, select_all: bool) -> Result<()> {
    begin_on(page, field).await?;
    if field.call("focusField", json!([select_all])).await? {
        return Ok(());
    }
    let cause = format!("{} does not keep the focus", field.node.label(&page.refs));
    Err(Error::new(Code::NotDelivered, cause).next_step("Click it, and see what the page offers."))
}

async fn read_back(page: &Page, field: &Target, wanted: &str) -> Result<Option<ReadBack>> {
    page.unless_left(field.call("readBack", json!([wanted]))).await
}

async fn read_as_it_is(page: &Page, field: &Target) -> Result<Option<ReadBack>> {
    page.unless_left(field.call("readAsItIs", json!([]))).await
}

/// `held` is `None` when the page opened a dialog or left on receiving the value.
fn conclude(page: &Page, mut field: Target, held: Option<ReadBack>) -> Result<Target> {
    let Some(ReadBack { r#match, line }) = held else {
        field.node = Node { value: None, states: Vec::new(), ..field.node };
        return Ok(field);
    };
    field.node = Node { handle: field.node.handle, ..line };
    page.amend(|action| {
        action.stated.push(field.node.clone());
        // The field has changed, so there is no silence to wait out.
        action.settling = Settling::Started;
    });
    let note = match r#match {
        Match::Reformatted => Some("(as the page formats it)"),
        Match::Advanced => Some("(the rest went into the next fields)"),
        Match::Same | Match::Different => None,
    };
    field.node.states.extend(note.map(String::from));
    if r#match != Match::Different {
        return Ok(field);
    }
    let is_empty =
        field.node.value.is_none() && matches!(&*field.node.role, "textbox" | "spinbutton");
    let shown = field.node.state(&page.refs) + if is_empty { " (no text shown)" } else { "" };
    Err(Error::new(
        Code::ValueDiffers,
        format!("the value was entered, but the field is now {shown}"),
    )
    .next_step("The page limits what it takes."))
}

fn not_a_field(page: &Page, target: &Target, fault: &str, next_step: &str) -> Error {
    Error::new(Code::NotAField, format!("{} {fault}", target.node.label(&page.refs)))
        .next_step(next_step)
}

fn unknown_option(page: &Page, field: &Target, value: &str, choice: &Choice) -> Error {
    let mut options: Vec<_> = choice.options.iter().map(|option| quote(option)).collect();
    if choice.total > options.len() {
        options.push(format!("and {} more", choice.total - options.len()));
    }
    let cause =
        format!("{} has no option {}", field.node.label(&page.refs), quote(&clip(value, 80)));
    Error::new(Code::UnknownOption, cause).next_step(match options.is_empty() {
        true => "It shows none; typing into it may bring some up.".to_owned(),
        false => format!("It has: {}.", options.join(", ")),
    })
}

pub async fn confirm_filled(page: &Page) -> Result<Vec<Node>> {
    Ok(vec![last_filled(page)?.node])
}

fn remember(page: &Page, field: Target) -> Node {
    page.last_filled.lock().insert(field).node.clone()
}

fn last_filled(page: &Page) -> Result<Target> {
    let field = page.last_filled.lock().clone();
    field.ok_or_else(|| Error::new(Code::NotAField, "no field has been filled"))
}

//! Gives a field of any kind a value, and reads it back.

use serde::Deserialize;
use serde_json::json;

use super::{
    Page,
    page::Settling,
    target::{Purpose, Target},
};
use crate::{
    error::{Code, Error, Result},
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
struct Held {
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

impl Page {
    /// Replaces a field's value. Returns the field as it then is.
    pub async fn fill(&self, selector: &str, value: &str) -> Result<Target> {
        let (field, kind) = self.reach_field(selector).await?;
        self.set_value(field, kind, value).await
    }

    /// Chooses an option of a `<select>`, a group of radios, or a combobox of the page's own.
    pub async fn select(&self, selector: &str, value: &str) -> Result<Target> {
        let (field, kind) = self.reach_field(selector).await?;
        match kind {
            Kind::Select | Kind::Toggle | Kind::Popup => self.set_value(field, kind, value).await,
            Kind::Text if field.node.role == "combobox" => self.choose_in_popup(field, value).await,
            _ => Err(self.not_a_field(&field, "has no options", "browser_fill enters text.")),
        }
    }

    /// Types key by key, at the end of a field or in place of its text.
    pub async fn type_text(
        &self,
        selector: &str,
        text: &str,
        replace: bool,
        humanize: bool,
    ) -> Result<Target> {
        let (field, kind) = self.reach_field(selector).await?;
        if !matches!(kind, Kind::Text | Kind::Editor | Kind::Code | Kind::Picked) {
            return Err(self.not_a_field(
                &field,
                "takes no text",
                "browser_fill sets a field of any kind.",
            ));
        }
        self.focus(&field, replace).await?;
        if replace {
            self.insert_text("").await?;
        }
        self.type_keys(text, humanize).await?;
        // Replacing a text with itself, or pressing Enter, rightly leaves the field as it was.
        let held = match replace || text.is_empty() || text.contains('\n') {
            true => self.read_as_it_is(&field).await,
            false => self.if_responsive(field.call("readTyped", json!([]))).await,
        };
        self.conclude(field, held)
    }

    /// A text field in a frame of one of these origins.
    pub async fn reach_secret_field(&self, selector: &str, origins: &[String]) -> Result<Target> {
        let (field, _) = self.reach_field(selector).await?;
        field.runtime.run("checkSecretField", json!([field.id, origins])).await?;
        Ok(field)
    }

    /// The field's own frame enters the text: keys and the protocol's insertion go wherever the
    /// focus is, and another frame can take that at any moment.
    pub async fn enter_secret(&self, field: Target, text: &str, replaces: bool) -> Result<Target> {
        self.begin_on(&field).await?;
        let held = self.if_responsive(field.call("enterSecret", json!([text, replaces]))).await;
        self.conclude(field, held)
    }

    /// Sends a field's form by its button or by Enter. Returns the button, if that was used.
    pub async fn submit(&self, field: &Target, prefers_enter: bool) -> Result<Option<Target>> {
        let Some(button) = field.call("submitButtonOf", json!([prefers_enter])).await? else {
            field.runtime.run("focusField", json!([field.id, false])).await?;
            self.type_keys("\n", false).await?;
            return Ok(None);
        };
        let button = field.beside(button)?;
        self.keep_trying(|| self.press(&button)).await?;
        Ok(Some(button))
    }

    /// Lets the page react to one field before the next is filled, which may depend on it.
    pub async fn await_reaction(&self, field: &Target) {
        if !matches!(&*field.node.role, "textbox" | "searchbox" | "spinbutton") {
            self.wait_out(Settling::Started).await;
        }
    }

    async fn reach_field(&self, selector: &str) -> Result<(Target, Kind)> {
        self.keep_trying(|| async {
            let named = self.locate_now(selector).await?;
            let Some(Field { kind, line }) = named.call("fieldFor", json!([])).await? else {
                let next_step = match &*named.node.role {
                    "slider" | "spinbutton" => "Arrow keys or a drag move it.",
                    "button" | "clickable" => "If it opens a list, click it and then the option.",
                    _ => "browser_snapshot lists the fields.",
                };
                return Err(self.not_a_field(&named, "is not a field", next_step));
            };
            let field = line.map_or(Ok(named.clone()), |line| named.beside(line))?;
            // A toggle may stand for its whole group; the one to click is aimed at later.
            if kind != Kind::Toggle {
                let is_opened_by_click = kind == Kind::Popup || field.node.role == "combobox";
                self.aim(&field, if is_opened_by_click { Purpose::Press } else { Purpose::Edit })
                    .await?;
            }
            Ok((field, kind))
        })
        .await
    }

    async fn set_value(&self, field: Target, kind: Kind, value: &str) -> Result<Target> {
        let is_read_only = field.node.states.iter().any(|state| state == "readonly");
        match kind {
            Kind::Text if is_read_only && field.node.role == "combobox" => {
                self.choose_in_popup(field, value).await
            }
            Kind::Text | Kind::Editor => self.replace_text(field, kind, value).await,
            Kind::Code => {
                let held = self.paste(&field, value).await?;
                self.conclude(field, held)
            }
            Kind::Picked => self.pick(field, value).await,
            Kind::Select => self.choose(field, value).await,
            Kind::Toggle => self.toggle(field, value).await,
            Kind::Popup => self.choose_in_popup(field, value).await,
        }
    }

    async fn replace_text(&self, field: Target, kind: Kind, text: &str) -> Result<Target> {
        self.focus(&field, true).await?;
        self.insert_text(text).await?;
        let mut held = self.read_back(&field, text).await;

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
            self.focus(&field, true).await?;
            self.insert_text("").await?;
            self.focus(&field, true).await?;
            self.type_keys(text, false).await?;
            held = self.read_back(&field, text).await;
        }
        // An editor that undoes what it did not make itself still takes a paste.
        if was_refused
            && kind == Kind::Editor
            && !text.is_empty()
            && field.call("wantsKeys", json!([text])).await?
        {
            held = self.paste(&field, text).await?;
        }
        self.if_responsive(field.runtime.run("commitField", json!([field.id]))).await;
        self.conclude(field, held)
    }

    async fn paste(&self, editor: &Target, text: &str) -> Result<Option<Held>> {
        self.focus(editor, true).await?;
        self.if_responsive(editor.runtime.run("pasteInto", json!([editor.id, text]))).await;
        Ok(self.read_back(editor, text).await)
    }

    async fn pick(&self, field: Target, value: &str) -> Result<Target> {
        if let Some(form) = field.call::<Option<String>>("formNeededFor", json!([value])).await? {
            let cause = format!(
                "{} takes {form}, not {}",
                field.node.label(&self.refs),
                quote(&clip(value, 60))
            );
            return Err(Error::new(Code::BadValue, cause).next_step("Give it in that form."));
        }
        self.begin_on(&field).await?;
        let held = self.if_responsive(field.call("pickValue", json!([value]))).await;
        self.conclude(field, held)
    }

    async fn choose(&self, field: Target, value: &str) -> Result<Target> {
        let choice: Choice = field.call("findOption", json!([value])).await?;
        let indexes =
            choice.indexes.as_ref().ok_or_else(|| self.unknown_option(&field, value, &choice))?;
        if choice.disabled {
            let cause =
                format!("option {} of {} is disabled", quote(value), field.node.label(&self.refs));
            return Err(Error::new(Code::Disabled, cause).next_step("Choose another."));
        }
        self.begin_on(&field).await?;
        let held = self.if_responsive(field.call("chooseOption", json!([indexes]))).await;
        self.conclude(field, held)
    }

    async fn toggle(&self, field: Target, value: &str) -> Result<Target> {
        let choice: Choice = field.call("planToggle", json!([value])).await?;
        let line =
            choice.line.clone().ok_or_else(|| self.unknown_option(&field, value, &choice))?;
        let toggle = field.beside(line)?;
        match choice.needs_click {
            true => self.keep_trying(|| self.press(&toggle)).await?,
            false => self.begin(Settling::Started).await?,
        }
        let held = self.if_responsive(toggle.call("readToggle", json!([choice.checked]))).await;
        self.conclude(toggle, held)
    }

    async fn choose_in_popup(&self, field: Target, value: &str) -> Result<Target> {
        if field.node.role != "listbox"
            && !field.node.states.iter().any(|state| state == "expanded")
        {
            self.keep_trying(|| self.press(&field)).await?;
            self.wait_out(Settling::AfterInput).await;
        }
        let find = || field.call::<Choice>("findPopupOption", json!([value]));
        let mut choice = find().await?;
        // One that searches lists only what fits the text in it.
        if choice.line.is_none()
            && let Some(search) = field.call::<Option<Node>>("searchFieldOf", json!([])).await?
        {
            let (earlier, search) =
                (search.value.clone().unwrap_or_default(), field.beside(search)?);
            self.enter(&search, value).await?;
            let found = find().await?;
            if found.line.is_none() {
                self.enter(&search, &earlier).await?;
            }
            choice = if found.line.is_some() || found.total > 0 { found } else { choice };
        }
        let line =
            choice.line.clone().ok_or_else(|| self.unknown_option(&field, value, &choice))?;
        let option = field.beside(line)?;
        self.keep_trying(|| self.press(&option)).await?;
        let held = self.read_as_it_is(&field).await;
        self.conclude(field, held)
    }

    async fn enter(&self, field: &Target, text: &str) -> Result<()> {
        self.focus(field, true).await?;
        self.insert_text(text).await?;
        self.wait_out(Settling::AfterInput).await;
        Ok(())
    }

    async fn focus(&self, field: &Target, select_all: bool) -> Result<()> {
        self.begin_on(field).await?;
        if field.call("focusField", json!([select_all])).await? {
            return Ok(());
        }
        let cause = format!("{} does not keep the focus", field.node.label(&self.refs));
        Err(Error::new(Code::NotDelivered, cause)
            .next_step("Click it, and see what the page offers."))
    }

    async fn read_back(&self, field: &Target, wanted: &str) -> Option<Held> {
        self.if_responsive(field.call("readBack", json!([wanted]))).await
    }

    async fn read_as_it_is(&self, field: &Target) -> Option<Held> {
        self.if_responsive(field.call("readAsItIs", json!([]))).await
    }

    /// `held` is `None` when the page opened a dialog or left on receiving the value.
    fn conclude(&self, mut field: Target, held: Option<Held>) -> Result<Target> {
        let Some(Held { r#match, line }) = held else {
            field.node = Node { value: None, states: Vec::new(), ..field.node };
            return Ok(field);
        };
        field.node = Node { handle: field.node.handle, ..line };
        self.amend(|action| {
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
        let shown = field.node.state(&self.refs) + if is_empty { " (no text shown)" } else { "" };
        Err(Error::new(
            Code::ValueDiffers,
            format!("the value was entered, but the field is now {shown}"),
        )
        .next_step("The page limits what it takes."))
    }

    fn not_a_field(&self, target: &Target, fault: &str, next_step: &str) -> Error {
        Error::new(Code::NotAField, format!("{} {fault}", target.node.label(&self.refs)))
            .next_step(next_step)
    }

    fn unknown_option(&self, field: &Target, value: &str, choice: &Choice) -> Error {
        let mut options: Vec<_> = choice.options.iter().map(|option| quote(option)).collect();
        if choice.total > options.len() {
            options.push(format!("and {} more", choice.total - options.len()));
        }
        let cause =
            format!("{} has no option {}", field.node.label(&self.refs), quote(&clip(value, 80)));
        Error::new(Code::UnknownOption, cause).next_step(match options.is_empty() {
            true => "It shows none; typing into it may bring some up.".to_owned(),
            false => format!("It has: {}.", options.join(", ")),
        })
    }
}

//! The commands that can be a flow's steps, and how each is written.

#[derive(Debug, PartialEq)]
pub struct Kind {
    /// The step's first key, which is the command's name.
    pub name: &'static str,
    /// The parameter that is that key's value.
    pub main: Option<&'static str>,
    /// The field of the command's data that is an output, and the name that it gets when saved.
    pub output: Option<(&'static str, &'static str)>,
    pub role: Role,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    /// Goes to a page.
    Moves,
    /// May set off something that cannot be done twice.
    Commits,
    /// Gives a field a value, which the command itself reads back.
    Enters,
    /// Changes only what is shown.
    Prepares,
    Waits,
    Reads,
}

const fn kind(name: &'static str, main: &'static str, role: Role) -> Kind {
    Kind { name, main: if main.is_empty() { None } else { Some(main) }, output: None, role }
}

impl Kind {
    const fn gives(self, field: &'static str, name: &'static str) -> Self {
        Self { output: Some((field, name)), ..self }
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        KINDS.iter().find(|kind| kind.name == name)
    }

    /// Whether the element's text is what the command is after.
    pub fn reads(&self) -> bool {
        self.role == Role::Reads
    }
}

/// A step that only checks the page. It is no command.
pub const EXPECT: Kind = kind("expect", "", Role::Waits);

pub const KINDS: &[Kind] = {
    use Role::*;
    &[
        kind("navigate", "url", Moves),
        kind("back", "", Moves),
        kind("forward", "", Moves),
        kind("reload", "", Moves),
        kind("tab_open", "url", Moves),
        kind("tab_switch", "tab", Moves),
        kind("tab_close", "tab", Prepares),
        kind("click", "selector", Commits),
        kind("mouse_click", "selector", Commits),
        kind("mouse_down", "selector", Commits),
        kind("mouse_up", "selector", Commits),
        kind("mouse_drag", "sourceSelector", Commits),
        kind("drag_drop", "sourceSelector", Commits),
        kind("keypress", "key", Commits),
        kind("dialog", "accept", Commits),
        kind("submit_form", "selector", Commits),
        kind("file_upload", "selector", Commits),
        kind("ask_user", "message", Commits),
        kind("execute_js", "code", Commits).gives("result", "result"),
        kind("evaluate", "expression", Commits).gives("result", "result"),
        kind("page_tool", "name", Commits).gives("result", "result"),
        kind("fill", "selector", Enters),
        kind("fill_form", "fields", Enters),
        kind("type", "selector", Enters),
        kind("select", "selector", Enters),
        kind("hover", "selector", Prepares),
        kind("focus", "selector", Prepares),
        kind("mouse_move", "", Prepares),
        kind("select_text", "selector", Prepares),
        kind("scroll", "selector", Prepares),
        kind("emulate", "", Prepares),
        kind("route", "url", Prepares),
        kind("wait", "ms", Waits),
        kind("wait_for", "selector", Waits),
        kind("wait_for_network_idle", "", Waits),
        kind("read_page", "selector", Reads).gives("content", "text"),
        kind("read_table", "selector", Reads).gives("content", "table"),
        kind("get_value", "selector", Reads).gives("value", "value"),
        kind("get_attribute", "selector", Reads).gives("attributes", "attributes"),
        kind("download", "url", Reads).gives("path", "download"),
        kind("pdf", "selector", Reads).gives("path", "pdf"),
        kind("screenshot", "selector", Reads).gives("path", "screenshot"),
    ]
};

/// The parameters that hold a target. A file calls the last one `onto`.
pub const TARGET_PARAMETERS: [&str; 3] = ["selector", "sourceSelector", "targetSelector"];
pub const ONTO: (&str, &str) = ("onto", "targetSelector");

/// A target's keys, with their types and meanings.
pub const TARGET_KEYS: [(&str, Shape, &str); 14] = [
    ("role", Shape::Word, "Its role, as a snapshot shows it"),
    ("name", Shape::Text, "Its whole name"),
    ("row", Shape::Text, "The title of its row or card"),
    ("with", Shape::Texts, "Other whole texts of that row or card"),
    ("column", Shape::Text, "The header over its cell"),
    ("after", Shape::Text, "The text just before it"),
    ("section", Shape::Texts, "A heading over it, or the name or role of a part around it"),
    ("dialog", Shape::Text, "The name of its dialog"),
    ("frame", Shape::Text, "The title, name or path of its frame"),
    ("look", Shape::Word, "How a control with no name looks, such as icon=trash"),
    ("css", Shape::Text, "A CSS selector that it must match"),
    ("nth", Shape::Number, "Its place among those that fit, from 1"),
    ("of", Shape::Number, "How many must fit, for nth"),
    ("loose", Shape::Switch, "A value may name an option by a part of its label"),
];

pub const EXPECT_KEYS: [(&str, Shape, &str); 10] = [
    ("url", Shape::Text, "The tab's address, without its query unless this has one"),
    ("status", Shape::Number, "The page's HTTP status, where that is an error"),
    ("heading", Shape::Text, "A heading that the step brings"),
    ("text", Shape::Texts, "A message, line, cell or value that the step brings"),
    ("gone", Shape::Texts, "One that it takes away"),
    ("state", Shape::Word, "The target's new state, such as expanded or not pressed"),
    ("asks", Shape::Text, "The words of an alert, confirm or prompt that it opens"),
    ("invalid", Shape::Text, "The field for which the browser refuses the form"),
    ("request", Shape::Text, "A request that must succeed, such as POST /orders"),
    ("download", Shape::Text, "The name of a file that it downloads"),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// A text without placeholders.
    Word,
    Text,
    /// One text, or a list of them.
    Texts,
    Number,
    Switch,
}

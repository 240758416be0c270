//! One node of a page, and its line.

use serde::Deserialize;

use super::{
    Handle, Refs,
    text::{clip, one_line, quote},
};

/// Deeper nesting would spend a small budget on spaces.
const DEEPEST_INDENT: usize = 12;

/// Roles and states are the runtime's own words. Every other text is the page's, and is quoted.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Node {
    pub depth: usize,
    /// Empty for prose.
    pub role: String,
    pub name: String,
    pub value: Option<String>,
    pub states: Vec<String>,
    pub is_password: bool,
    pub options: Vec<String>,
    /// An attribute that helps to tell a control with no name.
    pub hint: Option<String>,
    /// A few words on how it looks. They do not make it another line.
    pub look: Option<String>,
    /// For a grid's row: its cells, which are shown with their refs in place of its text.
    pub cells: Vec<Node>,
    /// Whether it is a grid or list of which only some rows are drawn.
    pub is_partial: bool,
    /// The text around it, where it must be told from its like.
    pub place: Option<String>,
    /// The leading text of its row.
    pub row: String,
    /// Its number among the lines that were compared.
    pub position: usize,
    /// The same for two nodes in one spot of one document, whatever they say.
    pub key: String,
    pub handle: Option<Handle>,
    /// The frame that an `iframe` node holds.
    pub frame: Option<String>,
}

impl Node {
    /// Enough to recognise it: `@e9 button "Place order"`.
    pub fn label(&self, refs: &Refs) -> String {
        self.words(refs, &clip(&self.name, 80), Vec::new())
    }

    /// The same for a person, to whom a ref means nothing.
    pub fn plain_label(&self, refs: &Refs) -> String {
        Self { handle: None, ..self.clone() }.label(refs)
    }

    /// All that is known of it: `@e7 textbox "Email" = "kim@example.com" required`.
    pub fn line(&self, refs: &Refs) -> String {
        if !self.cells.is_empty() {
            let row = self.words(refs, "", self.details().collect());
            let cell = |cell: &Node| match cell.line(refs) {
                line if line.is_empty() => quote(""),
                line => line,
            };
            return format!(
                "{row}: {}",
                self.cells.iter().map(cell).collect::<Vec<_>>().join(" | ")
            );
        }
        let value = self.value.iter().map(|value| format!("= {}", quote(value)));
        let options: Vec<_> = self.options.iter().map(|option| quote(option)).collect();
        let options = (!options.is_empty()).then(|| format!("options: {}", options.join(", ")));
        self.words(refs, &self.name, value.chain(self.details()).chain(options).collect())
    }

    /// Its line without a list of options, which an agent has seen before it acts.
    pub fn state(&self, refs: &Refs) -> String {
        Self { options: Vec::new(), ..self.clone() }.line(refs)
    }

    pub fn indent(&self) -> String {
        "  ".repeat(self.depth.min(DEEPEST_INDENT))
    }

    /// Whether the two would read the same, refs aside.
    pub fn reads_like(&self, other: &Self) -> bool {
        self.wording() == other.wording()
    }

    pub(super) fn wording(&self) -> impl Ord + std::hash::Hash + '_ {
        let cells: Vec<_> = self
            .cells
            .iter()
            .map(|cell| &cell.states)
            .enumerate()
            .filter(|(_, states)| !states.is_empty())
            .collect();
        (&self.role, &self.name, &self.value, &self.states, &self.options, cells)
    }

    /// States and the look may quote the page.
    fn details(&self) -> impl Iterator<Item = String> {
        let look = self.look.iter().map(|look| format!("({})", one_line(look)));
        self.states.iter().map(|state| one_line(state)).chain(look)
    }

    fn words(&self, refs: &Refs, name: &str, details: Vec<String>) -> String {
        let words = [
            self.handle.map(|handle| refs.name(handle)),
            (!self.role.is_empty()).then(|| self.role.clone()),
            (!name.is_empty()).then(|| quote(name)),
            self.hint.as_ref().map(|hint| format!("({})", quote(hint))),
            self.place.as_ref().map(|place| format!("in {}", quote(place))),
        ];
        words.into_iter().flatten().chain(details).collect::<Vec<_>>().join(" ")
    }
}

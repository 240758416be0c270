//! Changes that no line of a snapshot has: a colour, an icon, a selection, a drawing.

use serde::Deserialize;

use super::{Node, Refs, changes::Kind};

const MOST_SHOWN: usize = 6;

#[derive(Debug, Deserialize)]
pub struct Look {
    kind: Kind,
    /// Its states say how it looks now.
    node: Node,
    /// Whether it is worth a line only when nothing else has changed.
    #[serde(default, rename = "isLastResort")]
    is_last_resort: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Looks {
    list: Vec<Look>,
    /// Whether a canvas in view keeps its picture from scripts, so that it could not be compared.
    pub has_unread_canvas: bool,
}

impl Looks {
    /// Adds later ones, which overrule what was said of the same nodes.
    pub fn append(&mut self, mut later: Self) {
        self.list.retain(|old| later.list.iter().all(|new| new.node.key != old.node.key));
        self.list.append(&mut later.list);
        self.has_unread_canvas |= later.has_unread_canvas;
    }

    pub fn drop_last_resorts(&mut self) {
        self.list.retain(|look| !look.is_last_resort);
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// Whether only a picture can show what they are.
    pub fn are_all_drawings(&self) -> bool {
        self.list.iter().all(|look| look.node.role == "canvas")
    }

    pub fn lines(&self, refs: &Refs) -> Vec<String> {
        let line = |Look { kind, node, .. }: &Look| match kind {
            Kind::Added => format!("+ {}", node.state(refs)),
            Kind::Removed => format!("- {}", node.state(refs)),
            _ => format!("~ {}", node.state(refs)),
        };
        let more = (self.list.len() > MOST_SHOWN).then(|| "~ and more looks different".to_owned());
        self.list.iter().take(MOST_SHOWN).map(line).chain(more).collect()
    }
}

//! Pairs the lines that left a page with those that came, and words the result.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use similar::{Algorithm, DiffOp, capture_diff_slices};

use super::{
    Node, Refs,
    brevity::{Entry, by_urgency, count_options, count_repeats, is_chosen},
    looks::Looks,
    text::{clip, count},
};

/// Removals past this many are counted: the agent has seen them, and cannot use them.
const MOST_REMOVALS_SHOWN: usize = 6;

/// The lines of one frame that differ between two looks, as the page runtime sends them.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Difference {
    before: Vec<Node>,
    after: Vec<Node>,
    /// Text that came and went between the looks.
    passed: Vec<Node>,
    lines_before: usize,
    cut_short: bool,
    /// Whether only a part of a large page was compared.
    is_partial: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    Added,
    Changed,
    Removed,
    Moved,
    Passed,
}

#[derive(Debug, Default)]
pub struct Changes {
    list: Vec<(Kind, Node)>,
    /// The earlier state of the lines that were changed in place. A framework may take a row away
    /// by moving the next one's words into it.
    reworded: Vec<Node>,
    lines_before: usize,
    cut_short: bool,
    pub is_partial: bool,
    pub looks: Looks,
    /// Whether the reply's first line names a choice that is among the listed options.
    follows_choice: bool,
}

impl Changes {
    pub fn add(&mut self, difference: Difference) {
        let Difference { before, after, passed, lines_before, cut_short, is_partial } = difference;
        let Sorted { gone, come, moved } = sort_out(&before, &after);
        let gone_roles: HashMap<_, _> = gone.iter().map(|node| (&node.key, &node.role)).collect();
        let twins: HashSet<_> = gone.iter().filter_map(twin_key).collect();
        let mut replaced = HashSet::new();
        let mut list = Vec::new();
        for node in come {
            let in_place = gone_roles.get(&node.key) == Some(&&node.role);
            let twin = twin_key(&node).filter(|twin| twins.contains(twin));
            let kind = if in_place || twin.is_some() { Kind::Changed } else { Kind::Added };
            replaced.extend(in_place.then(|| node.key.clone()).or(twin));
            list.push((kind, node));
        }
        let is_replaced = |node: &Node| {
            replaced.contains(&node.key)
                || twin_key(node).is_some_and(|twin| replaced.contains(&twin))
        };
        list.extend(moved.into_iter().map(|node| (Kind::Moved, node)));
        list.extend(passed.into_iter().map(|node| (Kind::Passed, node)));
        let (mut reworded, removed): (Vec<_>, Vec<_>) = gone.into_iter().partition(is_replaced);
        let names: HashSet<_> = list.iter().map(|(_, node)| node.name.as_str()).collect();
        reworded.retain(|node| !names.contains(node.name.as_str()));
        list.extend(removed.into_iter().map(|node| (Kind::Removed, node)));
        self.append(Self {
            list,
            reworded,
            lines_before,
            cut_short,
            is_partial,
            ..Self::default()
        });
    }

    /// Adds later changes, which overrule what was said of the same nodes.
    pub fn append(&mut self, mut later: Self) {
        later.list.retain_mut(|(kind, node)| {
            let Some(at) = self.list.iter().position(|(_, earlier)| earlier.key == node.key) else {
                return true;
            };
            let (earlier_kind, earlier) = self.list.remove(at);
            *kind = match (earlier_kind, *kind) {
                (Kind::Added, Kind::Changed | Kind::Moved) => Kind::Added,
                // A menu that one step opened and the next closed is no news. A message is.
                (Kind::Added, Kind::Removed)
                    if earlier.handle.is_some() || earlier.name.is_empty() =>
                {
                    return false;
                }
                (Kind::Added, Kind::Removed) => Kind::Passed,
                (_, kind) => kind,
            };
            true
        });
        self.list.append(&mut later.list);
        self.reworded.append(&mut later.reworded);
        self.lines_before += later.lines_before;
        self.cut_short |= later.cut_short;
        self.is_partial |= later.is_partial;
        self.looks.append(later.looks);
        self.follows_choice |= later.follows_choice;
    }

    pub fn without_removals(mut self) -> Self {
        self.list.retain(|(kind, _)| *kind != Kind::Removed);
        self
    }

    /// Keeps only the messages, for a page that has been left.
    pub fn leave_page(&mut self) {
        let is_message =
            |node: &Node| matches!(&*node.role, "" | "alert" | "status" | "heading" | "row");
        self.list.retain(|(kind, node)| {
            *kind != Kind::Removed && node.handle.is_none() && is_message(node)
        });
        self.list.truncate(3);
        self.looks = Looks::default();
        self.list.iter_mut().for_each(|(kind, _)| *kind = Kind::Passed);
    }

    /// Drops the change that the reply's first line shows already.
    pub fn forget(&mut self, shown: &Node) {
        self.list.retain(|(_, node)| node.key != shown.key || !node.reads_like(shown));
        let choice = shown.value.as_ref().unwrap_or(&shown.name);
        self.follows_choice |=
            self.list.iter().any(|(_, node)| is_chosen(node) && choice.contains(&node.name));
    }

    /// Whether a snapshot would read differently.
    pub fn has_lines(&self) -> bool {
        !self.list.is_empty()
    }

    /// Whether there are so many that they need all the room that a reply has.
    pub fn are_many(&self) -> bool {
        self.list.len() - self.of(Kind::Removed).count() > 20
    }

    /// Whether so much was replaced that it is as good as a new page.
    pub fn replace_the_page(&self) -> bool {
        let lost = self.of(Kind::Removed).count() + self.of(Kind::Changed).count();
        lost > MOST_REMOVALS_SHOWN
            && lost * 2 > self.lines_before
            && self.of(Kind::Added).count() > 0
    }

    /// Messages first, so that a budget never cuts them; removals last.
    pub fn lines(&self, refs: &Refs) -> Vec<String> {
        let present =
            self.list.iter().filter(|(kind, _)| !matches!(kind, Kind::Removed | Kind::Moved));
        let mut entries = count_repeats(
            present.map(|(kind, node)| Entry { kind: *kind, node, others: 0 }).collect(),
        );
        if self.follows_choice {
            entries = count_options(entries);
        }

        let mut lines = Vec::new();
        let mut parents: Vec<usize> = Vec::new();
        let mut next_position = 0;
        for entry in by_urgency(entries) {
            let (node, note) = (entry.node, entry.note());
            // Across a gap, an outer line need not be this one's parent.
            let follows = std::mem::replace(&mut next_position, node.position + 1) == node.position;
            parents.retain(|depth| follows && *depth < node.depth);
            let indent = "  ".repeat(parents.len());
            parents.push(node.depth);
            lines.push(match entry.kind {
                Kind::Changed => format!("~ {indent}{}{note}", changed_line(node, refs)),
                Kind::Passed => format!("+ {} (gone again)", node.line(refs)),
                _ => format!("+ {indent}{}{note}", node.line(refs)),
            });
        }

        lines.extend(self.looks.lines(refs));

        lines.extend(self.of(Kind::Moved).next().map(|_| "in a new order:".into()));
        lines.extend(self.of(Kind::Moved).map(|node| format!("  {}", node.state(refs))));

        let removed: Vec<_> = self.of(Kind::Removed).collect();
        let shown = if removed.len() > MOST_REMOVALS_SHOWN { 3 } else { removed.len() };
        lines.extend(removed[..shown].iter().map(|node| {
            format!(
                "- {}",
                clip(
                    &Node { states: Vec::new(), cells: Vec::new(), look: None, ..(*node).clone() }
                        .state(refs),
                    120
                )
            )
        }));
        if shown < removed.len() {
            lines.push(format!("- and {}", count(removed.len() - shown, "more line")));
        }
        if self.cut_short {
            lines.push("more changed than is listed; browser_snapshot shows the page".into());
        }
        lines
    }

    /// What is new or reads otherwise, each with whether it has gone again.
    pub fn arrivals(&self) -> impl Iterator<Item = (&Node, bool)> {
        let come =
            self.list.iter().filter(|(kind, _)| !matches!(kind, Kind::Removed | Kind::Moved));
        come.map(|(kind, node)| (node, *kind == Kind::Passed))
    }

    /// What has gone, or has had other words put in its place.
    pub fn departures(&self) -> impl Iterator<Item = &Node> {
        self.of(Kind::Removed).chain(&self.reworded)
    }

    /// Whether a control that changed was there before under the same name.
    pub fn has_only_restated(&self, node: &Node) -> bool {
        node.handle.is_some()
            && self.of(Kind::Changed).any(|changed| changed.key == node.key)
            && !self.reworded.iter().any(|earlier| earlier.key == node.key)
    }

    pub fn are_cut_short(&self) -> bool {
        self.cut_short
    }

    fn of(&self, wanted: Kind) -> impl Iterator<Item = &Node> {
        self.list.iter().filter(move |(kind, _)| *kind == wanted).map(|(_, node)| node)
    }
}

fn changed_line(node: &Node, refs: &Refs) -> String {
    let is_emptied = node.role == "textbox" && node.value.is_none() && node.states.is_empty();
    node.line(refs) + if is_emptied { " = \"\"" } else { "" }
}

struct Sorted {
    gone: Vec<Node>,
    come: Vec<Node>,
    /// The stretch whose order changed, as it is now.
    moved: Vec<Node>,
}

/// Compares by what lines say, since a framework may rebuild an element or reuse it for other data.
fn sort_out(before: &[Node], after: &[Node]) -> Sorted {
    // A control whose state changed is that control, even if a neighbour now reads as it did.
    let earlier: HashMap<_, _> = before.iter().map(|node| (&node.key, node)).collect();
    let changed_state = |node: &&Node| {
        earlier.get(&node.key).is_some_and(|old| {
            old.name == node.name && old.row == node.row && old.states != node.states
        })
    };
    let restated: HashSet<_> = after.iter().filter(changed_state).map(|node| &node.key).collect();
    let [old, new] = [before, after].map(|nodes| {
        nodes
            .iter()
            .map(|node| {
                (node.wording(), &node.hint, &node.row, node.depth, restated.get(&node.key))
            })
            .collect::<Vec<_>>()
    });

    let mut edits = capture_diff_slices(Algorithm::Myers, &old, &new);
    edits.retain(|edit| !matches!(edit, DiffOp::Equal { .. }));
    let mut gone: Vec<_> = edits.iter().flat_map(DiffOp::old_range).collect();
    let mut come: Vec<_> = edits.iter().flat_map(DiffOp::new_range).collect();
    let mut moves = Vec::new();
    come.retain(|at| {
        let from =
            gone.iter().position(|from| old[*from] == new[*at]).map(|from| gone.remove(from));
        moves.extend(from.map(|from| (from, *at)));
        from.is_none()
    });

    // A line that moved is shown with those that it passed.
    let left_at =
        |from| edits.iter().find(|edit| edit.old_range().contains(&from)).map(DiffOp::new_range);
    let spans =
        moves.iter().flat_map(|(from, to)| [left_at(*from).unwrap_or(*to..*to), *to..*to + 1]);
    let span = spans.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default();
    let mut moved: Vec<_> =
        span.filter(|at| !come.contains(at)).map(|at| after[at].clone()).collect();
    // A row stands for its controls.
    let top = moved.iter().filter(|node| node.handle.is_none()).map(|node| node.depth).min();
    moved.retain(|node| node.handle.is_none() || top.is_none_or(|top| node.depth <= top));

    let pick = |nodes: &[Node], indices: Vec<usize>| {
        indices.into_iter().map(|at| nodes[at].clone()).collect()
    };
    Sorted { gone: pick(before, gone), come: pick(after, come), moved }
}

/// What a rebuilt control has in common with the one that it replaces.
fn twin_key(node: &Node) -> Option<String> {
    let is_named = !node.role.is_empty() && !node.name.is_empty();
    is_named.then(|| [&*node.role, &node.name, &node.row].join("\n"))
}

//! Makes a long list of changes fit its budget: repeats are counted, and what matters comes first.

use std::collections::HashMap;

use super::{Node, changes::Kind};

/// Fewer equal lines than this are listed, each with its ref.
const FEWEST_COUNTED: usize = 5;
/// After a field was set, a list of more options than this is cut to its start.
const MOST_OPTIONS_AFTER_CHOICE: usize = 10;
const OPTIONS_SHOWN: usize = 3;
/// About as many characters of changes as an action's reply is sure to have room for.
const SAFE_LENGTH: usize = 1100;
const MOST_LIFTED_FIELDS: usize = 6;

/// A line of a report, and the lines that it stands for.
pub struct Entry<'a> {
    pub kind: Kind,
    pub node: &'a Node,
    pub others: usize,
}

impl Entry<'_> {
    pub fn note(&self) -> String {
        match (self.others, &*self.node.role) {
            (0, _) => String::new(),
            (others, "option") => format!(" (and {others} more options in browser_snapshot)"),
            (others, _) => format!(" (and {others} more like it)"),
        }
    }
}

/// Lets the first of many equal lines stand for the others. A line that follows a different one
/// is kept, since that one may be its row.
pub fn count_repeats(entries: Vec<Entry<'_>>) -> Vec<Entry<'_>> {
    let mut groups = HashMap::<_, Vec<usize>>::new();
    for (at, Entry { kind, node, .. }) in entries.iter().enumerate() {
        let earlier = at.checked_sub(1).map(|at| entries[at].node);
        let has_row = earlier
            .is_some_and(|line| line.position + 1 == node.position && !line.reads_like(node));
        // Rows of data may well be equal, and a repeated value is read in its place.
        if !has_row && node.handle.is_some() && node.role != "row" {
            groups.entry((*kind, node.wording(), &node.hint)).or_default().push(at);
        }
    }
    let groups: Vec<_> =
        groups.into_values().filter(|group| group.len() >= FEWEST_COUNTED).collect();
    fold(entries, &groups)
}

/// For when a choice has been made: the options that were not chosen are no longer news.
pub fn count_options(entries: Vec<Entry<'_>>) -> Vec<Entry<'_>> {
    let is_spare = |node: &Node| node.role == "option" && !is_chosen(node);
    let options: Vec<_> = (0..entries.len()).filter(|at| is_spare(entries[*at].node)).collect();
    match options.len() > MOST_OPTIONS_AFTER_CHOICE {
        true => fold(entries, &[options[OPTIONS_SHOWN - 1..].to_vec()]),
        false => entries,
    }
}

pub fn is_chosen(node: &Node) -> bool {
    node.role == "option" && node.states.iter().any(|state| state == "selected")
}

fn fold<'a>(entries: Vec<Entry<'a>>, groups: &[Vec<usize>]) -> Vec<Entry<'a>> {
    let mut entries: Vec<_> = entries.into_iter().map(Some).collect();
    for group in groups {
        let folded = group[1..].iter().filter_map(|at| entries[*at].take());
        let others: usize = folded.map(|entry| entry.others + 1).sum();
        if let Some(first) = &mut entries[group[0]] {
            first.others += others;
        }
    }
    entries.into_iter().flatten().collect()
}

/// Puts first what a budget must not cut: messages, and the fields that it would not reach.
pub fn by_urgency(entries: Vec<Entry<'_>>) -> Vec<Entry<'_>> {
    let is_long = entries.len() > 10;
    let (mut length, mut lifted) = (0, 0);
    let mut ranked: Vec<_> = entries
        .into_iter()
        .map(|entry| {
            let Node { role, name, value, states, .. } = entry.node;
            let texts = [role, name].into_iter().chain(value).chain(states);
            length += 14 + texts.map(String::len).sum::<usize>();
            let is_field = matches!(&**role, "textbox" | "searchbox" | "combobox");
            let is_message = is_long && matches!(&**role, "alert" | "status");
            let rank = if entry.kind == Kind::Passed || is_message {
                0
            } else if is_field && length > SAFE_LENGTH && lifted < MOST_LIFTED_FIELDS {
                lifted += 1;
                1
            } else {
                2
            };
            (rank, entry)
        })
        .collect();
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, entry)| entry).collect()
}

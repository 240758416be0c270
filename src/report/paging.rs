//! Cuts what is too long into pages. Pages joined in order are the whole.

use super::{
    Node, Refs,
    text::{clip, head, length},
};

/// Where a page of nodes starts: a node, and a byte of its text if that had to be split.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Position {
    pub node: usize,
    offset: usize,
}

/// The lines from `start` that fit `budget`, and where the next page starts.
pub fn node_page(
    nodes: &[Node],
    start: Position,
    budget: usize,
    refs: &Refs,
) -> (String, Position) {
    let mut lines = Vec::new();
    let mut left = budget;
    let mut next = start;
    while let Some(node) = nodes.get(next.node) {
        let name = &node.name[next.offset..];
        let render = |name: &str| {
            let part = Node { name: name.into(), cells: Vec::new(), ..node.clone() };
            node.indent() + &part.line(refs)
        };
        let line = match node.indent() + &node.line(refs) {
            whole if next.offset == 0 && (length(&whole) < budget || !lines.is_empty()) => whole,
            _ => render(name),
        };
        if length(&line) < left {
            left -= length(&line) + 1;
        } else if !lines.is_empty() {
            break;
        } else if let Some(part) = longest_fitting(name, |part| length(&render(part)) < left) {
            // Alone it fills the page, so its text goes on in the next.
            return (render(part), Position { offset: next.offset + part.len(), ..next });
        } else {
            return (clip(&line, left.max(20)), Position { node: next.node + 1, offset: 0 });
        }
        lines.push(line);
        next = Position { node: next.node + 1, offset: 0 };
    }
    (lines.join("\n"), next)
}

fn longest_fitting(text: &str, fits: impl Fn(&str) -> bool) -> Option<&str> {
    let ends: Vec<_> = text.char_indices().skip(1).map(|(at, _)| at).collect();
    let fitting = ends.partition_point(|end| fits(&text[..*end]));
    let part = &text[..ends[fitting.checked_sub(1)?]];
    Some(part.rfind(' ').filter(|at| *at > part.len() / 2).map_or(part, |at| &part[..=at]))
}

/// The start of `text` that fits `budget`, ending at a line's or word's end where one is near.
pub fn text_page(text: &str, budget: usize) -> &str {
    let page = head(text, budget.max(2));
    if page.len() == text.len() {
        return text;
    }
    let end_near = |mark| page.rfind(mark).filter(|at| *at > page.len() * 3 / 4);
    end_near('\n').or_else(|| end_near(' ')).map_or(page, |at| &page[..=at])
}

/// The first lines that fit `budget`, and the others.
pub fn lines_within(lines: &[String], budget: usize) -> (&[String], &[String]) {
    let mut used = 0;
    let fits = |line: &&String| {
        used += length(line) + 1;
        used <= budget
    };
    lines.split_at(lines.iter().take_while(fits).count())
}

/// The last line of a snapshot that is not whole: a map of the rest, as far as it fits.
pub fn not_shown(rest: &[&Node], cursor: &str, budget: usize, refs: &Refs) -> String {
    let ending = format!("cursor {cursor}");
    let mut parts = Vec::new();
    let mut left = budget.saturating_sub(length(&ending) + "not shown: ".len());
    for node in rest {
        let part = node.state(refs);
        match left.checked_sub(length(&part) + 3) {
            Some(less) => left = less,
            None => break,
        }
        parts.push(part);
    }
    if parts.is_empty() {
        parts.push("the rest".into());
    }
    format!("not shown: {} · {ending}", parts.join(" · "))
}

//! Pages keep to their budget, and joined they are the whole.

use proptest::prelude::*;

use super::{seeded, text};
use crate::report::{
    Node, Refs,
    paging::{Position, node_page, text_page},
    text::length,
};

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn of_text(whole in text(1500), budget in 2..400usize) {
        let mut rest = whole.as_str();
        while !rest.is_empty() {
            let page = text_page(rest, budget);
            prop_assert!((1..=budget).contains(&length(page)));
            rest = rest.strip_prefix(page).unwrap();
        }
    }

    #[test]
    fn of_nodes(
        lines in prop::collection::vec((0..20usize, text(300)), 0..12),
        budget in 40..600usize,
    ) {
        let node = |(depth, name)| Node { depth, name, ..Node::default() };
        let nodes: Vec<_> = lines.into_iter().map(node).collect();
        let (mut joined, mut position) = (String::new(), Position::default());
        while position.node < nodes.len() {
            let (page, next) = node_page(&nodes, position, budget, &Refs::default());
            prop_assert!(length(&page) <= budget && next != position, "{page}");
            for line in page.lines().filter(|line| !line.trim().is_empty()) {
                joined += &serde_json::from_str::<String>(line).unwrap();
            }
            position = next;
        }
        prop_assert_eq!(joined, nodes.iter().map(|node| node.name.as_str()).collect::<String>());
    }
}

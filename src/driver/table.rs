//! A table as the page has it, and the same with one text in each row and column.

use std::collections::BTreeSet;

use serde::Deserialize;

use crate::{base::limits::LARGEST_VALUE, report::Node};

/// How many rows are read of one table, its headers aside.
pub const MOST_ROWS: usize = 10_000;

/// Its text, its column if the page states one, and how many columns and rows it spans.
#[derive(Deserialize)]
struct Cell(String, Option<usize>, usize, usize);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PageTable {
    pub node: Node,
    /// The headers come first.
    rows: Vec<Vec<Cell>>,
    header_rows: usize,
    /// The depth of each row below the headers, in a tree.
    levels: Option<Vec<u32>>,
    /// What the page says that it has.
    pub stated_rows: Option<usize>,
    pub stated_columns: Option<usize>,
    /// How many rows are closed over rows of their own.
    pub collapsed: usize,
    /// Whether it has a pager that leads to other rows.
    pub is_paged: bool,
    stop: Option<Stop>,
}

/// Why the reading ended before the table did.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stop {
    Rows,
    Size,
    Time,
    /// The page did not draw the next rows.
    Stalled,
}

pub struct Table {
    pub header: Option<Vec<String>>,
    pub rows: Vec<Vec<String>>,
    pub stop: Option<Stop>,
}

/// A cell, in one of the rows that it reaches.
#[derive(Clone, Copy)]
struct Placed<'a> {
    text: &'a str,
    start: usize,
    end: usize,
    rows_left: usize,
}

impl PageTable {
    /// A cell that spans is repeated in each place that it covers.
    pub fn resolve(&self) -> Table {
        // A column in which no cell starts is hidden, or the excess of a span.
        let starts: BTreeSet<_> = self.placed().flatten().map(|cell| cell.start).collect();
        let starts = Vec::from_iter(starts);
        let (mut rows, mut size, mut stop) = (Vec::new(), 0, self.stop);
        for cells in self.placed() {
            let mut row = vec![""; starts.len()];
            for Placed { text, start, end, .. } in cells {
                let [start, end] = [start, end].map(|at| starts.partition_point(|each| *each < at));
                row[start..end].fill(text);
            }
            size += row.iter().map(|text| text.len() + 1).sum::<usize>();
            if size > LARGEST_VALUE {
                stop = Some(Stop::Size);
                break;
            }
            rows.push(row.into_iter().map(String::from).collect::<Vec<_>>());
        }

        let headers: Vec<_> = rows.drain(..self.header_rows.min(rows.len())).collect();
        let mut header: Option<Vec<_>> = (!headers.is_empty())
            .then(|| (0..starts.len()).map(|column| column_name(&headers, column)).collect());
        if let Some(levels) = &self.levels {
            header.iter_mut().for_each(|names| names.push("level".into()));
            rows.iter_mut().zip(levels).for_each(|(row, level)| row.push(level.to_string()));
        }
        Table { header, rows, stop }
    }

    /// Each row's own cells, with those that reach into it from above.
    fn placed(&self) -> impl Iterator<Item = Vec<Placed<'_>>> {
        self.rows.iter().scan(Vec::<Placed>::new(), |above, cells| {
            above.retain(|cell| cell.rows_left > 1);
            above.iter_mut().for_each(|cell| cell.rows_left -= 1);
            above.sort_by_key(|cell| cell.start);
            let (mut row, mut next) = (above.clone(), 0);
            for Cell(text, column, columns, rows) in cells {
                let skip = |free, taken: &Placed| match (taken.start..taken.end).contains(&free) {
                    true => taken.end,
                    false => free,
                };
                let start = column.unwrap_or_else(|| above.iter().fold(next, skip));
                next = start.saturating_add(*columns);
                row.push(Placed { text, start, end: next, rows_left: *rows });
            }
            above.clone_from(&row);
            Some(row)
        })
    }
}

/// The headers over a column, from the top: `2030 / Sales`.
fn column_name(headers: &[Vec<String>], column: usize) -> String {
    let mut names: Vec<_> = headers.iter().map(|row| row[column].as_str()).collect();
    names.retain(|name| !name.is_empty());
    names.dedup();
    names.join(" / ")
}

impl Table {
    pub fn width(&self) -> usize {
        self.lines().next().map_or(0, Vec::len)
    }

    /// The header, and then the rows.
    pub fn lines(&self) -> impl Iterator<Item = &Vec<String>> {
        self.header.iter().chain(&self.rows)
    }

    pub fn rewrite(&mut self, change: impl Fn(&str) -> String) {
        let cells = self.header.iter_mut().chain(&mut self.rows).flatten();
        cells.for_each(|text| *text = change(text));
    }
}

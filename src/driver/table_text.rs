//! A table as CSV, Markdown or JSON.

use std::{collections::HashSet, sync::LazyLock};

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Table;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TableFormat {
    #[default]
    Csv,
    Markdown,
    Json,
}

/// A sign and then only a number, with its currency or per cent sign; or a dash for "none".
static SIGNED_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(-|[-+] ?[$€£¥₹₩]?\.?[0-9]([0-9,.]| [0-9]{3})*([eE][-+]?[0-9]+)? ?[%€]?)$")
        .expect("the pattern is valid")
});

impl TableFormat {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Csv => "csv",
            Self::Markdown => "md",
            Self::Json => "json",
        }
    }

    pub fn write(self, table: &Table) -> String {
        match self {
            Self::Csv => csv(table, str::to_owned),
            Self::Markdown => markdown(table),
            Self::Json => json(table),
        }
    }

    /// The same for a file, which a spreadsheet may open.
    pub fn write_file(self, table: &Table) -> String {
        match self {
            Self::Csv => csv(table, as_text) + "\n",
            _ => self.write(table) + "\n",
        }
    }
}

/// A spreadsheet takes what follows an apostrophe for text.
fn as_text(cell: &str) -> String {
    let start = cell.trim_start();
    let is_formula = start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        && !SIGNED_NUMBER.is_match(start);
    if is_formula { format!("'{cell}") } else { cell.into() }
}

fn csv(table: &Table, guard: fn(&str) -> String) -> String {
    // Some readers split at a semicolon or a tab, and most skip an empty line.
    let needs_quotes = |text: &str| {
        text.contains([',', '"', '\n', '\r', ';', '\t']) || (text.is_empty() && table.width() == 1)
    };
    let field = |cell: &String| match guard(cell) {
        text if needs_quotes(&text) => format!("\"{}\"", text.replace('"', "\"\"")),
        text => text,
    };
    let line = |row: &Vec<String>| row.iter().map(field).collect::<Vec<_>>().join(",");
    table.lines().map(line).collect::<Vec<_>>().join("\n")
}

fn markdown(table: &Table) -> String {
    let escape = |cell: &String| {
        let mut escaped = String::new();
        for letter in cell.chars() {
            match letter {
                '\n' | '\r' => escaped.push_str("<br>"),
                '\\' | '|' | '<' | '[' | '*' | '`' => escaped.extend(['\\', letter]),
                _ => escaped.push(letter),
            }
        }
        escaped
    };
    let line = |row: &Vec<String>| {
        format!("| {} |", row.iter().map(escape).collect::<Vec<_>>().join(" | "))
    };
    // Markdown has no table without a header.
    let header = table.header.clone().unwrap_or_else(|| vec![String::new(); table.width()]);
    let rule = vec!["---".to_owned(); table.width()];
    [&header, &rule].into_iter().chain(&table.rows).map(line).collect::<Vec<_>>().join("\n")
}

/// An object for each row, or an array where there is no header.
fn json(table: &Table) -> String {
    let keys = table.header.as_deref().map(distinct_keys);
    let line = |row: &Vec<String>| {
        let cells = row.iter().map(|cell| Value::from(cell.as_str()));
        match &keys {
            Some(keys) => Value::from(keys.iter().cloned().zip(cells).collect::<Map<_, _>>()),
            None => cells.collect(),
        }
        .to_string()
    };
    format!("[{}]", table.rows.iter().map(line).collect::<Vec<_>>().join(",\n"))
}

/// Two columns of one name would be one key.
fn distinct_keys(header: &[String]) -> Vec<String> {
    let mut taken = HashSet::new();
    let key = |(at, name): (usize, &String)| {
        let name = if name.is_empty() { format!("column {}", at + 1) } else { name.clone() };
        let mut keys = [name.clone()].into_iter().chain((2..).map(|nth| format!("{name} ({nth})")));
        keys.find(|key| taken.insert(key.clone())).unwrap_or_default()
    };
    header.iter().enumerate().map(key).collect()
}

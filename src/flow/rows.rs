//! A flow's inputs, from the rows of a CSV file as a spreadsheet saves it.

use std::{collections::BTreeMap, fs, io, path::Path};

use super::format::{Flow, Input};
use crate::{
    base::{
        error::{Code, Error, Result},
        home::read_text,
    },
    report::text::{clip, count, quote},
};

const LARGEST_FILE: u64 = 16 << 20;
const DELIMITERS: [u8; 4] = *b",;\t|";
/// A title and a few notes may stand above the header.
const MOST_LINES_ABOVE: usize = 20;

pub struct Row {
    pub line: usize,
    pub inputs: BTreeMap<String, String>,
}

pub struct Rows {
    pub rows: Vec<Row>,
    /// The columns that are no inputs.
    pub unused: Vec<String>,
}

struct Record {
    line: usize,
    cells: Vec<String>,
}

type Texts = BTreeMap<String, String>;

/// An input that is `given` must not be a column too. One that is `inherited` has that as its default.
pub fn read(path: &Path, flow: &Flow, given: &Texts, inherited: &Texts) -> Result<Rows> {
    let refuse = |cause: String| {
        Error::new(Code::BadArgument, format!("{}: {cause}", path.display()))
            .progress("no row was run")
    };
    if path
        .extension()
        .is_some_and(|it| ["xlsx", "xls", "ods", "numbers"].iter().any(|kind| it == *kind))
    {
        return Err(refuse("it is a workbook; save its sheet as CSV in UTF-8".into()));
    }
    let text = fs::metadata(path).and_then(|file| match file.len() > LARGEST_FILE {
        true => Err(io::Error::other(format!("it may have {} MiB", LARGEST_FILE >> 20))),
        false => read_text(path),
    });
    let text = text.map_err(|cause| refuse(cause.to_string()))?;
    let with_default = |input: &Input| {
        let default = inherited.get(&input.name).or(input.default.as_ref()).cloned();
        Input { default, ..input.clone() }
    };
    let inputs: Vec<_> = flow.header.inputs.iter().map(with_default).collect();
    parse(&text, &inputs, &given.keys().map(String::as_str).collect::<Vec<_>>()).map_err(refuse)
}

fn parse(text: &str, inputs: &[Input], given: &[&str]) -> Result<Rows, String> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let input_of = |cell: &String| inputs.iter().find(|input| plain(&input.name) == plain(cell));
    let readings = DELIMITERS.map(|delimiter| {
        let records = records(&text, delimiter);
        let named = |record: &Record| record.cells.iter().filter_map(input_of).count();
        let start = records.iter().take(MOST_LINES_ABOVE).map(named).enumerate();
        let (at, named) = start.rev().max_by_key(|(_, named)| *named).unwrap_or_default();
        // With one column, only the rows can tell what parts the cells.
        let width = records.get(at).map_or(0, |header| header.cells.len());
        let is_even = records.iter().skip(at).all(|record| record.cells.len() <= width);
        ((named, width, is_even), at, records)
    });
    let best = readings.into_iter().rev().max_by_key(|(rank, ..)| *rank);
    let Some((_, at, records)) = best.filter(|((named, ..), ..)| *named > 0) else {
        let names: Vec<_> = inputs.iter().map(|input| &*input.name).collect();
        return Err(match names.is_empty() {
            true => "the flow has no inputs for its columns".into(),
            false => {
                format!("it has no header that names the flow's inputs ({})", names.join(", "))
            }
        });
    };
    let header = &records[at];
    let columns: Vec<_> = header.cells.iter().map(input_of).collect();
    let unused = header.cells.iter().filter(|cell| !cell.is_empty() && input_of(cell).is_none());
    let unused: Vec<_> = unused.cloned().collect();
    for input in inputs {
        let own = columns.iter().flatten().filter(|column| column.name == input.name).count();
        let is_near =
            |cell: &&String| strsim::jaro_winkler(&plain(cell), &plain(&input.name)) > 0.9;
        let (name, line) = (&input.name, header.line);
        match (own, given.contains(&&**name), unused.iter().find(is_near)) {
            (1, false, _) | (0, true, _) => {}
            (1, true, _) => return Err(format!("{name} is a column, and is given by --input too")),
            (0, _, Some(near)) => {
                return Err(format!("line {line}: no column is {name}. Is {} meant?", quote(near)));
            }
            (0, ..) if input.default.is_some() => {}
            (0, ..) => {
                return Err(format!("line {line}: no column is {name}, which has no default"));
            }
            _ => return Err(format!("line {line}: {own} columns are {name}")),
        }
    }
    if let Some(last) = records.last().filter(|last| is_unclosed(&text, last)) {
        return Err(format!("line {}: a quote is not closed", last.line));
    }
    let data = records[at + 1..].iter().filter(|record| record.cells != header.cells);
    let rows = data.map(|record| row(record, &columns)).collect::<Result<Vec<_>, _>>()?;
    let is_unit = |cell: &String| {
        cell.is_empty()
            || cell == "-"
            || (cell.starts_with(['(', '[']) && cell.ends_with([')', ']']))
    };
    if let Some(units) = records.get(at + 1).filter(|first| first.cells.iter().all(is_unit)) {
        return Err(format!(
            "line {} looks like units, not like a row to run; remove it",
            units.line
        ));
    }
    let is_total =
        |cell: &String| ["total", "totals", "sum", "grandtotal"].contains(&&*plain(cell));
    let first_text = |record: &Record| record.cells.iter().find(|cell| !cell.is_empty()).cloned();
    if let Some(total) = records
        .last()
        .filter(|last| rows.len() > 1 && first_text(last).is_some_and(|it| is_total(&it)))
    {
        return Err(format!(
            "line {} looks like a total, not like a row to run; remove it, or move it up",
            total.line
        ));
    }
    if rows.is_empty() {
        return Err(format!("it has no rows under its header, on line {}", header.line));
    }
    Ok(Rows { rows, unused })
}

fn row(Record { line, cells }: &Record, columns: &[Option<&Input>]) -> Result<Row, String> {
    let needed = columns.iter().rposition(Option::is_some).unwrap_or_default() + 1;
    if cells.len() < needed || cells.iter().skip(columns.len()).any(|cell| !cell.is_empty()) {
        let (start, cells) = (quote(&clip(&cells[0], 40)), count(cells.len(), "cell"));
        return Err(format!(
            "line {line}, which starts with {start}, has {cells}, and the header has {}",
            columns.len()
        ));
    }
    let pairs = columns
        .iter()
        .zip(cells)
        .filter_map(|(input, cell)| Some(((*input)?.name.clone(), cell.clone())));
    let inputs: BTreeMap<_, _> = pairs.collect();
    if inputs.values().all(String::is_empty) {
        return Err(format!("line {line} has text, but none in a column that is an input"));
    }
    Ok(Row { line: *line, inputs })
}

/// Without the rows that are empty.
fn records(text: &str, delimiter: u8) -> Vec<Record> {
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader.has_headers(false).flexible(true).delimiter(delimiter);
    let records = reader.from_reader(text.as_bytes()).into_records().flatten().map(|record| {
        let place = record.position().map_or((1, 0), |it| (it.line() as usize, it.byte() as usize));
        // A record's position is where the one before it ended.
        let blank = text.bytes().skip(place.1).take_while(|byte| *byte == b'\n').count();
        Record { line: place.0 + blank, cells: record.iter().map(cell).collect() }
    });
    records.filter(|record| record.cells.iter().any(|cell| !cell.is_empty())).collect()
}

/// `="007"` is how a file keeps a spreadsheet from dropping the zeros.
fn cell(written: &str) -> String {
    let text = written.trim();
    let is_padded = written.starts_with(' ');
    let inner = text.strip_prefix("=\"").or(text.strip_prefix('"').filter(|_| is_padded));
    inner.and_then(|inner| inner.strip_suffix('"')).unwrap_or(text).replace('\u{a0}', " ")
}

/// The reader takes all the rest of the file for such a cell.
fn is_unclosed(text: &str, last: &Record) -> bool {
    let rest = text.lines().skip(last.line - 1);
    let quotes: usize = rest.map(|line| line.matches('"').count()).sum();
    quotes % 2 == 1 && last.cells.iter().any(|cell| cell.contains('\n'))
}

/// `E-mail`, `e mail` and `email` name one input.
fn plain(name: &str) -> String {
    name.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Vec<(usize, Vec<String>)>, String> {
        let input = |name: &str| Input { name: name.into(), default: None, is_secret: false };
        let rows = parse(text, &[input("name"), input("post_code")], &[])?.rows.into_iter();
        Ok(rows.map(|row| (row.line, row.inputs.into_values().collect())).collect())
    }

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        for (text, line) in [
            ("name,post_code\n\"Lee, Kim\",007\n", 2),
            ("Name;Post code;\r\nLee, Kim;007;\r\n;;\r\n", 2),
            ("sep=;\nname;post_code\nLee, Kim;=\"007\"", 3),
            ("Customers, 2030\n\nnote\tPOST-CODE\tname\n\n\nx\t 007 \tLee, Kim\n", 6),
            ("name,post_code\r\"Lee, Kim\",007\rname,post_code\r", 2),
        ] {
            assert_eq!(
                read(text),
                Ok(vec![(line, vec!["Lee, Kim".into(), "007".into()])]),
                "{text}"
            );
        }
    }

    #[test]
    fn a_row_that_could_be_misread_is_refused_by_its_line() {
        for (text, cause) in [
            ("name,post_code\nLee, Kim,007", "line 2, which starts with \"Lee\", has 3 cells"),
            ("name,post_code\nKim,1\nSaved on Monday", "line 3, which starts"),
            ("name,post_code\nKim,\"1\nLee,2\n", "line 2: a quote is not closed"),
            ("name,post_cod\nKim,1", "line 1: no column is post_code. Is \"post_cod\" meant?"),
            ("name,post_code\nKim,1\nTotal,1", "line 3 looks like a total"),
            ("name,post_code\n,-\nKim,1", "line 2 looks like units"),
            ("Kim,1", "it has no header"),
        ] {
            assert!(read(text).unwrap_err().starts_with(cause), "{:?}", read(text));
        }
    }
}

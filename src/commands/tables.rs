//! Tables, grids and lists as rows and columns.

use super::prelude::*;
use crate::{
    base::limits::LARGEST_VALUE,
    driver::{MOST_ROWS, PageTable, Stop, Table, TableFormat},
    engine,
    report::text::length,
};

/// A long grid is scrolled through a screen at a time. Many clients give a call a minute.
const LEAST_TIME: Duration = Duration::from_secs(55);
/// Beside a file, the start of the table is enough to see what it holds.
const SAMPLE_BUDGET: usize = 1000;

pub fn commands() -> Vec<Entry> {
    vec![entry::<ReadTable>()]
}

/// Read all rows of a table, grid or list, also those drawn only by scrolling.
///
/// The selector names the table, or an element around it. A cell that spans is repeated in each
/// place that it covers, and several rows of headers are joined, as in `2030 / Sales`. JSON has an
/// object for each row, or an array where there is no header. A tree gets a last column, `level`.
///
/// A grid that draws only what is in view is scrolled down and across, and then put back. The
/// reading stops after 10,000 rows or about 50 seconds. A `not read:` line says what is missing,
/// and `complete` is then false. Of a table with pages, only the one that shows is read.
///
/// `save` writes all of it into the session's `downloads` folder. In a CSV file, a cell that a
/// spreadsheet would run as a formula starts with an apostrophe. A signed number stays as it is.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct ReadTable {
    #[schemars(length(min = 1))]
    selector: Option<String>,
    #[serde(default)]
    format: TableFormat,
    #[schemars(range(min = 200, max = 2_000_000))]
    max_chars: Option<u32>,
    #[schemars(length(min = 1))]
    cursor: Option<String>,
    /// Also write it to a file
    #[serde(default)]
    save: bool,
}

#[derive(Default, Serialize, JsonSchema)]
struct Rows {
    content: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    rows: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    complete: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cursor: Option<String>,
}

impl Command for ReadTable {
    const SPEC: Spec = Spec::reads("read_table", EventType::Read, "Read a table").listed();
    type Data = Rows;

    fn time_limit(&self, usual: Duration) -> Duration {
        usual.max(LEAST_TIME)
    }

    async fn run(self, cx: &Context) -> Result<Outcome<Rows>> {
        let refuse = |cause: &str| Err(Error::new(Code::BadArgument, cause));
        match (&self.cursor, &self.selector) {
            (None, None) => {
                refuse("selector is required: name the table by its ref, or by CSS such as `table`")
            }
            (Some(_), _) if self.save => {
                refuse("save writes the whole table, so it takes no cursor")
            }
            (Some(cursor), _) => {
                cx.engine().await?;
                let part = cx.reply.follow(cursor, cx.reply.read_budget(self.max_chars)).await?;
                let content = part.whole.as_deref().unwrap_or_default().to_owned();
                Outcome::new(part.text, Rows { content, cursor: part.cursor, ..Rows::default() })
            }
            (None, Some(selector)) => self.read(cx, selector).await,
        }
    }
}

impl ReadTable {
    async fn read(&self, cx: &Context, selector: &str) -> Result<Outcome<Rows>> {
        let found = engine::read_table(cx.engine().await?, selector).await?;
        let mut table = found.resolve();
        // Once a format has escaped a secret, it is no longer known for one.
        let masks = cx.caller.masks();
        table.rewrite(|text| masks.mask(text));

        let path = self.save.then(|| save(cx, &table, self.format)).transpose()?;
        let gaps = gaps_in(&found, &table);
        let (rows, columns) = (count(table.rows.len(), "row"), count(table.width(), "column"));
        let heading = lines(
            [format!("{rows} and {columns} of {}", found.node.label(cx.refs()))]
                .into_iter()
                .chain(gaps.iter().map(|gap| format!("not read: {gap}")))
                .chain(path.iter().map(|path| format!("saved: {path}"))),
        );
        let mut room = cx.reply.read_budget(self.max_chars).saturating_sub(length(&heading) + 1);
        if self.save && self.max_chars.is_none() {
            room = room.min(SAMPLE_BUDGET);
        }
        let content = self.format.write(&table);
        let part = cx.reply.show_text(&content, room);
        let (rows, complete) = (Some(table.rows.len()), Some(gaps.is_empty()));
        let data = Rows { content, rows, complete, path, cursor: part.cursor };
        Outcome::new(lines([heading, part.text]), data)
    }
}

/// What the table has that was not read.
fn gaps_in(found: &PageTable, table: &Table) -> Vec<String> {
    let stated = found.stated_rows.filter(|stated| *stated > table.rows.len());
    let rest =
        stated.map_or("any further rows".into(), |all| format!("the rest of its {all} rows"));
    let stopped = |why: String| format!("{rest}; stopped {why}. Filter or sort it to get others");
    let rows = match table.stop {
        Some(Stop::Rows) => Some(stopped(format!("at the limit of {MOST_ROWS} rows"))),
        Some(Stop::Size) => Some(stopped(format!("at the limit of {} MiB", LARGEST_VALUE >> 20))),
        Some(Stop::Time) => Some(stopped("when time ran out".into())),
        Some(Stop::Stalled) => Some(format!("{rest}; the page did not draw them when scrolled")),
        None if found.is_paged => Some(format!("{rest}; it has other pages")),
        None => stated.map(|_| format!("{rest}; no scrolling shows them, so look for other pages")),
    };
    let columns = found.stated_columns.filter(|stated| *stated > table.width());
    let columns =
        columns.map(|all| format!("the rest of its {all} columns, which it does not show"));
    let collapsed = (found.collapsed > 0)
        .then(|| format!("what is inside {}", count(found.collapsed, "collapsed row")));
    [rows, columns, collapsed].into_iter().flatten().collect()
}

fn save(cx: &Context, table: &Table, format: TableFormat) -> Result<String> {
    cx.session().save_file("table", format.extension(), format.write_file(table).as_bytes())
}

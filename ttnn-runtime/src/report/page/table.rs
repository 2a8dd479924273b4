//! A table whose rows travel as data. `table.js` sorts and filters them, and makes elements for one page at a time.

use foldhash::HashMap;
use maud::{Markup, html};
use serde_json::{Number, json};

/// A browser cannot hold many more.
pub(super) const MOST_ROWS: usize = 500_000;

/// How `table.js` shows and sorts the cells of a column.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Text,
    /// Text that is broken into lines.
    Prose,
    /// One tensor type to a line.
    Types,
    Count,
    Bytes,
    Nanoseconds,
    Flops,
    /// Thousandths of a whole, with a bar.
    Share,
    /// The number of a step, which links to its row.
    Step,
    /// A number that links to the pair of ops in its row.
    Pair,
    /// A relative error.
    Error,
    /// Text that is searched, but shown elsewhere.
    Detail,
    /// Not shown: the table lists one group of rows at a time.
    Group,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Prose => "prose",
            Self::Types => "types",
            Self::Count => "count",
            Self::Bytes => "bytes",
            Self::Nanoseconds => "time",
            Self::Flops => "flops",
            Self::Share => "share",
            Self::Step => "step",
            Self::Pair => "pair",
            Self::Error => "error",
            Self::Detail => "detail",
            Self::Group => "group",
        }
    }
}

/// `None` is an empty cell.
type Cells = Vec<Option<Number>>;

pub(super) struct Table {
    rows: usize,
    is_cut_short: bool,
    columns: Vec<(String, Kind, Cells)>,
    /// The cells of text columns index these, so that each text is stored once.
    texts: HashMap<String, u64>,
}

impl Table {
    pub(super) fn new(rows: usize) -> Self {
        Self {
            rows: rows.min(MOST_ROWS),
            is_cut_short: rows > MOST_ROWS,
            columns: Vec::new(),
            texts: HashMap::default(),
        }
    }

    /// Adds a column with `cell(row)` in each row, unless all of them are empty.
    fn column(&mut self, title: &str, kind: Kind, cell: impl FnMut(usize) -> Option<Number>) {
        let cells: Cells = (0..self.rows).map(cell).collect();
        if cells.iter().any(Option::is_some) {
            self.columns.push((title.to_owned(), kind, cells));
        }
    }

    pub(super) fn numbers(&mut self, title: &str, kind: Kind, mut cell: impl FnMut(usize) -> Option<u64>) {
        self.column(title, kind, |row| cell(row).map(Number::from));
    }

    /// As [`Table::numbers`], with an empty cell for 0.
    pub(super) fn amounts(&mut self, title: &str, kind: Kind, cell: impl Fn(usize) -> u64) {
        self.numbers(title, kind, |row| Some(cell(row)).filter(|&amount| amount > 0));
    }

    /// JSON has no infinity, so the largest float stands for it.
    pub(super) fn errors(&mut self, title: &str, cell: impl Fn(usize) -> Option<f64>) {
        self.column(title, Kind::Error, |row| Number::from_f64(cell(row)?.min(f64::MAX)));
    }

    pub(super) fn texts(&mut self, title: &str, kind: Kind, cell: impl Fn(usize) -> Option<String>) {
        let mut texts = std::mem::take(&mut self.texts);
        self.numbers(title, kind, |row| {
            let next = texts.len() as u64;
            Some(*texts.entry(cell(row)?).or_insert(next))
        });
        self.texts = texts;
    }

    /// It opens with `page` rows, and the largest of the column `sorted_by` first.
    pub(super) fn render(self, id: &str, page: usize, sorted_by: Option<&str>) -> Markup {
        let mut texts = vec![""; self.texts.len()];
        for (text, &index) in &self.texts {
            texts[index as usize] = text;
        }
        let cells: Vec<_> = self.columns.iter().map(|(_, _, cells)| cells).collect();
        html! {
            @if self.is_cut_short {
                p.note { "The first " (MOST_ROWS) " rows are listed. A report whose name ends in .json has all." }
            }
            @if self.rows == 0 {
                p.note id=(id) { "There are none." }
            } @else {
                .table id=(id) data-page=(page) data-rows=(json!({"texts": texts, "columns": cells})) {
                    .controls {
                        input type="search" placeholder="Filter: words, step 5, line 9" aria-label="Filter the rows";
                        output {}
                        button.previous aria-label="Previous page" { "‹" }
                        button.next aria-label="Next page" { "›" }
                    }
                    .scroll {
                        table {
                            thead { tr { @for (title, kind, _) in &self.columns {
                                th class=(kind.name()) aria-sort=[(sorted_by == Some(title)).then_some("descending")] {
                                    button { (title) }
                                }
                            } } }
                            tbody {}
                        }
                    }
                }
            }
        }
    }
}

//! A table whose rows travel as data. `page.js` sorts and filters them, and makes elements for one page at a time.

use foldhash::HashMap;
use maud::{Markup, html};
use serde_json::json;

/// How `page.js` shows and sorts the cells of a column.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Text,
    /// Text of several lines.
    Types,
    Count,
    Bytes,
    Nanoseconds,
    /// Thousandths of a whole, with a bar.
    Share,
    /// The number of a step, which links to its row.
    Step,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Types => "types",
            Self::Count => "count",
            Self::Bytes => "bytes",
            Self::Nanoseconds => "time",
            Self::Share => "share",
            Self::Step => "step",
        }
    }
}

/// `None` is an empty cell.
type Cells = Vec<Option<u64>>;

pub(super) struct Table {
    rows: usize,
    columns: Vec<(String, Kind, Cells)>,
    /// The cells of text columns index these, so that each text is stored once.
    texts: HashMap<String, u64>,
}

impl Table {
    pub(super) fn new(rows: usize) -> Self {
        Self { rows, columns: Vec::new(), texts: HashMap::default() }
    }

    /// Adds a column with `cell(row)` in each row, unless all of them are empty.
    pub(super) fn numbers(&mut self, title: &str, kind: Kind, cell: impl FnMut(usize) -> Option<u64>) {
        let cells: Cells = (0..self.rows).map(cell).collect();
        if cells.iter().any(Option::is_some) {
            self.columns.push((title.to_owned(), kind, cells));
        }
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
            @if self.rows == 0 {
                p.note id=(id) { "There are none." }
            } @else {
                .table id=(id) data-page=(page) data-rows=(json!({"texts": texts, "columns": cells})) {
                    .controls {
                        input type="search" placeholder="Filter" aria-label="Filter the rows";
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

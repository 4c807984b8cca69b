//! Finds the header and the first row of data among titles, comments and units.

mod aligned;
mod beside;
mod stacked;

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

pub(crate) use aligned::{align, join_phrases};
pub(crate) use beside::table_columns;

use crate::Schema;
use crate::cell::{Markers, is_value, key, number};
use crate::source::Record;

/// The rows under a header that may hold units or other names.
const MOST_UNIT_ROWS: usize = 4;

pub(crate) struct Layout {
    pub header: Option<Header>,
    pub first_data: usize,
    /// The columns that mostly hold numbers, dates or times.
    pub value_columns: Vec<usize>,
}

pub(crate) struct Header {
    pub rows: Range<usize>,
    pub names: Vec<String>,
}

/// What the rows of data look like, judged by the later records that hold values.
struct Body<'a> {
    rows: Vec<&'a Record>,
    value_columns: Vec<usize>,
    filled_columns: Vec<usize>,
    width: usize,
    markers: &'a Markers,
}

/// `head` is the start of a file, without blank rows, and is not empty.
pub(crate) fn find(head: &[Record], has_header: Option<bool>, markers: &Markers, model: Option<&Schema>) -> Layout {
    let body = Body::new(head, markers);
    if has_header != Some(false) {
        if let Some(row) = model.and_then(|schema| naming_inputs(head, schema)) {
            return body.under(head, row);
        }
        let start = body.end_of_preamble(head);
        if let Some(row) = body.header(&head[start..], has_header.is_some()) {
            return body.under(head, start + row).with_whole_header(head);
        }
    }
    let first_data = head.iter().position(|row| body.values(row) > 0 && !is_remark(row)).unwrap_or(0);
    Layout { header: None, first_data, value_columns: body.value_columns }
}

/// The layout of a table whose header is known to be the first row of `head`.
pub(crate) fn under_first_row(head: &[Record], markers: &Markers) -> Layout {
    Body::new(head, markers).under(head, 0).with_whole_header(head)
}

impl Layout {
    fn with_whole_header(mut self, head: &[Record]) -> Self {
        if let Some(header) = &mut self.header {
            header.grow(&head[..self.first_data]);
        }
        self
    }
}

/// The most frequent of `counts`, and the largest of equally frequent ones.
pub(crate) fn commonest(counts: impl Iterator<Item = usize>) -> Option<usize> {
    let mut counts: Vec<_> = counts.collect();
    counts.sort_unstable();
    counts.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).map(|run| run[0])
}

/// Such as `mm`, `[kN]` or `m/s`.
pub(crate) fn looks_like_unit(cell: &str) -> bool {
    cell.chars().count() <= 2
        || cell.starts_with(['(', '[', '°'])
        || cell.contains('/') && !cell.contains([' ', '(', '['])
}

fn naming_inputs(head: &[Record], schema: &Schema) -> Option<usize> {
    let wanted: Vec<_> = schema.inputs.iter().map(|input| key(&input.name)).collect();
    head.iter().position(|row| {
        let names: HashSet<_> = row.filled().map(key).collect();
        wanted.iter().all(|name| names.contains(name))
    })
}

/// A comment, or a line such as `Operator: 7`.
fn is_remark(row: &Record) -> bool {
    let first = row.cell(0);
    first == "#" || first.starts_with("# ") || first.ends_with(':')
}

impl<'a> Body<'a> {
    fn new(head: &'a [Record], markers: &'a Markers) -> Self {
        let mut rows: Vec<_> = head.iter().filter(|row| !is_remark(row) && row.filled().any(is_value)).collect();
        if rows.is_empty() {
            rows.extend(head.last());
        }
        rows.drain(..rows.len() / 2);
        let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let count = |column, test: &dyn Fn(&str) -> bool| rows.iter().filter(|row| test(row.cell(column))).count();
        let value_columns = (0..width)
            .filter(|&column| count(column, &is_value) >= count(column, &|cell| markers.is_word(cell)).max(1))
            .collect();
        let filled_columns =
            (0..width).filter(|&column| 2 * count(column, &|cell| !cell.is_empty()) >= rows.len()).collect();
        Self { rows, value_columns, filled_columns, width, markers }
    }

    fn values(&self, row: &Record) -> usize {
        self.value_columns.iter().filter(|&&column| is_value(row.cell(column))).count()
    }

    /// The words where the data has values.
    fn words(&self, row: &Record) -> usize {
        self.value_columns.iter().filter(|&&column| self.markers.is_word(row.cell(column))).count()
    }

    fn filled(&self, row: &Record) -> usize {
        self.filled_columns.iter().filter(|&&column| !row.cell(column).is_empty()).count()
    }

    fn under(self, head: &[Record], header: usize) -> Layout {
        let n_units = head[header + 1..].iter().take(MOST_UNIT_ROWS).take_while(|row| self.is_units(row)).count();
        let names = stacked::cells(&head[header]);
        let (first_data, value_columns) = (header + 1 + n_units, self.value_columns);
        Layout { header: Some(Header { rows: header..header + 1, names }), first_data, value_columns }
    }

    fn is_data(&self, row: &Record) -> bool {
        self.words(row) == 0 && self.values(row) > 0 && self.filled(row) == self.filled_columns.len() && !is_remark(row)
    }

    fn may_be_names(&self, row: &Record) -> bool {
        let is_wide = 2 * self.filled(row) >= self.filled_columns.len();
        is_wide && (self.value_columns.is_empty() || self.words(row) > self.values(row))
    }

    /// The row after the last one that looks like data, but stands above the full header of a much longer table.
    fn end_of_preamble(&self, head: &[Record]) -> usize {
        let data: Vec<usize> = (0..head.len()).filter(|&at| self.is_data(&head[at])).collect();
        let Some(&first) = data.first() else { return 0 };
        let has_names = head[..first].iter().any(|row| self.may_be_names(row));
        // Under a header, one word among values is a slip.
        if has_names && self.value_columns.len() < 2 {
            return 0;
        }
        for pair in data.windows(2).take(data.len() / 4).rev() {
            for row in &head[pair[0] + 1..pair[1]] {
                // Testers put the units below their rows of limits.
                if has_names && row.line == head[pair[0]].line + 1 && row.filled().skip(1).all(looks_like_unit) {
                    continue;
                }
                let is_full = self.words(row) == self.value_columns.len() && self.names(row) >= self.width as isize;
                if is_full && !head[..pair[0]].iter().any(|above| above.trimmed().eq(row.trimmed())) {
                    return pair[0] + 1;
                }
            }
        }
        0
    }

    fn header(&self, head: &[Record], is_certain: bool) -> Option<usize> {
        let above_data = head.iter().position(|row| self.is_data(row)).unwrap_or(head.len());
        // A preamble lists values, and the header stands below the last of them. Limits may come after it, though.
        let last_words = head[..above_data].iter().rposition(|row| self.may_be_names(row)).unwrap_or(0);
        let last_values = head[..last_words].iter().rposition(|row| self.values(row) > 0 && !self.is_units(row));
        let mut best = None;
        for (at, row) in head[..above_data].iter().enumerate().filter(|(_, row)| self.may_be_names(row)) {
            // One name too many, right above the data, is that of a column which most rows leave out.
            let has_spare_name = at + 1 == above_data && row.reach() == self.width + 1 && row.cell(0) != "#";
            // A title of a narrow table has as many names as the header, which stands nearer the data.
            let blank_lines =
                head.get(above_data).map_or(0, |data| (data.line - row.line).saturating_sub(above_data - at));
            let names = self.names(row) + isize::from(has_spare_name);
            best = best.max(Some((names, Some(at) > last_values, !is_remark(row), Reverse(blank_lines), Reverse(at))));
        }
        let best = best.map(|(.., Reverse(at))| at).filter(|&at| self.is_more_than_title(&head[at]));
        best.or_else(|| {
            // Names that are mostly numbers, such as wavelengths.
            let first =
                head.iter().position(|row| 2 * self.filled(row) > self.filled_columns.len() && !is_remark(row))?;
            (is_certain || self.words(&head[first]) > 0 || self.counts_columns(&head[first])).then_some(first)
        })
    }

    /// One cell over two columns is a header only if it leaves the first, an index, unnamed.
    fn is_more_than_title(&self, row: &Record) -> bool {
        self.filled_columns.len() < 2 || row.reach() > 1
    }

    /// How many columns the row names distinctly, less its cells that stand over none.
    fn names(&self, row: &Record) -> isize {
        let skipped = usize::from(row.cell(0) == "#" && row.cells.len() > self.width);
        let cells = row.trimmed().skip(skipped).take(self.width);
        let names: HashSet<_> = cells.filter(|cell| !cell.is_empty() && !cell.starts_with(['(', '['])).collect();
        names.len() as isize - row.reach().saturating_sub(self.width + skipped) as isize
    }

    /// `0,1,2,3`, which pandas writes over columns without names, unless the data is like that too.
    fn counts_columns(&self, row: &Record) -> bool {
        let counts = row.filled().enumerate().all(|(index, cell)| cell == index.to_string());
        let has_fraction = |cell| number::parse(cell).is_some_and(|number| number.value.fract() != 0.0);
        counts && row.filled().count() >= 3 && self.rows.iter().all(|row| row.filled().any(has_fraction))
    }

    fn is_units(&self, row: &Record) -> bool {
        let cells = || self.value_columns.iter().map(|&column| row.cell(column));
        let has_measurement = cells().any(|cell| cell != "1" && number::parse(cell).is_some());
        let has_category = (0..self.width).filter(|column| !self.value_columns.contains(column)).any(|column| {
            self.markers.is_word(row.cell(column))
                && self.rows.iter().any(|other| other.cell(column) == row.cell(column))
        });
        // One word alone is more likely a slip in the first row of data.
        let is_symbol = |cell: &str| self.markers.is_word(cell) && looks_like_unit(cell);
        let is_likely = self.words(row) > 1 || cells().any(is_symbol) || row.filled().count() > 1;
        is_likely && self.words(row) > self.values(row) && !has_measurement && !has_category
    }
}

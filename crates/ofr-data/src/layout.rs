//! Finds the header and the first row of data among titles, comments and units.

use std::cmp::Reverse;
use std::collections::HashSet;

use crate::Schema;
use crate::cell::{Markers, is_value, key, number};
use crate::source::Record;

/// The rows under a header that may hold units or other names.
const MOST_UNIT_ROWS: usize = 4;

pub(crate) struct Layout {
    pub header: Option<usize>,
    pub first_data: usize,
    /// The columns that mostly hold numbers, dates or times.
    pub value_columns: Vec<usize>,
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
    let header = match has_header {
        Some(false) => None,
        _ => model.and_then(|schema| naming_inputs(head, schema)).or_else(|| body.header(head, has_header.is_some())),
    };
    let first_data = match header {
        Some(header) => {
            header + 1 + head[header + 1..].iter().take(MOST_UNIT_ROWS).take_while(|row| body.is_units(row)).count()
        }
        None => head.iter().position(|row| body.values(row) > 0 && !is_remark(row)).unwrap_or(0),
    };
    Layout { header, first_data, value_columns: body.value_columns }
}

fn naming_inputs(head: &[Record], schema: &Schema) -> Option<usize> {
    let wanted: Vec<_> = schema.inputs.iter().map(|input| key(&input.name)).collect();
    head.iter().take(50).position(|row| {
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

    fn header(&self, head: &[Record], is_certain: bool) -> Option<usize> {
        let is_data = |row: &Record| {
            self.words(row) == 0
                && self.values(row) > 0
                && self.filled(row) == self.filled_columns.len()
                && !is_remark(row)
        };
        let is_wide = |row: &Record| 2 * self.filled(row) >= self.filled_columns.len();
        let is_names = |row: &Record| self.value_columns.is_empty() || self.words(row) > self.values(row);
        let above_data = head.iter().position(is_data).unwrap_or(head.len());
        let candidates = (0..above_data).filter(|&index| is_wide(&head[index]) && is_names(&head[index]));
        // A title of a narrow table has as many names as the header, which stands nearer the data.
        let is_detached = |index: usize| head.get(index + 1).is_some_and(|next| next.line > head[index].line + 1);
        let merit =
            |&index: &usize| (self.names(&head[index]), !is_remark(&head[index]), !is_detached(index), Reverse(index));
        let best = candidates.max_by_key(merit).filter(|&index| self.is_more_than_title(&head[index]));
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
        let is_symbol = |cell: &str| {
            self.markers.is_word(cell) && (cell.chars().count() <= 2 || cell.contains(['(', '[', '/', '°']))
        };
        let is_likely = self.words(row) > 1 || cells().any(is_symbol) || row.filled().count() > 1;
        is_likely && self.words(row) > self.values(row) && !has_measurement && !has_category
    }
}

//! Tells a table from what stands beside it, such as a summary or a note.

use std::ops::Range;

use super::find;
use crate::cell::{Markers, is_value};
use crate::source::Record;

/// The columns that belong to the table, if something else stands beyond an empty column.
pub(crate) fn table_columns(head: &[Record], has_header: Option<bool>, markers: &Markers) -> Option<Range<usize>> {
    let blocks = blocks(head);
    if blocks.len() < 2 {
        return None;
    }
    let main = (0..blocks.len()).rev().max_by_key(|&at| rows_with(head, &blocks[at], is_value))?;
    let mut narrowed = head.to_vec();
    for record in &mut narrowed {
        record.keep(&blocks[main]);
    }
    narrowed.retain(|record| record.reach() > 0);
    let layout = find(&narrowed, has_header, markers, None);
    let (header, first_line) = (layout.header?.rows.start, narrowed.get(layout.first_data)?.line);
    let at_line = |line: usize| head.partition_point(|record| record.line < line);
    let table = Bounds {
        headings: &head[at_line(narrowed[header].line)..at_line(first_line)],
        body: &head[at_line(first_line)..],
        n_rows: narrowed.len() - layout.first_data,
        markers,
    };
    let right = (main + 1..blocks.len()).find(|&at| table.excludes(&blocks[at], blocks[at].start - 1));
    let left = (0..main).rfind(|&at| table.excludes(&blocks[at], blocks[at].end));
    let columns = left.map_or(0, |at| blocks[at + 1].start)..right.map_or(usize::MAX, |at| blocks[at].start - 1);
    left.or(right).map(|_| columns)
}

/// The runs of columns that are filled in some row with a value.
fn blocks(head: &[Record]) -> Vec<Range<usize>> {
    let mut is_filled = vec![false; head.iter().map(Record::reach).max().unwrap_or(0)];
    for record in head.iter().filter(|record| record.filled().any(is_value)) {
        for (is_filled, cell) in is_filled.iter_mut().zip(record.trimmed()) {
            *is_filled |= !cell.is_empty();
        }
    }
    let (mut blocks, mut start) = (Vec::new(), 0);
    for run in is_filled.chunk_by(|a, b| a == b) {
        blocks.extend(run[0].then_some(start..start + run.len()));
        start += run.len();
    }
    blocks
}

fn rows_with(rows: &[Record], columns: &Range<usize>, test: impl Fn(&str) -> bool) -> usize {
    rows.iter().filter(|row| columns.clone().any(|column| test(row.cell(column)))).count()
}

/// The rows of the largest block, across the whole file.
struct Bounds<'a> {
    headings: &'a [Record],
    body: &'a [Record],
    n_rows: usize,
    markers: &'a Markers,
}

impl Bounds<'_> {
    /// A block goes on with the table if it is named where the table is, and is no short list of labelled figures.
    fn excludes(&self, block: &Range<usize>, gap: usize) -> bool {
        if self.is_named(gap) {
            return false;
        }
        if !block.clone().all(|column| self.is_named(column)) {
            return true;
        }
        let is_filled = |cell: &str| !cell.is_empty();
        let (n_filled, n_labelled) =
            (rows_with(self.body, block, is_filled), rows_with(self.body, block, |cell| self.markers.is_word(cell)));
        let is_list = n_filled < self.n_rows
            && n_labelled == n_filled
            && rows_with(&self.body[n_filled..], block, is_filled) == 0;
        let is_short = rows_with(&self.body[self.n_rows.div_ceil(2)..], block, is_filled) == 0;
        (is_list || is_short) && n_labelled > 0 && rows_with(self.body, block, is_value) > 0
    }

    fn is_named(&self, column: usize) -> bool {
        self.headings.iter().any(|row| !row.cell(column).is_empty())
    }
}

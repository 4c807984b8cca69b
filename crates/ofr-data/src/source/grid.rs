//! The filled cells of one sheet, so that one in a far corner costs nothing.

use std::collections::BTreeSet;

use calamine::Dimensions;

use super::{Record, Records};
use crate::cell::is_value;
use crate::limits::{MAX_BLANK_CELLS, MAX_SHEET_CELLS};

/// A longer run of empty columns is closed up to this many. Shorter ones keep the columns' numbers.
const WIDEST_GAP: u32 = 8;

#[derive(Clone)]
pub(super) struct Filled {
    pub row: u32,
    pub column: u32,
    pub text: Box<str>,
}

pub(super) struct Grid {
    /// Row after row, with the first filled column as column 0.
    cells: Vec<Filled>,
    width: u32,
    next: usize,
}

/// Refuses a sheet that is too large, or whose `area` is out of all proportion to its filled cells.
pub(super) fn check_fill(n_filled: u64, area: u64) -> Result<(), String> {
    if n_filled > MAX_SHEET_CELLS as u64 {
        return Err(format!("a sheet has over {MAX_SHEET_CELLS} cells, which is the limit; use CSV"));
    }
    if area > MAX_BLANK_CELLS as u64 + 10 * n_filled {
        return Err(format!(
            "its {n_filled} filled cells are spread over {area}; delete the cells far from the table (Ctrl+End finds \
             the last), or save the table as CSV"
        ));
    }
    Ok(())
}

impl Grid {
    pub fn new(mut cells: Vec<Filled>, merges: &[Dimensions]) -> Result<Self, String> {
        put_in_order(&mut cells);
        spread_merged(&mut cells, merges)?;
        let width = close_gaps(&mut cells);
        let n_rows = cells.chunk_by(|a, b| a.row == b.row).count();
        check_fill(cells.len() as u64, n_rows as u64 * u64::from(width))?;
        Ok(Self { cells, width, next: 0 })
    }

    /// How much it looks like a table: 1 if it holds anything, and up to 2 more for each row of values.
    pub fn merit(&self) -> usize {
        let mut merit = usize::from(!self.cells.is_empty());
        for row in self.cells.chunk_by(|a, b| a.row == b.row).take(1000) {
            merit += row.iter().filter(|cell| is_value(&cell.text)).take(2).count();
        }
        merit
    }
}

/// Of two cells in one place, the earlier stays.
fn put_in_order(cells: &mut Vec<Filled>) {
    cells.sort_by_key(|cell| (cell.row, cell.column));
    cells.dedup_by_key(|cell| (cell.row, cell.column));
}

/// Copies each merged cell to every place that it covers, unless it is a title or a note with a row to itself.
fn spread_merged(cells: &mut Vec<Filled>, merges: &[Dimensions]) -> Result<(), String> {
    let last_row = cells.last().map_or(0, |cell| cell.row);
    let last_column = cells.iter().map(|cell| cell.column).max().unwrap_or(0);
    let mut copies = Vec::new();
    for merge in merges {
        let Ok(at) = cells.binary_search_by_key(&merge.start, |cell| (cell.row, cell.column)) else { continue };
        let (rows, columns) = (merge.start.0..=merge.end.0.min(last_row), merge.start.1..=merge.end.1.min(last_column));
        let neighbours = [at.wrapping_sub(1), at + 1].map(|other| cells.get(other).map(|cell| cell.row));
        if merge.end.1 > merge.start.1 && !neighbours.contains(&Some(merge.start.0)) {
            continue;
        }
        let area = rows.size_hint().0 as u64 * columns.size_hint().0 as u64;
        check_fill(cells.len() as u64, copies.len() as u64 + area)?;
        for row in rows {
            copies.extend(columns.clone().map(|column| Filled { row, column, text: cells[at].text.clone() }));
        }
    }
    if !copies.is_empty() {
        cells.append(&mut copies);
        put_in_order(cells);
    }
    Ok(())
}

/// Numbers the columns anew, and gives their count.
fn close_gaps(cells: &mut [Filled]) -> u32 {
    let mut used = BTreeSet::new();
    for cell in cells.iter() {
        used.insert(cell.column);
    }
    let used = Vec::from_iter(used);
    let mut places = vec![0; used.len()];
    for at in 1..used.len() {
        places[at] = places[at - 1] + (used[at] - used[at - 1]).min(WIDEST_GAP + 1);
    }
    for cell in cells {
        cell.column = places[used.partition_point(|&column| column < cell.column)];
    }
    places.last().map_or(0, |last| last + 1)
}

impl Records for Grid {
    fn read(&mut self, record: &mut Record) -> Result<bool, String> {
        let Some(row) = self.cells.get(self.next).map(|cell| cell.row) else { return Ok(false) };
        record.line = row as usize + 1;
        record.cells.clear();
        for column in 0..self.width {
            let filled = self.cells.get(self.next).filter(|cell| (cell.row, cell.column) == (row, column));
            record.cells.push_field(filled.map_or("", |cell| &cell.text));
            self.next += usize::from(filled.is_some());
        }
        Ok(true)
    }
}

//! Numbers such as -200 or 9999, which a logger writes where it has no measurement.

use crate::column::Cell;
use crate::convert::{Cells, Context};
use crate::text::{listed, quoted};
use crate::{Cure, Notice, Table, cell::number};

/// A marker shows itself in at least this many columns, and in this many cells of each.
const FEWEST_COLUMNS: usize = 2;
const FEWEST_CELLS: usize = 3;
/// With fewer distinct values a column holds settings, whose lowest is as real as the others.
const FEWEST_VALUES: usize = 8;
/// Distinct values are counted up to here.
const MANY_VALUES: usize = 64;
/// A marker lies at least this many times the range of the measurements away from them.
const FAR: f64 = 2.0;
/// In the other columns, it is a marker too if it lies this many of their usual steps away.
const APART: f64 = 5.0;

/// Finds the markers among `rows`, and has `context` take them as missing in each column where they are no value.
pub(crate) fn mark(table: &Table, rows: &[usize], categories: &[usize], context: &mut Context) -> Vec<Notice> {
    let mut columns: Vec<usize> = (0..table.columns.len()).collect();
    columns.retain(|index| !categories.contains(index) && context.markers(*index).allows_far);
    let mut candidates = Vec::new();
    for &index in &columns {
        candidates.extend(far_values(&table.cells(index, rows, context)));
    }
    candidates.sort_by(f64::total_cmp);
    let mut notes = Vec::new();
    for marker in candidates.chunk_by(|a, b| a == b).filter(|run| run.len() >= FEWEST_COLUMNS).map(|run| run[0]) {
        let (mut names, mut n_cells) = (Vec::new(), 0);
        for &index in &columns {
            let cells = table.cells(index, rows, context);
            let count = numbers(&cells).filter(|&value| value == marker).count();
            if Spread::of(numbers(&cells).filter(|&value| value != marker)).leaves_out(marker) {
                names.extend((count > 0).then_some(&table.names[index]));
                n_cells += count;
                context.take_as_missing(index, marker);
            }
        }
        let (marker, names) = (quoted(&number::spell(marker)), listed(&names));
        let text =
            format!("took {marker} as missing: it lies far from the other values, in {n_cells} cells of {names}");
        notes.push(Notice::new(text, Cure::KeepFarValues));
    }
    notes
}

fn numbers(cells: &Cells) -> impl Iterator<Item = f64> {
    let column = cells.column();
    let settled = cells.rows.iter().filter_map(move |&row| match column.cell(row) {
        Cell::Number(value, doubt) => cells.settle(value, doubt),
        _ => None,
    });
    settled.filter(|&value| !cells.markers.has(value))
}

/// The column's least and greatest value, if they fill several cells far from the others.
fn far_values(cells: &Cells) -> Vec<f64> {
    let ends = match cells.as_stored() {
        Some(values) => ends(values.iter().copied()),
        None => ends(numbers(cells)),
    };
    let mut far: Vec<f64> = ends.iter().filter(|end| end.1 >= FEWEST_CELLS).map(|end| end.0).collect();
    if !far.is_empty() {
        let rest = Spread::of(numbers(cells).filter(|&value| value != ends[0].0 && value != ends[1].0));
        far.retain(|&value| rest.n_values >= FEWEST_VALUES && rest.gap_to(value) > FAR * (rest.high - rest.low));
    }
    far
}

/// The least and the greatest value, each with its count.
fn ends(values: impl Iterator<Item = f64>) -> [(f64, usize); 2] {
    let [mut least, mut greatest] = [(f64::MAX, 0), (f64::MIN, 0)];
    for value in values {
        if value <= least.0 {
            least = (value, if value == least.0 { least.1 + 1 } else { 1 });
        }
        if value >= greatest.0 {
            greatest = (value, if value == greatest.0 { greatest.1 + 1 } else { 1 });
        }
    }
    [least, greatest]
}

struct Spread {
    low: f64,
    high: f64,
    n_values: usize,
}

impl Spread {
    fn of(values: impl Iterator<Item = f64>) -> Self {
        let (mut low, mut high, mut distinct) = (f64::MAX, f64::MIN, Vec::new());
        for value in values {
            (low, high) = (low.min(value), high.max(value));
            if distinct.len() < MANY_VALUES && !distinct.contains(&value) {
                distinct.push(value);
            }
        }
        Self { low, high, n_values: distinct.len() }
    }

    /// 0 for a value among these or between them and zero, which is where a machine idles.
    fn gap_to(&self, value: f64) -> f64 {
        if (self.low.min(0.0)..=self.high.max(0.0)).contains(&value) {
            return 0.0;
        }
        (self.low - value).max(value - self.high)
    }

    fn leaves_out(&self, marker: f64) -> bool {
        match self.n_values {
            0 => true,
            1 => self.gap_to(marker) > APART * self.high.abs().max(1.0),
            n_values => self.gap_to(marker) > APART * (self.high - self.low) / (n_values - 1) as f64,
        }
    }
}

//! The numbers of a column, and how finely they are written.

use std::cell::OnceCell;

use crate::Table;
use crate::cell::number;
use crate::column::Cell;
use crate::convert::{Cells, Context};

/// A column's digits and repeats are judged on this many of its cells.
const SAMPLE_ROWS: usize = 400;

pub(super) struct Figures<'a> {
    cells: Cells<'a>,
    /// The number in each text such as `5 mm`, or NaN.
    quantities: Vec<f64>,
    grain: OnceCell<Grain>,
}

#[derive(Clone, Copy)]
pub(super) struct Grain {
    /// The worth of the last digit that most cells are written to.
    pub step: f64,
    /// The chance that two cells are equal.
    pub ties: f64,
}

impl Grain {
    /// Settings tie often, and meet their own mean and extremes by design.
    pub fn holds_settings(self) -> bool {
        self.ties > 0.08
    }
}

/// The columns in which most filled cells hold a number.
pub(super) fn of_table<'a>(table: &'a Table, context: &'a Context) -> Vec<Figures<'a>> {
    let mut columns = Vec::new();
    for (index, column) in table.columns.iter().enumerate() {
        let mut quantities = Vec::new();
        for text in &column.texts {
            quantities.push(number::parse_quantity(text).map_or(f64::NAN, |(number, _)| number.value));
        }
        let figures = Figures { cells: table.cells(index, &[], context), quantities, grain: OnceCell::new() };
        let filled = (0..table.n_rows()).filter(|&row| !column.values[row].is_nan());
        let (mut n_filled, mut n_numbers) = (0, 0);
        for row in filled.take(SAMPLE_ROWS) {
            n_filled += 1;
            n_numbers += usize::from(figures.get(row).is_some());
        }
        if 2 * n_numbers >= n_filled {
            columns.push(figures);
        }
    }
    columns
}

/// Whether two rows lack the same numbers, and lack some.
pub(super) fn have_same_gaps(columns: &[Figures], row: usize, other: usize) -> bool {
    columns.iter().any(|column| column.cells.column().values[row].is_nan())
        && columns.iter().all(|column| column.get(row).is_some() == column.get(other).is_some())
}

impl Figures<'_> {
    #[inline]
    pub fn get(&self, row: usize) -> Option<f64> {
        match self.cells.column().cell(row) {
            Cell::Empty => None,
            Cell::Number(value, doubt) => Some(self.cells.settle(value, doubt).unwrap_or(value)),
            Cell::Text(text) => Some(self.quantities[text]).filter(|value| !value.is_nan()),
        }
    }

    /// The worth of the cell's last digit, zeros at its end aside.
    pub fn step(&self, row: usize) -> f64 {
        let text = format!("{:e}", self.get(row).unwrap_or(0.0));
        let (digits, exponent) = text.split_once('e').unwrap_or_default();
        let decimals = digits.split_once('.').map_or(0, |(_, decimals)| decimals.len());
        libm::exp10(exponent.parse::<f64>().unwrap_or(0.0) - decimals as f64).min(1.0)
    }

    pub fn grain(&self) -> Grain {
        *self.grain.get_or_init(|| self.measure_grain())
    }

    fn measure_grain(&self) -> Grain {
        let n_rows = self.cells.table.n_rows();
        let (mut values, mut steps) = (Vec::new(), Vec::new());
        for (row, value) in (0..n_rows).filter_map(|row| Some((row, self.get(row)?))).take(SAMPLE_ROWS) {
            values.push(value);
            steps.push(self.step(row));
        }
        values.sort_by(f64::total_cmp);
        steps.sort_by(f64::total_cmp);
        let equal_pairs: usize = values.chunk_by(|a, b| a == b).map(|run| run.len() * (run.len() - 1)).sum();
        let pairs = values.len() * values.len().saturating_sub(1);
        Grain {
            step: steps.get(steps.len() / 2).copied().unwrap_or(1.0),
            ties: equal_pairs as f64 / pairs.max(1) as f64,
        }
    }
}

//! The rows of one target, as every training sees them.

use std::borrow::Cow;

use ndarray::{Array2, ArrayView2};
use ofr_data::{ColumnKind, Dataset, Split};
use ofr_model::Ensemble;
use serde::{Deserialize, Serialize};

/// Rows that are copied at once to be predicted.
const ROWS_AT_ONCE: usize = 4096;

/// The rows that all tasks of a run draw on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Problem<'a> {
    cells: Cow<'a, [f64]>,
    target: Cow<'a, [f64]>,
    n_levels: Vec<Option<usize>>,
    /// The ways in which tasks divide the rows. A split's `test` rows are for validation, and may be none.
    pub splits: Vec<Split>,
}

impl<'a> Problem<'a> {
    /// The rows of `table`, then those of each of `further`, which have the same schema. There are no splits yet.
    pub fn new(table: &'a Dataset, further: &[&Dataset]) -> Self {
        let mut cells = table.inputs.as_slice().map_or_else(|| table.inputs.iter().copied().collect(), Cow::Borrowed);
        let mut target = Cow::Borrowed(table.target());
        for dataset in further {
            cells.to_mut().extend(&dataset.inputs);
            target.to_mut().extend(dataset.target());
        }
        let n_levels = table.schema.inputs.iter().map(|input| n_levels(&input.kind)).collect();
        Self { cells, target, n_levels, splits: Vec::new() }
    }

    /// Adds a split, and returns its position.
    pub fn add_split(&mut self, train: Vec<usize>, validation: Vec<usize>) -> usize {
        self.splits.push(Split { train, test: validation });
        self.splits.len() - 1
    }

    /// The inputs of `rows`.
    pub fn inputs_of(&self, rows: &[usize]) -> Array2<f64> {
        let inputs = self.inputs();
        Array2::from_shape_fn((rows.len(), inputs.ncols()), |(row, column)| inputs[[rows[row], column]])
    }

    /// The targets of `rows`.
    pub fn targets_of(&self, rows: &[usize]) -> Vec<f64> {
        rows.iter().map(|&row| self.target[row]).collect()
    }

    /// The values of one input in `rows`.
    pub(crate) fn column_of(&self, column: usize, rows: &[usize]) -> Vec<f64> {
        rows.iter().map(|&row| self.cells[row * self.n_levels.len() + column]).collect()
    }

    /// What `ensemble` predicts for `rows`.
    pub(crate) fn predict(&self, ensemble: &Ensemble, rows: &[usize]) -> Vec<f64> {
        rows.chunks(ROWS_AT_ONCE).flat_map(|rows| ensemble.predict(self.inputs_of(rows).view())).collect()
    }

    /// For each column, its number of categories if it has any.
    pub(crate) fn n_levels(&self) -> &[Option<usize>] {
        &self.n_levels
    }

    pub(crate) fn inputs(&self) -> ArrayView2<'_, f64> {
        ArrayView2::from_shape((self.target.len(), self.n_levels.len()), &self.cells).expect("each row is whole")
    }

    pub(crate) fn targets(&self) -> &[f64] {
        &self.target
    }
}

fn n_levels(kind: &ColumnKind) -> Option<usize> {
    if let ColumnKind::Category { levels } = kind { Some(levels.len()) } else { None }
}

//! Transforms many rows at once.

use ndarray::{Array2, ArrayView2};

use super::ColumnTransform;

/// Some rows, kept column by column so that a transform's arithmetic runs in vectors.
///
/// A column's logarithms are taken once, however many sets of transforms need them.
pub struct Batch {
    n_rows: usize,
    cells: Vec<f64>,
    /// Laid out as `cells`, for the columns that `has_logs`.
    logs: Vec<f64>,
    has_logs: Vec<bool>,
    scratch: Vec<f64>,
}

impl Batch {
    /// A few hundred `rows` work best, since all should stay in the cache.
    pub fn new(rows: ArrayView2<f64>) -> Self {
        let (n_rows, n_columns) = rows.dim();
        let mut cells = Vec::with_capacity(rows.len());
        rows.t().iter().for_each(|&value| cells.push(value));
        let (logs, has_logs) = (vec![0.0; cells.len()], vec![false; n_columns]);
        Self { n_rows, cells, logs, has_logs, scratch: vec![0.0; n_rows] }
    }

    /// Rows by features, given a transform for each column. The bits are those of [`ColumnTransform::write`].
    pub fn features(&mut self, columns: &[ColumnTransform]) -> Array2<f32> {
        let width: usize = columns.iter().map(ColumnTransform::n_features).sum();
        let mut features = vec![0.0; self.n_rows * width];
        let mut first = 0;
        for (input, column) in columns.iter().enumerate() {
            let (own, n_features) = (input * self.n_rows..(input + 1) * self.n_rows, column.n_features());
            let (values, logs) = (&self.cells[own.clone()], &mut self.logs[own]);
            let outs = features.chunks_exact_mut(width.max(1)).map(|row| &mut row[first..first + n_features]);
            match column {
                ColumnTransform::Category(category) => {
                    values.iter().zip(outs).for_each(|(&value, out)| category.write(value, out));
                }
                ColumnTransform::Number(number) => {
                    if number.log_floor.is_some() && !std::mem::replace(&mut self.has_logs[input], true) {
                        logs.iter_mut().zip(values).for_each(|(log, &value)| *log = libm::log(value));
                    }
                    number.write_all(values, logs, &mut self.scratch, outs);
                }
            }
            first += n_features;
        }
        Array2::from_shape_vec((self.n_rows, width), features).expect("each row is whole")
    }
}

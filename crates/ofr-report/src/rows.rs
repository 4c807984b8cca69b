//! The rows of a table that its report works on.

use ndarray::Array2;
use ofr_core::seed::sample;
use ofr_data::transform::known;
use ofr_data::{Dataset, Schema};

/// Enough for the quantiles of a plot, however large the table.
const SAMPLE_ROWS: usize = 2000;

/// A random sample of the table's rows, with the inputs of the model's `schema`, which lacks a log's clock.
pub fn sampled(table: &Dataset, schema: &Schema) -> Array2<f64> {
    let rows = sample(&(0..table.n_rows()).collect::<Vec<_>>(), SAMPLE_ROWS, 0);
    let (mut columns, mut wanted) = (Vec::new(), schema.inputs.iter().peekable());
    for (column, input) in table.schema.inputs.iter().enumerate() {
        columns.extend(wanted.next_if(|wanted| wanted.name == input.name).map(|_| column));
    }
    Array2::from_shape_fn((rows.len(), columns.len()), |(row, column)| table.inputs[[rows[row], columns[column]]])
}

/// The values of one input that are not missing, ascending.
pub fn sorted(rows: &Array2<f64>, input: usize) -> Vec<f64> {
    let mut values = known(rows.column(input));
    values.sort_unstable_by(f64::total_cmp);
    values
}

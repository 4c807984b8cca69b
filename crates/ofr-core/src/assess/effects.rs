//! How the prediction follows one input, on average over the others.

use ofr_data::transform::{known, mean_and_deviation};
use ofr_data::{ColumnKind, Dataset};
use rayon::prelude::*;

use crate::run::Runner;
use crate::seed::sample;
use ofr_model::Response;

const MAIN_INPUTS: usize = 6;
const POINTS: usize = 24;
const MAX_CATEGORIES: usize = 12;
const BACKGROUND_ROWS: usize = 48;

/// The partial dependence of the prediction on one input.
#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    /// The input's position in the schema.
    pub column: usize,
    /// Ascending values of the input (for categories, the codes of the most frequent), each with the mean prediction.
    pub points: Vec<(f64, f64)>,
}

pub fn of_main_inputs(runner: &Runner, table: &Dataset, response: &Response) -> Vec<Effect> {
    let mut columns = response.summary.inputs_by_importance();
    columns.truncate(MAIN_INPUTS);
    let rows = sample(&(0..table.n_rows()).collect::<Vec<_>>(), 2000, 0);
    let effect = |column: usize| {
        let mut background = runner.problem.inputs_of(&sample(&rows, BACKGROUND_ROWS, 0));
        let point = |value: f64| {
            background.column_mut(column).fill(value);
            (value, mean_and_deviation(&response.predict(background.view())).0)
        };
        let values = known(rows.iter().map(|&row| &table.inputs[[row, column]]));
        Effect { column, points: grid(values, &table.schema.inputs[column].kind).into_iter().map(point).collect() }
    };
    runner.pool.install(|| columns.into_par_iter().filter(|_| !runner.must_stop()).map(effect).collect())
}

/// Values that the rows really have.
fn grid(mut values: Vec<f64>, kind: &ColumnKind) -> Vec<f64> {
    values.sort_unstable_by(f64::total_cmp);
    let mut runs: Vec<&[f64]> = values.chunk_by(|a, b| a == b).collect();
    if matches!(kind, ColumnKind::Category { .. }) {
        runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
        runs.truncate(MAX_CATEGORIES);
        runs.sort_by(|a, b| a[0].total_cmp(&b[0]));
    }
    if runs.len() <= POINTS {
        return runs.iter().map(|run| run[0]).collect();
    }
    // From the 1st to the 99th percentile.
    let quantile =
        |point: usize| values[((0.01 + 0.98 * point as f64 / (POINTS - 1) as f64) * values.len() as f64) as usize];
    let mut grid: Vec<f64> = (0..POINTS).map(quantile).collect();
    grid.dedup();
    grid
}

//! Finds an input that is the target in disguise, such as the same length in inches.

use ofr_data::transform::mean_and_deviation;

use crate::problem::Problem;
use crate::seed::sample;

/// An input gives the target away if it leaves less than this share of the target's deviation, which allows for rounding.
const LEFT_OVER: f64 = 0.015;
/// Fewer distinct values could line up by chance, or be the levels of the one factor that matters.
const MIN_VALUES: usize = 10;
const MAX_ROWS: usize = 1000;

/// The inputs of which the target of `rows` is a function by themselves. A table's only input is none.
pub fn giveaways(problem: &Problem, rows: &[usize], seed: u64) -> Vec<usize> {
    let (rows, n_inputs) = (sample(rows, MAX_ROWS, seed), problem.n_levels().len());
    let targets = problem.targets_of(&rows);
    let is_one =
        |&input: &usize| problem.n_levels()[input].is_none() && follows(&problem.column_of(input, &rows), &targets);
    (0..n_inputs).filter(|_| n_inputs > 1).filter(is_one).collect()
}

/// Whether each target lies on the line between those of the next lower and the next higher value.
fn follows(values: &[f64], targets: &[f64]) -> bool {
    let mut points: Vec<(f64, f64)> =
        values.iter().copied().zip(targets.iter().copied()).filter(|point| !point.0.is_nan()).collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    let runs: Vec<&[(f64, f64)]> = points.chunk_by(|a, b| a.0 == b.0).collect();
    if runs.len() < MIN_VALUES || 2 * points.len() < values.len() {
        return false;
    }
    // The first and the last value have one neighbour only, and can only be compared among their own rows.
    let (mut measured, mut expected) = (Vec::new(), Vec::new());
    for (at, run) in runs.iter().enumerate() {
        let on_line = match (at.checked_sub(1).map(|before| runs[before][0]), runs.get(at + 1).map(|after| after[0])) {
            (Some(before), Some(after)) => {
                before.1 + (after.1 - before.1) * (run[0].0 - before.0) / (after.0 - before.0)
            }
            _ => run[0].1,
        };
        measured.extend(run.iter().map(|point| point.1));
        expected.resize(measured.len(), on_line);
    }
    ofr_data::rmse(&measured, &expected) < LEFT_OVER * mean_and_deviation(&measured).1
}

//! How much the model needs each input.

use ndarray::Axis;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::seed::{self, sample};
use crate::task::Runner;
use ofr_model::Ensemble;

/// Rows to predict over all columns, and the bounds on those for one column.
const PREDICTIONS: usize = 20_000;
const ROWS: (usize, usize) = (100, 2000);
/// Each shuffle predicts from all columns, so a wide table shuffles only those that the output follows most.
const MAX_SHUFFLED: usize = 200;

/// For each column, the rise of the RMSE when its values are shuffled among the rows that each ensemble never saw.
/// A rise below 0 is chance, and counts as 0.
pub fn by_shuffling(
    runner: &Runner,
    judged: &[(&Ensemble, &[usize])],
    sensitivities: &[[f64; 2]],
    seed: u64,
) -> Vec<f64> {
    let (problem, n_columns) = (runner.problem, runner.problem.n_levels().len());
    let n_rows = (PREDICTIONS / n_columns).clamp(ROWS.0, ROWS.1).div_ceil(judged.len());
    // Few rows are taken several times, each time with other values.
    let sampled = |rows: &[usize]| sample(rows, n_rows, 0).repeat((n_rows / rows.len()).clamp(1, 10));
    let samples: Vec<_> = judged.iter().map(|(_, rows)| sampled(rows)).collect();
    let measured = problem.targets_of(&samples.concat());
    let rmse = |shuffled: Option<usize>| {
        let mut predicted = Vec::new();
        for ((ensemble, _), rows) in judged.iter().zip(&samples) {
            let mut inputs = problem.inputs_of(rows);
            if let Some(column) = shuffled {
                let mut values = inputs.column(column).to_vec();
                values.shuffle(&mut seed::rng(seed, "importance", column));
                inputs.index_axis_mut(Axis(1), column).iter_mut().zip(values).for_each(|(cell, value)| *cell = value);
            }
            predicted.extend(ensemble.predict(inputs.view()));
        }
        ofr_data::rmse(&measured, &predicted)
    };
    let unshuffled = rmse(None);
    let sizes: Vec<f64> = sensitivities.iter().map(|&[value, ramps]| value * value + ramps * ramps).collect();
    let mut strongest = crate::order::largest_first(&sizes);
    strongest.truncate(MAX_SHUFFLED);
    let is_skipped = |column| runner.must_stop() || !strongest.contains(&column);
    let rise = |column| if is_skipped(column) { 0.0 } else { (rmse(Some(column)) - unshuffled).max(0.0) };
    runner.pool.install(|| (0..n_columns).into_par_iter().map(rise).collect())
}

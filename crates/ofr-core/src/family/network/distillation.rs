//! The rows on which a small network imitates an ensemble.

use ndarray::Array2;
use ofr_data::transform::{known, mean_and_deviation};
use rand::RngExt;

use crate::problem::Problem;
use crate::seed::{self, sample};

/// Rows that give each column's deviation.
const SPREAD_ROWS: usize = 1000;
/// More would not fit in the cache, and a small network cannot use them.
const ADDED_ROWS: usize = 40_000;
/// An added row leans toward the nearest of this many others, and so stays close to where real rows lie.
const RIVALS: usize = 24;

/// The training `rows`, then made-up rows between them, up to `at_most` in all.
pub fn rows(problem: &Problem, rows: &[usize], multipliers: &[f64], at_most: usize, seed: u64) -> Array2<f64> {
    let real = problem.inputs();
    let sampled = problem.inputs_of(&sample(rows, SPREAD_ROWS, 0));
    let weight = |(values, multiplier): (ndarray::ArrayView1<f64>, &f64)| {
        let (_, deviation) = mean_and_deviation(&known(values));
        if deviation.is_normal() { multiplier / deviation } else { 0.0 }
    };
    let weights: Vec<f64> = sampled.columns().into_iter().zip(multipliers).map(weight).collect();
    let distance = |a: usize, b: usize| {
        let gaps = real.row(a).into_iter().zip(real.row(b)).zip(&weights).map(|((a, b), weight)| (a - b) * weight);
        let sum: f64 = gaps.map(|gap| if gap.is_nan() { 1.0 } else { gap * gap }).sum();
        if sum > 0.0 { sum } else { f64::INFINITY }
    };

    let n_rows = (rows.len() + ADDED_ROWS.min(60 * rows.len())).min(at_most).max(rows.len());
    let sources: Vec<usize> = rows.iter().copied().cycle().take(n_rows).collect();
    let mut inputs = problem.inputs_of(&sources);
    let mut rng = seed::rng(seed, "distillation", 0);
    for (mut row, &source) in inputs.rows_mut().into_iter().zip(&sources).skip(rows.len()) {
        let rivals = (0..RIVALS).map(|_| rows[rng.random_range(0..rows.len())]).map(|row| (distance(source, row), row));
        let (_, neighbour) = rivals.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are rivals");
        // Half move along the line to the neighbour; the others swap some columns with it, as a designed plan does.
        let (swaps, share) = (rng.random_bool(0.5), rng.random_range(-0.25..0.6));
        for ((value, &other), n_levels) in row.iter_mut().zip(real.row(neighbour)).zip(problem.n_levels()) {
            if swaps && rng.random_bool(0.3) {
                *value = other;
            } else if !swaps && n_levels.is_none() && !other.is_nan() {
                *value += share * (other - *value);
            }
        }
    }
    inputs
}

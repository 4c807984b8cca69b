//! The settings at which a fit's report opens, and the ends of its sliders: what is typical of the table.

use ndarray::Array2;
use ofr_data::ColumnKind;
use ofr_model::Model;

use crate::rows::sorted;

/// The values of a number that are tried, besides its median.
const QUANTILES: usize = 16;
/// A slider leaves out one row in so many at an end, if they stretch its range by more than this share.
const ROWS_PER_OUTLIER: usize = 100;
const LONG_TAIL: f64 = 0.5;

/// Each input's training range, less a long thin tail, which would squeeze all other rows into a corner of its plots.
pub fn ends(model: &Model, rows: &Array2<f64>) -> Vec<(f64, f64)> {
    let mut ends = Vec::new();
    for (input, range) in model.ranges().iter().enumerate() {
        let (values, mut own) = (sorted(rows, input), (range.low, range.high));
        let n_outliers = values.len() / ROWS_PER_OUTLIER;
        if n_outliers > 0 && values[n_outliers] < values[values.len() - 1 - n_outliers] {
            let (low, high) = (values[n_outliers], values[values.len() - 1 - n_outliers]);
            let longest = LONG_TAIL * (high - low);
            own = (if low - own.0 > longest { low } else { own.0 }, if own.1 - high > longest { high } else { own.1 });
        }
        ends.push(own);
    }
    ends
}

/// Each input's median or most frequent category, or the nearest value that the table combines with the inputs before it.
pub fn settings(model: &Model, rows: &Array2<f64>) -> Vec<f64> {
    let (support, ranked) = (model.support(), model.summary().inputs_by_importance());
    let mut settings = vec![f64::NAN; ranked.len()];
    let chain = support.factors.chain(ranked.iter().copied());
    let mut walk = chain.walk();
    for input in ranked {
        let values = sorted(rows, input);
        let mut candidates = match model.schema().inputs[input].kind {
            ColumnKind::Category { .. } => most_frequent_first(&values),
            _ => middle_first(&values, support.ranges[input].whole),
        };
        // Of inputs that move together, the later ones follow the earlier.
        if let Some((expected, reach)) = walk.expectation() {
            candidates.sort_by(|a, b| f64::total_cmp(&excess(*a, expected, reach), &excess(*b, expected, reach)));
        }
        let mut fewest_broken = (usize::MAX, f64::NAN);
        for value in candidates {
            settings[input] = value;
            let ties = support.ties.iter().filter(|tie| tie.inputs.iter().all(|&own| !settings[own].is_nan()));
            let n_broken = ties.filter(|tie| !tie.allows(&settings)).count();
            if n_broken < fewest_broken.0 {
                fewest_broken = (n_broken, value);
            }
        }
        settings[input] = fewest_broken.1;
        walk.step(settings[input]);
    }
    settings
}

/// How far `value` lies beyond a quarter of the `reach` around what is expected, which is one deviation.
fn excess(value: f64, expected: f64, reach: f64) -> f64 {
    ((value - expected).abs() - reach / 4.0).max(0.0)
}

fn most_frequent_first(sorted: &[f64]) -> Vec<f64> {
    let mut runs: Vec<&[f64]> = sorted.chunk_by(|a, b| a == b).collect();
    runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
    runs.into_iter().map(|run| run[0]).collect()
}

fn middle_first(sorted: &[f64], is_whole: bool) -> Vec<f64> {
    if sorted.is_empty() {
        return Vec::new();
    }
    let (below, above) = (sorted[(sorted.len() - 1) / 2], sorted[sorted.len() / 2]);
    // A design at two levels opens at its centre.
    let is_two_levels = below == sorted[0] && above == sorted[sorted.len() - 1];
    let centre = if is_whole { below.midpoint(above).round() } else { below.midpoint(above) };
    let mut ranks: Vec<usize> = (0..QUANTILES).map(|part| (2 * part + 1) * sorted.len() / (2 * QUANTILES)).collect();
    ranks.sort_by_key(|rank| rank.abs_diff(sorted.len() / 2));
    [if is_two_levels { centre } else { above }].into_iter().chain(ranks.into_iter().map(|rank| sorted[rank])).collect()
}

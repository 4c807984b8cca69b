//! Samples of the rows, for tables that are too large for one process.

use ndarray::Array2;

use super::member::line;
use crate::seed;

/// At most `at_most` of `0..count` at random, rising.
pub fn random(count: usize, at_most: usize, seed: u64) -> Vec<usize> {
    seed::sample(&(0..count).collect::<Vec<_>>(), at_most, seed)
}

/// The `count` of the `candidates` among the columns of `points` that lie nearest to column `anchor`, nearest first.
pub fn nearest(points: &Array2<f64>, scales: &[f64], anchor: usize, candidates: &[usize], count: usize) -> Vec<usize> {
    let mut distances = vec![0.0; candidates.len()];
    for (feature, scale) in scales.iter().enumerate() {
        let values = line(points, feature);
        for (distance, &candidate) in distances.iter_mut().zip(candidates) {
            let difference = scale * (values[candidate] - values[anchor]);
            *distance += difference * difference;
        }
    }
    // Distances are not negative, so their bits have their order.
    let mut ranked: Vec<(u64, usize)> =
        distances.iter().map(|distance| distance.to_bits()).zip(candidates.iter().copied()).collect();
    if count < ranked.len() {
        ranked.select_nth_unstable(count);
        ranked.truncate(count);
    }
    ranked.sort_unstable();
    ranked.into_iter().map(|(_, candidate)| candidate).collect()
}

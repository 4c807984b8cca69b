//! Choosing rows: at random, or by their distance.

use ndarray::{Array2, ArrayView1};

use crate::seed;

/// At most `at_most` of `0..count` at random, rising.
pub fn random(count: usize, at_most: usize, seed: u64) -> Vec<usize> {
    seed::sample(&(0..count).collect::<Vec<_>>(), at_most, seed)
}

pub fn pick(values: &[f64], places: &[usize]) -> Vec<f64> {
    places.iter().map(|&place| values[place]).collect()
}

/// Unlike ndarray's `select`, this keeps each row contiguous.
pub fn columns(array: &Array2<f64>, places: &[usize]) -> Array2<f64> {
    Array2::from_shape_fn((array.nrows(), places.len()), |(row, column)| array[[row, places[column]]])
}

/// The `count` columns of `points` that lie nearest to `anchor`, nearest first. `scales` multiply the rows.
pub fn nearest(points: &Array2<f64>, scales: &[f64], anchor: ArrayView1<f64>, count: usize) -> Vec<usize> {
    let mut distances = vec![0.0; points.ncols()];
    for ((values, scale), own) in points.rows().into_iter().zip(scales).zip(anchor) {
        for (distance, value) in distances.iter_mut().zip(values.to_slice().expect("rows are contiguous")) {
            let difference = scale * (value - own);
            *distance += difference * difference;
        }
    }
    // Distances are not negative, so their bits have their order.
    let mut ranked: Vec<(u64, usize)> = distances.iter().map(|distance| distance.to_bits()).zip(0..).collect();
    if count < ranked.len() {
        ranked.select_nth_unstable(count);
        ranked.truncate(count);
    }
    ranked.sort_unstable();
    ranked.into_iter().map(|(_, column)| column).collect()
}

//! A first guess at how much each column matters, without any regressor.

use ndarray::{ArrayView1, Axis};
use ofr_data::Dataset;
use ofr_data::transform::mean_and_deviation;

const BINS: usize = 10;

/// For each column, the share of the target's deviation that it explains alone, in a line or in a curve.
pub fn relevance(table: &Dataset) -> Vec<f64> {
    let (mean, deviation) = mean_and_deviation(table.target());
    let standard = |value: &f64| if deviation > 0.0 { (value - mean) / deviation } else { 0.0 };
    let target: Vec<f64> = table.target().iter().map(standard).collect();
    table.inputs.axis_iter(Axis(1)).map(|column| correlation_ratio(column, &target)).collect()
}

/// The deviation of the standardized `target`'s means over the column's quantile bins, less what chance gives.
fn correlation_ratio(column: ArrayView1<f64>, target: &[f64]) -> f64 {
    let mut sorted = column.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let mut bins = [(0.0, 0.0); BINS];
    for (value, target) in column.iter().zip(target) {
        // By rank, so that equal values share a bin.
        let rank = sorted.partition_point(|other| other.total_cmp(value).is_lt());
        let (sum, count) = &mut bins[rank * BINS / sorted.len()];
        (*sum, *count) = (*sum + target, *count + 1.0);
    }
    let explained: f64 = bins.iter().filter(|bin| bin.1 > 0.0).map(|(sum, count)| sum * sum / count - 1.0).sum();
    (explained.max(0.0) / sorted.len() as f64).sqrt()
}

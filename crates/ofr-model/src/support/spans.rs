//! The stretches of one column that hold training values.

/// A numeric column with no more distinct values than this takes only those.
const MAX_LEVELS: usize = 12;
/// A gap between neighbouring values is real if it is this share of the range, and this many times the mean gap.
const GAP_SHARE: f64 = 0.1;
const GAP_RATIO: f64 = 10.0;
/// A span needs one row for each so many in the sample, but never more than [`ENOUGH_ROWS`].
const ROWS_PER_NEEDED: usize = 30;
const ENOUGH_ROWS: usize = 3;

/// Ascending pairs of ends, which are equal for a level. It leaves out values too lonely to have taught anything.
pub fn of(sorted: &[f64], is_category: bool) -> Vec<(f64, f64)> {
    let (Some(low), Some(high)) = (sorted.first(), sorted.last()) else { return Vec::new() };
    let n_distinct = sorted.chunk_by(|a, b| a == b).count();
    let has_levels = is_category || n_distinct <= MAX_LEVELS.min(sorted.len() / 2);
    let widest_gap = if has_levels { 0.0 } else { (high - low) * GAP_SHARE.max(GAP_RATIO / sorted.len() as f64) };
    let runs = || sorted.chunk_by(|a, b| b - a <= widest_gap);
    let needed = (sorted.len() / ROWS_PER_NEEDED).min(ENOUGH_ROWS).min(runs().map(<[_]>::len).max().unwrap_or(0));
    runs().filter(|run| run.len() >= needed).map(|run| (run[0], run[run.len() - 1])).collect()
}

#[test]
fn spans_follow_levels_and_clusters_and_drop_an_outlier() {
    assert_eq!(of(&[1.5, 1.5, 2.0, 2.0, 9.0, 9.0], false), [(1.5, 1.5), (2.0, 2.0), (9.0, 9.0)]);
    assert_eq!(of(&[1.0, 2.0, 3.0, 50.0], false), [(1.0, 50.0)]);
    let clusters: Vec<f64> = (0..100).chain(400..500).chain([900]).map(f64::from).collect();
    assert_eq!(of(&clusters, false), [(0.0, 99.0), (400.0, 499.0)]);
}

//! Made-up rows, on which a student learns what the posterior predicts.

use ndarray::{Array2, ArrayView2};
use ofr_data::transform::extremes;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

/// How far the rows reach beyond each column's range, as a share of it.
pub const MARGIN: f64 = 0.25;
/// The chance that a row has a blank, or a category that was never seen.
const BLANK_CHANCE: f64 = 0.06;
/// The share of rows that stay near the real ones. The others lie anywhere in the widened ranges.
const NEAR_SHARE: f64 = 0.7;
/// How far a shaken number moves at most, as a share of its range.
const JITTER: f64 = 0.15;

/// `count` rows: between real ones, shaken, crossed as in a designed plan, or from anywhere.
pub fn rows(rows: ArrayView2<f64>, n_levels: &[Option<usize>], count: usize, rng: &mut ChaCha8Rng) -> Array2<f64> {
    let ranges: Vec<(f64, f64)> = rows.columns().into_iter().map(|cells| extremes(cells.iter().copied())).collect();
    let mut made = Array2::zeros((count, rows.ncols()));
    for mut row in made.rows_mut() {
        let [own, other] = [(); 2].map(|_| rows.row(rng.random_range(0..rows.nrows())));
        let is_near = rng.random_bool(NEAR_SHARE);
        let (kind, reach): (u32, f64) = (rng.random_range(0..3), rng.random());
        for (column, cell) in row.iter_mut().enumerate() {
            let (low, high) = ranges[column];
            let is_number = n_levels[column].is_none() && low < high;
            let any = rows[[rng.random_range(0..rows.nrows()), column]];
            let (own, other) = (own[column], other[column]);
            *cell = match (is_near, kind) {
                // From a little behind the row to past halfway toward the other.
                (true, 0) if is_number && !other.is_nan() => own + (0.8 * reach - 0.2) * (other - own),
                (true, 1) if is_number => own + reach * JITTER * (high - low) * rng.random_range(-1.0..1.0),
                (true, _) if rng.random_bool(0.7 * reach) => any,
                (true, _) => own,
                (false, _) if !rng.random_bool(reach.sqrt()) => own,
                (false, _) if is_number => low + (high - low) * rng.random_range(-MARGIN..1.0 + MARGIN),
                (false, _) => any,
            };
        }
        if rng.random_bool(BLANK_CHANCE) && rows.ncols() > 0 {
            row[rng.random_range(0..rows.ncols())] = f64::NAN;
        }
    }
    made
}

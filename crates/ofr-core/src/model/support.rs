//! Where the training rows lie, without the rows themselves.

use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

/// The region that the training rows cover.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Support {
    pub ranges: Vec<ColumnRange>,
}

/// The values that one input had in the training rows.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnRange {
    /// The lowest.
    pub low: f64,
    /// The highest.
    pub high: f64,
    /// Whether all were whole numbers.
    pub whole: bool,
    /// Whether some were missing.
    pub has_missing: bool,
}

impl Support {
    pub fn of(rows: ArrayView2<f64>) -> Self {
        let empty = ColumnRange { low: f64::MAX, high: f64::MIN, whole: true, has_missing: false };
        let mut ranges = vec![empty; rows.ncols()];
        for row in rows.rows() {
            for (range, &value) in ranges.iter_mut().zip(row) {
                (range.low, range.high) = (range.low.min(value), range.high.max(value));
                range.whole = range.whole && (value.is_nan() || value.fract() == 0.0);
                range.has_missing |= value.is_nan();
            }
        }
        for range in ranges.iter_mut().filter(|range| range.low > range.high) {
            (range.low, range.high) = (0.0, 0.0);
        }
        Self { ranges }
    }

    /// Whether it describes `n_inputs` inputs, as it must in a model read from a file.
    pub fn fits(&self, n_inputs: usize) -> bool {
        self.ranges.len() == n_inputs && self.ranges.iter().all(|range| range.low <= range.high)
    }
}

impl ColumnRange {
    /// Whether `value` is within the range, or missing where training values were missing too.
    pub fn contains(&self, value: f64) -> bool {
        if value.is_nan() { self.has_missing } else { (self.low..=self.high).contains(&value) }
    }
}

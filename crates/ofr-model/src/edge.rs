//! Beyond the region that the members have learnt, a prediction goes on in a straight line and its spread widens.

use ndarray::{ArrayView2, CowArray, Ix2};

/// The ends of what the members know of one numeric input. The other fields are in the target's units for each
/// width `high - low` that a value lies beyond.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    /// The input's position in the schema.
    pub input: usize,
    /// The members see a lower value as this one.
    pub low: f64,
    /// They see a higher value as this one, which is above `low`.
    pub high: f64,
    /// The prediction's slope below `low`.
    pub slope_below: f64,
    /// Its slope above `high`.
    pub slope_above: f64,
    /// What the spread gains, on either side.
    pub widening: f64,
}

impl Edge {
    /// The bound on [`Self::beyond`], which keeps a prediction finite for any input.
    pub const FURTHEST: f64 = 1e15;

    /// How many widths `value` lies above `high`, or negative below `low`. It is 0 within, and for a missing value.
    pub fn beyond(&self, value: f64) -> f64 {
        if !self.excludes(value) {
            return 0.0;
        }
        ((value - value.clamp(self.low, self.high)) / (self.high - self.low)).clamp(-Self::FURTHEST, Self::FURTHEST)
    }

    /// What it adds to the prediction at `value`.
    pub fn trend(&self, value: f64) -> f64 {
        let beyond = self.beyond(value);
        beyond * if beyond < 0.0 { self.slope_below } else { self.slope_above }
    }

    fn excludes(&self, value: f64) -> bool {
        value < self.low || value > self.high
    }
}

/// `rows` as the members see them. They are copied only if a value lies beyond an edge.
pub(crate) fn held_within<'a>(edges: &[Edge], rows: ArrayView2<'a, f64>) -> CowArray<'a, f64, Ix2> {
    let mut held = CowArray::from(rows);
    for edge in edges {
        if rows.column(edge.input).iter().any(|&value| edge.excludes(value)) {
            held.column_mut(edge.input).mapv_inplace(|value| value.clamp(edge.low, edge.high));
        }
    }
    held
}

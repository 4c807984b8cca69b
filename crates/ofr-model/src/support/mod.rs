//! Where the training rows lie, without the rows themselves.

mod factors;
mod spans;
mod ties;

use ndarray::{ArrayView1, ArrayView2, Axis};
use ofr_data::transform::known;
use ofr_data::{ColumnKind, Dataset};

pub(crate) use factors::Loadings;
pub use factors::{Chain, Factors, Walk};
use ties::Binned;
pub use ties::Tie;

/// All but the ranges come from a random sample of at most so many rows and cells.
const SAMPLE_ROWS: usize = 10_000;
const SAMPLE_CELLS: usize = 2_000_000;
/// Ties are sought among so many inputs, the most important ones.
const TIED_INPUTS: usize = 32;

/// The region that the training rows cover.
#[derive(Clone, Debug, PartialEq)]
pub struct Support {
    /// One for each input.
    pub ranges: Vec<ColumnRange>,
    /// For each input, the stretches of its range that hold values.
    pub spans: Vec<Vec<(f64, f64)>>,
    /// Combinations of two inputs that the rows avoid.
    pub ties: Vec<Tie>,
    /// How the numeric inputs move together.
    pub factors: Factors,
}

/// The values that one input had in the training rows.
#[derive(Clone, Copy, Debug, PartialEq)]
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
    /// How many random rows of `table` are enough for [`Self::of`].
    pub fn sample_size(table: &Dataset) -> usize {
        SAMPLE_ROWS.min(SAMPLE_CELLS / table.inputs.ncols().max(1))
    }

    /// From `table` and a random sample of its `rows`. Where there are too many inputs to relate them all, it prefers
    /// the first of `ranked`, which lists them all.
    pub fn of(table: &Dataset, rows: &[usize], ranked: &[usize]) -> Self {
        let n_inputs = table.inputs.ncols();
        let sample = table.inputs.select(Axis(0), rows);
        let sample: Vec<_> = sample.columns().into_iter().map(|values| values.to_vec()).collect();
        let is_category = |input: usize| matches!(table.schema.inputs[input].kind, ColumnKind::Category { .. });

        let (mut spans, mut weights, mut binned) = (vec![Vec::new(); n_inputs], vec![0.0; n_inputs], Vec::new());
        for (rank, input) in ranked.iter().copied().enumerate() {
            let mut sorted = known(&sample[input]);
            sorted.sort_unstable_by(f64::total_cmp);
            spans[input] = spans::of(&sorted, is_category(input));
            weights[input] = 1.0 / (1.0 + rank.min(TIED_INPUTS) as f64);
            binned.extend((rank < TIED_INPUTS).then(|| Binned::new(input, &sample[input], &sorted, &spans[input])));
        }
        let numbers: Vec<_> = (0..n_inputs).map(|input| (!is_category(input)).then(|| &sample[input][..])).collect();
        let factors = Factors::of(&numbers, &weights);
        Self { ranges: ranges(table.inputs.view()), spans, ties: ties::strongest(&binned), factors }
    }

    /// Whether it describes `n_inputs` inputs, as it must in a model read from a file.
    pub(crate) fn fits(&self, n_inputs: usize) -> bool {
        [self.ranges.len(), self.spans.len()] == [n_inputs; 2]
            && self.ranges.iter().all(|range| range.low <= range.high)
            && self.spans.iter().all(|spans| spans.iter().flat_map(|&(low, high)| [low, high]).is_sorted())
            && self.ties.iter().all(|tie| tie.fits(n_inputs))
            && self.factors.fits(n_inputs)
    }
}

impl ColumnRange {
    /// Whether `value` is within the range, or missing where training values were missing too.
    pub fn contains(&self, value: f64) -> bool {
        if value.is_nan() { self.has_missing } else { (self.low..=self.high).contains(&value) }
    }
}

/// Whether more than half of a row's inputs are missing.
pub fn is_mostly_missing(row: ArrayView1<f64>) -> bool {
    2 * row.iter().filter(|value| value.is_nan()).count() > row.len()
}

fn ranges(rows: ArrayView2<f64>) -> Vec<ColumnRange> {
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
    ranges
}

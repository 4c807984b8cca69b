//! From rows to the features that all members share, before any gene acts on them.

use ndarray::{Array2, ArrayView1, ArrayView2};

use super::sample;
use super::warp::{PowerPrior, Scale};

/// Measured quantities lean from straight toward the logarithm.
const INPUT_POWER: PowerPrior = PowerPrior { mean: 0.7, deviation: 0.5, curvature: 0.08 };
const TARGET_POWER: PowerPrior = PowerPrior { mean: 0.7, deviation: 0.35, curvature: 0.1 };
const STRAIGHT: PowerPrior = PowerPrior { mean: 1.0, deviation: 0.0, curvature: 0.0 };
/// A target that has one value in more than this share of its rows stays straight.
const MAX_TIED_SHARE: f64 = 0.25;
/// The commonest categories of a column get an indicator each, and the rest share one.
const MAX_INDICATORS: usize = 48;
/// A blank lies this many deviations from the column's centre.
const MISSING_SIZE: f64 = 1.5;
/// The most values of a column by which its curve is laid out.
const MAX_KNOTS: usize = 17;
/// The waves of a curve: one for so many rows, within these bounds, unless all columns together would have too many.
const ROWS_PER_WAVE: usize = 25;
const LEAST_WAVES: usize = 4;
const MAX_WAVES: usize = 10;
const WAVES_IN_ALL: usize = 300;
/// A wave's height falls with this power of its number, which makes a curve a little smoother than a random walk.
const WAVE_DECAY: f64 = 1.3;

/// The features of a table's columns. Constant columns have none.
#[derive(Clone, Debug)]
pub struct Encoding {
    pub features: Vec<Feature>,
    pub curves: Vec<Curve>,
}

/// Enters the linear and quadratic terms and the distance, under its column's multipliers.
#[derive(Clone, Debug)]
pub struct Feature {
    pub column: usize,
    pub kind: Kind,
    /// Its place among the factors of a blend, if it takes part.
    pub slot: Option<usize>,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Number(Scale),
    /// `size · (1 - share)` if the cell passes the test, and otherwise `-size · share`.
    Indicator {
        test: Test,
        share: f64,
        size: f64,
    },
}

#[derive(Clone, Debug)]
pub enum Test {
    Missing,
    Is(f64),
    /// A blank, or a category that is rare or new.
    NoneOf(Vec<f64>),
}

/// Cosine waves along one numeric column, whose sum is a curve of any shape. They are level beyond its range.
#[derive(Clone, Debug)]
pub struct Curve {
    pub column: usize,
    pub n_waves: usize,
    knots: Vec<f64>,
}

/// A row for each feature or wave, and a column for each row of the table.
#[derive(Clone, Debug)]
pub struct Encoded {
    /// A number's position on its scale, or an indicator.
    pub positions: Array2<f64>,
    pub excesses: Array2<f64>,
    pub waves: Array2<f64>,
}

/// The target on its scale.
#[derive(Clone, Debug)]
pub struct Target {
    pub scale: Scale,
    pub positions: Vec<f64>,
}

/// A number has one factor in each blend, and a category one for each level unless they are too many.
pub fn n_slots(n_levels: Option<usize>) -> usize {
    n_levels.map_or(1, |count| if count <= MAX_INDICATORS { count } else { 0 })
}

fn n_waves(n_rows: usize, n_columns: usize) -> usize {
    (n_rows / ROWS_PER_WAVE).clamp(LEAST_WAVES, MAX_WAVES).min(WAVES_IN_ALL / n_columns.max(1)).max(1)
}

impl Encoding {
    /// About how many features it would have. A wave enters one term only, and so counts as a fifth.
    pub fn width(n_rows: usize, n_levels: &[Option<usize>]) -> f64 {
        let of_number = 1.2 + 0.2 * n_waves(n_rows, n_levels.len()) as f64;
        n_levels.iter().map(|levels| levels.map_or(of_number, |count| (count.min(MAX_INDICATORS) + 1) as f64)).sum()
    }

    pub fn new(rows: ArrayView2<f64>, n_levels: &[Option<usize>]) -> Self {
        assert_eq!(rows.ncols(), n_levels.len(), "each column is a number or a category");
        let mut encoding = Self { features: Vec::new(), curves: Vec::new() };
        let mut first_slot = 0;
        for (column, cells) in rows.columns().into_iter().enumerate() {
            let first = encoding.features.len();
            match n_levels[column] {
                None => encoding.add_number(column, cells, n_waves(rows.nrows(), rows.ncols())),
                Some(_) => encoding.add_category(column, cells),
            }
            let n_slots = n_slots(n_levels[column]);
            for feature in &mut encoding.features[first..] {
                feature.slot = match feature.kind {
                    Kind::Number(_) => Some(first_slot),
                    Kind::Indicator { test: Test::Is(code), .. } if (code as usize) < n_slots => {
                        Some(first_slot + code as usize)
                    }
                    Kind::Indicator { .. } => None,
                };
            }
            first_slot += n_slots;
        }
        encoding
    }

    pub fn encode(&self, rows: ArrayView2<f64>) -> Encoded {
        let mut positions = Array2::zeros((self.features.len(), rows.nrows()));
        let mut excesses = positions.clone();
        for (index, feature) in self.features.iter().enumerate() {
            for (row, &cell) in rows.column(feature.column).iter().enumerate() {
                match &feature.kind {
                    Kind::Number(scale) => {
                        let place = scale.place(cell);
                        (positions[[index, row]], excesses[[index, row]]) = (place.position, place.excess);
                    }
                    Kind::Indicator { test, share, size } => {
                        positions[[index, row]] = size * (f64::from(test.passes(cell)) - share);
                    }
                }
            }
        }
        let mut waves = Array2::zeros((self.curves.iter().map(|curve| curve.n_waves).sum(), rows.nrows()));
        let mut first = 0;
        for curve in &self.curves {
            let heights: Vec<f64> = (1..=curve.n_waves).map(|wave| libm::pow(wave as f64, -WAVE_DECAY)).collect();
            for (row, &cell) in rows.column(curve.column).iter().enumerate().filter(|(_, cell)| !cell.is_nan()) {
                // Chebyshev's recurrence gives the cosines of all multiples of the angle.
                let cosine = libm::cos(std::f64::consts::PI * curve.progress(cell));
                let (mut before, mut now) = (1.0, cosine);
                for (wave, height) in heights.iter().enumerate() {
                    waves[[first + wave, row]] = height * now;
                    (before, now) = (now, 2.0 * cosine * now - before);
                }
            }
            first += curve.n_waves;
        }
        Encoded { positions, excesses, waves }
    }

    fn add_number(&mut self, column: usize, cells: ArrayView1<f64>, n_waves: usize) {
        let known = sorted(cells.iter().copied());
        self.features.extend(Scale::new(&known, INPUT_POWER).map(|scale| Feature {
            column,
            slot: None,
            kind: Kind::Number(scale),
        }));
        if (1..cells.len()).contains(&known.len()) {
            let share = 1.0 - known.len() as f64 / cells.len() as f64;
            self.features.push(Feature {
                column,
                slot: None,
                kind: Kind::Indicator { test: Test::Missing, share, size: MISSING_SIZE },
            });
        }
        let mut distinct = known;
        distinct.dedup();
        if distinct.len() > 2 {
            let count = distinct.len().min(MAX_KNOTS);
            let knots = (0..count).map(|knot| distinct[knot * (distinct.len() - 1) / (count - 1)]).collect();
            self.curves.push(Curve { column, n_waves: (count - 1).min(n_waves), knots });
        }
    }

    fn add_category(&mut self, column: usize, cells: ArrayView1<f64>) {
        let known = sorted(cells.iter().copied());
        let mut levels: Vec<&[f64]> = known.chunk_by(|a, b| a == b).collect();
        levels.sort_by_key(|level| std::cmp::Reverse(level.len()));
        levels.truncate(MAX_INDICATORS);
        let mut tests: Vec<(Test, usize)> = levels.iter().map(|level| (Test::Is(level[0]), level.len())).collect();
        let n_others = cells.len() - levels.iter().map(|level| level.len()).sum::<usize>();
        tests.push((Test::NoneOf(levels.iter().map(|level| level[0]).collect()), n_others));
        let n_present = (levels.len() + usize::from(n_others > 0)) as f64;
        if n_present < 2.0 {
            return;
        }
        // Equally common categories then have the total variance of one standardized number.
        let size = (n_present / (n_present - 1.0)).sqrt();
        for (test, count) in tests {
            let share = count as f64 / cells.len() as f64;
            self.features.push(Feature { column, slot: None, kind: Kind::Indicator { test, share, size } });
        }
    }
}

impl Test {
    fn passes(&self, cell: f64) -> bool {
        match self {
            Self::Missing => cell.is_nan(),
            Self::Is(code) => cell == *code,
            Self::NoneOf(codes) => !codes.contains(&cell),
        }
    }
}

impl Curve {
    /// From 0 at the first knot to 1 at the last, in equal parts from knot to knot.
    fn progress(&self, value: f64) -> f64 {
        let last = self.knots.len() - 1;
        let knot = self.knots[1..last].partition_point(|&knot| knot <= value);
        let part = (value - self.knots[knot]) / (self.knots[knot + 1] - self.knots[knot]);
        (knot as f64 + part.clamp(0.0, 1.0)) / last as f64
    }
}

impl Encoded {
    pub fn n_rows(&self) -> usize {
        self.positions.ncols()
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        let [positions, excesses, waves] =
            [&self.positions, &self.excesses, &self.waves].map(|all| sample::columns(all, rows));
        Self { positions, excesses, waves }
    }
}

impl Target {
    /// `None` if it never varies.
    pub fn new(values: &[f64], may_bend: bool) -> Option<Self> {
        let sorted = sorted(values.iter().copied());
        // The evidence could grow without bound by stretching the scale where many values are equal.
        let n_tied = sorted.chunk_by(|a, b| a == b).map(<[f64]>::len).max()?;
        let is_piled = n_tied > 2 && n_tied as f64 > MAX_TIED_SHARE * values.len() as f64;
        let scale = Scale::new(&sorted, if may_bend && !is_piled { TARGET_POWER } else { STRAIGHT })?;
        Some(Self { positions: values.iter().map(|&value| scale.place(value).position).collect(), scale })
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        Self { scale: self.scale.clone(), positions: sample::pick(&self.positions, rows) }
    }
}

/// The finite `values`, rising.
fn sorted(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut sorted: Vec<f64> = values.filter(|value| value.is_finite()).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    sorted
}

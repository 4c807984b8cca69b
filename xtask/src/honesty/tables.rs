//! Made-up tables with the awkward habits of real ones, and fresh rows from the same process.

use ndarray::Array2;
use ofr_data::Dataset;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

/// Three settings and the spindle.
const N_INPUTS: usize = 4;
/// The factors of a slipped decimal point or a wrong unit.
const SLIPS: [f64; 3] = [10.0, 1000.0, -1.0];

/// A kind of table. Its seed decides the rest.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    pub n_rows: usize,
    /// This many spindles take turns, and each shifts the target.
    pub period: usize,
    /// By the first setting.
    pub is_sorted: bool,
    /// A third of the rows run one recipe, which is noisier.
    pub has_usual_recipe: bool,
    /// The noise is lognormal.
    pub is_skewed: bool,
    /// A tenth of the second setting is missing.
    pub has_gaps: bool,
    /// Targets that were mistyped. Fresh rows have none.
    pub n_gross: usize,
    pub seed: u64,
}

impl Kind {
    /// A random kind, of `fewest` to `most` rows.
    pub fn draw(seed: u64, (fewest, most): (usize, usize)) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        Self {
            n_rows: (fewest as f64 * (most as f64 / fewest as f64).powf(rng.random())) as usize,
            period: [1, 2, 3, 7][rng.random_range(0..4)],
            is_sorted: rng.random_bool(0.3),
            has_usual_recipe: rng.random_bool(0.3),
            is_skewed: rng.random_bool(0.3),
            has_gaps: rng.random_bool(0.3),
            n_gross: [0, 0, 1, 2][rng.random_range(0..4)],
            seed,
        }
    }

    /// The table, and `n_fresh` further rows.
    pub fn tables(&self, n_fresh: usize) -> anyhow::Result<[Dataset; 2]> {
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed ^ u64::MAX);
        let shape: [f64; 3] = rng.random();
        let mut rows: Vec<_> = (0..self.n_rows + n_fresh).map(|row| self.row(row, shape, &mut rng)).collect();
        let fresh = rows.split_off(self.n_rows);
        if self.is_sorted {
            rows.sort_by(|a, b| a.0[0].total_cmp(&b.0[0]));
        }
        for _ in 0..self.n_gross {
            rows[rng.random_range(0..self.n_rows)].1 *= SLIPS[rng.random_range(0..SLIPS.len())];
        }
        Ok([dataset(rows)?, dataset(fresh)?])
    }

    fn row(&self, row: usize, shape: [f64; 3], rng: &mut ChaCha8Rng) -> ([f64; N_INPUTS], f64) {
        let is_usual = self.has_usual_recipe && rng.random_bool(1.0 / 3.0);
        let [a, b, c]: [f64; 3] = if is_usual { [0.5; 3] } else { rng.random() };
        let spindle = (row % self.period) as f64;
        let mean = 20.0 + 4.0 * a + 2.0 * ((2.0 + 4.0 * shape[0]) * b).sin() + 3.0 * shape[1] * a * c + spindle;
        let normal: f64 = rng.sample(StandardNormal);
        let noise = (0.1 + 0.4 * shape[2]) * if self.is_skewed { (0.6 * normal).exp() } else { normal };
        let b = if self.has_gaps && !is_usual && rng.random_bool(0.1) { f64::NAN } else { b };
        ([a, b, c, spindle], mean + if is_usual { 3.0 * noise } else { noise })
    }
}

fn dataset(rows: Vec<([f64; N_INPUTS], f64)>) -> anyhow::Result<Dataset> {
    let (inputs, target): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    Ok(Dataset::from_arrays(Array2::from(inputs), target)?)
}

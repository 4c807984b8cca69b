//! Errors with their uncertainty, by resampling whole units of related rows.

use std::collections::BTreeMap;

use ofr_data::transform::mean_and_deviation;
use rand::RngExt;

use crate::seed;
use ofr_model::{Score, Verdict};

const RESAMPLES: usize = 400;
const MIN_UNITS: usize = 10;
/// Another seed alone changes the error by about this share, which resampling the rows does not show.
const LEAST_EFFECT: f64 = 0.01;
/// Keeps R² a number that a file can hold, where the measured values hardly differ.
const LOWEST_R2: f64 = -1e30;

/// Sums over some rows, with the target in units of its deviation about its mean.
#[derive(Clone, Copy, Default)]
struct Sums {
    rows: f64,
    values: f64,
    squares: f64,
    /// The squared errors of the model and of the baseline.
    errors: [f64; 2],
}

impl Sums {
    fn plus(self, other: &Self) -> Self {
        Self {
            rows: self.rows + other.rows,
            values: self.values + other.values,
            squares: self.squares + other.squares,
            errors: [self.errors[0] + other.errors[0], self.errors[1] + other.errors[1]],
        }
    }

    fn r2(&self, side: usize) -> f64 {
        let variation = self.squares - self.values * self.values / self.rows;
        let error = self.errors[side];
        if variation > 1e-12 { (1.0 - error / variation).max(LOWEST_R2) } else { f64::from(error == 0.0) }
    }
}

/// The scores of the model and of the baseline, and what they say.
pub fn judge(
    measured: &[f64],
    own: &[f64],
    baseline: Option<&[f64]>,
    units: &[usize],
    seed: u64,
) -> (Option<Score>, Option<Score>, Verdict) {
    if measured.is_empty() {
        return (None, None, Verdict::NotTested);
    }
    let sides = [own, baseline.unwrap_or(own)];
    let (mean, deviation) = mean_and_deviation(measured);
    let scale = if deviation.is_normal() { deviation } else { 1.0 };
    let mut by_unit = BTreeMap::<usize, Sums>::new();
    for (row, &unit) in units.iter().enumerate() {
        let value = (measured[row] - mean) / scale;
        let errors = sides.map(|side| (side[row] - measured[row]) / scale).map(|error| (error * error).min(1e290));
        let sums = by_unit.entry(unit).or_default();
        *sums = sums.plus(&Sums { rows: 1.0, values: value, squares: value * value, errors });
    }
    let by_unit: Vec<Sums> = by_unit.into_values().collect();
    let mut rng = seed::rng(seed, "bootstrap", 0);
    let mut draw = || &by_unit[rng.random_range(0..by_unit.len() as u32) as usize];
    let resample = |_| by_unit.iter().fold(Sums::default(), |sums, _| sums.plus(draw()));
    let resamples: Vec<Sums> = (0..RESAMPLES).map(resample).collect();
    let range = |figure: &dyn Fn(&Sums) -> f64| {
        let mut figures: Vec<f64> = resamples.iter().map(figure).collect();
        figures.sort_unstable_by(f64::total_cmp);
        (figures[RESAMPLES / 40], figures[RESAMPLES - 1 - RESAMPLES / 40])
    };
    let score = |side: usize| Score {
        rows: measured.len(),
        rmse: ofr_data::rmse(measured, sides[side]),
        rmse_range: range(&|sums| scale * (sums.errors[side] / sums.rows).sqrt()),
        r2: ofr_data::r2(measured, sides[side]).max(LOWEST_R2),
        r2_range: range(&|sums| sums.r2(side)),
        mae: ofr_data::mae(measured, sides[side]),
    };

    let (own, other) = (score(0), score(1));
    let (least_gain, most_gain) = range(&|sums| sums.errors[1] - sums.errors[0]);
    let verdict = match baseline {
        _ if by_unit.len() < MIN_UNITS => Verdict::TooFewRows,
        _ if own.r2_range.0 <= 0.0 || deviation == 0.0 => Verdict::NoSkill,
        None => Verdict::NotCompared,
        Some(_) if (own.rmse / other.rmse - 1.0).abs() < LEAST_EFFECT => Verdict::NoClearEffect,
        Some(_) if least_gain > 0.0 => Verdict::Helped,
        Some(_) if most_gain < 0.0 => Verdict::Hurt,
        Some(_) => Verdict::NoClearEffect,
    };
    (Some(own), baseline.map(|_| other), verdict)
}

#[test]
fn the_verdict_follows_the_evidence() {
    let (measured, rows): (Vec<f64>, Vec<usize>) = (0..100).map(|row| (row as f64, row)).unzip();
    let off_by = |error: f64| measured.iter().map(|value| value + error).collect::<Vec<_>>();
    let verdict = |own, baseline, units: &[usize]| judge(&measured, &off_by(own), Some(&off_by(baseline)), units, 0).2;
    assert_eq!(verdict(1.0, 2.0, &rows), Verdict::Helped);
    assert_eq!(verdict(2.0, 1.0, &rows), Verdict::Hurt);
    assert_eq!(verdict(1.0, -1.0, &rows), Verdict::NoClearEffect);
    assert_eq!(verdict(1.0, 1.005, &rows), Verdict::NoClearEffect);
    assert_eq!(verdict(28.0, 90.0, &rows), Verdict::NoSkill);
    assert_eq!(verdict(1.0, 2.0, &rows.iter().map(|row| row / 20).collect::<Vec<_>>()), Verdict::TooFewRows);
}

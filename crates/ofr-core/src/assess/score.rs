//! Errors with their uncertainty, by resampling whole units of related rows.

use std::collections::{BTreeMap, BTreeSet};

use ofr_data::transform::{mean_and_deviation, quantile, sorted};
use ofr_model::{Rivals, Score, Verdict};
use rand::RngExt;

use super::judge::Trial;
use crate::search::Plan;
use crate::seed;

/// Enough for the ends of a 95% range to be steady within a tenth of it.
const RESAMPLES: usize = 400;
/// Fewer independent rows tell nothing. The later rows of a log count as a few more than that.
const MIN_UNITS: usize = 10;
const STRETCHES: usize = 12;
/// Another seed alone changes the error by up to this share, which resampling the rows does not show. Of few rows it
/// is this many over their number.
const LEAST_EFFECT: f64 = 0.02;
const ROWS_OF_CHANCE: f64 = 2.0;
/// The share of the resamples that may contradict a claim about rescaling.
const CONTRADICTED: f64 = 0.005;
/// Keeps R² a number that a file can hold, where the measured values hardly differ.
const LOWEST_R2: f64 = -1e30;

/// Sums over some rows, with the target in units of its deviation about its mean.
#[derive(Clone, Copy, Default)]
struct Sums {
    rows: f64,
    values: f64,
    squares: f64,
    errors: f64,
}

impl Sums {
    fn add(&mut self, other: Self) {
        self.rows += other.rows;
        self.values += other.values;
        self.squares += other.squares;
        self.errors += other.errors;
    }

    fn r2(&self) -> f64 {
        let variation = self.squares - self.values * self.values / self.rows;
        if variation > 1e-12 { (1.0 - self.errors / variation).max(LOWEST_R2) } else { f64::from(self.errors == 0.0) }
    }
}

/// The score of `predicted`, if there are any rows.
pub fn of(measured: &[f64], predicted: &[f64], units: &[usize], seed: u64) -> Option<Score> {
    if measured.is_empty() {
        return None;
    }
    let (resamples, scale) = resample(measured, predicted, units, seed);
    let range = |figures: Vec<f64>| {
        let ascending = sorted(figures);
        (quantile(&ascending, 0.025), quantile(&ascending, 0.975))
    };
    Some(Score {
        rows: measured.len(),
        rmse: ofr_data::rmse(measured, predicted),
        rmse_range: range(resamples.iter().map(|sums| scale * (sums.errors / sums.rows).sqrt()).collect()),
        r2: ofr_data::r2(measured, predicted).max(LOWEST_R2),
        r2_range: range(resamples.iter().map(Sums::r2).collect()),
        mae: ofr_data::mae(measured, predicted),
    })
}

/// The verdict on a model by itself, which is `NotCompared` if it clearly beats the mean.
pub fn standing(score: Option<&Score>, units: &[usize], rivals: Option<Rivals>) -> Verdict {
    match score {
        None => Verdict::NotTested,
        Some(_) if units.iter().collect::<BTreeSet<_>>().len() < MIN_UNITS => Verdict::TooFewRows,
        Some(own) if own.r2_range.0 <= 0.0 || rivals.is_some_and(|rivals| rivals.mean <= own.rmse) => Verdict::NoSkill,
        Some(_) => Verdict::NotCompared,
    }
}

/// Whether the predictions of `own` are clearly better or worse than those of the `baseline`.
pub fn compare(own: &Trial, baseline: &[f64], units: &[usize], seed: u64) -> Verdict {
    let ratio = own.rmse() / ofr_data::rmse(&own.measured, baseline);
    // The same seed draws the same units for both.
    let [with, without] = [&own.predicted[..], baseline].map(|side| resample(&own.measured, side, units, seed).0);
    let gains = sorted(without.iter().zip(with).map(|(without, with)| without.errors - with.errors).collect());
    if (ratio - 1.0).abs() < LEAST_EFFECT + ROWS_OF_CHANCE / units.len() as f64 {
        Verdict::NoClearEffect
    } else if quantile(&gains, CONTRADICTED) > 0.0 {
        Verdict::Helped
    } else if quantile(&gains, 1.0 - CONTRADICTED) < 0.0 {
        Verdict::Hurt
    } else {
        Verdict::NoClearEffect
    }
}

/// A unit for each of a log's `rows`: its stretch of time, since neighbours are no independent evidence.
pub fn stretches(rows: &[usize], plan: &Plan) -> Vec<usize> {
    let times: Vec<f64> = rows.iter().map(|&row| plan.time(row).unwrap_or(0.0)).collect();
    let ascending = sorted(times.clone());
    times.iter().map(|&time| STRETCHES * ascending.partition_point(|&other| other < time) / times.len()).collect()
}

/// The sums of each resample, and the unit that they are in.
fn resample(measured: &[f64], predicted: &[f64], units: &[usize], seed: u64) -> (Vec<Sums>, f64) {
    let (mean, deviation) = mean_and_deviation(measured);
    let scale = if deviation.is_normal() { deviation } else { 1.0 };
    let mut by_unit = BTreeMap::<usize, Sums>::new();
    for ((measured, predicted), &unit) in measured.iter().zip(predicted).zip(units) {
        let (value, error) = ((measured - mean) / scale, (predicted - measured) / scale);
        let own = Sums { rows: 1.0, values: value, squares: value * value, errors: (error * error).min(1e290) };
        by_unit.entry(unit).or_default().add(own);
    }
    let (by_unit, mut rng) = (Vec::from_iter(by_unit.into_values()), seed::rng(seed, "bootstrap", 0));
    let mut resamples = vec![Sums::default(); RESAMPLES];
    for sums in &mut resamples {
        for _ in 0..by_unit.len() {
            sums.add(by_unit[rng.random_range(0..by_unit.len() as u32) as usize]);
        }
    }
    (resamples, scale)
}

#[test]
fn the_verdict_follows_the_evidence() {
    let (measured, rows): (Vec<f64>, Vec<usize>) = (0..100).map(|row| (row as f64, row)).unzip();
    let off_by = |error: f64| measured.iter().map(|value| value + error).collect::<Vec<_>>();
    let trial = |error| Trial { measured: measured.clone(), predicted: off_by(error), ..Trial::default() };
    let verdict = |own, baseline| compare(&trial(own), &off_by(baseline), &rows, 0);
    assert_eq!([verdict(1.0, 2.0), verdict(2.0, 1.0)], [Verdict::Helped, Verdict::Hurt]);
    assert_eq!([verdict(1.0, -1.0), verdict(1.0, 1.015)], [Verdict::NoClearEffect; 2]);
    let alone = |error, units: &[usize]| standing(of(&measured, &off_by(error), units, 0).as_ref(), units, None);
    assert_eq!([alone(1.0, &rows), alone(28.0, &rows)], [Verdict::NotCompared, Verdict::NoSkill]);
    assert_eq!(alone(1.0, &rows.iter().map(|row| row / 20).collect::<Vec<_>>()), Verdict::TooFewRows);
}

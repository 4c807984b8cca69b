//! Prediction intervals by split conformal calibration.

use ofr_data::transform::mean_and_deviation;
use serde::{Deserialize, Serialize};

use crate::Error;

const MAX_SCORES: usize = 999;
/// With fewer residuals, a trend in their size is mostly noise.
const RESIDUALS_FOR_A_TREND: usize = 100;

/// The sizes of the held-out errors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    spread: Spread,
    /// Each error over its spread, ascending. Many are thinned to evenly spaced ranks.
    scores: Vec<f64>,
    never_negative: bool,
}

/// The relative size of the error at a prediction `p`: `1 + slope · (p - center)`, but at least [`Self::FLOOR`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Spread {
    center: f64,
    slope: f64,
}

/// Gives the bounds around any prediction, at one level.
#[derive(Clone, Copy, Debug)]
pub struct Interval {
    spread: Spread,
    score: f64,
    floor: f64,
}

impl Interval {
    /// The lower and the upper bound.
    pub fn around(&self, prediction: f64) -> (f64, f64) {
        let half_width = self.score * self.spread.at(prediction);
        ((prediction - half_width).max(self.floor.min(prediction)), prediction + half_width)
    }
}

impl Calibration {
    /// Both lists hold measured and predicted values. The spread comes from `validation`, so that the `held_out`
    /// scores stay exchangeable with those of new rows.
    pub fn new(validation: &[(f64, f64)], held_out: &[(f64, f64)], never_negative: bool) -> Self {
        let spread = Spread::fit(validation);
        let score = |&(measured, predicted): &(f64, f64)| (measured - predicted).abs() / spread.at(predicted);
        let mut scores: Vec<f64> = held_out.iter().map(score).collect();
        scores.sort_unstable_by(f64::total_cmp);
        if scores.len() > MAX_SCORES {
            scores =
                (1..=MAX_SCORES).map(|rank| scores[(rank * (scores.len() + 1)).div_ceil(MAX_SCORES + 1) - 1]).collect();
        }
        Self { spread, scores, never_negative }
    }

    pub fn interval(&self, level: f64) -> Result<Interval, Error> {
        let refuse = |problem: String| Err(Error::Invalid(problem));
        if !(level > 0.0 && level < 1.0) {
            return refuse(format!("an interval's level lies between 0 and 1, such as 0.9, not {level}"));
        }
        // Less a hair, or 0.9 · 20 would round up to 19.
        let n_scores = self.scores.len();
        let rank = (level * (n_scores + 1) as f64 - 1e-9).ceil().max(1.0) as usize;
        match self.scores.get(rank - 1) {
            Some(&score) => {
                Ok(Interval { spread: self.spread, score, floor: if self.never_negative { 0.0 } else { f64::MIN } })
            }
            None if n_scores == 0 => {
                refuse("intervals need held-out rows; fit with --test or without --validation".into())
            }
            None => refuse(format!(
                "{n_scores} held-out errors are too few for a level of {level}; ask for {} or less, or fit more rows",
                (1000 * n_scores / (n_scores + 1)) as f64 / 1000.0
            )),
        }
    }
}

impl Spread {
    const FLOOR: f64 = 0.3;

    /// The least-squares line through the absolute errors.
    fn fit(pairs: &[(f64, f64)]) -> Self {
        let (center, deviation) = mean_and_deviation(&pairs.iter().map(|pair| pair.1).collect::<Vec<_>>());
        let errors = || pairs.iter().map(|(measured, predicted)| ((measured - predicted).abs(), predicted));
        let weighted: f64 = errors().map(|(error, predicted)| error * ((predicted - center) / deviation)).sum();
        let slope = weighted / errors().map(|(error, _)| error).sum::<f64>() / deviation;
        if pairs.len() >= RESIDUALS_FOR_A_TREND && slope.is_finite() { Self { center, slope } } else { Self::default() }
    }

    fn at(&self, prediction: f64) -> f64 {
        (1.0 + self.slope * (prediction - self.center)).max(Self::FLOOR)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn from_residuals(count: u32) -> Calibration {
        Calibration::new(&[], &(1..=count).map(|residual| (f64::from(residual), 0.0)).collect::<Vec<_>>(), false)
    }

    #[test]
    fn the_half_width_is_the_conformal_rank() {
        assert!(from_residuals(8).interval(0.9).unwrap_err().to_string().contains("too few"));
        assert_eq!(from_residuals(19).interval(0.9).unwrap().around(0.0), (-18.0, 18.0));
        assert_eq!(from_residuals(19_999).interval(0.9).unwrap().around(0.0).1, 18_000.0);
    }

    #[test]
    fn errors_in_proportion_to_the_prediction_give_bounds_in_proportion() {
        let pairs: Vec<_> = (100..=500).map(|value| (1.1 * f64::from(value), f64::from(value))).collect();
        let (lower, upper) = Calibration::new(&pairs, &pairs, true).interval(0.9).unwrap().around(200.0);
        assert!((lower - 180.0).abs() < 1e-6 && (upper - 220.0).abs() < 1e-6, "{lower} {upper}");
    }
}

//! Between the target and a network's output.

use serde::{Deserialize, Serialize};

use super::{extremes, mean_and_deviation};

/// How far a prediction may lie beyond the training targets, as a share of their range.
const MARGIN: f64 = 0.1;

/// With `v = output · spread + center`, the prediction is `v`, or `exp(v) - log_shift`, held within `low..=high`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TargetTransform {
    /// If set, the network learns the logarithm of the target plus this.
    pub log_shift: Option<f64>,
    /// What an output of 0 stands for.
    pub center: f64,
    /// What one unit of output stands for.
    pub spread: f64,
    /// The lowest prediction.
    pub low: f64,
    /// The highest prediction.
    pub high: f64,
}

impl TargetTransform {
    /// The target as it is.
    pub const RAW: Self =
        Self { log_shift: None, center: 0.0, spread: 1.0, low: f32::MIN as f64, high: f32::MAX as f64 };

    /// Standardizes `values`, after bending them: a `bend` of 0 leaves them straight, and 1 takes the logarithm.
    pub fn standard(values: &[f64], bend: f64) -> Self {
        let (low, high) = extremes(values.iter().copied());
        let (_, deviation) = mean_and_deviation(values);
        let to_positive = if low > 0.0 { 0.0 } else { 0.05 * deviation - low };
        let log_shift = (bend > 0.0 && deviation > 0.0).then(|| to_positive + deviation * (1.0 - bend) / bend);
        let bent: Vec<f64> = values.iter().map(|&y| log_shift.map_or(y, |shift| libm::log(y + shift))).collect();
        let (center, spread) = mean_and_deviation(&bent);
        let margin = MARGIN * (high - low);
        // A target that was never negative stays so.
        let low = if low >= 0.0 { (low - margin).max(0.0) } else { low - margin };
        Self { log_shift, center, spread, low, high: high + margin }
    }

    /// The output that stands for `target`.
    pub fn forward(&self, target: f64) -> f32 {
        // A validation target may lie below all the training ones, and so outside the logarithm's domain.
        let log = |shift: f64| libm::log(target + shift).max(self.center - 10.0 * self.spread);
        let bent = self.log_shift.map_or(target, log);
        if self.spread > 0.0 { ((bent - self.center) / self.spread) as f32 } else { 0.0 }
    }

    /// The prediction for `output`.
    #[inline]
    pub fn inverse(&self, output: f32) -> f64 {
        self.held(self.straightened(self.unscaled(output)))
    }

    /// [`Self::inverse`] of each output. One step at a time, since the exponential keeps a loop out of vectors.
    pub fn inverse_all(&self, outputs: &[f32]) -> Vec<f64> {
        let mut values: Vec<f64> = outputs.iter().map(|&output| self.unscaled(output)).collect();
        values.iter_mut().for_each(|value| *value = self.straightened(*value));
        values.iter_mut().for_each(|value| *value = self.held(*value));
        values
    }

    /// A learner of logarithms, or one that discounts large errors, misses the mean of a skewed target. This moves
    /// `center` so that the predictions for `outputs` have the mean of `targets`.
    pub fn remove_bias(&mut self, outputs: &[f32], targets: &[f64]) {
        let (measured, predicted) = (mean_and_deviation(targets).0, mean_and_deviation(&self.inverse_all(outputs)).0);
        let change =
            self.log_shift.map_or(measured - predicted, |shift| libm::log((measured + shift) / (predicted + shift)));
        if change.is_finite() {
            self.center += change;
        }
    }

    #[inline]
    fn unscaled(&self, output: f32) -> f64 {
        f64::from(output) * self.spread + self.center
    }

    #[inline]
    fn straightened(&self, bent: f64) -> f64 {
        self.log_shift.map_or(bent, |shift| libm::exp(bent) - shift)
    }

    #[inline]
    fn held(&self, prediction: f64) -> f64 {
        prediction.max(self.low).min(self.high)
    }
}

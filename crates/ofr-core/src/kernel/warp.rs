//! Box-Cox powers of a numeric column or the target, standardized, and continued straight beyond the known values.

use ofr_data::transform::mean_and_deviation;
use ofr_kernel::exp_in_place;

/// The order statistics by which a warp is standardized. Both extremes are among them, which bounds the result.
const N_LANDMARKS: usize = 32;
/// The formulas divide by the rate, so it stays this far from 0.
const SMALLEST_RATE: f64 = 1e-4;
/// No warp's slope changes by more than the exponential of this between the centre and an end.
const STEEPEST: f64 = 30.0;
/// A value further out than this, in ranges, counts as this far.
const FARTHEST: f64 = 1e6;
/// Beyond its range a column goes on at most this many times as steeply as on average. A logarithm would plunge.
const STEEPEST_BEYOND: f64 = 1.5;

/// The normal distribution that a warp's gene stands for.
#[derive(Clone, Copy, Debug)]
pub struct PowerPrior {
    /// The mean power of a positive column. For others it is 1, which leaves them straight.
    pub mean: f64,
    pub deviation: f64,
    /// A power hardly bends a column that lies far from 0, so this much curvature over one deviation is always allowed.
    pub curvature: f64,
}

/// What all warps of a column share. A value's `position` is the standardized logarithm of its distance from an origin.
#[derive(Clone, Debug)]
pub struct Scale {
    pub low: f64,
    pub high: f64,
    /// From the origin up to `low`.
    clearance: f64,
    log_mean: f64,
    log_deviation: f64,
    landmarks: Vec<f64>,
    /// The rate that a gene of 0 stands for, and what one unit of the gene adds.
    rate: (f64, f64),
}

/// A value on a [`Scale`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    /// Of the nearest value within the known range.
    pub position: f64,
    /// How far the value lies beyond that, as a share of the range.
    pub excess: f64,
}

impl Scale {
    /// `None` unless the `sorted` values vary.
    pub fn new(sorted: &[f64], prior: PowerPrior) -> Option<Self> {
        let (low, high) = (*sorted.first()?, *sorted.last()?);
        if !(high - low).is_normal() {
            return None;
        }
        let is_positive = low > 0.0 && (high / low).is_finite();
        let shares: Vec<f64> = sorted.iter().map(|value| (value - low) / (high - low)).collect();
        // A column that is not positive gets its origin one deviation below its lowest value.
        let clearance = if is_positive { low } else { mean_and_deviation(&shares).1 * (high - low) };
        let logs: Vec<f64> = sorted.iter().map(|value| libm::log1p((value - low) / clearance)).collect();
        let (log_mean, log_deviation) = mean_and_deviation(&logs);
        let count = logs.len().min(N_LANDMARKS);
        let landmarks = (0..count).map(|rank| (logs[rank * (logs.len() - 1) / (count - 1)] - log_mean) / log_deviation);
        let power = if is_positive { prior.mean } else { 1.0 };
        let rate = (power * log_deviation, libm::hypot(prior.deviation * log_deviation, prior.curvature));
        Some(Self { low, high, clearance, log_mean, log_deviation, landmarks: landmarks.collect(), rate })
    }

    /// A missing value lies at the centre.
    pub fn place(&self, value: f64) -> Place {
        if value.is_nan() {
            return Place::default();
        }
        let inside = value.clamp(self.low, self.high);
        let log = libm::log1p((inside - self.low) / self.clearance);
        let excess = (value - inside) / (self.high - self.low);
        Place { position: (log - self.log_mean) / self.log_deviation, excess: excess.clamp(-FARTHEST, FARTHEST) }
    }

    /// The value at the position 0.
    pub fn centre(&self) -> f64 {
        self.value(0.0)
    }

    /// The value whose position is `part` of the way from the lowest to the highest.
    pub fn between(&self, part: f64) -> f64 {
        self.value((1.0 - part) * self.landmarks[0] + part * self.landmarks[self.landmarks.len() - 1])
    }

    fn value(&self, position: f64) -> f64 {
        self.low + self.clearance * libm::expm1(position * self.log_deviation + self.log_mean)
    }

    pub fn warp(&self, gene: f64) -> Warp {
        let ends = [self.landmarks[0], self.landmarks[self.landmarks.len() - 1]];
        let limit = STEEPEST / ends[1].max(-ends[0]);
        let wanted = self.rate.0 + self.rate.1 * gene;
        let rate = wanted.abs().min(limit).max(SMALLEST_RATE).copysign(wanted);
        let growths = growths(rate, &self.landmarks);
        let count = growths.len() as f64;
        let mean = growths.iter().sum::<f64>() / count;
        let (mut variance, mut mean_slope, mut variance_slope) = (0.0, 0.0, 0.0);
        for (growth, position) in growths.iter().zip(&self.landmarks) {
            variance += (growth - mean) * (growth - mean);
            mean_slope += position * growth;
            variance_slope += (growth - mean) * position * growth;
        }
        let (factor, ends) = ((count / variance).sqrt().copysign(rate), [growths[0], growths[growths.len() - 1]]);
        let (range, pace) = (self.high - self.low, factor * rate / self.log_deviation);
        Warp {
            rate,
            mean,
            factor,
            ends: ends.map(|growth| (growth - mean) * factor),
            end_slopes: [
                pace * ends[0] * (range / self.clearance),
                pace * ends[1] * (range / (range + self.clearance)),
            ],
            mean_slope: mean_slope / count,
            log_factor_slope: -variance_slope / variance,
            rate_by_gene: if wanted.abs() < limit { self.rate.1 } else { 0.0 },
        }
    }
}

/// `(exp(rate · position) - mean) · factor`.
#[derive(Clone, Copy, Debug)]
pub struct Warp {
    rate: f64,
    mean: f64,
    factor: f64,
    /// The lowest and the highest value, warped.
    ends: [f64; 2],
    /// The slopes there, for each range of the column.
    end_slopes: [f64; 2],
    // Derivatives by the rate.
    mean_slope: f64,
    log_factor_slope: f64,
    rate_by_gene: f64,
}

impl Warp {
    /// Replaces `positions` by the warped values.
    pub fn apply(&self, positions: &mut [f64], excesses: &[f64]) {
        for position in positions.iter_mut() {
            *position *= self.rate;
        }
        exp_in_place(positions);
        let [below, above] = self.end_slopes.map(|slope| slope.min(STEEPEST_BEYOND * (self.ends[1] - self.ends[0])));
        for (growth, excess) in positions.iter_mut().zip(excesses) {
            *growth = (*growth - self.mean) * self.factor + below * excess.min(0.0) + above * excess.max(0.0);
        }
    }

    /// The value in the column's units.
    pub fn undo(&self, scale: &Scale, warped: f64) -> f64 {
        let range = scale.high - scale.low;
        if warped <= self.ends[0] {
            scale.low + range * (warped - self.ends[0]) / self.end_slopes[0]
        } else if warped >= self.ends[1] {
            scale.high + range * (warped - self.ends[1]) / self.end_slopes[1]
        } else {
            scale.value(libm::log(warped / self.factor + self.mean) / self.rate).clamp(scale.low, scale.high)
        }
    }

    /// The derivative by the gene of a function that has `slopes` by the `warped` values at `positions` in the range.
    pub fn gene_slope(&self, positions: &[f64], warped: &[f64], slopes: &[f64]) -> f64 {
        let mut sum = 0.0;
        for ((position, warped), slope) in positions.iter().zip(warped).zip(slopes) {
            let moved = position * (warped + self.mean * self.factor) - self.mean_slope * self.factor;
            sum += slope * (moved + warped * self.log_factor_slope);
        }
        sum * self.rate_by_gene
    }

    /// The sum of the logarithms of the warp's slopes at `positions`, less a constant, and its derivative by the gene.
    pub fn log_jacobian(&self, positions: &[f64]) -> (f64, f64) {
        let (count, sum) = (positions.len() as f64, positions.iter().sum::<f64>());
        let value = self.rate * sum + count * libm::log(self.rate * self.factor);
        (value, (sum + count * (1.0 / self.rate + self.log_factor_slope)) * self.rate_by_gene)
    }
}

fn growths(rate: f64, positions: &[f64]) -> Vec<f64> {
    let mut growths: Vec<f64> = positions.iter().map(|position| rate * position).collect();
    exp_in_place(&mut growths);
    growths
}

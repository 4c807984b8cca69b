//! Prediction intervals, from the held-out errors in units of their rows' spread.

use crate::error::Error;

/// A prediction and its interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The expected value.
    pub prediction: f64,
    /// The lower bound.
    pub lower: f64,
    /// The upper bound.
    pub upper: f64,
}

/// Nested intervals. Of `n` entries, number `k` from 1 holds a new measurement with probability `k / (n + 1)`.
#[derive(Clone, Debug, PartialEq)]
pub struct Calibration {
    /// How many spreads each interval reaches below the prediction, ascending.
    pub below: Vec<f64>,
    /// How many above it, ascending and as many.
    pub above: Vec<f64>,
    /// The held-out errors that they come from. No level above `n_errors / (n_errors + 1)` is given.
    pub n_errors: usize,
    /// A value that no measurement falls below, or `f64::MIN`.
    pub floor: f64,
    /// A value that none rises above, or `f64::MAX`.
    pub ceiling: f64,
}

/// Gives the bounds around any prediction, at one level.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// How many spreads it reaches below the prediction.
    pub below: f64,
    /// How many above it.
    pub above: f64,
    /// The lower bound stops here, or at the prediction if that is lower.
    pub floor: f64,
    /// The upper bound stops here, or at the prediction if that is higher.
    pub ceiling: f64,
}

/// How errors grow with the prediction `p`: by the factor `1 + slope · (p - center)`, at least [`Self::LEAST`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Growth {
    /// The prediction at which the factor is 1.
    pub center: f64,
    /// 0 if errors do not grow.
    pub slope: f64,
}

impl Calibration {
    /// The narrowest of the intervals that holds a new measurement with probability `level`.
    pub fn interval(&self, level: f64) -> Result<Interval, Error> {
        if !(level > 0.0 && level < 1.0) {
            return Err(Error::Level(level));
        }
        // Less a hair, or 0.9 · 20 would round up to 19.
        let rank = |count: usize| (level * (count as f64 + 1.0) - 1e-9).ceil().max(1.0) as usize;
        let (at, n_errors) = (rank(self.below.len()) - 1, self.n_errors.min(self.below.len()));
        match self.below.get(at).zip(self.above.get(at)).filter(|_| rank(n_errors) <= n_errors) {
            Some((&below, &above)) => Ok(Interval { below, above, floor: self.floor, ceiling: self.ceiling }),
            None if n_errors == 0 => Err(Error::NotTested),
            None => Err(Error::TooFewErrors { n_errors, level }),
        }
    }

    /// The chance that a measurement lies from `low` to `high`, for a row with this prediction and spread. Either end
    /// may be infinite. There is none without held-out errors.
    pub fn chance(&self, prediction: f64, spread: f64, low: f64, high: f64) -> Option<f64> {
        let width = (self.below.last()? + self.above.last()?) * spread;
        if width <= 0.0 {
            return Some(f64::from((low..=high).contains(&prediction)));
        }
        let under = share_beyond(&self.below, &self.above, (prediction - low) / spread);
        let over = share_beyond(&self.above, &self.below, (high - prediction) / spread);
        let under = if low <= self.floor.min(prediction) { 0.0 } else { under };
        let over = if high >= self.ceiling.max(prediction) { 0.0 } else { over };
        Some((1.0 - under - over).max(0.0))
    }
}

/// The share of errors that reach further than `distance` spreads to one side, given the intervals' ends on that side
/// and on the other. Each interval leaves as many errors out on one side as on the other.
fn share_beyond(ends: &[f64], opposite: &[f64], distance: f64) -> f64 {
    /// Beyond the widest interval the share falls with this power, as the tail of a t distribution does.
    const TAIL_POWER: f64 = 4.0;
    if distance < -opposite[0] {
        return 1.0 - share_beyond(opposite, ends, -distance);
    }
    let (count, passed) = (ends.len(), ends.partition_point(|&end| end <= distance));
    let rank = match passed {
        0 => 2.0 * (distance + opposite[0]) / (ends[0] + opposite[0]) - 1.0,
        _ if passed < count => passed as f64 + (distance - ends[passed - 1]) / (ends[passed] - ends[passed - 1]),
        _ => {
            let half_width = ends[passed - 1].midpoint(opposite[passed - 1]);
            (count + 1) as f64 - libm::pow(1.0 + (distance - ends[passed - 1]) / half_width, -TAIL_POWER)
        }
    };
    0.5 * (1.0 - rank / (count + 1) as f64)
}

impl Interval {
    /// The bounds for a row with this prediction and spread.
    pub fn around(&self, prediction: f64, spread: f64) -> Estimate {
        Estimate {
            prediction,
            lower: (prediction - self.below * spread).max(self.floor.min(prediction)),
            upper: (prediction + self.above * spread).min(self.ceiling.max(prediction)),
        }
    }
}

impl Growth {
    /// A line through the errors' sizes would reach 0, where real errors do not.
    pub const LEAST: f64 = 0.3;

    /// The factor at `prediction`.
    pub fn at(&self, prediction: f64) -> f64 {
        (1.0 + self.slope * (prediction - self.center)).max(Self::LEAST)
    }
}

#[test]
fn the_bounds_are_those_of_the_conformal_rank() {
    let of_errors = |count: u32| {
        let sizes: Vec<f64> = (1..=count).map(f64::from).collect();
        Calibration { below: sizes.clone(), above: sizes, n_errors: count as usize, floor: -30.0, ceiling: f64::MAX }
    };
    assert!(matches!(of_errors(8).interval(0.9), Err(Error::TooFewErrors { n_errors: 8, .. })));
    let interval = of_errors(19).interval(0.9).unwrap();
    assert_eq!(interval.around(0.0, 1.0), Estimate { prediction: 0.0, lower: -18.0, upper: 18.0 });
    assert_eq!(interval.around(0.0, 2.0), Estimate { prediction: 0.0, lower: -30.0, upper: 36.0 });
}

#[test]
fn the_chance_of_an_interval_is_its_level() {
    let (below, above) = (1..=19).map(|size| (f64::from(size), f64::from(2 * size))).unzip();
    let calibration = Calibration { below, above, n_errors: 19, floor: -100.0, ceiling: f64::MAX };
    for (low, high, expected) in
        [(-18.0, 36.0, 0.9), (-100.0, 36.0, 0.95), (36.0, f64::INFINITY, 0.05), (2.0, 3.0, 0.0125)]
    {
        let chance = calibration.chance(0.0, 1.0, low, high).unwrap();
        assert!((chance - expected).abs() < 1e-12, "{low} to {high}: {chance}");
    }
    let far = [40.0, 80.0].map(|low| calibration.chance(0.0, 1.0, low, f64::INFINITY).unwrap());
    assert!(0.025 > far[0] && far[0] > far[1] && far[1] > 0.0, "{far:?}");
}

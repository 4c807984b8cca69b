//! The features of a numeric column.

use serde::{Deserialize, Serialize};

use super::{extremes, known, mean_and_deviation};

/// Quantiles come from at most this many values, evenly spaced through the rows.
const QUANTILE_SAMPLE: usize = 20_000;
const SOFTNESS: f64 = 3.0;

/// How a numeric column is centred and scaled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scaling {
    /// Not at all.
    Raw,
    /// By the mean and the population deviation.
    Standard,
    /// By the median and the interquartile range, with outliers softened.
    Robust,
}

/// What to fit to a numeric column.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct NumberStyle {
    /// How it is centred and scaled.
    pub scaling: Scaling,
    /// Whether to take the logarithm first, if every value is positive.
    pub log: bool,
    /// How many ramps between quantiles to add. Ties make them fewer.
    pub n_ramps: usize,
}

/// Writes the scaled value, then its ramps, then the flag for a missing value if there is one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NumberTransform {
    /// Stands in for a missing value.
    pub fill: f64,
    /// If set, `x` becomes `ln(max(x, log_floor))` before it is scaled.
    pub log_floor: Option<f64>,
    /// `z = (x - center) · scale`, held within ±[`Self::LIMIT`].
    pub center: f64,
    /// 0 for a column that was constant.
    pub scale: f64,
    /// If set, the first feature is `z / sqrt(1 + (z / softness)²)`, and otherwise `z`.
    pub softness: Option<f64>,
    /// Rising values of the untransformed `x`. Between each two neighbours, one feature rises from 0 to 1.
    pub knots: Vec<f64>,
    /// Whether a last feature is 1 for a missing value and 0 otherwise.
    pub flags_missing: bool,
}

impl NumberTransform {
    /// The bound on `z`, which keeps a network's f32 sums finite.
    pub const LIMIT: f64 = 1e15;
    /// The bound on `x`, which keeps an infinite value out of the arithmetic.
    pub const LARGEST: f64 = 1e300;

    /// Fits to `values`, where NaN is missing.
    pub fn fit(values: &[f64], style: NumberStyle) -> Self {
        let known = known(values);
        let (low, high) = if known.is_empty() { (0.0, 0.0) } else { extremes(known.iter().copied()) };
        let mut sorted = Vec::new();
        if style.scaling == Scaling::Robust || style.n_ramps > 0 {
            sorted.extend(known.iter().step_by(known.len() / QUANTILE_SAMPLE + 1));
            sorted.sort_unstable_by(f64::total_cmp);
        }
        let quantile = |part: usize, parts: usize| match part {
            _ if part == parts => high,
            _ if part == 0 || sorted.is_empty() => low,
            _ => sorted[part * sorted.len() / parts],
        };
        let mut knots: Vec<f64> = (0..=style.n_ramps).map(|part| quantile(part, style.n_ramps)).collect();
        knots.dedup();
        if knots.len() < 3 {
            knots.clear();
        }

        let log_floor = (style.log && low.is_normal() && low > 0.0).then_some(low / 2.0);
        let bend = |value: f64| if log_floor.is_some() { libm::log(value) } else { value };
        let (fill, center, spread) = match style.scaling {
            Scaling::Raw => (mean_and_deviation(&known).0, 0.0, 1.0),
            Scaling::Standard => {
                let (center, spread) = mean_and_deviation(&known.iter().copied().map(bend).collect::<Vec<_>>());
                (mean_and_deviation(&known).0, center, spread)
            }
            Scaling::Robust => {
                let between_quartiles = bend(quantile(3, 4)) - bend(quantile(1, 4));
                let spread = if between_quartiles > 0.0 { between_quartiles } else { (bend(high) - bend(low)) / 2.0 };
                (quantile(1, 2), bend(quantile(1, 2)), spread)
            }
        };
        Self {
            fill,
            log_floor,
            center,
            scale: if spread.is_normal() { spread.recip() } else { 0.0 },
            softness: (style.scaling == Scaling::Robust).then_some(SOFTNESS),
            knots,
            flags_missing: known.len() < values.len(),
        }
    }

    /// Whether the column is neither centred nor scaled.
    pub fn is_raw(&self) -> bool {
        (self.center, self.scale, self.softness) == (0.0, 1.0, None)
    }

    /// How many ramps follow the scaled value.
    pub fn n_ramps(&self) -> usize {
        self.knots.len().saturating_sub(1)
    }

    pub(super) fn n_features(&self) -> usize {
        1 + self.n_ramps() + usize::from(self.flags_missing)
    }

    #[inline]
    pub(super) fn write(&self, value: f64, out: &mut [f32]) {
        out[0] = self.scaled(self.bent(value)) as f32;
        self.write_rest(value, out);
    }

    /// As [`Self::write`] for each of `values`, one step at a time. It reads their `logs` only if it takes any.
    pub(super) fn write_all<'a>(
        &self,
        values: &[f64],
        logs: &[f64],
        scratch: &mut [f64],
        outs: impl Iterator<Item = &'a mut [f32]>,
    ) {
        let (lowest, usual) = self.log_floor.map_or((-Self::LARGEST, values), |floor| (floor, logs));
        for ((bent, &value), &usual) in scratch.iter_mut().zip(values).zip(usual) {
            *bent = if (lowest..=Self::LARGEST).contains(&value) { usual } else { self.bent(value) };
        }
        scratch.iter_mut().for_each(|bent| *bent = self.scaled(*bent));
        let has_rest = self.n_features() > 1;
        for ((out, &value), &scaled) in outs.zip(values).zip(&*scratch) {
            out[0] = scaled as f32;
            if has_rest {
                self.write_rest(value, out);
            }
        }
    }

    #[inline]
    fn filled(&self, value: f64) -> f64 {
        if value.is_nan() { self.fill } else { value.clamp(-Self::LARGEST, Self::LARGEST) }
    }

    #[inline]
    fn bent(&self, value: f64) -> f64 {
        let x = self.filled(value);
        self.log_floor.map_or(x, |floor| libm::log(x.max(floor)))
    }

    #[inline]
    fn scaled(&self, bent: f64) -> f64 {
        let z = ((bent - self.center) * self.scale).clamp(-Self::LIMIT, Self::LIMIT);
        self.softness.map_or(z, |softness| z / (1.0 + (z / softness) * (z / softness)).sqrt())
    }

    /// The ramps and the flag.
    #[inline]
    fn write_rest(&self, value: f64, out: &mut [f32]) {
        let x = self.filled(value);
        // All ramps but one are flat at x, so only that one needs a division.
        let ramps = &mut out[1..=self.n_ramps()];
        let n_passed = self.knots.iter().skip(1).filter(|&&knot| x >= knot).count();
        ramps.iter_mut().enumerate().for_each(|(ramp, feature)| *feature = f32::from(ramp < n_passed));
        if let Some(rising) = ramps.get_mut(n_passed) {
            let (from, to) = (self.knots[n_passed], self.knots[n_passed + 1]);
            *rising = ((x - from) / (to - from)).max(0.0) as f32;
        }
        if self.flags_missing {
            out[1 + self.n_ramps()] = f32::from(value.is_nan());
        }
    }
}

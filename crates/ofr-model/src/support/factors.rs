//! How the numeric columns move together: their correlations, as loadings on a few common factors.
//!
//! The factors are the steps of a Gram-Schmidt process over the columns. With no more columns than factors they hold
//! the correlation matrix exactly, and so see relations among many columns, such as shares that add up to 100.

use ofr_data::transform::{known, mean_and_deviation};
use serde_json::{Value, json};

const MAX_FACTORS: usize = 24;
const ROWS_PER_FACTOR: usize = 4;
/// The least deviation that a column keeps given all others, which keeps the divisions sound.
const NOISE: f64 = 1e-5;
/// A column with less deviation than this is determined by the others. Rounding it must not make a row odd.
const DETERMINED: f64 = 0.01;
/// How many deviations from its expected value a column may lie.
const REACH: f64 = 4.0;
/// The share of training rows that count as usual.
const USUAL_SHARE: f64 = 0.995;

/// A normal distribution with the training rows' means and correlations.
#[derive(Clone, Debug, PartialEq)]
pub struct Factors {
    /// `None` for a category or a constant.
    pub(crate) columns: Vec<Option<Loadings>>,
    /// The oddness, or squared Mahalanobis distance, that few training rows pass.
    pub usual_oddness: f64,
}

/// `(x - mean) / deviation` is `loadings · factors` plus noise of deviation `residual`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Loadings {
    pub mean: f64,
    pub deviation: f64,
    pub loadings: Vec<f32>,
    pub residual: f32,
}

/// The columns in some order, each ready to be predicted from those before it, as by a Kalman filter.
pub struct Chain<'a> {
    /// In that order.
    links: Vec<Option<Link<'a>>>,
}

struct Link<'a> {
    column: &'a Loadings,
    /// Its standardized deviation, given the earlier columns.
    spread: f64,
    /// How far each factor moves when the column lies one `spread` above its expected value.
    gains: Vector,
}

type Vector = [f64; MAX_FACTORS];

/// One row on its way along a [`Chain`].
pub struct Walk<'a> {
    links: &'a [Option<Link<'a>>],
    factors: Vector,
    /// The oddness of the values so far.
    pub oddness: f64,
}

impl Factors {
    /// The mean and the deviation of a numeric input that varies.
    pub fn moments(&self, input: usize) -> Option<(f64, f64)> {
        self.columns[input].as_ref().map(|column| (column.mean, column.deviation))
    }

    /// From the values of each numeric column. Where there are many, the `weights` say whose relations matter most.
    pub(crate) fn of(sample: &[Option<&[f64]>], weights: &[f64]) -> Self {
        let n_rows = sample.iter().flatten().next().map_or(0, |values| values.len());
        let (n_numbers, affordable) = (sample.iter().flatten().count(), MAX_FACTORS.min(n_rows / ROWS_PER_FACTOR));
        // Few rows show few correlations, but an exact relation, such as a mixture's, is no chance.
        if affordable < n_numbers && n_numbers <= MAX_FACTORS && n_numbers + 2 <= n_rows {
            let exact = Self::with_factors(sample, weights, n_numbers);
            if exact.chain(0..sample.len()).links.iter().flatten().any(|link| link.spread < DETERMINED) {
                return exact;
            }
        }
        Self::with_factors(sample, weights, affordable)
    }

    fn with_factors(sample: &[Option<&[f64]>], weights: &[f64], n_factors: usize) -> Self {
        let (mut columns, mut rests): (Vec<_>, Vec<_>) =
            sample.iter().map(|values| values.and_then(standardized).unzip()).unzip();
        let n_rows = sample.iter().flatten().next().map_or(0, |values| values.len());
        let mean_product = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>() / n_rows as f64;
        for _ in 0..n_factors {
            let left = columns.iter().zip(&rests).zip(weights).filter_map(|((column, rest), weight)| {
                let residual = f64::from(column.as_ref()?.residual);
                (residual > NOISE).then_some((weight * residual * residual, residual, rest.as_ref()?))
            });
            let Some((_, residual, pivot)) = left.max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            let factor: Vec<f64> = pivot.iter().map(|value| value / residual).collect();
            for (column, rest) in columns.iter_mut().flatten().zip(rests.iter_mut().flatten()) {
                if f64::from(column.residual) > NOISE / 10.0 {
                    let loading = mean_product(rest, &factor);
                    rest.iter_mut().zip(&factor).for_each(|(value, factor)| *value -= loading * factor);
                    column.loadings.push(loading as f32);
                    column.residual = mean_product(rest, rest).sqrt() as f32;
                }
            }
        }

        let factors = Self { columns, usual_oddness: 0.0 };
        let chain = factors.chain(0..sample.len());
        let oddness = |row: usize| {
            let mut walk = chain.walk();
            sample.iter().for_each(|values| walk.step(values.map_or(f64::NAN, |values| values[row])));
            walk.oddness
        };
        let mut all: Vec<f64> = (0..n_rows).map(oddness).collect();
        all.sort_unstable_by(f64::total_cmp);
        let usual_oddness = all.get((USUAL_SHARE * n_rows as f64) as usize).map_or(1.0, |oddness| oddness.max(1.0));
        Self { usual_oddness, ..factors }
    }

    pub(crate) fn fits(&self, n_inputs: usize) -> bool {
        let is_sound = |column: &Loadings| column.loadings.len() <= MAX_FACTORS && column.deviation > 0.0;
        self.columns.len() == n_inputs && self.columns.iter().flatten().all(is_sound) && self.usual_oddness > 0.0
    }

    /// What a script needs to repeat [`Walk::step`] over all inputs, and the oddness at which a row is unusual.
    pub fn to_json(&self) -> Value {
        let n_factors = self.columns.iter().flatten().map(|column| column.loadings.len()).max().unwrap_or(0);
        let mut links = Vec::new();
        for (input, link) in self.chain(0..self.columns.len()).links.iter().enumerate() {
            let Some(Link { column, spread, gains }) = link else { continue };
            links.push(json!({
                "input": input, "mean": column.mean, "deviation": column.deviation, "loadings": column.loadings,
                "gains": gains[..n_factors], "spread": spread, "variance": (spread * spread).max(DETERMINED * DETERMINED),
                "reach": if *spread < DETERMINED { REACH } else { f64::MAX },
            }));
        }
        // A hair more, or a corner of a factorial design would be unusual by rounding.
        json!({ "n_factors": n_factors, "links": links, "most_oddness": 1.001 * self.usual_oddness })
    }

    /// The inputs in this order.
    pub fn chain(&self, order: impl IntoIterator<Item = usize>) -> Chain<'_> {
        let mut covariance: [Vector; MAX_FACTORS] = std::array::from_fn(|a| std::array::from_fn(|b| f64::from(a == b)));
        let link = |input: usize| {
            let column = self.columns[input].as_ref()?;
            let shared = covariance.each_ref().map(|line| column.load(line));
            let own = f64::from(column.residual).max(NOISE);
            let spread = (column.load(&shared).max(0.0) + own * own).sqrt();
            let gains = shared.map(|shared| shared / spread);
            for (line, gain) in covariance.iter_mut().zip(gains) {
                line.iter_mut().zip(gains).for_each(|(cell, other)| *cell -= gain * other);
            }
            Some(Link { column, spread, gains })
        };
        Chain { links: order.into_iter().map(link).collect() }
    }
}

impl Loadings {
    fn load(&self, factors: &Vector) -> f64 {
        self.loadings.iter().zip(factors).map(|(&loading, factor)| f64::from(loading) * factor).sum()
    }
}

/// A missing value counts as the mean.
fn standardized(values: &[f64]) -> Option<(Loadings, Vec<f64>)> {
    let (mean, _) = mean_and_deviation(&known(values));
    let filled: Vec<f64> = values.iter().map(|&value| if value.is_nan() { mean } else { value }).collect();
    let (_, deviation) = mean_and_deviation(&filled);
    let column = Loadings { mean, deviation, loadings: Vec::new(), residual: 1.0 };
    deviation.is_normal().then(|| (column, filled.iter().map(|value| (value - mean) / deviation).collect()))
}

impl Chain<'_> {
    /// A row that has no values yet.
    pub fn walk(&self) -> Walk<'_> {
        Walk { links: &self.links, factors: [0.0; MAX_FACTORS], oddness: 0.0 }
    }
}

impl Walk<'_> {
    /// The next column's expected value given those before it, and how far from that it may lie.
    pub fn expectation(&self) -> Option<(f64, f64)> {
        let Link { column, spread, .. } = self.links[0].as_ref()?;
        Some((column.mean + column.deviation * column.load(&self.factors), REACH * spread * column.deviation))
    }

    /// Gives the next column its value.
    pub fn step(&mut self, value: f64) {
        if let Some(Link { column, spread, gains }) = self.links[0].as_ref().filter(|_| !value.is_nan()) {
            let surprise = (value - column.mean) / column.deviation - column.load(&self.factors);
            self.oddness += surprise * surprise / (spread * spread).max(DETERMINED * DETERMINED);
            // A value that breaks a tight relation must not throw the later columns off.
            let shift = if *spread < DETERMINED { (surprise / spread).clamp(-REACH, REACH) } else { surprise / spread };
            self.factors.iter_mut().zip(gains).for_each(|(factor, gain)| *factor += gain * shift);
        }
        self.links = &self.links[1..];
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sum_follows_from_its_parts_in_any_order_and_oddness_is_mahalanobis() {
        let (a, b): (Vec<f64>, Vec<f64>) = (0..100).map(|row| (f64::from(row % 10), f64::from(row / 10))).unzip();
        let sum: Vec<f64> = a.iter().zip(&b).map(|(a, b)| a + b).collect();
        let factors = Factors::of(&[Some(&a), None, Some(&b), Some(&sum)], &[1.0; 4]);
        let chain = factors.chain([3, 1, 0, 2]);
        let mut walk = chain.walk();
        [11.0, 0.0, 3.0].into_iter().for_each(|value| walk.step(value));
        let (expected, reach) = walk.expectation().unwrap();
        assert!((expected - 8.0).abs() < 1e-3 && reach < 1e-3, "{expected} {reach}");
        // Both parts have the mean 4.5 and the variance 8.25.
        assert!((walk.oddness - (1.5 * 1.5 + 3.5 * 3.5) / 8.25).abs() < 1e-3);
        assert!((factors.usual_oddness - 2.0 * 4.5 * 4.5 / 8.25).abs() < 1e-3);
    }
}

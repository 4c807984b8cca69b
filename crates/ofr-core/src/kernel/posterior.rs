//! A population that has seen rows, and what it says of others.

use ndarray::{Array2, ArrayView2, Axis};
use ofr_ga::standard_normal;
use ofr_kernel::Normal;

use super::breed::Population;
use super::encoding::{Encoded, Encoding, Target};
use super::genes::Traits;
use super::member::{Member, NOISE_FLOOR, View};
use super::sample;
use super::warp::Scale;
use crate::seed;

/// The most rows of an exact process, which then takes 32 MB and a tenth of a second.
const MAX_ROWS: usize = 2000;
/// The multiply-adds past which fewer members take part.
const CONDITIONING_WORK: f64 = 1.5e9;
const DRAWING_WORK: f64 = 3e9;
/// Rows whose features are held at once.
const ROWS_AT_ONCE: usize = 256;
/// The deviation of a target that never varied, as a share of its size: small, yet no division by it overflows.
const LEAST_DEVIATION: f64 = 1e-9;
/// Gauss-Hermite's three points and their weights, which carry a normal distribution through the target's warp.
const QUADRATURE: [(f64, f64); 3] =
    [(-1.732_050_807_568_877_2, 1.0 / 6.0), (0.0, 2.0 / 3.0), (1.732_050_807_568_877_2, 1.0 / 6.0)];

/// What the population expects at one row, in the target's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction {
    /// The mean of a new measurement.
    pub mean: f64,
    /// The deviation of a new measurement.
    pub deviation: f64,
    /// The deviation of the response without noise: what more runs could remove.
    pub response_deviation: f64,
}

/// The members' processes given some rows. It holds those rows, so it is never saved.
#[derive(Clone, Debug)]
pub struct Posterior {
    pub(super) population: Population,
    pub(super) rows: Array2<f64>,
    pub(super) n_levels: Vec<Option<usize>>,
    pub(super) target: Vec<f64>,
    pub(super) encoding: Encoding,
    /// The rows that the processes have seen, rising.
    pub(super) seen: Vec<usize>,
    /// `None` if their target never varies.
    pub(super) scale: Option<Scale>,
    pub(super) members: Vec<Member>,
    /// Stretches the means away from the lowest target. A warp that misfits the noise would otherwise bias them.
    gain: f64,
}

impl Population {
    /// The rows need not be those that bred the population, but the columns must. Of more than 2000 rows, the processes
    /// see a random 2000. Past some 900, fewer members take part.
    pub fn condition(&self, rows: ArrayView2<f64>, n_levels: &[Option<usize>], target: &[f64]) -> Posterior {
        assert_eq!(rows.nrows(), target.len(), "each row needs a target");
        let seen = sample::random(rows.nrows(), MAX_ROWS, self.seed);
        let encoding = Encoding::new(rows, n_levels);
        let whole = Target::new(target, self.genome.bends_target);
        let mut members = Vec::new();
        if let Some(whole) = &whole {
            let (encoded, target) = (encoding.encode(rows.select(Axis(0), &seen).view()), whole.select(&seen));
            for traits in self.traits(n_affordable(CONDITIONING_WORK, seen.len(), 0, &encoding)) {
                members.extend(condition_member(&encoding, traits, &encoded, &target));
            }
        }
        let scale = whole.map(|target| target.scale).filter(|_| !members.is_empty());
        let mut posterior = Posterior {
            population: self.clone(),
            rows: rows.to_owned(),
            n_levels: n_levels.to_vec(),
            target: target.to_vec(),
            encoding,
            seen,
            scale,
            members,
            gain: 1.0,
        };
        if self.genome.bends_target {
            posterior.remove_bias();
        }
        posterior
    }
}

/// Raises the noise until the covariance is positive definite.
fn condition_member(encoding: &Encoding, traits: Traits, rows: &Encoded, target: &Target) -> Option<Member> {
    let view = View::new(encoding, &traits, rows);
    [1.0, 1e3, 1e6, 1e9]
        .into_iter()
        .find_map(|factor| Member::new(traits.clone(), &view, target, factor * NOISE_FLOOR).ok())
}

/// How many members can factor a covariance of `size` rows, given `n_seen` others.
fn n_affordable(budget: f64, size: usize, n_seen: usize, encoding: &Encoding) -> usize {
    let (size, n_seen, width) = (size as f64, n_seen as f64, encoding.features.len() as f64);
    let work = size * (size * size / 6.0 + (size + n_seen) * (n_seen / 2.0 + 30.0 + 3.0 * width));
    ((budget / work) as usize).max(1)
}

impl Posterior {
    /// One prediction for each row.
    pub fn predict(&self, rows: ArrayView2<f64>) -> Vec<Prediction> {
        let Some(scale) = &self.scale else { return vec![self.constant(); rows.nrows()] };
        let mut predictions = Vec::with_capacity(rows.nrows());
        for rows in rows.axis_chunks_iter(Axis(0), ROWS_AT_ONCE) {
            let encoded = self.encoding.encode(rows);
            let mut mixtures = vec![Mixture::default(); rows.nrows()];
            for member in &self.members {
                let view = View::new(&self.encoding, &member.traits, &encoded);
                let factor = member.scale();
                for (row, Normal { mean, variance }) in member.process.predict(&view.points).into_iter().enumerate() {
                    mixtures[row].add(
                        member,
                        scale,
                        mean,
                        factor * variance,
                        factor * (view.noise[row] + member.floor),
                    );
                }
            }
            predictions.extend(mixtures.iter().map(|mixture| self.prediction(scale, mixture)));
        }
        predictions
    }

    /// Predicts each row that it was conditioned on from the rows of other units. `units` has a label for each row.
    ///
    /// The genes have seen all rows, so these errors are a little too small: no figure for the user may rest on them.
    pub fn leave_out(&self, units: &[usize]) -> Vec<Prediction> {
        assert_eq!(units.len(), self.target.len(), "each row needs a unit");
        if self.seen.len() < units.len() {
            return self.leave_halves_out(units);
        }
        let mut rows = self.seen.clone();
        rows.sort_by_key(|&row| units[row]);
        let groups: Vec<Vec<usize>> = rows.chunk_by(|&a, &b| units[a] == units[b]).map(<[usize]>::to_vec).collect();
        self.leave_groups_out(&groups)
    }

    /// Predicts each seen row. `groups` hold places among those, and a row in none is left out alone.
    pub(super) fn leave_groups_out(&self, groups: &[Vec<usize>]) -> Vec<Prediction> {
        let Some(scale) = &self.scale else { return vec![self.constant(); self.seen.len()] };
        let encoded = self.encoding.encode(self.rows.select(Axis(0), &self.seen).view());
        let mut mixtures = vec![Mixture::default(); self.seen.len()];
        for member in &self.members {
            let Ok(normals) = member.process.leave_out(groups) else { continue };
            let (view, factor) = (View::new(&self.encoding, &member.traits, &encoded), member.scale());
            for (row, Normal { mean, variance }) in normals.into_iter().enumerate() {
                let noise = view.noise[row] + member.floor;
                mixtures[row].add(member, scale, mean, factor * (variance - noise).max(0.0), factor * noise);
            }
        }
        mixtures.iter().map(|mixture| self.prediction(scale, mixture)).collect()
    }

    /// `count` joint draws of the response without noise: a row for a draw, and a column for each of `rows`.
    ///
    /// The members take turns. The time grows with the cube of the number of `rows`, so keep to a few thousand.
    pub fn draws(&self, rows: ArrayView2<f64>, count: usize, seed: u64) -> Array2<f64> {
        let mut draws = Array2::from_elem((count, rows.nrows()), self.constant().mean);
        let Some(scale) = &self.scale else { return draws };
        let encoded = self.encoding.encode(rows);
        let n_members = n_affordable(DRAWING_WORK, rows.nrows(), self.seen.len(), &self.encoding)
            .min(self.members.len())
            .min(count);
        for (turn, member) in self.members[..n_members].iter().enumerate() {
            let view = View::new(&self.encoding, &member.traits, &encoded);
            let (mut rng, deviation) = (seed::rng(seed, "draws", turn), member.scale().sqrt());
            let shape = (rows.nrows(), (count - turn).div_ceil(n_members));
            let normals = Array2::from_shape_simple_fn(shape, || deviation * standard_normal(&mut rng));
            let warped = member.process.draws(&view.points, normals.view()).unwrap_or_else(|_| {
                let means = member.process.means(&view.points);
                Array2::from_shape_fn(shape, |(row, _)| means[row])
            });
            for ((row, draw), &value) in warped.indexed_iter() {
                // The response is the mean over the noise, which a warp moves away from the median.
                let noise = deviation * (view.noise[row] + member.floor).sqrt();
                let [below, above] = [-noise, noise].map(|noise| member.warp.undo(scale, value + noise));
                draws[[turn + draw * n_members, row]] = self.unbiased(scale, 0.5 * (below + above));
            }
        }
        draws
    }

    /// For more rows than a process can see: each random half of the units predicts the other.
    fn leave_halves_out(&self, units: &[usize]) -> Vec<Prediction> {
        let mut halves = [Vec::new(), Vec::new()];
        for (row, &unit) in units.iter().enumerate() {
            halves[seed::derive(self.population.seed, "halves", unit) as usize % 2].push(row);
        }
        let mut predictions = vec![self.constant(); units.len()];
        for (known, left_out) in [(&halves[0], &halves[1]), (&halves[1], &halves[0])] {
            let target = sample::pick(&self.target, known);
            let half = self.population.condition(self.rows.select(Axis(0), known).view(), &self.n_levels, &target);
            for (&row, prediction) in left_out.iter().zip(half.predict(self.rows.select(Axis(0), left_out).view())) {
                predictions[row] = prediction;
            }
        }
        predictions
    }

    /// Sets the gain so that the predictions for the seen rows have the mean of their targets.
    fn remove_bias(&mut self) {
        let Some(Scale { low, .. }) = self.scale else { return };
        let predictions = self.predict(self.rows.select(Axis(0), &self.seen).view());
        let measured: f64 = self.seen.iter().map(|&row| self.target[row] - low).sum();
        let gain = measured / predictions.iter().map(|prediction| prediction.mean - low).sum::<f64>();
        if gain.is_normal() && gain > 0.0 {
            self.gain = gain;
        }
    }

    fn unbiased(&self, scale: &Scale, mean: f64) -> f64 {
        mean + (self.gain - 1.0) * (mean - scale.low)
    }

    fn prediction(&self, scale: &Scale, mixture: &Mixture) -> Prediction {
        let response = (mixture.between + mixture.response) / mixture.count;
        Prediction {
            mean: self.unbiased(scale, mixture.mean),
            deviation: (response + mixture.noise / mixture.count).sqrt(),
            response_deviation: response.sqrt(),
        }
    }

    pub(super) fn constant(&self) -> Prediction {
        let mean = self.target.first().copied().unwrap_or(0.0);
        let deviation = LEAST_DEVIATION * if mean == 0.0 { 1.0 } else { mean.abs() };
        Prediction { mean, deviation, response_deviation: deviation }
    }
}

/// The members' distributions at one row, gathered by Welford's method.
#[derive(Clone, Default)]
struct Mixture {
    count: f64,
    mean: f64,
    // Sums over the members.
    between: f64,
    response: f64,
    noise: f64,
}

impl Mixture {
    /// Adds a member's `mean` and its variances of the `response` and the `noise`, all before its warp is undone.
    fn add(&mut self, member: &Member, scale: &Scale, mean: f64, response: f64, noise: f64) {
        let deviation = (response + noise).sqrt();
        let values = QUADRATURE.map(|(point, weight)| (member.warp.undo(scale, mean + point * deviation), weight));
        let mean: f64 = values.iter().map(|(value, weight)| weight * value).sum();
        let variance: f64 = values.iter().map(|(value, weight)| weight * (value - mean) * (value - mean)).sum();
        let surprise = mean - self.mean;
        self.count += 1.0;
        self.mean += surprise / self.count;
        self.between += surprise * (mean - self.mean);
        self.response += variance * (response / (response + noise));
        self.noise += variance * (noise / (response + noise));
    }
}

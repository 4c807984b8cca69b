//! The saved form of a posterior: bumps around centres that are no rows.
//!
//! The mean of a small table imitates the population on made-up rows. That of a larger one is fitted to the table itself
//! under the population's genes, which is cheaper, and sees all rows.

use ndarray::{Array2, ArrayView2, Axis};
use ofr_data::transform::{TargetTransform, extremes, mean_and_deviation};
use ofr_kernel::{Points, Process, Profile};
use ofr_model::Ensemble;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::embedding::Embedding;
use super::genes::Traits;
use super::member::{NOISE_FLOOR, View};
use super::posterior::{Posterior, Prediction};
use super::student::Student;
use super::{centres, made_up, sample};
use crate::seed;

/// Up to this many rows, the mean imitates the population.
const MAX_IMITATED_ROWS: usize = 320;
/// Made-up rows at the usual effort, and where only the spread needs them.
const N_MADE_UP: f64 = 3000.0;
const N_MADE_UP_FOR_SPREAD: usize = 600;
/// An imitation may miss by this share of the variance that the population expects of a measurement.
const TOLERANCE: f64 = 0.05;
/// A real row counts as this many made-up ones, since new rows will mostly be like the real.
const REAL_WEIGHT: f64 = 10.0;
/// The spread need not be exact: it gets few centres, and its logarithm this variance at a made-up and at a real row.
const N_SPREAD_CENTRES: usize = 320;
const SPREAD_TOLERANCE: f64 = 0.05;
const REAL_SPREAD_TOLERANCE: f64 = 0.015;

/// More centres than these, and those for each row, gain nothing.
const USEFUL_CENTRES: f64 = 350.0;
const CENTRES_PER_ROW: f64 = 2.0;
/// The most also bound a prediction's time, at some microseconds.
const LEAST_CENTRES: f64 = 100.0;
const MOST_CENTRES: f64 = 3000.0;
/// Multiply-adds for the mean, times the rows to the power of 2/3: a fifth of a second at 500 rows, and 2.5 s at 30,000.
const WORK: f64 = 1e8;
/// The values of the mean and the spread together, which take 1.4 MB in a file.
const MAX_VALUES: usize = 260_000;
/// The rows around which centres are scattered.
const MAX_ANCHORS: usize = 8000;

/// Up to this many rows, several members are fitted and averaged. Beyond, one with more centres does better.
const MAX_AVERAGED_ROWS: usize = 1000;
const N_AVERAGED: usize = 3;
/// This share of the variance that the centres cannot reach counts as noise. Neighbours share the rest.
const UNREACHED_SHARE: f64 = 0.3;
/// The rows at which that variance is measured.
const N_MEASURED: usize = 128;

impl Posterior {
    /// The mean, and the deviation of a new measurement, as parts of a model that hold no rows. They follow the posterior
    /// to a quarter of each column's range beyond the rows. An `effort` of 1 is the usual, and the work is in proportion.
    pub fn to_ensembles(&self, effort: f64, seed: u64, should_stop: &dyn Fn() -> bool) -> (Ensemble, Ensemble) {
        if self.scale.is_none() {
            let constant = self.constant();
            return (Ensemble::constant(constant.mean), Ensemble::constant(constant.deviation));
        }
        let mut saving = Saving { posterior: self, effort, rng: seed::rng(seed, "saved kernel", 0), should_stop };
        let imitates = self.target.len() <= MAX_IMITATED_ROWS;
        let n_made_up = if imitates {
            N_MADE_UP_FOR_SPREAD.max((N_MADE_UP * effort.sqrt()) as usize)
        } else {
            N_MADE_UP_FOR_SPREAD
        };
        let mut rows = made_up::rows(self.rows.view(), &self.n_levels, n_made_up, &mut saving.rng);
        let made_up = self.predict(rows.view());
        rows.append(Axis(0), self.rows.select(Axis(0), &self.seen).view()).expect("they have the same columns");

        let traits: Vec<&Traits> = self.members.iter().map(|member| &member.traits).collect();
        let embedding = Embedding::new(&self.encoding, &self.n_levels, &traits);
        let mean = if imitates {
            saving.imitated_mean(&embedding, rows.view(), &made_up)
        } else {
            saving.fitted_mean(&embedding)
        };
        (mean, saving.spread(&embedding, rows.view(), &made_up))
    }
}

struct Saving<'a> {
    posterior: &'a Posterior,
    effort: f64,
    rng: ChaCha8Rng,
    should_stop: &'a dyn Fn() -> bool,
}

impl Saving<'_> {
    /// `rows` are those of the `made_up` predictions, then the real ones.
    fn imitated_mean(&mut self, embedding: &Embedding, rows: ArrayView2<f64>, made_up: &[Prediction]) -> Ensemble {
        let (posterior, target) = (self.posterior, self.standard_target());
        let real = posterior.predict(posterior.rows.view());
        let (mut means, mut noise) = (Vec::new(), Vec::new());
        for (predictions, weight) in [(made_up, 1.0), (&real, REAL_WEIGHT)] {
            for prediction in predictions {
                let deviation = prediction.deviation / target.spread;
                means.push(prediction.mean);
                noise.push(TOLERANCE / weight * deviation * deviation);
            }
        }
        let mut profile = Profile::default();
        for member in &posterior.members {
            for (sum, coefficient) in profile.0.iter_mut().zip(member.traits.profile().0) {
                *sum += coefficient * member.scale() / posterior.members.len() as f64;
            }
        }
        let centres = centres::scatter(&self.anchors(embedding), self.n_centres(embedding, 1), &mut self.rng);
        let student = Student { embedding, centres: centres.view(), profile, should_stop: self.should_stop };
        student.learn(rows, &means, &noise, target)
    }

    /// Any member's embedding has at most the size of the `shared` one.
    fn fitted_mean(&mut self, shared: &Embedding) -> Ensemble {
        let Posterior { population, target, .. } = self.posterior;
        let n_storable = (MAX_VALUES / (4 * shared.n_factors())).clamp(1, N_AVERAGED);
        let members = if target.len() <= MAX_AVERAGED_ROWS {
            population.traits(n_storable)
        } else {
            vec![population.central_traits()]
        };
        let n_centres = self.n_centres(shared, members.len());
        let parts: Vec<Ensemble> = members.iter().map(|traits| self.fitted_member(traits, n_centres)).collect();
        Ensemble::blend(0.0, parts.iter().map(|part| (1.0 / parts.len() as f64, part)))
    }

    /// All rows weigh the same, however noisy, since all count the same in the squared error.
    fn fitted_member(&mut self, traits: &Traits, n_centres: usize) -> Ensemble {
        let Posterior { rows, n_levels, target, encoding, seen, .. } = self.posterior;
        let (embedding, profile) = (Embedding::new(encoding, n_levels, &[traits]), traits.profile());
        let anchors = self.anchors(&embedding);
        let centres = centres::scatter(&anchors, n_centres, &mut self.rng);
        let places = sample::columns(&anchors, &sample::random(anchors.ncols(), N_MEASURED, self.rng.random()));
        let view = View::new(encoding, traits, &encoding.encode(rows.select(Axis(0), seen).view()));
        let noise =
            mean_and_deviation(&view.noise).0 + NOISE_FLOOR + UNREACHED_SHARE * unreached(&centres, profile, places);
        let student =
            Student { embedding: &embedding, centres: centres.view(), profile, should_stop: self.should_stop };
        student.learn(rows.view(), target, &vec![noise; target.len()], self.standard_target())
    }

    /// A real row teaches the deviation that it would have if it were new, so that no dip gives its place away.
    fn spread(&mut self, embedding: &Embedding, rows: ArrayView2<f64>, made_up: &[Prediction]) -> Ensemble {
        let real = self.posterior.leave_groups_out(&[]);
        let deviations: Vec<f64> = made_up.iter().chain(&real).map(|prediction| prediction.deviation).collect();
        let noise = [vec![SPREAD_TOLERANCE; made_up.len()], vec![REAL_SPREAD_TOLERANCE; real.len()]].concat();
        let (low, high) = extremes(deviations.iter().copied());
        let center = libm::log(mean_and_deviation(&deviations).0);
        let centres = centres::scatter(&self.anchors(embedding), N_SPREAD_CENTRES, &mut self.rng);
        let student =
            Student { embedding, centres: centres.view(), profile: Profile::MATERN_3_2, should_stop: self.should_stop };
        student.learn(
            rows,
            &deviations,
            &noise,
            TargetTransform { log_shift: Some(0.0), center, spread: 1.0, low, high },
        )
    }

    fn standard_target(&self) -> TargetTransform {
        let (center, spread) = mean_and_deviation(&self.posterior.target);
        TargetTransform { log_shift: None, center, spread, low: f64::MIN, high: f64::MAX }
    }

    fn anchors(&mut self, embedding: &Embedding) -> Array2<f64> {
        let rows = &self.posterior.rows;
        embedding.embed(rows.select(Axis(0), &sample::random(rows.nrows(), MAX_ANCHORS, self.rng.random())).view()).1
    }

    /// For each of `n_parts`: as many as help, as the work allows, and as fit in the file.
    fn n_centres(&self, embedding: &Embedding, n_parts: usize) -> usize {
        let (rows, effort) = (self.posterior.target.len() as f64, self.effort / n_parts as f64);
        let useful = (USEFUL_CENTRES + CENTRES_PER_ROW * rows) * effort.sqrt();
        // Each row takes half the square of the centres, and factoring as much as a thousand rows.
        let affordable = (2.0 * effort * WORK * libm::pow(rows.max(500.0), 2.0 / 3.0) / (rows + 1000.0)).sqrt();
        let room = MAX_VALUES.saturating_sub((n_parts + 1) * embedding.n_factors()) / (embedding.n_axes() + 1);
        let storable = room.saturating_sub(N_SPREAD_CENTRES) / n_parts;
        useful.min(affordable).min(storable as f64).clamp(LEAST_CENTRES, MOST_CENTRES) as usize
    }
}

/// The mean variance that would remain at `places` if the process were known at all `centres`.
fn unreached(centres: &Array2<f64>, profile: Profile, places: Array2<f64>) -> f64 {
    let (jitter, zeros) = (vec![NOISE_FLOOR * profile.0[0]; centres.ncols()], vec![0.0; centres.ncols()]);
    let Ok(process) = Process::new(&Points::radial(centres.clone()), profile, &jitter, &zeros) else { return 0.0 };
    let normals = process.predict(&Points::radial(places));
    normals.iter().map(|normal| normal.variance).sum::<f64>() / normals.len() as f64
}

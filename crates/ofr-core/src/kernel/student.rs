//! The saved form of a posterior: bumps around centres that are no rows, fitted to what the posterior predicts.

use ndarray::{Array2, ArrayView2, Axis};
use ofr_data::transform::{TargetTransform, extremes, mean_and_deviation};
use ofr_kernel::{Coefficients, Profile, Regression};
use ofr_model::{Centres, Ensemble, Learner};
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::embedding::Embedding;
use super::genes::LOG_NOISE;
use super::posterior::Posterior;
use super::{lessons, sample};
use crate::seed;

const N_LESSONS: f64 = 3000.0;
const N_CENTRES: f64 = 350.0;
const N_SPREAD_CENTRES: usize = 200;
const STRETCH: f64 = 1.0;
const LESSON_NOISE: f64 = 0.05;
const SPREAD_NOISE: f64 = 0.05;
const DIRECT: usize = 320;
const N_SPREAD_LESSONS: usize = 600;
const REAL_WEIGHT: f64 = 10.0;
const SPREAD_REAL_WEIGHT: f64 = 3.0;
const PER_ROW: f64 = 2.0;
const MAX_CENTRES: f64 = 3000.0;
const DIRECT_NOISE: f64 = 1.0;
const ROUGH_NOISE: f64 = 0.0;
const SCATTER: f64 = 0.45;
const N_NEIGHBOURS: usize = 8;
const SLOPE_FREEDOM: f64 = 1.0;
const ROUGHER: f64 = 0.0;
/// The deviation of the constant term, in deviations of the values.
const CONSTANT: f64 = 10.0;
/// Rows whose features are held at once.
const ROWS_AT_ONCE: usize = 1280;
/// The rows among which a centre's neighbours are sought.
const MAX_CANDIDATES: usize = 2000;

impl Posterior {
    /// The mean, and the deviation of a new measurement, as parts of a model. They follow the posterior to a quarter of
    /// each column's range beyond the rows. An `effort` of 1 is the usual, and the work is in proportion.
    pub fn to_ensembles(&self, effort: f64, seed: u64, should_stop: &dyn Fn() -> bool) -> (Ensemble, Ensemble) {
        if self.scale.is_none() {
            let constant = self.constant();
            return (Ensemble::constant(constant.mean), Ensemble::constant(constant.deviation));
        }
        let mut rng = seed::rng(seed, "kernel lessons", 0);
        let traits: Vec<_> = self.members.iter().map(|member| &member.traits).collect();
        let embedding = Embedding::new(&self.encoding, &self.n_levels, &traits, STRETCH);
        let places =
            embedding.embed(self.rows.select(Axis(0), &sample::random(self.rows.nrows(), 8000, seed)).view()).1;
        let centres = scatter_centres(&places, n_centres(self.rows.nrows(), &embedding, effort), &mut rng);
        let is_direct = self.rows.nrows() > DIRECT;
        let n_lessons = if is_direct { N_SPREAD_LESSONS } else { (N_LESSONS * effort.sqrt()) as usize };
        let mut rows = lessons::made_up(self.rows.view(), &self.n_levels, n_lessons, &mut rng);
        let mut predictions = self.predict(rows.view());
        rows.append(Axis(0), self.rows.select(Axis(0), &self.seen).view()).expect("they have the same columns");
        let alone = self.leave_groups_out(&[]);
        let deviations: Vec<f64> = predictions.iter().chain(&alone).map(|row| row.deviation).collect();
        if !is_direct {
            predictions.extend(self.predict(self.rows.view()));
        }

        let (mut profile, mut noise) = (Profile::default(), 0.0);
        for member in &self.members {
            let share = member.scale() / self.members.len() as f64;
            for (sum, coefficient) in profile.0.iter_mut().zip(member.traits.profile().0) {
                *sum += share * coefficient;
            }
            noise += share * (libm::exp(member.traits.process[LOG_NOISE]) + member.floor);
        }
        let student = Student { embedding: &embedding, centres: centres.view(), profile, should_stop };
        let (center, spread) = mean_and_deviation(&self.target);
        let target = TargetTransform { center, spread, low: f64::MIN, high: f64::MAX, ..TargetTransform::RAW };
        let mean = if is_direct {
            let noise = DIRECT_NOISE * noise + ROUGH_NOISE * (profile.0[0] - profile.0[1]);
            student.learn(self.rows.view(), &self.target, &vec![noise; self.target.len()], target)
        } else {
            let mut student = student;
            for (sum, coefficient) in student.profile.0.iter_mut().zip(Profile::MATERN_3_2.0) {
                *sum += ROUGHER * coefficient;
            }
            let means: Vec<f64> = predictions.iter().map(|row| row.mean).collect();
            let mut noise: Vec<f64> = predictions
                .iter()
                .map(|row| LESSON_NOISE * (row.deviation / spread) * (row.deviation / spread))
                .collect();
            noise[n_lessons..].iter_mut().for_each(|noise| *noise /= REAL_WEIGHT);
            student.learn(rows.view(), &means, &noise, target)
        };

        let (center, _) =
            mean_and_deviation(&deviations.iter().map(|&deviation| libm::log(deviation)).collect::<Vec<_>>());
        let (low, high) = extremes(deviations.iter().copied());
        let target = TargetTransform { log_shift: Some(0.0), center, spread: 1.0, low, high };
        let centres = centres.slice_axis(Axis(1), (..centres.ncols().min(N_SPREAD_CENTRES)).into());
        let student = Student { embedding: &embedding, centres, profile: Profile::MATERN_3_2, should_stop };
        let mut noise = vec![SPREAD_NOISE; n_lessons];
        noise.resize(deviations.len(), SPREAD_NOISE / SPREAD_REAL_WEIGHT);
        (mean, student.learn(rows.view(), &deviations, &noise, target))
    }
}

/// As many as help, as the work allows, and as fit in the file.
fn n_centres(n_rows: usize, embedding: &Embedding, effort: f64) -> usize {
    let (rows, axes, features) = (n_rows as f64, embedding.n_axes() as f64, embedding.slope_deviations.len() as f64);
    let useful = (N_CENTRES + PER_ROW * rows) * effort.sqrt();
    let work = effort * 1e8 * libm::pow(rows.max(500.0), 2.0 / 3.0);
    let affordable = (2.0 * work / (rows + 1000.0)).sqrt();
    let storable = (260e3 - 2.0 * axes * features) / (axes + 1.0) - N_SPREAD_CENTRES as f64;
    useful.min(affordable).min(storable).clamp(100.0, MAX_CENTRES) as usize
}

/// Each centre is a row, moved by a random part of the way to or from each of three of its neighbours.
fn scatter_centres(places: &Array2<f64>, count: usize, rng: &mut ChaCha8Rng) -> Array2<f64> {
    let mut distinct: Vec<usize> = (0..places.ncols()).collect();
    distinct
        .sort_by(|&a, &b| places.column(a).iter().partial_cmp(places.column(b)).unwrap_or(std::cmp::Ordering::Equal));
    distinct.dedup_by(|a, b| places.column(*a) == places.column(*b));
    distinct.shuffle(rng);
    let candidates = &distinct[..distinct.len().min(MAX_CANDIDATES)];
    let mut centres = Array2::zeros((places.nrows(), count));
    let ones = vec![1.0; places.nrows()];
    for (mut centre, &row) in centres.columns_mut().into_iter().zip(distinct.iter().cycle()) {
        let mut neighbours = sample::nearest(places, &ones, row, candidates, N_NEIGHBOURS + 1);
        neighbours.retain(|&neighbour| neighbour != row);
        centre.assign(&places.column(row));
        for &neighbour in neighbours.partial_shuffle(rng, 3).0.iter() {
            let part = SCATTER * rng.random_range(0.5..1.0) * if rng.random() { 1.0 } else { -1.0 };
            centre.scaled_add(part, &(&places.column(neighbour) - &places.column(row)));
        }
    }
    centres.mapv(|place| f64::from(place as f32))
}

#[derive(Clone, Copy)]
struct Student<'a> {
    embedding: &'a Embedding,
    centres: ArrayView2<'a, f64>,
    profile: Profile,
    should_stop: &'a dyn Fn() -> bool,
}

impl Student<'_> {
    /// `noise` is in the units that `target` gives.
    fn learn(&self, rows: ArrayView2<f64>, values: &[f64], noise: &[f64], mut target: TargetTransform) -> Ensemble {
        let deviations: Vec<f64> =
            self.embedding.slope_deviations.iter().map(|deviation| SLOPE_FREEDOM * deviation).collect();
        let mut regression = Regression::new(self.centres.to_owned(), self.profile, deviations.len() + 1);
        for first in (0..values.len()).step_by(ROWS_AT_ONCE) {
            let part = first..values.len().min(first + ROWS_AT_ONCE);
            let (mut linear, places) = self.embedding.embed(rows.slice_axis(Axis(0), part.clone().into()));
            linear *= &ndarray::aview1(&deviations).insert_axis(Axis(1));
            linear
                .push_row(ndarray::Array1::from_elem(part.len(), CONSTANT).view())
                .expect("it is as long as the others");
            let outputs: Vec<f64> =
                values[part.clone()].iter().map(|&value| f64::from(target.forward(value))).collect();
            regression.add(linear.view(), places.view(), &noise[part], &outputs);
            if (self.should_stop)() {
                break;
            }
        }
        let Ok(Coefficients { slopes, weights }) = regression.solve() else {
            return Ensemble::constant(target.inverse(0.0));
        };
        target.center += target.spread * CONSTANT * slopes[deviations.len()];
        let centres = Centres {
            slopes: slopes.iter().zip(&deviations).map(|(slope, deviation)| (slope * deviation) as f32).collect(),
            projection: self.embedding.projection(),
            places: self.centres.t().iter().map(|&place| place as f32).collect(),
            weights: weights.iter().map(|&weight| weight as f32).collect(),
            profile: self.profile.0,
        };
        Ensemble::of(self.embedding.columns.clone(), target, Learner::Centres(centres))
    }
}

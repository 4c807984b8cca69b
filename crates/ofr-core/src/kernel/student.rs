//! Fits bumps around given centres to values at rows, and gives the result as a part of a model.

use ndarray::{Array1, ArrayView2, Axis, aview1};
use ofr_data::transform::TargetTransform;
use ofr_kernel::{Coefficients, Profile, Regression};
use ofr_model::{Centres, Ensemble, Learner};

use super::embedding::Embedding;
use super::sample;

/// The deviation of the constant term, in deviations of the values: as good as free.
const CONSTANT: f64 = 10.0;
/// The most features that get a slope, those of which the most is expected. The work grows with their square.
const MAX_SLOPES: usize = 1200;
/// Rows whose features are held at once.
const ROWS_AT_ONCE: usize = 1280;

pub struct Student<'a> {
    pub embedding: &'a Embedding,
    /// A column for each.
    pub centres: ArrayView2<'a, f64>,
    pub profile: Profile,
    pub should_stop: &'a dyn Fn() -> bool,
}

impl Student<'_> {
    /// `noise` holds the variance of each value, after `target` has transformed it.
    pub fn learn(&self, rows: ArrayView2<f64>, values: &[f64], noise: &[f64], mut target: TargetTransform) -> Ensemble {
        let expected = &self.embedding.slope_deviations;
        let mut sloped: Vec<usize> = (0..expected.len()).collect();
        sloped.sort_by(|&a, &b| expected[b].total_cmp(&expected[a]));
        sloped.truncate(MAX_SLOPES);
        let deviations = sample::pick(expected, &sloped);

        let mut regression = Regression::new(self.centres.to_owned(), self.profile, sloped.len() + 1);
        for (batch, rows) in rows.axis_chunks_iter(Axis(0), ROWS_AT_ONCE).enumerate() {
            let part = batch * ROWS_AT_ONCE..batch * ROWS_AT_ONCE + rows.nrows();
            let (features, places) = self.embedding.embed(rows);
            let mut linear = features.select(Axis(0), &sloped) * aview1(&deviations).insert_axis(Axis(1));
            linear.push_row(Array1::from_elem(rows.nrows(), CONSTANT).view()).expect("it is as long as the others");
            let outputs: Vec<f64> = values[part.clone()].iter().map(|&value| target.forward(value).into()).collect();
            regression.add(linear.view(), places.view(), &noise[part], &outputs);
            if (self.should_stop)() {
                break;
            }
        }
        let Ok(Coefficients { slopes, weights }) = regression.solve() else {
            return Ensemble::constant(target.inverse(0.0));
        };

        target.center += target.spread * CONSTANT * slopes[sloped.len()];
        let mut centres = Centres {
            slopes: vec![0.0; expected.len()],
            projection: self.embedding.projection(),
            places: self.centres.t().iter().map(|&place| place as f32).collect(),
            weights: weights.iter().map(|&weight| weight as f32).collect(),
            profile: self.profile.0,
        };
        for (&feature, slope) in sloped.iter().zip(slopes) {
            centres.slopes[feature] = (slope * expected[feature]) as f32;
        }
        Ensemble::of(self.embedding.columns.clone(), target, Learner::Centres(centres))
    }
}

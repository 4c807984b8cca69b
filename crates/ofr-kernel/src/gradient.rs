//! The gradient of the evidence. With `W = K⁻¹yyᵀK⁻¹ / scale - K⁻¹`, a change `dK` adds `½ Σ W ∘ dK` to its logarithm.

use fearless_simd::{dispatch, f64x8, prelude::*};

use crate::covariance::{Points, Profile};
use crate::matrix::{Matrix, product, store_tile};
use crate::process::Process;
use crate::simd::{Block, exp, from_blocks, level, total};

/// Closer than this, points count as equal: the distance is all rounding, and a rough profile has no slope at 0.
const NEAREST: f64 = 1e-6;

/// The derivative of [`Process::log_evidence`] by each argument of [`Process::new`].
#[derive(Clone, Debug, PartialEq)]
pub struct Gradient {
    /// By each feature of each point.
    pub points: Points,
    /// By each coefficient.
    pub profile: Profile,
    /// By each point's noise.
    pub noise: Vec<f64>,
    /// By each value.
    pub values: Vec<f64>,
}

impl Process {
    /// The gradient of [`Self::log_evidence`]. It takes about three times as long as [`Self::new`].
    pub fn gradient(&self, scale: f64) -> Gradient {
        let mut w = self.factor.inverse();
        dispatch!(level(), simd => self.gradient_from_inverse(simd, &mut w, scale))
    }

    #[inline(always)]
    fn gradient_from_inverse<S: Simd>(&self, simd: S, w: &mut Matrix, scale: f64) -> Gradient {
        let (points, n_points) = (&self.points, self.points.n_points());
        let weights = from_blocks(&self.weights, n_points);
        for (panel, own) in self.weights.iter().enumerate() {
            let own = own.load(simd) / scale;
            for (row, &weight) in w.panel_mut(panel).iter_mut().zip(&weights) {
                row.store(own.mul_sub_precise(weight, row.load(simd)));
            }
        }
        let noise = (0..n_points).map(|point| 0.5 * w.at(point, point)).collect();

        let mut linear = Pull::new(simd, &points.linear);
        let mut quadratic = Pull::new(simd, &points.quadratic);
        let mut radial = Pull::new(simd, &points.radial);
        let mut moments = [f64x8::splat(simd, 0.0); 4];
        let mut pulls = vec![Block::default(); w.height()];
        for panel in 0..points.n_panels() {
            linear.gather(simd, w.panel(panel), panel);

            for band in 0..points.n_panels() {
                let inner = product(simd, points.quadratic.terms(band), points.quadratic.terms(panel));
                store_tile(inner, &mut pulls, band);
            }
            for (pull, w) in pulls.iter_mut().zip(w.panel(panel)) {
                pull.store(pull.load(simd) * w.load(simd) * 2.0);
            }
            quadratic.gather(simd, &pulls, panel);

            for band in 0..points.n_panels() {
                store_tile(points.distances(simd, band, points, panel), &mut pulls, band);
            }
            let sum = radial_pulls(simd, self.profile, w.terms(panel), &mut pulls, &mut moments);
            radial.gather(simd, &pulls, panel);
            for (slope, own) in radial.slopes.panel_mut(panel).iter_mut().zip(points.radial.terms(panel)) {
                slope.store(own.load(simd).mul_sub_precise(sum, slope.load(simd)));
            }
        }
        Gradient {
            points: Points {
                linear: linear.slopes.to_array(),
                quadratic: quadratic.slopes.to_array(),
                radial: radial.slopes.to_array(),
            },
            profile: Profile(moments.map(|moment| 0.5 * total(moment))),
            noise,
            values: weights.iter().map(|weight| -weight / scale).collect(),
        }
    }
}

/// For each point, a weighted sum of the features of all points.
struct Pull {
    /// A row for a point.
    features: Matrix,
    /// A column for a point.
    slopes: Matrix,
}

impl Pull {
    #[inline(always)]
    fn new<S: Simd>(simd: S, features: &Matrix) -> Self {
        Self { features: features.transposed(simd), slopes: Matrix::zeros(features.n_rows, features.n_columns) }
    }

    #[inline(always)]
    fn gather<S: Simd>(&mut self, simd: S, weights: &[Block], panel: usize) {
        for band in 0..self.features.n_panels() {
            store_tile(product(simd, self.features.terms(band), weights), self.slopes.panel_mut(panel), band);
        }
    }
}

/// Replaces each distance `r` by `w · profile'(r) / r`, and returns their sum. Adds `w · rⁱ · exp(-r)` to `moments`.
#[inline(always)]
fn radial_pulls<S: Simd>(
    simd: S,
    Profile([c0, c1, c2, c3]): Profile,
    w: &[Block],
    distances: &mut [Block],
    moments: &mut [f64x8<S>; 4],
) -> f64x8<S> {
    let zero = f64x8::splat(simd, 0.0);
    let mut sum = zero;
    for (block, w) in distances.iter_mut().zip(w) {
        let distance = block.load(simd);
        let decayed = w.load(simd) * exp(simd, -distance);
        let mut term = decayed;
        for moment in moments.iter_mut() {
            *moment += term;
            term *= distance;
        }
        let smooth = distance.mul_add_precise(-c3, 3.0 * c3 - c2).mul_add_precise(distance, 2.0 * c2 - c1);
        let slope = smooth + f64x8::splat(simd, c1 - c0) / distance;
        let pull = distance.simd_gt(NEAREST).select(decayed * slope, zero);
        block.store(pull);
        sum += pull;
    }
    sum
}

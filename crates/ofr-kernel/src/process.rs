//! A process that has seen measurements.

use fearless_simd::dispatch;
use ndarray::{Array2, ArrayView2};

use crate::NotPositive;
use crate::cholesky::{Cholesky, PANELS_AT_ONCE};
use crate::covariance::{Packed, Points, Profile};
use crate::matrix::{Matrix, product, squared_lengths, weighted_sum};
use crate::simd::{Block, LANES, from_blocks, level, to_blocks};

/// Shares of a point's prior variance. The first that makes the covariance of a draw positive definite is added to it.
const JITTERS: [f64; 4] = [1e-12, 1e-9, 1e-6, 1e-3];

/// A normal distribution.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Normal {
    /// Its mean.
    pub mean: f64,
    /// Its variance.
    pub variance: f64,
}

/// A Gaussian process with a mean of 0, given noisy measurements at some points.
///
/// Its methods panic if other points have other numbers of features.
#[derive(Clone, Debug)]
pub struct Process {
    pub(crate) points: Packed,
    pub(crate) profile: Profile,
    pub(crate) factor: Cholesky,
    /// `K⁻¹y`.
    pub(crate) weights: Vec<Block>,
    values: Vec<f64>,
}

impl Process {
    /// Conditions on `values`, measured at `points` with the variances `noise`.
    pub fn new(points: &Points, profile: Profile, noise: &[f64], values: &[f64]) -> Result<Self, NotPositive> {
        let points = Packed::new(points);
        assert!(noise.len() == points.n_points() && values.len() == noise.len(), "each point needs a value and noise");
        let mut covariances = points.covariances(profile);
        for (point, noise) in noise.iter().enumerate() {
            *covariances.at_mut(point, point) += noise;
        }
        let factor = Cholesky::new(covariances)?;
        let mut weights = to_blocks(values);
        factor.solve(&mut weights);
        Ok(Self { points, profile, factor, weights, values: values.to_vec() })
    }

    /// `yᵀK⁻¹y`, which is about the number of points if the covariance has the right scale.
    pub fn misfit(&self) -> f64 {
        self.weights.iter().flat_map(|block| block.0).zip(&self.values).map(|(weight, value)| weight * value).sum()
    }

    /// The logarithm of the density of the values, if the covariance and the noise are both multiplied by `scale`.
    pub fn log_evidence(&self, scale: f64) -> f64 {
        let normalizer = self.values.len() as f64 * libm::log(std::f64::consts::TAU * scale);
        -0.5 * (self.misfit() / scale + self.factor.log_determinant() + normalizer)
    }

    /// The mean at each of `points`. Its time grows with the number of measurements, and not with its square.
    pub fn means(&self, points: &Points) -> Vec<f64> {
        let points = Packed::new(points);
        let mut means = vec![Block::default(); points.n_panels()];
        let mut covariances = vec![Block::default(); self.weights.len() * LANES];
        for (panel, mean) in means.iter_mut().enumerate() {
            self.points.write_covariances(self.profile, &points, panel, &mut covariances);
            dispatch!(level(), simd => mean.store(weighted_sum(simd, &covariances, &self.weights)));
        }
        from_blocks(&means, points.n_points())
    }

    /// The value at each of `points`, without noise.
    pub fn predict(&self, points: &Points) -> Vec<Normal> {
        let points = Packed::new(points);
        let mut normals = Vec::with_capacity(points.n_panels() * LANES);
        let mut whitened = Matrix::zeros(self.values.len(), PANELS_AT_ONCE * LANES);
        for first in (0..points.n_panels()).step_by(PANELS_AT_ONCE) {
            let means = self.whiten(&points, first, &mut whitened);
            for (panel, means) in means.iter().enumerate() {
                let variances = dispatch!(level(), simd => {
                    let explained = squared_lengths(simd, whitened.terms(panel));
                    <[f64; LANES]>::from(points.variances(simd, self.profile, first + panel) - explained)
                });
                for (mean, variance) in means.0.into_iter().zip(variances) {
                    normals.push(Normal { mean, variance: variance.max(0.0) });
                }
            }
        }
        normals.truncate(points.n_points());
        normals
    }

    /// Each measurement, noise included, as the points outside its group predict it. A point in no group is left out
    /// alone.
    pub fn leave_out(&self, groups: &[Vec<usize>]) -> Result<Vec<Normal>, NotPositive> {
        let (precisions, weights) = (self.factor.inverse(), from_blocks(&self.weights, self.values.len()));
        let mut normals = Vec::with_capacity(weights.len());
        for (point, weight) in weights.iter().enumerate() {
            let variance = 1.0 / precisions.at(point, point);
            normals.push(Normal { mean: self.values[point] - weight * variance, variance });
        }
        for group in groups.iter().filter(|group| group.len() > 1) {
            let own = Array2::from_shape_fn((group.len(), group.len()), |(a, b)| precisions.at(group[a], group[b]));
            let covariances = Cholesky::new(Matrix::from_array(own.view()))?.inverse();
            for (a, &point) in group.iter().enumerate() {
                let error: f64 =
                    group.iter().enumerate().map(|(b, &other)| covariances.at(a, b) * weights[other]).sum();
                normals[point] = Normal { mean: self.values[point] - error, variance: covariances.at(a, a) };
            }
        }
        Ok(normals)
    }

    /// Joint draws of the values at `points`, without noise. `normals` holds independent standard normal numbers. Like
    /// the result, it has a row for a point and a column for a draw.
    pub fn draws(&self, points: &Points, normals: ArrayView2<f64>) -> Result<Array2<f64>, NotPositive> {
        let points = Packed::new(points);
        assert_eq!(normals.nrows(), points.n_points(), "each point needs a row of normal numbers");
        let mut whitened = Matrix::zeros(self.values.len(), points.n_points());
        let means = from_blocks(&self.whiten(&points, 0, &mut whitened), points.n_points());
        let mut covariances = points.covariances(self.profile);
        let priors: Vec<f64> = (0..points.n_points()).map(|point| covariances.at(point, point)).collect();
        dispatch!(level(), simd => {
            for panel in 0..points.n_panels() {
                for band in 0..=panel {
                    let explained = product(simd, whitened.terms(band), whitened.terms(panel));
                    for (block, row) in covariances.panel_mut(panel)[band * LANES..].iter_mut().zip(explained) {
                        block.store(block.load(simd) - row);
                    }
                }
            }
        });
        for jitter in JITTERS {
            let mut jittered = covariances.clone();
            for (point, prior) in priors.iter().enumerate() {
                *jittered.at_mut(point, point) += jitter * prior;
            }
            if let Ok(factor) = Cholesky::new(jittered) {
                let deviations = factor.colour(&Matrix::from_array(normals)).to_array();
                return Ok(deviations + ndarray::aview1(&means).insert_axis(ndarray::Axis(1)));
            }
        }
        Err(NotPositive)
    }

    /// Fills `out` with the whitened covariances of the panels of `points` from `first` on, and returns their means.
    fn whiten(&self, points: &Packed, first: usize, out: &mut Matrix) -> Vec<Block> {
        let mut means = vec![Block::default(); out.n_panels().min(points.n_panels() - first)];
        for (panel, mean) in means.iter_mut().enumerate() {
            self.points.write_covariances(self.profile, points, first + panel, out.panel_mut(panel));
            dispatch!(level(), simd => mean.store(weighted_sum(simd, out.panel(panel), &self.weights)));
        }
        self.factor.whiten(out);
        means
    }
}

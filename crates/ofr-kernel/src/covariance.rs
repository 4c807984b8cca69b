//! The covariance of two points: `t·t' + (q·q')² + profile(|z - z'|)`.

use fearless_simd::{dispatch, f64x8, prelude::*};
use ndarray::Array2;

use crate::matrix::{Matrix, Tile, product, squared_lengths, store_tile};
use crate::simd::{Block, LANES, exp, level};

/// Further apart than this, points count as this far: their covariance is nil, but not so small as to be slow.
pub const FARTHEST: f64 = 80.0;

/// Three sets of features of the same points. Each has a row for a feature and a column for a point, and may have no
/// rows. The caller's scaling of the features stands in for length scales and amplitudes.
#[derive(Clone, Debug, PartialEq)]
pub struct Points {
    /// `t`: the process has a standard normal coefficient for each.
    pub linear: Array2<f64>,
    /// `q`: it has one for each product of two.
    pub quadratic: Array2<f64>,
    /// `z`: points that lie close in these have like values.
    pub radial: Array2<f64>,
}

impl Points {
    /// Points with no other features.
    pub fn radial(radial: Array2<f64>) -> Self {
        let none = Array2::zeros((0, radial.ncols()));
        Self { linear: none.clone(), quadratic: none, radial }
    }
}

/// The covariance at a distance `r` is `(c₀ + c₁r + c₂r² + c₃r³) · exp(-r)`, which holds any sum of the Matérn
/// covariances below. Their usual length scales are 1, √3, √5 and √7.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Profile(pub [f64; 4]);

impl Profile {
    /// Continuous, but nowhere smooth.
    pub const MATERN_1_2: Self = Self([1.0, 0.0, 0.0, 0.0]);
    /// With one derivative.
    pub const MATERN_3_2: Self = Self([1.0, 1.0, 0.0, 0.0]);
    /// With two derivatives.
    pub const MATERN_5_2: Self = Self([1.0, 1.0, 1.0 / 3.0, 0.0]);
    /// With three derivatives.
    pub const MATERN_7_2: Self = Self([1.0, 1.0, 0.4, 1.0 / 15.0]);

    #[inline(always)]
    pub(crate) fn at<S: Simd>(&self, simd: S, distance: f64x8<S>) -> f64x8<S> {
        let [c0, c1, c2, c3] = self.0;
        let cubic = distance.mul_add_precise(c3, c2).mul_add_precise(distance, c1).mul_add_precise(distance, c0);
        cubic * exp(simd, -distance)
    }
}

/// [`Points`] in panels.
#[derive(Clone, Debug)]
pub(crate) struct Packed {
    pub linear: Matrix,
    pub quadratic: Matrix,
    pub radial: Matrix,
    /// Of the radial features.
    squared_lengths: Vec<Block>,
}

impl Packed {
    pub fn new(points: &Points) -> Self {
        let n_points = points.radial.ncols();
        assert!(points.linear.ncols() == n_points && points.quadratic.ncols() == n_points, "unequal sets of points");
        let radial = Matrix::from_array(points.radial.view());
        let mut lengths = vec![Block::default(); radial.n_panels()];
        dispatch!(level(), simd => {
            for (panel, length) in lengths.iter_mut().enumerate() {
                length.store(squared_lengths(simd, radial.terms(panel)));
            }
        });
        Self {
            linear: Matrix::from_array(points.linear.view()),
            quadratic: Matrix::from_array(points.quadratic.view()),
            radial,
            squared_lengths: lengths,
        }
    }

    pub fn n_points(&self) -> usize {
        self.radial.n_columns
    }

    pub fn n_panels(&self) -> usize {
        self.radial.n_panels()
    }

    /// The covariances among the points, in the tiles on and above the diagonal.
    pub fn covariances(&self, profile: Profile) -> Matrix {
        let mut matrix = Matrix::zeros(self.n_points(), self.n_points());
        for panel in 0..self.n_panels() {
            self.write_covariances(profile, self, panel, &mut matrix.panel_mut(panel)[..(panel + 1) * LANES]);
        }
        matrix
    }

    /// Fills `out` with a row for each of these points, of its covariances with one panel of `others`.
    pub fn write_covariances(&self, profile: Profile, others: &Self, panel: usize, out: &mut [Block]) {
        let widths = |points: &Self| [points.linear.n_rows, points.quadratic.n_rows, points.radial.n_rows];
        assert_eq!(widths(self), widths(others), "the points have other features");
        dispatch!(level(), simd => {
            for band in 0..out.len() / LANES {
                store_tile(self.distances(simd, band, others, panel), out, band);
            }
            for row in out.iter_mut() {
                row.store(profile.at(simd, row.load(simd)));
            }
            for (band, rows) in out.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
                let linear = product(simd, self.linear.terms(band), others.linear.terms(panel));
                let inner = product(simd, self.quadratic.terms(band), others.quadratic.terms(panel));
                for (row, block) in rows.iter_mut().enumerate() {
                    block.store(inner[row].mul_add_precise(inner[row], linear[row]) + block.load(simd));
                }
            }
        });
        for padding in out.iter_mut().skip(self.n_points()) {
            *padding = Block::default();
        }
    }

    /// The variances of one panel of points.
    #[inline(always)]
    pub fn variances<S: Simd>(&self, simd: S, profile: Profile, panel: usize) -> f64x8<S> {
        let inner = squared_lengths(simd, self.quadratic.terms(panel));
        inner.mul_add_precise(inner, squared_lengths(simd, self.linear.terms(panel))) + profile.0[0]
    }

    /// Equal points are exactly 0 apart, since their lengths and their product round alike.
    #[inline(always)]
    pub fn distances<S: Simd>(&self, simd: S, band: usize, others: &Self, panel: usize) -> Tile<S> {
        let mut tile = product(simd, self.radial.terms(band), others.radial.terms(panel));
        let (own, other) = (&self.squared_lengths[band].0, others.squared_lengths[panel].load(simd));
        for (row, inner) in tile.iter_mut().enumerate() {
            *inner = inner.mul_add_precise(-2.0, other + own[row]).max(0.0).min(FARTHEST * FARTHEST).sqrt();
        }
        tile
    }
}

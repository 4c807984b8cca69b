//! A process that is confined to bumps around some centres. Its time grows only in proportion to its measurements.

use fearless_simd::dispatch;
use ndarray::{Array2, ArrayView2, Axis};

use crate::NotPositive;
use crate::cholesky::Cholesky;
use crate::covariance::{Packed, Points, Profile};
use crate::matrix::{Matrix, product, weighted_sum};
use crate::simd::{Block, LANES, from_blocks, level, to_blocks};

/// Measurements whose bumps are held at once. Two panels of them fill the first cache.
const POINTS_AT_ONCE: usize = 320;
/// Panels that stay in the second cache while the others stream past.
const PANELS_KEPT: usize = 16;
/// Shares of the diagonal. The first that makes the equations solvable is added to it. Even the least keeps the
/// weights so small that they can be stored in f32.
const JITTERS: [f64; 4] = [1e-13, 1e-10, 1e-7, 1e-4];

/// The normal equations of the "subset of regressors": linear features with standard normal slopes, plus a bump at each
/// centre, with the prior that the process has there.
#[derive(Clone, Debug)]
pub struct Regression {
    centres: Packed,
    profile: Profile,
    n_linear: usize,
    /// The slopes come first, padded to whole panels.
    precisions: Matrix,
    sums: Vec<Block>,
}

/// The posterior mean of a [`Regression`].
#[derive(Clone, Debug, PartialEq)]
pub struct Coefficients {
    /// One for each linear feature.
    pub slopes: Vec<f64>,
    /// One for each centre.
    pub weights: Vec<f64>,
}

impl Regression {
    /// With no measurements yet. `centres` has a row for a radial feature and a column for a centre.
    pub fn new(centres: Array2<f64>, profile: Profile, n_linear: usize) -> Self {
        let centres = Packed::new(&Points::radial(centres));
        let first = n_linear.next_multiple_of(LANES);
        let mut precisions = Matrix::zeros(first + centres.n_points(), first + centres.n_points());
        for slope in 0..first {
            *precisions.at_mut(slope, slope) = 1.0;
        }
        for panel in 0..centres.n_panels() {
            let own = &mut precisions.panel_mut(first / LANES + panel)[first..][..(panel + 1) * LANES];
            centres.write_covariances(profile, &centres, panel, own);
        }
        Self { centres, profile, n_linear, sums: vec![Block::default(); precisions.n_panels()], precisions }
    }

    /// Adds `values`, measured with the variances `noise` at points that have a column each in `linear` and `radial`.
    pub fn add(&mut self, linear: ArrayView2<f64>, radial: ArrayView2<f64>, noise: &[f64], values: &[f64]) {
        assert!(linear.dim() == (self.n_linear, values.len()) && noise.len() == values.len(), "unequal measurements");
        for first in (0..values.len()).step_by(POINTS_AT_ONCE) {
            let part = first..values.len().min(first + POINTS_AT_ONCE);
            let mut design = self.design(
                linear.slice_axis(Axis(1), part.clone().into()),
                radial.slice_axis(Axis(1), part.clone().into()),
            );
            let factors: Vec<f64> = noise[part.clone()].iter().map(|noise| 1.0 / noise.sqrt()).collect();
            let values: Vec<f64> = values[part].iter().zip(&factors).map(|(value, factor)| value * factor).collect();
            self.add_design(&mut design, &factors, &to_blocks(&values));
        }
    }

    /// The most probable coefficients.
    pub fn solve(&self) -> Result<Coefficients, NotPositive> {
        for jitter in JITTERS {
            let mut precisions = self.precisions.clone();
            for row in 0..precisions.n_rows {
                *precisions.at_mut(row, row) *= 1.0 + jitter;
            }
            if let Ok(factor) = Cholesky::new(precisions) {
                let mut solution = self.sums.clone();
                factor.solve(&mut solution);
                let (slopes, weights) = solution.split_at(self.n_linear.div_ceil(LANES));
                let weights = from_blocks(weights, self.centres.n_points());
                return Ok(Coefficients { slopes: from_blocks(slopes, self.n_linear), weights });
            }
        }
        Err(NotPositive)
    }

    /// A row for each point, and a column for each coefficient.
    fn design(&self, linear: ArrayView2<f64>, radial: ArrayView2<f64>) -> Matrix {
        let mut design = Matrix::zeros(radial.ncols(), self.precisions.n_columns);
        let linear = Matrix::from_array(linear.t());
        for panel in 0..linear.n_panels() {
            design.panel_mut(panel).copy_from_slice(linear.panel(panel));
        }
        let points = Packed::new(&Points::radial(radial.to_owned()));
        for panel in 0..self.centres.n_panels() {
            points.write_covariances(self.profile, &self.centres, panel, design.panel_mut(linear.n_panels() + panel));
        }
        design
    }

    fn add_design(&mut self, design: &mut Matrix, factors: &[f64], values: &[Block]) {
        dispatch!(level(), simd => {
            for (panel, sum) in self.sums.iter_mut().enumerate() {
                for (row, &factor) in design.panel_mut(panel).iter_mut().zip(factors) {
                    row.store(row.load(simd) * factor);
                }
                sum.store(sum.load(simd) + weighted_sum(simd, design.panel(panel), values));
            }
            for first in (0..design.n_panels()).step_by(PANELS_KEPT) {
                for panel in first..design.n_panels() {
                    for band in first..(first + PANELS_KEPT).min(panel + 1) {
                        let tile = product(simd, design.terms(band), design.terms(panel));
                        for (block, row) in self.precisions.panel_mut(panel)[band * LANES..].iter_mut().zip(tile) {
                            block.store(block.load(simd) + row);
                        }
                    }
                }
            }
        });
    }
}

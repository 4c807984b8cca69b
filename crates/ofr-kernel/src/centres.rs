//! A function as a sum of bumps around centres, which can stand in for a process without holding its points.

use fearless_simd::{dispatch, f64x8, prelude::*};
use ndarray::ArrayView2;
use serde::{Deserialize, Serialize};

use crate::covariance::{FARTHEST, Profile};
use crate::simd::{Block, LANES, level};

/// Vectors of rows that pass the centres together, so that their square roots and exponentials overlap.
const ABREAST: usize = 4;

/// For a row of features `f`, with `z = projection · f` and `r` the distance from `z` to a centre, the output is
///
/// `slopes · f + Σ weight · (c₀ + c₁r + c₂r² + c₃r³) · exp(-r)`.
///
/// The values are stored in f32, but all arithmetic is in f64: the terms of the sum cancel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Centres {
    /// One for each feature.
    pub slopes: Vec<f32>,
    /// For each axis of `z`, a factor for each feature.
    pub projection: Vec<f32>,
    /// For each centre, its place on each axis.
    pub places: Vec<f32>,
    /// One for each centre.
    pub weights: Vec<f32>,
    /// `c₀` to `c₃`.
    pub profile: [f64; 4],
}

impl Centres {
    /// A greater distance counts as this one, at which a bump is 0 for every purpose.
    pub const FARTHEST: f64 = FARTHEST;

    /// The length of `z`.
    pub fn n_axes(&self) -> usize {
        self.projection.len() / self.slopes.len().max(1)
    }

    /// The number of stored values.
    pub fn n_parameters(&self) -> usize {
        self.slopes.len() + self.projection.len() + self.places.len() + self.weights.len()
    }

    /// Whether it takes `n_features`, has an axis and a centre, and all its values agree in number and are finite.
    pub fn fits(&self, n_features: usize) -> bool {
        let lists = [&self.slopes, &self.projection, &self.places, &self.weights];
        lists.iter().all(|list| !list.is_empty() && list.iter().all(|value| value.is_finite()))
            && self.slopes.len() == n_features
            && self.projection.len() == self.n_axes() * n_features
            && self.places.len() == self.n_axes() * self.weights.len()
    }

    /// One output for each row of `features`, which it must [fit](Self::fits).
    pub fn predict(&self, features: ArrayView2<f32>) -> Vec<f32> {
        let mut outputs = Vec::with_capacity(features.nrows());
        let mut columns = vec![[Block::default(); ABREAST]; features.ncols()];
        let mut axes = vec![[Block::default(); ABREAST]; self.n_axes()];
        for rows in features.axis_chunks_iter(ndarray::Axis(0), ABREAST * LANES) {
            for (row, features) in rows.rows().into_iter().enumerate() {
                for (column, &feature) in columns.iter_mut().zip(features) {
                    column[row / LANES].0[row % LANES] = f64::from(feature);
                }
            }
            let sums = match rows.nrows() {
                ..=LANES => dispatch!(level(), simd => self.sums::<_, 1>(simd, &columns, &mut axes)),
                _ => dispatch!(level(), simd => self.sums::<_, ABREAST>(simd, &columns, &mut axes)),
            };
            outputs.extend(sums.iter().flat_map(|block| block.0).take(rows.nrows()).map(|sum| sum as f32));
        }
        outputs
    }

    /// The outputs of the first `N` vectors of rows.
    #[inline(always)]
    fn sums<S: Simd, const N: usize>(
        &self,
        simd: S,
        columns: &[[Block; ABREAST]],
        axes: &mut [[Block; ABREAST]],
    ) -> [Block; ABREAST] {
        for (axis, factors) in axes.iter_mut().zip(self.projection.chunks_exact(columns.len())) {
            *axis = to_blocks(combine::<S, N>(simd, columns, factors));
        }
        let mut sums = combine::<S, N>(simd, columns, &self.slopes);
        for (place, &weight) in self.places.chunks_exact(axes.len()).zip(&self.weights) {
            let mut squares = [f64x8::splat(simd, 0.0); N];
            for (axis, &coordinate) in axes.iter().zip(place) {
                for (square, block) in squares.iter_mut().zip(axis) {
                    let gap = block.load(simd) - f64::from(coordinate);
                    *square = gap.mul_add_precise(gap, *square);
                }
            }
            for (sum, square) in sums.iter_mut().zip(squares) {
                let bump = Profile(self.profile).at(simd, square.min(FARTHEST * FARTHEST).sqrt());
                *sum = bump.mul_add_precise(f64::from(weight), *sum);
            }
        }
        to_blocks(sums)
    }
}

#[inline(always)]
fn combine<S: Simd, const N: usize>(simd: S, columns: &[[Block; ABREAST]], factors: &[f32]) -> [f64x8<S>; N] {
    let mut sums = [f64x8::splat(simd, 0.0); N];
    for (column, &factor) in columns.iter().zip(factors) {
        for (sum, block) in sums.iter_mut().zip(column) {
            *sum = block.load(simd).mul_add_precise(f64::from(factor), *sum);
        }
    }
    sums
}

#[inline(always)]
fn to_blocks<S: Simd, const N: usize>(vectors: [f64x8<S>; N]) -> [Block; ABREAST] {
    let mut blocks = [Block::default(); ABREAST];
    for (block, vector) in blocks.iter_mut().zip(vectors) {
        block.store(vector);
    }
    blocks
}

#[test]
fn it_follows_its_formula_for_any_number_of_rows() {
    let centres = Centres {
        slopes: vec![0.5, 0.0, -1.0],
        projection: vec![1.0, 0.0, 0.0, 0.0, 2.0, 1.0],
        places: vec![0.0, 0.0, 3.0, 4.0],
        weights: vec![2.0, -1.0],
        profile: [1.0, 0.5, 0.25, 0.125],
    };
    assert!(centres.fits(3) && !centres.fits(2) && !Centres { weights: vec![1.0], ..centres.clone() }.fits(3));
    let bump = |r: f64| (1.0 + 0.5 * r + 0.25 * r * r + 0.125 * r * r * r) * (-r).exp();
    for n_rows in [0, 1, 8, 9, 32, 37] {
        let features = ndarray::Array2::from_shape_fn((n_rows, 3), |(row, column)| ((row * (column + 1)) % 5) as f32);
        let outputs = centres.predict(features.view());
        assert_eq!(outputs.len(), n_rows);
        for (f, output) in features.mapv(f64::from).rows().into_iter().zip(outputs) {
            let (x, y) = (f[0], 2.0 * f[1] + f[2]);
            let expected = 0.5 * f[0] - f[2] + 2.0 * bump(x.hypot(y)) - bump((x - 3.0).hypot(y - 4.0));
            assert!((f64::from(output) - expected).abs() < 1e-6);
        }
    }
}

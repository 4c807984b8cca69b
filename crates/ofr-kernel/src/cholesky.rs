//! The factor `U` of a positive definite matrix `UᵀU`, and what it solves.

use fearless_simd::{dispatch, f64x8, prelude::*};

use crate::NotPositive;
use crate::matrix::{Matrix, Tile, load_tile, product, store_tile, transpose, weighted_sum};
use crate::simd::{Block, LANES, level, total};

/// Panels that are solved side by side. They stay in the second cache while the factor streams past them once.
pub const PANELS_AT_ONCE: usize = 4;

/// An upper triangle, padded with the identity.
#[derive(Clone, Debug)]
pub struct Cholesky {
    upper: Matrix,
    /// One over each value on the diagonal.
    reciprocals: Vec<Block>,
}

impl Cholesky {
    /// Factors the tiles on and above the diagonal of `matrix`, whose padding may hold anything.
    pub fn new(mut matrix: Matrix) -> Result<Self, NotPositive> {
        for padding in matrix.n_rows..matrix.height() {
            for row in 0..matrix.height() {
                *matrix.at_mut(row, padding) = f64::from(row == padding);
            }
        }
        let mut factor = Self { reciprocals: vec![Block::default(); matrix.n_panels()], upper: matrix };
        dispatch!(level(), simd => factor.decompose(simd))?;
        Ok(factor)
    }

    /// The logarithm of the determinant of `UᵀU`.
    pub fn log_determinant(&self) -> f64 {
        -2.0 * self.reciprocals.iter().map(|block| libm::log(block.0.iter().product())).sum::<f64>()
    }

    /// Replaces `vector` by `(UᵀU)⁻¹ · vector`.
    pub fn solve(&self, vector: &mut [Block]) {
        dispatch!(level(), simd => {
            self.solve_forward(simd, vector);
            self.solve_backward(simd, vector);
        });
    }

    /// Replaces `matrix` by `U⁻ᵀ · matrix`.
    pub fn whiten(&self, matrix: &mut Matrix) {
        dispatch!(level(), simd => self.solve_panels(simd, matrix, false));
    }

    /// `Uᵀ · matrix`, which gives independent normal numbers the covariance `UᵀU`.
    pub fn colour(&self, matrix: &Matrix) -> Matrix {
        let mut coloured = Matrix::zeros(matrix.n_rows, matrix.n_columns);
        dispatch!(level(), simd => {
            for band in 0..self.upper.n_panels() {
                let left = &self.upper.panel(band)[..(band + 1) * LANES];
                for panel in 0..matrix.n_panels() {
                    store_tile(product(simd, left, matrix.panel(panel)), coloured.panel_mut(panel), band);
                }
            }
        });
        coloured
    }

    /// `(UᵀU)⁻¹`, both triangles, padded with zeros.
    pub fn inverse(&self) -> Matrix {
        let size = self.upper.n_rows;
        let mut matrix = Matrix::zeros(size, size);
        for row in 0..size {
            *matrix.at_mut(row, row) = 1.0;
        }
        dispatch!(level(), simd => {
            self.solve_panels(simd, &mut matrix, true);
            square_lower_triangle(simd, &mut matrix);
        });
        matrix
    }

    #[inline(always)]
    fn decompose<S: Simd>(&mut self, simd: S) -> Result<(), NotPositive> {
        let n_panels = self.upper.n_panels();
        for first in (0..n_panels).step_by(PANELS_AT_ONCE) {
            let end = n_panels.min(first + PANELS_AT_ONCE);
            for band in 0..end {
                if band >= first {
                    self.decompose_diagonal(simd, band)?;
                }
                for panel in first.max(band + 1)..end {
                    let (factor, unknowns) = self.upper.two_panels(band, panel);
                    solve_tile(simd, factor, &self.reciprocals[band], unknowns, 0, band);
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn decompose_diagonal<S: Simd>(&mut self, simd: S, band: usize) -> Result<(), NotPositive> {
        let panel = self.upper.panel_mut(band);
        store_tile(remainder(simd, panel, panel, 0, band), panel, band);
        let rows = &mut panel[band * LANES..][..LANES];
        let lanes = f64x8::from_fn(simd, |lane| lane as f64);
        for row in 0..LANES {
            let pivot = rows[row].0[row];
            if !(pivot > 0.0 && pivot.is_finite()) {
                return Err(NotPositive);
            }
            let reciprocal = 1.0 / pivot.sqrt();
            self.reciprocals[band].0[row] = reciprocal;
            let solved = lanes.simd_ge(row as f64).select(rows[row].load(simd) * reciprocal, f64x8::splat(simd, 0.0));
            rows[row].store(solved);
            for below in row + 1..LANES {
                let reduced = solved.mul_add_precise(-rows[row].0[below], rows[below].load(simd));
                rows[below].store(reduced);
            }
        }
        Ok(())
    }

    /// A `matrix` that `is_lower` triangular stays so, which saves two thirds of the work.
    #[inline(always)]
    fn solve_panels<S: Simd>(&self, simd: S, matrix: &mut Matrix, is_lower: bool) {
        for first in (0..matrix.n_panels()).step_by(PANELS_AT_ONCE) {
            for (band, reciprocals) in self.reciprocals.iter().enumerate() {
                for panel in first..matrix.n_panels().min(first + PANELS_AT_ONCE) {
                    let first_band = if is_lower { panel } else { 0 };
                    if band >= first_band {
                        let unknowns = matrix.panel_mut(panel);
                        solve_tile(simd, self.upper.panel(band), reciprocals, unknowns, first_band, band);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn solve_forward<S: Simd>(&self, simd: S, vector: &mut [Block]) {
        for (band, reciprocals) in self.reciprocals.iter().enumerate() {
            let panel = self.upper.panel(band);
            let mut rest = vector[band].load(simd) - weighted_sum(simd, panel, &vector[..band]);
            for row in 0..LANES {
                let solved = rest.to_array()[row] * reciprocals.0[row];
                vector[band].0[row] = solved;
                rest = panel[band * LANES + row].load(simd).mul_add_precise(-solved, rest);
            }
        }
    }

    #[inline(always)]
    fn solve_backward<S: Simd>(&self, simd: S, vector: &mut [Block]) {
        for (band, reciprocals) in self.reciprocals.iter().enumerate().rev() {
            let mut known = [f64x8::splat(simd, 0.0); LANES];
            for (panel, solved) in vector.iter().enumerate().skip(band + 1) {
                for (sum, row) in known.iter_mut().zip(load_tile(simd, self.upper.panel(panel), band)) {
                    *sum = row.mul_add_precise(solved.load(simd), *sum);
                }
            }
            let (diagonal, values) = (&self.upper.panel(band)[band * LANES..], &mut vector[band].0);
            for row in (0..LANES).rev() {
                let mut rest = values[row] - total(known[row]);
                for column in (row + 1..LANES).rev() {
                    rest -= diagonal[row].0[column] * values[column];
                }
                values[row] = rest * reciprocals.0[row];
            }
        }
    }
}

/// One tile of `unknowns`, less what the solved bands from `first_band` on explain.
#[inline(always)]
fn remainder<S: Simd>(simd: S, factor: &[Block], unknowns: &[Block], first_band: usize, band: usize) -> Tile<S> {
    let solved = first_band * LANES..band * LANES;
    let mut tile = product(simd, &factor[solved.clone()], &unknowns[solved]);
    for (row, given) in tile.iter_mut().zip(load_tile(simd, unknowns, band)) {
        *row = given - *row;
    }
    tile
}

#[inline(always)]
fn solve_tile<S: Simd>(
    simd: S,
    factor: &[Block],
    reciprocals: &Block,
    unknowns: &mut [Block],
    first_band: usize,
    band: usize,
) {
    let mut tile = remainder(simd, factor, unknowns, first_band, band);
    let diagonal = &factor[band * LANES..][..LANES];
    for row in 0..LANES {
        tile[row] *= reciprocals.0[row];
        for below in 0..LANES {
            if below > row {
                tile[below] = tile[row].mul_add_precise(-diagonal[row].0[below], tile[below]);
            }
        }
    }
    store_tile(tile, unknowns, band);
}

/// Replaces a lower triangle `L` by `LᵀL`. A band of the result needs only the rows of `L` from that band on.
#[inline(always)]
fn square_lower_triangle<S: Simd>(simd: S, matrix: &mut Matrix) {
    for band in 0..matrix.n_panels() {
        for panel in 0..=band {
            let tile = product(simd, &matrix.panel(band)[band * LANES..], &matrix.panel(panel)[band * LANES..]);
            store_tile(tile, matrix.panel_mut(panel), band);
            store_tile(transpose(tile), matrix.panel_mut(band), panel);
        }
    }
}

//! Adam in the eigenbasis of a layer's gradients: SOAP (Vyas et al. 2024, arXiv 2409.11321).
//!
//! Plain Adam scales each weight on its own, so it crawls where inputs or units are correlated. Rotating the gradient
//! onto the principal axes of its rows and of its columns removes most of that correlation.

use std::ops::Range;

use fearless_simd::{f32x16, prelude::*};

use crate::adam::AdamStep;
use crate::matrix::{Block, LANES, Matrix, dot};
use crate::product::{Product, Sums, dense, multiply};

/// A longer side is left unrotated, since the cost grows with its cube.
const LONGEST_ROTATED_SIDE: usize = 320;
const STEPS_PER_SAMPLE: usize = 2;
const STEPS_PER_REFRESH: usize = 20;
/// The axes start arbitrary, so the first steps all refresh them.
const EAGER_STEPS: usize = 4;
const COVARIANCE_DECAY: f32 = 0.95;

pub struct Soap {
    /// The caller writes the gradient here before each update.
    pub gradient: Matrix,
    transposed: Matrix,
    scratch: Matrix,
    units: Option<Axes>,
    inputs: Option<Axes>,
}

/// The principal axes of one side of the gradient.
struct Axes {
    /// Symmetric, so only the squares on and below the diagonal are kept up to date.
    covariance: Matrix,
    as_rows: Matrix,
    as_columns: Matrix,
    old_columns: Matrix,
    scratch: Matrix,
    /// After a refresh, the overlap of each new axis (row) with each old one (column).
    turn: Matrix,
    order: Vec<(f32, usize)>,
}

impl Soap {
    pub fn new(weights: &Matrix) -> Self {
        let axes = |side| (2..=LONGEST_ROTATED_SIDE).contains(&side).then(|| Axes::new(side));
        Self {
            gradient: weights.zeros_like(),
            transposed: Matrix::zeros(weights.n_columns, weights.n_rows),
            scratch: weights.zeros_like(),
            units: axes(weights.n_rows),
            inputs: axes(weights.n_columns),
        }
    }

    /// Takes step `number` (from 1). `moments` are Adam's two, in the rotated basis.
    #[inline(never)]
    pub fn update<S: Simd>(
        &mut self,
        simd: S,
        step: AdamStep,
        number: usize,
        moments: [&mut Matrix; 2],
        weights: &mut Matrix,
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                let [first, second] = moments;
                if number <= EAGER_STEPS || number.is_multiple_of(STEPS_PER_SAMPLE) {
                    self.sample(simd);
                }
                if number <= EAGER_STEPS || number.is_multiple_of(STEPS_PER_REFRESH) {
                    self.refresh(simd, first, second);
                }
                let (units, inputs) = (self.units.as_ref(), self.inputs.as_ref());
                let onto_axes = (units.map(|axes| &axes.as_rows), inputs.map(|axes| &axes.as_columns));
                sandwich(simd, onto_axes, &mut self.gradient, &mut self.scratch);
                for (row, (first, second)) in self.gradient.rows_mut().zip(first.rows_mut().zip(second.rows_mut())) {
                    for (block, (first, second)) in row.iter_mut().zip(first.iter_mut().zip(second)) {
                        block.store(step.direction(simd, block.load(simd), first, second));
                    }
                }
                let back = (units.map(|axes| &axes.as_columns), inputs.map(|axes| &axes.as_rows));
                sandwich(simd, back, &mut self.gradient, &mut self.scratch);
                for (weights, directions) in weights.rows_mut().zip(self.gradient.rows_mut()) {
                    for (weights, direction) in weights.iter_mut().zip(directions) {
                        step.advance(simd, direction.load(simd), weights);
                    }
                }
            },
        );
    }

    #[cfg(test)]
    pub fn covariances(&self) -> impl Iterator<Item = &Matrix> {
        [&self.units, &self.inputs].into_iter().flatten().map(|axes| &axes.covariance)
    }

    #[cfg(test)]
    pub fn input_axes(&self) -> Option<&Matrix> {
        self.inputs.as_ref().map(|axes| &axes.as_rows)
    }

    #[inline(always)]
    fn sample<S: Simd>(&mut self, simd: S) {
        let (gradient, transposed) = (&self.gradient, &mut self.transposed);
        gradient.transpose_into(simd, gradient.n_rows, gradient.n_columns, transposed);
        for (axes, left, right) in
            [(&mut self.units, gradient, &*transposed), (&mut self.inputs, &*transposed, gradient)]
        {
            let Some(axes) = axes else { continue };
            let (side, stride) = (left.n_rows, axes.covariance.stride);
            for square in 0..side.div_ceil(LANES) {
                let rows = square * LANES..side.min((square + 1) * LANES);
                let sums = &mut axes.covariance.blocks[..];
                Product { rows, n_blocks: square + 1, ..dense(left.into(), side, right) }.for_each(
                    simd,
                    #[inline(always)]
                    move |row, block, new| {
                        let sum = &mut sums[row * stride + block];
                        // The floor keeps the entries of dead units from decaying into subnormal numbers.
                        sum.store(sum.load(simd).mul_add_precise(COVARIANCE_DECAY, new + 1e-30));
                    },
                );
            }
        }
    }

    /// Moves the axes and carries the moments over: the first as a vector, the second as a diagonal covariance.
    #[inline(always)]
    fn refresh<S: Simd>(&mut self, simd: S, first: &mut Matrix, second: &mut Matrix) {
        for axes in [&mut self.units, &mut self.inputs].into_iter().flatten() {
            axes.iterate(simd);
        }
        for moment in [first, second] {
            if let Some(Axes { turn, scratch, .. }) = &mut self.inputs {
                turn.transpose_into(simd, turn.n_rows, turn.n_columns, scratch);
            }
            let turns = (self.units.as_ref().map(|axes| &axes.turn), self.inputs.as_ref().map(|axes| &axes.scratch));
            sandwich(simd, turns, moment, &mut self.scratch);
            for axes in [&mut self.units, &mut self.inputs].into_iter().flatten() {
                for block in &mut axes.turn.blocks {
                    block.store(block.load(simd) * block.load(simd));
                }
            }
        }
    }
}

/// `matrix = left · matrix · right`, where a missing side is the identity.
#[inline(always)]
fn sandwich<S: Simd>(
    simd: S,
    (left, right): (Option<&Matrix>, Option<&Matrix>),
    matrix: &mut Matrix,
    scratch: &mut Matrix,
) {
    if let Some(left) = left {
        multiply(simd, left, matrix, scratch);
        std::mem::swap(matrix, scratch);
    }
    if let Some(right) = right {
        multiply(simd, matrix, right, scratch);
        std::mem::swap(matrix, scratch);
    }
}

impl Axes {
    fn new(side: usize) -> Self {
        let identity = Matrix::from_fn(side, side, |row, column| f32::from(row == column));
        let zeros = identity.zeros_like();
        Self {
            covariance: zeros.clone(),
            as_rows: identity.clone(),
            as_columns: identity,
            old_columns: zeros.clone(),
            scratch: zeros.clone(),
            turn: zeros,
            order: Vec::with_capacity(side),
        }
    }

    /// One step of orthogonal iteration toward the covariance's eigenvectors.
    #[inline(always)]
    fn iterate<S: Simd>(&mut self, simd: S) {
        let side = self.as_rows.n_rows;
        self.covariance.transpose_into(simd, side, side, &mut self.scratch);
        for row in 0..side {
            let above = row / LANES + 1..self.scratch.width();
            self.covariance.row_blocks_mut(row)[above.clone()].copy_from_slice(&self.scratch.row_blocks(row)[above]);
        }
        let trace = (0..side).map(|axis| self.covariance.row(axis)[axis]).sum::<f32>();
        multiply(simd, &self.as_rows, &self.covariance, &mut self.scratch);
        self.order.clear();
        for axis in 0..side {
            // A little of the old axis settles the directions in which the covariance is only rounding noise.
            for (new, old) in self.scratch.row_mut(axis).iter_mut().zip(self.as_rows.row(axis)) {
                *new = *new / trace + 1e-6 * old;
            }
            self.order.push((dot(simd, self.scratch.row_blocks(axis), self.as_rows.row_blocks(axis)), axis));
        }
        self.order.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        for (rank, &(_, axis)) in self.order.iter().enumerate() {
            // By values and not by blocks: the padding of `as_rows` must stay 0 for the dot products.
            self.as_rows.row_mut(rank).copy_from_slice(self.scratch.row(axis));
        }
        std::mem::swap(&mut self.as_columns, &mut self.old_columns);
        for start in (0..side).step_by(LANES) {
            // Twice, since one pass leaves nearly dependent rows short of orthogonal.
            for _ in 0..2 {
                self.orthonormalize(simd, start..side.min(start + LANES));
            }
            self.as_rows.transpose_rows_into(simd, start..side.min(start + LANES), side, &mut self.as_columns);
        }
        multiply(simd, &self.as_rows, &self.old_columns, &mut self.turn);
    }

    /// Gram-Schmidt on a few `rows`: against all earlier axes in two products, then against each other.
    #[inline(always)]
    fn orthonormalize<S: Simd>(&mut self, simd: S, rows: Range<usize>) {
        let Self { as_rows, as_columns, scratch: shadows, turn: overlaps, .. } = self;
        let (stride, width) = (as_rows.stride, as_rows.width());
        if rows.start > 0 {
            Product { rows: rows.clone(), n_blocks: rows.start / LANES, ..dense((&*as_rows).into(), 0, as_columns) }
                .store(simd, overlaps);
            Product { rows: rows.clone(), terms: 0..rows.start, ..dense((&*overlaps).into(), 0, as_rows) }
                .store(simd, shadows);
            for at in rows.start * stride..rows.end * stride {
                let rest = as_rows.blocks[at].load(simd) - shadows.blocks[at].load(simd);
                as_rows.blocks[at].store(rest);
            }
        }
        for pivot in rows.clone() {
            let (axis, rest) = as_rows.blocks[pivot * stride..rows.end * stride].split_at_mut(stride);
            unrolled_for!(width == 2, project_out(simd, &mut axis[..width], rest.chunks_exact_mut(stride)));
        }
    }
}

/// Scales `axis` to a length of 1, and takes its part out of each of `rows`.
#[inline(always)]
fn project_out<'a, S: Simd>(simd: S, axis: &mut [Block], rows: impl Iterator<Item = &'a mut [Block]>) {
    let inverse_square = (dot(simd, axis, axis) + 1e-36).recip();
    for row in rows {
        let row = &mut row[..axis.len()];
        let overlap = f32x16::splat(simd, -dot(simd, axis, row) * inverse_square);
        for (block, axis) in row.iter_mut().zip(&*axis) {
            block.store(overlap.mul_add_precise(axis.load(simd), block.load(simd)));
        }
    }
    for block in axis {
        block.store(block.load(simd) * inverse_square.sqrt());
    }
}

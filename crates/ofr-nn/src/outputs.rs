//! A batch's outputs beside its targets.

use fearless_simd::prelude::*;

use crate::Loss;
use crate::matrix::{LANES, Matrix};

pub struct Outputs {
    /// One row, which a backward pass overwrites with the loss's slopes.
    pub values: Matrix,
    pub targets: Matrix,
    /// The rows of the current batch.
    pub n_rows: usize,
}

impl Outputs {
    pub fn new(batch_size: usize) -> Self {
        Self { values: Matrix::zeros(1, batch_size), targets: Matrix::zeros(1, batch_size), n_rows: 0 }
    }

    #[inline(always)]
    pub fn summed(&self, loss: Loss) -> f64 {
        let pairs = self.values.row(0)[..self.n_rows].iter().zip(self.targets.row(0));
        pairs.map(|(output, target)| loss.value(output - target)).sum()
    }

    /// Replaces each output by `scale` times the mean loss's slope, and the spare lanes by 0.
    #[inline(always)]
    pub fn turn_into_slopes<S: Simd>(&mut self, simd: S, loss: Loss, scale: f32) {
        let (share, n_blocks) = (scale / self.n_rows as f32, self.n_rows.div_ceil(LANES));
        for (output, target) in self.values.blocks[..n_blocks].iter_mut().zip(&self.targets.blocks) {
            output.store(loss.slope(simd, output.load(simd) - target.load(simd)) * share);
        }
        if !self.n_rows.is_multiple_of(LANES) {
            self.values.blocks[n_blocks - 1].0[self.n_rows % LANES..].fill(0.0);
        }
    }
}

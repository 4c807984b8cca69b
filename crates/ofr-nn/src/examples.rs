//! Rows of inputs and their targets, laid out for the kernels.

use ndarray::ArrayView2;

use crate::matrix::{Block, LANES, Matrix};

/// Rows to train or validate on.
#[derive(Clone, Debug)]
pub struct Examples {
    /// Each row holds its inputs, then the constant 1 that carries the biases.
    blocks: Vec<Block>,
    n_inputs: usize,
    targets: Vec<f32>,
}

impl Examples {
    /// Copies `inputs` (rows by columns) and one target a row.
    ///
    /// # Panics
    /// If the numbers of rows and targets differ.
    pub fn new(inputs: ArrayView2<f32>, targets: &[f32]) -> Self {
        assert_eq!(inputs.nrows(), targets.len(), "each row needs one target");
        Self::from_fn(inputs.nrows(), inputs.ncols(), |row, out| {
            out.iter_mut().zip(inputs.row(row)).for_each(|(cell, &value)| *cell = value);
            targets[row]
        })
    }

    /// Builds the rows in place: `fill(row, inputs)` writes a row's inputs and returns its target.
    pub fn from_fn(n_rows: usize, n_inputs: usize, mut fill: impl FnMut(usize, &mut [f32]) -> f32) -> Self {
        let width = (n_inputs + 1).div_ceil(LANES);
        let mut blocks = vec![Block::default(); n_rows * width];
        let fill_row = |(row, blocks): (usize, &mut [Block])| {
            let values = bytemuck::cast_slice_mut(blocks);
            values[n_inputs] = 1.0;
            fill(row, &mut values[..n_inputs])
        };
        let targets = blocks.chunks_exact_mut(width).enumerate().map(fill_row).collect();
        Self { blocks, n_inputs, targets }
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.targets.len()
    }

    /// The number of inputs in a row.
    pub fn n_inputs(&self) -> usize {
        self.n_inputs
    }

    pub(crate) fn largest_target(&self) -> f32 {
        self.targets.iter().fold(0.0, |largest, target| target.abs().max(largest))
    }

    /// Copies `rows`, of `width` blocks each, to the top of `inputs`, and their `targets`. The last row repeats up to a
    /// whole block of rows, so that the spare lanes make no unit active.
    #[inline(always)]
    pub(crate) fn gather(&self, rows: &[u32], width: usize, inputs: &mut Matrix, targets: &mut [f32]) {
        let (blocks, all_targets, stride) = (&self.blocks[..], &self.targets[..], Matrix::stride_of(width));
        for ((slot, target), &row) in inputs.blocks.chunks_exact_mut(stride).zip(targets).zip(rows) {
            let row = row as usize;
            slot[..width].copy_from_slice(&blocks[row * width..(row + 1) * width]);
            *target = all_targets[row];
        }
        for spare in rows.len()..rows.len().next_multiple_of(LANES) {
            inputs.blocks.copy_within((spare - 1) * stride..spare * stride, spare * stride);
        }
    }
}

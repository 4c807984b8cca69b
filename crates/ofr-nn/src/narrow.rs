//! The forward pass of a ReLU layer with fewer than 16 inputs over a batch of 32 rows.
//!
//! Its tiles are so short that the general product spends a third of its time on finding their rows. Here every
//! address is a constant offset, and no bound is checked.

use fearless_simd::{f32x16, prelude::*};

use crate::activation::relu;
use crate::apart;
use crate::matrix::{Block, Matrix};
use crate::product::tile_capacity;

const N_BLOCKS: usize = 2;
/// Divides a matrix's padded rows.
const HEIGHT: usize = 4;

pub fn fits(weights: &Matrix, inputs: &Matrix) -> bool {
    weights.stride == 1 && inputs.stride == N_BLOCKS
}

/// `out = relu(weights · inputs)`, where the last row of both `inputs` and `out` is the constant unit.
#[inline(always)]
pub fn forward<S: Simd>(simd: S, weights: &Matrix, inputs: &Matrix, out: &mut Matrix) {
    apart(
        simd,
        #[inline(always)]
        || {
            let inputs = &inputs.blocks.as_chunks().0[..weights.n_columns - 1];
            let strips = weights.blocks.as_chunks().0.iter().zip(out.blocks.as_chunks_mut().0.as_chunks_mut().0);
            for (weights, out) in strips.take(weights.n_rows.div_ceil(HEIGHT)) {
                if const { tile_capacity::<S>() >= HEIGHT * N_BLOCKS } {
                    tile::<S, N_BLOCKS>(simd, weights, inputs, 0, out);
                } else {
                    for block in 0..N_BLOCKS {
                        tile::<S, 1>(simd, weights, inputs, block, out);
                    }
                }
            }
            // The last strip may have run over the constant unit.
            out.row_mut(weights.n_rows).fill(1.0);
        },
    );
}

#[inline(always)]
fn tile<S: Simd, const WIDTH: usize>(
    simd: S,
    weights: &[Block; HEIGHT],
    inputs: &[[Block; N_BLOCKS]],
    first_block: usize,
    out: &mut [[Block; N_BLOCKS]; HEIGHT],
) {
    let mut sums = [[f32x16::splat(simd, 0.0); WIDTH]; HEIGHT];
    for u in 0..HEIGHT {
        sums[u] = [f32x16::splat(simd, weights[u].0[inputs.len()]); WIDTH];
    }
    for (input, values) in inputs.iter().enumerate() {
        for u in 0..HEIGHT {
            for b in 0..WIDTH {
                sums[u][b] = values[first_block + b].load(simd).mul_add_precise(weights[u].0[input], sums[u][b]);
            }
        }
    }
    for u in 0..HEIGHT {
        for b in 0..WIDTH {
            out[u][first_block + b].store(relu(sums[u][b]));
        }
    }
}

//! A product that skips the zeros of its left matrix one by one, for the weight gradient of wide ReLU layers.
//!
//! Most deltas are 0 even in an active unit. A row of the right matrix is then loaded for a single multiply-add, which
//! costs nothing extra while a batch of inputs fits in the first cache.

use fearless_simd::{f32x16, prelude::*};

use crate::apart;
use crate::matrix::{LANES, Matrix};
use crate::product::{Sums, drain, tile_capacity};

/// With fewer blocks in a row, the sums wait on each other and a dense tile is faster.
pub const NARROWEST: usize = 6;

/// `out[row] = Σ left[row][term] · right[term]`, over the terms whose gate is open.
pub struct SparseProduct<'a> {
    pub left: &'a Matrix,
    pub right: &'a Matrix,
    pub rows: &'a [u32],
    /// For each row and each of `n_blocks` blocks of terms, one bit a term.
    pub gates: &'a [u16],
    pub n_blocks: usize,
}

impl Sums for SparseProduct<'_> {
    #[inline(always)]
    fn for_each<S: Simd>(self, simd: S, mut sink: impl FnMut(usize, usize, f32x16<S>)) {
        apart(
            simd,
            #[inline(always)]
            move || {
                let mut block = 0;
                macro_rules! tiles_of_width {
                    ($($width:literal)*) => {$(
                        if const { $width <= tile_capacity::<S>() + 1 } {
                            while self.right.width() - block >= $width {
                                self.tiles::<S, $width>(simd, block, &mut sink);
                                block += $width;
                            }
                        }
                    )*};
                }
                // The bias makes layers of 128 and 256 inputs 9 and 17 blocks wide.
                tiles_of_width!(17 9 6 5 3 2 1);
            },
        );
    }
}

impl SparseProduct<'_> {
    #[inline(always)]
    fn tiles<S: Simd, const WIDTH: usize>(
        &self,
        simd: S,
        first: usize,
        sink: &mut impl FnMut(usize, usize, f32x16<S>),
    ) {
        let (right, stride) = (&self.right.blocks[first..], self.right.stride);
        for &row in self.rows {
            let row = row as usize;
            let factors = self.left.row(row);
            let mut sums = [f32x16::splat(simd, 0.0); WIDTH];
            for (word, gates) in self.gates[row * self.n_blocks..][..self.n_blocks].chunks(4).enumerate() {
                let mut open = gates.iter().rev().fold(0, |bits, &gate| bits << LANES | u64::from(gate));
                while open != 0 {
                    let term = 64 * word + open.trailing_zeros() as usize;
                    open &= open - 1;
                    let (factor, blocks) = (f32x16::splat(simd, factors[term]), &right[term * stride..][..WIDTH]);
                    for block in 0..WIDTH {
                        sums[block] = factor.mul_add_precise(blocks[block].load(simd), sums[block]);
                    }
                }
            }
            drain(simd, [row], first, [sums], sink);
        }
    }
}

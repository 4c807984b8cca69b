//! A layer's values, from those of its inputs that are not 0.

use fearless_simd::{f32x16, prelude::*, u32x16};

use crate::activation::relu;
use crate::apart;
use crate::matrix::{LANES, Matrix};
use crate::product::tile_capacity;

/// Rows that share a list. More would load each weight less often, but multiply more zeros.
const BAND: usize = 2;

/// For each band of rows, the inputs that are not 0 throughout it.
#[derive(Default)]
pub struct Lists {
    /// The block at which each input's weights start, then the bits of its value in each row.
    entries: Vec<u32>,
    counts: Vec<usize>,
    room: usize,
}

impl Lists {
    /// `out = relu(inputs · weights)` for the first `n_rows` rows.
    #[inline(always)]
    pub fn forward<S: Simd>(&mut self, simd: S, inputs: &Matrix, n_rows: usize, weights: &Matrix, out: &mut Matrix) {
        apart(
            simd,
            #[inline(always)]
            || {
                self.fill(simd, inputs, n_rows, weights.stride);
                let mut block = 0;
                macro_rules! panels_of_width {
                    ($($width:literal)*) => {$(
                        if const { $width == 1 || BAND * $width <= tile_capacity::<S>() } {
                            while weights.width() - block >= $width {
                                self.panel::<S, $width>(simd, weights, block, out);
                                block += $width;
                            }
                        }
                    )*};
                }
                panels_of_width!(4 2 1);
            },
        );
    }

    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, inputs: &Matrix, n_rows: usize, weight_stride: usize) {
        let (width, room) = (inputs.width(), inputs.width() * LANES);
        self.room = room;
        self.counts.resize(n_rows.div_ceil(BAND), 0);
        self.entries.resize(self.entries.len().max(self.counts.len() * (1 + BAND) * room), 0);
        let lists = self.entries.chunks_exact_mut((1 + BAND) * room).zip(&mut self.counts);
        for (rows, (list, total)) in inputs.blocks.chunks_exact(BAND * inputs.stride).zip(lists) {
            let (mut starts, mut count) = (u32x16::from_fn(simd, |lane| (lane * weight_stride) as u32), 0);
            for block in 0..width {
                let mut any = u32x16::splat(simd, 0);
                for row in 0..BAND {
                    any |= rows[row * inputs.stride + block].load(simd).to_bits();
                }
                let is_open = any.simd_ne(0);
                starts.compress(is_open).store_slice(&mut list[count..][..LANES]);
                for row in 0..BAND {
                    let values = rows[row * inputs.stride + block].load(simd).to_bits();
                    values.compress(is_open).store_slice(&mut list[(1 + row) * room + count..][..LANES]);
                }
                count += is_open.to_bitmask().count_ones() as usize;
                starts += (LANES * weight_stride) as u32;
            }
            *total = count;
        }
    }

    /// A panel of weights is narrow enough to stay in the first cache for all rows.
    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "plain indices keep the tile in registers")]
    fn panel<S: Simd, const WIDTH: usize>(&self, simd: S, weights: &Matrix, first_block: usize, out: &mut Matrix) {
        let panel = weights.blocks[first_block..].array_windows::<WIDTH>();
        let lists = self.entries.chunks_exact((1 + BAND) * self.room).zip(&self.counts);
        for (band, (list, &count)) in lists.enumerate() {
            let (starts, mut values) = (&list[..count], [list; BAND]);
            for row in 0..BAND {
                values[row] = &list[(1 + row) * self.room..][..count];
            }
            let mut sums = [[f32x16::splat(simd, 0.0); WIDTH]; BAND];
            for at in 0..count {
                let weights = panel.clone().nth(starts[at] as usize).expect("each input has weights");
                for row in 0..BAND {
                    let value = f32x16::splat(simd, f32::from_bits(values[row][at]));
                    for b in 0..WIDTH {
                        sums[row][b] = value.mul_add_precise(weights[b].load(simd), sums[row][b]);
                    }
                }
            }
            for row in 0..BAND {
                let out = &mut out.blocks[(band * BAND + row) * out.stride + first_block..][..WIDTH];
                for b in 0..WIDTH {
                    out[b].store(relu(sums[row][b]));
                }
            }
        }
    }
}

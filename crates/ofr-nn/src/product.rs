//! The one matrix product behind the forward pass, both gradients, the preconditioner and prediction.
//!
//! Values of the left matrix are broadcast against vectors of the right one. Each lane thus adds its terms in the order
//! given, whatever the tile's shape or the vector's width: that is why every instruction set gives the same bits.

use std::ops::Range;

use fearless_simd::{f32x16, prelude::*};

use crate::matrix::{LANES, Matrix};

/// A set of row indices. Lists skip the units that are zero for a whole batch.
pub trait Indices: Clone {
    fn count(&self) -> usize;
    fn at(&self, position: usize) -> usize;
}

impl Indices for Range<usize> {
    #[inline(always)]
    fn count(&self) -> usize {
        self.end - self.start
    }

    #[inline(always)]
    fn at(&self, position: usize) -> usize {
        self.start + position
    }
}

impl Indices for &[u32] {
    #[inline(always)]
    fn count(&self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn at(&self, position: usize) -> usize {
        self[position] as usize
    }
}

/// `out[row][block] = Σ left[row][term] · right[term][block]`, or with `left[term][row]` if `TRANSPOSED`.
pub struct Product<'a, Rows, Terms, const TRANSPOSED: bool> {
    pub left: &'a Matrix,
    pub right: &'a Matrix,
    pub rows: Rows,
    pub terms: Terms,
    pub n_blocks: usize,
}

impl<Rows: Indices, Terms: Indices, const TRANSPOSED: bool> Product<'_, Rows, Terms, TRANSPOSED> {
    /// Hands each finished vector to `sink(row, block, value)` while it is still in registers.
    #[inline(never)]
    pub fn for_each<S: Simd>(&self, simd: S, sink: impl FnMut(usize, usize, f32x16<S>)) {
        simd.vectorize(
            #[inline(always)]
            move || self.strips(simd, &mut { sink }),
        );
    }

    /// Stores the product in `out`, leaving its other rows alone.
    #[inline(always)]
    pub fn store<S: Simd>(&self, simd: S, out: &mut Matrix) {
        let (blocks, stride) = (&mut out.blocks[..], out.stride);
        self.for_each(
            simd,
            #[inline(always)]
            move |row, block, value| blocks[row * stride + block].store(value),
        );
    }

    /// The strips are of even height: a thin last one would wait on the latency of its few sums.
    #[inline(always)]
    fn strips<S: Simd>(&self, simd: S, sink: &mut impl FnMut(usize, usize, f32x16<S>)) {
        let n_rows = self.rows.count();
        let n_strips = n_rows.div_ceil(const { tallest_tile::<S>() });
        let (short, n_tall) = (n_rows / n_strips.max(1), n_rows % n_strips.max(1));
        let mut first = 0;
        for (height, count) in [(short + 1, n_tall), (short, n_strips - n_tall)] {
            macro_rules! strips_of_height {
                ($($height:literal)*) => {$(
                    if const { $height <= tallest_tile::<S>() } && height == $height {
                        for _ in 0..count {
                            self.strip::<S, $height>(simd, first, sink);
                            first += $height;
                        }
                    }
                )*};
            }
            strips_of_height!(1 2 3 4 5 6 7 8);
        }
    }

    #[inline(always)]
    fn strip<S: Simd, const HEIGHT: usize>(
        &self,
        simd: S,
        first: usize,
        sink: &mut impl FnMut(usize, usize, f32x16<S>),
    ) {
        let (left, left_stride, n_columns) = (self.left.values(), self.left.stride * LANES, self.left.n_columns);
        // Slices of one length, so that one bounds check a term serves the whole tile.
        let line_length = if TRANSPOSED { left.len() + 1 - n_columns } else { n_columns };
        let last_start = left.len().strict_sub(line_length);
        let (mut rows, mut lines) = ([0; HEIGHT], [left; HEIGHT]);
        for (offset, (row, line)) in rows.iter_mut().zip(&mut lines).enumerate() {
            *row = self.rows.at(first + offset);
            let start = if TRANSPOSED { *row } else { *row * left_stride };
            assert!(start <= last_start);
            *line = &left[start..start + line_length];
        }
        let mut block = 0;
        macro_rules! tiles_of_width {
            ($($width:literal)*) => {$(
                if const { HEIGHT * $width <= tile_capacity::<S>() && (HEIGHT == 1 || $width <= 2) } {
                    while block + $width <= self.n_blocks {
                        self.tile::<S, HEIGHT, $width>(simd, rows, lines, block, sink);
                        block += $width;
                    }
                }
            )*};
        }
        tiles_of_width!(4 2 1);
    }

    #[inline(always)]
    #[expect(clippy::needless_range_loop, reason = "plain indices keep the tile in registers")]
    fn tile<S: Simd, const HEIGHT: usize, const WIDTH: usize>(
        &self,
        simd: S,
        rows: [usize; HEIGHT],
        lines: [&[f32]; HEIGHT],
        first_block: usize,
        sink: &mut impl FnMut(usize, usize, f32x16<S>),
    ) {
        let left_stride = self.left.stride * LANES;
        let (right, right_stride) = (&self.right.blocks[first_block..], self.right.stride);
        let mut columns = [right; WIDTH];
        for b in 0..WIDTH {
            columns[b] = &right[b..][..right.len() + 1 - WIDTH];
        }

        let mut sums = [[f32x16::splat(simd, 0.0); WIDTH]; HEIGHT];
        let terms = self.terms.clone();
        for position in 0..terms.count() {
            let term = terms.at(position);
            let mut vectors = [f32x16::splat(simd, 0.0); WIDTH];
            for b in 0..WIDTH {
                vectors[b] = columns[b][term * right_stride].load(simd);
            }
            for u in 0..HEIGHT {
                let factor = f32x16::splat(simd, lines[u][if TRANSPOSED { term * left_stride } else { term }]);
                for b in 0..WIDTH {
                    sums[u][b] = factor.mul_add_precise(vectors[b], sums[u][b]);
                }
            }
        }
        for u in 0..HEIGHT {
            for b in 0..WIDTH {
                sink(rows[u], first_block + b, sums[u][b]);
            }
        }
    }
}

/// The plain product of the first `n_rows` rows of `left` and all of `right`.
#[inline(always)]
pub fn dense<'a>(left: &'a Matrix, n_rows: usize, right: &'a Matrix) -> Product<'a, Range<usize>, Range<usize>, false> {
    Product { left, right, rows: 0..n_rows, terms: 0..right.n_rows, n_blocks: right.width() }
}

/// `out = left · right`.
#[inline(always)]
pub fn multiply<S: Simd>(simd: S, left: &Matrix, right: &Matrix, out: &mut Matrix) {
    dense(left, left.n_rows, right).store(simd, out);
}

/// Blocks of sums that fit in the registers beside their operands.
const fn tile_capacity<S: Simd>() -> usize {
    match S::f32s::LEN {
        16 => 16,                                // 16 of AVX-512's 32 registers
        8 => 6,                                  // 12 of AVX2's 16
        _ if cfg!(target_arch = "aarch64") => 5, // 20 of NEON's 32
        _ => 1,                                  // a fused multiply-add in software needs all the rest
    }
}

const fn tallest_tile<S: Simd>() -> usize {
    if tile_capacity::<S>() < 8 { tile_capacity::<S>() } else { 8 }
}

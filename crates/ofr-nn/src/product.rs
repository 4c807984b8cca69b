//! The one matrix product behind the forward pass, both gradients, the preconditioner and prediction.
//!
//! Values of the left matrix are broadcast against vectors of the right one. Each lane thus adds its terms in the order
//! given, whatever the tile's shape or the vector's width: that is why every instruction set gives the same bits.

use std::ops::Range;

use fearless_simd::{f32x16, prelude::*};

use crate::apart;
use crate::matrix::{Block, LANES, Matrix};

/// A set of row indices. Lists skip the units that are zero for a whole batch.
pub trait Indices {
    const ARE_CONSECUTIVE: bool;

    fn count(&self) -> usize;
    fn at(&self, position: usize) -> usize;
    fn each(&self) -> impl Iterator<Item = usize>;
}

impl Indices for Range<usize> {
    const ARE_CONSECUTIVE: bool = true;

    #[inline(always)]
    fn count(&self) -> usize {
        self.end - self.start
    }

    #[inline(always)]
    fn at(&self, position: usize) -> usize {
        self.start + position
    }

    #[inline(always)]
    fn each(&self) -> impl Iterator<Item = usize> {
        self.clone()
    }
}

impl Indices for &[u32] {
    const ARE_CONSECUTIVE: bool = false;

    #[inline(always)]
    fn count(&self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn at(&self, position: usize) -> usize {
        self[position] as usize
    }

    #[inline(always)]
    fn each(&self) -> impl Iterator<Item = usize> {
        self.iter().map(|&index| index as usize)
    }
}

/// A matrix that is computed as it is consumed.
pub trait Sums: Sized {
    /// Hands each finished vector to `sink(row, block, value)` while it is still in registers.
    fn for_each<S: Simd>(self, simd: S, sink: impl FnMut(usize, usize, f32x16<S>));

    /// Stores the rows in `out`, leaving its other rows alone.
    #[inline(always)]
    fn store<S: Simd>(self, simd: S, out: &mut Matrix) {
        let (blocks, stride) = (&mut out.blocks[..], out.stride);
        self.for_each(
            simd,
            #[inline(always)]
            move |row, block, value| blocks[row * stride + block].store(value),
        );
    }
}

/// Lets a sink be named: a closure takes `#[inline(always)]` only as an argument.
#[inline(always)]
pub fn inlined<S: Simd, Sink: FnMut(usize, usize, f32x16<S>)>(sink: Sink) -> Sink {
    sink
}

/// The left matrix of a product. Its values are read one at a time, so its rows need no alignment.
#[derive(Clone, Copy)]
pub struct Factors<'a> {
    pub values: &'a [f32],
    /// Values from one row to the next.
    pub stride: usize,
}

impl<'a> From<&'a Matrix> for Factors<'a> {
    #[inline(always)]
    fn from(matrix: &'a Matrix) -> Self {
        Self { values: matrix.values(), stride: matrix.stride * LANES }
    }
}

/// `out[row][block] = Σ left[row][term] · right[term][block]`.
pub const PLAIN: u8 = 0;
/// With `left[term][row]` instead.
pub const TRANSPOSED: u8 = 1;
/// Each sum starts from the value of `left` that meets the last row of `right`, which stands for a row of ones.
pub const BIASED: u8 = 2;

/// Some rows of a product of the given `FORM`, over some of its terms.
pub struct Product<'a, Rows, Terms, const FORM: u8> {
    pub left: Factors<'a>,
    pub right: &'a Matrix,
    pub rows: Rows,
    pub terms: Terms,
    pub n_blocks: usize,
}

/// The sizes that a product's addresses depend on, apart so that they can be constants.
#[derive(Clone, Copy, PartialEq)]
struct Layout {
    left_stride: usize,
    right_stride: usize,
    n_blocks: usize,
}

/// A layer of fewer than 16 inputs over a batch of 32 rows. Constant strides spare its tiles' registers.
const NARROW: Layout = Layout { left_stride: LANES, right_stride: 2, n_blocks: 2 };

impl<Rows: Indices, Terms: Indices, const FORM: u8> Sums for Product<'_, Rows, Terms, FORM> {
    #[inline(always)]
    fn for_each<S: Simd>(self, simd: S, sink: impl FnMut(usize, usize, f32x16<S>)) {
        apart(
            simd,
            #[inline(always)]
            move || self.strips(simd, self.layout(), &mut { sink }),
        );
    }
}

impl<Rows: Indices, Terms: Indices, const FORM: u8> Product<'_, Rows, Terms, FORM> {
    #[inline(always)]
    pub fn is_narrow(&self) -> bool {
        self.layout() == NARROW
    }

    /// [`Sums::for_each`], compiled for the [`NARROW`] layout alone.
    #[inline(always)]
    pub fn for_each_narrow<S: Simd>(self, simd: S, sink: impl FnMut(usize, usize, f32x16<S>)) {
        assert!(self.is_narrow());
        apart(
            simd,
            #[inline(always)]
            move || self.strips(simd, NARROW, &mut { sink }),
        );
    }

    #[inline(always)]
    fn layout(&self) -> Layout {
        Layout { left_stride: self.left.stride, right_stride: self.right.stride, n_blocks: self.n_blocks }
    }

    /// The strips are of even height: a thin last one would wait on the latency of its few sums.
    #[inline(always)]
    fn strips<S: Simd>(&self, simd: S, layout: Layout, sink: &mut impl FnMut(usize, usize, f32x16<S>)) {
        let n_rows = self.rows.count();
        let n_strips = n_rows.div_ceil(const { tallest_tile::<S>() });
        let (short, n_tall) = (n_rows / n_strips.max(1), n_rows % n_strips.max(1));
        let mut first = 0;
        for (height, count) in [(short + 1, n_tall), (short, n_strips - n_tall)] {
            macro_rules! strips_of_height {
                ($($height:literal)*) => {$(
                    if const { $height <= tallest_tile::<S>() } && height == $height {
                        for _ in 0..count {
                            self.strip::<S, $height>(simd, layout, first, sink);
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
        layout: Layout,
        first: usize,
        sink: &mut impl FnMut(usize, usize, f32x16<S>),
    ) {
        let (left, stride) = (self.left.values, layout.left_stride);
        // Slices of one length, so that one bounds check a term serves the whole tile.
        let line_length = if FORM == TRANSPOSED { left.len() + 1 - stride } else { stride };
        let step = if FORM == TRANSPOSED { 1 } else { stride };
        // Counted from the first row where possible, so that one pointer serves the whole tile.
        let origin = if Rows::ARE_CONSECUTIVE { self.rows.at(first) } else { 0 };
        let left = &left[origin * step..];
        let last_start = left.len().strict_sub(line_length);
        let (mut rows, mut lines) = ([0; HEIGHT], [left; HEIGHT]);
        for (offset, (row, line)) in rows.iter_mut().zip(&mut lines).enumerate().rev() {
            *row = self.rows.at(first + offset);
            let start = step * if Rows::ARE_CONSECUTIVE { offset } else { *row };
            assert!(start <= last_start);
            *line = &left[start..start + line_length];
        }
        let mut block = 0;
        macro_rules! tiles_of_width {
            ($($width:literal)*) => {$(
                if const { HEIGHT * $width <= tile_capacity::<S>() && (HEIGHT == 1 || $width <= 2) } {
                    while layout.n_blocks - block >= $width {
                        self.tile::<S, HEIGHT, $width>(simd, layout, rows, lines, block, sink);
                        block += $width;
                    }
                }
            )*};
        }
        tiles_of_width!(4 2 1);
    }

    #[inline(always)]
    fn tile<S: Simd, const HEIGHT: usize, const WIDTH: usize>(
        &self,
        simd: S,
        Layout { left_stride, right_stride, .. }: Layout,
        rows: [usize; HEIGHT],
        lines: [&[f32]; HEIGHT],
        first_block: usize,
        sink: &mut impl FnMut(usize, usize, f32x16<S>),
    ) {
        let right = &self.right.blocks[first_block..];
        let mut columns = [right; WIDTH];
        for b in 0..WIDTH {
            columns[b] = &right[b..][..right.len() + 1 - WIDTH];
        }

        let mut sums = [[f32x16::splat(simd, 0.0); WIDTH]; HEIGHT];
        if FORM == BIASED {
            for u in 0..HEIGHT {
                sums[u] = [f32x16::splat(simd, lines[u][self.right.n_rows - 1]); WIDTH];
            }
        }
        for term in self.terms.each() {
            let mut vectors = [f32x16::splat(simd, 0.0); WIDTH];
            for b in 0..WIDTH {
                vectors[b] = columns[b][term * right_stride].load(simd);
            }
            for u in 0..HEIGHT {
                let factor = f32x16::splat(simd, lines[u][if FORM == TRANSPOSED { term * left_stride } else { term }]);
                for b in 0..WIDTH {
                    sums[u][b] = factor.mul_add_precise(vectors[b], sums[u][b]);
                }
            }
        }
        drain(simd, rows, first_block, sums, sink);
    }
}

/// Hands a finished tile to `sink`, through a copy: a long sink is not unrolled, and indexing `sums` itself would then
/// keep them in memory while they are summed.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "plain indices keep the tile in registers")]
pub fn drain<S: Simd, const HEIGHT: usize, const WIDTH: usize>(
    simd: S,
    rows: [usize; HEIGHT],
    first_block: usize,
    sums: [[f32x16<S>; WIDTH]; HEIGHT],
    sink: &mut impl FnMut(usize, usize, f32x16<S>),
) {
    let mut copy = [[Block::default(); WIDTH]; HEIGHT];
    for u in 0..HEIGHT {
        for b in 0..WIDTH {
            copy[u][b].store(sums[u][b]);
        }
    }
    for u in 0..HEIGHT {
        for b in 0..WIDTH {
            sink(rows[u], first_block + b, copy[u][b].load(simd));
        }
    }
}

/// The plain product of the first `n_rows` rows of `left` and all of `right`.
#[inline(always)]
pub fn dense<'a>(
    left: Factors<'a>,
    n_rows: usize,
    right: &'a Matrix,
) -> Product<'a, Range<usize>, Range<usize>, PLAIN> {
    Product { left, right, rows: 0..n_rows, terms: 0..right.n_rows, n_blocks: right.width() }
}

/// `out = left · right`.
#[inline(always)]
pub fn multiply<S: Simd>(simd: S, left: &Matrix, right: &Matrix, out: &mut Matrix) {
    dense(left.into(), left.n_rows, right).store(simd, out);
}

/// Blocks of sums that fit in the registers beside their operands.
pub const fn tile_capacity<S: Simd>() -> usize {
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

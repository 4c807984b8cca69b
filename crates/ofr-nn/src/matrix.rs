//! The one storage type of the kernels: a row-major matrix whose rows are whole, aligned vectors.

use std::ops::Range;

use fearless_simd::{f32x4, f32x16, prelude::*};

/// Values in a [`Block`], on every instruction set.
pub const LANES: usize = 16;

/// One cache line of a row.
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Block(pub [f32; LANES]);

impl Block {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, value: f32x16<S>) {
        value.store_array(&mut self.0);
    }
}

/// Padded to whole squares of [`LANES`] by [`LANES`], so no kernel has a tail case along a row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Matrix {
    pub blocks: Vec<Block>,
    pub n_rows: usize,
    pub n_columns: usize,
    /// Blocks from one row to the next.
    pub stride: usize,
}

impl Matrix {
    /// Odd for long rows, so that a walk down a column spreads over all the sets of the cache.
    #[inline(always)]
    pub fn stride_of(width: usize) -> usize {
        if width == 2 { 2 } else { width | 1 }
    }

    pub fn zeros(n_rows: usize, n_columns: usize) -> Self {
        let stride = Self::stride_of(n_columns.div_ceil(LANES));
        Self { blocks: vec![Block::default(); n_rows.next_multiple_of(LANES) * stride], n_rows, n_columns, stride }
    }

    pub fn from_fn(n_rows: usize, n_columns: usize, mut value: impl FnMut(usize, usize) -> f32) -> Self {
        let mut matrix = Self::zeros(n_rows, n_columns);
        for row in 0..n_rows {
            matrix.row_mut(row).iter_mut().enumerate().for_each(|(column, cell)| *cell = value(row, column));
        }
        matrix
    }

    pub fn zeros_like(&self) -> Self {
        Self::zeros(self.n_rows, self.n_columns)
    }

    /// Blocks that hold a row's values.
    #[inline(always)]
    pub fn width(&self) -> usize {
        self.n_columns.div_ceil(LANES)
    }

    #[inline(always)]
    pub fn row_blocks(&self, row: usize) -> &[Block] {
        &self.blocks[row * self.stride..][..self.width()]
    }

    #[inline(always)]
    pub fn row_blocks_mut(&mut self, row: usize) -> &mut [Block] {
        let width = self.width();
        &mut self.blocks[row * self.stride..][..width]
    }

    /// Each row's [`Self::row_blocks_mut`].
    #[inline(always)]
    pub fn rows_mut(&mut self) -> impl Iterator<Item = &mut [Block]> {
        let width = self.width();
        self.blocks[..self.n_rows * self.stride].chunks_exact_mut(self.stride).map(move |row| &mut row[..width])
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f32] {
        &self.values()[row * self.stride * LANES..][..self.n_columns]
    }

    #[inline(always)]
    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        let (start, n_columns) = (row * self.stride * LANES, self.n_columns);
        &mut self.values_mut()[start..][..n_columns]
    }

    /// Every value, padding included.
    #[inline(always)]
    pub fn values(&self) -> &[f32] {
        bytemuck::cast_slice(&self.blocks)
    }

    #[inline(always)]
    pub fn values_mut(&mut self) -> &mut [f32] {
        bytemuck::cast_slice_mut(&mut self.blocks)
    }

    pub fn swap_rows(&mut self, a: usize, b: usize) {
        (0..self.stride).for_each(|block| self.blocks.swap(a * self.stride + block, b * self.stride + block));
    }

    pub fn swap_columns(&mut self, a: usize, b: usize) {
        (0..self.n_rows).for_each(|row| self.row_mut(row).swap(a, b));
    }

    /// Writes the transpose of the top left `n_rows` by `n_columns` into `out`. It works in squares, so what lies
    /// beyond may be copied too.
    #[inline(always)]
    pub fn transpose_into<S: Simd>(&self, simd: S, n_rows: usize, n_columns: usize, out: &mut Matrix) {
        self.transpose_rows_into(simd, 0..n_rows, n_columns, out);
    }

    /// [`Self::transpose_into`] for `rows` that start at a multiple of [`LANES`].
    #[inline(never)]
    pub fn transpose_rows_into<S: Simd>(&self, simd: S, rows: Range<usize>, n_columns: usize, out: &mut Matrix) {
        let part = (rows, n_columns);
        simd.vectorize(
            #[inline(always)]
            || match (S::f32s::LEN, self.stride, out.stride) {
                // Constant strides for narrow layers in batches of 32 and 128, where the addresses would cost most.
                (LANES, 1, 2) => self.transpose_squares::<S, f32x16<S>, 16>(simd, part, (1, 2), out),
                (LANES, 2, 1) => self.transpose_squares::<S, f32x16<S>, 16>(simd, part, (2, 1), out),
                (LANES, 9, 2) => self.transpose_squares::<S, f32x16<S>, 16>(simd, part, (9, 2), out),
                (LANES, from, to) => self.transpose_squares::<S, f32x16<S>, 16>(simd, part, (from, to), out),
                // AVX2 shuffles across its two halves slowly.
                (_, from, to) => self.transpose_squares::<S, f32x4<S>, 4>(simd, part, (from, to), out),
            },
        );
    }

    #[inline(always)]
    fn transpose_squares<S: Simd, V: SimdBase<S, Element = f32>, const N: usize>(
        &self,
        simd: S,
        (rows, n_columns): (Range<usize>, usize),
        strides: (usize, usize),
        out: &mut Matrix,
    ) {
        let (source_stride, target_stride) = (strides.0 * (LANES / N), strides.1 * (LANES / N));
        let source = self.values().as_chunks::<N>().0;
        let target = bytemuck::cast_slice_mut::<_, f32>(&mut out.blocks).as_chunks_mut::<N>().0;
        for down in rows.start / N..rows.end.div_ceil(N) {
            for right in 0..n_columns.div_ceil(N) {
                let source = &source[down * N * source_stride + right..][..=(N - 1) * source_stride];
                let target = &mut target[right * N * target_stride + down..][..=(N - 1) * target_stride];
                let mut square = [V::splat(simd, 0.0); N];
                for (row, vector) in square.iter_mut().enumerate() {
                    *vector = V::from_slice(simd, &source[row * source_stride]);
                }
                for _ in 0..N.ilog2() {
                    let before = square;
                    for pair in 0..N / 2 {
                        (square[2 * pair], square[2 * pair + 1]) = before[pair].interleave(before[pair + N / 2]);
                    }
                }
                for (row, vector) in square.iter().enumerate() {
                    vector.store_slice(&mut target[row * target_stride]);
                }
            }
        }
    }
}

/// The sum of each block's lanes, in a third of the operations that it takes one block at a time.
#[inline(always)]
pub fn totals<S: Simd>(simd: S, blocks: &[Block; LANES]) -> f32x16<S> {
    let mut sums = [f32x16::splat(simd, 0.0); LANES];
    for (sum, block) in sums.iter_mut().zip(blocks) {
        *sum = block.load(simd);
    }
    for n_pairs in [8, 4, 2, 1] {
        for pair in 0..n_pairs {
            let (even, odd) = sums[2 * pair].deinterleave(sums[2 * pair + 1]);
            sums[pair] = even + odd;
        }
    }
    sums[0]
}

/// The sum of the products of two rows of blocks.
#[inline(always)]
pub fn dot<S: Simd>(simd: S, left: &[Block], right: &[Block]) -> f32 {
    let mut sum = f32x16::splat(simd, 0.0);
    for (left, right) in left.iter().zip(right) {
        sum = left.load(simd).mul_add_precise(right.load(simd), sum);
    }
    sum.reduce_sum()
}

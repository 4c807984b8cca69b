//! The one storage type, and the one product behind covariances, factors, solutions and gradients.

use fearless_simd::{f64x8, prelude::*};
use ndarray::{Array2, ArrayView2};

use crate::simd::{Block, LANES};

/// Eight rows of one panel, in registers.
pub type Tile<S> = [f64x8<S>; LANES];

/// Stored as panels of eight columns, each from top to bottom, so that a product reads both its sides in order.
/// Rows and columns are padded with zeros to whole tiles.
#[derive(Clone, Debug)]
pub struct Matrix {
    blocks: Vec<Block>,
    pub n_rows: usize,
    pub n_columns: usize,
}

impl Matrix {
    pub fn zeros(n_rows: usize, n_columns: usize) -> Self {
        let n_blocks = n_rows.next_multiple_of(LANES) * n_columns.div_ceil(LANES);
        Self { blocks: vec![Block::default(); n_blocks], n_rows, n_columns }
    }

    pub fn from_array(array: ArrayView2<f64>) -> Self {
        let mut matrix = Self::zeros(array.nrows(), array.ncols());
        let (height, array) = (matrix.height(), array.as_standard_layout());
        let values = array.as_slice().expect("the layout is standard");
        for (row, values) in values.chunks_exact(matrix.n_columns.max(1)).enumerate() {
            let (whole, rest) = values.as_chunks::<LANES>();
            for (panel, &chunk) in whole.iter().enumerate() {
                matrix.blocks[panel * height + row].0 = chunk;
            }
            for (lane, &value) in rest.iter().enumerate() {
                matrix.blocks[whole.len() * height + row].0[lane] = value;
            }
        }
        matrix
    }

    pub fn to_array(&self) -> Array2<f64> {
        let mut values = Vec::with_capacity(self.n_rows * self.n_columns + LANES);
        for row in 0..self.n_rows {
            for panel in 0..self.n_panels() {
                values.extend_from_slice(&self.blocks[panel * self.height() + row].0);
            }
            values.truncate((row + 1) * self.n_columns);
        }
        Array2::from_shape_vec((self.n_rows, self.n_columns), values).expect("every row is whole")
    }

    /// Blocks in a panel.
    #[inline(always)]
    pub fn height(&self) -> usize {
        self.n_rows.next_multiple_of(LANES)
    }

    #[inline(always)]
    pub fn n_panels(&self) -> usize {
        self.n_columns.div_ceil(LANES)
    }

    #[inline(always)]
    pub fn panel(&self, panel: usize) -> &[Block] {
        &self.blocks[panel * self.height()..][..self.height()]
    }

    /// A panel without its padding.
    #[inline(always)]
    pub fn terms(&self, panel: usize) -> &[Block] {
        &self.blocks[panel * self.height()..][..self.n_rows]
    }

    #[inline(always)]
    pub fn panel_mut(&mut self, panel: usize) -> &mut [Block] {
        let height = self.height();
        &mut self.blocks[panel * height..][..height]
    }

    /// A panel to read, and a later one to write.
    #[inline(always)]
    pub fn two_panels(&mut self, earlier: usize, later: usize) -> (&[Block], &mut [Block]) {
        let height = self.height();
        let (before, after) = self.blocks.split_at_mut(later * height);
        (&before[earlier * height..][..height], &mut after[..height])
    }

    #[inline(always)]
    pub fn at(&self, row: usize, column: usize) -> f64 {
        self.blocks[column / LANES * self.height() + row].0[column % LANES]
    }

    #[inline(always)]
    pub fn at_mut(&mut self, row: usize, column: usize) -> &mut f64 {
        let height = self.height();
        &mut self.blocks[column / LANES * height + row].0[column % LANES]
    }

    #[inline(always)]
    pub fn transposed<S: Simd>(&self, simd: S) -> Self {
        let mut transposed = Self::zeros(self.n_columns, self.n_rows);
        for panel in 0..self.n_panels() {
            for band in 0..transposed.n_panels() {
                let tile = load_tile(simd, self.panel(panel), band);
                store_tile(transpose(tile), transposed.panel_mut(band), panel);
            }
        }
        transposed
    }
}

/// The rows from `8 · band` on.
#[inline(always)]
pub fn load_tile<S: Simd>(simd: S, panel: &[Block], band: usize) -> Tile<S> {
    let mut tile = [f64x8::splat(simd, 0.0); LANES];
    for (row, block) in tile.iter_mut().zip(&panel[band * LANES..][..LANES]) {
        *row = block.load(simd);
    }
    tile
}

#[inline(always)]
pub fn store_tile<S: Simd>(tile: Tile<S>, panel: &mut [Block], band: usize) {
    for (row, block) in tile.iter().zip(&mut panel[band * LANES..][..LANES]) {
        block.store(*row);
    }
}

#[inline(always)]
pub fn transpose<S: Simd>(mut tile: Tile<S>) -> Tile<S> {
    for _ in 0..LANES.ilog2() {
        let before = tile;
        for pair in 0..LANES / 2 {
            (tile[2 * pair], tile[2 * pair + 1]) = before[pair].interleave(before[pair + LANES / 2]);
        }
    }
    tile
}

/// `leftᵀ · right`, over the rows that both have. Each lane adds its terms in order, whatever the vector's width.
#[inline(always)]
pub fn product<S: Simd>(simd: S, left: &[Block], right: &[Block]) -> Tile<S> {
    let mut tile = [f64x8::splat(simd, 0.0); LANES];
    // Only AVX-512 has the registers for a whole tile.
    if S::f64s::LEN == LANES {
        tile = product_rows::<S, LANES>(simd, left, right, 0);
    } else {
        tile[..4].copy_from_slice(&product_rows::<S, 4>(simd, left, right, 0));
        tile[4..].copy_from_slice(&product_rows::<S, 4>(simd, left, right, 4));
    }
    tile
}

#[inline(always)]
fn product_rows<S: Simd, const N: usize>(simd: S, left: &[Block], right: &[Block], first: usize) -> [f64x8<S>; N] {
    let mut sums = [f64x8::splat(simd, 0.0); N];
    for (left, right) in left.iter().zip(right) {
        let right = right.load(simd);
        for (row, sum) in sums.iter_mut().enumerate() {
            *sum = right.mul_add_precise(left.0[first + row], *sum);
        }
    }
    sums
}

/// The sum of a panel's rows, each times its weight.
#[inline(always)]
pub fn weighted_sum<S: Simd>(simd: S, panel: &[Block], weights: &[Block]) -> f64x8<S> {
    // Two sums, so that neither waits for the other.
    let mut sums = [f64x8::splat(simd, 0.0); 2];
    for (rows, weights) in panel.as_chunks::<LANES>().0.iter().zip(weights) {
        for row in 0..LANES {
            sums[row % 2] = rows[row].load(simd).mul_add_precise(weights.0[row], sums[row % 2]);
        }
    }
    sums[0] + sums[1]
}

/// The sum of the squares of each column.
#[inline(always)]
pub fn squared_lengths<S: Simd>(simd: S, panel: &[Block]) -> f64x8<S> {
    let mut sum = f64x8::splat(simd, 0.0);
    for row in panel {
        sum = row.load(simd).mul_add_precise(row.load(simd), sum);
    }
    sum
}

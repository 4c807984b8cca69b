//! One layer's values over a batch, where they are not 0, and which of its units rest.

use fearless_simd::{f32x16, prelude::*, u32x16};

use crate::matrix::{LANES, Matrix};

/// Rows whose gates share a word.
pub const WORD: usize = u32::BITS as usize;

pub struct Activity {
    /// Batch rows by units, and last a constant that carries the next layer's biases. The backward pass overwrites each
    /// value with its delta, here and in `by_unit`.
    pub by_row: Matrix,
    pub by_unit: Matrix,
    /// For each unit, a bit for each row in which it is not 0.
    pub gates: Vec<u32>,
    pub n_words: usize,
    /// Every unit from this one on rests.
    pub n_awake: usize,
    /// For each unit, the last step in which it was not 0.
    last_active: Vec<usize>,
}

impl Activity {
    pub fn new(n_units: usize, batch_size: usize) -> Self {
        let n_words = batch_size.div_ceil(WORD);
        Self {
            by_row: Matrix::zeros(n_words * WORD, n_units + 1),
            by_unit: Matrix::zeros(n_units + 1, n_words * WORD),
            gates: vec![0; (n_units + 1) * n_words],
            n_words,
            n_awake: n_units,
            last_active: vec![0; n_units],
        }
    }

    #[inline(always)]
    pub fn n_units(&self) -> usize {
        self.last_active.len()
    }

    /// Sets the constant in each row, and clears the padding after it.
    #[inline(always)]
    pub fn set_constant<S: Simd>(&mut self, simd: S, value: f32) {
        let (lanes, constant) = (u32x16::from_fn(simd, |lane| lane as u32), (self.n_units() % LANES) as u32);
        let rest = lanes.simd_eq(constant).select(f32x16::splat(simd, value), f32x16::splat(simd, 0.0));
        for last in self.by_row.rows_mut().filter_map(|row| row.last_mut()) {
            last.store(lanes.simd_lt(constant).select(last.load(simd), rest));
        }
    }

    /// Fills `by_unit` and `gates` from the first `n_rows` rows, and wakes the units that are active in this `step`.
    #[inline(always)]
    pub fn survey<S: Simd>(&mut self, simd: S, n_rows: usize, step: usize) {
        let Self { by_row, by_unit, gates, n_words, last_active, .. } = self;
        by_row.blocks[n_rows * by_row.stride..].fill(Default::default());
        by_row.transpose_into(simd, by_row.n_rows, by_row.n_columns, by_unit);
        let n_words = *n_words;
        unrolled_for!(n_words == 1, {
            for (values, words) in by_unit.rows_mut().zip(gates.chunks_exact_mut(n_words)) {
                for ([low, high], word) in values[..2 * n_words].as_chunks().0.iter().zip(words) {
                    let [low, high] = [low.load(simd).to_bits().simd_ne(0), high.load(simd).to_bits().simd_ne(0)];
                    *word = (low.to_bitmask() | high.to_bitmask() << LANES) as u32;
                }
            }
            for (last_active, words) in last_active.iter_mut().zip(gates.chunks_exact(n_words)) {
                *last_active = (*last_active).max(step * usize::from(words.iter().any(|&word| word != 0)));
            }
        });
        self.n_awake += self.last_active[self.n_awake..].iter().rposition(|&last| last == step).map_or(0, |at| at + 1);
    }

    /// A unit's gates and values, a [`WORD`] of rows at a time.
    #[inline(always)]
    pub fn words_of(&self, unit: usize) -> impl Iterator<Item = (u32, &[f32; WORD])> {
        let values = &self.by_unit.values()[unit * self.by_unit.stride * LANES..];
        self.gates[unit * self.n_words..][..self.n_words].iter().copied().zip(values.as_chunks().0)
    }

    /// Lets the last awake unit trade places with one that was last active before step `awake_since`, if there is one.
    pub fn swap_resting_unit(&mut self, awake_since: usize) -> Option<(usize, usize)> {
        let last = self.last_active[..self.n_awake].iter().rposition(|&last| last >= awake_since);
        self.n_awake = last.map_or(0, |last| last + 1);
        let resting = self.last_active[..self.n_awake].iter().position(|&last| last < awake_since)?;
        self.last_active.swap(resting, self.n_awake - 1);
        Some((resting, self.n_awake - 1))
    }
}

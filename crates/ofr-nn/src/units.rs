//! One layer's units over one batch, and the sweeps over them that are too thin for a tiled product.

use fearless_simd::{f32x16, prelude::*, u32x16};

use crate::activation::{is_open, silu};
use crate::matrix::{Block, LANES, Matrix, totals};

pub struct Units {
    /// Units by batch rows, with one more unit that is always 1 and carries the next layer's biases. The backward pass
    /// overwrites each value with its delta, the loss's gradient before the activation, so that a small network's
    /// whole step fits in the first cache.
    pub values: Matrix,
    /// `values` as batch rows by units, for the next layer's weight gradient.
    pub by_row: Matrix,
    /// The activation's slope, where `values` does not tell it.
    pub slopes: Matrix,
    /// For each ReLU unit and block of rows, a bit for each row in which it is positive.
    pub gates: Vec<u16>,
    pub roll: Roll,
}

/// Which units are active, that is, not 0 throughout the batch.
pub struct Roll {
    listed: Vec<u32>,
    idle: Vec<u32>,
    n_active: usize,
    n_units: usize,
}

impl Units {
    pub fn new(n_units: usize, batch_size: usize) -> Self {
        let n_rows = batch_size.next_multiple_of(LANES);
        let room = n_units.next_multiple_of(LANES);
        Self {
            values: Matrix::from_fn(n_units + 1, n_rows, |unit, _| f32::from(unit == n_units)),
            by_row: Matrix::zeros(n_rows, n_units + 1),
            slopes: Matrix::from_fn(n_units, n_rows, |_, _| 1.0),
            gates: vec![0; room * n_rows / LANES],
            roll: Roll { listed: (0..room as u32).collect(), idle: vec![0; room], n_active: n_units, n_units },
        }
    }

    /// A sweep of its own: the exponential needs more registers than a tile leaves.
    #[inline(always)]
    pub fn apply_silu<S: Simd>(&mut self, simd: S, n_blocks: usize) {
        let stride = self.values.stride;
        let rows = self.values.blocks.chunks_exact_mut(stride).zip(self.slopes.blocks.chunks_exact_mut(stride));
        for (values, slopes) in rows.take(self.roll.n_units) {
            for (block, slope_block) in values[..n_blocks].iter_mut().zip(slopes) {
                let (value, slope) = silu(simd, block.load(simd));
                block.store(value);
                slope_block.store(slope);
            }
        }
    }

    #[inline(always)]
    pub fn list_active<S: Simd>(&mut self, simd: S, n_blocks: usize) {
        let rows = self.values.blocks.chunks_exact(self.values.stride).take(self.slopes.n_rows);
        for (values, gates) in rows.zip(self.gates.chunks_exact_mut(n_blocks)) {
            for (value, gate) in values[..n_blocks].iter().zip(gates) {
                *gate = is_open(value.load(simd)).to_bitmask() as u16;
            }
        }
        self.roll.call(simd, &self.gates, n_blocks);
    }

    /// The network's `outputs` from these units and the output's `weights`.
    #[inline(always)]
    pub fn combine<S: Simd>(&self, simd: S, stride: usize, weights: &[f32], outputs: &mut [Block]) {
        // Separate sums, since a single one would wait on its own latency. Both paddings are 0.
        const CHAINS: usize = 8;
        for (block, output) in outputs.iter_mut().enumerate() {
            assert!(block < stride);
            let mut sums = [f32x16::splat(simd, 0.0); CHAINS];
            for (weights, rows) in weights.as_chunks::<CHAINS>().0[..self.values.n_rows.div_ceil(CHAINS)]
                .iter()
                .zip(self.values.blocks.chunks_exact(CHAINS * stride))
            {
                for chain in 0..CHAINS {
                    sums[chain] = rows[chain * stride + block].load(simd).mul_add_precise(weights[chain], sums[chain]);
                }
            }
            let [a, b, c, d, e, f, g, h] = sums;
            output.store(((a + b) + (c + d)) + ((e + f) + (g + h)));
        }
    }

    /// From the output's `errors`: these units' deltas and gates, and the `gradient` of the output's `weights`.
    #[inline(always)]
    pub fn sweep_back<S: Simd, const RELU: bool>(
        &mut self,
        simd: S,
        errors: &[Block],
        weights: &[f32],
        gradient: &mut [Block],
    ) {
        let (stride, n_blocks, zero) = (self.values.stride, errors.len(), f32x16::splat(simd, 0.0));
        let n_units = self.roll.n_units;
        // A last layer has no other use for `by_row`.
        let (sums, constant_unit) = self.by_row.blocks.split_at_mut(n_units);
        let rows = self.values.blocks.chunks_exact_mut(stride).zip(self.slopes.blocks.chunks_exact(stride));
        let rows = rows.zip(self.gates.chunks_exact_mut(n_blocks));
        for (((values, slopes), gates), (&weight, out)) in rows.zip(weights.iter().zip(sums)) {
            let (values, slopes) = (&mut values[..n_blocks], &slopes[..n_blocks]);
            let mut sum = zero;
            for block in 0..n_blocks {
                let (value, error) = (values[block].load(simd), errors[block].load(simd));
                sum = value.mul_add_precise(error, sum);
                if RELU {
                    gates[block] = is_open(value).to_bitmask() as u16;
                    values[block].store(is_open(value).select(error * weight, zero));
                } else {
                    values[block].store(error * weight * slopes[block].load(simd));
                }
            }
            out.store(sum);
        }
        constant_unit[0].store(zero);
        for error in errors {
            constant_unit[0].store(constant_unit[0].load(simd) + error.load(simd));
        }
        for (gradient, sums) in gradient.iter_mut().zip(self.by_row.blocks.as_chunks().0) {
            gradient.store(totals(simd, sums));
        }
        if RELU {
            self.roll.call(simd, &self.gates, n_blocks);
        }
    }
}

impl Roll {
    #[inline(always)]
    pub fn active(&self) -> &[u32] {
        &self.listed[..self.n_active]
    }

    #[inline(always)]
    pub fn idle(&self) -> &[u32] {
        &self.idle[..self.n_units - self.n_active]
    }

    /// Sorts 16 units at a time into the two lists: a branch for each unit would be unpredictable.
    #[inline(always)]
    fn call<S: Simd>(&mut self, simd: S, gates: &[u16], n_blocks: usize) {
        let mut n_active = 0;
        let mut units = u32x16::from_fn(simd, |lane| lane as u32);
        for group in 0..self.n_units.div_ceil(LANES) {
            let mut open = [0; LANES];
            let gates = &gates[group * LANES * n_blocks..][..LANES * n_blocks];
            for (open, gates) in open.iter_mut().zip(gates.chunks_exact(n_blocks)) {
                *open = gates.iter().fold(0, |any, &gate| any | u32::from(gate));
            }
            let active = u32x16::from_slice(simd, &open).simd_ne(0) & units.simd_lt(self.n_units as u32);
            units.compress(active).store_slice(&mut self.listed[n_active..][..LANES]);
            units.compress(!active).store_slice(&mut self.idle[group * LANES - n_active..][..LANES]);
            n_active += active.to_bitmask().count_ones() as usize;
            units += LANES as u32;
        }
        self.n_active = n_active;
    }
}

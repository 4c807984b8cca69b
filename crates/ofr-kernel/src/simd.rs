//! The instruction set, the unit of storage, and an exponential made of exact operations.

use std::sync::LazyLock;

use fearless_simd::{Level, f64x8, prelude::*};

/// Values in a [`Block`], on every instruction set.
pub const LANES: usize = 8;

/// One cache line.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C, align(64))]
pub struct Block(pub [f64; LANES]);

impl Block {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f64x8<S> {
        f64x8::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, value: f64x8<S>) {
        value.store_array(&mut self.0);
    }
}

/// `values`, padded with zeros.
pub fn to_blocks(values: &[f64]) -> Vec<Block> {
    let mut blocks = vec![Block::default(); values.len().div_ceil(LANES)];
    for (block, values) in blocks.iter_mut().zip(values.chunks(LANES)) {
        block.0[..values.len()].copy_from_slice(values);
    }
    blocks
}

/// The first `count` values.
pub fn from_blocks(blocks: &[Block], count: usize) -> Vec<f64> {
    blocks.iter().flat_map(|block| block.0).take(count).collect()
}

/// The best that the CPU has, or AVX2 if `OFR_SIMD=avx2` asks for it to compare speed and bits.
pub fn level() -> Level {
    static CHOSEN: LazyLock<Level> = LazyLock::new(|| {
        let best = Level::new();
        #[cfg(target_arch = "x86_64")]
        if let (Some(avx2), Ok("avx2")) = (best.as_avx2(), std::env::var("OFR_SIMD").as_deref()) {
            return Level::Avx2(avx2);
        }
        best
    });
    *CHOSEN
}

/// The sum of the lanes, from first to last.
#[inline(always)]
pub fn total<S: Simd>(vector: f64x8<S>) -> f64 {
    vector.to_array().iter().sum()
}

/// Replaces each value by its exponential, to 13 digits. Values beyond ±700 count as ±700.
pub fn exp_in_place(values: &mut [f64]) {
    fearless_simd::dispatch!(level(), simd => exp_each(simd, values));
}

#[inline(always)]
fn exp_each<S: Simd>(simd: S, values: &mut [f64]) {
    let (whole, rest) = values.as_chunks_mut::<LANES>();
    let mut last = [0.0; LANES];
    last[..rest.len()].copy_from_slice(rest);
    for chunk in whole.iter_mut().chain([&mut last]) {
        exp(simd, f64x8::load_array_ref(simd, chunk).max(-700.0).min(700.0)).store_array(chunk);
    }
    rest.copy_from_slice(&last[..rest.len()]);
}

/// For `x` within ±700: a power of two, times Taylor's series of what remains.
#[inline(always)]
pub fn exp<S: Simd>(simd: S, x: f64x8<S>) -> f64x8<S> {
    /// Adding it rounds to a whole number, and leaves that number's biased exponent in the lowest bits.
    const ROUNDER: f64 = 1.5 * (1_u64 << 52) as f64 + 1023.0;
    const FACTORIALS: [f64; 11] = [3628800.0, 362880.0, 40320.0, 5040.0, 720.0, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0];

    let rounded = x.mul_add_precise(std::f64::consts::LOG2_E, ROUNDER);
    let remainder = (rounded - ROUNDER).mul_add_precise(-std::f64::consts::LN_2, x);
    let mut series = f64x8::splat(simd, 1.0 / 39916800.0);
    for factorial in FACTORIALS {
        series = series.mul_add_precise(remainder, 1.0 / factorial);
    }
    series * f64x8::from_bits(rounded.to_bits() << 52)
}

//! Activation functions, from operations that round alike on every CPU.

use fearless_simd::{f32x16, i32x16, prelude::*};
use serde::{Deserialize, Serialize};

/// What follows each hidden layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Activation {
    /// `max(0, x)`.
    Relu,
    /// `x / (1 + exp(-x))`.
    Silu,
}

/// CPUs differ on `max` only for NaN, which a diverged network alone produces, and in the sign of a zero, which every
/// following sum absorbs.
#[inline(always)]
pub(crate) fn relu<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    x.max(0.0)
}

/// `value` where `test` is positive, and 0 elsewhere. Compared as integers, which leaves the multipliers free.
#[inline(always)]
pub(crate) fn where_positive<S: Simd>(test: f32x16<S>, value: f32x16<S>) -> f32x16<S> {
    (test.bitcast::<i32x16<S>>().simd_gt(0).to_vector() & value.bitcast::<i32x16<S>>()).bitcast()
}

/// The value and the slope.
#[inline(always)]
pub(crate) fn silu<S: Simd>(simd: S, x: f32x16<S>) -> (f32x16<S>, f32x16<S>) {
    // Past this the sigmoid is 0 or 1 for every purpose, and its products would become subnormal.
    let floored = x.max(-24.0);
    let bounded = floored.min(24.0);
    let one = f32x16::splat(simd, 1.0);
    let sigmoid = one / (one + exp2(simd, bounded * -std::f32::consts::LOG2_E));
    let value = floored * sigmoid;
    (value, value.mul_add_precise(one - sigmoid, sigmoid))
}

/// 2^x for |x| < 126, with a relative error under 2e-7.
#[inline(always)]
fn exp2<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    // Adding 1.5 · 2^23 rounds to a whole number and leaves it in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    // ln(2)^k / k!, from k = 6 down.
    const TAYLOR: [f32; 7] =
        [1.540_353e-4, 1.333_355_8e-3, 9.618_129e-3, 5.550_411e-2, 0.240_226_5, std::f32::consts::LN_2, 1.0];
    let shifted = x + ROUNDER;
    let fraction = x - (shifted - ROUNDER);
    let mut power = f32x16::splat(simd, TAYLOR[0]);
    for &coefficient in &TAYLOR[1..] {
        power = power.mul_add_precise(fraction, coefficient);
    }
    f32x16::from_bits(power.to_bits() + (shifted.to_bits() << 23))
}

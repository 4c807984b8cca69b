//! Activation functions, from operations that round alike on every CPU.

use std::f32::consts::{LN_2, LOG2_E};

use fearless_simd::{f32x16, i32x16, mask32x16, prelude::*};
use serde::{Deserialize, Serialize};

/// What follows each hidden layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Activation {
    /// `max(0, x)`.
    Relu,
    /// `x / (1 + exp(-x))`.
    Silu,
}

// Floats are compared as integers here. That leaves the multipliers free, and CPUs cannot differ on a NaN or a zero.

#[inline(always)]
pub(crate) fn relu<S: Simd>(x: f32x16<S>) -> f32x16<S> {
    x.bitcast::<i32x16<S>>().max(0).bitcast()
}

/// The lanes that are positive.
#[inline(always)]
pub(crate) fn is_open<S: Simd>(x: f32x16<S>) -> mask32x16<S> {
    x.bitcast::<i32x16<S>>().simd_gt(0)
}

/// `value` where `test` is positive, and 0 elsewhere.
#[inline(always)]
pub(crate) fn where_positive<S: Simd>(test: f32x16<S>, value: f32x16<S>) -> f32x16<S> {
    (is_open(test).to_vector() & value.bitcast::<i32x16<S>>()).bitcast()
}

/// The value and the slope.
///
/// With exp(-x) = 2^n · e^t for a whole n, and e^t as Padé's ratio of two cubics (to 6e-9), the sigmoid's division is
/// the only one, and the chain of dependent operations is half as long as with a polynomial.
#[inline(always)]
pub(crate) fn silu<S: Simd>(simd: S, x: f32x16<S>) -> (f32x16<S>, f32x16<S>) {
    // Adding 1.5 · 2^23 rounds to a whole number and leaves it in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    // Past this the sigmoid is 0 or 1 for every purpose, and its products would become subnormal.
    let floored = f32x16::from_bits(x.to_bits().min((-24_f32).to_bits()));
    let bounded: f32x16<S> = floored.bitcast::<i32x16<S>>().min(24_f32.to_bits().cast_signed()).bitcast();
    let shifted = bounded.mul_add_precise(-LOG2_E, ROUNDER);
    let t = (shifted - ROUNDER).mul_sub_precise(-LN_2, bounded);
    let square = t * t;
    let (even, odd) = (square.mul_add_precise(12.0, 120.0), square + 60.0);
    let (above, below) = (t.mul_add_precise(odd, even), (-t).mul_add_precise(odd, even));
    let sigmoid = below / (below + f32x16::from_bits(above.to_bits() + (shifted.to_bits() << 23)));
    let value = floored * sigmoid;
    (value, value.mul_add_precise(f32x16::splat(simd, 1.0) - sigmoid, sigmoid))
}

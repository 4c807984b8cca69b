//! Loss functions of the error, prediction minus target.

use fearless_simd::{f32x16, prelude::*};
use serde::{Deserialize, Serialize};

/// What a training minimizes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Loss {
    /// The absolute error.
    Mae,
    /// The squared error.
    Mse,
    /// Half the squared error well below this width, and linear well above it.
    PseudoHuber(f32),
}

impl Loss {
    #[inline(always)]
    pub(crate) fn value(self, error: f32) -> f64 {
        let error = f64::from(error);
        match self {
            Self::Mae => error.abs(),
            Self::Mse => error * error,
            Self::PseudoHuber(width) => {
                let scaled = error / f64::from(width);
                error * error / ((1.0 + scaled * scaled).sqrt() + 1.0)
            }
        }
    }

    #[inline(always)]
    pub(crate) fn slope<S: Simd>(self, simd: S, error: f32x16<S>) -> f32x16<S> {
        let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
        match self {
            Self::Mae => error.simd_gt(zero).select(one, zero) - error.simd_lt(zero).select(one, zero),
            Self::Mse => error * 2.0,
            Self::PseudoHuber(width) => error / (one + (error / width) * (error / width)).sqrt(),
        }
    }
}

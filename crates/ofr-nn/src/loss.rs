//! Loss functions of the error, prediction minus target.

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
    pub(crate) fn slope(self, error: f32) -> f32 {
        match self {
            Self::Mae => f32::from(error > 0.0) - f32::from(error < 0.0),
            Self::Mse => 2.0 * error,
            Self::PseudoHuber(width) => error / (1.0 + (error / width) * (error / width)).sqrt(),
        }
    }
}

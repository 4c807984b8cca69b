//! Adam's arithmetic on one vector.

use fearless_simd::{f32x16, prelude::*};

use crate::{Recipe, matrix::Block};

/// Added to every gradient. It is far below any real one, and keeps the moments of a dead unit, and the gradient's
/// square, from decaying into subnormal numbers, which are slow on many CPUs.
const GRADIENT_FLOOR: f32 = 1e-18;

/// The constants of one step. The moments are kept as plain decayed sums; their usual factors are folded in here.
#[derive(Clone, Copy)]
pub struct AdamStep {
    beta1: f32,
    beta2: f32,
    epsilon: f32,
    /// The signed factor from [`Self::direction`] to a change of weight.
    pub rate: f32,
    /// What weight decay leaves of a weight.
    retention: f32,
}

impl AdamStep {
    /// `powers` are the betas to the power of the step's number, and `rate` is the scheduled rate.
    pub fn new(recipe: &Recipe, powers: (f64, f64), rate: f64) -> Self {
        let (beta1, beta2) = recipe.betas;
        let root = (1.0 - beta2).sqrt();
        Self {
            beta1: beta1 as f32,
            beta2: beta2 as f32,
            epsilon: (recipe.epsilon / root) as f32,
            rate: (-rate * (1.0 - powers.1).sqrt() / (1.0 - powers.0) * (1.0 - beta1) / root) as f32,
            retention: (1.0 - rate * recipe.weight_decay) as f32,
        }
    }

    /// Updates the moments and returns their ratio.
    #[inline(always)]
    pub fn direction<S: Simd>(self, simd: S, gradient: f32x16<S>, first: &mut Block, second: &mut Block) -> f32x16<S> {
        let gradient = gradient + GRADIENT_FLOOR;
        let mean = first.load(simd).mul_add_precise(self.beta1, gradient);
        let square = gradient.mul_add_precise(gradient, second.load(simd) * self.beta2);
        first.store(mean);
        second.store(square);
        mean / (square.sqrt() + self.epsilon)
    }

    /// All that a step does where the gradient has long been 0.
    #[inline(always)]
    pub fn rest<S: Simd>(self, simd: S, second: &mut Block) {
        second.store(second.load(simd).mul_add_precise(self.beta2, GRADIENT_FLOOR * GRADIENT_FLOOR));
    }

    #[inline(always)]
    pub fn advance<S: Simd>(self, simd: S, direction: f32x16<S>, weights: &mut Block) {
        weights.store(direction.mul_add_precise(self.rate, weights.load(simd) * self.retention));
    }
}

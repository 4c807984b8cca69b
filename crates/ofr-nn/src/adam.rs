//! Adam: its count of steps, a layer's moments, and its arithmetic on one vector.

use fearless_simd::{f32x16, prelude::*};

use crate::matrix::{Block, Matrix};
use crate::{Init, Recipe};

/// Added to every gradient. It is far below any real one, and keeps the moments of a dead unit, and the gradient's
/// square, from decaying into subnormal numbers, which are slow on many CPUs.
const GRADIENT_FLOOR: f32 = 1e-18;

pub struct Clock<'a> {
    pub recipe: &'a Recipe,
    pub step: AdamStep,
    /// The steps begun.
    pub n_steps: usize,
    /// After this many steps without a gradient a unit's momentum is too small to move an f32 weight, so it rests.
    pub steps_to_rest: usize,
    powers: (f64, f64),
}

impl<'a> Clock<'a> {
    pub fn new(recipe: &'a Recipe) -> Self {
        let fading = recipe.betas.0 / recipe.betas.1.sqrt();
        let rests = recipe.weight_decay == 0.0 && fading < 1.0;
        let steps_to_rest = if rests { (libm::log(1e-9) / libm::log(fading)) as usize + 1 } else { usize::MAX };
        Self { recipe, step: AdamStep::new(recipe, recipe.betas, 0.0), n_steps: 0, steps_to_rest, powers: (1.0, 1.0) }
    }

    /// Begins a step with this share of the recipe's rate.
    #[inline(always)]
    pub fn tick(&mut self, schedule: f64) {
        let decay = |power: f64, beta: f64| if power < 1e-30 { 0.0 } else { power * beta };
        self.powers = (decay(self.powers.0, self.recipe.betas.0), decay(self.powers.1, self.recipe.betas.1));
        self.step = AdamStep::new(self.recipe, self.powers, self.recipe.rate * schedule);
        self.n_steps += 1;
    }
}

/// One layer's, in the shape of its weights.
pub struct Moments {
    pub first: Matrix,
    pub second: Matrix,
    rate_factor: f32,
}

impl Moments {
    pub fn new(recipe: &Recipe, weights: &Matrix, n_inputs: usize) -> Self {
        let rate_factor = match recipe.init {
            Init::Normal(_) => 1.0,
            Init::FanIn { .. } => (n_inputs as f32).sqrt().recip(),
        };
        Self { first: weights.zeros_like(), second: weights.zeros_like(), rate_factor }
    }

    /// `step` at this layer's own rate.
    #[inline(always)]
    pub fn adapt(&self, step: AdamStep) -> AdamStep {
        AdamStep { rate: step.rate * self.rate_factor, ..step }
    }

    #[inline(always)]
    pub fn update_block<S: Simd>(
        &mut self,
        simd: S,
        step: AdamStep,
        gradient: f32x16<S>,
        at: usize,
        weights: &mut Matrix,
    ) {
        let direction = step.direction(simd, gradient, &mut self.first.blocks[at], &mut self.second.blocks[at]);
        step.advance(simd, direction, &mut weights.blocks[at]);
    }
}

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

    /// The same step for gradients that are `growth` times too large, on moments of ones that were `before` times so.
    #[inline(always)]
    pub fn for_grown_gradients(self, recipe: &Recipe, before: f64, growth: f64) -> Self {
        let ((beta1, beta2), ratio) = (recipe.betas, growth / before);
        let (beta1, beta2) = ((beta1 * ratio) as f32, (beta2 * ratio * ratio) as f32);
        Self { beta1, beta2, epsilon: self.epsilon * growth as f32, ..self }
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

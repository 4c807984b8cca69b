//! What the training loop asks of a way to train, and the way that suits every recipe.

use fearless_simd::prelude::*;

use crate::matrix::Matrix;
use crate::optimizer::Optimizer;
use crate::outputs::Outputs;
use crate::pass::Pass;
use crate::{Examples, Loss, Recipe};

/// A workspace and an optimizer for one training.
pub trait Learner<'a> {
    /// Turns layers of units by inputs into the layout that this works on, or back.
    fn lay_out(weights: Vec<Matrix>) -> Vec<Matrix>;
    fn new(recipe: &'a Recipe, weights: &[Matrix]) -> Self;
    /// Runs the network on `rows` of `examples`.
    fn forward<S: Simd>(&mut self, simd: S, weights: &[Matrix], examples: &Examples, rows: &[u32]) -> &Outputs;
    /// Takes a step against the last forward pass's mean loss, with `schedule` times the recipe's rate.
    fn learn<S: Simd>(&mut self, simd: S, weights: &mut [Matrix], loss: Loss, schedule: f64);
    #[cfg(test)]
    fn moments(&self) -> impl Iterator<Item = &Matrix>;
}

/// Multiplies whole tiles, with vectors along the rows of the batch.
pub struct Tiled<'a> {
    pass: Pass,
    optimizer: Optimizer<'a>,
}

impl<'a> Learner<'a> for Tiled<'a> {
    fn lay_out(weights: Vec<Matrix>) -> Vec<Matrix> {
        weights
    }

    fn new(recipe: &'a Recipe, weights: &[Matrix]) -> Self {
        let pass = Pass::new(weights, recipe.activation, recipe.batch_size);
        Self { pass, optimizer: Optimizer::new(recipe, weights) }
    }

    #[inline(always)]
    fn forward<S: Simd>(&mut self, simd: S, weights: &[Matrix], examples: &Examples, rows: &[u32]) -> &Outputs {
        self.pass.forward(simd, weights, examples, rows);
        &self.pass.outputs
    }

    #[inline(always)]
    fn learn<S: Simd>(&mut self, simd: S, weights: &mut [Matrix], loss: Loss, schedule: f64) {
        self.optimizer.begin_step(schedule);
        self.pass.backward(simd, weights, loss, &mut self.optimizer);
    }

    #[cfg(test)]
    fn moments(&self) -> impl Iterator<Item = &Matrix> {
        self.optimizer.moments()
    }
}

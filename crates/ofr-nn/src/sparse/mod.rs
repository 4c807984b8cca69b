//! Trains deep, wide ReLU networks without touching their zeros.
//!
//! In such a network most values of a row are 0, and many units are 0 for good. Hidden layers lie as inputs by units
//! here, so each value that is not 0 meets one row of weights: in the forward pass, in the gradient and in the way back.
//!
//! Units that have long been 0 rest. They trade places with others so as to lie last, where a step leaves them out.
//! Their second moments must still decay, so the gradients grow by that factor instead, which is the same to Adam. Now
//! and then a step over all weights takes the growth out again.

mod activity;
mod backward;
mod forward;

use fearless_simd::{f32x16, prelude::*};

use crate::activation::where_positive;
use crate::adam::{AdamStep, Clock, Moments};
use crate::learner::Learner;
use crate::matrix::{LANES, Matrix, dot};
use crate::outputs::Outputs;
use crate::{Activation, Examples, Loss, Recipe};
use activity::Activity;
use backward::{Backward, Dots};
use forward::Lists;

/// In a network without three layers this wide, finding the zeros costs more than it spares.
const WIDE: usize = 96;
/// The deltas of a larger batch leave the first cache.
const LARGEST_BATCH: usize = 128;
/// How far the gradients grow between two steps over all weights: 127 steps' worth with Keras's betas.
const MOST_GROWTH: f64 = 1.066;

pub struct Sparse<'a> {
    clock: Clock<'a>,
    /// The inputs, then each hidden layer.
    layers: Vec<Activity>,
    moments: Vec<Moments>,
    outputs: Outputs,
    lists: Lists,
    dots: Dots,
    growth: f64,
}

/// Whether the recipe can be trained this way, and gains by it.
pub fn suits(recipe: &Recipe) -> bool {
    let is_plain = recipe.activation == Activation::Relu && !recipe.precondition && recipe.averaging == 0.0;
    is_plain && recipe.batch_size <= LARGEST_BATCH && recipe.hidden.iter().filter(|&&width| width >= WIDE).count() >= 3
}

impl<'a> Learner<'a> for Sparse<'a> {
    fn lay_out(mut weights: Vec<Matrix>) -> Vec<Matrix> {
        for layer in weights.iter_mut().rev().skip(1) {
            *layer = Matrix::from_fn(layer.n_columns, layer.n_rows, |row, column| layer.row(column)[row]);
        }
        weights
    }

    fn new(recipe: &'a Recipe, weights: &[Matrix]) -> Self {
        let sizes = recipe.sizes(weights[0].n_rows - 1);
        Self {
            clock: Clock::new(recipe),
            layers: sizes[..weights.len()].iter().map(|&size| Activity::new(size, recipe.batch_size)).collect(),
            moments: weights.iter().zip(sizes).map(|(weights, size)| Moments::new(recipe, weights, size)).collect(),
            outputs: Outputs::new(recipe.batch_size),
            lists: Lists::default(),
            dots: Dots::default(),
            growth: 1.0,
        }
    }

    #[inline(always)]
    fn forward<S: Simd>(&mut self, simd: S, weights: &[Matrix], examples: &Examples, rows: &[u32]) -> &Outputs {
        self.outputs.n_rows = rows.len();
        let inputs = &mut self.layers[0].by_row;
        examples.gather(rows, inputs.width(), inputs, self.outputs.targets.row_mut(0));
        let (output, hidden) = weights.split_last().expect("a network has an output layer");
        for (layer, weights) in hidden.iter().enumerate() {
            let [inputs, units] = self.layers.get_disjoint_mut([layer, layer + 1]).expect("each layer has values");
            self.lists.forward(simd, &inputs.by_row, rows.len(), weights, &mut units.by_row);
            units.set_constant(simd, 1.0);
        }
        let units = &self.layers[hidden.len()].by_row;
        for (row, value) in self.outputs.values.row_mut(0)[..rows.len()].iter_mut().enumerate() {
            *value = dot(simd, units.row_blocks(row), output.row_blocks(0));
        }
        &self.outputs
    }

    #[inline(always)]
    fn learn<S: Simd>(&mut self, simd: S, weights: &mut [Matrix], loss: Loss, schedule: f64) {
        let before = self.growth;
        self.growth /= self.clock.recipe.betas.1.sqrt();
        let is_whole = self.growth > MOST_GROWTH;
        if is_whole {
            self.growth = 1.0;
        }
        self.clock.tick(schedule);
        let step = self.clock.step.for_grown_gradients(self.clock.recipe, before, self.growth);
        self.outputs.turn_into_slopes(simd, loss, self.growth as f32);
        for layer in &mut self.layers {
            layer.survey(simd, self.outputs.n_rows, self.clock.n_steps);
        }

        let last = weights.len() - 1;
        self.learn_output(simd, self.moments[last].adapt(step), &mut weights[last]);
        for layer in (0..last).rev() {
            let [inputs, units] = self.layers.get_disjoint_mut([layer, layer + 1]).expect("each layer has values");
            units.set_constant(simd, 0.0);
            let (weights, moments) = (&mut weights[layer], &mut self.moments[layer]);
            let n_inputs = if is_whole { inputs.n_units() } else { inputs.n_awake };
            let width = if is_whole { weights.width() } else { units.n_awake.div_ceil(LANES).max(1) };
            let (step, deltas, dots) = (moments.adapt(step), &units.by_row, &mut self.dots);
            Backward { inputs, n_inputs, deltas, width, step, weights, moments, dots }.run(simd);
            if layer > 0 {
                inputs.by_unit.transpose_into(simd, n_inputs, self.outputs.n_rows, &mut inputs.by_row);
            }
        }
        for layer in 1..=last {
            self.move_resting_units_last(layer, weights);
        }
    }

    #[cfg(test)]
    fn moments(&self) -> impl Iterator<Item = &Matrix> {
        self.moments.iter().flat_map(|moments| [&moments.first, &moments.second])
    }
}

impl Sparse<'_> {
    /// Steps the output's `weights`, and replaces the last layer's values by their deltas.
    #[inline(always)]
    fn learn_output<S: Simd>(&mut self, simd: S, step: AdamStep, weights: &mut Matrix) {
        let last = self.layers.len() - 1;
        let (units, errors) = (&mut self.layers[last].by_row, &self.outputs.values.row(0)[..self.outputs.n_rows]);
        for block in 0..weights.width() {
            let (weight, mut gradient) = (weights.blocks[block].load(simd), f32x16::splat(simd, 0.0));
            for (row, &error) in units.blocks.chunks_exact_mut(units.stride).zip(errors) {
                let value = row[block].load(simd);
                gradient = value.mul_add_precise(error, gradient);
                row[block].store(where_positive(value, weight * error));
            }
            self.moments[last].update_block(simd, step, gradient, block, weights);
        }
    }

    /// Reordering a layer's units leaves the network the same function.
    fn move_resting_units_last(&mut self, layer: usize, weights: &mut [Matrix]) {
        let awake_since = self.clock.n_steps.saturating_sub(self.clock.steps_to_rest);
        while let Some((a, b)) = self.layers[layer].swap_resting_unit(awake_since) {
            for layer_of in [layer - 1, layer] {
                let Moments { first, second, .. } = &mut self.moments[layer_of];
                let is_by_row = layer_of == layer && layer + 1 < weights.len();
                for matrix in [&mut weights[layer_of], first, second] {
                    if is_by_row { matrix.swap_rows(a, b) } else { matrix.swap_columns(a, b) }
                }
            }
        }
    }
}

//! The forward and backward passes over one batch, in whole tiles.
//!
//! Weights are units by inputs, with the bias last. ReLU units that are 0 for the whole batch are skipped, which is
//! exact.

use fearless_simd::prelude::*;

use crate::activation::{relu, where_positive};
use crate::gated::{GatedSums, workspace_blocks};
use crate::matrix::{LANES, Matrix};
use crate::optimizer::Update;
use crate::outputs::Outputs;
use crate::product::{BIASED, PLAIN, Product, Sums, TRANSPOSED, inlined};
use crate::units::Units;
use crate::{Activation, Examples, Loss, narrow};

/// The workspace of a training, allocated once.
pub struct Pass {
    activation: Activation,
    /// The inputs, then each hidden layer.
    layers: Vec<Units>,
    pub outputs: Outputs,
    output_gradient: Matrix,
}

impl Pass {
    pub fn new(weights: &[Matrix], activation: Activation, batch_size: usize) -> Self {
        Self {
            activation,
            layers: weights.iter().map(|weights| Units::new(weights.n_columns - 1, batch_size)).collect(),
            outputs: Outputs::new(batch_size),
            output_gradient: weights[weights.len() - 1].zeros_like(),
        }
    }

    /// Runs the network on `rows` of `examples`.
    #[inline(always)]
    pub fn forward<S: Simd>(&mut self, simd: S, weights: &[Matrix], examples: &Examples, rows: &[u32]) {
        self.outputs.n_rows = rows.len();
        let n_blocks = rows.len().div_ceil(LANES);
        let inputs = &mut self.layers[0];
        let width = inputs.by_row.width();
        unrolled_for!(width == 1, examples.gather(rows, width, &mut inputs.by_row, self.outputs.targets.row_mut(0)));
        inputs.by_row.transpose_into(simd, n_blocks * LANES, examples.n_inputs(), &mut inputs.values);

        let last = weights.len() - 1;
        for (layer, weights) in weights[..last].iter().enumerate() {
            let (before, after) = self.layers.split_at_mut(layer + 1);
            let (inputs, units) = (&before[layer], &mut after[0]);
            let (left, right, rows) = (weights.into(), &inputs.values, 0..weights.n_rows);
            if self.activation == Activation::Silu {
                let terms = 0..weights.n_columns - 1;
                Product::<_, _, BIASED> { left, right, rows, terms, n_blocks }.store(simd, &mut units.values);
                units.apply_silu(simd, n_blocks);
                continue;
            }
            if narrow::fits(weights, right) {
                narrow::forward(simd, weights, right, &mut units.values);
            } else {
                let (values, stride) = (&mut units.values.blocks[..], units.values.stride);
                Product::<_, _, BIASED> { left, right, rows, terms: inputs.roll.active(), n_blocks }.for_each(
                    simd,
                    #[inline(always)]
                    move |unit, block, sum| values[unit * stride + block].store(relu(sum)),
                );
            }
            // The last layer's list falls out of the backward pass, so validation never pays for it.
            if layer + 1 < last {
                unrolled_for!(n_blocks == 2, units.list_active(simd, n_blocks));
            }
        }
        let (units, outputs) = (&self.layers[last], &mut self.outputs.values.blocks[..n_blocks]);
        let (stride, weights) = (units.values.stride, weights[last].values());
        unrolled_for!(stride == 2, units.combine(simd, stride, weights, outputs));
    }

    /// Hands `update` each layer's gradient of the last forward pass's mean loss.
    #[inline(always)]
    pub fn backward<S: Simd>(&mut self, simd: S, weights: &mut [Matrix], loss: Loss, update: &mut impl Update) {
        let (n_rows, n_blocks) = (self.outputs.n_rows, self.outputs.n_rows.div_ceil(LANES));
        self.outputs.turn_into_slopes(simd, loss, 1.0);

        let (output, hidden) = weights.split_last_mut().expect("a network has an output layer");
        self.backward_from_output(simd, output);
        let last = hidden.len() - 1;
        for (layer, weights) in hidden.iter_mut().enumerate().rev() {
            if layer > 0 {
                let Units { values, by_row, .. } = &mut self.layers[layer];
                values.transpose_into(simd, values.n_rows, n_blocks * LANES, by_row);
                self.backward_through(simd, layer, weights);
            }
            let (before, after) = self.layers.split_at_mut(layer + 1);
            let (inputs, Units { values: deltas, gates, roll, .. }) = (&before[layer].by_row, &mut after[0]);
            // The gated sums need no deltas, and their tables in that place keep a small network in the first cache.
            // Where the tables do not fit, there are too few units to pay for them.
            let workspace = &mut deltas.blocks[..weights.n_rows * deltas.stride];
            let has_room = workspace.len() >= workspace_blocks(n_blocks, inputs.width());
            if layer == last && self.activation == Activation::Relu && has_room {
                let errors = &self.outputs.values.blocks[..n_blocks];
                let sums = GatedSums { units: roll.active(), factors: output.row(0), gates, errors, inputs, workspace };
                update.hidden(simd, layer, sums, roll.idle(), weights);
            } else {
                let (rows, terms, n_blocks) = (roll.active(), 0..n_rows, weights.width());
                let sums = Product::<_, _, PLAIN> { left: (&*deltas).into(), right: inputs, rows, terms, n_blocks };
                update.hidden(simd, layer, sums, roll.idle(), weights);
            }
        }
        update.output(simd, &self.output_gradient, output);
    }

    /// After a forward pass, the output's derivative by each input, as inputs by batch rows.
    #[inline(always)]
    pub fn input_gradients<S: Simd>(&mut self, simd: S, weights: &[Matrix]) -> &Matrix {
        self.outputs.values.row_mut(0).fill(1.0);
        self.backward_from_output(simd, &weights[weights.len() - 1]);
        for layer in (0..weights.len() - 1).rev() {
            self.backward_through(simd, layer, &weights[layer]);
        }
        &self.layers[0].values
    }

    #[inline(always)]
    fn backward_from_output<S: Simd>(&mut self, simd: S, weights: &Matrix) {
        let n_blocks = self.outputs.n_rows.div_ceil(LANES);
        let last = self.layers.len() - 1;
        let (units, weights, gradient) =
            (&mut self.layers[last], weights.row(0), self.output_gradient.row_blocks_mut(0));
        let errors = &self.outputs.values.blocks;
        match self.activation {
            Activation::Relu => {
                unrolled_for!(n_blocks == 2, units.sweep_back::<S, true>(simd, &errors[..n_blocks], weights, gradient));
            }
            Activation::Silu => units.sweep_back::<S, false>(simd, &errors[..n_blocks], weights, gradient),
        }
    }

    /// Carries the deltas of `layer`'s units back to its inputs.
    #[inline(always)]
    fn backward_through<S: Simd>(&mut self, simd: S, layer: usize, weights: &Matrix) {
        let (before, after) = self.layers.split_at_mut(layer + 1);
        let (Units { values, slopes, roll, .. }, units) = (&mut before[layer], &after[0]);
        let (left, right, n_blocks) = (weights.into(), &units.values, self.outputs.n_rows.div_ceil(LANES));
        let (stride, values) = (values.stride, &mut values.blocks[..slopes.blocks.len()]);
        if self.activation == Activation::Relu {
            let store = inlined(
                #[inline(always)]
                move |unit, block, sum| {
                    let value = &mut values[unit * stride + block];
                    value.store(if layer == 0 { sum } else { where_positive(value.load(simd), sum) });
                },
            );
            let terms = units.roll.active();
            let all = Product::<_, _, TRANSPOSED> { left, right, rows: 0..slopes.n_rows, terms, n_blocks };
            if all.is_narrow() {
                all.for_each_narrow(simd, store);
            } else {
                Product::<_, _, TRANSPOSED> { left, right, rows: roll.active(), terms, n_blocks }.for_each(simd, store);
            }
        } else {
            // The inputs' slopes stay 1.
            let (rows, terms, slopes) = (0..slopes.n_rows, 0..weights.n_rows, &slopes.blocks[..]);
            Product::<_, _, TRANSPOSED> { left, right, rows, terms, n_blocks }.for_each(
                simd,
                #[inline(always)]
                move |unit, block, sum| {
                    let at = unit * stride + block;
                    values[at].store(sum * slopes[at].load(simd));
                },
            );
        }
    }
}

//! The forward and backward passes over one batch.
//!
//! A layer's values are a matrix of units by batch rows, with one more unit that is always 1 and carries the next
//! layer's biases. Weights are units by inputs. ReLU units that are 0 for the whole batch are skipped, which is exact.

use fearless_simd::{f32x16, prelude::*};

use crate::activation::{relu, silu, where_positive};
use crate::matrix::{Block, LANES, Matrix, dot};
use crate::optimizer::{Gradient, Update};
use crate::product::Product;
use crate::{Activation, Examples, Loss};

/// Compiles `$body` a second time for the commonest `$count`, whose loop then unrolls. Around the thesis's small
/// network, the loops' own overhead would otherwise take a tenth of a step.
macro_rules! unrolled_for {
    ($count:ident == $common:literal, $body:expr) => {
        if $count == $common {
            let $count = $common;
            $body
        } else {
            $body
        }
    };
}

/// The workspace of a training, allocated once.
pub struct Pass {
    activation: Activation,
    /// The inputs, then each hidden layer.
    layers: Vec<Units>,
    outputs: Matrix,
    output_gradient: Matrix,
    targets: Vec<f32>,
}

struct Units {
    values: Matrix,
    /// `values` as batch rows by units, for the next layer's weight gradient.
    by_row: Matrix,
    /// The activation's slope, where `values` does not tell it.
    slopes: Matrix,
    /// The loss's gradient before the activation.
    deltas: Matrix,
    /// The first `n_active` entries are the units that are not 0 throughout the batch; the constant unit is next.
    listed: Vec<u32>,
    n_active: usize,
    /// Begins with the other units.
    idle: Vec<u32>,
}

impl Pass {
    pub fn new(weights: &[Matrix], activation: Activation, batch_size: usize) -> Self {
        let units = |weights: &Matrix| {
            let n_units = weights.n_columns - 1;
            Units {
                values: Matrix::from_fn(n_units + 1, batch_size, |unit, _| f32::from(unit == n_units)),
                by_row: Matrix::zeros(batch_size, n_units + 1),
                slopes: Matrix::zeros(n_units, batch_size),
                deltas: Matrix::zeros(n_units, batch_size),
                listed: (0..=n_units as u32).collect(),
                n_active: n_units,
                idle: vec![0; n_units],
            }
        };
        Self {
            activation,
            layers: weights.iter().map(units).collect(),
            outputs: Matrix::zeros(1, batch_size),
            output_gradient: weights[weights.len() - 1].zeros_like(),
            targets: Vec::with_capacity(batch_size),
        }
    }

    /// Runs the network on `rows` of `examples`.
    #[inline(always)]
    pub fn forward<S: Simd>(&mut self, simd: S, weights: &[Matrix], examples: &Examples, rows: &[u32]) {
        let inputs = &mut self.layers[0];
        let width = inputs.by_row.width();
        unrolled_for!(width == 1, examples.gather(rows, width, &mut inputs.by_row));
        self.targets.clear();
        self.targets.extend(rows.iter().map(|&row| examples.targets[row as usize]));
        inputs.by_row.transpose_into(simd, rows.len(), examples.n_inputs(), &mut inputs.values);

        let n_blocks = rows.len().div_ceil(LANES);
        for (layer, weights) in weights.iter().enumerate() {
            let (before, after) = self.layers.split_at_mut(layer + 1);
            let Units { values, listed, n_active, .. } = &before[layer];
            let terms = &listed[..=*n_active];
            let sums =
                Product::<_, _, false> { left: weights, right: values, rows: 0..weights.n_rows, terms, n_blocks };
            let Some(units) = after.first_mut() else { return sums.store(simd, &mut self.outputs) };
            let stride = units.values.stride;
            let (values, slopes) = (&mut units.values.blocks[..], &mut units.slopes.blocks[..]);
            match self.activation {
                Activation::Relu => {
                    sums.for_each(
                        simd,
                        #[inline(always)]
                        move |unit, block, sum| values[unit * stride + block].store(relu(sum)),
                    );
                    unrolled_for!(n_blocks == 2, units.list_active(simd, n_blocks));
                }
                Activation::Silu => {
                    // A pass of its own: the exponential needs more registers than a tile leaves.
                    sums.store(simd, &mut units.values);
                    let rows = units.values.blocks.chunks_exact_mut(stride).zip(slopes.chunks_exact_mut(stride));
                    for (values, slopes) in rows {
                        for (block, slope_block) in values[..n_blocks].iter_mut().zip(slopes) {
                            let (value, slope) = silu(simd, block.load(simd));
                            block.store(value);
                            slope_block.store(slope);
                        }
                    }
                }
            }
        }
    }

    /// The summed loss of the last forward pass.
    #[inline(always)]
    pub fn loss(&self, loss: Loss) -> f64 {
        self.outputs.row(0).iter().zip(&self.targets).map(|(output, target)| loss.value(output - target)).sum()
    }

    /// Hands `update` each layer's gradient of the last forward pass's mean loss.
    #[inline(always)]
    pub fn backward<S: Simd>(&mut self, simd: S, weights: &mut [Matrix], loss: Loss, update: &mut impl Update) {
        let n_rows = self.targets.len();
        let share = (n_rows as f32).recip();
        let (errors, padding) = bytemuck::cast_slice_mut::<_, f32>(&mut self.outputs.blocks).split_at_mut(n_rows);
        for (error, target) in errors.iter_mut().zip(&self.targets) {
            *error = loss.slope(*error - target) * share;
        }
        padding.fill(0.0);

        let last = weights.len() - 1;
        self.backward_from_output(simd, &weights[last]);
        update.output(simd, &self.output_gradient, &mut weights[last]);
        for layer in (0..last).rev() {
            let weights = &mut weights[layer];
            if layer > 0 {
                self.backward_through(simd, layer, weights);
                let Units { values, by_row, .. } = &mut self.layers[layer];
                values.transpose_into(simd, values.n_rows, n_rows, by_row);
            }
            let (inputs, units) = (&self.layers[layer], &self.layers[layer + 1]);
            let active = Product {
                left: &units.deltas,
                right: &inputs.by_row,
                rows: &units.listed[..units.n_active],
                terms: 0..n_rows,
                n_blocks: weights.width(),
            };
            let idle = &units.idle[..weights.n_rows - units.n_active];
            update.hidden(simd, layer, &Gradient { active, idle }, weights);
        }
    }

    /// After a forward pass, the output's derivative by each input, as inputs by batch rows.
    #[inline(always)]
    pub fn input_gradients<S: Simd>(&mut self, simd: S, weights: &[Matrix]) -> &Matrix {
        self.outputs.row_mut(0).fill(1.0);
        self.backward_from_output(simd, &weights[weights.len() - 1]);
        for layer in (0..weights.len() - 1).rev() {
            self.backward_through(simd, layer, &weights[layer]);
        }
        &self.layers[0].deltas
    }

    /// With one output both gradients are too thin for tiles, and one sweep over the last hidden layer gives them.
    #[inline(always)]
    fn backward_from_output<S: Simd>(&mut self, simd: S, weights: &Matrix) {
        let n_blocks = self.targets.len().div_ceil(LANES);
        let last = self.layers.len() - 1;
        let (units, weights, gradient) = (&mut self.layers[last], weights.row(0), self.output_gradient.row_mut(0));
        let errors = &self.outputs.blocks;
        match self.activation {
            Activation::Relu => {
                unrolled_for!(n_blocks == 2, units.sweep::<S, true>(simd, &errors[..n_blocks], weights, gradient));
            }
            Activation::Silu => units.sweep::<S, false>(simd, &errors[..n_blocks], weights, gradient),
        }
        gradient[gradient.len() - 1] = dot(simd, &errors[..n_blocks], units.values.row_blocks(units.deltas.n_rows));
    }

    /// Carries the deltas of `layer`'s units back to its inputs.
    #[inline(always)]
    fn backward_through<S: Simd>(&mut self, simd: S, layer: usize, weights: &Matrix) {
        let (before, after) = self.layers.split_at_mut(layer + 1);
        let (Units { values, slopes, deltas, listed, n_active, .. }, units) = (&mut before[layer], &after[0]);
        let sums = Product::<_, _, true> {
            left: weights,
            right: &units.deltas,
            rows: &listed[..*n_active],
            terms: &units.listed[..units.n_active],
            n_blocks: self.targets.len().div_ceil(LANES),
        };
        let (is_input, is_relu, stride) = (layer == 0, self.activation == Activation::Relu, deltas.stride);
        let gates = &if is_relu { values } else { slopes }.blocks[..deltas.blocks.len()];
        let deltas = &mut deltas.blocks[..];
        sums.for_each(
            simd,
            #[inline(always)]
            move |unit, block, sum| {
                let at = unit * stride + block;
                let gate = gates[at].load(simd);
                deltas[at].store(match (is_input, is_relu) {
                    (true, _) => sum,
                    (_, true) => where_positive(gate, sum),
                    _ => sum * gate,
                });
            },
        );
    }
}

impl Units {
    #[inline(always)]
    fn list_active<S: Simd>(&mut self, simd: S, n_blocks: usize) {
        let (stride, n_units) = (self.values.stride, self.idle.len());
        let (mut n_active, mut n_idle) = (0, 0);
        // Through a word of flags: a branch for each unit would be unpredictable.
        for (word, rows) in self.values.blocks[..n_units * stride].chunks(64 * stride).enumerate() {
            let (mut active, mut present) = (0_u64, 0_u64);
            for row in rows.chunks_exact(stride).rev() {
                let mut sum = row[0].load(simd);
                for block in &row[1..n_blocks] {
                    sum += block.load(simd);
                }
                let (low, high) = sum.split();
                active = 2 * active + u64::from((low + high).simd_gt(0.0).any_true());
                present = 2 * present + 1;
            }
            n_active += list_bits(active, 64 * word as u32, &mut self.listed[n_active..]);
            n_idle += list_bits(present & !active, 64 * word as u32, &mut self.idle[n_idle..]);
        }
        self.listed[n_active] = n_units as u32;
        self.n_active = n_active;
    }

    /// From the output's `errors`: these units' deltas, and the `gradient` of the output's `weights`.
    #[inline(always)]
    fn sweep<S: Simd, const RELU: bool>(&mut self, simd: S, errors: &[Block], weights: &[f32], gradient: &mut [f32]) {
        let (stride, n_blocks) = (self.values.stride, errors.len());
        let rows = self.values.blocks.chunks_exact(stride).zip(self.slopes.blocks.chunks_exact(stride));
        let rows = rows.zip(self.deltas.blocks.chunks_exact_mut(stride)).zip(weights.iter().zip(gradient));
        for (((values, slopes), deltas), (&weight, gradient)) in rows {
            let (values, slopes, deltas) = (&values[..n_blocks], &slopes[..n_blocks], &mut deltas[..n_blocks]);
            let mut sum = f32x16::splat(simd, 0.0);
            for block in 0..n_blocks {
                let (value, error) = (values[block].load(simd), errors[block].load(simd));
                sum = value.mul_add_precise(error, sum);
                let delta = error * weight;
                deltas[block].store(if RELU { where_positive(value, delta) } else { delta * slopes[block].load(simd) });
            }
            *gradient = sum.reduce_sum();
        }
    }
}

/// Writes `first` plus the position of each set bit to `out`, and returns how many there were.
#[inline(always)]
fn list_bits(mut bits: u64, first: u32, out: &mut [u32]) -> usize {
    let count = bits.count_ones() as usize;
    for slot in &mut out[..count] {
        *slot = first + bits.trailing_zeros();
        bits &= bits - 1;
    }
    count
}

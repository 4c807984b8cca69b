//! Turns each layer's gradient into a change of its weights.

use std::ops::Range;

use fearless_simd::{f32x16, prelude::*};

use crate::Recipe;
use crate::adam::{Clock, Moments};
use crate::matrix::Matrix;
use crate::product::Sums;
use crate::soap::Soap;

/// Takes the gradients of a backward pass: the hidden layers' from the last to the first, then the output's.
pub trait Update {
    /// `active` gives the rows of the units that were active in the batch; the gradient of the `idle` ones is 0.
    fn hidden<S: Simd>(&mut self, simd: S, layer: usize, active: impl Sums, idle: &[u32], weights: &mut Matrix);
    fn output<S: Simd>(&mut self, simd: S, gradient: &Matrix, weights: &mut Matrix);
}

pub struct Optimizer<'a> {
    clock: Clock<'a>,
    layers: Vec<LayerState>,
}

struct LayerState {
    moments: Moments,
    /// For each unit, its latest run of steps without a gradient.
    idle_spells: Vec<Range<usize>>,
    soap: Option<Soap>,
}

impl<'a> Optimizer<'a> {
    pub fn new(recipe: &'a Recipe, weights: &[Matrix]) -> Self {
        let state = |weights: &Matrix| LayerState {
            moments: Moments::new(recipe, weights, weights.n_columns - 1),
            idle_spells: vec![0..0; weights.n_rows],
            soap: recipe.precondition.then(|| Soap::new(weights)),
        };
        Self { clock: Clock::new(recipe), layers: weights.iter().map(state).collect() }
    }

    /// Begins a step with this share of the recipe's rate.
    #[inline(always)]
    pub fn begin_step(&mut self, schedule: f64) {
        self.clock.tick(schedule);
    }

    #[cfg(test)]
    pub fn moments(&self) -> impl Iterator<Item = &Matrix> {
        let covariances = self.layers.iter().flat_map(|state| &state.soap).flat_map(Soap::covariances);
        self.layers.iter().flat_map(|state| [&state.moments.first, &state.moments.second]).chain(covariances)
    }
}

impl Update for Optimizer<'_> {
    #[inline(always)]
    fn hidden<S: Simd>(&mut self, simd: S, layer: usize, active: impl Sums, idle: &[u32], weights: &mut Matrix) {
        let LayerState { moments, idle_spells, soap } = &mut self.layers[layer];
        let (step, number) = (moments.adapt(self.clock.step), self.clock.n_steps);
        if let Some(soap) = soap {
            active.store(simd, &mut soap.gradient);
            idle.iter().for_each(|&unit| soap.gradient.row_mut(unit as usize).fill(0.0));
            return soap.update(simd, step, number, [&mut moments.first, &mut moments.second], weights);
        }
        for &unit in idle {
            let spell = &mut idle_spells[unit as usize];
            *spell = if spell.end == number { spell.start } else { number }..number + 1;
            if spell.len() > self.clock.steps_to_rest {
                moments.second.row_blocks_mut(unit as usize).iter_mut().for_each(|second| step.rest(simd, second));
            } else {
                for block in 0..weights.width() {
                    let at = unit as usize * weights.stride + block;
                    moments.update_block(simd, step, f32x16::splat(simd, 0.0), at, weights);
                }
            }
        }
        let (stride, weights) = (weights.stride, &mut weights.blocks[..]);
        let (first, second) = (&mut moments.first.blocks[..], &mut moments.second.blocks[..]);
        active.for_each(
            simd,
            #[inline(always)]
            move |unit, block, gradient| {
                let at = unit * stride + block;
                // One check for all three, which spares two registers.
                assert!(at < weights.len().min(first.len()).min(second.len()));
                step.advance(simd, step.direction(simd, gradient, &mut first[at], &mut second[at]), &mut weights[at]);
            },
        );
    }

    #[inline(always)]
    fn output<S: Simd>(&mut self, simd: S, gradient: &Matrix, weights: &mut Matrix) {
        let LayerState { moments, soap, .. } = self.layers.last_mut().expect("a network has an output layer");
        let step = moments.adapt(self.clock.step);
        if let Some(soap) = soap {
            soap.gradient.row_blocks_mut(0).copy_from_slice(gradient.row_blocks(0));
            return soap.update(simd, step, self.clock.n_steps, [&mut moments.first, &mut moments.second], weights);
        }
        for at in 0..weights.width() {
            moments.update_block(simd, step, gradient.blocks[at].load(simd), at, weights);
        }
    }
}

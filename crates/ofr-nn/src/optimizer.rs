//! Turns each layer's gradient into a change of its weights.

use std::ops::Range;

use fearless_simd::{f32x16, prelude::*};

use crate::adam::AdamStep;
use crate::matrix::Matrix;
use crate::product::Sums;
use crate::soap::Soap;
use crate::{Init, Recipe};

/// Takes the gradients of a backward pass: the hidden layers' from the last to the first, then the output's.
pub trait Update {
    /// `active` gives the rows of the units that were active in the batch; the gradient of the `idle` ones is 0.
    fn hidden<S: Simd>(&mut self, simd: S, layer: usize, active: impl Sums, idle: &[u32], weights: &mut Matrix);
    fn output<S: Simd>(&mut self, simd: S, gradient: &Matrix, weights: &mut Matrix);
}

pub struct Optimizer<'a> {
    recipe: &'a Recipe,
    layers: Vec<LayerState>,
    powers: (f64, f64),
    step: AdamStep,
    n_steps_taken: usize,
    /// After this many steps without a gradient a unit's momentum is too small to move an f32 weight, so it rests.
    steps_to_rest: usize,
}

struct LayerState {
    first: Matrix,
    second: Matrix,
    rate_factor: f32,
    /// For each unit, its latest run of steps without a gradient.
    idle_spells: Vec<Range<usize>>,
    soap: Option<Soap>,
}

impl<'a> Optimizer<'a> {
    pub fn new(recipe: &'a Recipe, weights: &[Matrix]) -> Self {
        let state = |weights: &Matrix| LayerState {
            first: weights.zeros_like(),
            second: weights.zeros_like(),
            rate_factor: match recipe.init {
                Init::Normal(_) => 1.0,
                Init::FanIn { .. } => ((weights.n_columns - 1) as f32).sqrt().recip(),
            },
            idle_spells: vec![0..0; weights.n_rows],
            soap: recipe.precondition.then(|| Soap::new(weights)),
        };
        let (beta1, beta2) = recipe.betas;
        let fading = beta1 / beta2.sqrt();
        let rests = recipe.weight_decay == 0.0 && fading < 1.0;
        Self {
            recipe,
            layers: weights.iter().map(state).collect(),
            powers: (1.0, 1.0),
            step: AdamStep::new(recipe, recipe.betas, 0.0),
            n_steps_taken: 0,
            steps_to_rest: if rests { (libm::log(1e-9) / libm::log(fading)) as usize + 1 } else { usize::MAX },
        }
    }

    /// Begins a step with this share of the recipe's rate.
    #[inline(always)]
    pub fn begin_step(&mut self, schedule: f64) {
        let decay = |power: f64, beta: f64| if power < 1e-30 { 0.0 } else { power * beta };
        self.powers = (decay(self.powers.0, self.recipe.betas.0), decay(self.powers.1, self.recipe.betas.1));
        self.step = AdamStep::new(self.recipe, self.powers, self.recipe.rate * schedule);
        self.n_steps_taken += 1;
    }

    #[cfg(test)]
    pub fn moments(&self) -> impl Iterator<Item = &Matrix> {
        let covariances = self.layers.iter().flat_map(|state| &state.soap).flat_map(Soap::covariances);
        self.layers.iter().flat_map(|state| [&state.first, &state.second]).chain(covariances)
    }

    #[inline(always)]
    fn step_of(&self, layer: usize) -> AdamStep {
        let mut step = self.step;
        step.rate *= self.layers[layer].rate_factor;
        step
    }
}

impl Update for Optimizer<'_> {
    #[inline(always)]
    fn hidden<S: Simd>(&mut self, simd: S, layer: usize, active: impl Sums, idle: &[u32], weights: &mut Matrix) {
        let step = self.step_of(layer);
        let state = &mut self.layers[layer];
        if let Some(soap) = &mut state.soap {
            active.store(simd, &mut soap.gradient);
            idle.iter().for_each(|&unit| soap.gradient.row_mut(unit as usize).fill(0.0));
            return soap.update(simd, step, self.n_steps_taken, [&mut state.first, &mut state.second], weights);
        }
        for &unit in idle {
            let spell = &mut state.idle_spells[unit as usize];
            *spell =
                if spell.end == self.n_steps_taken { spell.start } else { self.n_steps_taken }..self.n_steps_taken + 1;
            if spell.len() > self.steps_to_rest {
                state.second.row_blocks_mut(unit as usize).iter_mut().for_each(|second| step.rest(simd, second));
            } else {
                for block in 0..weights.width() {
                    let at = unit as usize * weights.stride + block;
                    state.update_block(simd, step, f32x16::splat(simd, 0.0), at, weights);
                }
            }
        }
        let (stride, weights) = (weights.stride, &mut weights.blocks[..]);
        let (first, second) = (&mut state.first.blocks[..], &mut state.second.blocks[..]);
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
        let layer = self.layers.len() - 1;
        let step = self.step_of(layer);
        let state = &mut self.layers[layer];
        if let Some(soap) = &mut state.soap {
            soap.gradient.row_blocks_mut(0).copy_from_slice(gradient.row_blocks(0));
            return soap.update(simd, step, self.n_steps_taken, [&mut state.first, &mut state.second], weights);
        }
        for at in 0..weights.width() {
            state.update_block(simd, step, gradient.blocks[at].load(simd), at, weights);
        }
    }
}

impl LayerState {
    #[inline(always)]
    fn update_block<S: Simd>(&mut self, simd: S, step: AdamStep, gradient: f32x16<S>, at: usize, weights: &mut Matrix) {
        let direction = step.direction(simd, gradient, &mut self.first.blocks[at], &mut self.second.blocks[at]);
        step.advance(simd, direction, &mut weights.blocks[at]);
    }
}

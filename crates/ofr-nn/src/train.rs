//! The training loop.

use std::cell::Cell;

use fearless_simd::{Level, dispatch, prelude::*};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, StandardNormal};

use crate::learner::{Learner, Tiled};
use crate::level::level;
use crate::matrix::Matrix;
use crate::sparse::{self, Sparse};
use crate::stopping::EarlyStopping;
use crate::{Error, Examples, Init, Keep, Loss, Mlp, Recipe};

const STEPS_PER_STOP_TEST: usize = 8;
/// A training has diverged once its error is this many times its first one, plus the largest target, plus 1. Adam's
/// steps are bounded, so a rate that is far too high need not overflow.
const DIVERGED_GROWTH: f64 = 1e4;

/// One training of one network, on the calling thread.
pub struct Training<'a> {
    recipe: &'a Recipe,
    examples: &'a Examples,
    validation: Option<&'a Examples>,
    seed: u64,
    last_step: usize,
    should_stop: &'a dyn Fn() -> bool,
    pub(crate) level: Level,
    epochs: Cell<f64>,
}

/// The outcome of a [`Training`].
#[derive(Clone, Debug, PartialEq)]
pub struct Trained {
    /// The network with the weights that the recipe keeps.
    pub network: Mlp,
    /// Passes made over the rows.
    pub epochs: f64,
    /// The step after which those weights were taken.
    pub kept_step: usize,
    /// Whether the caller's stop test cut the training short.
    pub was_stopped: bool,
}

impl<'a> Training<'a> {
    /// A training with seed 0 and no validation rows.
    pub fn new(recipe: &'a Recipe, examples: &'a Examples) -> Self {
        let (last_step, level) = (usize::MAX, level());
        Self {
            recipe,
            examples,
            validation: None,
            seed: 0,
            last_step,
            should_stop: &|| false,
            level,
            epochs: Cell::new(0.0),
        }
    }

    /// Rows for early stopping and for choosing the weights to keep.
    pub fn validation(self, examples: &'a Examples) -> Self {
        Self { validation: Some(examples), ..self }
    }

    /// The seed of the first weights and of the shuffles.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Ends after this step without changing the schedule, to repeat an early stop where there are no validation rows.
    pub fn last_step(self, last_step: usize) -> Self {
        Self { last_step, ..self }
    }

    /// Asks `should_stop` every few steps, and ends with the weights so far once it says so.
    pub fn stop_when(self, should_stop: &'a dyn Fn() -> bool) -> Self {
        Self { should_stop, ..self }
    }

    /// Trains.
    pub fn run(&self) -> Result<Trained, Error> {
        self.recipe.validate(self.examples.n_inputs())?;
        for examples in [Some(self.examples), self.validation].into_iter().flatten() {
            if examples.n_rows() == 0 || examples.n_inputs() == 0 {
                return Err(Error::Shape("examples need at least one row and one input"));
            }
            if examples.n_inputs() != self.examples.n_inputs() {
                return Err(Error::Shape("the validation rows have another number of inputs than the training rows"));
            }
        }
        if sparse::suits(self.recipe) { self.run_by::<Sparse>() } else { self.run_by::<Tiled>() }
    }

    /// The passes over the rows that [`Self::run`] made, also if it diverged.
    pub fn epochs(&self) -> f64 {
        self.epochs.get()
    }

    pub(crate) fn run_by<L: Learner<'a>>(&self) -> Result<Trained, Error> {
        dispatch!(self.level, simd => self.run_with::<L, _>(simd))
    }

    #[inline(always)]
    fn run_with<L: Learner<'a>, S: Simd>(&self, simd: S) -> Result<Trained, Error> {
        let Self { recipe, examples, .. } = *self;
        let mut rng = ChaCha8Rng::seed_from_u64(self.seed);
        let mut weights = L::lay_out(initial_weights(recipe, examples.n_inputs(), &mut rng));
        let mut average = (recipe.averaging > 0.0).then(|| weights.clone());
        let mut best = (recipe.keep == Keep::Best && self.validation.is_some()).then(|| (weights.clone(), 0));
        let mut learner = L::new(recipe, &weights);
        let mut stopping = EarlyStopping::new(recipe.patience);
        let mut order: Vec<u32> = (0..examples.n_rows() as u32).collect();
        let validation_rows: Vec<u32> = (0..self.validation.map_or(0, Examples::n_rows) as u32).collect();
        let steps_per_epoch = order.len().div_ceil(recipe.batch_size);
        let (n_steps, steps_per_check) = recipe.length.in_steps(steps_per_epoch);
        let last_step = n_steps.min(self.last_step);
        let heeds_checks = best.is_some() || recipe.patience.is_some();

        let mut step = 0;
        let mut was_stopped;
        let mut error_scale = f64::from(examples.largest_target()) + 1.0;
        'training: loop {
            shuffle(&mut order, &mut rng);
            for batch in order.chunks(recipe.batch_size) {
                step += 1;
                was_stopped = step % STEPS_PER_STOP_TEST == 0 && (self.should_stop)();
                let is_last = step >= last_step || was_stopped;
                let outputs = learner.forward(simd, &weights, examples, batch);
                let is_check = step % steps_per_check == 0 || is_last;
                if step == 1 || is_check {
                    self.epochs.set(step as f64 / steps_per_epoch as f64);
                    let error = outputs.summed(Loss::Mae) / batch.len() as f64;
                    error_scale += if step == 1 { error } else { 0.0 };
                    if !error.is_finite() || error > DIVERGED_GROWTH * error_scale {
                        return Err(Error::Diverged);
                    }
                }
                learner.learn(simd, &mut weights, recipe.loss, recipe.schedule.factor(step, n_steps));
                if let Some(average) = &mut average {
                    blend(simd, average, &weights, (1.0 / (1.0 + recipe.averaging * (step - 1) as f64)) as f32);
                }
                if let Some(validation) = self.validation.filter(|_| is_check && (heeds_checks || is_last)) {
                    let current = average.as_ref().unwrap_or(&weights);
                    let mut loss = 0.0;
                    for rows in validation_rows.chunks(recipe.batch_size) {
                        loss += learner.forward(simd, current, validation, rows).summed(recipe.validation_loss);
                    }
                    if !loss.is_finite() {
                        return Err(Error::Diverged);
                    }
                    if let (true, Some((kept, kept_step))) = (stopping.improves(loss), &mut best) {
                        kept.iter_mut().zip(current).for_each(|(to, from)| to.blocks.copy_from_slice(&from.blocks));
                        *kept_step = step;
                    }
                }
                if is_last || stopping.is_exhausted() {
                    break 'training;
                }
            }
        }
        let (kept, kept_step) = best.unwrap_or((average.unwrap_or(weights), step));
        let network = Mlp::from_unit_rows(&L::lay_out(kept), recipe.activation).ok_or(Error::Diverged)?;
        Ok(Trained { network, epochs: step as f64 / steps_per_epoch as f64, kept_step, was_stopped })
    }
}

/// Each layer as units by inputs, with the bias last in a row.
pub(crate) fn initial_weights(recipe: &Recipe, n_inputs: usize, rng: &mut ChaCha8Rng) -> Vec<Matrix> {
    let sizes = recipe.sizes(n_inputs);
    let layer = |(layer, pair): (usize, &[usize])| {
        let (n_inputs, n_units) = (pair[0], pair[1]);
        let (weight, bias) = match recipe.init {
            Init::Normal(deviation) => (deviation, 0.0),
            Init::FanIn { .. } if layer + 2 == sizes.len() => (0.0, 0.0),
            Init::FanIn { weights, biases } => (weights / (n_inputs as f64).sqrt(), biases),
        };
        Matrix::from_fn(n_units, n_inputs + 1, |_, input| {
            // Drawn in f64: the last bit of the platform's `exp` and `ln` is then lost in the narrowing.
            let normal: f64 = StandardNormal.sample(rng);
            (normal * if input < n_inputs { weight } else { bias }) as f32
        })
    };
    sizes.windows(2).enumerate().map(layer).collect()
}

/// Fisher-Yates without a division, which takes half the time of `rand`'s. A place is favoured by `len` in 2^32 at most.
fn shuffle(order: &mut [u32], rng: &mut ChaCha8Rng) {
    let mut draws = [[0; 4]; 64];
    for start in (0..order.len()).step_by(draws.len()) {
        rng.fill_bytes(draws.as_flattened_mut());
        for (place, draw) in (start..order.len()).zip(&draws) {
            order.swap(place, ((u64::from(u32::from_le_bytes(*draw)) * (place as u64 + 1)) >> 32) as usize);
        }
    }
}

/// Moves `average` toward `weights` by `share` of the gap.
#[inline(always)]
fn blend<S: Simd>(simd: S, average: &mut [Matrix], weights: &[Matrix], share: f32) {
    for (average, weights) in average.iter_mut().zip(weights) {
        for (mean, new) in average.blocks.iter_mut().zip(&weights.blocks[..weights.n_rows * weights.stride]) {
            mean.store((new.load(simd) - mean.load(simd)).mul_add_precise(share, mean.load(simd)));
        }
    }
}

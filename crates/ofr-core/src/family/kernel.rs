//! Kernels as members: a population of Gaussian processes, in a form that holds no training rows.

use ofr_data::Split;
use serde::{Deserialize, Serialize};

use crate::kernel::{Breeding, Population};
use crate::outcome::Outcome;
use crate::problem::Problem;
use crate::seed::sample;

/// A task copies at most this many cells of the table.
const MAX_CELLS: usize = 8 << 20;

/// The training of a population of Gaussian processes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KernelTask {
    /// The genes. Without them it breeds its own.
    pub population: Option<Population>,
    /// Whether the multipliers may differ.
    pub rescale: bool,
    /// The work of breeding and of the saved form, where 1 is the default.
    pub effort: f64,
    /// Whether it makes the saved form. Otherwise it only predicts the validation rows.
    pub saves: bool,
    /// Its position in [`Problem::splits`].
    pub split: usize,
    /// The seed of every draw.
    pub seed: u64,
}

impl KernelTask {
    pub(super) fn work(&self, problem: &Problem) -> f64 {
        let n_rows = problem.splits[self.split].train.len();
        // It only orders the tasks, so each of the three steps may count alike.
        let n_steps = 1 + u8::from(self.population.is_none()) + u8::from(self.saves);
        f64::from(n_steps) * self.breeding().work(n_rows, problem.n_levels()) / 2.0
    }

    fn breeding(&self) -> Breeding {
        Breeding { effort: self.effort, rescale: self.rescale, seed: self.seed }
    }

    pub(super) fn run(&self, problem: &Problem, should_stop: &dyn Fn() -> bool) -> Outcome {
        let (Split { train, test: validation }, n_levels) = (&problem.splits[self.split], problem.n_levels());
        let rows = sample(train, MAX_CELLS / n_levels.len(), self.seed);
        let (inputs, targets) = (problem.inputs_of(&rows), problem.targets_of(&rows));
        let population = match &self.population {
            Some(population) => population.clone(),
            None => Population::breed(inputs.view(), n_levels, &targets, &self.breeding(), should_stop),
        };
        let bred = self.population.is_none().then(|| population.clone());
        if !self.saves && validation.is_empty() {
            return Outcome { population: bred, was_cut: should_stop(), ..Outcome::default() };
        }
        let posterior = population.condition(inputs.view(), n_levels, &targets);
        let outcome = if self.saves {
            let (mean, spread) = posterior.to_ensembles(self.effort, self.seed, should_stop);
            let deviations = problem.predict(&spread, validation);
            Outcome { deviations, spread: Some(spread), ..Outcome::of(problem, self.split, mean) }
        } else {
            let predicted = posterior.predict(problem.inputs_of(validation).view());
            let (means, deviations) = predicted.iter().map(|row| (row.mean, row.deviation)).unzip();
            Outcome { deviations, ..Outcome::scored(&problem.targets_of(validation), means) }
        };
        Outcome { population: bred, was_cut: should_stop(), ..outcome }
    }
}

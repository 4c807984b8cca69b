//! Networks: encodes the columns, applies the multipliers, trains, and folds them into the first layer.

mod blueprint;
mod distillation;
mod encoding;
mod residuals;

use ndarray::Axis;
use ofr_data::Split;
use ofr_data::transform::{CategoryTransform, TargetTransform};
use ofr_model::{Branch, Ensemble, Learner};
use ofr_nn::{Keep, Length, Training};
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::outcome::Outcome;
use crate::problem::Problem;
use crate::seed::sample;
use encoding::Encoding;
use residuals::Residuals;

pub use blueprint::{Blueprint, Ramps};

/// Training rows that give a network's sensitivities. Their chance is then some 3%.
const SENSITIVITY_ROWS: usize = 1000;
/// Training rows that give its bias. Their chance then adds a ten-thousandth to the RMSE.
const BIAS_ROWS: usize = 5000;
/// A training may always hold this many features in memory; for a larger table, about as many as the table has cells.
const FEATURES_IN_MEMORY: usize = 32 << 20;
/// The share of a task's steps that the pilot for the effects of many categories takes.
const PILOT_SHARE: f64 = 0.25;

/// The training of one network.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NetworkTask {
    /// What to train.
    pub blueprint: Blueprint,
    /// Its position in [`Problem::splits`].
    pub split: usize,
    /// The seed of the sample, of the first weights and of the shuffles.
    pub seed: u64,
    /// Trains on a sample of at most this many rows.
    pub max_rows: usize,
    /// The share of the recipe's steps after which it ends.
    pub stop_at: f64,
    /// If set, the network learns this ensemble's predictions on and between the training rows.
    pub teacher: Option<Ensemble>,
    /// Whether a checkpoint keeps only the outcome's scores, and not its network.
    pub score_only: bool,
}

impl NetworkTask {
    /// A whole training on all of the split's training rows.
    pub fn new(blueprint: Blueprint, split: usize, seed: u64) -> Self {
        Self { blueprint, split, seed, max_rows: usize::MAX, stop_at: 1.0, teacher: None, score_only: false }
    }

    /// The network's inputs.
    pub(crate) fn n_features(&self, problem: &Problem) -> usize {
        Encoding::fit(problem, &self.blueprint, &problem.splits[self.split].train, None).n_features()
    }

    pub(crate) fn work(&self, problem: &Problem) -> f64 {
        let Split { train, test } = &problem.splits[self.split];
        self.blueprint.work(problem.n_levels(), train.len().min(self.max_rows), test.len()) * self.stop_at
    }

    pub(super) fn run(&self, problem: &Problem, should_stop: &dyn Fn() -> bool) -> Result<Outcome, Error> {
        let has_effects = problem.n_levels().iter().flatten().any(|&n_levels| CategoryTransform::has_effects(n_levels));
        if !has_effects || matches!(self.blueprint.recipe.length, Length::Epochs(_)) {
            return self.train(problem, None, should_stop);
        }
        let mut blueprint = self.blueprint.clone().lengthened(PILOT_SHARE);
        blueprint.recipe.keep = Keep::Last;
        let pilot = Self { max_rows: self.max_rows, ..Self::new(blueprint, self.split, self.seed) };
        let nothing = Residuals::zero(&problem.splits[self.split].train, self.seed);
        let pilot = pilot.train(problem, Some(&nothing), should_stop)?;
        let residuals = pilot.ensemble.map(|ensemble| nothing.left_by(&ensemble, problem));
        let outcome = self.train(problem, residuals.as_ref(), should_stop)?;
        Ok(Outcome { epochs: pilot.epochs + outcome.epochs, ..outcome })
    }

    fn train(
        &self,
        problem: &Problem,
        residuals: Option<&Residuals>,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<Outcome, Error> {
        let (blueprint, Split { train, test: validation }) = (&self.blueprint, &problem.splits[self.split]);
        let encoding = Encoding::fit(problem, blueprint, train, residuals);
        let targets = problem.targets_of(train);
        let mut target = blueprint.bend.map_or(TargetTransform::RAW, |bend| TargetTransform::standard(&targets, bend));
        let table_size = problem.inputs().len() + 16 * problem.targets().len();
        let in_memory = FEATURES_IN_MEMORY.max(table_size) / encoding.n_features();
        let rows = sample(train, self.max_rows.min(in_memory), self.seed);
        let encode = |rows: &[usize]| {
            let example =
                |at: usize| (problem.inputs().index_axis_move(Axis(0), rows[at]), problem.targets()[rows[at]]);
            encoding.examples(rows.len(), &target, example, should_stop)
        };
        let examples = match &self.teacher {
            None => encode(&rows),
            Some(teacher) => {
                let inputs = distillation::rows(problem, &rows, &blueprint.multipliers, in_memory, self.seed);
                let taught = teacher.predict(inputs.view());
                encoding.examples(taught.len(), &target, |at| (inputs.row(at), taught[at]), should_stop)
            }
        };
        let validation_examples = encode(validation);

        let recipe = &blueprint.recipe;
        let steps_per_epoch = examples.n_rows().div_ceil(recipe.batch_size.max(1));
        let (n_steps, _) = recipe.length.in_steps(steps_per_epoch);
        let last_step = (self.stop_at * n_steps as f64).ceil() as usize;
        let mut training = Training::new(recipe, &examples).seed(self.seed).last_step(last_step).stop_when(should_stop);
        if !validation.is_empty() {
            training = training.validation(&validation_examples);
        }
        let trained = match training.run() {
            Err(ofr_nn::Error::Diverged) => return Ok(Outcome { epochs: training.epochs(), ..Outcome::default() }),
            trained => trained?,
        };
        let Ok(network) = encoding.fold_into(&trained.network) else {
            return Ok(Outcome { epochs: trained.epochs, ..Outcome::default() });
        };

        let features_of = |rows: &[usize]| Branch::features(&encoding.columns, problem.inputs_of(rows).view());
        if self.teacher.is_none() && blueprint.bend.is_some() {
            let rows = sample(&rows, BIAS_ROWS, self.seed);
            target.remove_bias(&network.predict(features_of(&rows).view()), &problem.targets_of(&rows));
        }
        let features = features_of(&sample(&rows, SENSITIVITY_ROWS, self.seed));
        let sensitivities = encoding.sensitivities(&network, features.view());
        let outcome =
            Outcome::of(problem, self.split, Ensemble::of(encoding.columns, target, Learner::Network(network)));
        Ok(Outcome {
            epochs: trained.epochs,
            kept_at: trained.kept_step as f64 / n_steps as f64,
            was_cut: trained.was_stopped || should_stop(),
            sensitivities,
            ..outcome
        })
    }
}

#[test]
fn the_epochs_of_a_pilot_and_of_a_training_that_diverges_count() {
    let inputs = ndarray::Array2::from_shape_fn((128, 1), |(row, _)| (row % 64) as f64);
    let mut table = ofr_data::Dataset::from_arrays(inputs, (0..128).map(f64::from).collect()).unwrap();
    let epochs = |table: &ofr_data::Dataset, rate: f64| {
        let (mut problem, mut blueprint) =
            (Problem::new(table, &[]), Blueprint::plain(&crate::Preset::Quick.settings(), 1));
        (blueprint.recipe.length, blueprint.recipe.rate) = (Length::Steps { steps: 40, checks: 4 }, rate);
        let split = problem.add_split((0..128).collect(), Vec::new());
        let outcome = NetworkTask::new(blueprint, split, 0).run(&problem, &|| false).unwrap();
        (outcome.epochs, outcome.is_whole())
    };
    assert_eq!([epochs(&table, 0.1), epochs(&table, 1e30)], [(40.0, true), (10.0, false)]);
    table.schema.inputs[0].kind =
        ofr_data::ColumnKind::Category { levels: (0..64).map(|code| code.to_string()).collect() };
    assert_eq!(epochs(&table, 0.1), (50.0, true));
}

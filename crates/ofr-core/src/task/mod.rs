//! The unit of work: one training, as a pure function of a [`Problem`] and a [`Task`].
//!
//! Both searches are built on this, and so can an experiment be: describe the trainings and give them to a [`Runner`].

mod blueprint;
mod encoding;
mod lessons;
mod residuals;

use std::borrow::Cow;

use ndarray::{Array2, ArrayView2, Axis};
use ofr_data::transform::TargetTransform;
use ofr_data::{ColumnKind, Dataset, Split};
use ofr_model::{Branch, Ensemble, Learner};
use ofr_nn::Training;
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::seed::sample;
use encoding::Encoding;
use residuals::Residuals;

pub use crate::run::Runner;
pub use blueprint::{Blueprint, Ramps};

/// Training rows that give a network's sensitivities and its bias.
const PROBE_ROWS: usize = 1000;
/// A training may always hold this many features in memory; for a larger table, about as many as the table has cells.
const FEATURES_IN_MEMORY: usize = 32 << 20;

/// The rows that all tasks of a run draw on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Problem<'a> {
    cells: Cow<'a, [f64]>,
    target: Cow<'a, [f64]>,
    /// For each column, its number of categories if it has any.
    n_levels: Vec<Option<usize>>,
    /// The ways in which tasks divide the rows. A split's `test` rows are for validation, and may be none.
    pub splits: Vec<Split>,
}

/// One training.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Task {
    /// What to train.
    pub blueprint: Blueprint,
    /// Its position in [`Problem::splits`].
    pub split: usize,
    /// The seed of the first weights and of the shuffles.
    pub seed: u64,
    /// Trains on a sample of at most this many rows.
    pub max_rows: usize,
    /// Tasks that differ here take different samples.
    pub sample: usize,
    /// The share of the recipe's steps after which it ends.
    pub stop_at: f64,
    /// If set, the network learns this ensemble's predictions on and between the training rows.
    pub teacher: Option<Ensemble>,
    /// Whether a checkpoint keeps only the outcome's scores, and not its network.
    pub score_only: bool,
}

/// What a [`Task`] gave. The default is that of a training that diverged or never ran.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    /// The RMSE on the validation rows, if the training succeeded and there are any.
    pub rmse: Option<f64>,
    /// The mean absolute error there.
    pub mae: f64,
    /// Passes made over the training rows.
    pub epochs: f64,
    /// The share of the recipe's steps after which the kept weights were taken.
    pub kept_at: f64,
    /// Whether the time limit cut it short or skipped it.
    pub was_cut: bool,
    /// The trained network, ready to predict from a table's own values.
    pub ensemble: Option<Ensemble>,
    /// Its predictions for the validation rows.
    pub predictions: Vec<f64>,
    /// For each column, how strongly the output follows its value, and how strongly its ramps.
    pub sensitivities: Vec<[f64; 2]>,
}

impl Outcome {
    /// Whether it ran to its end and gave a network.
    pub(crate) fn is_whole(&self) -> bool {
        self.ensemble.is_some() && !self.was_cut
    }
}

impl Task {
    /// A whole training on all of the split's training rows.
    pub fn new(blueprint: Blueprint, split: usize, seed: u64) -> Self {
        Self { blueprint, split, seed, max_rows: usize::MAX, sample: 0, stop_at: 1.0, teacher: None, score_only: false }
    }
}

impl<'a> Problem<'a> {
    /// The rows of `table`, then those of each of `further`, which have the same schema. There are no splits yet.
    pub fn new(table: &'a Dataset, further: &[&Dataset]) -> Self {
        let mut cells = table.inputs.as_slice().map_or_else(|| table.inputs.iter().copied().collect(), Cow::Borrowed);
        let mut target = Cow::Borrowed(table.target());
        for dataset in further {
            cells.to_mut().extend(&dataset.inputs);
            target.to_mut().extend(dataset.target());
        }
        let n_levels =
            |kind: &ColumnKind| if let ColumnKind::Category { levels } = kind { Some(levels.len()) } else { None };
        let n_levels = table.schema.inputs.iter().map(|input| n_levels(&input.kind)).collect();
        Self { cells, target, n_levels, splits: Vec::new() }
    }

    /// Adds a split, and returns its position.
    pub fn add_split(&mut self, train: Vec<usize>, validation: Vec<usize>) -> usize {
        self.splits.push(Split { train, test: validation });
        self.splits.len() - 1
    }

    /// The inputs of `rows`.
    pub fn inputs_of(&self, rows: &[usize]) -> Array2<f64> {
        let inputs = self.inputs();
        Array2::from_shape_fn((rows.len(), inputs.ncols()), |(row, column)| inputs[[rows[row], column]])
    }

    /// The targets of `rows`.
    pub fn targets_of(&self, rows: &[usize]) -> Vec<f64> {
        rows.iter().map(|&row| self.target[row]).collect()
    }

    pub(crate) fn n_levels(&self) -> &[Option<usize>] {
        &self.n_levels
    }

    fn inputs(&self) -> ArrayView2<'_, f64> {
        ArrayView2::from_shape((self.target.len(), self.n_levels.len()), &self.cells).expect("each row is whole")
    }

    /// The inputs of a network of `blueprint` on `split`.
    pub(crate) fn n_features(&self, blueprint: &Blueprint, split: usize) -> usize {
        Encoding::fit(self, blueprint, &self.splits[split].train, None).n_features()
    }

    /// An estimate of the time that `task` takes, in multiply-adds.
    pub(crate) fn work(&self, task: &Task) -> f64 {
        let Split { train, test } = &self.splits[task.split];
        task.blueprint.work(&self.n_levels, train.len().min(task.max_rows), test.len()) * task.stop_at
    }

    /// Trains on the calling thread. Once `should_stop` says so, it ends with the weights so far.
    pub fn run(&self, task: &Task, should_stop: &dyn Fn() -> bool) -> Result<Outcome, Error> {
        self.train(task, residuals::of_pilot(self, task, should_stop)?.as_ref(), should_stop)
    }

    fn train(
        &self,
        task: &Task,
        residuals: Option<&Residuals>,
        should_stop: &dyn Fn() -> bool,
    ) -> Result<Outcome, Error> {
        let (blueprint, Split { train, test: validation }) = (&task.blueprint, &self.splits[task.split]);
        let encoding = Encoding::fit(self, blueprint, train, residuals);
        let targets = self.targets_of(train);
        let mut target = blueprint.bend.map_or(TargetTransform::RAW, |bend| TargetTransform::standard(&targets, bend));
        let in_memory = FEATURES_IN_MEMORY.max(self.cells.len() + 16 * self.target.len()) / encoding.n_features();
        let rows = sample(train, task.max_rows.min(in_memory), task.sample as u64);
        let encode = |rows: &[usize]| {
            let example = |at: usize| (self.inputs().index_axis_move(Axis(0), rows[at]), self.target[rows[at]]);
            encoding.examples(rows.len(), &target, example, should_stop)
        };
        let examples = match &task.teacher {
            None => encode(&rows),
            Some(teacher) => {
                let inputs = lessons::inputs(self, &rows, &blueprint.multipliers, in_memory, task.seed);
                let taught = teacher.predict(inputs.view());
                encoding.examples(taught.len(), &target, |at| (inputs.row(at), taught[at]), should_stop)
            }
        };
        let validation_examples = encode(validation);

        let recipe = &blueprint.recipe;
        let (n_steps, _) = recipe.length.in_steps(examples.n_rows().div_ceil(recipe.batch_size.max(1)));
        let last_step = (task.stop_at * n_steps as f64).ceil() as usize;
        let mut training = Training::new(recipe, &examples).seed(task.seed).last_step(last_step).stop_when(should_stop);
        if !validation.is_empty() {
            training = training.validation(&validation_examples);
        }
        let trained = match training.run() {
            Err(ofr_nn::Error::Diverged) => return Ok(Outcome::default()),
            trained => trained?,
        };
        let Ok(network) = encoding.fold_into(&trained.network) else { return Ok(Outcome::default()) };

        let probe_rows = sample(&rows, PROBE_ROWS, 0);
        let probes = Branch::features(&encoding.columns, self.inputs_of(&probe_rows).view());
        if task.teacher.is_none() && target.log_shift.is_some() {
            target.remove_bias(&network.predict(probes.view()), &self.targets_of(&probe_rows));
        }
        let sensitivities = encoding.sensitivities(&network, probes.view());
        let ensemble = Ensemble::of(encoding.columns, target, Learner::Network(network));
        let predictions = ensemble.predict(self.inputs_of(validation).view());
        Ok(Outcome {
            rmse: Some(ofr_data::rmse(&self.targets_of(validation), &predictions)).filter(|rmse| rmse.is_finite()),
            mae: ofr_data::mae(&self.targets_of(validation), &predictions),
            epochs: trained.epochs,
            kept_at: trained.kept_step as f64 / n_steps as f64,
            was_cut: trained.was_stopped || should_stop(),
            ensemble: Some(ensemble),
            predictions,
            sensitivities,
        })
    }
}

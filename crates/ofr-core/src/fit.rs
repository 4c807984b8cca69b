//! The main job: plan the splits, search, judge, and put the model together.

use std::time::Instant;

use ofr_data::Dataset;
use ofr_model::Support;

use crate::assess::assess;
use crate::search::{self, Plan};
use crate::seed::sample;
use crate::task::{Problem, Runner};
use crate::{Control, Diagnostics, Error, Model, Progress, Settings};

/// The rows of a fit.
#[derive(Clone, Copy, Debug)]
pub struct Data<'a> {
    /// The rows to learn from. Unless one of the others is given, some are held out at first.
    pub table: &'a Dataset,
    /// Rows that guide the search, in place of parts of `table`. They are never learnt from.
    pub validation: Option<&'a Dataset>,
    /// Rows that judge the model, in place of a part of `table`. They are never learnt from.
    pub test: Option<&'a Dataset>,
}

/// A model, and what else its fit found.
#[derive(Clone, Debug)]
pub struct Fit {
    /// The model.
    pub model: Model,
    /// The candidates that the search scored.
    pub evaluations: usize,
    /// Passes over training rows, in all trainings.
    pub epochs_trained: f64,
    /// Whether the deadline cut some of the work.
    pub was_cut: bool,
    /// For each target, the material for a report.
    pub diagnostics: Vec<Diagnostics>,
}

impl<'a> Data<'a> {
    /// A table alone.
    pub fn new(table: &'a Dataset) -> Self {
        Self { table, validation: None, test: None }
    }
}

/// Searches, judges and trains a model of `data`.
pub fn fit(data: Data, settings: &Settings, control: &Control) -> Result<Fit, Error> {
    settings.validate()?;
    let further: Vec<_> = [data.validation, data.test].into_iter().flatten().collect();
    if further.iter().any(|other| other.schema.inputs != data.table.schema.inputs || other.n_rows() == 0) {
        return Err(Error::Invalid(
            "validation and test tables need at least one row, and the table's own inputs".into(),
        ));
    }
    let n_targets = data.table.targets.len();
    let (mut responses, mut diagnostics) = (Vec::new(), Vec::new());
    let (mut evaluations, mut epochs_trained, mut was_cut) = (0, 0.0, false);
    for target in 0..n_targets {
        let table = data.table.response(target);
        let [validation, test] = [data.validation, data.test].map(|rows| rows.map(|rows| rows.response(target)));
        let data = Data { table: &table, validation: validation.as_deref(), test: test.as_deref() };
        let report = |own: Progress| {
            let done = (target as f64 + own.done) / n_targets as f64;
            control.progress.inspect(|report| report(Progress { done, ..own }));
        };
        let now = Instant::now();
        let share = |deadline: Instant| now + deadline.saturating_duration_since(now) / (n_targets - target) as u32;
        let control = Control { deadline: control.deadline.map(share), progress: Some(&report), ..*control };
        let further: Vec<_> = [data.validation, data.test].into_iter().flatten().collect();
        let mut problem = Problem::new(data.table, &further);
        let plan = Plan::new(&mut problem, data, settings)?;
        let mut runner = Runner::new(&problem, &control)?;
        let found = search::run(&mut runner, &plan, settings)?;
        let (response, own) = assess(&mut runner, data, &plan, settings, &found)?;
        responses.push(response);
        diagnostics.push(own);
        evaluations += found.evaluations;
        epochs_trained += runner.epochs;
        was_cut |= runner.was_cut || runner.is_late();
    }
    let rows = sample(&(0..data.table.n_rows()).collect::<Vec<_>>(), Support::sample_size(data.table), settings.seed);
    let support = Support::of(data.table, &rows, &responses[0].summary.inputs_by_importance());
    let model = Model::new(data.table.schema.clone(), support, responses)?;
    Ok(Fit { model, evaluations, epochs_trained, was_cut, diagnostics })
}

//! The main job: plan the splits, search, judge, and put the model together.

use ofr_data::Dataset;

use crate::assess::assess;
use crate::model::{Parts, Support};
use crate::search::{self, Plan};
use crate::task::{Problem, Runner};
use crate::{Control, Diagnostics, Error, Model, Settings};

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
    /// The material for a report.
    pub diagnostics: Diagnostics,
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
    let mut problem = Problem::new(data.table, &further);
    let plan = Plan::new(&mut problem, data, settings)?;
    let mut runner = Runner::new(&problem, control)?;
    let found = search::run(&mut runner, &plan, settings)?;
    let (summary, calibration, diagnostics) = assess(&mut runner, data, &plan, settings, &found)?;
    let (schema, support) = (data.table.schema.clone(), Support::of(data.table, &summary.importance));
    Ok(Fit {
        model: Model(Parts { schema, summary, support, calibration, ensemble: found.ensemble }),
        evaluations: found.evaluations,
        epochs_trained: runner.epochs,
        was_cut: runner.was_cut || runner.is_late(),
        diagnostics,
    })
}

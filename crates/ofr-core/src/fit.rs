//! The main job: plan the splits, search, judge, and put the model together.

use std::borrow::Cow;

use ofr_data::{Dataset, Role};
use ofr_model::{Model, Search, Support};

use crate::assess::{self, Assessed, Case, Diagnostics};
use crate::data::Data;
use crate::error::Error;
use crate::problem::Problem;
use crate::run::{Control, Runner, thread_pool};
use crate::screen::{Screening, clocks, screen};
use crate::search::{self, Plan};
use crate::seed::sample;
use crate::settings::Settings;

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
    /// The table's inputs that are a log's clock, and so none of the model's.
    pub clocks: Vec<String>,
    /// What the user did not ask for and should know, one line each.
    pub notices: Vec<String>,
}

/// The work of all targets so far.
#[derive(Default)]
struct Tally {
    evaluations: usize,
    epochs: f64,
    was_cut: bool,
}

/// Searches, judges and trains a model of `data`. Each target is fitted as it would be alone.
pub fn fit(data: Data, settings: &Settings, control: &Control) -> Result<Fit, Error> {
    settings.validate()?;
    let (schema, n_targets) = (&data.table.schema, data.table.targets.len());
    let is_like = |other: &Dataset| other.schema.inputs == schema.inputs && other.schema.targets == schema.targets;
    if !data.tables().into_iter().all(|other| is_like(other) && other.n_rows() > 0) {
        return Err(Error::UnlikeTable);
    }
    let pool = thread_pool(control.threads)?;
    let screenings: Vec<_> =
        (0..n_targets).map(|at| pool.install(|| screen(&data.table.response(at), settings))).collect();
    let clocks =
        if screenings.iter().any(|screening| screening.log.is_some()) { clocks(data.table) } else { Vec::new() };
    let [table, validation, test] =
        [Some(data.table), data.validation, data.test].map(|table| table.map(|table| without_inputs(table, &clocks)));
    let table = table.expect("there is a table");

    let clocks: Vec<String> = clocks.into_iter().map(|input| schema.inputs[input].name.clone()).collect();
    let mut notices: Vec<String> = clocks.iter().map(|name| format!("column {name:?} is {}", Role::Time)).collect();
    let (mut responses, mut diagnostics, mut tally) = (Vec::new(), Vec::new(), Tally::default());
    for (at, screening) in screenings.iter().enumerate() {
        let [validation, test] =
            [&validation, &test].map(|rows| Some(rows.as_ref()?.response(at)).filter(|rows| rows.n_rows() > 0));
        let data = Data { table: &table.response(at), validation: validation.as_deref(), test: test.as_deref() };
        let assessed = control
            .share(at, n_targets, None, |control| fit_response(data, screening, settings, control, &mut tally))?;
        responses.push(assessed.response);
        diagnostics.push(assessed.diagnostics);
        notices.extend(assessed.notices);
    }
    let rows = sample(&Vec::from_iter(0..table.n_rows()), Support::sample_size(&table), settings.seed);
    let support = Support::of(&table, &rows, &responses[0].summary.inputs_by_importance());
    let model = Model::new(table.schema.clone(), support, responses)?;
    let Tally { evaluations, epochs, was_cut } = tally;
    Ok(Fit { model, evaluations, epochs_trained: epochs, was_cut, diagnostics, clocks, notices })
}

/// `data` has one target.
fn fit_response(
    data: Data,
    screening: &Screening,
    settings: &Settings,
    control: &Control,
    tally: &mut Tally,
) -> Result<Assessed, Error> {
    // The thesis's search has one split, so that one must go forward.
    let timed = screening.log.as_ref().filter(|_| settings.search == Search::Thesis);
    let timed = timed.map(|log| Dataset { times: Some(log.times.clone()), ..data.table.clone() });
    let data = Data { table: timed.as_ref().unwrap_or(data.table), ..data };

    let tables = data.tables();
    let mut problem = Problem::new(data.table, &tables[1..]);
    let plan = Plan::new(&mut problem, data, screening, settings)?;
    if data.table.target().iter().all(|&value| value == data.table.target()[0]) {
        return Ok(assess::constant(data.table, settings));
    }
    let mut runner = Runner::new(&problem, control)?;
    let found = search::run(&mut runner, &plan, settings)?;
    let lines = tables.iter().flat_map(|table| &table.lines).copied().collect();
    let assessed =
        assess::assess(&mut runner, &Case { table: data.table, lines, screening, plan: &plan, settings }, &found)?;
    tally.evaluations += found.evaluations;
    tally.epochs += runner.epochs;
    tally.was_cut |= runner.was_cut || runner.is_late();
    // The screening's rough model can miss what the real one explains.
    if assessed.gross != screening.gross && control.deadline.is_none() {
        return fit_response(
            data,
            &Screening { gross: assessed.gross, log: screening.log.clone() },
            settings,
            control,
            tally,
        );
    }
    Ok(assessed)
}

fn without_inputs<'a>(table: &'a Dataset, inputs: &[usize]) -> Cow<'a, Dataset> {
    if inputs.is_empty() {
        return Cow::Borrowed(table);
    }
    let kept: Vec<usize> = (0..table.inputs.ncols()).filter(|input| !inputs.contains(input)).collect();
    let mut table = table.clone();
    table.inputs =
        ndarray::Array2::from_shape_fn((table.n_rows(), kept.len()), |(row, at)| table.inputs[[row, kept[at]]]);
    table.schema.inputs = kept.iter().map(|&input| table.schema.inputs[input].clone()).collect();
    Cow::Owned(table)
}

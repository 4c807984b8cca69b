//! Whether a model still keeps, on newly measured rows, the promise of its fit.

mod chance;
mod errors;
mod inputs;
mod wording;

use std::num::NonZeroUsize;

use ofr_data::{ColumnKind, Dataset, InputColumn, Role, Splitter};
use ofr_model::{Model, Response, Score, Test};
use serde::Serialize;

pub use errors::{Breach, Errors, LEVEL, Limits, Measurement};
pub use inputs::{Change, InputCheck};
pub use wording::Rows;

use crate::error::Error;
use crate::run::{on_threads, thread_pool};

/// The chance that all rows together breach a limit though the promise holds, shared among the targets. The latest
/// period adds at most half as much, so all false alarms together stay below 1 in 20.
const FALSE_ALARMS: f64 = 1.0 / 30.0;
const MOST_PERIODS: usize = 10;
/// Fewer rows would show little but chance.
const ROWS_PER_PERIOD: usize = 20;

/// What new rows say of a model.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Check {
    /// Whether the promise holds for every target that was measured. It is unknown if the model states no error.
    pub holds: Option<bool>,
    /// The rows with any target.
    pub rows: usize,
    /// One for each target that was measured.
    pub targets: Vec<TargetCheck>,
    /// The model's other targets.
    pub unmeasured: Vec<String>,
    /// One for each of the model's inputs. They explain a verdict, but do not decide it.
    pub inputs: Vec<InputCheck>,
    /// The column that orders the rows, if one is named.
    #[serde(skip)]
    pub clock: Option<InputColumn>,
}

/// What they say of one target.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TargetCheck {
    /// Its name.
    pub target: String,
    /// Whether neither all rows nor the latest period breach a limit. It is unknown if the model states no error.
    pub holds: Option<bool>,
    /// The error that the fit stated.
    pub promised: Option<Score>,
    /// The errors on all rows.
    #[serde(flatten)]
    pub errors: Errors,
    /// Stretches of equally many rows, from the earliest, where the rows have an order and are enough for two.
    pub periods: Vec<Period>,
    /// The rows, in their order.
    #[serde(skip)]
    pub measurements: Vec<Measurement>,
}

/// Some consecutive rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Period {
    /// The first row's time, or else its line, as in "line 2".
    pub from: String,
    /// The last row's.
    pub to: String,
    /// Their errors.
    #[serde(flatten)]
    pub errors: Errors,
}

/// Compares the errors on `table` with those that the model states.
///
/// `table` comes from [`ofr_data::Table::measured_like`]. Its rows have an order if it has times, or if the model was
/// tested on later rows.
pub fn check(model: &Model, table: &Dataset, threads: Option<NonZeroUsize>) -> Result<Check, Error> {
    let names = &model.schema().targets;
    let is_measured = |name: &String| position(table, name).is_some();
    if table.schema.inputs != model.schema().inputs || !names.iter().any(is_measured) {
        return Err(Error::UnlikeTable);
    }
    let table = in_time_order(table);
    let (pool, clock) = (thread_pool(threads)?, clock(&table));
    let false_alarms = FALSE_ALARMS / names.iter().filter(|name| is_measured(name)).count() as f64;

    let mut targets = Vec::new();
    for (name, response) in names.iter().zip(model.responses()) {
        let Some(target) = position(&table, name) else { continue };
        let measurements = measurements(response, table.response(target).into_owned(), &pool)?;
        let errors = Errors::of(&measurements, response, false_alarms);
        let is_ordered = table.times.is_some() || response.summary.test == Test::LaterRows;
        let periods = if is_ordered { periods(&measurements, response, clock.as_ref(), false_alarms) } else { vec![] };
        let holds = errors.breaches.is_empty() && periods.last().is_none_or(|last| last.errors.breaches.is_empty());
        let promised = response.summary.held_out.clone();
        let holds = promised.is_some().then_some(holds);
        targets.push(TargetCheck { target: name.clone(), holds, promised, errors, periods, measurements });
    }
    let has = |verdict| targets.iter().any(|target| target.holds == verdict);
    Ok(Check {
        holds: if has(Some(false)) { Some(false) } else { (!has(None)).then_some(true) },
        rows: table.n_rows(),
        unmeasured: names.iter().filter(|name| !is_measured(name)).cloned().collect(),
        inputs: inputs::of(model, &table),
        targets,
        clock,
    })
}

/// Of the target of this name, if any row has it.
fn position(table: &Dataset, name: &str) -> Option<usize> {
    let position = table.schema.targets.iter().position(|own| own == name)?;
    table.targets[position].iter().any(|value| !value.is_nan()).then_some(position)
}

fn in_time_order(table: &Dataset) -> Dataset {
    let mut rows: Vec<usize> = (0..table.n_rows()).collect();
    if let Some(times) = &table.times {
        rows.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
    }
    table.select(&rows)
}

fn clock(table: &Dataset) -> Option<InputColumn> {
    let reading = table.readings.iter().find(|reading| reading.role == Role::Time)?;
    Some(InputColumn { name: reading.name.clone(), kind: reading.kind.clone().unwrap_or(ColumnKind::Number) })
}

fn measurements(response: &Response, mut table: Dataset, pool: &rayon::ThreadPool) -> Result<Vec<Measurement>, Error> {
    let interval = response.calibration.interval(LEVEL).ok();
    let predictions = on_threads(pool, table.inputs.view(), |rows| {
        let predictions = response.predict(rows);
        let spreads = response.spreads(rows, &predictions);
        Ok::<_, Error>(predictions.into_iter().zip(spreads).collect())
    })?;
    // Without times, so that the units join the repeats of a setting.
    let times = table.times.take();
    let units = Splitter::new(&table);

    let mut measurements = Vec::new();
    for (row, (&measured, (predicted, spread))) in table.target().iter().zip(predictions).enumerate() {
        let bounds = interval.map(|interval| interval.around(predicted, spread));
        measurements.push(Measurement {
            line: table.lines[row],
            time: times.as_ref().map(|times| times[row]),
            measured,
            predicted,
            is_covered: bounds.map(|bounds| (bounds.lower..=bounds.upper).contains(&measured)),
            unit: units.unit(row),
        });
    }
    Ok(measurements)
}

fn periods(rows: &[Measurement], response: &Response, clock: Option<&InputColumn>, false_alarms: f64) -> Vec<Period> {
    let n_periods = (rows.len() / ROWS_PER_PERIOD).min(MOST_PERIODS);
    let mut periods = Vec::new();
    for period in (0..n_periods).filter(|_| n_periods > 1) {
        let own = &rows[period * rows.len() / n_periods..(period + 1) * rows.len() / n_periods];
        let errors = Errors::of(own, response, false_alarms / n_periods as f64);
        periods.push(Period { from: moment(&own[0], clock), to: moment(&own[own.len() - 1], clock), errors });
    }
    periods
}

fn moment(row: &Measurement, clock: Option<&InputColumn>) -> String {
    clock.zip(row.time).map_or_else(|| format!("line {}", row.line), |(clock, time)| clock.spell(time))
}

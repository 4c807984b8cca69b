//! How the new rows' inputs differ from the training rows'.

use ofr_data::transform::{extremes, known, mean_and_deviation};
use ofr_data::{ColumnKind, Dataset};
use ofr_model::Model;
use serde::Serialize;

use super::chance::{Memory, effective_count, normal_limit, share_limit};

/// The chance of calling any input shifted, or out of range, when none is.
const FALSE_ALARMS: f64 = 0.01;
/// A smaller shift, in deviations, leaves most rows among the training rows.
const LEAST_SHIFT: f64 = 0.5;
/// A smaller share of rows out of range is only counted.
const LEAST_OUTSIDE: f64 = 0.05;
/// A measured value that is the same in this many rows suggests a dead sensor.
const STUCK_ROWS: usize = 20;

/// One input in the new rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct InputCheck {
    /// Its name.
    pub input: String,
    /// The rows without a value, or with a category that the training rows did not have.
    pub missing: usize,
    /// The rows with a value outside the training range.
    pub outside_range: usize,
    /// For a number, its mean less that of the training rows, in their deviations.
    pub shift: Option<f64>,
    /// What stands out, if anything.
    pub change: Option<Change>,
}

/// How an input has changed. Where several apply, the first counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// Some rows have a category that the training rows did not.
    NewCategories,
    /// It is missing in most rows, or in some though it never was.
    Missing,
    /// It varied smoothly, and now has one value.
    Stuck,
    /// It is out of range more often than chance explains.
    OutsideRange,
    /// Its mean has moved.
    Shifted,
}

/// For each of the model's inputs, which are those of `table`.
pub fn of(model: &Model, table: &Dataset) -> Vec<InputCheck> {
    let n_inputs = table.schema.inputs.len();
    let z = normal_limit(FALSE_ALARMS / (2 * n_inputs) as f64);
    (0..n_inputs).map(|input| of_one(model, table, input, z)).collect()
}

fn of_one(model: &Model, table: &Dataset, input: usize, z: f64) -> InputCheck {
    let (column, range) = (&table.schema.inputs[input], model.ranges()[input]);
    let values = known(table.inputs.column(input));
    let missing = table.n_rows() - values.len();
    let outside_range = values.iter().filter(|&&value| !range.contains(value)).count();
    let moments = model.support().factors.moments(input).filter(|_| !values.is_empty());
    let shift = moments.map(|(mean, deviation)| (mean_and_deviation(&values).0 - mean) / deviation);

    let n_trained = model.responses().iter().map(|response| response.summary.rows).max().unwrap_or(1) as f64;
    let inverse_rows = 1.0 / effective_count(&values, Memory::Short) + 1.0 / n_trained;
    // Of n + 1 like values, the last is the lowest or the highest in 2 cases.
    let most_outside = share_limit((2.0 / (n_trained + 1.0)).min(1.0), inverse_rows, z).max(LEAST_OUTSIDE);
    let (lowest, highest) = extremes(values.iter().copied());
    let is_measured = column.kind == ColumnKind::Number && !range.whole && model.support().spans[input].len() == 1;

    let change = if table.readings.iter().any(|reading| reading.name == column.name && reading.unknown > 0) {
        Some(Change::NewCategories)
    } else if missing > 0 && (!range.has_missing || missing > values.len()) {
        Some(Change::Missing)
    } else if is_measured && values.len() >= STUCK_ROWS && lowest == highest {
        Some(Change::Stuck)
    } else if outside_range as f64 > most_outside * values.len() as f64 {
        Some(Change::OutsideRange)
    } else if shift.is_some_and(|shift| shift.abs() > LEAST_SHIFT.max(z * inverse_rows.sqrt())) {
        Some(Change::Shifted)
    } else {
        None
    };
    InputCheck { input: column.name.clone(), missing, outside_range, shift, change }
}

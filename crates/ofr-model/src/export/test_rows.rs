//! Made-up rows with their right answers, by which a user tests the runtime or the compiler that runs an export.

use ndarray::Array2;
use ofr_data::ColumnKind;
use ofr_data::transform::extremes;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use crate::interval::{Estimate, Interval};
use crate::model::Model;
use crate::response::Response;
use crate::support::ColumnRange;

/// The rows that lie within the training ranges. Two more have missing values, and two lie beyond the ranges.
pub const N_WITHIN: usize = 8;
const N_ROWS: usize = N_WITHIN + 4;
/// How far beyond, as a share of the range.
const BEYOND: f64 = 0.25;
/// An answer may be off by this share of the model's own error, to which that adds nothing that could be noticed.
const SHARE_OF_ERROR: f64 = 0.02;
/// However exact the model is, the rounding of its 32-bit sums may take this share of the answers' range.
const SHARE_OF_RANGE: f64 = 1e-4;
/// And that of its 64-bit sums this share of their size.
const SHARE_OF_SIZE: f64 = 1e-13;

pub struct TestRows {
    pub inputs: Array2<f64>,
    /// Rows by targets. Without an interval, the bounds are the prediction.
    pub answers: Array2<Estimate>,
    pub outside_range: Vec<bool>,
    /// For each target, how far an answer may be off.
    pub tolerances: Vec<f64>,
    has_intervals: bool,
}

impl TestRows {
    /// `intervals` has one for each target, or none.
    pub fn of(model: &Model, intervals: &[Interval]) -> Self {
        let columns = &model.schema().inputs;
        let inputs = Array2::from_shape_fn((N_ROWS, columns.len()), |(row, input)| {
            made_up(row, input, &columns[input].kind, &model.ranges()[input])
        });
        let (mut by_target, mut tolerances) = (Vec::new(), Vec::new());
        for (target, response) in model.responses().iter().enumerate() {
            let predictions = response.predict(inputs.view());
            let mut answers = Vec::new();
            for (&prediction, spread) in predictions.iter().zip(response.spreads(inputs.view(), &predictions)) {
                let alone = Estimate { prediction, lower: prediction, upper: prediction };
                answers.push(intervals.get(target).map_or(alone, |interval| interval.around(prediction, spread)));
            }
            by_target.push(answers);
            tolerances.push(tolerance(response, &predictions));
        }
        Self {
            answers: Array2::from_shape_fn((N_ROWS, by_target.len()), |(row, target)| by_target[target][row]),
            outside_range: model.outside_range(inputs.view()).expect("the rows have the model's width"),
            inputs,
            tolerances,
            has_intervals: !intervals.is_empty(),
        }
    }

    /// The inputs and each output under its own name and in its own shape. A missing value is `null`.
    pub fn to_json(&self) -> Value {
        let inputs: Vec<_> = self.inputs.rows().into_iter().map(|row| row.to_vec()).collect();
        let mut json = json!({ "inputs": inputs, "prediction": self.output(|answer| answer.prediction) });
        if self.has_intervals {
            json["lower"] = self.output(|answer| answer.lower);
            json["upper"] = self.output(|answer| answer.upper);
            json["outside_range"] = json!(self.outside_range);
        }
        json["tolerance"] = by_target(&self.tolerances);
        json
    }

    fn output(&self, part: fn(&Estimate) -> f64) -> Value {
        self.answers.rows().into_iter().map(|row| by_target(&row.iter().map(part).collect::<Vec<_>>())).collect()
    }
}

fn by_target(values: &[f64]) -> Value {
    if let [only] = values { json!(only) } else { json!(values) }
}

/// Numbers are never round, so that no row can be one of the training table's.
fn made_up(row: usize, input: usize, kind: &ColumnKind, &ColumnRange { low, high, .. }: &ColumnRange) -> f64 {
    let share = xxh3_64(&((input * N_ROWS + row) as u64).to_le_bytes()) as f64 / u64::MAX as f64;
    let share = match (row.checked_sub(N_WITHIN), (row + input).is_multiple_of(2)) {
        (Some(0 | 1), true) => return f64::NAN,
        (Some(2..), true) => -BEYOND * share,
        (Some(2..), false) => 1.0 + BEYOND * share,
        _ => share,
    };
    let value = low + share * (high - low);
    if matches!(kind, ColumnKind::Category { .. }) { value.round().clamp(low, high) } else { value }
}

fn tolerance(response: &Response, predictions: &[f64]) -> f64 {
    let error = response.summary.held_out.as_ref().map_or(response.summary.validation_rmse, |score| score.rmse);
    let (low, high) = extremes(predictions.iter().copied());
    (SHARE_OF_ERROR * error).max(SHARE_OF_RANGE * (high - low)).max(SHARE_OF_SIZE * high.abs())
}

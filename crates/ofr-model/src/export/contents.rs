//! What goes into an export, whatever its format.

use ofr_data::{ColumnKind, InputColumn};
use serde_json::{Value, json};

use super::test_rows::TestRows;
use crate::ensemble::Ensemble;
use crate::error::Error;
use crate::interval::Interval;
use crate::model::Model;

pub struct Contents<'a> {
    pub model: &'a Model,
    /// The level of the intervals, if it gives any.
    pub level: Option<f64>,
    /// One for each target, or none.
    pub intervals: Vec<Interval>,
    pub test_rows: TestRows,
}

impl<'a> Contents<'a> {
    pub fn new(model: &'a Model, level: Option<f64>) -> Result<Self, Error> {
        let mut intervals = Vec::new();
        if let Some(level) = level {
            for response in model.responses() {
                intervals.push(response.calibration.interval(level)?);
            }
        }
        Ok(Self { model, level, test_rows: TestRows::of(model, &intervals), intervals })
    }

    /// Without intervals.
    pub fn plain(model: &'a Model) -> Self {
        Self { model, level: None, intervals: Vec::new(), test_rows: TestRows::of(model, &[]) }
    }

    /// The means, and the spreads if the intervals need them.
    pub fn ensembles(&self) -> impl Iterator<Item = &'a Ensemble> {
        let responses = self.model.responses();
        let spreads = responses.iter().take(self.intervals.len()).map(|response| &response.spread);
        responses.iter().map(|response| &response.mean).chain(spreads)
    }

    /// The inputs, for a program to read.
    pub fn columns(&self) -> Value {
        self.model.schema().inputs.iter().map(column).collect()
    }
}

fn column(InputColumn { name, kind }: &InputColumn) -> Value {
    match kind {
        ColumnKind::Category { levels } => json!({ "name": name, "kind": "category", "codes": levels }),
        _ => json!({ "name": name, "kind": kind.to_string() }),
    }
}

/// A bound as a number that source code and JSON can hold.
pub fn finite(bound: f64) -> f64 {
    bound.clamp(f64::MIN, f64::MAX)
}

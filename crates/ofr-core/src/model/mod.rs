//! A fitted model: plain data that prediction, the exports and the file all read.

mod ensemble;
mod file;
mod interval;
mod summary;
mod support;

use ndarray::{ArrayView2, Axis};
use ofr_data::Schema;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Error;

pub use ensemble::{Branch, Ensemble, Member};
pub use interval::{Calibration, Interval};
pub use summary::{Score, Summary, Verdict};
pub use support::{Chain, ColumnRange, Support, Tie};

const ROWS_PER_JOB: usize = 512;

/// Predicts a table's target from its inputs, in their own units.
///
/// A row holds one number for each of the schema's inputs: a category as its code, and NaN for a missing value.
#[derive(Clone, Debug, PartialEq)]
pub struct Model(pub(crate) Parts);

/// Apart from [`Model`], so that nothing deserializes into one without the file's checks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Parts {
    pub schema: Schema,
    pub summary: Summary,
    pub support: Support,
    pub calibration: Calibration,
    pub ensemble: Ensemble,
}

impl Model {
    /// The columns that it takes and gives.
    pub fn schema(&self) -> &Schema {
        &self.0.schema
    }

    /// What its fit found.
    pub fn summary(&self) -> &Summary {
        &self.0.summary
    }

    /// What the training rows held, for each input.
    pub fn ranges(&self) -> &[ColumnRange] {
        &self.0.support.ranges
    }

    /// The number of networks.
    pub fn n_networks(&self) -> usize {
        self.0.ensemble.members().count()
    }

    /// The number of weights and biases in all networks.
    pub fn n_parameters(&self) -> usize {
        self.0.ensemble.n_parameters()
    }

    /// One finite prediction for each row, on the calling thread. A row's prediction does not depend on the others.
    pub fn predict(&self, rows: ArrayView2<f64>) -> Result<Vec<f64>, Error> {
        self.check_width(rows)?;
        Ok(self.0.ensemble.predict(rows))
    }

    /// As [`Self::predict`], on the threads of `pool`.
    pub fn predict_on(&self, pool: &rayon::ThreadPool, rows: ArrayView2<f64>) -> Result<Vec<f64>, Error> {
        self.check_width(rows)?;
        let jobs: Vec<_> = rows.axis_chunks_iter(Axis(0), ROWS_PER_JOB).collect();
        Ok(pool.install(|| jobs.into_par_iter().flat_map_iter(|rows| self.0.ensemble.predict(rows)).collect()))
    }

    /// For each row, whether any input lies outside what the training rows held.
    pub fn outside_range(&self, rows: ArrayView2<f64>) -> Result<Vec<bool>, Error> {
        self.check_width(rows)?;
        let is_outside = |(&value, range): (&f64, &ColumnRange)| !range.contains(value);
        Ok(rows.rows().into_iter().map(|row| row.iter().zip(self.ranges()).any(is_outside)).collect())
    }

    /// Bounds around predictions that hold the measured value with probability `level`, for rows like the training ones.
    pub fn interval(&self, level: f64) -> Result<Interval, Error> {
        self.0.calibration.interval(level)
    }

    fn check_width(&self, rows: ArrayView2<f64>) -> Result<(), Error> {
        match (self.schema().inputs.len(), rows.ncols()) {
            (needed, given) if needed == given => Ok(()),
            (needed, given) => Err(Error::Invalid(format!("the model takes {needed} columns, not {given}"))),
        }
    }
}

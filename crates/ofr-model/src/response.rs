//! What a model knows of one target: a mean and a spread for each row, and how errors compare with that spread.

use ndarray::{ArrayView2, Axis};

use crate::edge::{Edge, held_within};
use crate::ensemble::{Ensemble, ROWS_AT_ONCE};
use crate::error::Error;
use crate::interval::{Calibration, Estimate, Growth};
use crate::summary::Summary;

/// The model of one target. Its methods panic on rows of another width than the model's.
#[derive(Clone, Debug, PartialEq)]
pub struct Response {
    /// What its fit found.
    pub summary: Summary,
    /// Predicts the mean within the edges.
    pub mean: Ensemble,
    /// Predicts the size of the error within the edges, which is never negative. It may be its offset alone.
    pub spread: Ensemble,
    /// A factor on that size, by the prediction.
    pub growth: Growth,
    /// How mean and spread go on beyond the training rows, for some of the inputs.
    pub edges: Vec<Edge>,
    /// The lowest and the highest prediction.
    pub limits: (f64, f64),
    /// The held-out errors, in units of their spread.
    pub calibration: Calibration,
}

impl Response {
    /// One finite prediction for each row.
    pub fn predict(&self, rows: ArrayView2<f64>) -> Vec<f64> {
        let mut predictions = Vec::with_capacity(rows.nrows());
        for rows in rows.axis_chunks_iter(Axis(0), ROWS_AT_ONCE) {
            let within = held_within(&self.edges, rows);
            let mut means = self.mean.predict(within.view());
            for edge in self.edges.iter().filter(|_| within.is_owned()) {
                for (mean, &value) in means.iter_mut().zip(rows.column(edge.input)) {
                    *mean += edge.trend(value);
                }
            }
            predictions.extend(means.into_iter().map(|mean| mean.clamp(self.limits.0, self.limits.1)));
        }
        predictions
    }

    /// The spread of each row, given its prediction. Only [`Calibration`] gives it a scale.
    pub fn spreads(&self, rows: ArrayView2<f64>, predictions: &[f64]) -> Vec<f64> {
        let mut spreads = self.spread.predict(held_within(&self.edges, rows).view());
        for ((spread, row), &prediction) in spreads.iter_mut().zip(rows.rows()).zip(predictions) {
            *spread *= self.growth.at(prediction);
            for edge in &self.edges {
                *spread += edge.widening * edge.beyond(row[edge.input]).abs();
            }
        }
        spreads
    }

    /// Each row's prediction, with bounds that hold the measured value with probability `level`.
    pub fn estimate(&self, rows: ArrayView2<f64>, level: f64) -> Result<Vec<Estimate>, Error> {
        let (interval, predictions) = (self.calibration.interval(level)?, self.predict(rows));
        let spreads = self.spreads(rows, &predictions);
        Ok(predictions
            .into_iter()
            .zip(spreads)
            .map(|(prediction, spread)| interval.around(prediction, spread))
            .collect())
    }
}

//! Multipliers for a regressor that is not ours, such as k-nearest neighbours.

mod guess;
mod search;
#[cfg(test)]
mod tests;

use ndarray::{Array2, ArrayView2, Axis};
use ofr_data::transform::{known, mean_and_deviation};
use ofr_data::{Dataset, Split, Splitter};

use crate::Error;
use crate::seed::derive;
use crate::settings::within;

const FOLDS: usize = 5;
/// A candidate is scored on this many rows, or on all if there are fewer.
const VALIDATION_ROWS: usize = 1500;

/// Standardizes each column and multiplies it.
#[derive(Clone, Debug, PartialEq)]
pub struct Scaler {
    /// Each column's mean.
    pub means: Vec<f64>,
    /// Each column's population deviation, or 1 for a constant column.
    pub deviations: Vec<f64>,
    /// Each column's multiplier; 0 drops it.
    pub multipliers: Vec<f64>,
}

/// The budget of [`Scaler::search`], and its seed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScalerSettings {
    /// The seed of the folds and of the genetic algorithm.
    pub seed: u64,
    /// The most candidates to score. By default 60, and 12 more for each column, up to 500.
    pub evaluations: Option<usize>,
    /// The regressor learns from a sample of at most this many rows.
    pub max_rows: usize,
}

/// One fold of one candidate: the regressor learns from the training rows and predicts the others.
#[derive(Debug)]
pub struct Trial<'a> {
    /// The training rows, rescaled.
    pub inputs: Array2<f64>,
    /// Their targets.
    pub target: &'a [f64],
    /// The rows to predict, rescaled.
    pub queries: Array2<f64>,
    /// The share of the search that is done.
    pub done: f64,
}

/// What [`Scaler::search`] found.
#[derive(Clone, Debug, PartialEq)]
pub struct ScalerFit {
    /// The best candidate.
    pub scaler: Scaler,
    /// Its out-of-fold RMSE, which the search minimized and which therefore flatters it.
    pub validation_rmse: f64,
    /// The RMSE on the same folds with standardization alone.
    pub baseline_rmse: f64,
    /// The candidates that were scored.
    pub evaluations: usize,
}

impl Scaler {
    /// Searches the multipliers with which `regress` has the lowest out-of-fold RMSE. Its first error ends the search.
    pub fn search<E: From<Error>>(
        table: &Dataset,
        settings: &ScalerSettings,
        mut regress: impl FnMut(Trial) -> Result<Vec<f64>, E>,
    ) -> Result<ScalerFit, E> {
        let budget = settings.evaluations.unwrap_or((60 + 12 * table.inputs.ncols()).min(500));
        within("evaluations", budget, 1, usize::MAX)?;
        within("max_rows", settings.max_rows, 2, usize::MAX)?;
        let standard = Self::standard(table.inputs.view());
        let folds = folds(table, settings)?;
        let measured: Vec<f64> = folds.iter().flat_map(|(_, test)| test.target()).copied().collect();
        let score = |multipliers: Vec<f64>, done: f64| {
            let (scaler, mut predicted) = (Self { multipliers, ..standard.clone() }, Vec::new());
            for (train, test) in &folds {
                let (inputs, queries) = (scaler.transform(train.inputs.view())?, scaler.transform(test.inputs.view())?);
                let predictions = regress(Trial { inputs, target: train.target(), queries, done })?;
                if predictions.len() != test.n_rows() {
                    let (given, wanted) = (predictions.len(), test.n_rows());
                    return Err(Error::RegressorCount { given, wanted }.into());
                }
                predicted.extend(predictions);
            }
            Ok::<f64, E>(ofr_data::rmse(&measured, &predicted))
        };
        let found = search::run(&guess::relevance(&folds[0].0), &standard.multipliers, budget, settings.seed, score)?;
        Ok(ScalerFit {
            scaler: Self { multipliers: found.multipliers, ..standard },
            validation_rmse: found.rmse,
            baseline_rmse: found.baseline_rmse,
            evaluations: found.evaluations,
        })
    }

    /// The rescaled rows. A missing value stays NaN.
    pub fn transform(&self, rows: ArrayView2<f64>) -> Result<Array2<f64>, Error> {
        if [self.means.len(), self.deviations.len(), self.multipliers.len()] != [rows.ncols(); 3] {
            return Err(Error::ScalerWidth { needed: self.means.len(), given: rows.ncols() });
        }
        Ok(Array2::from_shape_fn(rows.dim(), |(row, column)| {
            (rows[[row, column]] - self.means[column]) / self.deviations[column] * self.multipliers[column]
        }))
    }

    /// Standardization alone, with constant columns dropped.
    fn standard(rows: ArrayView2<f64>) -> Self {
        let mut scaler = Self { means: Vec::new(), deviations: Vec::new(), multipliers: Vec::new() };
        for column in rows.axis_iter(Axis(1)) {
            let (mean, deviation) = mean_and_deviation(&known(column));
            let (deviation, multiplier) = if deviation > 0.0 { (deviation, 1.0) } else { (1.0, 0.0) };
            scaler.means.push(mean);
            scaler.deviations.push(deviation);
            scaler.multipliers.push(multiplier);
        }
        scaler
    }
}

/// The training and validation rows that all candidates share. A large table needs only one such pair.
fn folds(table: &Dataset, settings: &ScalerSettings) -> Result<Vec<(Dataset, Dataset)>, Error> {
    let (splitter, rows) = (Splitter::new(table), (0..table.n_rows()).collect::<Vec<_>>());
    let seed = derive(settings.seed, "scaler folds", 0);
    let sample = |rows: &[usize], at_most| table.select(&splitter.sample(rows, at_most, seed));
    let (mut folds, mut n_wanted) = (Vec::new(), VALIDATION_ROWS);
    for Split { train, test } in splitter.folds(&rows, splitter.n_units(&rows).clamp(2, FOLDS), seed)? {
        if n_wanted > 0 {
            folds.push((sample(&train, settings.max_rows), sample(&test, n_wanted)));
            n_wanted = n_wanted.saturating_sub(test.len());
        }
    }
    Ok(folds)
}
